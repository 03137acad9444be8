"""A stand-in for CuPy on NumPy, so that the GPU's own code can be tested without a GPU.

The kernels are plain Python. Here they run one block after another, with one thread in a block.
"""

import builtins
import sys
from types import ModuleType, SimpleNamespace

import numpy as np

from likewise.engine import gpu

_WITH_CUPY = ("tiles", "kernels", "nominees", "products", "plan")


def _atomic_add(array, at, value):
    earlier = array[at]
    array[at] += value
    return earlier


def _jit():
    jit = SimpleNamespace(blockIdx=SimpleNamespace(x=0), threadIdx=SimpleNamespace(x=0), atomic_add=_atomic_add)
    jit.shared_memory = lambda dtype, size: np.full(size, 12345, dtype)
    jit.range = lambda stop, unroll: builtins.range(stop)
    jit.syncthreads, jit.grid = lambda: None, lambda _: jit.blockIdx.x

    def launcher(kernel):
        def launch(grid, block, arguments):
            for jit.blockIdx.x in range(grid[0] * block[0]):
                kernel(*arguments)

        return launch

    jit.rawkernel = lambda: launcher
    return jit


def install(patch):
    """Until `patch` is undone, likewise takes this for CuPy."""
    cupy = ModuleType("cupy")
    cupy.__getattr__ = lambda name: getattr(np, name)
    cupy.__spec__, cupy.asarray, cupy.asnumpy = np.__spec__, np.array, np.array
    pool = SimpleNamespace(free_bytes=lambda: 0, get_limit=lambda: 0, free_all_blocks=lambda: None)
    cupy.get_default_memory_pool = lambda: pool
    cupy.cuda = SimpleNamespace(
        Device=lambda: SimpleNamespace(id=0),
        device=None,
        cublas=None,
        runtime=SimpleNamespace(
            getDeviceProperties=lambda _: {"name": b"NumPy"}, memGetInfo=lambda: (1 << 30, 1 << 30)
        ),
    )
    for name, module in {"cupy": cupy, "cupy.cuda": cupy.cuda, "cupyx": SimpleNamespace(jit=_jit())}.items():
        patch.setitem(sys.modules, name, module)
    for name in _WITH_CUPY:  # they are imported afresh, and forgotten afterwards
        patch.setitem(sys.modules, f"{gpu.__name__}.{name}", None)
        patch.setattr(gpu, name, None, raising=False)
        del sys.modules[f"{gpu.__name__}.{name}"], vars(gpu)[name]
    patch.setattr("likewise.engine.gpu.plan.multiply", lambda left, right, out: np.dot(left, right.T, out=out))
    patch.setattr("likewise.engine.gpu.plan._THREADS", (1,))
    patch.setattr("likewise.engine.gpu.nominees._THREADS", 1)
    patch.setattr("likewise.engine.gpu.nominees._FEWEST_GROUPS", 4)
