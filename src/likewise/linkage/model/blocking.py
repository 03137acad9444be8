"""Find candidate pairs in about linear time: the rows that agree exactly in one column or in two."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from likewise.arrays import Array
from likewise.linkage.model.evidence import Pairs, Problem
from likewise.parallel import in_order

_ALL_PAIRS_UP_TO = 50_000
_SMALL_BLOCK = 4
# One key may give this many pairs, and this many more for each row. Its largest blocks are left out until it does.
_PAIRS, _PAIRS_PER_ROW = 30_000, 0.3


def blocked_pairs(problem: Problem, codes: Sequence[Array], further: Sequence[Array]) -> Pairs:
    """The keys are each of `codes`, each two of them, and each of `further`. A code of 0 stands for no value."""
    left = problem.left

    def allowed(pairs: Pairs) -> Pairs:
        return pairs if left is None else pairs.where((pairs.rows < left) & (pairs.others >= left))

    if problem.size**2 <= 2 * _ALL_PAIRS_UP_TO:
        return allowed(Pairs(*np.triu_indices(problem.size, 1)))

    def pairs_of(parts: Sequence[Array]) -> Pairs:
        return allowed(within_blocks(combined(*parts), budget=_PAIRS + _PAIRS_PER_ROW * problem.size))

    keys = [*((own,) for own in (*codes, *further)), *combinations(codes, 2)]
    return Pairs.joined(*in_order(pairs_of, keys, problem.threads))


def combined(first: Array, second: Array | None = None) -> Array:
    """One code for each two codes, or 0 if either is 0."""
    return first if second is None else (first.astype(np.int64) << 31 | second) * ((first > 0) & (second > 0))


def within_blocks(key: Array, largest: int = _SMALL_BLOCK, budget: float = 0) -> Pairs:
    """The pairs with the same key above 0, in blocks of up to `largest` rows, and in larger ones within a budget."""
    order = np.flatnonzero(key).astype(np.int32)
    order = order[np.argsort(key[order])]
    sizes = np.diff(np.flatnonzero(np.diff(key[order], prepend=0, append=0)))
    blocks = np.bincount(sizes)
    cost = np.cumsum(blocks * (np.arange(len(blocks)) * (np.arange(len(blocks)) - 1) / 2))
    largest = max(largest, int(np.searchsorted(cost, budget, "right")) - 1)
    # How many rows follow each one in its block.
    after = (np.repeat(np.cumsum(sizes), sizes) - np.arange(len(order)) - 1) * np.repeat(sizes <= largest, sizes)
    firsts = np.repeat(np.arange(len(order)), after)
    sides = order[firsts], order[firsts + 1 + np.arange(len(firsts)) - np.repeat(np.cumsum(after) - after, after)]
    return Pairs(np.minimum(*sides), np.maximum(*sides))
