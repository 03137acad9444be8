"""What a field's weights need to know of the collection. Surveys of parts add up to that of the whole."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.fields.features import Features
from likewise.fields.lexicon import Lexicon, commonest_spellings
from likewise.records.roles import Field
from likewise.settings import Settings
from likewise.text.counts import Counts, numbered
from likewise.text.languages import language_of, stems


@dataclass(frozen=True)
class Survey:
    """The lexicon is whole: --min-df applies to the sum."""

    lexicon: Lexicon
    # A hash of each filled cell's terms, where the field's variety is needed.
    signatures: Array
    # For `soft`: the words that the field's words are near.
    anchors: pl.Series | None
    dense_width: int

    @classmethod
    def merged(cls, parts: Sequence[Survey]) -> Survey:
        """Of all the parts' items."""
        lexicons = [part.lexicon for part in parts]
        keys, columns = numbered(pl.concat([lexicon.keys for lexicon in lexicons]))
        df = np.bincount(columns, np.concatenate([lexicon.df for lexicon in lexicons])).astype(np.int64)
        spellings = pl.concat([lexicon.spellings for lexicon in lexicons]).group_by("term").sum().sort("term")
        first = lexicons[0]
        labels = commonest_spellings(
            spellings["term"], numbered(stems(spellings["term"], first.language))[1], spellings["uses"].to_numpy()
        )
        size, filled = sum(lexicon.size for lexicon in lexicons), sum(lexicon.filled for lexicon in lexicons)
        anchors = [part.anchors for part in parts if part.anchors is not None]
        return cls(
            replace(first, keys=keys, labels=labels, df=df, size=size, filled=filled, spellings=spellings.clear()),
            np.concatenate([part.signatures for part in parts]),
            pl.concat(anchors).unique() if anchors else None,
            parts[0].dense_width,
        )


def survey(field: Field, features: Features, settings: Settings, with_signatures: bool) -> tuple[Survey, Counts]:
    """Also returns the counts in the lexicon's columns. Only words are stemmed; an item has a tag or has it not."""
    counts, is_text = features.counts[field.name], field.kind == "text"
    language = language_of(settings) if is_text and settings.measure != "chars" else "none"
    lexicon, aligned = Lexicon.fit(counts, language, settings if is_text else replace(settings, tf="binary"))
    signatures = np.empty(0, np.int64)
    if is_text and with_signatures:
        signatures = aligned.matrix @ ((lexicon.keys.hash().to_numpy() >> 28).astype(np.int64) + 1)
    anchors = None
    if is_text and features.near is not None:
        own = features.near.join(counts.terms.to_frame("word"), on="word", how="semi")
        anchors = own["near"].explode().drop_nulls().unique()
    width = features.embeddings[field.name].shape[1] if field.name in features.embeddings else 0
    return Survey(lexicon, signatures[signatures > 0], anchors, width), aligned
