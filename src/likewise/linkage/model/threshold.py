"""Find the similarity that parts matches from other pairs, from how the rows' best similarities are spread."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, label

from likewise.arrays import Array
from likewise.engine.rescoring import best_of_each
from likewise.engine.rows import Hits
from likewise.linkage.model.evidence import Pairs, Problem

_GRID = np.arange(101) / 100
_BANDWIDTH = 3.5  # in steps of the grid
# Matches peak at this similarity or above, and a threshold is never below the second.
_LOWEST_PEAK, _LOWEST_VALLEY = 62, 30
_FEW_ROWS = 30
# A dip above this only parts exact copies from the rest, which may hold matches with typing errors.
_ONLY_COPIES = 0.85


def choose_threshold(problem: Problem, pairs: Pairs, similarity: Array) -> tuple[float, float]:
    """The threshold, and `Model.sharing`."""
    if not len(similarity):
        return 1.0, 1.0
    best = np.zeros(problem.size)
    for side in pairs:
        np.maximum.at(best, side, similarity)
    if problem.left is None:
        valley = _valley(best, 2)  # each pair is there twice
        if valley is None and np.median(best) >= 0.75 and len(best) > _FEW_ROWS:  # nearly every row has a duplicate
            valley = min(_valley(similarity, 1) or 0.6, 0.8)
        return valley or _beyond_chance(best), 1.0
    ranked, top = best_of_each(Hits(*pairs, similarity), 3), np.zeros((3, problem.left))
    ranks = ranked.ranks() - 1
    top[ranks, ranked.rows] = ranked.scores
    mutual = similarity[(similarity >= best[pairs.rows]) & (similarity >= best[pairs.others])]
    rows, valley = min(problem.left, problem.size - problem.left), _valley(top[0], 1)
    estimate = _best_estimated_f1(top)
    threshold = valley or _without_valley(top, estimate, len(mutual), rows)
    if valley and valley > _ONLY_COPIES:
        rest = top[:, top[0] < valley]
        rows -= problem.left - rest.shape[1]
        if rows > _FEW_ROWS:
            lower = _valley(rest[0], 1) or _without_valley(
                rest, _best_estimated_f1(rest), (mutual < valley).sum(), rows
            )
            threshold = min(valley, lower)
    least = max(threshold if valley else estimate, 0.5)
    chosen = ranked.others[(ranks == 0) & (ranked.scores > least)]
    shared = (len(chosen) - len(np.unique(chosen))) / (len(chosen) + 2)
    return threshold, float(10 ** np.interp(shared, [0.25, 0.6], [-4, 0]))


def _without_valley(top: Array, estimate: float, mutual: int, rows: int) -> float:
    """`mutual` of the `rows` in the smaller table are their nearest row's nearest."""
    # With no partners at all, that is under half of them. With many, rivals weed out mistakes.
    steps = _for_few_partners(top), max(estimate, 0.45), max(estimate, 0.4), max(estimate - 0.18, 0.2)
    trust = rows / (rows + _FEW_ROWS)
    return float(trust * np.interp(mutual / rows, [0.47, 0.56, 0.65, 0.8], steps) + (1 - trust) * 0.48)


def _for_few_partners(top: Array) -> float:
    """Far beyond chance, unless many more rows score high than their runners-up suggest. Twice as many is usual."""
    level, cautious = float(np.quantile(_by_chance(top), 0.9)), _beyond_chance(top[0])
    high = (top[0] > level).sum()
    excess = (high - np.sqrt(high)) / (0.1 * top.shape[1])
    return float(np.interp(excess, [1.9, 2.5], [cautious, min(max(level, 0.5) + 0.05, cautious)]))


def _by_chance(top: Array) -> Array:
    """`top` has each left row's three best. Its runners-up show what a row with no partner would have as its best."""
    return np.asarray(2 * top[1] - top[2])


def _beyond_chance(best: Array) -> float:
    """For rows with few matches or none: far above the usual similarity of a row's nearest."""
    low, middle = np.quantile(best, [0.16, 0.5])
    return float(np.clip(middle + 6 * (middle - low), 0.65, 0.88))


def _valley(values: Array, repeats: int) -> float | None:
    """The first dip in the values' density that is no mere noise, and that has a peak of matches above it."""
    counts = np.bincount(np.rint(np.clip(values, 0, 1) * 100).astype(np.int64), minlength=101) / repeats
    density = gaussian_filter1d(counts, _BANDWIDTH, mode="constant") * _BANDWIDTH * np.sqrt(2 * np.pi)
    rim = np.minimum(np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1])
    dips, count = label((rim - density > 1.85 * np.sqrt(rim + density)) & (density < 0.75 * rim))
    for places in (np.flatnonzero(dips == number) for number in range(1, count + 1)):
        least = density[places].min()
        floor = places[density[places] <= least + 0.03 * (rim[places].min() - least) + 0.3]
        peak = next(at for at in range(places[-1], 101) if density[at] >= density[at : at + 12].max())
        if peak >= _LOWEST_PEAK and floor[len(floor) // 2] >= _LOWEST_VALLEY:
            return float(_GRID[floor[len(floor) // 2]])
    return None


def _best_estimated_f1(top: Array) -> float:
    best, without = np.sort(top[0]), np.sort(_by_chance(top))
    middle = np.median(without)
    unpartnered = min(1, ((best <= middle).sum() + 1) / ((without <= middle).sum() + 1))
    found, false = (len(best) - np.searchsorted(own, _GRID[20:], "right") for own in (best, without))
    true = found - unpartnered * false
    return float(_GRID[20:][np.argmax(true / (found + max(true.max(), 1)))])
