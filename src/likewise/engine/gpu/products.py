"""The product of two float16 matrices, by cuBLAS."""

import numpy as np
from cupy.cuda import cublas, device, runtime

from likewise.engine.gpu.tiles import DeviceArray

_ONLY_FLOAT32_SUMS = 16  # CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION
_ONE, _ZERO = np.ones(1, np.float32), np.zeros(1, np.float32)


def multiply(left: DeviceArray, right: DeviceArray, out: DeviceArray) -> None:
    """Write left · rightᵀ into `out`. All three are C-ordered.

    The bounds need every sum to be in float32. `cupy.dot` would let cuBLAS add up parts of one in float16.
    """
    handle, half, width = device.get_cublas_handle(), runtime.CUDA_R_16F, left.shape[1]
    earlier = cublas.getMathMode(handle)
    cublas.setMathMode(handle, _ONLY_FLOAT32_SUMS)
    try:
        # cuBLAS reads by columns, so it is asked for the transpose.
        cublas.gemmEx(
            handle, cublas.CUBLAS_OP_T, cublas.CUBLAS_OP_N, len(right), len(left), width,
            _ONE.ctypes.data, right.data.ptr, half, width, left.data.ptr, half, width,
            _ZERO.ctypes.data, out.data.ptr, half, len(right), cublas.CUBLAS_COMPUTE_32F, cublas.CUBLAS_GEMM_DEFAULT,
        )  # fmt: skip
    finally:
        cublas.setMathMode(handle, earlier)
