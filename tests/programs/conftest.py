import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def execute():
    """Runs a program under `crosswarp exec`, and gives its status and output."""

    def run(*command, check=False, env=None):
        words = ["crosswarp", "exec", *(["--check"] if check else []), "--", *map(str, command)]
        return subprocess.run(words, capture_output=True, text=True, timeout=600, env=os.environ | (env or {}))

    return run


@pytest.fixture(scope="session")
def toolkit():
    """The folder into which NVIDIA's wheels put the CUDA toolkit."""
    return Path(sysconfig.get_path("platlib")) / "nvidia/cu13"


@pytest.fixture(scope="session")
def nvcc(toolkit, tmp_path_factory):
    """Builds a program on the shared runtime, and gives its path."""
    driver = Path(shutil.which("crosswarp")).with_name("deps")

    def build(source, *options):
        program = tmp_path_factory.mktemp("nvcc") / source.stem
        linking = [f"-L{toolkit}/lib", f"-L{driver}", f"-Xlinker=-rpath={driver}", "-cudart=none", "-l:libcudart.so.13"]
        subprocess.run([toolkit / "bin/nvcc", source, *linking, *options, "-o", program], check=True)
        return program

    return build
