"""A table of how often each item holds each term."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import polars as pl

from likewise.arrays import Array, Sparse, sparse_rows, stacked_rows, starts_of
from likewise.parallel import in_order


def numbered(values: pl.Series) -> tuple[pl.Series, Array]:
    """The distinct values, sorted, and each value's position among them."""
    distinct = values.unique().sort()
    places = distinct.to_frame("value").with_row_index()
    numbers = values.to_frame("value").join(places, on="value", how="left", maintain_order="left")["index"]
    return distinct, numbers.to_numpy().astype(np.int32)


@dataclass(frozen=True)
class Counts:
    """A column for each distinct term, as written but for folding: not stemmed. A row's entries are in any order."""

    terms: pl.Series
    matrix: Sparse

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    @classmethod
    def of_terms(cls, found: pl.Series, sizes: Array) -> Counts:
        """Count the terms of all items, one after another; `sizes` says how many each item has."""
        terms, numbers = numbered(found)
        matrix = sparse_rows(np.ones(len(numbers), np.int32), numbers, starts_of(sizes), len(terms))
        matrix.sum_duplicates()
        return cls(terms, matrix)

    @classmethod
    def of_lists(cls, lists: Sequence[list[str]]) -> Counts:
        """Count the terms in each item's list."""
        found = pl.Series(list(chain.from_iterable(lists)), dtype=pl.String)
        return cls.of_terms(found, np.fromiter(map(len, lists), np.int64))

    @classmethod
    def stacked(cls, parts: Sequence[Counts], threads: int | None = 1) -> Counts:
        """The rows of all the parts, over the union of their terms."""
        if all(part.terms is parts[0].terms for part in parts):
            return (
                parts[0]
                if len(parts) == 1
                else cls(parts[0].terms, stacked_rows([own.matrix for own in parts], threads))
            )
        terms, numbers = numbered(pl.concat([part.terms for part in parts]))
        renamed = np.split(numbers, np.cumsum([len(part.terms) for part in parts]))
        ends = starts_of(np.array([part.matrix.nnz for part in parts]))
        columns = np.empty(ends[-1], np.int32)
        values = np.empty_like(columns)

        def fill(at: int) -> None:
            own, matrix = slice(ends[at], ends[at + 1]), parts[at].matrix
            renamed[at].take(matrix.indices, out=columns[own], mode="clip")  # the default mode would copy
            values[own] = matrix.data

        list(in_order(fill, range(len(parts)), threads))
        starts = starts_of(np.concatenate([np.diff(part.matrix.indptr) for part in parts]))
        return cls(terms, sparse_rows(values, columns, starts, len(terms)))

    def take(self, positions: Array | slice) -> Counts:
        """The given rows, without the terms that none of them holds."""
        matrix = self.matrix[positions]
        used = np.zeros(len(self.terms), bool)
        used[matrix.indices] = True
        columns = (np.cumsum(used, dtype=np.int32) - 1)[matrix.indices]
        return Counts(self.terms.filter(used), sparse_rows(matrix.data, columns, matrix.indptr, int(used.sum())))

    def equals(self, other: Counts) -> bool:
        """Whether each row has the same terms as often."""
        both = Counts.stacked([self, other]).matrix
        return len(self) == len(other) and not (both[: len(self)] != both[len(self) :]).nnz
