"""Times kernels for tensor cores on the `cpu` device, against NumPy's OpenBLAS with the same number of threads.

    python3 benchmarks/tiles/products.py target/release/crosswarp

It needs NumPy and Triton, which compiles the kernels, and clang for `wmma.cu`. Every result is compared with NumPy's.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import kernels
import numpy as np
import triton
from numpy.typing import NDArray
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

Array = NDArray[Any]
POINTERS = {"float16": "*fp16", "float32": "*fp32", "int8": "*i8", "int32": "*i32"}
ROUNDS = 5
RANDOM = np.random.default_rng(0)


@dataclass
class Case:
    """A job whose buffers are the first arguments, the result last among them."""

    name: str
    buffers: Sequence[Array]
    integers: Sequence[int]
    grid: Sequence[int]
    # The height, width and depth of the product that OpenBLAS is given, and the kernel's own operations.
    shape: tuple[int, int, int]
    operations: int
    # Writes the module into a folder, and gives the rest of the launch.
    build: Callable[["Case", Path], Mapping[str, object]]

    def write(self, folder: Path) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        names = [f"buffer{index}" for index in range(len(self.buffers))]
        for name, buffer in zip(names, self.buffers, strict=True):
            np.save(folder / f"{name}.npy", np.zeros_like(buffer) if name == names[-1] else buffer)
        np.save(folder / "expected.npy", self.buffers[-1])
        launch = dict(self.build(self, folder))
        # Triton adds two pointers to scratch memory.
        scratch = [0, 0] if "shared" in launch else []
        launch |= {"grid": self.grid}
        args = [*map(json.dumps, names), *(f"{{ i32 = {number} }}" for number in self.integers), *map(str, scratch)]
        lines = ["[buffers]", *(f'{name} = {{ file = "{name}.npy" }}' for name in names), "[[launch]]"]
        lines += [f"{key} = {json.dumps(value)}" for key, value in launch.items()]
        lines += [f"args = [{', '.join(args)}]", "[expect]", f'{names[-1]} = {{ file = "expected.npy", atol = 1e-3 }}']
        (folder / "job.toml").write_text("\n".join(lines))
        return folder / "job.toml"


def by_triton(kernel: Any, target: int | str, **constants: int) -> Callable[[Case, Path], Mapping[str, object]]:
    def build(case: Case, folder: Path) -> Mapping[str, object]:
        types = [*(POINTERS[buffer.dtype.name] for buffer in case.buffers), *["i32"] * len(case.integers)]
        signature = dict(zip(kernel.arg_names, types + ["constexpr"] * len(constants), strict=True))
        aligned = {(index,): [["tt.divisibility", 16]] for index in range(len(types))}
        vendor, form, stages = ("cuda", "ptx", 3) if isinstance(target, int) else ("hip", "amdgcn", 2)
        lanes = 64 if target == "gfx942" else 32
        source, options = ASTSource(kernel, signature, constants, aligned), {"num_warps": 4, "num_stages": stages}
        compiled = triton.compile(source, GPUTarget(vendor, target, lanes), options)
        (folder / f"kernel.{form}").write_text(compiled.asm[form])
        return {"module": f"kernel.{form}", "block": [4 * lanes], "shared": compiled.metadata.shared}

    return build


def copy_wmma(_: Case, folder: Path) -> Mapping[str, object]:
    shutil.copy(Path(__file__).with_name("wmma.cu"), folder)
    return {"module": "wmma.cu", "block": [512]}


def halves(*shape: int) -> Array:
    return RANDOM.uniform(-1, 1, shape).astype(np.float16)


def cases() -> Iterator[Case]:
    n = 1024
    left, right = halves(2, n, n)
    buffers, cube = [left, right, np.matmul(left, right, dtype=np.float32)], (n, n, n)
    targets: list[tuple[str, int | str, int, int]] = [
        ("f16", 80, 64, 32),
        ("f16, large tiles", 80, 128, 32),
        ("sm_90a", 90, 128, 64),
        ("gfx942", "gfx942", 128, 32),
        ("gfx1100", "gfx1100", 128, 32),
    ]
    for name, target, tile, step in targets:
        build = by_triton(kernels.product, target, TILE=tile, STEP=step, RIGHT_BY_COLUMNS=False)
        yield Case(name, buffers, cube, [n // tile] * 2, cube, 2 * n**3, build)

    left, right = RANDOM.integers(-128, 128, (2, n, n), np.int8)
    buffers = [left, right, np.matmul(left, right.T, dtype=np.float64).astype(np.int32)]
    build = by_triton(kernels.product, 80, TILE=128, STEP=64, RIGHT_BY_COLUMNS=True)
    yield Case("int8", buffers, cube, [n // 128] * 2, cube, 2 * n**3, build)

    heads, width = 8, 64
    queries, keys, values = halves(3, heads, n, width)
    weights = np.exp(np.matmul(queries, keys.mT, dtype=np.float32) / 8)
    buffers = [queries, keys, values, weights @ values / weights.sum(-1, keepdims=True)]
    build = by_triton(kernels.attention, 80, TILE=128, STEP=64, WIDTH=width)
    yield Case("attention", buffers, [n], [n // 128, heads], cube, 4 * heads * n * n * width, build)

    left, right, addend = halves(2048, n), halves(256, n), np.ones((2048, 256), np.float32)
    buffers = [left, right, addend, np.matmul(left, right.T, dtype=np.float32) + addend]
    yield Case("wmma", buffers, [256, n], [128], (2048, 256, n), 2 * 2048 * 256 * n, copy_wmma)


def sgemm_rate(height: int, width: int, depth: int) -> float:
    left, right, out = (np.ones(shape, np.float32) for shape in [(height, depth), (depth, width), (height, width)])
    seconds = statistics.median(timeit.repeat(lambda: np.matmul(left, right, out=out), number=1, repeat=31))
    # OpenBLAS's threads spin for a while after their work.
    time.sleep(0.5)
    return 2e-9 * height * width * depth / seconds


def measure(case: Case, bench: Sequence[str | Path]) -> tuple[float, float, float]:
    """The best of a few medians for each side. They take turns, since the load on a shared host comes and goes."""
    rounds = [(sgemm_rate(*case.shape), json.loads(subprocess.check_output(bench))) for _ in range(ROUNDS)]
    seconds, compiling = (min(report[key] for _, report in rounds) for key in ["run_seconds", "compile_seconds"])
    return 1e-9 * case.operations / seconds, max(rate for rate, _ in rounds), 1e3 * compiling


def main() -> None:
    # Some machines set these, which keeps OpenBLAS from its best kernel.
    if limits := {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"} & os.environ.keys():
        print(f"OpenBLAS is limited by {' and '.join(sorted(limits))}.", file=sys.stderr)
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("crosswarp", type=Path, help="the command to time")
    parser.add_argument("--keep", type=Path, help="a folder to leave the jobs in")
    options = parser.parse_args()
    print("| kernel | GFLOP/s | OpenBLAS's sgemm | ratio | compiling, ms |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        for index, case in enumerate(cases()):
            job = case.write((options.keep or Path(scratch)) / str(index))
            subprocess.run([options.crosswarp, "run", job], check=True, stdout=subprocess.DEVNULL)
            ours, theirs, compiling = measure(case, [options.crosswarp, "bench", job, "--json"])
            print(f"| {case.name} | {ours:.0f} | {theirs:.0f} | {ours / theirs:.2f} | {compiling:.0f} |", flush=True)


if __name__ == "__main__":
    main()
