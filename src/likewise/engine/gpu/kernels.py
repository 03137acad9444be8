"""The GPU's kernels. CuPy compiles them from Python on first use, and keeps them in its cache."""

import warnings
from functools import cache
from typing import Any

import cupy
from cupyx import jit

from likewise.engine.gpu.tiles import COMMON_SCALE, RARE_SCALE, DeviceArray

CELLS = 32  # of one row of a tile, for each thread: one for each bit of a mask
_COMMON_UNIT, _RARE_UNIT = COMMON_SCALE**-2, RARE_SCALE**-2
_HALVINGS = 12


def _kernel(function: Any) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)  # CuPy calls its compiler experimental
        return jit.rawkernel()(function)


@cache
def nominating(threads: int) -> Any:
    """The kernel for tiles of `threads` × CELLS right rows. Each block takes one left row."""
    size, lanes = threads * CELLS, min(threads, 8)

    def nominate(
        products: DeviceArray, starts: DeviceArray, columns: DeviceArray, values: DeviceArray,
        posting_starts: DeviceArray, posting_rows: DeviceArray, posting_values: DeviceArray,
        first: int, other_first: int, other_stop: int, self_join: bool, seeders: int, relative: float, absolute: float,
        scales: DeviceArray, thresholds: DeviceArray, cuts: DeviceArray,
        other_scales: DeviceArray, other_thresholds: DeviceArray, other_cuts: DeviceArray,
        pairs: DeviceArray, bounds: DeviceArray, count: DeviceArray,
    ) -> None:  # fmt: skip
        """Append each pair whose upper bound meets either row's threshold. No estimate under both `cuts` does.

        With `seeders`, that many threads each offer only their best cell. `count` may pass the room in `pairs`.
        """
        sums = jit.shared_memory(cupy.int32, size)
        place, thread = cupy.int32(jit.blockIdx.x), cupy.int32(jit.threadIdx.x)
        row, line = first + place, place * size
        for cell in jit.range(CELLS, unroll=True):
            sums[cell * threads + thread] = 0
        jit.syncthreads()
        for entry in range(starts[place] + thread // lanes, starts[place + 1], threads // lanes):
            column, value = columns[entry], values[entry]
            for posting in range(posting_starts[column] + thread % lanes, posting_starts[column + 1], lanes):
                jit.atomic_add(sums, posting_rows[posting], cupy.int32(cupy.ceil(value * posting_values[posting])))
        jit.syncthreads()

        # This loop has no branch, so that its loads overlap.
        cut, passing, best, best_cell = cuts[row], cupy.uint32(0), -2.0, 0
        for cell in jit.range(CELLS, unroll=True):
            at = cell * threads + thread
            estimate = cupy.float32(products[line + at]) * _COMMON_UNIT + cupy.float32(sums[at]) * _RARE_UNIT
            passing |= cupy.uint32(estimate >= cupy.fmin(cut, other_cuts[other_first + at])) << cupy.uint32(cell)
            best_cell = cell if estimate > best else best_cell
            best = cupy.fmax(best, estimate)
        if seeders > 0:
            passing &= cupy.uint32(thread < seeders) << cupy.uint32(best_cell)

        at = thread
        while passing > 0:
            other = other_first + at
            if (
                (passing & 1) > 0
                and other < other_stop
                and (not self_join or other > row or (seeders > 0 and other < row))
            ):
                estimate = cupy.float32(products[line + at]) * _COMMON_UNIT + cupy.float32(sums[at]) * _RARE_UNIT
                scale = scales[row, 0] * other_scales[other, 0] / cupy.fmax(scales[row, 1], other_scales[other, 1])
                error = estimate * relative + absolute
                high = (estimate + error) * scale
                if high > 0 and high >= cupy.fmin(thresholds[row], other_thresholds[other]):
                    slot = jit.atomic_add(count, 0, cupy.uint64(1))
                    if slot < cupy.uint64(pairs.shape[1]):
                        pairs[0, slot], pairs[1, slot] = row, other
                        bounds[0, slot], bounds[1, slot] = (estimate - error) * scale, high
            passing >>= cupy.uint32(1)
            at += threads

    return _kernel(nominate)


def _raise_floors(maxima: DeviceArray, k: int, floors: DeviceArray) -> None:
    """Raise each row's floor towards the k-th largest in its column of `maxima`, by halving. It never passes that."""
    row = cupy.int32(jit.grid(1))
    if row < floors.size:
        low, high, above = floors[row], floors[row], 0
        for group in range(cupy.int32(maxima.shape[0])):
            above += cupy.int32(maxima[group, row] > low * 1.001)
            high = cupy.fmax(high, maxima[group, row])
        if above >= k:
            for _ in range(_HALVINGS):
                middle, above = (low + high) / 2, 0
                for group in range(cupy.int32(maxima.shape[0])):
                    above += cupy.int32(maxima[group, row] >= middle)
                if above >= k:
                    low = middle
                else:
                    high = middle
            floors[row] = low


raise_floors = _kernel(_raise_floors)  # CuPy warns of a decorator that it does not know
