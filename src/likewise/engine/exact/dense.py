"""The products of a panel's dense parts with those of many right rows.

x86 multiplies pairs of 16-bit numbers and adds them up twice as fast as it does floats, so there the rows are rounded
to 16 bits. Elsewhere BLAS multiplies them as they are.
"""

from copy import copy
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from likewise.arrays import Array, reciprocal
from likewise.compiled import kernel
from likewise.engine.exact import simd
from likewise.engine.exact.simd import PANEL

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
# The instruction, the sums in one register, and the right rows and registers of a block. A block fills the registers.
_SHAPES = {"+avx512bw": ("avx512.pmaddw.d.512", 16, 6, 4), "+avx2": ("avx2.pmadd.wd", 8, 6, 2)}
_SHAPE = next((shape for feature, shape in _SHAPES.items() if feature in _FEATURES), None)
_INSTRUCTION, _SUMS, _ROWS, _REGISTERS = _SHAPE or ("", 1, 1, 1)
USES_BLAS = _SHAPE is None
_BLOCK_LANES = _SUMS * _REGISTERS
_LENGTH = 32767  # of a rounded row, so that a sum fits 32 bits
_ROWS_AT_ONCE = 4096
DENSE_CYCLES = 0.022  # of the processor, for each dense column of a pair


class DenseProducts:
    """Holds the right rows in the form that is multiplied."""

    def __init__(self, left: Array, right: Array) -> None:
        self._left, self._is_rounded = left, right.shape[1] > 0 and not USES_BLAS
        if self._is_rounded:
            self._right, self._scales = _rounded(right, len(right) + _ROWS)
            # Rounding moves a row by √columns / 2 at most, and a product by that times the other row's length.
            moved = np.sqrt(right.shape[1]) / 2 + 1
            self._error = (2 * _LENGTH + moved) * moved * self._scales.max()
        else:
            self._right = right.astype(np.float32, copy=False)

    def between(self, left: Array, chosen: Array) -> "DenseProducts":
        """The products of other left rows with the chosen right rows, which need not be rounded again."""
        part = copy(self)
        padded = np.append(chosen, np.zeros(8, chosen.dtype))  # the kernel reads whole blocks of rows
        part._left, part._right = left, self._right.take(padded, axis=0)
        if self._is_rounded:
            part._scales = self._scales[padded]
        return part

    def panel(self, start: int, stop: int, errors: Array) -> tuple[Array, Array]:
        """Some left rows, laid out for `multiply`. `errors` gets the most that each one's products may be off."""
        if not self._is_rounded:
            table = np.zeros((self._left.shape[1], PANEL), np.float32)
            table[:, : stop - start] = self._left[start:stop].T
            return table, errors
        pairs, scales = _rounded(self._left[start:stop], PANEL)
        errors[:] = scales * self._error
        table = simd.aligned_zeros(pairs.size, np.int32)
        table[:] = pairs.reshape(-1, _BLOCK_LANES, pairs.shape[1]).transpose(0, 2, 1).ravel()
        return table, scales

    def multiply(self, panel: tuple[Array, Array], begin: int, end: int, tile: Array) -> None:
        """Write a row of products for each of these right rows into `tile`, which has room for a multiple of 6."""
        if self._is_rounded:
            _multiply(*panel, self._right, self._scales, begin, end, tile)
        else:
            np.matmul(self._right[begin:end], panel[0], out=tile.reshape(-1, PANEL)[: end - begin])


def _rounded(rows: Array, size: int) -> tuple[Array, Array]:
    """The rows as pairs of 16-bit numbers, padded with zeros to `size` rows; and the scale of each."""
    whole, scales = np.zeros((size, rows.shape[1] + rows.shape[1] % 2), np.int16), np.zeros(size, np.float32)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[start : start + _ROWS_AT_ONCE]
        own, steps = slice(start, start + len(some)), np.sqrt(np.einsum("ij,ij->i", some, some, dtype=float)) / _LENGTH
        scales[own], whole[own, : rows.shape[1]] = steps, np.rint(some * reciprocal(steps)[:, None])
    return whole.view(np.int32), scales


@kernel
def _multiply(
    table: Array, scales: Array, right: Array, right_scales: Array, begin: int, end: int, tile: Array
) -> None:
    """`right` has `_ROWS` spare rows at its end."""
    for lane in range(0, PANEL, _BLOCK_LANES):
        for row in range(begin, end, _ROWS):
            _block(table, scales, right, right_scales, tile, lane, row, (row - begin) * PANEL + lane)


@intrinsic
def _block(
    typing: Any, table: Any, scales: Any, right: Any, right_scales: Any, tile: Any, lane: Any, row: Any, cell: Any
) -> Any:
    """The products of `_BLOCK_LANES` lanes from `lane` on with `_ROWS` right rows. They go to the tile from `cell`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        arrays = [
            context.make_array(kind)(context, builder, own)
            for kind, own in zip(signature.args[:5], arguments, strict=False)
        ]
        (table, scales, right, right_scales, tile), (lane, row, cell) = (own.data for own in arrays), arguments[5:]
        sums, floats = ir.VectorType(ir.IntType(32), _SUMS), ir.VectorType(ir.FloatType(), _SUMS)
        halves, pairs = ir.VectorType(ir.IntType(16), 2 * _SUMS), builder.extract_value(arrays[2].shape, 1)
        multiply = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(sums, [halves] * 2), f"llvm.x86.{_INSTRUCTION}"
        )

        def at(data: Any, place: Any, more: int, kind: Any) -> Any:
            return builder.bitcast(builder.gep(data, [builder.add(place, place.type(more))]), kind.as_pointer())

        totals = [[cgutils.alloca_once_value(builder, sums(None)) for _ in range(_REGISTERS)] for _ in range(_ROWS)]
        with cgutils.for_range(builder, pairs) as loop:
            column = builder.add(builder.mul(lane, pairs), builder.mul(loop.index, lane.type(_BLOCK_LANES)))
            lanes = [builder.load(at(table, column, part * _SUMS, halves), align=4) for part in range(_REGISTERS)]
            for number, own in enumerate(totals):
                place = builder.add(builder.mul(builder.add(row, row.type(number)), pairs), loop.index)
                pair = builder.bitcast(simd.spread(builder, builder.load(builder.gep(right, [place])), _SUMS), halves)
                for total, part in zip(own, lanes, strict=True):
                    builder.store(builder.add(builder.load(total), builder.call(multiply, [part, pair])), total)
        for number, own in enumerate(totals):
            scale = simd.spread(builder, builder.load(at(right_scales, row, number, ir.FloatType())), _SUMS)
            for part, total in enumerate(own):
                factors = builder.fmul(scale, builder.load(at(scales, lane, part * _SUMS, floats), align=4))
                product = builder.fmul(builder.sitofp(builder.load(total), floats), factors)
                builder.store(product, at(tile, cell, number * PANEL + part * _SUMS, floats), align=4)

    return types.void(table, scales, right, right_scales, tile, types.int64, types.int64, types.int64), build
