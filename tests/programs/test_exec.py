"""What `crosswarp exec` does for any program."""

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest


def test_arguments_and_status_pass_through(execute):
    done = execute("sh", "-c", 'printf "%s|" "$@"; exit 7', "sh", "-1e-3", "--check", "a b")
    assert (done.returncode, done.stdout, done.stderr) == (7, "-1e-3|--check|a b|", "")


def test_a_program_that_is_killed_ends_as_in_a_shell(execute):
    assert execute("sh", "-c", "kill -KILL $$").returncode == 128 + signal.SIGKILL


def test_a_missing_program_is_named(execute):
    done = execute("./no-such-program")
    assert done.returncode == 2
    assert "cannot run ./no-such-program" in done.stderr


def test_a_signal_reaches_the_program():
    script = "trap 'exit 9' TERM; echo ready; while :; do sleep 0.05; done"
    with subprocess.Popen(["crosswarp", "exec", "sh", "-c", script], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.terminate()
        assert process.wait(timeout=60) == 9


def test_options_reach_a_nested_program_and_lists_do_not_grow(execute):
    script = 'echo "$CROSSWARP_GPU $CROSSWARP_THREADS $CROSSWARP_TIMEOUT" "$LD_AUDIT$LD_LIBRARY_PATH$NVCC_APPEND_FLAGS"'
    options = ["--gpu", "sm_90a", "--threads", "3", "--timeout", "1.5"]
    once = execute("sh", "-c", script, options=options).stdout
    assert once.startswith("sm_90 3 1.5 ")
    assert execute("crosswarp", "exec", "sh", "-c", script, options=options).stdout == once


def test_an_unknown_gpu_is_refused(execute):
    done = execute("true", options=["--gpu", "sm_12"])
    assert (done.returncode, "sm_80" in done.stderr) == (2, True)


def folder_with(execute, **env):
    """The folder of the stand-ins, which must work."""
    done = execute("sh", "-c", "nvidia-smi -L >/dev/null && command -v nvidia-smi", env=env)
    assert done.returncode == 0, done.stderr
    return Path(done.stdout.strip()).parents[1]


def test_the_folder_lasts_and_is_mended(execute, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        (folder,) = set(pool.map(lambda _: folder_with(execute, CROSSWARP_CACHE=str(tmp_path)), range(4)))
    assert folder.parent == tmp_path
    (folder / "bin/nvidia-smi").unlink()
    assert folder_with(execute, CROSSWARP_CACHE=str(tmp_path)) == folder


@pytest.mark.parametrize("cache", ["", "file/cache", "a:b", "open/cache"])
def test_a_cache_that_is_unusable_or_unsafe_is_passed_over(execute, tmp_path, cache):
    (tmp_path / "file").touch()
    (tmp_path / "open").mkdir()
    (tmp_path / "open").chmod(0o777)
    folder = folder_with(execute, CROSSWARP_CACHE=cache and str(tmp_path / cache), TMPDIR=str(tmp_path))
    assert folder.parent == tmp_path / f"crosswarp-{os.geteuid()}"


def test_a_library_with_much_static_thread_local_storage_loads(execute, tmp_path):
    (tmp_path / "big.c").write_text("__thread char big[1 << 16]; int last(void) { return big[65535]; }")
    (tmp_path / "main.c").write_text("int last(void); int main(int count, char **words) { return last() + count; }")
    subprocess.run("cc -shared -fPIC -ftls-model=initial-exec big.c -o big.so".split(), cwd=tmp_path, check=True)
    subprocess.run(["cc", "main.c", tmp_path / "big.so"], cwd=tmp_path, check=True)
    assert execute(tmp_path / "a.out", "", "a b", "").returncode == 4
