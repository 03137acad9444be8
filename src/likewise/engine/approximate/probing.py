"""Compare each left row with the right rows of its nearest cells, by the exact engine's kernels."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from likewise.arrays import Array, nothing_dense, starts_of
from likewise.engine.approximate.cells import IvfCells
from likewise.engine.exact.candidates import BATCH_SIZE, Candidates, PairSearch
from likewise.engine.exact.dense import DenseProducts
from likewise.engine.exact.lanes import Lanes
from likewise.engine.exact.selection import Selection
from likewise.engine.rescoring import best_of_each
from likewise.engine.rows import Hits
from likewise.notices import progress
from likewise.parallel import check_wanted, in_order

_VISITORS_PER_TASK = 1 << 14


def probed(search: PairSearch, cells: IvfCells, probes: int, k: int, known: Hits, threads: int | None) -> Hits:
    """Each row's k best among its `known` results and its nearest cells. In a self-join, a pair serves both rows."""
    nearest = cells.nearest(search.right if search.self_join else search.left, np.arange(len(search.left)), probes)
    homes = nearest[:, 0] if search.self_join else cells.nearest(search.right, np.arange(len(search.right)), 1)[:, 0]
    selection, products = Selection(search, k, threads), DenseProducts(search.right.dense, search.left.dense)
    thresholds = selection.thresholds
    np.maximum(thresholds, search.threshold(known.scores_at(k, len(thresholds))), out=thresholds)
    member_thresholds = thresholds if search.self_join else np.full(len(search.right), np.inf, np.float32)

    def offer(batches: list[Candidates], members: Array, visitors: Array) -> None:
        own, others, low, high = map(np.concatenate, zip(*batches, strict=True))
        found = Candidates(visitors[others], members[own], low, high)
        if search.self_join and visitors is not members:
            # If two rows probe each other's cells, only the earlier row's visit counts.
            once = found.rows < found.others
            later = np.flatnonzero(~once)
            once[later] = (nearest.take(found.others[later], axis=0) != homes[found.rows[later], None]).all(axis=1)
            found = found.where(once)
        selection.offer(found.where(search.rule(found.rows, found.others)) if search.rule else found)

    def work(task: tuple[Array, Array]) -> None:
        members, visitors = task
        # The cell's members are the plan's left rows, and the rows that probe the cell are its right rows.
        left = search.right.take(members)
        right = replace(search.left, dense=nothing_dense(len(search.left))).take(visitors)
        plan, waiting = (
            Lanes(PairSearch(left, right, visitors is members), 1, products.between(left.dense, visitors)),
            [],
        )
        own, theirs = member_thresholds[members], thresholds[visitors]
        for start in range(0, len(members), plan.rows_at_once):
            check_wanted()
            for found in plan.candidates(start, min(start + plan.rows_at_once, len(members)), own, theirs):
                waiting.append(Candidates(*map(np.copy, found)))
                if sum(len(batch.rows) for batch in waiting) >= max(BATCH_SIZE, len(visitors)):
                    offer(waiting, members, visitors)
                    own[:], theirs[:], waiting = member_thresholds[members], thresholds[visitors], []
        if waiting:
            offer(waiting, members, visitors)

    by_cell = _by_cell(homes[:, None], cells.count)

    def visits(some: Array) -> list[tuple[Array, Array]]:
        return [
            (members, visitors[start : start + _VISITORS_PER_TASK])
            for members, visitors in zip(by_cell, _by_cell(some, cells.count), strict=True)
            for start in range(0, len(visitors) if len(members) else 0, _VISITORS_PER_TASK)
        ]

    # The rows' own cells come first, since they raise the thresholds most.
    tasks = [(members, members) for members in by_cell if len(members)] if search.self_join else visits(nearest[:, :1])
    tasks += visits(nearest[:, 1:])
    pairs = np.cumsum([len(members) * len(visitors) for members, visitors in tasks])
    with threadpool_limits(1, "blas"), progress("Comparing", 1) as report:
        for done, _ in zip(pairs, in_order(work, tasks, threads), strict=True):
            report(done / pairs[-1])
    return best_of_both(selection.result(), known, k)


def best_of_both(first: Hits, second: Hits, k: int) -> Hits:
    """Each row's k best from two results, which may share pairs."""
    if not len(second.rows):
        return first
    hits = best_of_each(Hits.joined([first, second]), None)
    hits = hits.where(np.diff(hits.keys(), prepend=-1) != 0)
    return hits.where(hits.ranks() <= k)


def _by_cell(cells: Array, count: int) -> list[Array]:
    """For each cell, the rows whose line of `cells` holds it."""
    rows = (np.argsort(cells.ravel(), kind="stable") // max(cells.shape[1], 1)).astype(np.int32)
    return np.split(rows, starts_of(np.bincount(cells.ravel(), minlength=count))[1:-1])
