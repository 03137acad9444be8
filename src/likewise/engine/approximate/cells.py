"""Group the right rows into cells by k-means, and rank the cells for any row, as an IVF index does.

A row's *sketch* stands for it here: its dense part, beside the sparse columns that weigh most over all rows.
"""

import numpy as np
from threadpoolctl import threadpool_limits

from likewise.arrays import Array, unit_dense
from likewise.engine.exact.candidates import PairSearch
from likewise.engine.rows import Hits, Rows
from likewise.parallel import in_order

SKETCHED_COLUMNS = 128
TRAINING_ROWS, ITERATIONS = 32, 6  # the rows are for each cell
_SMALLEST = 384  # rows in an average cell. With fewer, the work for each cell outweighs that for its pairs.
_ROWS_PER_TASK = 1024


def cell_count(search: PairSearch) -> int:
    """Sparse rows get fewer and larger cells, since they are prepared again for each cell that they probe."""
    size = len(search.right)
    return int(min((0.4 if search.right.sparse.nnz else 1.5) * size**0.5, size / _SMALLEST)) or 1


class IvfCells:
    """The centroids. BLAS runs on one thread for each task, so that the thread count cannot change them."""

    def __init__(self, search: PairSearch, threads: int | None) -> None:
        import faiss

        self._search, self._threads, self.count = search, threads, cell_count(search)
        size = len(search.right)
        chosen = np.random.default_rng(0).choice(size, min(size, self.count * TRAINING_ROWS), replace=False)
        sample = search.right.take(chosen)
        weights = np.bincount(sample.sparse.indices, sample.sparse.data**2, sample.sparse.shape[1])
        self._columns = np.argsort(-weights, kind="stable")[:SKETCHED_COLUMNS]
        sketches = unit_dense(self._sketches(sample))
        means = faiss.Kmeans(sketches.shape[1], self.count, niter=ITERATIONS, spherical=True, min_points_per_centroid=1)
        with threadpool_limits(1):
            means.train(sketches)
        self._centroids = np.asarray(means.centroids)
        own = self.nearest(search.right, chosen[:4096], 1)[:, 0]
        self._shares = np.bincount(own, minlength=self.count) / len(own)

    def _sketches(self, rows: Rows) -> Array:
        sketches = (
            np.hstack([rows.dense, rows.sparse[:, self._columns].toarray()]) if len(self._columns) else rows.dense
        )
        return np.asarray(sketches / np.maximum(rows.lengths, 1e-30).astype(sketches.dtype)[:, None], np.float32)

    def nearest(self, rows: Rows, chosen: Array, probes: int) -> Array:
        """The nearest cells of each chosen row, in order. The first is its own."""

        def work(start: int) -> Array:
            distances = self._sketches(rows.take(chosen[start : start + _ROWS_PER_TASK])) @ -self._centroids.T
            # With the cell's number in the low bits, a plain sort ranks the cells and breaks ties.
            keys = ((distances + 2) * 2.0**29).astype(np.int32) & -1 << self.count.bit_length()
            keys |= np.arange(self.count, dtype=np.int32)
            keys.sort()
            return np.asarray(keys[:, :probes] & (1 << self.count.bit_length()) - 1, np.uint16)

        with threadpool_limits(1):
            return np.concatenate(list(in_order(work, range(0, len(chosen), _ROWS_PER_TASK), self._threads)))

    def probes_needed(self, pairs: Hits) -> tuple[Array, Array]:
        """How many probes find each pair. And for 0, 1, 2... probes, the share of the right rows that a row meets."""
        search = self._search
        rows, places = np.unique(pairs.rows, return_inverse=True)
        ranked = self.nearest(search.right if search.self_join else search.left, rows, self.count)
        others = self.nearest(search.right, pairs.others, self.count if search.self_join else 1)
        needed = (ranked[places] == others[:, :1]).argmax(axis=1)
        if search.self_join:
            needed = np.minimum(needed, (others == ranked[places, :1]).argmax(axis=1))
        return needed + 1, np.append(0, self._shares[ranked].mean(axis=0).cumsum())
