"""How far apart two things are: 0 for the same values, and about 1 for rows with nothing in common."""

from typing import NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.engine.rescoring import best_of_each
from likewise.engine.rows import Hits
from likewise.linkage.model.evidence import Pairs, Problem, Search, slices
from likewise.linkage.model.priors import Priors
from likewise.linkage.model.variants import Variants
from likewise.linkage.model.words import Words
from likewise.parallel import in_order, thread_count
from likewise.schema.kinds import KINDS
from likewise.schema.kinds.base import Kind
from likewise.schema.kinds.name import Name, with_acronyms_spelled_out
from likewise.schema.kinds.text import Text
from likewise.schema.profile import SAMPLE_ROWS, mean_words

# The sorts of difference, as `Priors.differences` and `Priors.context` name them.
IN_A_COLUMN = ("spelling", "not within", "other numbers", "conflict", "both add a word", "either adds a word")
IN_A_ROW = ("whole row", "only other numbers", "decisive conflict")
CONTEXT = ("crowding", "rare words shared")
# Two unrelated names differ fully in these, which makes a distance of 1.
UNRELATED = ("spelling", "not within", "both add a word", "either adds a word", "whole row")
_CANDIDATES = 12  # for each row. Larger groups are found through chains.
_CROWD = 4  # a row is in a crowd if its fourth nearest row is still near
_LONGEST_COUNTED = 6  # a name counts for more with each word, up to this many


class Differences(NamedTuple):
    """What is measured on some pairs, before any weight is applied. The last axis of each array has the pairs."""

    in_columns: Array  # by `IN_A_COLUMN` and attribute
    importance: Array  # by attribute; 0 where a value is missing
    in_rows: Array  # by `IN_A_ROW`
    context: Array  # by `CONTEXT`


class Distance(NamedTuple):
    """The distance of some pairs, in parts. The last axis of each array has the pairs."""

    shares: Array  # of each attribute, and last of the whole row. They add up to 1.
    values: Array  # in the same order, from 0 to about 1
    conflicts: Array  # what only other numbers add, and what a decisive conflict adds
    stretch: Array

    @property
    def total(self) -> Array:
        """The distance of each pair."""
        return np.asarray(self.stretch * ((self.shares * self.values).sum(axis=0) + self.conflicts.sum(axis=0)))

    def scaled(self, factors: Array) -> "Distance":
        """With each share times its factor."""
        shares = self.shares * factors.astype(np.float32)[:, None]
        return self._replace(shares=shares / shares.sum(axis=0))


def weighed(found: Differences, kinds: list[str], priors: Priors) -> Distance:
    """A weighted mean over the columns that both rows fill and the whole rows, and what conflicts add to it."""
    weights, unit = priors.differences, sum(priors.differences[name] for name in UNRELATED)
    of_columns = unit - weights["whole row"]
    shares = found.importance * np.array([priors.kinds[kind] for kind in kinds], np.float32)[:, None]
    shares *= of_columns / unit / np.maximum(shares.sum(axis=0), np.finfo(np.float32).tiny)
    in_columns, in_rows = (np.array([weights[name] for name in own], np.float32) for own in (IN_A_COLUMN, IN_A_ROW))
    context = np.array([priors.context[name] for name in CONTEXT]) @ found.context + priors.context["usual"]
    return Distance(
        np.vstack([shares, 1 - shares.sum(axis=0)]),
        np.vstack([np.tensordot(in_columns / of_columns, found.in_columns, 1), found.in_rows[0]]),
        in_rows[1:, None] / unit * found.in_rows[1:],
        np.exp(context),
    )


class Comparer:
    """Finds the candidates among a problem's rows, and measures any pairs."""

    def __init__(self, problem: Problem, search: Search) -> None:
        self.kinds, self._threads = [each.kind for each in problem.attributes], problem.threads
        columns = [
            with_acronyms_spelled_out(own.values) if own.kind == "name" else own.values for own in problem.attributes
        ]
        self._columns = [KINDS[kind](own, problem.threads) for kind, own in zip(self.kinds, columns, strict=True)]
        self._words = [Words(own.distinct) if isinstance(own, Name | Text) else None for own in self._columns]
        self._importance = np.array([_importance(own) for own in self._columns], np.float32)
        named = [own.values for own in self._columns if isinstance(own, Name)]
        # In two tables, each variant finds its own partner.
        self._variants = Variants(named, problem.size) if named and problem.left is None else None
        short = [at for at, kind in enumerate(self.kinds) if kind not in ("amount", "text", "coordinate")]
        joined = [pl.lit(columns[at]) for at in short or range(len(columns))]
        whole = pl.select(pl.concat_str(joined, separator=" ", ignore_nulls=True)).to_series()
        measure = "tfidf" if not short and "text" in self.kinds else "chars"
        self.candidates, self._cosines = search(whole, measure, _CANDIDATES)
        rows, others = self.candidates
        both_ways = Hits(np.append(rows, others), np.append(others, rows), np.tile(self._cosines(self.candidates), 2))
        nearest = best_of_each(both_ways, _CROWD)
        last = nearest.where(nearest.ranks() == _CROWD)
        self._crowding = np.bincount(last.rows, last.scores, problem.size)

    def differences(self, pairs: Pairs) -> Differences:
        """For any pairs. Threads share out the columns, and if those are fewer, the pairs too."""
        count = len(self._columns)
        parts = (
            [pairs.where(some) for some in slices(len(pairs.rows))] if count < thread_count(self._threads) else [pairs]
        )
        tasks = [(at, part) for part in parts for at in range(count)]
        done = list(in_order(lambda task: self._in_column(*task), tasks, self._threads))
        found = [tuple(map(np.hstack, zip(*done[at::count], strict=True))) for at in range(count)]
        in_columns = np.stack([own for own, _ in found], axis=1)
        both = np.array([own.both(*pairs) for own in self._columns])
        # Two sizes or models of one product are spelled nearly alike.
        only_numbers = in_columns[2] * (1 - in_columns[0]) ** 2 * (self._importance / self._importance.max())[:, None]
        decisive = in_columns[3] * np.array([own.is_decisive for own in self._columns])[:, None]
        decisive = np.maximum(decisive.max(axis=0), self._variants.differ(pairs) if self._variants else 0)
        crowding = (self._crowding[pairs.rows] + self._crowding[pairs.others]) / 2
        return Differences(
            in_columns,
            self._importance[:, None] * both,
            np.array([1 - self._cosines(pairs), only_numbers.max(axis=0), decisive], np.float32),
            np.array([crowding, np.log1p(sum(shared for _, shared in found))], np.float32),
        )

    def _in_column(self, at: int, pairs: Pairs) -> tuple[Array, Array]:
        """The differences, and the rarity of the shared words. A description shares words by its length alone."""
        column, words = self._columns[at], self._words[at]
        close, partial, conflict = column.compare_rows(*pairs)
        found, shared = np.zeros((len(IN_A_COLUMN), len(close)), np.float32), np.zeros(len(close), np.float32)
        found[:2], found[2 if words else 3] = (1 - close, 1 - partial), conflict
        if words:
            lacking, common = words.compare(column.codes[pairs.rows], column.codes[pairs.others])
            found[4:] = lacking.min(axis=0), lacking.max(axis=0)
            shared += common.min(axis=0) * isinstance(column, Name)
        return found * column.both(*pairs), shared


def _importance(column: Kind) -> float:
    """More for a column whose values differ more, and for names and addresses with more words."""
    words = mean_words(column.values.head(SAMPLE_ROWS)) if isinstance(column, Name) else 1
    return float(column.entropy * np.sqrt(np.clip(words, 1, _LONGEST_COUNTED)))
