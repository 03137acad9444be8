"""Names and titles of companies, places, products and works."""

from functools import cached_property

import numpy as np
import polars as pl

from likewise.arrays import Array, Sparse, column_sums, reciprocal, scale_rows, squared_lengths, with_values
from likewise.engine.exact.plain import pair_scores
from likewise.engine.rows import Rows
from likewise.schema.kinds.base import Comparison, Kind
from likewise.schema.name_keys import name_keys
from likewise.schema.profile import Profile
from likewise.settings import Settings
from likewise.text.counter import TermCounter
from likewise.text.counts import Counts
from likewise.text.words import simplified

_LONGEST_SPELLED = 30  # characters. Longer values are compared by their n-grams alone.
_LETTERS = 15  # as many letters, all equally common, would give as many different initials
_BY_CHANCE = 0.1


class Terms:
    """Texts as TF-IDF rows of their character n-grams or their words."""

    def __init__(self, texts: pl.Series, by_characters: bool, threads: int) -> None:
        settings = Settings(measure="chars" if by_characters else None, language="none", threads=threads)
        counts = TermCounter(settings, by_characters).count(texts.fill_null("")).matrix
        idf = np.log((counts.shape[0] + 1) / np.maximum(column_sums(counts, weighted=False), 1))
        weights = with_values(counts, idf[counts.indices])
        weights.sort_indices()
        self._lengths, self._threads = np.sqrt(squared_lengths(weights)), threads
        self._rows = Rows.of(scale_rows(weights, reciprocal(self._lengths)))

    def compare(self, first: Array, second: Array) -> tuple[Array, Array]:
        """The cosine of each pair, and the share of its lighter text that the other has too."""
        cosines, lengths = pair_scores(self._rows, first, second, self._threads), self._lengths[[first, second]]
        return cosines, np.minimum(cosines * lengths.max(axis=0) / np.maximum(lengths.min(axis=0), 1e-9), 1)


def with_acronyms_spelled_out(names: pl.Series) -> pl.Series:
    """A name that is the initials of one other name in the column is followed by that name.

    In a long column, short initials would fit some name by chance, and are left as they are.
    """
    long = names.drop_nulls().unique()
    long = long.filter(long.str.contains(r"^\D+$") & (long.str.count_matches(" ") > 1))
    initials = long.str.replace_all(r" (?:of|for|the|de|der) ", " ").str.replace_all(r"(\w)\w* ?", "$1")
    length = initials.str.len_chars().cast(pl.Float64)
    rivals = length.to_frame("length").select(pl.len().over("length")).to_series()
    fits = initials.is_unique() & (rivals < _BY_CHANCE * _LETTERS**length)
    letters = names.str.replace_all(r"\b(\w) ", "$1")
    spelled = letters.replace_strict(initials.filter(fits), long.filter(fits), default=None, return_dtype=pl.String)
    return (names + " " + spelled).fill_null(names)


class Name(Kind):
    """Any short text that is of no other kind."""

    name = "name"

    @classmethod
    def recognises(cls, profile: Profile) -> bool:
        return True

    @classmethod
    def parse(cls, cells: pl.Series) -> pl.Series:
        return name_keys(simplified(cells))

    def compare(self, first: Array, second: Array) -> Comparison:
        """`partial` is high if one name stands within the other. Other numbers or model codes are a conflict."""
        close, partial = self.terms.compare(first, second)
        short = np.flatnonzero(np.maximum(*self.spelling.lengths[[first, second]]) <= _LONGEST_SPELLED)
        close[short] = np.maximum(close[short], self.spelling.similarity(first[short], second[short]))
        close[self._joined[first] == self._joined[second]] = 1
        return Comparison(close, np.maximum(close, partial), self.numbers_differ(first, second))

    @cached_property
    def terms(self) -> Terms:
        """The distinct values' character n-grams."""
        return Terms(self.distinct, True, self.threads)

    @cached_property
    def _joined(self) -> Array:
        """For each value, a number for its letters without spaces."""
        return np.asarray(self.distinct.str.replace_all(r"(\D) | (\D)", "$1$2").rank("dense").to_numpy())

    def numbers_differ(self, first: Array, second: Array) -> Array:
        """Where both values have numbers: the share of them that the other lacks, on the side that lacks fewest."""
        numbers, sizes = self._numbers, np.diff(self._numbers.indptr)
        both, conflict = np.flatnonzero((sizes[first] > 0) & (sizes[second] > 0)), np.zeros(len(first))
        shared = numbers[first[both]].multiply(numbers[second[both]]).sum(axis=1)
        conflict[both] = 1 - shared / np.minimum(sizes[first[both]], sizes[second[both]])
        return np.sqrt(conflict)

    @cached_property
    def _numbers(self) -> Sparse:
        found = self.distinct.str.extract_all(self.NUMBER)
        return Counts.of_terms(found.explode().drop_nulls(), found.list.len().to_numpy()).matrix.sign()

    NUMBER = r"\d+(?:\.\d+)?|\b[ivx]{2,4}\b"
