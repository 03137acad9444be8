"""What a model of matches is given, and what it gives back."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.linkage.model.attributes import Attribute
from likewise.parallel import thread_count
from likewise.schema.kinds.base import Spellings

PRIOR = "(prior)"
SURE = 0.9  # the probability at which a pair is no longer in doubt


class Pairs(NamedTuple):
    """Positions in the stacked rows of all tables. A row comes before its other."""

    rows: Array
    others: Array

    @classmethod
    def of(cls, rows: Array, others: Array) -> Pairs:
        """The distinct pairs among these, in order."""
        keys = pl.Series(np.minimum(rows, others).astype(np.int64) << 32 | np.maximum(rows, others)).unique().sort()
        return cls((keys.to_numpy() >> 32).astype(np.int32), keys.to_numpy().astype(np.int32))

    @classmethod
    def joined(cls, *parts: Pairs) -> Pairs:
        """The distinct pairs of all the parts, in order."""
        return cls.of(*map(np.concatenate, zip(*parts, strict=True)))

    def where(self, chosen: Array | slice) -> Pairs:
        """The pairs picked by a mask or by positions."""
        return Pairs(self.rows[chosen], self.others[chosen])

    def keys(self) -> Array:
        """One number for each pair, which sorts as the pairs do."""
        return np.asarray(self.rows.astype(np.int64) << 32 | self.others)


@dataclass(frozen=True)
class Problem:
    """The distinct rows of one table, or of two. In two, the first `left` rows are those of the left table."""

    entity: str
    attributes: Sequence[Attribute]
    size: int
    left: int | None
    threads: int | None

    @property
    def pair_count(self) -> float:
        """How many pairs there are in all."""
        return max(1, self.size * (self.size - 1) / 2 if self.left is None else self.left * (self.size - self.left))

    def random_pairs(self, count: int) -> Pairs:
        """Pairs that nearly all are of different things."""
        rng = np.random.default_rng(0)
        drawn = Pairs.of(
            rng.integers(self.left or self.size, size=count), rng.integers(self.left or 0, self.size, count)
        )
        return drawn.where(drawn.rows != drawn.others)


class Evidence(NamedTuple):
    """The natural log-odds that each pair is a match, in parts. The arrays have a row for each attribute."""

    weights: Array
    agreement: Array  # from -1 for unlike values to 1 for the same, and 0 where one is missing
    rest: dict[str, Array]  # the parts that belong to no one attribute

    @property
    def total(self) -> Array:
        """The sum of all parts."""
        return np.asarray(self.weights.sum(axis=0, dtype=np.float64) + sum(self.rest.values()))


class Model(ABC):
    """It is fitted to a problem with no labels."""

    candidates: Pairs  # all that might match
    totals: Array  # their `Evidence.total`
    # In two tables: the prior odds that a right row has a second partner, beside those of a first.
    sharing = 0.1

    @abstractmethod
    def evidence(self, pairs: Pairs) -> Evidence:
        """For any pairs."""


# Gives the k nearest rows by a measure of one text each, in both directions for two tables.
Search = Callable[[pl.Series, str, int], Pairs]


class Values:
    """One column of normalized values, ready for many comparisons of rows."""

    def __init__(self, cells: pl.Series, threads: int | None) -> None:
        self.cells, self._threads = cells, thread_count(threads)
        self.codes = cells.rank("dense").fill_null(0).to_numpy().astype(np.int32)  # 0 for no value
        self.counts = np.bincount(self.codes, minlength=1)

    @cached_property
    def spelling(self) -> Spellings:
        """The rows' values as strings."""
        return Spellings(self.cells, self._threads)

    @cached_property
    def entropy(self) -> float:
        """From 0 if all values are the same to 1 if all differ."""
        shares = self.counts[1:] / max(self.counts[1:].sum(), 1)
        return float(-shares @ np.log(shares) / np.log(self.counts[1:].sum())) if self.counts[1:].sum() > 1 else 1.0

    def both(self, pairs: Pairs) -> Array:
        """Which pairs have two values."""
        return np.asarray((self.codes[pairs.rows] > 0) & (self.codes[pairs.others] > 0))

    def same(self, pairs: Pairs) -> Array:
        """Which pairs have the same value."""
        own = self.codes[pairs.rows]
        return np.asarray((own > 0) & (own == self.codes[pairs.others]))

    def edits(self, pairs: Pairs, other: Values | None = None) -> tuple[Array, Array]:
        """Each pair's edit distance, where a swap of two letters is one edit; and the length of its longer value."""
        others = (other or self).spelling
        lengths = np.maximum(self.spelling.lengths[pairs.rows], others.lengths[pairs.others])
        return self.spelling.edits(*pairs, others), np.maximum(lengths, 1)
