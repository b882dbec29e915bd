"""What the tests of cuBLAS and cuBLASLt share. Their numbers are small integers, so most results are exact."""

import ctypes
from ctypes import byref, c_int64, c_size_t, c_void_p

import numpy as np
from libraries import runtime

INVALID_VALUE, NOT_SUPPORTED = 7, 15
N, T, C = range(3)
TYPES = {"S": "f4", "D": "f8", "C": "c8", "Z": "c16"}
# NumPy has no bfloat16, so its bits are kept as u2.
CODES = {"f4": 0, "f8": 1, "f2": 2, "i1": 3, "c8": 4, "c16": 5, "i4": 10, "u2": 14}
COMPUTE = {"f2": 64, "f4": 68, "c8": 68, "f8": 70, "c16": 70, "i4": 72}

cublas, lt = ctypes.CDLL("libcublas.so.12"), ctypes.CDLL("libcublasLt.so.12")
rng = np.random.default_rng(0)


class Device:
    """A handle, and copies on the device of the arrays that calls are given."""

    def __init__(self):
        self.handle, self.copies = c_void_p(), {}
        assert cublas.cublasCreate_v2(byref(self.handle)) == 0

    def address(self, array):
        if id(array) not in self.copies:
            address = c_void_p()
            assert runtime.cudaMalloc(byref(address), c_size_t(max(array.nbytes, 1))) == 0
            assert runtime.cudaMemcpy(address, array.ctypes, c_size_t(array.nbytes), 1) == 0
            self.copies[id(array)] = array, address
        return self.copies[id(array)][1]

    def argument(self, value):
        """A list is an array of pointers, and a scalar or an array of no dimensions stays on the host."""
        if isinstance(value, list):
            return self.address(np.array([self.address(array).value for array in value], "u8"))
        if isinstance(value, np.ndarray | np.generic):
            return self.address(value) if value.ndim else np.asarray(value).ctypes
        return c_int64(value) if isinstance(value, int) else value

    def start(self, name, *arguments):
        function = getattr(lt if name.startswith("Lt") else cublas, f"cublas{name}")
        return function(self.handle, *map(self.argument, arguments))

    def finish(self):
        """Waits, and brings the arrays back."""
        assert runtime.cudaDeviceSynchronize() == 0
        for array, address in self.copies.values():
            assert runtime.cudaMemcpy(array.ctypes, address, c_size_t(array.nbytes), 2) == 0
            assert runtime.cudaFree(address) == 0
        self.copies.clear()

    def status(self, name, *arguments):
        status = self.start(name, *arguments)
        self.finish()
        return status

    def __call__(self, name, *arguments):
        assert self.status(name, *arguments) == 0, name


def draw(dtype, *shape):
    """In the order of columns."""
    x = rng.integers(-3, 4, shape) + (1j * rng.integers(-3, 4, shape) if np.dtype(dtype).kind == "c" else 0)
    return np.array(x, dtype, order="F")


def scalar(dtype, value):
    return np.dtype(dtype).type(value if np.dtype(dtype).kind == "c" else value.real)


def narrow(x, dtype):
    if dtype != "u2":
        return np.array(x, dtype, order="F")
    bits = np.array(x, "f4", order="F").view("u4")
    return np.array((bits + 0x7FFF + (bits >> 16 & 1)) >> 16, "u2", order="F")


def widen(x):
    return (x.astype("u4") << 16).view("f4") if x.dtype == "u2" else x


def op(code, x):
    return [x, x.T, x.conj().T][code]


def padded(x, rows=2):
    """A matrix with rows of 77 below it, and its leading dimension."""
    return np.asfortranarray(np.vstack([x, np.full((rows, x.shape[1]), 77, x.dtype)])), len(x) + rows


def spread(x, increment):
    """A vector with 77 between its elements, and its increment."""
    memory = np.full((len(x) - 1) * abs(increment) + 1, 77, x.dtype)
    memory[::increment] = x
    return memory, increment


def same(got, expected):
    np.testing.assert_array_equal(got, expected)


def near(got, expected, epsilons=50):
    np.testing.assert_allclose(got, expected, rtol=0, atol=epsilons * np.finfo(got.dtype).eps * np.abs(expected).max())
