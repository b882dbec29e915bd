"""What the tests of the math libraries share."""

import ctypes
from ctypes import byref, c_size_t, c_void_p

import numpy as np
import pytest

runtime = ctypes.CDLL("libcudart.so.12")


def end_context():
    assert runtime.cudaDeviceReset() == 0
    ctypes.CDLL("libcuda.so.1").cuCtxSetCurrent(None)


@pytest.fixture(autouse=True)
def leave_no_context():
    yield
    end_context()


def managed(shape, dtype, contents=0):
    address, size = c_void_p(), int(np.prod(shape)) * np.dtype(dtype).itemsize
    assert runtime.cudaMallocManaged(byref(address), c_size_t(max(size, 1)), 1) == 0
    array = np.frombuffer((ctypes.c_byte * size).from_address(address.value), dtype).reshape(shape)
    array[...] = contents
    return array
