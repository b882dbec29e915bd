"""cuRAND against the numbers of a GPU."""

import ctypes
import re
import zlib
from ctypes import byref, c_double, c_float, c_uint64, c_void_p
from pathlib import Path

import numpy as np
import pytest
from libraries import leave_no_context, managed, runtime  # noqa: F401

rand = ctypes.CDLL("libcurand.so.10")
KINDS = {"default": 100, "xorwow": 101, "mrg32k3a": 121, "philox": 161, "sobol32": 201, "sobol64": 203}
SETTERS = {
    "s": rand.curandSetPseudoRandomGeneratorSeed,
    "o": rand.curandSetGeneratorOffset,
    "r": rand.curandSetGeneratorOrdering,
    "d": rand.curandSetQuasiRandomGeneratorDimensions,
    "i": rand.curandGenerateSeeds,
}
DRAWS = {
    "b": (rand.curandGenerate, "u4"),
    "l": (rand.curandGenerateLongLong, "u8"),
    "u": (rand.curandGenerateUniform, "f4"),
    "U": (rand.curandGenerateUniformDouble, "f8"),
    "n": (rand.curandGenerateNormal, "f4", c_float(1), c_float(2)),
    "N": (rand.curandGenerateNormalDouble, "f8", c_double(1), c_double(2)),
    "g": (rand.curandGenerateLogNormal, "f4", c_float(0.5), c_float(0.25)),
    "G": (rand.curandGenerateLogNormalDouble, "f8", c_double(0.5), c_double(0.25)),
}
RECORDED = [line for line in Path(__file__).with_name("curand.txt").read_text().splitlines() if line[0] != "#"]


def create(kind, on_host=False):
    generator = c_void_p()
    assert (rand.curandCreateGeneratorHost if on_host else rand.curandCreateGenerator)(byref(generator), kind) == 0
    return generator


@pytest.mark.parametrize("on_host", [False, True])
@pytest.mark.parametrize("line", RECORDED, ids=lambda line: line[:40])
def test_recorded_calls(line, on_host):
    kind, *steps = line.split()
    generator = create(KINDS[kind], on_host)
    for step in steps:
        letter, number, status, expected = re.fullmatch(r"(\w)(\d*)(?:!(\d+))?(?:=(.*))?", step).groups()
        # Only a generator on the device has a dynamic ordering.
        number, status = int(number or 0), 104 if on_host and step == "r104" else int(status or 0)
        if letter in SETTERS:
            assert SETTERS[letter](generator, c_uint64(number)) == status, step
            continue
        function, dtype, *shape = DRAWS[letter]
        numbers = (np.zeros if on_host else managed)(number, dtype)
        assert function(generator, numbers.ctypes, c_uint64(number), *shape) == status, step
        assert runtime.cudaDeviceSynchronize() == 0
        if expected and shape:
            # A GPU's sine of a float is approximate.
            tolerance, ends = 1e-5 if dtype == "f4" else 1e-12, [float(end) for end in expected.split(",")]
            np.testing.assert_allclose(numbers[[0, -1]], ends, rtol=0, atol=tolerance, err_msg=step)
        elif expected:
            assert f"{zlib.crc32(numbers):08x}" == expected, step
    assert rand.curandDestroyGenerator(generator) == 0


@pytest.mark.parametrize(("bits", "vector_set", "crc"), [(32, 101, 603639567), (64, 103, 1638730634)])
def test_direction_vectors_are_those_of_nvidias_library(bits, vector_set, crc):
    vectors, get = c_void_p(), getattr(rand, f"curandGetDirectionVectors{bits}")
    assert get(byref(vectors), vector_set) == 0
    assert zlib.crc32(ctypes.string_at(vectors, 20_000 * bits * bits // 8)) == crc
    assert get(byref(vectors), vector_set + 1) == 104


@pytest.mark.parametrize("kind", [141, 142, 202, 204, 7])
def test_other_generators_are_refused(kind):
    assert rand.curandCreateGenerator(byref(c_void_p()), kind) == 103


def test_numbers_stay_within_an_allocation_and_pairs_are_aligned():
    generator, numbers = create(100), managed(9, "f4")
    assert rand.curandGenerateUniform(generator, numbers.ctypes, c_uint64(10)) == 201
    assert rand.curandGenerateNormal(generator, numbers[1:].ctypes, c_uint64(8), c_float(0), c_float(1)) == 201
    assert runtime.cudaDeviceSynchronize() == 0 and not numbers.any()
