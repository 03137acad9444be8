"""A list of tags, each weighed by its idf."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from likewise.arrays import Array, scale_rows
from likewise.fields.base import Encoded
from likewise.fields.features import Features
from likewise.fields.lexicon import Lexicon
from likewise.fields.terms import TermField
from likewise.text.counts import Counts
from likewise.text.languages import language_of
from likewise.text.tag_counts import count_tags, named_tags, tags_in
from likewise.values.tags import tag_lists


class TagsField(TermField):
    """A tag is not stemmed, and counts once however often a cell repeats it."""

    def cells(self, frame: pl.DataFrame) -> pl.Series:
        return pl.select(pl.concat_list([pl.lit(tag_lists(frame[name])) for name in self.spec.columns])).to_series()

    def count(self, cells: pl.Series) -> Counts:
        return count_tags(cells, language_of(self.settings))

    def lexicon_of(self, counts: Counts) -> tuple[Lexicon, Counts]:
        return Lexicon.fit(counts, "none", replace(self.settings, tf="binary"))

    def encode_queries(self, statistics: Any, texts: pl.Series, known: Features) -> Encoded | None:
        """The known tags that a text names. They count by the share of its words that name them."""
        counts, share = named_tags(texts, known[Counts].terms, language_of(self.settings))
        found = self.encode(statistics, Features(counts))
        return replace(found, sparse=scale_rows(found.sparse, np.sqrt(share)), filled=found.filled * share)

    def weigh_query(self, statistics: Any, text: str) -> tuple[Array, Array, float] | None:
        if self.settings.min_df:  # the lexicon then lacks some known tags
            return None
        tags, share = tags_in(text, lambda _: statistics.lexicon.columns, language_of(self.settings))
        columns, values, filled = statistics.lexicon.weigh_one(tags)
        return columns, values * np.sqrt(share), filled * share
