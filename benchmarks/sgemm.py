"""Times `cublasSgemm` against NumPy's OpenBLAS, on the same matrices and the same number of threads.

    target/release/crosswarp exec -- python3 benchmarks/sgemm.py
    target/release/crosswarp exec --threads 1 -- python3 benchmarks/sgemm.py --cpu-time

Each figure is the best of several runs. On one thread, CPU time gives figures that a busy machine changes little.
"""

import argparse
import ctypes
import os
import sys
import time
from collections.abc import Callable
from ctypes import byref, c_float, c_size_t, c_void_p

# OpenBLAS reads this as it loads.
if threads := os.environ.get("CROSSWARP_THREADS"):
    os.environ["OPENBLAS_NUM_THREADS"] = threads

import numpy as np
from numpy.typing import NDArray

GOAL = 0.8
TO_DEVICE, TO_HOST = 1, 2

runtime, cublas = ctypes.CDLL("libcudart.so.12"), ctypes.CDLL("libcublas.so.12")


def check(status: int) -> None:
    if status:
        sys.exit(f"a call failed with status {status}")


def upload(array: NDArray[np.float32]) -> c_void_p:
    address = c_void_p()
    check(runtime.cudaMalloc(byref(address), c_size_t(array.nbytes)))
    check(runtime.cudaMemcpy(address, array.ctypes, c_size_t(array.nbytes), TO_DEVICE))
    return address


def best_seconds(run: Callable[[], object], clock: Callable[[], float], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = clock()
        run()
        times.append(clock() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", type=int, default=2048)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--cpu-time", action="store_true")
    arguments = parser.parse_args()
    n, clock = arguments.size, time.process_time if arguments.cpu_time else time.perf_counter

    a, b, ours, theirs = np.random.default_rng(0).standard_normal((4, n, n), np.float32)
    handle, (da, db, dc) = c_void_p(), map(upload, (a, b, ours))
    check(cublas.cublasCreate_v2(byref(handle)))

    def sgemm() -> None:
        # NumPy's rows are cuBLAS's columns, so the factors change places.
        check(cublas.cublasSgemm_v2(handle, 0, 0, n, n, n, byref(c_float(1)), db, n, da, n, byref(c_float()), dc, n))
        check(runtime.cudaDeviceSynchronize())

    # OpenBLAS's threads spin for a while after their work, so it goes last.
    time.sleep(1)
    runs = [sgemm, lambda: np.matmul(a, b, out=theirs)]
    our_rate, their_rate = (2e-9 * n**3 / best_seconds(run, clock, arguments.runs) for run in runs)
    check(runtime.cudaMemcpy(ours.ctypes, dc, c_size_t(ours.nbytes), TO_HOST))
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-5 * np.abs(theirs).max())
    ratio = our_rate / their_rate
    print(f"{n} cubed: cublasSgemm {our_rate:.0f} GFLOP/s, OpenBLAS {their_rate:.0f}: {ratio:.0%} (goal {GOAL:.0%})")
    sys.exit(ratio < GOAL)


if __name__ == "__main__":
    main()
