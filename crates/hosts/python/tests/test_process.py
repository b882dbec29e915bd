"""Threads, signals, output and the command."""

import ctypes
import io
import platform
import signal
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import numpy as np
import pytest

import crosswarp
from crosswarp import Device, Module

# Only ends a test that has gone wrong.
PATIENCE = 120


def on_print(monkeypatch: pytest.MonkeyPatch, action: Callable[[], object]) -> None:
    """`wait_for` prints once it is running."""

    class Stdout(io.StringIO):
        def write(self, text: str) -> int:
            action()
            return len(text)

    monkeypatch.setattr(sys, "stdout", Stdout())


def test_kernels_print_to_pythons_stdout(module: Module, capsys: pytest.CaptureFixture[str]) -> None:
    module.wait_for[1, 1](np.ones(1, np.int32))
    assert capsys.readouterr().out == "waiting for 1\n"


def test_other_threads_run_during_a_launch(device: Device, module: Module, monkeypatch: pytest.MonkeyPatch) -> None:
    flag, running = device.zeros(1, np.int32), Event()
    on_print(monkeypatch, running.set)
    with ThreadPoolExecutor() as pool:
        launch = pool.submit(module.wait_for[1, 1], flag, timeout=PATIENCE)
        assert running.wait(PATIENCE)
        flag.write(np.ones(1, np.int32))
        launch.result()


def test_ctrl_c_stops_a_launch(module: Module, monkeypatch: pytest.MonkeyPatch) -> None:
    # An alarm with Ctrl-C's handler comes while no Python code is running.
    earlier = signal.signal(signal.SIGALRM, signal.default_int_handler)
    on_print(monkeypatch, lambda: signal.setitimer(signal.ITIMER_REAL, 0.1))
    with pytest.raises(KeyboardInterrupt):
        module.wait_for[1, 1](np.zeros(1, np.int32))
    signal.signal(signal.SIGALRM, earlier)


def test_a_timeout_stops_a_launch(module: Module) -> None:
    with pytest.raises(crosswarp.KernelTimeout):
        module.wait_for[1, 1](np.zeros(1, np.int32), timeout=0.05)


def test_the_package_holds_the_command() -> None:
    command = [sys.executable, "-m", "crosswarp", "run"]
    job = Path(__file__).parents[4] / "examples/mandelbrot/job.toml"
    assert "1 expectation met" in subprocess.run([*command, job], capture_output=True, text=True, check=True).stderr
    assert subprocess.run([*command, "missing.toml"], capture_output=True).returncode == 2


def test_the_command_does_not_import_numpy() -> None:
    code = "import crosswarp_command, sys; assert crosswarp_command.main() == 0 and 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, "--version"], check=True)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the numbers of the modes are x86's")
def test_the_hosts_rounding_mode_reaches_no_kernel(device: Device) -> None:
    libm, toward_zero = ctypes.CDLL("libm.so.6"), 0xC00
    source = "kernel @k(p: pointer, x: f32) {\n y = fdiv.f32 x, 3.0\n store.global.f32 p, y\n return\n}"
    third = np.zeros(1, np.float32)
    libm.fesetround(toward_zero)
    try:
        device.load_text("third.cwir", source).k[1, 1](third, 1.0)
        assert libm.fegetround() == toward_zero
    finally:
        libm.fesetround(0)
    assert third.view(np.uint32)[0] == 0x3EAAAAAB
