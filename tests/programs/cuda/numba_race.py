"""A kernel that lacks a barrier."""

import numpy as np
from numba import cuda, int32


@cuda.jit(lineinfo=True)
def reverse(values):
    staged, i = cuda.shared.array(64, int32), cuda.threadIdx.x
    staged[i] = values[i]  # races
    values[i] = staged[63 - i]  # races


reverse[1, 64](cuda.to_device(np.arange(64, dtype=np.int32)))
cuda.synchronize()
