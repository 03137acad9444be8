"""Search by heavy postings: follow them, screen the candidates, and rescore the best."""

from typing import NamedTuple

import numpy as np

from likewise.arrays import Array, nothing_dense
from likewise.engine.approximate.heavy_postings import HeavyPostings
from likewise.engine.approximate.screening import Screen
from likewise.engine.exact.candidates import PairSearch
from likewise.engine.exact.selection import rescored
from likewise.engine.rescoring import best_of_each
from likewise.engine.rows import Hits, Rows
from likewise.notices import progress
from likewise.parallel import in_order

# For each result, the first try follows this many postings and screens this many candidates.
_POSTINGS, _SCREENED = 200, 4
_FEWEST = 5  # fewer results are no cheaper to find
_COMMON = 100  # a column is common if over one right row in this many holds it
_MORE_SCREENED = 4  # without the common columns, a sum says less about the score
_ROWS_PER_TASK = 256
# The relative error allowed for in an estimate.
_ERROR = 1e-3


def budgets(k: int, effort: float, rare_only: bool) -> tuple[int, int]:
    """How many postings a row follows, and how many candidates it screens."""
    results = effort * max(k, _FEWEST)
    return int(results * _POSTINGS), max(int(results * _SCREENED * (_MORE_SCREENED if rare_only else 1)), 2 * k + 1)


def rare_postings(search: PairSearch) -> HeavyPostings | None:
    """Postings without the common columns, where genres and years would use up the budget. None if no others remain."""
    is_rare = search.right.column_counts * _COMMON <= len(search.right)

    def rare_part(rows: Rows) -> Rows:
        return Rows(rows.sparse[:, is_rare], nothing_dense(len(rows)), rows.mass)

    right = rare_part(search.right)
    left = right if search.left is search.right else rare_part(search.left)
    return HeavyPostings(left, right) if left.max_norm and right.max_norm else None


class PostingsSearch(NamedTuple):
    """An effort of 1 is the first try. A greater one follows and screens more in proportion."""

    search: PairSearch
    screen: Screen
    postings: HeavyPostings
    k: int
    threads: int | None
    rare_only: bool = False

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
        budget, screened = budgets(k, effort, self.rare_only)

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
