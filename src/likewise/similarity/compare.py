"""Score pairs of texts."""

import re
from collections.abc import Iterator
from dataclasses import replace
from math import hypot

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.corpus.corpus import Corpus
from likewise.corpus.reading import corpus_of
from likewise.corpus.space import Space
from likewise.corpus.vectors import Vectors
from likewise.engine.exact.plain import pair_scores
from likewise.engine.matrices import cosine
from likewise.engine.rows import Hits
from likewise.errors import LikewiseError
from likewise.fields.tfidf import TextField
from likewise.notices import counted, log
from likewise.results.explain import as_lists, explain, part_frame
from likewise.schema.inference import with_language
from likewise.schema.roles import FieldSpec, Roles
from likewise.settings import Settings
from likewise.text.counter import cleaned
from likewise.text.counts import Counts
from likewise.text.languages import function_words, language_of, stemmed, stems
from likewise.text.names import NAME_MARK, with_names_marked
from likewise.text.words import fold
from likewise.values.columns import column_named, find_column, name_words
from likewise.values.frames import as_text

# About the idf of "the" and "with" beside that of an ordinary word.
_FUNCTION_WORD_WEIGHT = 0.1
_MANY_PAIRS = 100
_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_VECTOR = rf"^\s*\[\s*{_NUMBER}(?:(?:\s*,\s*|\s+){_NUMBER})+[\s,]*\]\s*$"


def compare(
    first: pl.Series, second: pl.Series, background: Corpus | None, settings: Settings, why: bool
) -> pl.DataFrame:
    """The score of each text of `first` with the text beside it in `second`. Two lists of numbers get their cosine."""
    pairs = pl.DataFrame({"a": as_text(first), "b": as_text(second)}).fill_null("").with_row_index("pair")
    are_vectors = pairs["a"].str.contains(_VECTOR) & pairs["b"].str.contains(_VECTOR) & settings.rules.own
    scored = [_of_vectors(pair, a, b, why) for pair, a, b in pairs.filter(are_vectors).iter_rows()]
    if not scored or not are_vectors.all():
        scored += _of_texts(pairs.filter(~are_vectors), background, settings, why)
    return pl.concat(scored, how="vertical_relaxed").sort("pair").drop("pair")


def _of_vectors(pair: int, a: str, b: str, why: bool) -> pl.DataFrame:
    """The parts of a cosine are named by their position, from 0."""
    x, y = (np.array(re.findall(_NUMBER, text), np.float64) for text in (a, b))
    scored = pl.DataFrame({"pair": [pair], "score": [cosine(x, y)]})
    if not why:
        return scored
    places, shares = pl.Series(np.arange(len(x))).cast(pl.String), (x / hypot(*x)) * (y / hypot(*y))
    return scored.with_columns(as_lists(part_frame(np.zeros(len(x)), "vector", places, places, shares), 1))


def _of_texts(pairs: pl.DataFrame, background: Corpus | None, settings: Settings, why: bool) -> Iterator[pl.DataFrame]:
    texts, empty = pl.concat([pairs["a"], pairs["b"]]), 0
    if background is None:
        groups = _without_background(texts, settings)
    else:
        groups = iter([(np.arange(len(pairs)), background.encode_queries(texts.to_list(), against_items=False))])
    for places, vectors in groups:
        empty += int((~vectors.masses.any(axis=1)).sum())
        rows, others = np.arange(len(places)), len(places) + np.arange(len(places))
        hits = Hits(rows, others, pair_scores(vectors.rows, rows, others, settings.threads))
        reasons = [explain(vectors, vectors, hits)] if why else []
        yield pl.DataFrame([pairs["pair"].gather(places), pl.Series("score", hits.scores), *reasons])
    if empty:
        log.warning("Nothing to compare in %s: the score is 0.", counted(empty, "text"))


def _without_background(texts: pl.Series, settings: Settings) -> Iterator[tuple[Array, Vectors]]:
    """Groups of pairs, each with the vectors of its first texts and then of its second.

    With many pairs, or a formula that was asked for, frequencies come from the texts. Otherwise the list of function
    words stands in for them, less those that a pair uses as a name or as the stem of another word.
    """
    roles, size = Roles(None, None, (FieldSpec("text", ("text",)),)), len(texts) // 2
    if (settled := with_language(settings, [texts])).language != settings.language:
        log.warning("Using `--language %s`", (settings := settled).language)
    listed = settings.rules.own and not settings.idf and size < _MANY_PAIRS
    if settings.measure == "context" and size < _MANY_PAIRS:
        raise LikewiseError("`--measure context` needs a collection to borrow words from. Give it as `--background`.")
    if settings.idf == "none" and settings.rules.own and not settings.tf:
        settings = replace(settings, tf="count")
    corpus = corpus_of([texts.to_frame("text")], roles, replace(settings, idf="none") if listed else settings)
    space, vectors = Space.fit(corpus.fields, corpus.features)
    if not listed or not corpus.fields_like(TextField)["text"].has_words or not size:
        yield np.arange(size), vectors
        return
    language, known = language_of(settings), space.statistics["text"]
    light = pl.Series(function_words(language), dtype=pl.String)
    names = with_names_marked(cleaned(texts, settings), light).str.extract_all(rf"{NAME_MARK}\w+").to_list()
    content = _content_stems(corpus.features["text"][Counts], light, language)
    groups: dict[frozenset[str], list[int]] = {}
    for place in range(size):
        named = stemmed([fold(name[1:], language) for name in names[place] + names[size + place]], language)
        groups.setdefault(frozenset(named + content.get(place, [])), []).append(place)
    for spared, places in groups.items():
        is_spared = stems(light, language).is_in(pl.Series(list(spared), dtype=pl.String).implode())
        lexicon = known.lexicon.with_fixed(light.filter(~is_spared).to_list(), _FUNCTION_WORD_WEIGHT)
        both = np.array(places + [size + place for place in places])
        weighed = replace(space, statistics={"text": replace(known, lexicon=lexicon)})
        yield np.array(places), weighed.encode({"text": corpus.features["text"].take(both)})


def text_pairs(frame: pl.DataFrame, named: tuple[str, ...]) -> tuple[pl.Series, pl.Series]:
    """The two columns of a file of pairs: those named, or else the only two that can be meant."""
    if named:
        names = [column_named(name, frame.columns) for name in named]
    elif frame.width == 2 and not find_column("id", frame.columns):
        names = frame.columns
    else:
        wordy = [
            column for column in frame if as_text(column).str.contains(rf"\p{{L}}|{_VECTOR}").sum() > len(frame) / 2
        ]
        names = [column.name for column in wordy if "id" not in name_words(column.name)]
        if len(names) > 2:
            names = [name for name in names if as_text(frame[name]).str.contains(r"\s|[^\x00-\x7f]").any()]
    if len(names) != 2:
        columns = ", ".join(frame.columns)
        raise LikewiseError(f"Name the two columns to compare, as `--text A --text B`, from: {columns}.")
    return frame[names[0]], frame[names[1]]


def _content_stems(counts: Counts, light: pl.Series, language: str) -> dict[int, list[str]]:
    """For each pair, the stems of function words that mostly stand for another word there: `mine` for `mining`."""
    entries = counts.matrix.tocoo()
    uses = pl.DataFrame(
        {
            "pair": entries.row % (entries.shape[0] // 2),
            "stem": stems(counts.terms, language).gather(entries.col),
            "is_light": counts.terms.is_in(light.implode()).gather(entries.col),
            "count": entries.data,
        }
    ).filter(pl.col("stem").is_in(stems(light, language).implode()))
    mostly_other = 2 * (pl.col("count") * pl.col("is_light")).sum() < pl.col("count").sum()
    return dict(uses.filter(mostly_other.over("pair", "stem")).group_by("pair").agg("stem").iter_rows())
