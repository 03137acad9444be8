"""Gather the rows that are one thing, so that a single wrong pair does not chain two groups."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from likewise.arrays import Array, starts_of
from likewise.linkage.model.evidence import Pairs

_CUT_AT_ONCE = 0.1  # the share of the links in chains that are too long
_COMPILED_FROM = 100_000  # sums. For fewer, plain Python is done before numba would have loaded.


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
    # Each disputed group has a square of sums, in which its rows have places in their order.
    members = np.flatnonzero(disputed)
    members = members[np.argsort(numbers[members], kind="stable")]
    groups, places, sizes = numbers[members], np.zeros(size, np.int64), sizes * (sizes * (sizes - 1) > 2 * links)
    places[members] = np.arange(len(members))
    firsts = starts_of(sizes)[groups]
    rows = starts_of(sizes**2)[groups] + (np.arange(len(members)) - firsts) * sizes[groups] - firsts
    (own, other), sums = (places[side[chosen]] for side in pairs), np.zeros(sizes @ sizes)
    sums[rows[own] + other] = sums[rows[other] + own] = np.minimum(chances[chosen], 1)
    count, roots = is_likely[chosen].sum(), np.arange(len(members))
    merge = _compiled() if len(sums) > _COMPILED_FROM else _merge
    merge(own[:count], other[:count], chances[chosen], least, sums, rows, firsts, firsts + sizes[groups], roots)
    numbers[members] = size + members[roots]
    return numbers


def _merge(
    owns: Array, others: Array, chances: Array, least: float, sums: Array, rows: Array, firsts: Array, ends: Array,
    roots: Array,
) -> None:  # fmt: skip
    """`roots` has each row's group. `sums[rows[a] + b]` adds up the chances between the groups a and b.

    The rows from `firsts[a]` to `ends[a]` are those that a could merge with.
    """
    sizes = np.ones(len(roots))
    for pair in range(len(owns)):
        own, other = roots[owns[pair]], roots[others[pair]]
        if own != other and (chances[pair] > 1 or sums[rows[own] + other] > least * sizes[own] * sizes[other]):
            sizes[own] += sizes[other]
            for at in range(firsts[own], ends[own]):
                sums[rows[own] + at] = sums[rows[at] + own] = sums[rows[own] + at] + sums[rows[other] + at]
                if roots[at] == other:
                    roots[at] = own


@cache
def _compiled() -> Callable[..., None]:
    from likewise.compiled import kernel

    return kernel(_merge)
