"""Estimate scores from 16-bit copies of the rows, which take a third of the memory."""

from typing import NamedTuple

import numpy as np

from likewise.arrays import Array, starts_of
from likewise.compiled import kernel
from likewise.engine.exact import simd
from likewise.engine.rows import Rows

_SLOTS = 1 << 16  # columns beyond these share slots, the rarest with the rarest
_STEP = 8  # rows are padded with zeros to a multiple of this many entries
_AHEAD = 4  # rows fetched before they are scored


class Compact(NamedTuple):
    """An entry has its slot in the low half, and its value over the row's scale in the high half."""

    starts: Array
    entries: Array
    scales: Array
    mass: Array
    dense: Array


class Screen:
    """The compact copies of two sides."""

    def __init__(self, left: Rows, right: Rows) -> None:
        slots = np.argsort(np.argsort(-right.column_counts))
        slots = np.where(slots < _SLOTS, slots, _SLOTS // 2 + slots % (_SLOTS // 2)).astype(np.int32)
        self._right = _compact(right, slots)
        self._left = self._right if left is right else _compact(left, slots)

    def estimates(self, rows: Array, candidates: Array) -> Array:
        """Estimate each row's scores with its line of `candidates`, which ends at the first -1."""
        estimates = np.zeros(candidates.shape, np.float32)
        _screen(rows, candidates.ravel(), self._left, self._right, estimates)
        return estimates


def _compact(rows: Rows, slots: Array) -> Compact:
    matrix = rows.sparse
    starts = starts_of(-(-np.diff(matrix.indptr) // _STEP) * _STEP)
    entries, scales = simd.aligned_zeros(starts[-1], np.int32), np.empty(len(rows), np.float32)
    compact = Compact(starts, entries, scales, rows.mass.astype(np.float32), rows.dense.astype(np.float32, copy=False))
    _fill(matrix.indptr, matrix.indices, matrix.data, slots, compact)
    return compact


@kernel
def _fill(starts: Array, columns: Array, values: Array, slots: Array, compact: Compact) -> None:
    """Scale each row so that its largest absolute value is 32767."""
    for row in range(len(compact.scales)):
        begin, end = np.uint64(starts[row]), np.uint64(starts[row + 1])
        largest = 0.0
        for entry in range(begin, end):
            largest = max(largest, abs(values[entry]))
        compact.scales[row] = largest / 32767
        factor, shift = 32767 / largest if largest else 0.0, np.uint64(compact.starts[row]) - begin
        for entry in range(begin, end):
            value = np.int32(np.rint(values[entry] * factor))
            compact.entries[entry + shift] = value << 16 | slots[np.uint32(columns[entry])]


@kernel
def _screen(rows: Array, candidates: Array, left: Compact, right: Compact, estimates: Array) -> None:
    """`scattered` holds the current left row by slot, and is zero between rows."""
    scattered, entries, last, width = np.zeros(_SLOTS, np.int16), right.entries, len(candidates) - 1, estimates.shape[1]
    for line, row in enumerate(rows):
        for entry in range(np.uint64(left.starts[row]), np.uint64(left.starts[row + 1])):
            slot, value = np.uint16(left.entries[entry]), left.entries[entry] >> 16
            scattered[slot] = value if abs(value) > abs(scattered[slot]) else scattered[slot]
        for at in range(line * width, (line + 1) * width):
            if candidates[np.uint64(at)] < 0:
                break
            later = candidates[np.uint64(min(at + 3 * _AHEAD, last))]
            soon = np.uint32(max(candidates[np.uint64(min(at + _AHEAD, last))], 0))
            simd.prefetch(right.starts, later)
            simd.prefetch(right.scales, later)
            simd.prefetch(right.mass, later)
            for entry in range(right.starts[soon], right.starts[soon + np.uint32(1)] + _STEP, 16):
                simd.prefetch(entries, entry)
            other, total, dense_total = np.uint32(candidates[np.uint64(at)]), 0, np.float32(0)
            # Written so that it is unrolled but not vectorised: gathers are slower than plain loads.
            place, end = np.uint64(right.starts[other]), np.uint64(right.starts[other + np.uint32(1)])
            while place < end:
                for step in range(_STEP):
                    whole = np.int64(entries[place + np.uint64(step)])  # the slot moves the value by under 1
                    total += scattered[np.uint16(whole)] * whole
                place += np.uint64(_STEP)
            for column in range(left.dense.shape[1]):
                dense_total += left.dense[row, column] * right.dense[other, column]
            product = np.float32(total >> 16) * left.scales[row] * right.scales[other] + dense_total
            estimates[line, at - line * width] = product / max(left.mass[row], right.mass[other])
        for entry in range(np.uint64(left.starts[row]), np.uint64(left.starts[row + 1])):
            scattered[np.uint16(left.entries[entry])] = 0
