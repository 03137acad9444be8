"""The exact searches: each row's top k, and all pairs above a score."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from itertools import chain

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from likewise.arrays import Array
from likewise.engine.exact.accumulator import Accumulator, accumulator_cost
from likewise.engine.exact.candidates import CandidatePlan, Candidates, PairRule, PairSearch, Prices, search_of
from likewise.engine.exact.dense import DENSE_CYCLES, USES_BLAS
from likewise.engine.exact.lanes import Lanes, lanes_cost, lonely_rows
from likewise.engine.exact.postings import BUILDING_CYCLES, PostingsWalk, cheapest_cut, unpruned_cost
from likewise.engine.exact.selection import Selection, rescored
from likewise.engine.gpu.choice import gpu_seconds, is_installed, or_on_cpu
from likewise.engine.rescoring import by_row
from likewise.engine.rows import Hits, Rows
from likewise.notices import Forecast, counted, log, progress
from likewise.parallel import Result, in_order, thread_count

# Pruning does not pay if min_score is under this share of the largest possible score.
_PRUNE_FROM = 0.25
# From this k on, it pays to estimate each row's k-th best score from one right row in _SAMPLED.
_ESTIMATE_FROM, _SAMPLED = 32, 24
# From this many rows and this k on, it pays to start all rows from a score that only this share of them falls short of.
_FLOOR_FROM, _FLOOR_FROM_K, _FLOOR_ROWS, _UNDER_FLOOR = 16_000, 4, 256, 0.012
_SIFTED_AT_ONCE = 1 << 14
# Against few right rows, a task takes several runs of left rows, so that its overhead is spread.
_PAIRS_PER_TASK, _FEWEST_TASKS = 1 << 22, 16
# With fewer pairs than this, the GPU is not even considered. With more, the CPU's cost is estimated from so many rows.
_GPU_FROM, _COSTED_ROWS, _CYCLES_A_SECOND = 2e8, 4096, 3e9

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
    """`nearest(rows)` for only the chosen rows, renumbered from 0."""
    return k_best(search_of(rows, None, None, None).of_left(chosen), k, threads, could_approximate=False)


def nearest_both_ways(
    left: Rows,
    right: Rows,
    minimums: Array | None = None,
    *,
    k: int | None,
    min_score: float | None,
    rule: PairRule | None,
    threads: int | None,
) -> tuple[Hits, Hits]:
    """`nearest(left, right)` and `nearest(right, left)` in one pass.

    `minimums` may have a score for each left row, then for each right row. A row's results under it may be left out.
    """
    size, matrix = len(left), sparse.vstack([left.sparse, right.sparse], format="csr")
    both = replace(
        left, sparse=matrix, dense=np.vstack([left.dense, right.dense]), mass=np.concatenate([left.mass, right.mass])
    )
    search = search_of(both, None, min_score, rule and (lambda rows, others: rule(rows, others - size)))
    search = replace(search, boundary=size)
    with _progress() as report:
        found = _select_on_gpu(search, k, threads, minimums) or _select(search, k, threads, report, minimums)
    rows, others, scores = found
    return Hits(rows, others - size, scores).where(rows < size), Hits(rows - size, others, scores).where(rows >= size)


def k_best(search: PairSearch, k: int | None, threads: int | None, could_approximate: bool = True) -> Hits:
    """As `nearest`. In a large search, thresholds start from estimates. Rows whose estimate was too high are redone."""
    if hits := _select_on_gpu(search, k, threads):
        return hits
    if not (search.left.max_norm and search.right.max_norm):
        return Hits.joined([])
    is_large = min(len(search.left), len(search.right)) >= _FLOOR_FROM
    quicker = could_approximate and k
    with _progress(" `--approximate=True` is quicker, and measures what it misses." if quicker else "") as report:
        plan = choose_plan(search, threads)

        def of_some(rows: Array) -> Hits:
            some = search.of_left(rows)
            shared = None if lonely_rows(some) else plan.for_some_left(some)
            return _select(some, k, threads, lambda done: None, plan=shared)

        if k and k >= _ESTIMATE_FROM and len(search.right) >= _SAMPLED * k:
            share = (1 + search.self_join) / (1 + search.self_join + _SAMPLED)
            minimums = _estimated_minimums(search, k, threads, lambda done: report(share * done))
        elif k and k >= _FLOOR_FROM_K and is_large and not can_prune(search):
            share, minimums = 0, np.full(len(search.left), _common_floor(len(search.left), k, of_some))
        else:
            return _select(search, k, threads, report, plan=plan)
        hits = _select(search, k, threads, lambda done: report(share + (1 - share) * done), minimums, plan)
        reached = np.bincount(hits.rows, hits.scores >= minimums[hits.rows], len(minimums))
        failed = (minimums > search.min_score) & (reached < k)
        rows = np.flatnonzero(failed)
        again = of_some(rows).renumbered(rows, None)
    hits = Hits.joined([hits.where(~failed[hits.rows]), again])
    return hits.where(by_row(hits.rows))


def _common_floor(size: int, k: int, best_of: Callable[[Array], Hits]) -> float:
    """A score that the k-th best of nearly all of `size` left rows meets, from a sample of them."""
    sample = np.random.default_rng(0).choice(size, min(_FLOOR_ROWS, size), replace=False)
    scores = best_of(np.sort(sample)).scores_at(k, len(sample))
    return float(np.quantile(scores, _UNDER_FLOOR, method="lower"))


def _estimated_minimums(search: PairSearch, k: int, threads: int | None, report: Report) -> Array:
    """For each row, a score that its k-th best meets about 99 times in 100, from a sample of the right rows."""
    size, expected = len(search.right), k / _SAMPLED
    sample = np.sort(np.random.default_rng(0).choice(size, size // _SAMPLED, replace=False))
    rank = round(expected + 2.4 * expected**0.5 + 1)
    return _select(search.of_right(sample), rank, threads, report).scores_at(rank, len(search.left))


def _select(
    search: PairSearch,
    k: int | None,
    threads: int | None,
    report: Report,
    minimums: Array | None = None,
    plan: CandidatePlan | None = None,
) -> Hits:
    """Each row's top k. Pairs under their row's minimum may be missed."""
    selection = _selection(search, k, threads, minimums)

    def offer(batches: Iterator[Candidates]) -> None:
        for candidates in batches:
            selection.offer(candidates)

    list(_run(search, selection.thresholds, offer, threads, report, both_rows=search.self_join, plan=plan))
    return selection.result()


def _select_on_gpu(
    search: PairSearch, k: int | None, threads: int | None, minimums: Array | None = None
) -> Hits | None:
    """As `_select`. None if the search is left to the CPU."""
    if wants_gpu(search, threads):
        with or_on_cpu(search.left.device), _progress() as report:
            from likewise.engine.gpu.plan import gpu_plan

            selection = _selection(search, k, threads, minimums)
            with gpu_plan(search, k or len(search.right), selection.thresholds, report) as plan:
                for band in plan.bands:
                    plan.search(band, selection.offer)
            return selection.result()
    return None


def _selection(search: PairSearch, k: int | None, threads: int | None, minimums: Array | None) -> Selection:
    selection = Selection(search, min(k or len(search.right), len(search.right)) or 1, threads)
    if minimums is not None:
        np.maximum(selection.thresholds, search.threshold(minimums), out=selection.thresholds)
    return selection


def pairs_above(
    left: Rows, right: Rows | None = None, *, min_score: float, rule: PairRule | None = None, threads: int | None = None
) -> Iterator[Hits]:
    """Every pair that reaches `min_score`, in batches ordered by row and other. Without `right`, each pair once."""
    search = search_of(left, right, min_score, rule)

    def score(batches: Iterable[Candidates], threads: int | None = 1) -> Hits:
        pairs = Hits.joined([Hits(found.rows.copy(), found.others.copy(), found.high.copy()) for found in batches])
        if not len(pairs.rows):
            return pairs
        hits = rescored(search, pairs.rows, pairs.others, threads)
        return hits.where(np.argsort(hits.keys()))

    with _progress() as report:
        done = 0  # left rows
        if wants_gpu(search, threads):
            with or_on_cpu(search.left.device):
                from likewise.engine.gpu.plan import gpu_plan

                with gpu_plan(search, None, search.initial_thresholds(), report) as plan:
                    for band in plan.bands:
                        plan.search(band, (found := list[Candidates]()).append)
                        hits, done = score(found, threads), band.stop
                        if len(hits.rows):
                            yield hits
        batches = _run(search, search.initial_thresholds(), score, threads, report, first_row=done)
        yield from (hits for hits in batches if len(hits.rows))


def pairs_above_prices(search: PairSearch, left: Array, right: Array, prices: Prices, threads: int | None) -> Hits:
    """The pairs that `prices` keeps. `left` and `right` give the position in `prices` of each of the search's rows."""
    thresholds, other_asked = search.initial_thresholds(), prices.asked[right]

    def sift(batches: Iterator[Candidates]) -> Hits:
        kept, waiting, count = Hits.joined([]), [], 0
        for found in batches:
            asked = prices.asked[left[found.rows]] + other_asked[found.others]
            waiting.append(Hits(found.rows, found.others, found.high).where(found.high >= search.threshold(asked)))
            count += len(waiting[-1].rows)
            if count > max(_SIFTED_AT_ONCE, len(kept.rows)):
                kept, waiting, count = settled(kept, waiting), [], 0
        return settled(kept, waiting)

    def settled(kept: Hits, waiting: list[Hits]) -> Hits:
        rows, others, _ = Hits.joined(waiting)
        kept = prices.sift(Hits.joined([kept, rescored(search, rows, others).renumbered(left, right)]))
        thresholds[rows] = np.maximum(thresholds[rows], search.threshold(prices.asked[left[rows]]))
        return kept

    np.maximum(thresholds, search.threshold(prices.asked[left] + other_asked.min()), out=thresholds)
    with _progress() as report:
        return Hits.joined(list(_run(search, thresholds, sift, threads, report)))


def can_prune(search: PairSearch) -> bool:
    """Whether the minimum score is high enough to skip pairs by."""
    return search.min_score >= _PRUNE_FROM * search.left.max_norm * search.right.max_norm


def choose_plan(search: PairSearch, threads: int | None) -> CandidatePlan:
    """The plan that should be quickest. The choice never changes a result."""
    if search.left.dense.shape[1]:
        return Lanes(search, threads)
    of_lanes = lanes_cost(search)
    cost = min(of_lanes, accumulator_cost(search))
    if can_prune(search) and cost > 2 * BUILDING_CYCLES * search.right.sparse.nnz:
        pruned_cost, cut = cheapest_cut(search)
        if pruned_cost < cost:
            return PostingsWalk(search, cut, threads)
    elif unpruned_cost(search) < cost:
        return PostingsWalk(search, 0.0, threads)
    return Lanes(search, threads) if cost == of_lanes else Accumulator(search)


def wants_gpu(search: PairSearch, threads: int | None) -> bool:
    """Whether the GPU is asked for, or should be quicker. The choice never changes a result."""
    device, sides = search.left.device, (search.left, search.right)
    if device == "cpu" or not all(side.max_norm for side in sides):
        return False
    pairs = len(search.left) * len(search.right) / (1 + search.self_join)
    if device == "cuda" or pairs < _GPU_FROM or not is_installed():
        return device == "cuda"
    on_gpu = gpu_seconds(pairs, sum(side.sparse.nnz + side.dense.size for side in sides))
    cycles = on_gpu * _CYCLES_A_SECOND * thread_count(threads)
    samples = [side.take(slice(0, None, len(side) // _COSTED_ROWS + 1)) for side in sides]
    sample = PairSearch(samples[0], samples[1].take(slice(1, None)) if search.self_join else samples[1], False)
    if unpruned_cycles(sample) * pairs / (len(sample.left) * len(sample.right)) < cycles:
        return False
    return bool(search.left.dense.shape[1]) or not can_prune(search) or cheapest_cut(search)[0] > cycles


def unpruned_cycles(search: PairSearch) -> float:
    """About how many processor cycles the quickest plan takes, if it prunes nothing."""
    if width := search.left.dense.shape[1]:
        pairs = len(search.left) * len(search.right) / (1 + search.self_join)
        return float(lanes_cost(search) + pairs * width * DENSE_CYCLES)
    return min(lanes_cost(search), accumulator_cost(search), unpruned_cost(search))


def _run(
    search: PairSearch,
    thresholds: Array,
    take: Callable[[Iterator[Candidates]], Result],
    threads: int | None,
    report: Report,
    both_rows: bool = False,
    first_row: int = 0,
    plan: CandidatePlan | None = None,
) -> Iterator[Result]:
    """Yield `take(candidates)` for each range of left rows. With `both_rows`, right rows have thresholds too."""
    if first_row == len(search.left) or not (search.left.max_norm and search.right.max_norm):
        return
    plan = plan or choose_plan(search, threads)
    right_thresholds = thresholds if both_rows else np.full(len(search.right), np.inf, np.float32)
    size, run, rule = search.boundary or len(search.left), plan.rows_at_once, search.rule
    step = run * max(min(_PAIRS_PER_TASK // (run * len(search.right)), size // (run * _FEWEST_TASKS)), 1)

    def work(start: int) -> Result:
        runs = (range(size)[first : first + run] for first in range(start, min(start + step, size), run))
        batches = chain.from_iterable(plan.candidates(r.start, r.stop, thresholds, right_thresholds) for r in runs)
        return take(found.where(rule(found.rows, found.others)) if rule else found for found in batches)

    with threadpool_limits(1, "blas") if search.left.dense.shape[1] and USES_BLAS else nullcontext():
        for task, result in enumerate(in_order(work, range(first_row, size, step), threads), 1):
            to_do = max(0.0, 1 - (first_row + task * step) / size)
            report(1 - to_do**2 if search.self_join and not search.boundary else 1 - to_do)
            yield result


@contextmanager
def _progress(advice: str = "") -> Iterator[Report]:
    """Show progress, and warn once if the wait will be long."""
    forecast = Forecast()
    with progress("Comparing", 1) as show:

        def report(done: float) -> None:
            show(done)
            if minutes := forecast.long_wait(done):
                log.warning("An exact search will take about %s more.%s", counted(minutes, "minute"), advice)

        yield report
