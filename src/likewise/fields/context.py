"""A text as its TF-IDF weights, with words borrowed from its nearest items."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from likewise.arrays import Array, Sparse, scale_rows, unit_rows
from likewise.engine.rows import Rows
from likewise.fields.base import Encoded, Overlap, Parts
from likewise.fields.features import Features
from likewise.fields.terms import TermStatistics
from likewise.fields.tfidf import TextField
from likewise.parallel import in_order
from likewise.text.counts import Counts

_LENDERS, _TERMS, _STRENGTH = 15, 100, 0.8
_ITEMS_PER_LENDER = 4  # a small collection has fewer lenders, or every item would borrow from all
_WEAK_LENDER = 0.1  # an item whose nearest scores less than this borrows less
_ROWS_AT_ONCE = 1000


@dataclass(frozen=True)
class ContextStatistics(TermStatistics):
    """`lenders` are the collection's distinct vectors. `own` are its features, and `places` theirs among those."""

    lenders: Sparse
    own: Features
    places: Array


class _Notes(NamedTuple):
    labels: pl.Series
    unborrowed: Sparse


class ContextField(TextField):
    """Adds terms from the nearest items. Copies lend nothing, so a query scores 1 with an item of the same words."""

    def gather(self, features: Features) -> tuple[Any, Features]:
        summary, features = super().gather(features)
        return (summary, features), features

    def combine(self, summaries: Sequence[Any]) -> ContextStatistics:
        words = super().combine([summary for summary, _ in summaries])
        parts = [features for _, features in summaries]
        features = parts[0] if len(parts) == 1 else Features(Counts.stacked([part[Counts] for part in parts]))
        rows = super().encode(words, features).sparse
        hashes = rows @ np.random.default_rng(0).random(rows.shape[1])
        _, firsts, places = np.unique(hashes, return_index=True, return_inverse=True)
        order = np.argsort(firsts)
        lenders = rows if len(firsts) == len(places) else rows[firsts[order]]
        words = replace(words, entries=words.entries + _TERMS * len(places))
        return ContextStatistics(**vars(words), lenders=lenders, own=features, places=np.argsort(order)[places])

    def encode(self, statistics: Any, features: Features) -> Encoded:
        words, lenders = super().encode(statistics, features), statistics.lenders
        if features is statistics.own:  # a self-join takes half the time
            borrowed = self._borrowed(None, lenders)[statistics.places]
        else:
            borrowed = self._borrowed(words.sparse[:, : statistics.width], lenders)
        borrowed.resize(words.sparse.shape)
        return Encoded(unit_rows(words.sparse + borrowed), words.filled, _Notes(words.notes, words.sparse))

    def _borrowed(self, texts: Sparse | None, lenders: Sparse) -> Sparse:
        """The heaviest terms of the sum of each text's nearest lenders, weighted by their scores."""
        from likewise.engine.exact.join import nearest

        count, threads = min(_LENDERS, max(1, lenders.shape[0] // _ITEMS_PER_LENDER)), self.settings.threads
        sides = [Rows.of(own, self.settings.device) for own in (texts, lenders) if own is not None]
        hits = nearest(*sides, k=count + (texts is not None), threads=threads)
        hits = hits.where(hits.scores < 1)
        hits = hits.where(hits.ranks() <= count)
        scores = sparse.csr_array((hits.scores, (hits.rows, hits.others)), shape=(len(sides[0]), lenders.shape[0]))
        runs = [slice(at, at + _ROWS_AT_ONCE) for at in range(0, max(len(sides[0]), 1), _ROWS_AT_ONCE)]
        sums = sparse.vstack([*in_order(lambda run: _heaviest(scores[run] @ lenders), runs, threads)], format="csr")
        best = np.zeros(len(sides[0]))
        np.maximum.at(best, hits.rows, hits.scores)
        return scale_rows(unit_rows(sums), _STRENGTH * np.minimum(best / _WEAK_LENDER, 1))

    def explain(self, own: Any, other: Any, overlap: Overlap) -> Iterator[Parts]:
        terms = other.labels.gather(overlap.columns)
        sides = (
            terms.zip_with(
                pl.Series(_holds(notes.unborrowed, rows[overlap.pairs], overlap.columns)), terms + " (borrowed)"
            )
            for notes, rows in ((own, overlap.rows), (other, overlap.others))
        )
        yield Parts(overlap.pairs, next(sides), next(sides), overlap.products)


def _holds(matrix: Sparse, rows: Array, columns: Array) -> Array:
    return np.asarray(matrix[rows, columns] > 0) if len(rows) else np.zeros(0, bool)


def _heaviest(rows: Sparse) -> Sparse:
    """The `_TERMS` largest values of each row. Those that tie with the next are left out."""
    for start, stop in pairwise(rows.indptr.tolist()):
        if stop - start > _TERMS:
            values = rows.data[start:stop]
            values[values <= np.partition(values, -_TERMS - 1)[-_TERMS - 1] * (1 + 1e-9)] = 0
    rows.eliminate_zeros()
    return rows.sorted_indices()
