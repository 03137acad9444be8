"""Min-heaps for kernels, one in each row of an array."""

import numpy as np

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
