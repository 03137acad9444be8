"""Each row's k best, approximately: some are missed, but every score is exact, and the recall is measured."""

import numpy as np

from likewise.arrays import Array
from likewise.engine.heavy_postings import HeavyPostings
from likewise.engine.join import nearest, search_of
from likewise.engine.nominees import PairRule, Search
from likewise.engine.rescoring import best_of_each
from likewise.engine.rows import Hits, Rows
from likewise.engine.selection import rescored
from likewise.notices import counted, log, progress
from likewise.parallel import in_order

_SAMPLE = 512
# For each result, the first try follows this many postings and screens this many candidates.
_POSTINGS, _SCREENED = 150, 5
_FEWEST = 5  # fewer results are no cheaper to find
_WIDENING = 1.2
_ROWS_PER_TASK = 256
# Two estimates this near may be in the wrong order.
_DOUBT = 1e-3


def approximately_nearest(
    left: Rows,
    right: Rows | None,
    *,
    k: int | None,
    recall: float,
    min_score: float | None = None,
    rule: PairRule | None = None,
    threads: int | None = None,
) -> Hits:
    """As `nearest`. The search widens until it finds `recall` of a sample's true results, or until exact is cheaper."""
    search = search_of(left, right, min_score, rule)
    if k and recall < 1 and len(left) > 4 * _SAMPLE and search.left.sparse.nnz and search.right.sparse.nnz:
        guesser, effort = _Guesser(search, k, threads), 1.0
        sample = np.sort(np.random.default_rng(0).choice(len(left), _SAMPLE, replace=False))
        own_rule = lambda rows, others: guesser.counts(sample[rows], others)  # noqa: E731
        truth = nearest(
            search.left.take(sample), search.right, k=k, min_score=min_score, rule=own_rule, threads=threads
        )
        truth = truth._replace(rows=sample[truth.rows])
        # In a self-join each pair found counts for both its rows, which a trial on the sample alone does not show.
        trial_recall = recall - (1 - recall) / 4 * search.mirrored
        while effort * _POSTINGS * max(k, _FEWEST) < len(search.right):
            if _recall(guesser.hits(sample, effort), truth)[0] >= trial_recall:
                hits = guesser.hits(None, effort)
                least, measured = _recall(hits, truth)
                if least >= recall:
                    log.warning("Approximate: recall %.3f, measured on %s.", measured, counted(_SAMPLE, "row"))
                    return hits
            effort *= _WIDENING
    log.warning("An exact search is no slower here, so the recall is 1.")
    return nearest(left, right, k=k, min_score=min_score, rule=rule, threads=threads)


def _recall(found: Hits, truth: Hits) -> tuple[float, float]:
    """A cautious figure, one standard error down, and the measured one. A pair that ties with a true one is as good."""
    if not len(truth.rows):
        return 1.0, 1.0
    rows, places, wanted = np.unique(truth.rows, return_inverse=True, return_counts=True)
    lowest = np.full(len(rows), np.inf)
    np.minimum.at(lowest, places, truth.scores)
    found = found.where(np.isin(found.rows, rows, kind="table"))
    at = np.searchsorted(rows, found.rows)
    right = np.bincount(at, found.scores >= lowest[at], len(rows))
    measured = right.sum() / wanted.sum()
    return float(measured - np.linalg.norm(right - measured * wanted) / wanted.sum()), float(measured)


class _Guesser:
    def __init__(self, search: Search, k: int, threads: int | None) -> None:
        self._search, self._k, self._threads = search, k, threads
        self._postings = HeavyPostings(search.left, search.right, threads)

    def counts(self, rows: Array, others: Array) -> Array:
        """Which pairs may be results."""
        allowed = rows != others if self._search.mirrored else np.ones(len(rows), bool)
        return allowed & self._search.rule(rows, others) if self._search.rule else allowed

    def hits(self, sample: Array | None, effort: float) -> Hits:
        """The results for some rows, or for all."""
        search, k = self._search, self._k
        rows = np.arange(len(search.left)) if sample is None else sample
        bars = np.zeros(len(search.left), np.float32)

        budget, screened = (int(effort * each * max(k, _FEWEST)) for each in (_POSTINGS, _SCREENED))
        room = 2 * k + 4

        def guess(start: int) -> Hits:
            some = rows[start : start + _ROWS_PER_TASK]
            others, estimates = np.empty((len(some), room), np.int32), np.empty((len(some), room), np.float32)
            self._postings.guess(some, budget, screened, others, estimates)
            found = Hits(np.repeat(some.astype(np.int32), room), others.ravel(), estimates.ravel())
            found = found.where(
                (found.scores > search.min_score * (1 - _DOUBT)) & self.counts(found.rows, found.others)
            )
            last = found.where(found.ranks() == k)
            bars[last.rows] = last.scores * (1 - _DOUBT)
            return found

        guesses = []
        with progress("Comparing", len(rows)) as report:
            for found in in_order(guess, range(0, len(rows), _ROWS_PER_TASK), self._threads):
                guesses.append(found)
                report(len(guesses) * _ROWS_PER_TASK)
        keys = [found.where(found.scores >= bars[found.rows]).keys() for found in guesses]
        if search.mirrored and sample is None:
            keys += [Hits(f.others, f.rows, f.scores).where(f.scores >= bars[f.others]).keys() for f in guesses]
        pairs = np.sort(np.concatenate(keys))
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        return best_of_each(rescored(search, (pairs >> 32).astype(np.int32), pairs.astype(np.int32), self._threads), k)
