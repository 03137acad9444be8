"""Min-heaps for kernels, one in each row of an array, and locks by which threads share them."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from likewise.arrays import Array
from likewise.compiled import inner

_SORTED_UP_TO = 128


@inner
def replace_least(heaps: Array, row: int, value: float | np.float32) -> None:
    """Replace a row's least by a larger value. A short heap is kept sorted, which takes no unpredictable branch."""
    k, own, at = heaps.shape[1], np.uint32(row), 0
    if k <= _SORTED_UP_TO:
        for place in range(k - 1):
            here, following = heaps[own, np.uint64(place)], heaps[own, np.uint64(place + 1)]
            here = here if here > value else value
            heaps[own, np.uint64(place)] = here if here < following else following
        heaps[own, k - 1] = max(heaps[own, k - 1], value)
        return
    while 2 * at + 1 < k:
        child = 2 * at + 1
        child += child + 1 < k and heaps[own, child + 1] < heaps[own, child]
        if heaps[own, child] >= value:
            break
        heaps[own, at], at = heaps[own, child], child
    heaps[own, at] = value


def _place(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.gep(context.make_array(signature.args[0])(context, builder, arguments[0]).data, [arguments[1]])


@intrinsic
def try_lock(typing: Any, locks: Any, row: Any) -> Any:
    """Set a byte to 1 in one atomic step, and say whether it was 0."""

    def build(context: Any, builder: Any, *call: Any) -> Any:
        before = builder.atomic_rmw(
            "xchg", _place(context, builder, *call), context.get_constant(types.uint8, 1), "acquire"
        )
        return builder.icmp_unsigned("==", before, before.type(0))

    return types.boolean(locks, types.int64), build


@intrinsic
def unlock(typing: Any, locks: Any, row: Any) -> Any:
    """Set the byte to 0, once all earlier writes can be seen."""

    def build(context: Any, builder: Any, *call: Any) -> None:
        builder.store_atomic(context.get_constant(types.uint8, 0), _place(context, builder, *call), "release", 1)

    return types.void(locks, types.int64), build
