"""cuFFT against NumPy, and its statuses against those of cuFFT 12.0 on an H200."""

import ctypes
from ctypes import byref, c_int, c_int64, c_size_t

import numpy as np
import pytest
from libraries import leave_no_context, managed, runtime  # noqa: F401

R2C, C2R, C2C, D2Z, Z2D, Z2Z = 0x2A, 0x2C, 0x29, 0x6A, 0x6C, 0x69
fft = ctypes.CDLL("libcufft.so.11")


def integers(values, ctype=c_int):
    return (ctype * len(values))(*values)


def new_handle():
    handle = c_int()
    assert fft.cufftCreate(byref(handle)) == 0
    return handle


def transform(kind, name, sizes, source, target, *direction, layout=(None, 1, 0, None, 1, 0), batch=1):
    plan = c_int()
    assert fft.cufftPlanMany(byref(plan), len(sizes), integers(sizes), *layout, kind, batch) == 0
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


def random_layout(rng, shape, batch):
    """The arguments of a plan, and the index of each element of the batch."""
    embedding = [int(size + rng.integers(3)) for size in shape]
    gap, extra = int(rng.integers(1, 3)), int(rng.integers(4))
    stride, distance = (gap * batch + extra, gap) if rng.integers(2) else (gap, gap * int(np.prod(embedding)) + extra)
    within = stride * np.ravel_multi_index(np.indices(shape), embedding)
    return (integers(embedding), stride, distance), np.add.outer(distance * np.arange(batch), within)


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("rank", [1, 2, 3])
@pytest.mark.parametrize("name", ["R2C", "C2R", "C2C", "D2Z", "Z2D", "Z2Z"])
def test_random_layouts(name, rank, in_place):
    kind, rng, axes = globals()[name], np.random.default_rng(rank), range(1, rank + 1)
    types = [{"R": "f4", "C": "c8", "D": "f8", "Z": "c16"}[letter] for letter in name[::2]]
    # The last batch is large enough to be shared among cores.
    for batch in [*rng.integers(1, 6, 12).tolist(), 150_000 // 8**rank]:
        sizes = rng.integers(1, 10, rank).tolist() if batch < 6 else [8] * rank
        x = rng.normal(size=(batch, *sizes))
        if name[0] == name[2]:
            x = x + 1j * rng.normal(size=x.shape)
            y = np.fft.fftn(x, axes=axes)
        else:
            y = np.fft.rfftn(x, axes=axes)
            x, y = (x, y) if name[0] in "RD" else (y, x * np.prod(sizes))
        (given, read), (wanted, written) = (random_layout(rng, array.shape[1:], batch) for array in (x, y))
        length = max(read.max(), written.max()) + 1
        source = managed(length, "c16").view(types[0])
        target = (source if in_place else managed(length, "c16")).view(types[1])
        source[read] = x
        expected = target.copy()
        transform(kind, name, sizes, source, target, -1, layout=given + wanted, batch=batch)
        assert_near(target[written], y, 1e-6 if "C" in name else 1e-14)
        expected[written] = target[written]
        assert target.tobytes() == expected.tobytes(), "it wrote between the elements"


@pytest.mark.parametrize(("real", "complex_", "dtype"), [(2, 6, "f2"), (14, 15, "u2"), (0, 4, "f4"), (1, 5, "f8")])
def test_plans_by_data_type(real, complex_, dtype):
    def encode(values):
        # A bfloat16 is the upper half of a float.
        return np.float32(values).view("u4") >> 16 if dtype == "u2" else np.array(values, dtype)

    def make(handle, size):
        sides = [word for side in (real, complex_) for word in (None, c_int64(1), c_int64(size), side)]
        return fft.cufftXtMakePlanMany(handle, 1, integers([size], c_int64), *sides, c_int64(1), work, complex_)

    plan, work, x, y = new_handle(), byref(c_size_t()), managed(4, dtype, encode([1, 2, 4, 8])), managed(6, dtype)
    assert make(plan, 4) == 0
    assert [fft.cufftXtExec(plan, x.ctypes, y.ctypes, sign) for sign in (1, 0, -1)] == [4, 4, 0]
    assert runtime.cudaDeviceSynchronize() == 0
    assert y.tolist() == encode([15, 0, -3, 6, -5, 0]).tolist()
    assert make(new_handle(), 12) == (16 if "2" in dtype else 0)


def test_a_plan_of_64_bit_sizes():
    plan, work, x = new_handle(), c_size_t(7), np.random.default_rng(6).normal(size=(3, 4, 5, 2)) @ [1, 1j]
    problem = (2, integers([4, 5], c_int64), *(None, c_int64(1), c_int64(0)) * 2, Z2Z, c_int64(3), byref(work))
    assert fft.cufftGetSizeMany64(plan, *problem) == fft.cufftMakePlanMany64(plan, *problem) == work.value == 0
    data = managed(x.shape, "c16", x)
    assert fft.cufftExecZ2Z(plan, data.ctypes, data.ctypes, -1) == runtime.cudaDeviceSynchronize() == 0
    assert_near(data, np.fft.fft2(x), 1e-14)


def test_refusals():
    def estimate(rank=1, size=8, embedding=integers([8]), stride=1, distance=8, kind=C2C, batch=2):  # noqa: B008
        sides = (embedding, stride, distance, integers([8]), 1, 8)
        return fft.cufftEstimateMany(rank, integers([size]), *sides, kind, batch, work)

    plan, work, data = new_handle(), byref(c_size_t()), managed(64, "f4")
    assert [estimate(), estimate(size=0), estimate(batch=0), estimate(kind=3)] == [0, 8, 8, 3]
    assert [estimate(rank=0), estimate(stride=0), estimate(distance=-8), estimate(embedding=None)] == [4] * 4
    assert fft.cufftGetSize(plan, work) == fft.cufftExecR2C(plan, data.ctypes, data.ctypes) == 1
    assert [fft.cufftMakePlan1d(plan, 16, R2C, 1, size) for size in (None, work, work)] == [4, 0, 1]
    assert fft.cufftExecR2C(plan, data[1:].ctypes, data[32:].ctypes) == 4
    assert fft.cufftExecC2R(plan, data.ctypes, data[32:].ctypes) == 4
    assert fft.cufftSetPlanPropertyInt64(plan, 1, c_int64(1)) == 16
    assert [fft.cufftDestroy(handle) for handle in (plan, plan, -1)] == [0, 1, 0]
