"""Each row's k best, approximately: some are missed, but every score is exact, and the recall is measured."""

from bisect import bisect_left
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from importlib.util import find_spec
from math import inf
from typing import NamedTuple

import numpy as np

from likewise.arrays import Array
from likewise.engine.approximate.cells import IvfCells
from likewise.engine.approximate.costs import Costs
from likewise.engine.approximate.following import PostingsSearch, rare_postings
from likewise.engine.approximate.heavy_postings import HeavyPostings
from likewise.engine.approximate.probing import best_of_both, probed
from likewise.engine.approximate.screening import Screen
from likewise.engine.exact.candidates import PairSearch
from likewise.engine.exact.join import k_best, wants_gpu
from likewise.engine.rows import Hits
from likewise.errors import missing_extra
from likewise.notices import counted, log
from likewise.parallel import thread_count

_SAMPLE = 512
_LEAST_WIDENING, _MOST_WIDENING = 1.07, 3
_MARGIN = 1.5  # in standard errors: the true recall then falls short about one time in fifteen
_WORTH = 0.8  # the largest share of an exact search's cost at which an approximate one is worth its misses
_POOR = 0.75  # under this recall at the first try, the rare columns are also tried alone
_FEW_PROBES, _SMALL_SHARE = 1, 0.02  # cells are tried only if a search this narrow would pay


def approximately_best(search: PairSearch, k: int | None, recall: float, threads: int | None) -> Hits:
    """As `k_best`. The search widens until it finds `recall` of a sample's true results, or until exact is cheaper."""
    rows, planner = counted(len(search.left), "row"), None
    is_large = len(search.left) > 4 * _SAMPLE and search.left.max_norm and search.right.max_norm
    if k and recall < 1 and is_large and not wants_gpu(search, threads):
        planner, goal = _Planner(search, k, threads), recall
        while planner.truth and goal < 1 and (plan := planner.cheapest(goal)):
            hits = planner.run(plan)
            least, measured = measured_recall(hits, planner.truth)
            if least >= recall:
                report_recall(len(search.left), planner.truth, measured)
                return hits
            goal = plan.recall + recall - least
    if planner and planner.lacks_faiss:
        log.warning("The search is exact. %s", missing_extra("approximate", f"An approximate search of these {rows}"))
    else:
        report_recall(len(search.left))
    return k_best(search, k, threads, could_approximate=False)


class _Strategy(NamedTuple):
    """How far to search the heavy postings and the cells. Either may be left out."""

    cost: float
    postings: PostingsSearch | None = None
    effort: float = 0
    probes: int = 0
    recall: float = 0  # the lower bound on the sample


class _Planner:
    """Tries both methods on a sample. `truth` is None if neither could pay."""

    def __init__(self, search: PairSearch, k: int, threads: int | None) -> None:
        self._search, self._k, self._threads, self._costs = search, k, threads, Costs(search, k)
        self.truth: Hits | None = None
        self.lacks_faiss = False
        postings_cost = self._costs.postings(1) if search.left.sparse.nnz and search.right.sparse.nnz else inf
        self._least_for_cells = self._costs.cells(_FEW_PROBES, _SMALL_SHARE)
        least, self._limit = min(postings_cost, self._least_for_cells), _WORTH * self._costs.exact
        if least < self._limit:
            self._limit = _WORTH * self._costs.pruned()
        self._postings = None
        if postings_cost < self._limit:
            with ThreadPoolExecutor(1) as pool:
                postings = pool.submit(HeavyPostings, search.left, search.right)
                if thread_count(threads) == 1:
                    postings.result()
                self.truth, screen = self._ground_truth(), Screen(search.left, search.right)
            self._postings = PostingsSearch(search, screen, postings.result(), k, threads)
        elif least < self._limit:
            self.truth = self._ground_truth()

    def _ground_truth(self) -> Hits | None:
        def exact(sample: Array) -> Hits:
            hits = k_best(self._search.of_left(sample), self._k, self._threads, could_approximate=False)
            return hits.renumbered(sample, None)

        return ground_truth(np.arange(len(self._search.left)), exact)

    @cached_property
    def _cells(self) -> IvfCells:
        return IvfCells(self._search, self._threads)

    @cached_property
    def _probes_needed(self) -> tuple[Array, Array]:
        assert self.truth
        return self._cells.probes_needed(self.truth)

    def cheapest(self, goal: float) -> _Strategy | None:
        """The cheapest plan that meets the goal on the sample, or None if that is an exact search."""
        assert self.truth
        best = _Strategy(self._limit)
        if self._search.left.dense.shape[1] or not self._postings:
            best = self._with_cells(_Strategy(0), Hits.joined([]), goal, best)
        if self._postings and self._costs.postings(1) < best.cost:
            found = self._postings.trial(self.truth, 1)
            if measured_recall(found, self.truth)[0] < min(_POOR, goal) and (rare := rare_postings(self._search)):
                postings = self._postings._replace(postings=rare, rare_only=True)
                best = self._widened(postings, postings.trial(self.truth, 0.5), 0.5, goal, best)
            best = self._widened(self._postings, found, 1, goal, best)
        return best if best.postings or best.probes else None

    def _widened(self, postings: PostingsSearch, found: Hits, effort: float, goal: float, best: _Strategy) -> _Strategy:
        """The cheapest of `best` and the plans with these postings. They have `found` that much at this effort."""
        assert self.truth
        while True:
            least = measured_recall(found, self.truth)[0]
            plan = _Strategy(self._costs.postings(effort, postings.rare_only), postings, effort, 0, least)
            if least >= goal:
                return plan if plan.cost < best.cost else best
            # Misses fall about in step with the effort. A shorter step costs a trial, and a longer one the whole run.
            shortfall = (1 - least) / (1 - goal)
            if plan.cost + self._least_for_cells < self._costs.postings(effort * shortfall, postings.rare_only):
                best = self._with_cells(plan, found, goal, best)
            effort *= np.clip(shortfall**0.8, _LEAST_WIDENING, _MOST_WIDENING)
            if self._costs.postings(effort, postings.rare_only) >= best.cost:
                return best
            found = postings.trial(self.truth, effort)

    def _with_cells(self, plan: _Strategy, found: Hits, goal: float, best: _Strategy) -> _Strategy:
        """The plan with just enough probes to add to what it `found`, if that is cheaper than `best`."""
        if plan.cost + self._least_for_cells >= best.cost:
            return best
        self.lacks_faiss = not find_spec("faiss")
        if self.lacks_faiss:
            return best
        assert self.truth
        truth, (needed, shares) = self.truth, self._probes_needed

        def recall_with(probes: int) -> float:
            return measured_recall(best_of_both(truth.where(needed <= probes), found, self._k), truth)[0]

        probes = bisect_left(range(self._cells.count), goal, lo=1, key=recall_with)
        cost = plan.cost + self._costs.cells(probes, shares[probes])
        return plan._replace(cost=cost, probes=probes, recall=recall_with(probes)) if cost < best.cost else best

    def run(self, plan: _Strategy) -> Hits:
        """The results for all rows."""
        hits = plan.postings.all_rows(plan.effort) if plan.postings else Hits.joined([])
        return probed(self._search, self._cells, plan.probes, self._k, hits, self._threads) if plan.probes else hits


def ground_truth(items: Array, exact: Callable[[Array], Hits], seed: int = 0) -> Hits | None:
    """The `exact` results of a sample that grows until enough of its items have any. None if that takes too many."""
    order, parts = np.random.default_rng(seed).permutation(items), []
    start, stop, answered = 0, _SAMPLE, 0
    while 4 * stop < len(order):
        parts.append(exact(np.sort(order[start:stop])))
        if (answered := answered + len(np.unique(parts[-1].rows))) >= _SAMPLE // 2:
            return Hits.joined(parts)
        start, stop = stop, 3 * stop
    return None


def report_recall(size: int, truth: Hits | None = None, measured: float = 1) -> None:
    """Say what recall a search of so many rows had on the sample `truth`. With no sample, the search was exact."""
    rows = counted(size, "row")
    if truth:
        results = counted(len(truth.rows), "true result")
        log.warning("Approximate: recall %.3f for %s, measured on %s.", measured, rows, results)
    else:
        log.warning("For %s an exact search is no slower, so their recall is 1.", rows)


def measured_recall(found: Hits, truth: Hits) -> tuple[float, float]:
    """A lower confidence bound on the recall, and its measured value. A tie with a true result counts as found."""
    rows, places, wanted = np.unique(truth.rows, return_inverse=True, return_counts=True)
    lowest = np.full(len(rows), np.inf)
    np.minimum.at(lowest, places, truth.scores)
    found = found.where(np.isin(found.rows, rows, kind="table"))
    at = np.searchsorted(rows, found.rows)
    right = np.bincount(at, found.scores >= lowest[at], len(rows))
    measured = right.sum() / wanted.sum()
    error = np.linalg.norm(right - measured * wanted) / wanted.sum()
    return float(measured - _MARGIN * error), float(measured)
