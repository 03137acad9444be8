"""Divide the items into topics. docs/reference/methods.md mirrors these rules."""

import numpy as np
import polars as pl

from likewise.arrays import Array, Sparse
from likewise.errors import LikewiseError
from likewise.notices import counted
from likewise.topics.centroids import Centres, Merge
from likewise.topics.communities import communities
from likewise.values import limits

_RESOLUTION = 2.0  # high enough to split most topics, whose parts are then merged
_MOST_LEFT_OUT = 0.1  # of the linked items; with more in no part, a whole topic may be missing
_ALIKE = 0.05  # unrelated groups lie a little below or above 0
# The shares of the variance that merging may leave unexplained. Joining the stories of one subject loses about 0.03,
# joining different requests 0.09 or more, and joining the halves of one request nearly nothing.
_BROAD_LOSS, _NARROW_LOSS = 0.07, 0.005
_LEAST_FIT = 0.25


def partition(graph: Sparse, centres: Centres, asked: int | str | None) -> tuple[Array, Array]:
    """Each item's topic and fit. Topics are numbered from 1 by falling size, and outliers get 0."""
    if not graph.nnz:  # or else some community has two items
        return np.zeros(graph.shape[0], np.int64), np.zeros(graph.shape[0])
    labels = centres.refined(_merged(graph, centres, asked), graph)
    cosines = pl.DataFrame({"cosine": centres.cosines(labels), "label": labels})
    # Relative to the topic's median, so that the fits of a tight topic and of a loose one can be compared.
    fit = pl.col("cosine") / (pl.col("cosine") + pl.median("cosine").over("label"))
    fits = cosines.select(fit.fill_nan(0).round(6)).to_series().to_numpy()
    labels = np.where(fits >= _LEAST_FIT, labels + 1, 0)
    by_size = np.argsort(-np.bincount(labels)[1:], kind="stable")
    return np.append(0, np.argsort(by_size) + 1)[labels], fits


def _merged(graph: Sparse, centres: Centres, asked: int | str | None) -> Array:
    """Labels for as many groups as were asked for, or as the data has."""
    parts = centres.refined(_first_parts(graph), graph)
    merges = centres.merges(parts)
    natural = _natural_count(merges)
    count = (
        asked if isinstance(asked, int) else {None: natural, "coarser": -(-natural // 2), "finer": 2 * natural}[asked]
    )
    if count > len(merges):
        for step in range(1, 12):
            parts = max(parts, _parts(graph, _RESOLUTION * 1.5**step), key=np.max)
            if parts.max() + 1 >= count:
                break
        merges = centres.merges(parts)
    if count > len(merges) and isinstance(asked, int):
        raise LikewiseError(f"These items divide into at most {counted(len(merges), 'topic')}. Lower `--topics`.")
    return np.where(parts < 0, -1, merges[-min(count, len(merges))].numbers[parts])


def _first_parts(graph: Sparse) -> Array:
    """The parts to merge. Our resolution can break up a large group of copies entirely; a resolution of 1 cannot."""
    parts = _parts(graph, _RESOLUTION)
    left_out = parts[np.diff(graph.indptr) > 0] < 0
    return parts if left_out.mean() <= _MOST_LEFT_OUT else _parts(graph, 1)


def _parts(graph: Sparse, resolution: float) -> Array:
    """The communities that are large enough to be topics, or else the largest. Other items get -1."""
    labels = communities(graph, resolution)
    sizes = np.bincount(labels, np.diff(graph.indptr) > 0)
    is_large = sizes >= max(2, min(sizes.sum() / (2 * limits.TOPICS), sizes.max()))
    is_large[np.argsort(-sizes, kind="stable")[limits.TOPICS :]] = False
    return np.asarray(np.where(is_large, np.cumsum(is_large) - 1, -1)[labels])


def _natural_count(merges: list[Merge]) -> int:
    """The number of topics. All alike groups are merged if that loses little; else only those that hardly differ."""
    alike = next(step for step, merge in enumerate(merges) if merge.likeness < _ALIKE)
    losses = np.array([merges[0].explained - merge.explained for merge in merges[: alike + 1]])
    steps = alike if losses[-1] <= _BROAD_LOSS else int(np.argmax(losses > _NARROW_LOSS)) - 1
    return len(merges) - steps
