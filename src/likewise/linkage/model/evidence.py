"""What a model of matches is given, and what it gives back."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.linkage.model.attributes import Attribute

PRIOR = "(prior)"
SURE = 0.9  # the probability at which a pair is no longer in doubt
NEGLIGIBLE = -7  # the log-odds under which a pair has no say about others: one in a thousand
_BATCH = 250_000  # pairs, which bounds the memory of comparing them
SLICE = 1 << 16  # pairs, which a thread takes at a time. Their arrays fit its cache.


def slices(count: int) -> list[slice]:
    """One slice or more, of so many pairs."""
    return [slice(at, at + SLICE) for at in range(0, max(count, 1), SLICE)]


class Pairs(NamedTuple):
    """Positions in the stacked rows of all tables. A row comes before its other."""

    rows: Array
    others: Array

    @classmethod
    def of(cls, rows: Array, others: Array) -> Pairs:
        """The distinct pairs among these, in order."""
        keys = np.sort(np.minimum(rows, others).astype(np.int64) << 32 | np.maximum(rows, others))
        keys = keys[np.diff(keys, prepend=-1) > 0]
        return cls((keys >> 32).astype(np.int32), keys.astype(np.int32))

    @classmethod
    def joined(cls, *parts: Pairs) -> Pairs:
        """The distinct pairs of all the parts, in order."""
        return cls.of(*map(np.concatenate, zip(*parts, strict=True)))

    def where(self, chosen: Array | slice) -> Pairs:
        """The pairs picked by a mask or by positions."""
        return Pairs(self.rows[chosen], self.others[chosen])

    def batches(self) -> list[Pairs]:
        """The pairs in one part or more."""
        return [self.where(slice(at, at + _BATCH)) for at in range(0, max(len(self.rows), 1), _BATCH)]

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
    # A row's pairs share most of their error, so the gaps between them tell this much more than their log-odds say.
    sharpness = 1.0
    # In two tables: the prior odds that a right row has a second partner, beside those of a first.
    sharing = 0.1

    @abstractmethod
    def evidence(self, pairs: Pairs) -> Evidence:
        """For any pairs."""


# As `map`, for a function that compares a batch of pairs. On a cluster, the workers share the batches.
MapBatches = Callable[[Callable[[Pairs], Any], Sequence[Pairs]], Iterable[Any]]

# Gives the k nearest rows by a measure of one text each, in both directions for two tables; and what scores any pairs.
Search = Callable[[pl.Series, str, int], tuple[Pairs, Callable[[Pairs], Array]]]
