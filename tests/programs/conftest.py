import os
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
