"""The Python interface. Its methods and keywords mirror the commands and options."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Iterable, Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Literal

import numpy as np
import polars as pl

from likewise.api.arguments import settings_of
from likewise.arrays import Array
from likewise.backends.holding import Holding, is_saved
from likewise.corpus.corpus import Corpus
from likewise.errors import LikewiseError, check_switches, unknown
from likewise.io.read.objects import is_pandas, original_ids, to_pandas
from likewise.io.read.streams import existing
from likewise.jobs.marks import mark
from likewise.jobs.matrix import matrix
from likewise.jobs.pairs.restrictions import Restrictions
from likewise.jobs.ranking.ranker import Steering
from likewise.jobs.results.tables import Wanted
from likewise.jobs.similar import similar
from likewise.jobs.weights import long_weights, wide_weights
from likewise.jobs.words import words
from likewise.notices import counted, log
from likewise.parallel import check_not_forked
from likewise.records.known_pairs import read_pairs
from likewise.records.ratings import read_ratings
from likewise.records.roles import Roles
from likewise.settings import as_tuple, check_cut, keep_column
from likewise.values.frames import as_text, column_of
from likewise.values.tags import tag_lists

Names = str | Iterable[str] | None


class Collection:
    """Items to compare: a file, a saved index, a list of texts or dicts, or a data frame or other table.

    The keywords are the command's options, such as `id`, `title`, `text`, `tags`, `number`, `measure` and
    `language`; docs/python.md lists them all. `keep` names the only other columns to hold in memory.
    Tables come back as pandas frames for a pandas source, and else as polars frames.
    """

    def __init__(
        self,
        source: Any,
        *,
        keep: Names = None,
        lazy: bool = False,
        cluster: Any = None,
        scratch: str | None = None,
        **options: Any,
    ) -> None:
        self._pandas = is_pandas(source)
        self._holding = Holding(None if keep is None else as_tuple(keep), cluster, scratch)
        self._held.read(source, settings_of(options), lazy)
        self._originals = original_ids(source, self._held.records.ids) if self._pandas else {}
        # Until the items change, `unique` can give back the caller's own rows, with their index and types.
        self._rows = source.copy(deep=False) if self._pandas and keep is None else None

    @property
    def _held(self) -> Holding:
        check_not_forked()
        return self._holding

    def __len__(self) -> int:
        return len(self._held.records)

    def __repr__(self) -> str:
        return f"<Collection of {len(self):,} items: {self._held.records.roles.as_options()}>"

    @property
    def ids(self) -> list[Any]:
        """The items' ids, in source order."""
        ids = self._held.records.ids.to_list()
        return [self._originals.get(each, each) for each in ids] if self._originals else ids

    @property
    def titles(self) -> list[str | None] | None:
        """The items' titles, in source order, if they have any."""
        titles = self._held.records.titles
        return None if titles is None else titles.to_list()

    @property
    def fields(self) -> dict[str, float]:
        """The weight of each field that is compared."""
        names = {field.name for field in self.roles.fields}
        return {name: weight for name, weight in self._held.corpus.space.weights.items() if name in names}

    @property
    def roles(self) -> Roles:
        """The `id` and `title` columns, and the `fields`, each with its `name`, `kind` and `columns`."""
        return self._held.records.roles

    @property
    def columns(self) -> list[str]:
        """The names of the source's columns."""
        return self._held.records.frame.columns

    @property
    def path(self) -> Path | None:
        """The saved index that this collection was opened from, if any."""
        return self._held.index.path if self._held.index else None

    def with_columns(self, names: Names) -> Collection:
        """A view that gives away only the ids and these columns. Items score as before; queries skip other columns."""
        view = copy.copy(self)
        view._holding = self._held.narrowed(as_tuple(names))
        return view

    def prepare(self) -> None:
        """Do now what the first calls would otherwise wait for."""
        self._held.corpus.prepare()

    def find(self, name: Any = None, *, k: int | None = 10, show: Names = None) -> Any:
        """The items with this id or title, and then those whose title holds it or is spelled like it: id, title."""
        check_cut(k, None)
        positions = range(len(self))[:k] if name is None else self._held.corpus.finder.best(name, k or len(self))
        return self._table(pl.DataFrame(self._held.records.describe(np.array(positions, np.int64), as_tuple(show))))

    def mark(self, text: str, terms: Iterable[str]) -> list[str]:
        """A text in pieces. Every second piece, from the second, is a word that gives one of the terms of a reason."""
        return mark(self._held.corpus, text, terms)

    def tags(self, cells: Iterable[Any]) -> list[list[str]]:
        """The tags that likewise reads in some cells."""
        return tag_lists(column_of("tags", list(cells))).to_list()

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
        return self._table(
            similar(self._held.corpus, as_tuple(to), as_tuple(query), as_tuple(unlike), steering, wanted)
        )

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
        read = read_ratings(ratings, self._held.records, self._held.corpus.finder, on, scale)
        users = list(dict.fromkeys(map(read.user_named, as_tuple(user)))) or range(len(read.users))
        return self._table(recommend(self._held.corpus, read, users, steering, wanted))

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
        approximate: bool = False,
        recall: float | None = None,
        cluster: Any = None,
        scratch: str | None = None,
        stream: bool = False,
    ) -> Any:
        """The k nearest of every item: id, rank, other_id, score. With `stream`, an iterator of tables."""
        from likewise.jobs.neighbors import neighbors

        check_switches(approximate=approximate)
        restrictions, wanted = Restrictions.of(same, different, within), Wanted(k, min_score, why, as_tuple(show))
        held = self._held.for_join(cluster, scratch, [*wanted.show, *restrictions.columns], where)
        return self._tables(neighbors(held.joiner(restrictions, approximate, recall), where, wanted), stream)

    def duplicates(
        self,
        min_score: float | None = None,
        *,
        groups: bool = False,
        unique: bool | Literal["mask"] = False,
        keep: str | None = None,
        new: Any = None,
        replace: bool = False,
        histogram: bool = False,
        same: Names = None,
        different: Names = None,
        within: Names = None,
        why: bool = False,
        show: Names = None,
        cluster: Any = None,
        scratch: str | None = None,
        stream: bool = False,
    ) -> Any:
        """The pairs that score `min_score` (0.8) or more: id, other_id, score. With `stream`, an iterator of tables.

        Instead, `groups` gives group, id, keep; `unique` the rows without repeats, or with "mask" a column `keep`
        that marks them; `histogram` the best scores.
        """
        from likewise.jobs.duplicates import Form, duplicates, with_new_rows
        from likewise.jobs.pairs.evidence import must_agree

        check_switches(replace=replace)
        form, wanted = Form(groups, unique, histogram, keep, new), Wanted(None, min_score, why, as_tuple(show))
        form.check(min_score, self._held.settings)
        restrictions, is_new = Restrictions.of(same, different, within), None
        names = None if unique or histogram else [*wanted.show, *restrictions.columns, *keep_column(keep)]
        held = self._held.for_join(cluster, scratch, names)
        if new is not None:
            corpus, is_new = with_new_rows(held.corpus, _as_rows(new), replace, self._held.renumber)
            held = held.instead(corpus)
        if unique and (agree := must_agree(held.records, held.settings, min_score or 0)):
            log.warning(
                "A repeat must also agree in: %s. To go by fewer columns, name them with `--text`.", ", ".join(agree)
            )
            restrictions = dataclasses.replace(restrictions, agree=agree)
        if unique and unique != "mask" and self._rows is not None:
            (mask,) = duplicates(held.joiner(restrictions), form._replace(unique="mask"), wanted, None)
            rows = self._rows[mask["keep"].to_numpy()]
            rows = rows if rows.ndim == 2 else rows.to_frame(self.columns[-1])
            return iter([rows]) if stream else rows
        return self._tables(duplicates(held.joiner(restrictions), form, wanted, is_new), stream)

    def match(self, right: Any, **options: Any) -> Any:
        """As `likewise.match`, with this collection on the left."""
        from likewise.backends.matching import match

        return matched(match(self._held.whole_corpus, as_table(right), **options), self, right)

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

        if k is None:
            raise LikewiseError("evaluate judges the first k results of each list, so k must be a whole number.")
        check_cut(k, None)
        if sum(truth is not None for truth in (label, pairs, ratings)) != 1:
            raise LikewiseError("Give one thing to judge by: `--label COL`, `--pairs FILE` or `--ratings FILE`.")
        corpus, measures = self._held.whole_corpus, as_tuple(measure)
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
        return matrix(self._held.corpus)

    def weights(self, wide: str | None = None, *, show: Names = None) -> Any:
        """id, term, count, tf, idf, weight, unit. With `wide`, one of those figures as a word × item grid."""
        corpus = self._held.corpus
        return self._table(wide_weights(corpus, wide) if wide else long_weights(corpus, as_tuple(show)))

    def words(self, to: str, *, k: int | None = 10, min_score: float | None = None) -> Any:
        """The words that go with the word `to`: rank, term, score."""
        return self._table(words(self._held.corpus, to, Wanted(k, min_score)))

    def compare(self, a: str, b: str) -> float:
        """How alike two texts are, with this collection's frequencies and settings."""
        from likewise.jobs.compare import compare

        return float(
            compare(pl.Series([a]), pl.Series([b]), self._held.corpus, self._held.corpus.settings, False)["score"][0]
        )

    def add(self, source: Any, *, replace: bool = False, id: Literal["none"] | None = None) -> None:
        """Add the items of any source. One with a known id replaces that item, and keeps its position.

        Other items whose ids count from the start again are refused, unless `replace` is set or `id` is "none".
        """
        check_switches(replace=replace)
        if id not in (None, "none"):
            raise unknown("id for added rows", id, ["none"])
        new, replaced = self._held.add(_as_rows(source), replace, id == "none")
        self._rows = None
        if self._pandas and is_pandas(source):
            self._originals |= original_ids(source, self._held.records.ids.tail(new))
        log.info("Added %s, and replaced %s.", counted(new, "item"), f"{replaced:,}")

    def remove(self, *ids: Any) -> None:
        """Remove the items with these ids, given one by one or as a list. If any is unknown, none is removed."""
        check_not_forked()
        spelled = as_text(column_of("id", [each for given in ids for each in as_tuple(given)])).unique()
        self._held.remove(spelled)
        self._rows = None
        log.info("Removed %s.", counted(len(spelled), "item"))

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Write a saved index. An existing file is replaced only with `force`."""
        check_switches(force=force)
        self._held.save(Path(path).expanduser(), force)

    def is_current(self) -> bool:
        """False once another process or `Collection` has changed the saved index that this one was opened from."""
        return self._held.is_current()

    def info(self) -> dict[str, Any]:
        """A saved index's size and settings."""
        return self._held.saved.info()

    def check(self) -> int:
        """Verify all of a saved index, and return its number of items. Damage raises an error."""
        return self._held.saved.check()

    def _tables(self, frames: Iterable[pl.DataFrame], stream: bool) -> Any:
        check_switches(stream=stream)
        return map(self._table, frames) if stream else self._table(pl.concat(frames))

    def _table(self, frame: pl.DataFrame) -> Any:
        return to_pandas(frame, dict.fromkeys(("id", "other_id"), self._originals)) if self._pandas else frame


def open(path: str | PathLike[str], *, lazy: bool = False, **options: Any) -> Collection:
    """A saved index. `add` and `remove` change the file. With `lazy`, its items are loaded when first needed."""
    if not is_saved(existing(fspath(path))):
        raise LikewiseError(f"{path} is not a likewise index. Make one with `likewise index create` or `save`.")
    return Collection(path, lazy=lazy, **options)


def as_table(source: Any) -> Any:
    """The corpus of a `Collection` or a saved index. Any other source stays as it is."""
    collection = Collection(source) if is_saved(source) else source
    return collection._held.whole_corpus if isinstance(collection, Collection) else source


def matched(table: pl.DataFrame, left: Any, right: Any) -> Any:
    """The result of a match, as a pandas frame with each side's own ids if the left side came from pandas."""
    if not (left._pandas if isinstance(left, Collection) else is_pandas(left)):
        return table
    originals = {
        name: side._originals if isinstance(side, Collection) else original_ids(side, table[name])
        for name, side in (("id", left), ("other_id", right))
        if name in table.columns
    }
    return to_pandas(table, originals)


def _as_rows(source: Any) -> Any:
    table = as_table(source)
    return table.records.frame_with_ids if isinstance(table, Corpus) else table
