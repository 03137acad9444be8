"""The entries of rows that a pruned search follows, by row and by column.

Columns are ordered from rare to common, in bands. An entry's *suffix norm* is its row's norm from the entry's band on.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from likewise.arrays import Array, concatenated, row_blocks, starts_of
from likewise.compiled import inner, kernel
from likewise.engine.exact.candidates import PairSearch
from likewise.engine.rows import Rows
from likewise.parallel import in_order, thread_count

_BANDS = 128
# In one record, so that a short run of postings takes one read from memory. `index` is a column, or in postings a row.
_ENTRY = np.dtype([("index", np.uint32), ("value", np.float32), ("norm", np.float32)])
_BY_LEVEL = np.dtype([*_ENTRY.descr, ("column", np.uint32)])
_ENTRIES_PER_THREAD = 1 << 16


class Entries(NamedTuple):
    """Values and suffix norms are divided by the root of the row's mass. Norms are rounded up."""

    starts: Array
    entries: Array


def bands_of(search: PairSearch) -> Array:
    """Each column's band, from 0 for the commonest. Those that can add to no score get _BANDS."""
    left, right = search.left.column_counts, search.right.column_counts
    counts = (left + right) * ((left > 0) & (right > (search.left is search.right)))
    order = np.argsort(-counts, kind="stable")
    bands = np.empty(len(counts), np.uint8)
    bands[order] = (np.cumsum(counts[order]) - counts[order]) * _BANDS // max(counts.sum(), 1)
    return np.where(counts > 0, bands, _BANDS).astype(np.uint8)


def prefixes(rows: Rows, bands: Array, least: float, threads: int | None) -> Entries:
    """By row, the entries whose suffix norms are at least `least`."""
    matrix, roots, lengths = rows.sparse, 1 / np.sqrt(rows.mass), np.empty(len(rows), np.int64)

    def of_block(block: slice) -> Array:
        starts = matrix.indptr[block.start : block.stop + 1]
        room = np.empty(starts[-1] - starts[0] + 1, _ENTRY)
        return room[: _prefixes(starts, matrix.indices, matrix.data, roots[block], bands, least, room, lengths[block])]

    entries = concatenated([part.view(np.uint8) for part in in_order(of_block, row_blocks(matrix), threads)], threads)
    return Entries(starts_of(lengths), entries.view(_ENTRY))


@kernel
def _prefixes(
    starts: Array, columns: Array, values: Array, roots: Array, bands: Array, least: float, kept: Array, lengths: Array
) -> int:
    """Returns how many entries were kept. Writing first and counting after avoids a branch."""
    squares, count = np.empty(_BANDS + 1), np.uint64(0)
    for row in range(len(lengths)):
        begin, end, before, total = np.uint64(starts[row]), np.uint64(starts[row + 1]), count, 0.0
        for band in range(_BANDS + 1):
            squares[band] = 0
        for entry in range(begin, end):
            squares[bands[np.uint32(columns[entry])]] += values[entry] * values[entry]
        for band in range(_BANDS):
            squares[band] = total = total + squares[band]
        squares[_BANDS], root = -1, roots[row] * (1 + 1e-6)
        for entry in range(begin, end):
            square = squares[bands[np.uint32(columns[entry])]] * root * root
            own = kept[count]
            own.index, own.value, own.norm = columns[entry], values[entry] * roots[row], square
            count += np.uint64(square >= least * least)
        for entry in range(before, count):
            kept[entry].norm = np.sqrt(np.float64(kept[entry].norm))
        lengths[row] = count - before
    return np.int64(count)  # type: ignore[return-value]


def postings(by_row: Entries, width: int, threads: int | None) -> Entries:
    """The same entries by column, each column's by falling norm. Their norms are rounded up to one of 255 steps."""
    entries = by_row.entries
    step = max(float(entries["norm"].max(initial=0)), 1e-30) / 254
    by_column = Entries(starts_of(np.bincount(entries["index"], minlength=width)), np.empty_like(entries))
    parts = min(thread_count(threads), len(entries) // _ENTRIES_PER_THREAD + 1)
    cuts = np.searchsorted(by_column.starts, np.arange(1, parts) * len(entries) // parts)

    def place(columns: tuple[int, int]) -> None:
        room = np.empty(by_column.starts[columns[1]] - by_column.starts[columns[0]], _BY_LEVEL)
        _place(by_row.starts, entries, *columns, step, room, by_column.starts.copy(), by_column.entries)

    list(in_order(place, list(pairwise([0, *cuts.tolist(), width])), threads))
    return by_column


@kernel
def _place(
    starts: Array, entries: Array, first: int, stop: int, step: float, by_level: Array, next_free: Array, placed: Array
) -> None:
    """Two counting sorts of the entries in some columns: by level, and then by column, whose `next_free` is given."""
    level_free, width = np.zeros(257, np.int64), np.uint32(stop - first)
    for at in range(len(entries)):
        level_free[_level(entries[at].norm, step) + 1] += np.uint32(entries[at].index - first) < width
    for level in range(256):
        level_free[level + 1] += level_free[level]
    for row in range(len(starts) - 1):
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            if np.uint32(entries[at].index - first) < width:
                level = _level(entries[at].norm, step)
                own = by_level[level_free[level]]
                own.column, own.index, own.value, own.norm = (
                    entries[at].index,
                    row,
                    entries[at].value,
                    (255 - level) * step,
                )
                level_free[level] += 1
    for at in range(len(by_level)):
        own, given = placed[next_free[by_level[at].column]], by_level[at]
        next_free[given.column] += 1
        own.index, own.value, own.norm = given.index, given.value, given.norm


@inner
def _level(norm: np.float32, step: float) -> int:
    return 255 - int(np.ceil(norm / np.float32(step) + np.float32(1e-3)))
