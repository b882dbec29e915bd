"""Times the start of a program that registers 500 MB of PTX and launches one kernel.

    python3 benchmarks/startup.py target/release/crosswarp

It needs nvcc. The program is copies of one object file with 10 MB of PTX, as a large library's are.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TOTAL_BYTES = 500_000_000
SOURCE = r"""
#include <cstdio>
#include <utility>
template <int N> static __global__ void mix(unsigned *out) {
    unsigned x = *out;
#pragma unroll
    for (unsigned i = 0; i < 150; i++) x = (x ^ x >> (i + N) % 13 + 1) * (2 * (i + N) + 1);
    *out = x;
}
template <int... N> static void launch(int which, unsigned *out, std::integer_sequence<int, N...>) {
    void (*kernels[])(unsigned *) = {mix<N>...};
    kernels[which]<<<1, 1>>>(out);
}
__attribute__((weak)) int main(int count, char **) {
    unsigned *out, x = 7;
    cudaMallocManaged(&out, 4);
    *out = x;
    launch(count, out, std::make_integer_sequence<int, 700>());
    for (unsigned i = 0; i < 150; i++) x = (x ^ x >> (i + count) % 13 + 1) * (2 * (i + count) + 1);
    return cudaDeviceSynchronize() || *out != x;
}
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "part.cu").write_text(SOURCE)
        subprocess.run(["nvcc", "-c", "-arch=compute_80", "-keep", "-w", "part.cu"], cwd=folder, check=True)
        each = (folder / "part.ptx").stat().st_size
        copies = -(-TOTAL_BYTES // each)
        subprocess.run(["nvcc", "--no-device-link", *["part.o"] * copies, "-o", "program"], cwd=folder, check=True)
        # `exec` lays out its libraries the first time that it runs.
        subprocess.run([sys.argv[1], "exec", "--", "true"], check=True)
        start = time.perf_counter()
        child = subprocess.Popen([sys.argv[1], "exec", "--", folder / "program"])
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        raise SystemExit("the program failed")
    print(f"{copies * each / 1e6:.0f} MB of PTX: {seconds:.2f} s and {usage.ru_maxrss / 1e3:.0f} MB")


if __name__ == "__main__":
    main()
