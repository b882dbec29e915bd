"""What `crosswarp exec` does for any program."""

import signal
import subprocess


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
