"""A collection's terms, with their frequencies and weights."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from likewise.arrays import (
    Array,
    Sparse,
    column_sums,
    reciprocal,
    row_blocks,
    row_view,
    sparse_rows,
    squared_lengths,
    stacked_rows,
    with_values,
)
from likewise.fields.base import Richness
from likewise.fields.weighting import inverse_document_frequency, term_frequency
from likewise.parallel import in_order
from likewise.settings import Settings
from likewise.text.counts import Counts, numbered
from likewise.text.languages import stemmed, stems
from likewise.warming import loaded_kernels

_MANY_ENTRIES = 1 << 20
_FROM_START = np.zeros(1, np.intp)


@dataclass(frozen=True)
class Lexicon:
    """A column for each key, which is a stem where words are stemmed. Its label is its commonest spelling."""

    keys: pl.Series
    labels: pl.Series
    df: Array
    size: int
    filled: int
    language: str
    settings: Settings
    spellings: pl.DataFrame = field(default_factory=pl.DataFrame)  # term, uses
    # Terms that are given a fixed weight instead of an idf.
    fixed: tuple[tuple[str, ...], float] = ((), 0.0)

    @classmethod
    def fit(cls, counts: Counts, language: str, settings: Settings) -> tuple[Lexicon, Counts]:
        """The lexicon of a collection, and the collection's counts in its columns."""
        keys, columns = numbered(stems(counts.terms, language))
        matrix = _merged(counts.matrix, columns, len(keys), settings.threads)
        df = column_sums(matrix, weighted=False, threads=settings.threads)
        uses = column_sums(counts.matrix, weighted=True, threads=settings.threads)
        labels, filled = commonest_spellings(counts.terms, columns, uses), int(np.count_nonzero(np.diff(matrix.indptr)))
        spellings = pl.DataFrame({"term": counts.terms, "uses": uses})
        return cls(keys, labels, df, len(counts), filled, language, settings, spellings), Counts(labels, matrix)

    @classmethod
    def merged(cls, parts: Sequence[Lexicon]) -> Lexicon:
        """The lexicon of all the parts' items."""
        if len(parts) == 1:
            return parts[0]
        first, (keys, columns) = parts[0], numbered(pl.concat([part.keys for part in parts]))
        df = np.bincount(columns, np.concatenate([part.df for part in parts])).astype(np.int64)
        terms, uses = pl.concat([part.spellings for part in parts]).group_by("term").sum().sort("term")
        labels = commonest_spellings(terms, numbered(stems(terms, first.language))[1], uses.to_numpy())
        size, filled = sum(part.size for part in parts), sum(part.filled for part in parts)
        return cls(keys, labels, df, size, filled, first.language, first.settings)

    def columns_of(self, words: pl.Series) -> Array:
        """The columns of those of the words that the lexicon has."""
        columns, lacking = places_in(self.keys, stems(words, self.language))
        return np.delete(columns, lacking)

    def without_rare(self) -> Lexicon:
        """With --min-df applied."""
        kept = np.flatnonzero(self.df >= (self.settings.min_df or 1))
        return replace(
            self,
            keys=self.keys.gather(kept),
            labels=self.labels.gather(kept),
            df=self.df[kept],
            spellings=pl.DataFrame(),
        )

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def _takes_new_terms(self) -> bool:
        """Whether unseen terms count. They have a df of 1, so `--min-df` drops them. Presets drop them too."""
        return self.settings.rules.own and (self.settings.min_df or 1) == 1

    def align(self, counts: Counts) -> Counts:
        """Other texts' counts in the lexicon's columns, with further columns for the terms that it lacks."""
        keys, numbers = numbered(stems(counts.terms, self.language))
        columns, new = places_in(self.keys, keys)
        matrix = _merged(counts.matrix, columns[numbers], len(self) + len(new), self.settings.threads)
        if not self._takes_new_terms:
            return Counts(self.labels, matrix[:, : len(self)])
        labels = commonest_spellings(counts.terms, numbers, np.zeros(len(numbers))).gather(new)
        return Counts(pl.concat([self.labels, labels], rechunk=False), matrix)

    @cached_property
    def columns(self) -> dict[str, int]:
        """The column of each key."""
        return dict(zip(self.keys.to_list(), range(len(self)), strict=True))

    def align_one(self, terms: list[str]) -> tuple[list[int], list[int]]:
        """As `align` for one text, far sooner: the known columns in order; their counts, then those of new terms."""
        counts: dict[str, int] = {}
        for key in stemmed(terms, self.language):
            counts[key] = counts.get(key, 0) + 1
        keys, columns = sorted(counts), self.columns
        known = [key for key in keys if key in columns]
        new = [key for key in keys if key not in columns] if len(known) < len(keys) and self._takes_new_terms else []
        return [columns[key] for key in known], [counts[key] for key in known + new]

    def weigh_one(self, terms: list[str]) -> tuple[Array, Array, float]:
        """As `weigh` at unit length for one text: its known columns, their weights, and 1 unless it is empty."""
        known, counts = self.align_one(terms)
        columns = np.array(known, np.int32)
        idf = self.idf[columns]
        idf = idf if len(counts) == len(known) else np.concatenate([idf, self._new_idf(len(counts) - len(known))])
        weights = (
            idf
            if max(counts, default=1) == 1 and self._tf_of_one == 1
            else term_frequency(self.settings.rules.tf, np.array(counts, int)) * idf
        )
        length = math.sqrt(np.add.reduceat(weights * weights, _FROM_START)[0]) if counts else 0
        return columns, weights[: len(known)] * (1 / length if length else 0), float(length > 0)

    @cached_property
    def _tf_of_one(self) -> float:
        return float(term_frequency(self.settings.rules.tf, np.ones(1, int))[0])

    def with_fixed(self, words: list[str], weight: float) -> Lexicon:
        """The same lexicon, where these words weigh `weight` whatever their df."""
        return replace(self, fixed=(tuple(stems(pl.Series(words, dtype=pl.String), self.language)), weight))

    @cached_property
    def idf(self) -> Array:
        """The idf of each column."""
        idf = inverse_document_frequency(self.settings.rules.idf, self.size, self.df)
        keys, weight = self.fixed
        return np.where(self.keys.is_in(keys).to_numpy(), weight, idf) if keys else idf

    def weigh(self, aligned: Counts, unit: bool = False) -> Sparse:
        """tf · idf for each entry of aligned counts; with `unit`, each row at unit length."""
        return self._weighed(aligned.matrix, self._idf_with(aligned.matrix.shape[1] - len(self)), unit)

    def weigh_unmerged(self, counts: Counts) -> Sparse:
        """Like `weigh`, but each word keeps its own column. Each has the idf of its stem."""
        columns, new = places_in(self.keys, stems(counts.terms, self.language))
        return self._weighed(counts.matrix, self._idf_with(len(new))[columns]).sorted_indices()

    def _idf_with(self, new_terms: int) -> Array:
        return np.concatenate([self.idf, self._new_idf(new_terms)])

    def _new_idf(self, count: int) -> Array:
        return inverse_document_frequency(self.settings.rules.idf, self.size, np.ones(count)) * self._takes_new_terms

    def _weighed(self, counts: Sparse, idf: Array, unit: bool = False) -> Sparse:
        weights = with_values(counts, np.empty(counts.nnz))

        def fill(rows: slice) -> None:
            own, block = row_view(counts, rows), row_view(weights, rows)
            np.multiply(term_frequency(self.settings.rules.tf, own.data), idf.take(own.indices), out=block.data)
            if unit:
                block.data *= np.repeat(reciprocal(np.sqrt(squared_lengths(block))), np.diff(block.indptr))

        list(in_order(fill, row_blocks(counts), self.settings.threads))
        return weights

    @property
    def richness(self) -> Richness:
        """What a filled cell holds, on average."""
        idf = inverse_document_frequency("positive", self.size, self.df)
        # Not a dot product, after which the threads of BLAS would spin for a tenth of a second.
        information = (self.df * idf).sum() / np.log(max(self.size, 1) + 1)
        return Richness(float(self.df.sum()) / max(self.filled, 1), float(information) / max(self.filled, 1))


def places_in(known: pl.Series, keys: pl.Series) -> tuple[Array, Array]:
    """Each key's place among the sorted `known`, and which keys are not there. Those get the places after them."""
    places = known.search_sorted(keys).to_numpy().astype(np.int64)
    held = (known.gather(np.minimum(places, len(known) - 1)) == keys).to_numpy() if len(known) else places < 0
    new = np.flatnonzero(~held)
    places[new] = len(known) + np.arange(len(new))
    return places, new


def commonest_spellings(terms: pl.Series, columns: Array, uses: Array) -> pl.Series:
    """For each column, its most used term; the first of them, if several are used as often."""
    order = np.lexsort((-uses, columns))
    return terms.gather(order[np.diff(columns[order], prepend=-1) > 0])


def _merged(matrix: Sparse, columns: Array, width: int, threads: int | None) -> Sparse:
    """Move each column to its new place, adding up those that meet, and sort each row."""
    columns = columns.astype(np.int32)

    def merge(rows: slice) -> Sparse:
        block = row_view(matrix, rows)
        # The kernel does not pay for loading numba. It scans a word for every 4,096 columns of each row.
        if matrix.nnz > _MANY_ENTRIES and loaded_kernels and block.nnz > block.shape[0] * (width >> 12):
            from likewise.text.stem_counts import merged_columns

            return merged_columns(block, columns, width)
        moved = sparse_rows(block.data.copy(), columns.take(block.indices), block.indptr, width)
        moved = moved.tocsc() if block.nnz > width else moved  # two counting sorts beat sorting each row
        moved.sum_duplicates()
        return moved.tocsr()

    return stacked_rows(list(in_order(merge, row_blocks(matrix), threads)), threads)
