"""The Python interface. Its methods and keywords mirror the commands and options."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.errors import LikewiseError
from likewise.jobs.matrix import matrix
from likewise.jobs.ranking import Steering
from likewise.jobs.restrictions import Restrictions
from likewise.jobs.results import Wanted
from likewise.jobs.similar import similar
from likewise.jobs.weights import long_weights, wide_weights
from likewise.jobs.words import words
from likewise.measures.corpus import Corpus
from likewise.measures.extractor import with_stop_words_read
from likewise.measures.two_tables import TwoTables
from likewise.settings import Settings, as_tuple, check_cut
from likewise.tables.frames import column_of
from likewise.tables.objects import is_pandas, to_pandas
from likewise.tables.pairs import read_pairs
from likewise.tables.ratings import read_ratings
from likewise.tables.roles import find_column
from likewise.tables.sources import read_table

Names = str | Iterable[str] | None

_OF_ONE_TABLE = ("id", "title", "merge_by")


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

    @property
    def fields(self) -> dict[str, float]:
        """The weight of each field that is compared."""
        return dict(self._corpus.space.weights)

    def find(self, name: Any, *, k: int = 10, show: Names = None) -> Any:
        """The items with this id or title, and then those whose title holds it or is spelled like it: id, title."""
        check_cut(k, None)
        finder = self._corpus.finder
        positions = list(dict.fromkeys([*finder.named(name), *finder.near(str(name), k)]))[:k]
        return self._table(pl.DataFrame(self._corpus.records.describe(np.array(positions, np.int64), as_tuple(show))))

    def similar(
        self,
        to: Any = None,
        *,
        query: Names = None,
        unlike: Any = None,
        k: int | None = 10,
        min_score: float | None = None,
        where: str | None = None,
        prior: str | None = None,
        diversity: float = 0.0,
        weights: Mapping[str, float] | None = None,
        why: bool = False,
        show: Names = None,
    ) -> Any:
        """The items most like the items `to` and the texts `query`, and least like `unlike`: rank, id, score."""
        steering, wanted = Steering(where, prior, diversity, weights), Wanted(k, min_score, why, as_tuple(show))
        return self._table(similar(self._corpus, as_tuple(to), as_tuple(query), as_tuple(unlike), steering, wanted))

    def recommend(
        self,
        ratings: Any,
        *,
        user: Any = None,
        on: str | None = None,
        scale: str | tuple[float, float] | None = None,
        k: int | None = 10,
        min_score: float | None = None,
        where: str | None = None,
        prior: str | None = None,
        diversity: float = 0.0,
        weights: Mapping[str, float] | None = None,
        why: bool = False,
        show: Names = None,
    ) -> Any:
        """What each person in `ratings`, or just `user`, should see next: user, rank, id, score."""
        from likewise.jobs.recommend import recommend

        steering, wanted = Steering(where, prior, diversity, weights), Wanted(k, min_score, why, as_tuple(show))
        read = read_ratings(ratings, self._corpus.records, self._corpus.finder, on, scale)
        users = list(dict.fromkeys(map(read.user_named, as_tuple(user)))) or range(len(read.users))
        return self._table(recommend(self._corpus, read, users, steering, wanted))

    def neighbors(
        self,
        k: int | None = 10,
        *,
        min_score: float | None = None,
        where: str | None = None,
        same: Names = None,
        different: Names = None,
        within: Names = None,
        why: bool = False,
        show: Names = None,
    ) -> Any:
        """The k nearest of every item: id, rank, other_id, score."""
        from likewise.jobs.neighbors import neighbors

        restrictions, wanted = _restrictions(same, different, within), Wanted(k, min_score, why, as_tuple(show))
        return self._table(neighbors(self._corpus, where, restrictions, wanted))

    def duplicates(
        self,
        min_score: float | None = None,
        *,
        groups: bool = False,
        unique: bool | Literal["mask"] = False,
        keep: str | None = None,
        new: Any = None,
        histogram: bool = False,
        same: Names = None,
        different: Names = None,
        within: Names = None,
        why: bool = False,
        show: Names = None,
        stream: bool = False,
    ) -> Any:
        """The pairs that score `min_score` (0.8) or more: id, other_id, score. With `stream`, an iterator of tables.

        Instead, `groups` gives group, id, keep; `unique` the rows without repeats, or with "mask" a column `keep`
        that marks them; `histogram` the best scores.
        """
        from likewise.jobs.duplicates import Form, duplicates

        form, restrictions = Form(groups, unique, histogram, keep, new), _restrictions(same, different, within)
        tables = duplicates(self._corpus, form, restrictions, Wanted(None, min_score, why, as_tuple(show)))
        return map(self._table, tables) if stream else self._table(pl.concat(tables))

    def match(self, right: Any, **options: Any) -> Any:
        """As `likewise.match`, with this collection on the left."""
        return match(self, right, **options)

    def evaluate(
        self,
        *,
        label: str | None = None,
        pairs: Any = None,
        ratings: Any = None,
        on: str | None = None,
        scale: str | tuple[float, float] | None = None,
        measure: Names = None,
        k: int = 10,
    ) -> Any:
        """A row for each measure and baseline, judged by one of: a column of labels, pairs, or ratings."""
        from likewise.jobs import evaluate

        check_cut(k, None)
        if sum(truth is not None for truth in (label, pairs, ratings)) != 1:
            raise LikewiseError("Give one thing to judge by: --label COL, --pairs FILE or --ratings FILE.")
        corpus, measures = self._corpus, as_tuple(measure)
        if label is not None:
            return self._table(evaluate.by_label(corpus, label, measures, k))
        if ratings is not None:
            read = read_ratings(ratings, corpus.records, corpus.finder, on, scale)
            return self._table(evaluate.by_ratings(corpus, read, measures, k))
        known = read_pairs(pairs, corpus.records, corpus.records)
        if known.ratings is None or np.isin(known.ratings, (0, 1)).all():
            return self._table(evaluate.by_known_matches(corpus, known, measures))
        return self._table(evaluate.by_rated_pairs(corpus, known.rows, known.others, known.ratings, measures))

    def matrix(self) -> Array:
        """Every item against every item, in source order."""
        return matrix(self._corpus)

    def weights(self, wide: str | None = None, *, show: Names = None) -> Any:
        """id, term, count, tf, idf, weight, unit. With `wide`, one of those figures as a word × item grid."""
        corpus = self._corpus
        return self._table(wide_weights(corpus, wide) if wide else long_weights(corpus, as_tuple(show)))

    def words(self, to: str, *, k: int | None = 10, min_score: float | None = None) -> Any:
        """The words that go with the word `to`: rank, term, score."""
        return self._table(words(self._corpus, to, Wanted(k, min_score)))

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


def match(
    left: Any,
    right: Any,
    *,
    k: int | None = 1,
    min_score: float | None = None,
    one_to_one: bool = False,
    histogram: bool = False,
    pairs: Any = None,
    same: Names = None,
    different: Names = None,
    within: Names = None,
    why: bool = False,
    show: Names = None,
    **options: Any,
) -> Any:
    """The best right rows for each left row: id, rank, other_id, score, margin, mutual.

    Instead, `histogram` gives the best scores, and `pairs` of known matches give precision and recall by threshold.
    The other keywords are those of `Collection`; a column may be named as 'left=right'.
    """
    from likewise.jobs.match import Matcher

    wanted, restrictions = Wanted(k, min_score, why, as_tuple(show)), _restrictions(same, different, within)
    collections = [side._corpus for side in (left, right) if isinstance(side, Collection)]
    inherited = collections[0].settings.given() if collections else {}
    settings = _settings({name: value for name, value in inherited.items() if name not in _OF_ONE_TABLE} | options)
    sides = [s._corpus.records if isinstance(s, Collection) else read_table(s, settings) for s in (left, right)]
    tables = TwoTables.of(sides[0], sides[1], settings, restrictions.columns)
    matcher = Matcher(tables, restrictions)
    if pairs is not None:
        table = matcher.judged(read_pairs(pairs, tables.left, tables.right), one_to_one)
    else:
        table = matcher.histogram() if histogram else matcher.table(one_to_one, wanted)
    return to_pandas(table) if is_pandas(left) or (isinstance(left, Collection) and left._pandas) else table


def _restrictions(same: Names, different: Names, within: Names) -> Restrictions:
    return Restrictions(as_tuple(same), as_tuple(different), as_tuple(within))


def _settings(options: dict[str, Any]) -> Settings:
    return with_stop_words_read(Settings.of(options))
