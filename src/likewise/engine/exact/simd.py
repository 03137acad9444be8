"""A 64-lane vector type for kernels.

numba's own vectoriser keeps running sums in memory. These values stay in registers, and LLVM splits
them into whatever the processor has: AVX-512, AVX2, SSE or NEON.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from likewise.arrays import Array

LANES = 64
PANEL = 2 * LANES


class Vector(types.Type):
    """LANES values of float32, uint16 or uint8."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(manager.lookup(vector.dtype).get_value_type(), LANES))


_FLOATS = Vector(types.float32)
_LLVM_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_LLVM_INTS = ir.VectorType(ir.IntType(32), LANES)


def aligned_zeros(size: int, dtype: type) -> Array:
    """Zeros that begin on a cache line, so that no vector straddles two."""
    room: Array = np.zeros(size + 64, dtype)
    skip = -room.ctypes.data % 64 // room.itemsize
    return room[skip : skip + size]


def _emit(build: Callable[..., Any]) -> Callable[..., Any]:
    return lambda context, builder, signature, arguments: build(builder, *arguments)


def _address(context: Any, builder: Any, array_type: Any, array: Any, row: Any) -> Any:
    first = context.make_array(array_type)(context, builder, array).data
    vector = context.get_value_type(Vector(array_type.dtype))
    return builder.bitcast(builder.gep(first, [builder.mul(row, row.type(LANES))]), vector.as_pointer())


@intrinsic
def load(typing: Any, array: Any, row: Any) -> Any:
    """Row `row` of a flat array whose rows have LANES values."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=1)

    return Vector(array.dtype)(array, types.int64), build


@intrinsic
def load_panel(typing: Any, table: Any, row: Any) -> Any:
    """Two vectors for one row of a table. Of uint16, they are a row of LANES values, and their low bytes times 256."""
    vector = Vector(table.dtype)

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, row = arguments
        rows = [builder.add(builder.add(row, row), row.type(half)) for half in (0, 1)] if vector == _FLOATS else [row]
        loaded = [builder.load(_address(context, builder, table, array, own), align=2) for own in rows]
        second = loaded[1] if vector == _FLOATS else builder.shl(loaded[0], loaded[0].type([8] * LANES))
        return context.make_tuple(builder, signature.return_type, [loaded[0], second])

    return types.UniTuple(vector, 2)(table, types.int64), build


@intrinsic
def store(typing: Any, array: Any, row: Any, vector: Any) -> Any:
    """The reverse of `load`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, *arguments[:2]), align=2)

    return types.void(array, types.int64, Vector(array.dtype)), build


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Prefetch an element into the cache. The index may be out of bounds."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])
        pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.bitcast(address, pointer), number(0), number(3), number(1)])  # read, keep, data

    return types.void(array, types.int64), build


def spread(builder: Any, value: Any, count: int) -> Any:
    """Emit a vector with `count` copies of a value."""
    first = builder.insert_element(ir.VectorType(value.type, count)(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), count)(None))


@intrinsic
def broadcast(typing: Any, scalar: Any) -> Any:
    """One value in every lane."""
    return Vector(scalar)(scalar), _emit(lambda builder, value: spread(builder, value, LANES))


@intrinsic
def multiply_add(typing: Any, first: Any, second: Any, total: Any) -> Any:
    """first · second + total. A uint16 product is divided by 65536 and rounded down, and the sum stops at 65535."""

    def floats(builder: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(_LLVM_FLOATS, [_LLVM_FLOATS] * 3)
        fused = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{LANES}f32")
        return builder.call(fused, arguments)

    return total(total, total, total), _emit(floats if total == _FLOATS else _multiply_add_whole)


def _multiply_add_whole(builder: Any, first: Any, second: Any, total: Any) -> Any:
    product = builder.mul(builder.zext(first, _LLVM_INTS), builder.zext(second, _LLVM_INTS))
    kind = ir.FunctionType(total.type, [total.type] * 2)
    add = cgutils.get_or_insert_function(builder.module, kind, f"llvm.uadd.sat.v{LANES}i16")
    return builder.call(add, [total, builder.trunc(builder.lshr(product, _LLVM_INTS([16] * LANES)), total.type)])


@intrinsic
def as_floats(typing: Any, vector: Any) -> Any:
    """The same values in float32."""
    return _FLOATS(vector), _emit(lambda builder, a: a if vector == _FLOATS else builder.uitofp(a, _LLVM_FLOATS))


@intrinsic
def minimum(typing: Any, first: Any, second: Any) -> Any:
    """The lower value in each lane."""
    return _FLOATS(_FLOATS, _FLOATS), _emit(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))


@intrinsic
def at_least(typing: Any, first: Any, second: Any) -> Any:
    """A bit for each lane: whether first >= second."""
    build = _emit(lambda builder, a, b: builder.bitcast(builder.fcmp_ordered(">=", a, b), ir.IntType(LANES)))
    return types.int64(_FLOATS, _FLOATS), build


@intrinsic
def may_reach(typing: Any, sums: Any, factors: Any, slack: Any, least: Any, other_least: Any) -> Any:
    """Whether `multiply_add(sums, factors, slack)` meets either least value in any lane. For float32, always."""

    def build(builder: Any, sums: Any, factors: Any, slack: Any, first: Any, second: Any) -> Any:
        least = builder.select(builder.icmp_unsigned("<", first, second), first, second)
        met = builder.icmp_unsigned(">=", _multiply_add_whole(builder, sums, factors, slack), least)
        return builder.icmp_unsigned("!=", builder.bitcast(met, ir.IntType(LANES)), ir.IntType(LANES)(0))

    always = _emit(lambda *_: ir.IntType(1)(1))
    return types.boolean(sums, factors, slack, least, other_least), always if sums == _FLOATS else _emit(build)


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set."""
    return types.int64(types.int64), _emit(lambda builder, a: builder.cttz(a, ir.IntType(1)(0)))


def _define(operation: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, first: Any, second: Any) -> Any:
        return _FLOATS(_FLOATS, _FLOATS), _emit(lambda builder, a, b: getattr(builder, instruction)(a, b))

    @overload(operation, strict=False)
    def choose(first: Any, second: Any) -> Any:
        return (lambda first, second: apply(first, second)) if first == second == _FLOATS else None


_define(operator.add, "fadd")
_define(operator.mul, "fmul")
