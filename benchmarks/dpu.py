"""Times programs of the PrIM suite on one core, beside the estimate for the chip, for the page on UPMEM.

    python3 benchmarks/dpu.py target/release/crosswarp prim/UNI/bin/host_code "prim/TS/bin/ts_host -n 131072"

Each argument is a program that `crosswarp exec -- make` has built, with its options. It prints its own times.
"""

import argparse
import os
import re
import shlex
import statistics
import subprocess
from pathlib import Path

MEASURED = re.compile(r"DPU Kernel[^:]*Time \(ms\): ([\d.]+)")
ESTIMATED = re.compile(r"estimated cycles: \d+ \(([\d.]+) ms")


def run(command: list[str | Path], folder: Path) -> tuple[str, float]:
    """What the command prints, and its peak gigabytes."""
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        said = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command}: {said}")
    return said, usage.ru_maxrss * 1024 / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crosswarp", type=Path)
    parser.add_argument("programs", nargs="+", type=shlex.split)
    parser.add_argument("--no-estimate", action="store_true", help="for thousands of DPUs, where counting takes long")
    options = parser.parse_args()
    execute = [options.crosswarp.resolve(), "exec", "--threads", "1"]
    print("| program | peak memory | its launches | the estimate for the chip | speed-up |\n" + "| --- " * 5 + "|")
    ratios = []
    for path, *arguments in options.programs:
        program = Path(path).resolve()
        folder = program.parent.parent
        said, peak = run([*execute, "--", program, *arguments, "-w", "2", "-e", "10"], folder)
        measured, rest = sum(map(float, MEASURED.findall(said))), " | |"
        if "ERROR" in said or measured == 0:
            raise SystemExit(f"{program}: {said}")
        if not options.no_estimate:
            # The status does not count: UNI has a race, which the model's order of tasklets exposes.
            profile = [*execute, "--profile", "--", program, *arguments, "-w", "0", "-e", "1"]
            done = subprocess.run(profile, cwd=folder, capture_output=True, text=True, check=False)
            estimated = sum(map(float, ESTIMATED.findall(done.stdout + done.stderr)))
            ratios.append(estimated / measured)
            rest = f" {estimated:.1f} ms | {ratios[-1]:.1f} |"
        print(f"| {folder.name} | {peak:.2f} GB | {measured:.1f} ms |{rest}", flush=True)
    if ratios:
        print(f"| geometric mean | | | | {statistics.geometric_mean(ratios):.1f} |")


if __name__ == "__main__":
    main()
