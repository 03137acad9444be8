"""The engine's input and output, and the definition of a score."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from likewise.arrays import Array, Sparse, column_sums, nothing_dense, squared_lengths


@dataclass(frozen=True)
class Rows:
    """Vectors, each a sparse part beside a dense part. Either part may have no columns.

    The score of two rows is their dot product over the larger of their masses, capped at `ceiling`
    and rounded to `decimals`. The sparse part is float64, with sorted columns and no repeats.
    """

    sparse: Sparse
    dense: Array
    mass: Array
    ceiling: float = 1.0
    decimals: int = 9
    # Takes the sparse part's place on the left of a product. It must be xS for a symmetric S.
    left_sparse: Sparse | None = None
    # Where a search with these rows on the left runs: cpu, cuda, or None for wherever is quicker.
    device: str | None = "cpu"
    threads: int | None = 1  # that work out the properties of all rows

    @classmethod
    def of(cls, sparse: Sparse, device: str | None = "cpu") -> Rows:
        """Sparse rows of mass 1."""
        return cls(sparse, nothing_dense(sparse.shape[0]), np.ones(sparse.shape[0]), device=device)

    def __len__(self) -> int:
        return len(self.mass)

    def take(self, positions: Array | slice) -> Rows:
        """The rows at the given positions."""
        left = None if self.left_sparse is None else self.left_sparse[positions]
        return replace(
            self,
            sparse=self.sparse[positions],
            dense=self.dense[positions],
            mass=self.mass[positions],
            left_sparse=left,
        )

    def row(self, position: int) -> tuple[Array, Array, float]:
        """One row's sparse columns, their values, and its mass."""
        own = slice(self.sparse.indptr[position], self.sparse.indptr[position + 1])
        return self.sparse.indices[own].astype(np.int32), self.sparse.data[own], self.mass[position]

    @property
    def on_left(self) -> Rows:
        """These rows as the left side of a product."""
        return self if self.left_sparse is None else replace(self, sparse=self.left_sparse, left_sparse=None)

    @cached_property
    def lengths(self) -> Array:
        """The Euclidean length of each row."""
        dense = np.einsum("ij,ij->i", self.dense, self.dense, dtype=np.float64)
        return np.asarray(np.sqrt(squared_lengths(self.sparse, self.threads) + dense))

    @cached_property
    def max_norm(self) -> float:
        """The largest length of a row over the root of its mass. No score passes the product of both sides'."""
        return float((self.lengths / np.sqrt(self.mass)).max(initial=0))

    @cached_property
    def signed(self) -> bool:
        """Whether products may cancel."""
        return bool(self.dense.shape[1] or self.has_negative_terms)

    @cached_property
    def has_negative_terms(self) -> bool:
        """Whether the sparse part has a negative value."""
        return bool(self.sparse.data.min(initial=0) < 0)

    @cached_property
    def column_counts(self) -> Array:
        """How many rows fill each sparse column."""
        return column_sums(self.sparse, weighted=False, threads=self.threads)

    def fingerprints(self, columns: Array | None = None) -> Array:
        """Three numbers a row, the same only for rows that are equal, or equal in a mask of `columns`. NaN if empty."""
        rng = np.random.default_rng(0)
        sparse = self.sparse @ (
            rng.normal(size=(self.sparse.shape[1], 2)) * (1 if columns is None else columns[:, None])
        )
        prints = np.column_stack([sparse, np.einsum("ij,j->i", self.dense, rng.normal(size=self.dense.shape[1]))])
        return np.where(prints.any(axis=1, keepdims=True), prints, np.nan)

    @staticmethod
    def normalized(products: Array, own_mass: Array | float, other_mass: Array) -> Array:
        """Scores before they are capped and rounded."""
        return np.asarray(products / np.maximum(own_mass, other_mass))

    def finish(self, products: Array, own_mass: Array | float, other_mass: Array) -> Array:
        """Turn float64 dot products into scores. Every score that likewise reports comes from here."""
        scores = np.minimum(self.normalized(products, own_mass, other_mass), self.ceiling)
        return np.asarray(scores.round(self.decimals) + 0.0)  # adding zero clears the sign of -0.0


def all_products(left: Rows, right: Rows) -> Array:
    """L·Rᵀ in float64, for a left side of few rows. Terms are added in column order, as in `rescoring`."""
    return with_dense_products((right.sparse @ left.on_left.sparse.T.toarray(order="C")).T, left, right)


def with_dense_products(products: Array, left: Rows, right: Rows) -> Array:
    """Add the products of the dense parts to those of the sparse parts."""
    if left.dense.shape[1]:
        own = left.dense.astype(np.float64)
        for start in range(0, len(right), 1024):
            products[:, start : start + 1024] += own @ right.dense[start : start + 1024].T
    return np.asarray(products)


def all_scores(left: Rows, right: Rows) -> Array:
    """The score of each left row with each right row."""
    return left.finish(all_products(left, right), left.mass[:, None], right.mass)


class Hits(NamedTuple):
    """Scored pairs of a left and a right position."""

    rows: Array
    others: Array
    scores: Array

    @classmethod
    def joined(cls, parts: Sequence[Hits]) -> Hits:
        """The parts one after another."""
        none = cls(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))
        return cls(*(np.concatenate(arrays) for arrays in zip(none, *parts, strict=True)))

    def where(self, chosen: Array) -> Hits:
        """The pairs picked by a mask or by positions."""
        return Hits(self.rows[chosen], self.others[chosen], self.scores[chosen])

    def renumbered(self, left: Array | None, right: Array | None) -> Hits:
        """For a join of the items at these positions, or of all: with those positions."""
        rows = self.rows if left is None else left[self.rows]
        others = self.others if right is None else right[self.others]
        return Hits(rows.astype(np.int32, copy=False), others.astype(np.int32, copy=False), self.scores)

    def keys(self) -> Array:
        """One number for each pair, which sorts by row and then by other."""
        return np.asarray(self.rows.astype(np.int64) << 32 | self.others)

    def as_pairs(self) -> Hits:
        """Each with the earlier of its two positions as the row, in order of row and other."""
        turned = Hits(np.minimum(self.rows, self.others), np.maximum(self.rows, self.others), self.scores)
        return turned.where(np.argsort(turned.keys()))

    def ranks(self) -> Array:
        """Each pair's place, from 1, among the pairs of its row. The pairs must be grouped by row."""
        places = np.arange(len(self.rows))
        firsts = np.where(np.diff(self.rows, prepend=-1) != 0, places, 0)
        return np.asarray(places - np.maximum.accumulate(firsts) + 1)

    def scores_at(self, rank: int, size: int) -> Array:
        """For each of `size` rows the score of its pair at this rank, or 0 if it has fewer."""
        there, scores = self.where(self.ranks() == rank), np.zeros(size)
        scores[there.rows] = there.scores
        return scores


def best_positions(scores: Array, k: int | None, min_score: float | None = None) -> Array:
    """The positions of the k largest positive scores: by score, then by position."""
    (positions,) = (scores >= min_score if min_score and min_score > 0 else scores > 0).nonzero()
    if k is not None and len(positions) > max(k, 64):
        found = scores[positions]
        positions = positions[found >= np.partition(found, -k)[-k]]
    return positions.take((-scores[positions]).argsort(kind="stable")[:k])
