"""Numba kernels of several kinds, compared with NumPy."""

import numpy as np
from numba import cuda, float32

TILE = 8


@cuda.jit
def product(a, b, c):
    left, right = cuda.shared.array((TILE, TILE), float32), cuda.shared.array((TILE, TILE), float32)
    (x, y), tx, ty = cuda.grid(2), cuda.threadIdx.x, cuda.threadIdx.y
    total = float32(0)
    for start in range(0, a.shape[1], TILE):
        left[ty, tx], right[ty, tx] = a[y, start + tx], b[start + ty, x]
        cuda.syncthreads()
        for k in range(TILE):
            total += left[ty, k] * right[k, tx]
        cuda.syncthreads()
    c[y, x] = total


@cuda.jit
def histogram(values, counts):
    for i in range(cuda.grid(1), values.size, cuda.gridsize(1)):
        cuda.atomic.add(counts, values[i], 1)


@cuda.jit
def mirror_rows(table):
    grid, column = cuda.cg.this_grid(), cuda.grid(1)
    for row in range(1, table.shape[0]):
        table[row, column] = table[row - 1, table.shape[1] - 1 - column] + 1
        grid.sync()


random = np.random.default_rng(1)
a, b = random.integers(-9, 9, (2, 64, 64)).astype(np.float32)
c = cuda.device_array_like(a)
product[(8, 8), (TILE, TILE)](cuda.to_device(a), cuda.to_device(b), c)
np.testing.assert_array_equal(c.copy_to_host(), a @ b)

values, counts, stream = random.integers(0, 16, 5000), cuda.managed_array(16, np.int32), cuda.stream()
counts[:] = 0
with cuda.mapped(values, stream=stream) as mapped:
    histogram[4, 64, stream](mapped, counts)
    stream.synchronize()
np.testing.assert_array_equal(counts, np.bincount(values))

table = cuda.to_device(np.tile(np.arange(256), (6, 1)))
mirror_rows[8, 32](table)
np.testing.assert_array_equal(table.copy_to_host()[5], np.arange(256)[::-1] + 5)
print("verified")
