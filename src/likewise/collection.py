"""The Python interface. Its methods and keywords mirror the commands and options."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import polars as pl

from likewise.arrays import Array
from likewise.errors import LikewiseError
from likewise.jobs import matrix, similar, weights, words
from likewise.jobs.results import Wanted
from likewise.measures.corpus import Corpus
from likewise.measures.extractor import with_stop_words_read
from likewise.settings import Settings, as_tuple
from likewise.tables.frames import column_of
from likewise.tables.objects import is_pandas, to_pandas
from likewise.tables.roles import find_column
from likewise.tables.sources import read_table

Names = str | Iterable[str] | None


class Collection:
    """Items to compare: a file, a list of texts or dicts, or a pandas, polars, Arrow or Hugging Face table.

    The keywords are the command's options, such as `id`, `title`, `text`, `tags`, `number`, `measure` and
    `language`; docs/python.md lists them all. `keep` names the only other columns to hold in memory.
    Tables come back as pandas frames for a pandas source, and else as polars frames.
    """

    def __init__(self, source: Any, *, keep: Names = None, **options: Any) -> None:
        self._pandas = is_pandas(source)
        self._corpus = Corpus.read(source, _settings(options), None if keep is None else as_tuple(keep))

    def __len__(self) -> int:
        return len(self._corpus)

    def __repr__(self) -> str:
        return f"<Collection of {len(self):,} items: {self._corpus.records.roles.as_options()}>"

    @property
    def ids(self) -> list[Any]:
        """The items' ids, in source order."""
        return self._corpus.records.ids.to_list()

    @property
    def titles(self) -> list[str | None] | None:
        """The items' titles, in source order, if they have any."""
        titles = self._corpus.records.titles
        return None if titles is None else titles.to_list()

    def similar(
        self,
        to: Any = None,
        *,
        query: str | None = None,
        k: int | None = 10,
        min_score: float | None = None,
        why: bool = False,
        show: Names = None,
    ) -> Any:
        """The items most like the item `to`, or like the text `query`: rank, id, score."""
        return self._table(similar.similar(self._corpus, to, query, Wanted(k, min_score, why, as_tuple(show))))

    def neighbors(
        self, k: int | None = 10, *, min_score: float | None = None, why: bool = False, show: Names = None
    ) -> Any:
        """The k nearest of every item: id, rank, other_id, score."""
        from likewise.jobs.neighbors import neighbors

        return self._table(neighbors(self._corpus, Wanted(k, min_score, why, as_tuple(show))))

    def matrix(self) -> Array:
        """Every item against every item, in source order."""
        return matrix.matrix(self._corpus)

    def weights(self, wide: str | None = None, *, show: Names = None) -> Any:
        """id, term, count, tf, idf, weight, unit. With `wide`, one of those figures as a word × item grid."""
        corpus = self._corpus
        return self._table(weights.wide_weights(corpus, wide) if wide else weights.long_weights(corpus, as_tuple(show)))

    def words(self, to: str, *, k: int | None = 10, min_score: float | None = None) -> Any:
        """The words that go with the word `to`: rank, term, score."""
        return self._table(words.words(self._corpus, to, Wanted(k, min_score)))

    def compare(self, a: str, b: str) -> float:
        """How alike two texts are, with this collection's frequencies and settings."""
        return compare(a, b, background=self)

    def _table(self, frame: pl.DataFrame) -> Any:
        return to_pandas(frame) if self._pandas else frame


def compare(a: str, b: str, *, background: Any = None, **options: Any) -> float:
    """How alike two texts are, from 0 to 1. `background` is a source or `Collection` to take frequencies from."""
    if not (isinstance(a, str) and isinstance(b, str)):
        raise LikewiseError("compare takes two texts. For vectors use likewise.cosine, and for many compare_pairs.")
    return float(compare_pairs([(a, b)], background=background, **options)["score"][0])


def compare_pairs(pairs: Any, *, background: Any = None, why: bool = False, **options: Any) -> Any:
    """The score of each pair in a list of (text, text), or in a source; `text=` names a source's two columns."""
    from likewise.jobs import compare as job

    if isinstance(pairs, list) and all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        frame = pl.DataFrame([column_of(name, [pair[side] for pair in pairs]) for side, name in enumerate("ab")])
        first, second = frame
    else:
        frame = read_table(pairs, _settings(options))
        # With a background, two names are the pair's columns, and any other number are the background's.
        text = as_tuple(options.pop("text")) if len(as_tuple(options.get("text"))) == 2 else ()
        first, second = job.text_pairs(frame, text)
    if background is not None and not isinstance(background, Collection):
        background = Collection(background, **options)
    elif background is not None and any(value is not None for value in options.values()):
        raise LikewiseError("A Collection as background brings its own options. Give them when you make it.")
    scores = job.compare(first, second, None if background is None else background._corpus, _settings(options), why)
    if name := find_column("id", frame.columns):
        scores = scores.insert_column(0, frame[name].alias("id"))
    return to_pandas(scores) if is_pandas(pairs) else scores


def _settings(options: dict[str, Any]) -> Settings:
    return with_stop_words_read(Settings.of(options))
