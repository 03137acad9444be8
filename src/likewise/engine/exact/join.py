"""The engine's two questions: each row's k best, and all pairs above a score."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from likewise.arrays import Array
from likewise.engine.exact.lanes import Lanes, lanes_cost
from likewise.engine.exact.nominees import Nominator, Nominees, PairRule, Search
from likewise.engine.exact.postings import PostingsWalk, unpruned_cost
from likewise.engine.exact.selection import Selection, rescored
from likewise.engine.rescoring import by_row
from likewise.engine.rows import Hits, Rows
from likewise.notices import Forecast, counted, log, progress
from likewise.parallel import Result, in_order

# Under this share of the largest possible score, a minimum prunes too little to be worth preparing for.
_PRUNE_FROM = 0.25
# For a smaller k, floors cost more than they save. They are judged from one right row in _SAMPLED.
_FLOORS_FROM, _SAMPLED = 32, 24
_SIFTED_AT_ONCE = 1 << 14

Report = Callable[[float], None]  # takes the share of the work that is done


def nearest(
    left: Rows,
    right: Rows | None = None,
    *,
    k: int | None,
    min_score: float | None = None,
    rule: PairRule | None = None,
    threads: int | None = None,
) -> Hits:
    """Each left row's k best right rows, in order. Without `right`, its best among the other left rows."""
    return k_best(search_of(left, right, min_score, rule), k, threads)


def nearest_of_some(rows: Rows, chosen: Array, k: int, threads: int | None) -> Hits:
    """`nearest(rows)` for just the chosen rows, which are numbered afresh."""
    return k_best(search_of(rows, None, None, None).of_left(chosen), k, threads, could_approximate=False)


def nearest_both_ways(
    left: Rows,
    right: Rows,
    floors: Array,
    *,
    k: int | None,
    min_score: float | None,
    rule: PairRule | None,
    threads: int | None,
) -> tuple[Hits, Hits]:
    """`nearest(left, right)` and `nearest(right, left)`, for the work of one.

    `floors` has a score for each left row and then each right row. Its results under that score may be left out.
    """
    size, matrix = len(left), sparse.vstack([left.sparse, right.sparse], format="csr")
    both = replace(
        left, sparse=matrix, dense=np.vstack([left.dense, right.dense]), mass=np.concatenate([left.mass, right.mass])
    )
    search = search_of(both, None, min_score, rule and (lambda rows, others: rule(rows, others - size)))
    with _watched() as report:
        rows, others, scores = _select(replace(search, divide=size), k, threads, report, floors)
    return Hits(rows, others - size, scores).where(rows < size), Hits(rows - size, others, scores).where(rows >= size)


def k_best(search: Search, k: int | None, threads: int | None, could_approximate: bool = True) -> Hits:
    """As `nearest`. Where k is large, each row starts from a floor that is guessed, and then checked."""
    quicker = could_approximate and k and search.left.sparse.nnz
    with _watched(" `--approximate=True` is quicker, and measures what it misses." if quicker else "") as report:
        if not k or k < _FLOORS_FROM or len(search.right) < _SAMPLED * k:
            return _select(search, k, threads, report)
        share = (1 + search.mirrored) / (1 + search.mirrored + _SAMPLED)
        floors = _likely_floors(search, k, threads, lambda done: report(share * done))
        hits = _select(search, k, threads, lambda done: report(share + (1 - share) * done), floors)
        failed = (floors > 0) & (np.bincount(hits.rows, hits.scores >= floors[hits.rows], len(floors)) < k)
        rows = np.flatnonzero(failed)
        again = _select(search.of_left(rows), k, threads, lambda done: None).renumbered(rows, None)
    hits = Hits.joined([hits.where(~failed[hits.rows]), again])
    return hits.where(by_row(hits.rows))


def _likely_floors(search: Search, k: int, threads: int | None, report: Report) -> Array:
    """For each row a score that its k-th best reaches about 99 times in 100, judging by a sample of the right rows."""
    size, expected = len(search.right), k / _SAMPLED
    sample = np.sort(np.random.default_rng(0).choice(size, size // _SAMPLED, replace=False))
    rank = round(expected + 2.4 * expected**0.5 + 1)
    return _select(search.of_right(sample), rank, threads, report).scores_at(rank, len(search.left))


def _select(search: Search, k: int | None, threads: int | None, report: Report, floors: Array | None = None) -> Hits:
    """Pairs under their row's floor may be missed."""
    selection = Selection(search, min(k or len(search.right), len(search.right)) or 1, threads)
    if floors is not None:
        np.maximum(selection.bars, search.bar(floors), out=selection.bars)

    def offer(batches: Iterator[Nominees]) -> None:
        for nominees in batches:
            selection.offer(nominees)

    other_bars = selection.bars if search.mirrored else _unreachable(search)
    for _ in _run(search, selection.bars, other_bars, offer, threads, report):
        pass
    return selection.result()


def pairs_above(
    left: Rows, right: Rows | None = None, *, min_score: float, rule: PairRule | None = None, threads: int | None = None
) -> Iterator[Hits]:
    """Every pair that reaches `min_score`, in batches ordered by row and other. Without `right`, each pair once."""
    search = search_of(left, right, min_score, rule)

    def score(batches: Iterator[Nominees]) -> Hits:
        pairs = Hits.joined([Hits(found.rows.copy(), found.others.copy(), found.high.copy()) for found in batches])
        if not len(pairs.rows):
            return pairs
        hits = rescored(search, pairs.rows, pairs.others)
        return hits.where(np.argsort(hits.keys()))

    with _watched() as report:
        batches = _run(search, search.first_bars(), _unreachable(search), score, threads, report)
        yield from (hits for hits in batches if len(hits.rows))


class Prices(NamedTuple):
    """A pair is wanted only if it scores at least the sum of what its two items ask. No right item asks less than 0.

    `sift` takes pairs and returns those to keep. It may raise what their left items ask, which speeds up the search.
    """

    asked: Array
    sift: Callable[[Hits], Hits]


def pairs_above_prices(search: Search, left: Array, right: Array, prices: Prices, threads: int | None) -> Hits:
    """The pairs that `prices` keeps. `left` and `right` give the position in `prices` of each of the search's rows."""
    bars, other_asked = search.first_bars(), prices.asked[right]

    def sift(batches: Iterator[Nominees]) -> Hits:
        kept, waiting, count = Hits.joined([]), [], 0
        for found in batches:
            asked = prices.asked[left[found.rows]] + other_asked[found.others]
            waiting.append(Hits(found.rows, found.others, found.high).where(found.high >= search.bar(asked)))
            count += len(waiting[-1].rows)
            if count > max(_SIFTED_AT_ONCE, len(kept.rows)):
                kept, waiting, count = settled(kept, waiting), [], 0
        return settled(kept, waiting)

    def settled(kept: Hits, waiting: list[Hits]) -> Hits:
        rows, others, _ = Hits.joined(waiting)
        kept = prices.sift(Hits.joined([kept, rescored(search, rows, others).renumbered(left, right)]))
        bars[rows] = np.maximum(bars[rows], search.bar(prices.asked[left[rows]]))
        return kept

    np.maximum(bars, search.bar(prices.asked[left] + other_asked.min()), out=bars)
    with _watched() as report:
        return Hits.joined(list(_run(search, bars, _unreachable(search), sift, threads, report)))


def search_of(left: Rows, right: Rows | None, min_score: float | None, rule: PairRule | None) -> Search:
    """Without `right`, the search is mirrored."""
    return Search(left.on_left, left if right is None else right, right is None, max(min_score or 0.0, 0.0), rule)


def _unreachable(search: Search) -> Array:
    return np.full(len(search.right), np.inf, np.float32)


def choose_plan(search: Search, threads: int | None) -> Nominator:
    """The nominator that should be quickest. The choice never changes a result."""
    if not search.left.dense.shape[1]:
        cost = lanes_cost(search)
        prunes = search.min_score >= _PRUNE_FROM * search.left.reach * search.right.reach
        # Preparing to prune takes about 150 cycles an entry.
        if prunes and cost > 300 * search.right.sparse.nnz:
            pruned = PostingsWalk(search, prune=True)
            if pruned.cost < cost:
                return pruned
        elif unpruned_cost(search) < cost:
            return PostingsWalk(search, prune=False)
    return Lanes(search, threads)


def _run(
    search: Search,
    bars: Array,
    other_bars: Array,
    take: Callable[[Iterator[Nominees]], Result],
    threads: int | None,
    report: Report,
) -> Iterator[Result]:
    """Give `take` the nominees of each run of left rows, on a pool of threads, and yield what it returns."""
    if not (search.left.reach and search.right.reach):
        return
    nominator = choose_plan(search, threads)
    size, step, rule = search.divide or len(search.left), nominator.rows_per_task, search.rule

    def work(start: int) -> Result:
        batches = nominator.nominate(start, min(start + step, size), bars, other_bars)
        return take(found.where(rule(found.rows, found.others)) if rule else found for found in batches)

    one_blas_thread = threadpool_limits(1, "blas") if search.left.dense.shape[1] else nullcontext()
    with one_blas_thread:
        for task, result in enumerate(in_order(work, range(0, size, step), threads), 1):
            to_do = max(0.0, 1 - task * step / size)
            report(1 - to_do**2 if search.mirrored and not search.divide else 1 - to_do)
            yield result


@contextmanager
def _watched(cure: str = "") -> Iterator[Report]:
    """Show progress, and say so once if the wait will be long."""
    forecast = Forecast()
    with progress("Comparing", 1) as show:

        def report(done: float) -> None:
            show(done)
            if minutes := forecast.long_wait(done):
                log.warning("An exact search will take about %s more.%s", counted(minutes, "minute"), cure)

        yield report
