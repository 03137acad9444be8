"""What every kind of column does: recognise its values, parse them and compare them."""

from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
import polars as pl
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from likewise.arrays import Array
from likewise.parallel import thread_count
from likewise.schema.profile import Profile

MOSTLY = 0.7  # the share of the cells that must look like a kind
_PAIRS_AT_ONCE = 500_000


class Comparison(NamedTuple):
    """How alike some pairs of values are. Each array runs from 0 to 1."""

    close: Array
    partial: Array  # one value is a part of the other, or is spelled nearly like it
    conflict: Array  # they name two things however close they are, as two flat numbers or two first names do


class Kind:
    """A subclass is a kind of column, and an instance is one column of parsed values.

    `codes` has a number for each row, which is its value's place in `distinct`. Code 0 stands for no value.
    """

    name: ClassVar[str]
    hints: ClassVar[frozenset[str]] = frozenset()  # words in a header that settle a doubt
    has_placeholders: ClassVar[bool] = False  # whether people make a value up where they have none

    @classmethod
    def recognises(cls, profile: Profile) -> bool:
        """Whether a column holds this kind, if it holds none of those that are tried before."""
        return False

    @classmethod
    def parse(cls, cells: pl.Series) -> pl.Series:
        """One spelling for the cells that mean the same. They are distinct and filled. Null stands for no value."""
        return cells.str.to_lowercase()

    def __init__(self, values: pl.Series, threads: int | None) -> None:
        self.values, self.threads = values, thread_count(threads)
        self.distinct = pl.concat([pl.Series([""]), values.drop_nulls().unique().sort()])
        self.codes = values.rank("dense").fill_null(0).to_numpy().astype(np.int32)
        self.counts = np.bincount(self.codes, minlength=1)

    @cached_property
    def entropy(self) -> float:
        """From nearly 0 if all values are the same to 1 if all differ."""
        total = self.counts[1:].sum() + 1  # with one more row, which has a value of its own
        shares = np.append(self.counts[1:], 1) / total
        return float(-shares @ np.log(shares) / np.log(total)) if total > 1 else 1.0

    @property
    def is_decisive(self) -> bool:
        """Whether a conflict in this column alone shows that two rows are different things."""
        return False

    def both(self, rows: Array, others: Array) -> Array:
        """Which pairs of rows have two values."""
        return np.asarray((self.codes[rows] > 0) & (self.codes[others] > 0))

    def compare(self, first: Array, second: Array) -> Comparison:
        """For pairs of codes of two different values."""
        spelled = self.spelling.similarity(first, second)
        return Comparison(spelled, spelled, np.zeros(len(first)))

    def compare_rows(self, rows: Array, others: Array) -> Comparison:
        """For any pairs of rows. A pair that lacks a value has 0 throughout."""
        own, other = self.codes[rows], self.codes[others]
        found = np.zeros((3, len(rows)), np.float32)
        found[:2] = (own == other) & (own > 0)
        differ = np.flatnonzero((own != other) & (own > 0) & (other > 0))
        keys = np.minimum(own, other)[differ].astype(np.int64) << 32 | np.maximum(own, other)[differ]
        keys, places = np.unique(keys, return_inverse=True)
        if len(keys):
            found[:, differ] = np.array(self.compare(keys >> 32, keys & 0xFFFFFFFF), np.float32)[:, places]
        return Comparison(*found)

    @cached_property
    def spelling(self) -> "Spellings":
        """The distinct values as strings."""
        return Spellings(self.distinct, self.threads)


class Spellings:
    """Strings that are ready for many edit distances. A swap of two letters is one edit."""

    def __init__(self, strings: pl.Series, threads: int) -> None:
        self._strings, self._threads = np.array(strings.fill_null("").to_list(), object), threads
        self.lengths = strings.str.len_chars().fill_null(0).to_numpy().astype(np.int32)

    def edits(self, first: Array, second: Array) -> Array:
        """The edit distances between the strings at these places."""
        distances = np.empty(len(first), np.int32)
        for start in range(0, len(first), _PAIRS_AT_ONCE):
            some = slice(start, start + _PAIRS_AT_ONCE)
            sides = self._strings[first[some]].tolist(), self._strings[second[some]].tolist()
            distances[some] = cpdist(*sides, scorer=OSA.distance, workers=self._threads)
        return distances

    def similarity(self, first: Array, second: Array) -> Array:
        """1 for the same string, down to 0 where half the letters differ, as they do by chance."""
        longer = np.maximum(np.maximum(self.lengths[first], self.lengths[second]), 1)
        return np.asarray(np.maximum(1 - 2 * self.edits(first, second) / longer, 0))


def closeness(gaps: Array, near: float, far: float) -> Array:
    """From 1 for no gap to 0 at `far`. Beyond `near` it falls with the logarithm, as the evidence of a gap does."""
    return np.asarray(np.nan_to_num(np.maximum(1 - np.log1p(np.abs(gaps) / near) / np.log1p(far / near), 0)))
