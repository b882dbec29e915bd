"""The `crosswarp` command.

It lies outside the package, as importing that brings in NumPy, which takes longer than most commands.
"""

import os
import signal
import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec


def main() -> int:
    package = find_spec("crosswarp")
    folders = package.submodule_search_locations if package else None
    if not folders or not (spec := PathFinder.find_spec("crosswarp._native", folders)) or not spec.loader:
        raise ModuleNotFoundError("the crosswarp package is incomplete: install it again")
    native = module_from_spec(spec)
    spec.loader.exec_module(native)
    # The command deals with Ctrl-C itself, and Python's handler would not run until it had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The running program is Python, so the command cannot find the libraries of `exec` beside itself.
    os.environ.setdefault("CROSSWARP_LIBRARIES", folders[0])
    return int(native.main(["crosswarp", *sys.argv[1:]]))
