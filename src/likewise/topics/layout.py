"""A place on the map for each item: t-SNE on the neighbour graph, started from the topics."""

import numpy as np
from scipy.sparse import csr_array

from likewise.arrays import Array, Sparse, reciprocal, row_of_each_entry, row_sums, scale_rows, with_values
from likewise.errors import needing_extra
from likewise.parallel import check_wanted, thread_count

_ACROSS = 0.25  # the pull of a link between two topics, where a link within one pulls with 1
_GRID_FROM = 4000  # items; from here on, interpolation on a grid is quicker than Barnes-Hut, and threads pay


def layout(graph: Sparse, topics: Array, threads: int | None) -> Array:
    """An x and a y for each item, such that neighbours lie close. Only nearness has a meaning; the axes have none.

    Args:
        graph: The symmetric scores of neighbours. Rows may be empty.
        topics: Each item's topic, from 1, or 0 for an outlier.
        threads: How many threads to use. The result does not depend on it.
    """
    with needing_extra("topics", "A map"):
        from openTSNE import TSNEEmbedding
        from openTSNE.affinity import PrecomputedAffinities
    size = len(topics)
    if not graph.count_nonzero():
        return _spiral(size)
    pulls = _pulls(graph, topics)
    places = TSNEEmbedding(
        _start(pulls, topics),
        PrecomputedAffinities(pulls),
        negative_gradient_method="bh" if size < _GRID_FROM else "fft",
        theta=0.8,
        min_num_intervals=20,
        ints_in_interval=2,
        n_jobs=1 if size < _GRID_FROM else thread_count(threads),
        callbacks=lambda *_: check_wanted(),
        callbacks_every_iters=20,
    )
    # The start has the overall shape already, so t-SNE needs a quarter of its usual steps.
    places.optimize(40, exaggeration=4, inplace=True)
    places.optimize(100, exaggeration=1.3, inplace=True)
    # A weak pull at the end loosens tight knots, whose points would hide each other.
    places.optimize(50, exaggeration=0.7, learning_rate=size / 4, inplace=True)
    return _drawn_in(np.array(places), np.diff(pulls.indptr) > 0)


def _drawn_in(places: Array, linked: Array) -> Array:
    """Items with few links or none drift far out, and would leave the map mostly empty. Bring them to its edge."""
    places = places - places[linked].mean(axis=0)
    radii = np.linalg.norm(places, axis=1)
    edge = np.quantile(radii[linked], 0.99)
    kept = np.minimum(radii, edge) + 0.1 * edge * np.log1p(np.maximum(radii - edge, 0) / (0.3 * edge))
    return np.asarray(places * (kept / radii)[:, None])


def _spiral(size: int) -> Array:
    """Points that fill the unit disc evenly, from the middle outwards."""
    turns = np.arange(size) * np.pi * (3 - np.sqrt(5))
    return np.asarray(np.sqrt(np.arange(size) / size)[:, None] * np.column_stack([np.cos(turns), np.sin(turns)]))


def _shares(graph: Sparse) -> Sparse:
    return scale_rows(graph, reciprocal(row_sums(graph, graph.data)))


def _pulls(graph: Sparse, topics: Array) -> Sparse:
    """t-SNE's affinities. Each item has the same pull to share out, and gives most of it to its own topic."""
    within = topics[row_of_each_entry(graph)] == topics[graph.indices]
    shares = _shares(with_values(graph, graph.data * np.where(within, 1, _ACROSS)))
    return csr_array(shares + shares.T)


def _start(pulls: Sparse, topics: Array) -> Array:
    """Each item near its topic's place, drawn towards its neighbours. Topics with many links between them lie close."""
    size = len(topics)
    _, numbers, sizes = np.unique(topics, return_inverse=True, return_counts=True)
    members = csr_array((1 / np.sqrt(sizes[numbers]), (np.arange(size), numbers)))
    links = np.sqrt((members.T @ pulls @ members).toarray())
    centres = _spiral(len(links))
    if len(links) > 3:
        centres = 0.2 * centres + np.linalg.svd(links - links.mean(axis=0))[0][:, :2] * np.sqrt(len(links))
    own = centres[numbers] + np.random.default_rng(0).normal(0, 0.2, (size, 2))
    shares, places = _shares(pulls), own
    for _ in range(10):
        places = 0.1 * own + 0.9 * (shares @ places)
    # Rounding drops the last digits, which vary with the threads of the linear algebra library.
    return np.asarray(np.round(places / places.std(), 6) * 0.1)
