"""HIP programs under `crosswarp exec`, and their binaries as modules."""

import functools
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("sums.hip")
SUMS = f"0: {3 * sum(range(256))} {3 * sum(range(256, 512))}\n"


def line_of(text):
    return next(number for number, line in enumerate(SOURCE.read_text().splitlines(), 1) if text in line)


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    clang = next(filter(shutil.which, [f"clang++-{version}" for version in range(19, 23)]))

    @functools.cache
    def run(target, *options):
        program = tmp_path_factory.mktemp("hip") / "sums"
        words = [clang, "-xhip", "-O2", "-nogpuinc", "-nogpulib", "-fhip-new-launch-api", f"--offload-arch={target}"]
        subprocess.run([*words, *options, SOURCE, "-no-hip-rt", "-l:libamdhip64.so.6", "-o", program], check=True)
        return program

    return run


@pytest.mark.parametrize(
    "options",
    [
        ["gfx906"],
        ["gfx942", "-O0"],
        ["gfx1030", "-mwavefrontsize64"],
        ["gfx1100", "--offload-arch=gfx90a", "--offload-compress"],
        ["gfx1201"],
    ],
    ids=" ".join,
)
def test_a_program_runs_as_built(execute, build, options):
    done = execute(build(*options), "right")
    assert (done.returncode, done.stdout) == (0, SUMS), done.stderr


def test_the_program_chooses_the_processor_and_not_its_libraries(execute, build):
    library = build("gfx1030", "-shared", "-fPIC", "-fvisibility=hidden")
    done = execute(build("gfx906", f"-Wl,--no-as-needed,{library}"), "right")
    assert (done.returncode, done.stdout) == (0, SUMS), done.stderr


def test_a_right_program_has_no_finding(execute, build):
    done = execute(build("gfx1100", "-g"), "right", check=True)
    assert (done.returncode, done.stdout) == (0, SUMS), done.stderr


def test_a_race_is_found_at_its_source_line(execute, build):
    done = execute(build("gfx1100", "-g"), "race", check=True)
    assert done.returncode == 1
    assert f"sums.hip:{line_of('races without')}" in done.stderr


def test_a_fault_is_returned_and_names_its_line(execute, build):
    done = execute(build("gfx1100", "-g"), "overrun")
    assert done.stdout.startswith("700: ")
    assert f"sums.hip:{line_of('out[group]')}" in done.stderr


def test_a_program_is_a_module(execute, build):
    assert "sums" in execute("crosswarp", "inspect", build("gfx906")).stdout


def test_builds_find_the_target(execute):
    assert "gfx1100" in execute("rocminfo", options=["--gpu", "gfx1100"]).stdout
    assert execute("amdgpu-arch").stdout == "gfx942\n"


def test_an_outer_exec_hides_the_driver_for_a_gpu(execute, build):
    done = execute(build("gfx1100"), "right", options=["--device", "cuda"])
    assert done.returncode != 0 and not done.stdout
    assert "hides NVIDIA's driver" in done.stderr
