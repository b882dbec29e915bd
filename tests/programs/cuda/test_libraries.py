"""cuFFT against NumPy, and cuRAND against its distributions."""

import ctypes
from ctypes import byref, c_float, c_int, c_size_t, c_void_p

import numpy as np
import pytest

R2C, C2R, C2C, D2Z, Z2D, Z2Z = 0x2A, 0x2C, 0x29, 0x6A, 0x6C, 0x69
runtime, fft, rand = map(ctypes.CDLL, ["libcudart.so.12", "libcufft.so.11", "libcurand.so.10"])


@pytest.fixture(autouse=True)
def leave_no_context():
    yield
    assert runtime.cudaDeviceReset() == 0
    ctypes.CDLL("libcuda.so.1").cuCtxSetCurrent(None)


def managed(shape, dtype, contents=0):
    address, size = c_void_p(), int(np.prod(shape)) * np.dtype(dtype).itemsize
    assert runtime.cudaMallocManaged(byref(address), c_size_t(size), 1) == 0
    array = np.frombuffer((ctypes.c_byte * size).from_address(address.value), dtype).reshape(shape)
    array[...] = contents
    return array


def transform(kind, name, sizes, source, target, *direction, layout=(None, 1, 0, None, 1, 0), batch=1):
    plan = c_int()
    assert fft.cufftPlanMany(byref(plan), len(sizes), (c_int * len(sizes))(*sizes), *layout, kind, batch) == 0
    assert getattr(fft, f"cufftExec{name}")(plan, source.ctypes, target.ctypes, *direction) == 0
    assert runtime.cudaDeviceSynchronize() == fft.cufftDestroy(plan) == 0
    return target


def assert_near(got, expected, tolerance):
    np.testing.assert_allclose(got, expected, rtol=0, atol=tolerance * abs(expected).max())


@pytest.mark.parametrize("sizes", [(1,), (15,), (6, 1), (1, 64, 256), (3, 7, 5), (20, 33, 130)])
def test_real_transforms_and_back(sizes):
    x = np.random.default_rng(3).normal(size=sizes)
    expected = np.fft.rfftn(x)
    for real, complex_, forward, inverse, tolerance in [
        ("f4", "c8", (R2C, "R2C"), (C2R, "C2R"), 1e-6),
        ("f8", "c16", (D2Z, "D2Z"), (Z2D, "Z2D"), 1e-14),
    ]:
        spectrum = transform(*forward, sizes, managed(sizes, real, x), managed(expected.shape, complex_))
        assert_near(spectrum, expected, tolerance)
        assert_near(transform(*inverse, sizes, spectrum, managed(sizes, real)), x * x.size, tolerance)


def test_a_real_transform_in_place_has_padded_rows():
    x, padded = np.random.default_rng(4).normal(size=(2, 5, 6)), managed((2, 5, 8), "f8")
    padded[..., :6] = x
    assert_near(transform(D2Z, "D2Z", (5, 6), padded, padded, batch=2).view("c16"), np.fft.rfft2(x), 1e-14)


def test_strides_transform_the_columns_of_a_table():
    x = np.random.default_rng(5).normal(size=(12, 5, 2)) @ [1, 1j]
    length = (c_int * 1)(12)
    arrays, layout = (managed(x.shape, "c16", x), managed((5, 12), "c16")), (length, 5, 1, length, 1, 12)
    assert_near(transform(Z2Z, "Z2Z", (12,), *arrays, 1, layout=layout, batch=5), 12 * np.fft.ifft(x.T), 1e-14)


def test_a_transform_stays_within_its_allocations():
    plan, short = c_int(), managed(15, "c8")
    assert fft.cufftPlan1d(byref(plan), 16, C2C, 1) == 0
    assert fft.cufftExecC2C(plan, short.ctypes, short.ctypes, -1) == 4
    assert fft.cufftPlan1d(byref(plan), 0, C2C, 1) == 8


def test_normal_numbers_have_their_moments_and_follow_their_seed():
    generator, count = c_void_p(), 200_000
    assert rand.curandCreateGenerator(byref(generator), 100) == 0

    def draw(seed=None):
        numbers = managed(count, "f4")
        assert seed is None or rand.curandSetPseudoRandomGeneratorSeed(generator, c_size_t(seed)) == 0
        assert rand.curandGenerateNormal(generator, numbers.ctypes, c_size_t(count), c_float(3), c_float(2)) == 0
        assert runtime.cudaDeviceSynchronize() == 0
        return (numbers.astype(float) - 3) / 2

    first, second, again, other = draw(1), draw(), draw(1), draw(2)
    assert (first == again).all()
    # Each mean is within five of its standard errors.
    for values, mean, variance in [(first, 0, 1), (first**2, 1, 2), (first**4, 3, 96), (first * second * other, 0, 1)]:
        assert abs(values.mean() - mean) < 5 * (variance / count) ** 0.5
