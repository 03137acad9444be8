"""Give each left row its own right row, such that the scores add up to the most.

The assignment is solved on a few candidate pairs. That gives each row a price (its dual variable). If no other pair
scores more than its two rows' prices together, the assignment is the best of all. Pairs that do become candidates too.
"""

from collections.abc import Callable

import numpy as np

from likewise.arrays import Array, starts_of
from likewise.engine.augmenting import augment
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
    solver = _Solver(size, len(most), bonus)
    safe_from = np.where(most > 0, _units(most) + _MOST_BONUS, 0)
    # A pair that the solver lacks is worth no more than its rows' `proven` together, or than either's `safe_from`.
    proven = safe_from
    new = candidates
    while len(new.rows):
        solver.add(new)
        # A pair can gain only if both its rows are in doubt, and the price of one has fallen since the last search.
        in_doubt = solver.prices < safe_from
        fallen = in_doubt & (solver.prices < proven)
        proven = solver.prices.copy()
        prices, is_left, found = solver.asking(proven), np.arange(len(most)) < size, []
        for left, right in ((fallen, in_doubt), (in_doubt & ~fallen, fallen)):
            if (left & is_left).any() and (right & ~is_left).any():
                found.append(find(np.flatnonzero(left & is_left), np.flatnonzero(right & ~is_left), prices))
        new = Hits.joined(found)
    return solver.chosen()


class _Solver:
    """The best assignment over the pairs that were added."""

    def __init__(self, size: int, total: int, bonus: Callable[[Hits], Array]) -> None:
        self._size, self._bonus = size, bonus
        self._pairs, self._weights = Hits.joined([]), np.empty(0, np.int64)
        self.prices, self._partners = np.zeros(total, np.int64), np.full(total, -1, np.int64)

    def add(self, new: Hits) -> None:
        """Take in further pairs, and solve again from where the last solution stood."""
        weights, before = self._weigh(new), self.prices.copy()
        np.maximum.at(self.prices, new.rows, weights - self.prices[new.others])
        outbid = np.flatnonzero((self.prices > before) & (self._partners >= 0))
        self._partners[self._partners[outbid]] = -1
        self._partners[outbid] = -1
        self._pairs, self._weights = Hits.joined([self._pairs, new]), np.concatenate([self._weights, weights])
        rows, others, _ = self._pairs
        for side, sources, targets in (
            (range(self._size), rows, others),
            (range(self._size, len(self.prices)), others, rows),
        ):
            order, starts = by_row(sources), starts_of(np.bincount(sources, minlength=len(self.prices)))
            augment(side, (starts, targets[order], self._weights[order]), self.prices, self._partners)

    def chosen(self) -> Hits:
        """The pairs of the assignment, by row."""
        pairs = self._pairs.where(self._partners[self._pairs.rows] == self._pairs.others)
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
