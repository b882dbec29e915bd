"""The `crosswarp` command."""

import os
import signal
import sys

from . import _native


def main() -> int:
    # The command deals with Ctrl-C itself, and Python's handler would not run until it had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The running program is Python, so the command cannot find the libraries of `exec` beside itself.
    os.environ.setdefault("CROSSWARP_LIBRARIES", os.path.dirname(__file__))
    return _native.main(["crosswarp", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
