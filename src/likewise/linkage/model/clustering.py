"""Gather the rows that are one thing, so that a single wrong pair does not chain two groups."""

from collections import defaultdict

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from likewise.arrays import Array
from likewise.linkage.model.evidence import Pairs

_CUT_AT_ONCE = 0.1  # the share of the links in chains that are too long


def components(pairs: Pairs, size: int) -> Array:
    """A number for each row, the same for rows that a chain of pairs connects."""
    graph = sparse.coo_array((np.ones(len(pairs.rows), bool), tuple(pairs)), shape=(size, size))
    return np.asarray(connected_components(graph, directed=False)[1])


def chains(pairs: Pairs, log_odds: Array, size: int, largest: int, budget: int) -> Array:
    """As `components` of the likely pairs. Chains of over `largest` rows are cut at their weaker links.

    So are the longest of the others, until the pairs within all chains are no more than `budget`.
    """
    kept = log_odds > 0
    while True:
        numbers = components(pairs.where(kept), size)
        sizes = np.bincount(numbers)
        longest = largest if sizes @ (sizes - 1) <= 2 * budget else min(largest, sizes.max() // 2)
        too_long = kept & (sizes[numbers[pairs.rows]] > longest)
        if not too_long.any():
            return numbers
        kept &= ~too_long | (log_odds > np.quantile(log_odds[too_long], _CUT_AT_ONCE))


def grouped(pairs: Pairs, chances: Array, size: int, least: float = 1 / 2) -> Array:
    """A number for each row's group, by average linkage. A pair that is not given has a chance of 0.

    From the likeliest pair on, two groups merge if the mean chance of all the pairs between them is over `least`.
    A chance of inf forces a merge, and one of -inf forbids it.
    """
    is_likely = chances > least
    numbers = components(pairs.where(is_likely), size)
    sizes, links = (
        np.bincount(numbers),
        np.bincount(numbers[pairs.rows[is_likely]], minlength=numbers.max(initial=0) + 1),
    )
    disputed = (sizes * (sizes - 1) > 2 * links)[numbers]
    chosen = np.flatnonzero((numbers[pairs.rows] == numbers[pairs.others]) & disputed[pairs.rows])
    chosen = chosen[np.argsort(-chances[chosen], kind="stable")]
    edges = list(zip(pairs.rows[chosen].tolist(), pairs.others[chosen].tolist(), chances[chosen].tolist(), strict=True))
    sums: dict[int, dict[int, float]] = defaultdict(dict)  # of the chances between two groups
    for row, other, chance in edges:
        sums[row][other] = sums[other][row] = min(chance, 1)
    parents = {row: row for row in np.flatnonzero(disputed).tolist()}
    members = dict.fromkeys(parents, 1)

    def root(row: int) -> int:
        while parents[row] != row:
            parents[row] = row = parents[parents[row]]
        return row

    for row, other, chance in edges[: is_likely[chosen].sum()]:
        small, large = sorted((root(row), root(other)), key=lambda group: len(sums[group]))
        if small == large or (chance <= 1 and sums[small][large] <= least * members[small] * members[large]):
            continue
        parents[small], members[large] = large, members[large] + members[small]
        for group, total in sums.pop(small).items():
            del sums[group][small]
            if group != large:
                sums[group][large] = sums[large][group] = sums[large].get(group, 0) + total
    numbers[disputed] = [size + root(row) for row in parents]
    return numbers
