"""Find candidate pairs in about linear time: rows that agree exactly in a column or two, or that sort together."""

from collections.abc import Callable, Sequence
from itertools import combinations, product
from typing import TypeVar

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.linkage.model.evidence import Pairs, Problem
from likewise.linkage.model.traits import Levels
from likewise.parallel import in_order
from likewise.schema.kinds.base import Kind

Key = TypeVar("Key")

_ALL_PAIRS_UP_TO = 50_000
_SMALL_BLOCK = 4  # rows. Such a block is used whatever it costs.
# One key may give this many pairs, and this many more for each row. Its largest blocks are left out until it does.
_PAIRS, _PAIRS_PER_ROW = 30_000, 0.3
_RANGES = 12  # into which dates and amounts are cut
_KEYED = 8  # the columns that are used for keys: those whose values differ most


def people_candidates(problem: Problem, levels: Levels) -> Pairs:
    """The keys are each column, each two columns, the two names in either order, and the initials with a column."""
    codes = [own.codes for own in _keyed(levels.columns)]
    keys: list[Sequence[Array]] = [*((own,) for own in codes), *combinations(codes, 2)]
    if levels.both_names:
        names, initials = levels.both_names.codes.reshape(2, -1), _starts(levels.both_names, 2).reshape(2, -1)
        start = np.unique(np.append(0, combined(*initials)), return_inverse=True)[1][1:]
        keys += [(names.min(axis=0), names.max(axis=0)), *((start, own) for own in codes)]
    budget = _PAIRS + _PAIRS_PER_ROW * problem.size
    return _candidates(problem, lambda key: within_blocks(combined(*key), budget=budget), keys)


def event_candidates(problem: Problem, levels: Levels) -> Pairs:
    """Each row's next rows by a date or an amount, among the rows that share a block in one or two other columns.

    A block is a range of dates or amounts, or the start of any other value.
    """
    columns = _keyed(levels.columns)
    orders = {at: _ranks(own) for at, own in enumerate(columns) if own.name in ("date", "amount")}
    width = problem.size / _RANGES
    blocks = [
        [np.where(orders[at] > 0, (orders[at] + shift) // width + 1, 0).astype(int) for shift in (0, width / 2)]
        if at in orders
        else [_starts(own, 1), _starts(own, _SMALL_BLOCK)]
        for at, own in enumerate(columns)
    ]
    keys = [
        (parts, order)
        for at, order in orders.items()
        for count in (1, 2)
        for chosen in combinations(blocks[:at] + blocks[at + 1 :], count)
        for parts in product(*chosen)
    ]
    return _candidates(problem, lambda key: _next_rows(combined(*key[0]), key[1]), keys)


def _keyed(columns: Sequence[Kind]) -> list[Kind]:
    return sorted(columns, key=lambda own: -own.entropy)[:_KEYED]


def _starts(column: Kind, length: int) -> Array:
    """A code for the first characters of each row's value."""
    return np.asarray((column.distinct.str.head(length).rank("dense") - 1).to_numpy()[column.codes])


def _ranks(column: Kind) -> Array:
    values = column.values.cast(pl.Float64, strict=False) if column.name == "amount" else column.values
    return np.asarray(values.rank("min").fill_null(0).to_numpy())


def _next_rows(blocks: Array, ranks: Array) -> Pairs:
    order = np.flatnonzero((blocks > 0) & (ranks > 0))
    order = order[np.lexsort((ranks[order], blocks[order]))]
    steps = range(1, _SMALL_BLOCK + 1)
    rows, others = np.concatenate([order[:-step] for step in steps]), np.concatenate([order[step:] for step in steps])
    return Pairs(np.minimum(rows, others), np.maximum(rows, others)).where(blocks[rows] == blocks[others])


def _candidates(problem: Problem, pairs_of: Callable[[Key], Pairs], keys: Sequence[Key]) -> Pairs:
    left = problem.left

    def allowed(pairs: Pairs) -> Pairs:
        return pairs if left is None else pairs.where((pairs.rows < left) & (pairs.others >= left))

    if problem.size**2 <= 2 * _ALL_PAIRS_UP_TO:
        return allowed(Pairs(*np.triu_indices(problem.size, 1)))
    return Pairs.joined(*in_order(lambda key: allowed(pairs_of(key)), keys, problem.threads))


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
