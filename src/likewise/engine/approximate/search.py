"""Each row's k best, approximately: some are missed, but every score is exact, and the recall is measured."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from likewise.arrays import Array
from likewise.engine.approximate.heavy_postings import HeavyPostings
from likewise.engine.approximate.screening import Screen
from likewise.engine.exact.candidates import Search
from likewise.engine.exact.join import k_best
from likewise.engine.exact.selection import rescored
from likewise.engine.rescoring import best_of_each
from likewise.engine.rows import Hits
from likewise.notices import counted, log, progress
from likewise.parallel import in_order, thread_count

_SAMPLE = 512
# For each result, the first try follows this many postings and screens this many candidates.
_POSTINGS, _SCREENED = 200, 4
_FEWEST = 5  # fewer results are no cheaper to find
_LEAST_WIDENING, _MOST_WIDENING = 1.07, 3
_MARGIN = 1.5  # in standard errors: the true recall then falls short about one time in fifteen
_ROWS_PER_TASK = 256
# The relative error allowed for in an estimate.
_ERROR = 1e-3


def approximately_best(search: Search, k: int | None, recall: float, threads: int | None) -> Hits:
    """As `k_best`. The search widens until it finds `recall` of a sample's true results, or until exact is cheaper."""
    suits = len(search.left) > 4 * _SAMPLE and search.left.sparse.nnz and search.right.sparse.nnz
    if k and suits and recall < 1 and _pays(search, k, effort=1):
        hits = _widened(search, k, recall, threads)
        if hits is not None:
            return hits
    log.warning("For %s an exact search is no slower, so their recall is 1.", counted(len(search.left), "row"))
    return k_best(search, k, threads, could_approximate=False)


def _pays(search: Search, k: int, effort: float) -> bool:
    """Whether a search with this effort is quicker than an exact one."""
    return 2 * effort * _POSTINGS * max(k, _FEWEST) < len(search.right)


def _widened(search: Search, k: int, recall: float, threads: int | None) -> Hits | None:
    with ThreadPoolExecutor(1) as pool:
        postings = pool.submit(HeavyPostings, search.left, search.right)
        if thread_count(threads) == 1:
            postings.result()
        truth = _ground_truth(search, k, threads)
        if truth is None:
            return None
        searcher, effort = _Searcher(search, Screen(search.left, search.right), postings.result(), k, threads), 1.0
    while _pays(search, k, effort):
        least = _recall(searcher.trial(truth, effort), truth)[0]
        if least >= recall:
            hits = searcher.all_rows(effort)
            least, measured = _recall(hits, truth)
            if least >= recall:
                log.warning(
                    "Approximate: recall %.3f for %s, measured on %s.",
                    measured, counted(len(search.left), "row"), counted(len(truth.rows), "true result"),
                )  # fmt: skip
                return hits
        # Misses fall about in step with the effort. A shorter step costs a trial, and a longer one the whole run.
        effort *= np.clip(((1 - least) / (1 - recall)) ** 0.8, _LEAST_WIDENING, _MOST_WIDENING)
    return None


def _ground_truth(search: Search, k: int, threads: int | None) -> Hits | None:
    """The exact results of a sample, which grows until enough of its rows have any. None if that takes too many."""
    order, parts = np.random.default_rng(0).permutation(len(search.left)), []
    start, stop, answered = 0, _SAMPLE, 0
    while 4 * stop < len(order):
        sample = np.sort(order[start:stop])
        parts.append(k_best(search.of_left(sample), k, threads, could_approximate=False).renumbered(sample, None))
        if (answered := answered + len(np.unique(parts[-1].rows))) >= _SAMPLE // 2:
            return Hits.joined(parts)
        start, stop = stop, 3 * stop
    return None


def _recall(found: Hits, truth: Hits) -> tuple[float, float]:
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


class _Searcher(NamedTuple):
    search: Search
    screen: Screen
    postings: HeavyPostings
    k: int
    threads: int | None

    def all_rows(self, effort: float) -> Hits:
        """The results for all rows."""
        thresholds = np.empty(len(self.search.left), np.float32)
        return self._results(self._candidates(np.arange(len(thresholds)), effort, thresholds), thresholds)

    def trial(self, truth: Hits, effort: float) -> Hits:
        """The results that `all_rows` would give the rows of `truth`, as far as they are true."""
        thresholds = np.full(len(self.search.left), np.inf, np.float32)
        batches = self._candidates(np.unique(truth.rows), effort, thresholds)
        if self.search.self_join:  # a pair that one row misses, the other may find
            missed = truth.others[~np.isin(truth.keys(), Hits.joined(batches).keys())]
            batches += self._candidates(np.unique(missed), effort, thresholds.copy())
        return self._results(batches, thresholds)

    def _candidates(self, rows: Array, effort: float, thresholds: Array) -> list[Hits]:
        """A row's k-th best estimate is its threshold. The next k are kept too: they may meet the other row's."""
        search, k = self.search, self.k
        budget, screened = (int(effort * each * max(k, _FEWEST)) for each in (_POSTINGS, _SCREENED))
        screened = max(screened, 2 * k + 1)

        def work(start: int) -> Hits:
            some = rows[start : start + _ROWS_PER_TASK].astype(np.int32)
            others = self.postings.candidates(some, budget, screened)
            estimates = self.screen.estimates(some, others)
            estimates *= search.allows(np.repeat(some, screened), others.ravel()).reshape(others.shape)
            ordered, least = np.sort(estimates), np.float32(search.min_score * (1 - _ERROR))
            thresholds[some] = ordered[:, -k] * (1 - _ERROR)
            kept = np.flatnonzero((estimates >= ordered[:, -2 * k, None]) & (estimates > least))
            return Hits(some[kept // screened], others.take(kept), estimates.take(kept))

        batches = []
        with progress("Comparing", len(rows)) as report:
            for found in in_order(work, range(0, len(rows), _ROWS_PER_TASK), self.threads):
                batches.append(found)
                report(len(batches) * _ROWS_PER_TASK)
        return batches

    def _results(self, batches: list[Hits], thresholds: Array) -> Hits:
        if self.search.self_join:
            batches = batches + [Hits(found.others, found.rows, found.scores) for found in batches]
        pairs = np.sort(np.concatenate([found.keys()[found.scores >= thresholds[found.rows]] for found in batches]))
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        hits = rescored(self.search, (pairs >> 32).astype(np.int32), pairs.astype(np.int32), self.threads)
        return best_of_each(hits, self.k)
