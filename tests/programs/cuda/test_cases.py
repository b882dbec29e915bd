"""The programs in `cases`, each of whose cases runs in a process of its own."""

import functools
import re
from pathlib import Path

import pytest

SOURCES = sorted((Path(__file__).parent / "cases").glob("*.cu"))
CASES = [(source, name) for source in SOURCES for name in re.findall(r"^CASE\((\w+)\)", source.read_text(), re.M)]


@pytest.fixture(scope="module")
def built(nvcc):
    return functools.cache(lambda source: nvcc(source, "-arch=sm_80", "-lcuda"))


@pytest.mark.parametrize(("source", "name"), CASES, ids=[name for _, name in CASES])
def test_case(execute, built, source, name):
    done = execute(built(source), name)
    assert (done.returncode, done.stdout) == (0, "passed\n"), done.stderr
