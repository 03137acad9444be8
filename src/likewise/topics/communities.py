"""The graph of each item's nearest, and its communities."""

import numpy as np
from graspologic_native import leiden_csr
from scipy import sparse

from likewise.arrays import Array, Sparse
from likewise.engine.rows import Hits

NEIGHBOURS = 15
_CAPPED_AT_RANK = 3


def neighbour_graph(hits: Hits, size: int) -> Sparse:
    """A symmetric graph in which each item's own edges weigh 1/2 in all, so that no kind of text outvotes another.

    An item's best scores count no more than its third, or a copy of it would be all that it is tied to.
    """
    caps = hits.scores_at(_CAPPED_AT_RANK, size)[hits.rows]
    weights = np.where(caps > 0, np.minimum(hits.scores, caps), hits.scores)
    weights /= 2 * np.bincount(hits.rows, weights, size)[hits.rows]
    one_way = sparse.csr_array((weights, (hits.rows, hits.others)), shape=(size, size))
    return sparse.csr_array(one_way + one_way.T)


def communities(graph: Sparse, resolution: float) -> Array:
    """A number for each item, by the Leiden method. A higher resolution gives more communities."""
    labels = np.arange(graph.shape[0])
    if graph.nnz:
        starts, columns = graph.indptr.astype(np.int64), graph.indices.astype(np.int32)
        _, found = leiden_csr(starts, columns, graph.data, len(labels), resolution=resolution, iterations=2, seed=0)
        labels += len(labels)
        labels[list(found)] = list(found.values())
    return np.unique(labels, return_inverse=True)[1]
