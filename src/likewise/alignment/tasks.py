"""The join that finds anchors, in this process or as tasks for a cluster."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations_with_replacement, product
from typing import Any, Protocol

import numpy as np

from likewise.engine.exact.candidates import PairRule
from likewise.engine.exact.join import nearest, pairs_above
from likewise.engine.rescoring import best_of_each
from likewise.engine.rows import Hits, Rows


class Tasks(Protocol):
    """Workers that run functions."""

    threads: int

    def blocks_for(self, entries: int) -> int:
        """Into how many blocks to cut a matrix with so many entries."""

    def stored(self, value: Any) -> Any:
        """A stand-in for a large argument."""

    def map(self, label: str, task: Callable[..., Any], calls: Iterable[Sequence[Any]]) -> Iterator[Any]:
        """The task's result for each list of arguments, in order."""


def join(left: Rows, right: Rows | None, k: int | None, min_score: float, rule: PairRule, threads: int | None) -> Hits:
    """Each left row's k best; or with no k, all pairs by row and other, and then without `right` each once."""
    if k:
        return nearest(left, right, k=k, min_score=min_score, rule=rule, threads=threads)
    return Hits.joined(list(pairs_above(left, right, min_score=min_score, rule=rule, threads=threads)))


def join_on(tasks: Tasks, left: Rows, right: Rows | None, k: int | None, min_score: float, rule: PairRule) -> Hits:
    """As `join`, with a task for each pair of blocks. With a k, `right` must be given."""

    def blocks(rows: Rows) -> list[tuple[int, Any]]:
        step = len(rows) // tasks.blocks_for(rows.sparse.nnz + rows.dense.size) + 1
        return [(at, tasks.stored(rows.take(slice(at, at + step)))) for at in range(0, len(rows), step)]

    own, allows = blocks(left), tasks.stored(rule)
    tiles = combinations_with_replacement(own, 2) if right is None else product(own, blocks(right))
    calls = (
        ((start, other_start), rows, None if rows is others else others, k, min_score, allows, tasks.threads)
        for (start, rows), (other_start, others) in tiles
    )
    hits = Hits.joined(list(tasks.map("Comparing", _join_tile, calls)))
    return best_of_each(hits, k) if k else hits.where(np.argsort(hits.keys()))


def _join_tile(
    starts: tuple[int, int], left: Rows, right: Rows | None, k: int | None, least: float, rule: PairRule, threads: int
) -> Hits:
    hits = join(left, right, k, least, lambda rows, others: rule(rows + starts[0], others + starts[1]), threads)
    return Hits(hits.rows + starts[0], hits.others + starts[1], hits.scores)
