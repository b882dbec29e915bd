"""A small network, a graph replayed by the JIT, and a product on the tensor cores, compared with NumPy."""

import numpy as np
from tinygrad import Device, Tensor, TinyJit

assert Device.DEFAULT == "CUDA"
random = np.random.default_rng(2)
first, second = (random.normal(size=shape).astype(np.float32) for shape in [(32, 48), (48, 10)])
weights = [Tensor(array).realize() for array in (first, second)]


@TinyJit
def classify(x):
    return ((x @ weights[0]).relu() @ weights[1]).softmax().realize()


for _ in range(4):
    x = random.normal(size=(16, 32)).astype(np.float32) / 8
    scores = np.exp(np.maximum(x.astype(float) @ first, 0) @ second)
    expected = scores / scores.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(classify(Tensor(x).realize()).numpy(), expected, rtol=1e-4)

a, b = random.integers(-4, 4, (2, 64, 64)).astype(np.float16)
np.testing.assert_array_equal((Tensor(a) @ Tensor(b)).numpy(), a @ b)
print("verified")
