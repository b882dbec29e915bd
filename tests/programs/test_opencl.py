"""pyopencl programs, through `crosswarp exec`."""

import sys
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).with_name("opencl")
# pyopencl would keep binaries in the user's folder.
UNCACHED = {"PYOPENCL_NO_CACHE": "1"}


def test_the_api(execute):
    done = execute(sys.executable, "-m", "pytest", "--quiet", PROGRAMS / "api.py", env=UNCACHED)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("kernel", "status", "words"),
    [
        ("clean", 0, ["0 findings"]),
        ("races", 1, ["race", ".cl:3", "% 2048"]),
        ("overruns", 1, ["out-of-bounds write", ".cl:4", "8212 bytes"]),
    ],
)
def test_the_checker(execute, kernel, status, words):
    done = execute(sys.executable, PROGRAMS / "buggy.py", kernel, check=True, env=UNCACHED)
    assert done.returncode == status, done.stderr
    assert all(word in done.stderr for word in words), done.stderr


@pytest.mark.parametrize("way", ["event", "marker", "finish", "poll", "out of order, marker", "out of order, barrier"])
def test_commands_that_are_ordered(execute, way):
    done = execute(sys.executable, PROGRAMS / "queues.py", way, check=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("way", ["two queues", "out of order"])
def test_commands_that_race(execute, way):
    first, *others = (execute(sys.executable, PROGRAMS / "queues.py", way, check=True) for _ in range(3))
    assert first.returncode == 1 and "race between streams or queues" in first.stderr, first.stderr
    assert all(other.stderr == first.stderr for other in others)


def test_images(execute):
    done = execute(sys.executable, PROGRAMS / "images.py", env=UNCACHED)
    assert done.returncode == 0, done.stderr


def test_the_device_can_pass_for_a_gpu(execute):
    count = "import pyopencl as cl; print(len(cl.get_platforms()[0].get_devices(cl.device_type.GPU)))"
    plain = execute(sys.executable, "-c", count)
    assert plain.stdout == "0\n" and "CROSSWARP_OPENCL_TYPE=gpu" in plain.stderr
    assert execute(sys.executable, "-c", count, env={"CROSSWARP_OPENCL_TYPE": "gpu"}).stdout == "1\n"
