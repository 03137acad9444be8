"""Give each left row its own right row, such that the scores add up to the most.

The assignment is solved on a few candidate pairs. That gives each row a price (its dual variable). If no other pair
scores more than its two rows' prices together, the assignment is the best of all. Pairs that do become candidates too.
"""

from collections.abc import Callable
from itertools import product

import numpy as np

from likewise.arrays import Array, starts_of
from likewise.engine.augmenting import Graph, augment
from likewise.engine.exact.candidates import Prices
from likewise.engine.rescoring import by_row
from likewise.engine.rows import Hits

# Weights are whole numbers, so that sums are exact. A score's last decimal is worth _STEP, and a bonus is worth 1.
_STEP = 1 << 20
_SCALE = 1e9 * _STEP
_MOST_BONUS = 4095
_NEW_PER_ROW = 20

# Gives the pairs of some left and some right rows that `Prices` keeps.
Finder = Callable[[Array, Array, Prices], Hits]


def assign(candidates: Hits, bounds: tuple[Array, Array], bonus: Callable[[Hits], Array], find: Finder) -> Hits:
    """The pairs of the best assignment, by row. Where totals tie, the pairs' whole `bonus` decides.

    Rows are numbered through both tables, the left first.
    `bounds` has, for each left and each right row, the most that it scores in a pair that is no candidate.
    """
    size, most = len(bounds[0]), np.concatenate(bounds)
    solver, is_left = _Solver(size, len(most), bonus), np.arange(len(most)) < size
    # A pair that the solver lacks is worth no more than either row's `safe_from`, nor than their `proven` together.
    safe_from = np.where(most > 0, _units(most) + _MOST_BONUS, 0)
    proven, new = safe_from, candidates
    while len(new.rows):
        solver.add(new)
        # So it can gain only if both rows are in doubt, one is cheap, and the price of one has fallen.
        in_doubt, cheap, fallen = solver.prices < safe_from, 2 * solver.prices < safe_from, solver.prices < proven
        proven = solver.prices.copy()
        prices, found = solver.asking(proven), []
        for is_cheap, has_fallen in product((True, False), repeat=2):
            left = in_doubt & is_left & (cheap == is_cheap) & (fallen == has_fallen)
            right = in_doubt & ~is_left & (cheap | is_cheap) & (fallen | has_fallen)
            if left.any() and right.any():
                found.append(find(np.flatnonzero(left), np.flatnonzero(right), prices))
        new = Hits.joined(found)
    return solver.chosen()


class _Solver:
    """The best assignment over the pairs that were added."""

    def __init__(self, size: int, total: int, bonus: Callable[[Hits], Array]) -> None:
        self._size, self._bonus = size, bonus
        self._pairs: list[Hits] = []
        self._graph: Graph = np.zeros(total + 1, np.int64), np.empty(0, np.int32), np.empty(0, np.int64)
        self.prices, self._partners = np.zeros(total, np.int64), np.full(total, -1, np.int64)

    def add(self, new: Hits) -> None:
        """Take in further pairs, and solve again from where the last solution stood."""
        weights, before = self._weigh(new), self.prices.copy()
        if not self._pairs:
            self._share(new, weights)
        np.maximum.at(self.prices, new.rows, weights - self.prices[new.others])
        outbid = np.flatnonzero((self.prices > before) & (self._partners >= 0))
        self._partners[self._partners[outbid]] = -1
        self._partners[outbid] = -1
        self._pairs.append(new)
        self._link(np.concatenate([new.rows, new.others]), np.concatenate([new.others, new.rows]), np.tile(weights, 2))
        augment(self._graph, self.prices, self._partners)

    def _link(self, sources: Array, targets: Array, weights: Array) -> None:
        (starts, old_targets, old_weights), order = self._graph, by_row(sources)
        ends, starts = starts[1:][sources[order]], starts + starts_of(np.bincount(sources, minlength=len(self.prices)))
        self._graph = starts, np.insert(old_targets, ends, targets[order]), np.insert(old_weights, ends, weights[order])

    def _share(self, pairs: Hits, weights: Array) -> None:
        """Start each right row at half of its best bid. Prices that are even between the sides leave few rows cheap."""
        best = np.zeros_like(self.prices)
        np.maximum.at(best, pairs.rows, weights)
        is_best = weights == best[pairs.rows]
        np.maximum.at(self.prices, pairs.others[is_best], weights[is_best] // 2)

    def chosen(self) -> Hits:
        """The pairs of the assignment, by row."""
        pairs = Hits.joined([some.where(self._partners[some.rows] == some.others) for some in self._pairs])
        return pairs.where(np.unique(pairs.rows, return_index=True)[1])

    def asking(self, proven: Array) -> Prices:
        """For a search for the pairs that gain most over today's prices. A row with too many has `proven` raised."""
        asked = self.prices / _SCALE

        def best_gains(found: Hits) -> Hits:
            gains = self._weigh(found) - self.prices[found.rows] - self.prices[found.others]
            found, gains = found.where(gains > 0), gains[gains > 0]
            # Ties start elsewhere for each row. Taken in order, all namesakes would ask for the same few rows.
            turns = (found.others - found.rows) % (len(asked) - self._size)
            order = np.lexsort((turns, -gains, found.rows))
            found, gains = found.where(order), gains[order]
            ranks = found.ranks()
            full = found.rows[ranks == _NEW_PER_ROW]
            proven[full] = self.prices[full] + gains[ranks == _NEW_PER_ROW]
            asked[full] = proven[full] / _SCALE
            return found.where(ranks <= _NEW_PER_ROW)

        return Prices(asked, best_gains)

    def _weigh(self, hits: Hits) -> Array:
        return np.asarray(_units(hits.scores) + np.minimum(self._bonus(hits), _MOST_BONUS))


def _units(scores: Array) -> Array:
    return np.asarray(np.rint(scores * 1e9).astype(np.int64) * _STEP)
