"""How alike two texts are."""

from dataclasses import replace

import numpy as np
import polars as pl

from likewise.engine.rescoring import score_pairs
from likewise.engine.rows import Hits
from likewise.errors import LikewiseError
from likewise.jobs.explain import explain
from likewise.measures.corpus import Corpus
from likewise.measures.space import Space
from likewise.measures.vectors import Vectors
from likewise.notices import counted, log
from likewise.settings import Settings
from likewise.tables.frames import as_text
from likewise.tables.inference import name_words
from likewise.tables.roles import Field, Roles, column_named, find_column
from likewise.text.languages import function_words, language_of

# About the idf of "the" and "with" beside that of an ordinary word.
_FUNCTION_WORD_WEIGHT = 0.1


def compare(
    first: pl.Series, second: pl.Series, background: Corpus | None, settings: Settings, why: bool
) -> pl.DataFrame:
    """The score of each text of `first` with the text beside it in `second`."""
    texts = pl.concat([as_text(first), as_text(second)]).fill_null("")
    if background is None:
        vectors = _without_background(texts, settings)
    else:
        features = background.features_of(texts.to_list())
        vectors = background.space.encode(features, len(texts), against_items=False)
    if empty := int((~vectors.masses.any(axis=1)).sum()):
        log.warning("Nothing to compare in %s: the score is 0.", counted(empty, "text"))
    rows, others = np.arange(len(first)), len(first) + np.arange(len(first))
    hits = Hits(rows, others, score_pairs(vectors.rows, vectors.rows, rows, others))
    return pl.DataFrame([pl.Series("score", hits.scores), *([explain(vectors, vectors, hits)] if why else [])])


def _without_background(texts: pl.Series, settings: Settings) -> Vectors:
    """A formula that was asked for takes its frequencies from the texts. Otherwise a list stands in for them."""
    roles = Roles(None, None, (Field("text", ("text",)),))
    listed = not (settings.idf or settings.preset)
    if settings.idf == "none" and not (settings.tf or settings.preset):
        settings = replace(settings, tf="count")
    corpus = Corpus.of([texts.to_frame("text")], roles, replace(settings, idf="none") if listed else settings)
    space, _ = Space.fit(corpus.records, corpus.features, corpus.settings)
    if listed and settings.measure != "chars":
        lexicon = space.lexicons["text"].with_fixed(function_words(language_of(settings)), _FUNCTION_WORD_WEIGHT)
        space = replace(space, lexicons={"text": lexicon})
    return space.encode(corpus.features, len(texts))


def text_pairs(frame: pl.DataFrame, named: tuple[str, ...]) -> tuple[pl.Series, pl.Series]:
    """The two columns of a file of pairs: those named, or else the only two that can be meant."""
    if named:
        names = [column_named(name, frame.columns) for name in named]
    elif frame.width == 2 and not find_column("id", frame.columns):
        names = frame.columns
    else:
        wordy = [column for column in frame if as_text(column).str.contains(r"\p{L}").sum() > len(frame) / 2]
        names = [column.name for column in wordy if "id" not in name_words(column.name)]
        if len(names) > 2:
            names = [name for name in names if as_text(frame[name]).str.contains(r"\s|[^\x00-\x7f]").any()]
    if len(names) != 2:
        raise LikewiseError(f"Name the two columns to compare, as --text A --text B, from: {', '.join(frame.columns)}.")
    return frame[names[0]], frame[names[1]]
