"""What nvcc builds, as modules for the command, and large modules under `exec`."""

import subprocess

import pytest

TWICE = "template <class T> __global__ void twice(T *x) { x[threadIdx.x] *= 2; }\n"
FIRST = (
    TWICE + 'extern "C" __global__ void fill(int *x) { x[threadIdx.x] = 21; }\nvoid f(int *x) { twice<<<1, 1>>>(x); }\n'
)
SECOND = TWICE + "int main() { twice<<<1, 1>>>((int *)0); }\n"
JOB = """
buffers.x = { type = "i32", shape = [4] }
launch = [
    { module = "first", kernel = "fill", grid = [1], block = [4], args = ["x"] },
    { module = "first", kernel = "twice", grid = [1], block = [4], args = ["x"] },
]
expect.x = { values = [42, 42, 42, 42] }
"""


def crosswarp(*words):
    return subprocess.run(["crosswarp", *words], capture_output=True, text=True)


@pytest.fixture
def build(nvcc, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "first.cu").write_text(FIRST)
    (tmp_path / "second.cu").write_text(SECOND)

    return lambda *options: nvcc(tmp_path / "first.cu", *options)


@pytest.mark.parametrize("options", ["-fatbin", "-c", "-lib second.cu", "second.cu", "-rdc=true second.cu"])
def test_a_binary_is_a_module(build, options):
    built = build(*options.split())
    job = built.with_name("job.toml")
    job.write_text(JOB)
    done = crosswarp("run", job)
    assert done.returncode == 0, done.stderr
    assert "fill" in crosswarp("inspect", built).stdout
    assert "kernel void fill" in crosswarp("translate", built, "--to", "opencl").stdout


def test_a_binary_without_ptx_says_so(build):
    assert "but no PTX" in crosswarp("inspect", build("-c", "-gencode=arch=compute_80,code=sm_80")).stderr
    assert "holds no code for an NVIDIA GPU" in crosswarp("inspect", "/bin/true").stderr


def test_a_binary_that_is_cut_short_is_refused(build):
    built = build("-fatbin")
    built.write_bytes(built.read_bytes()[:-40])
    assert "damaged or cut short" in crosswarp("inspect", built).stderr


LARGE = r"""
#include <cstdio>
#include <utility>
__device__ int total = 1000;
__device__ int *where = &total;
__constant__ int factor;
__device__ __noinline__ int scaled(int x) { return x * factor; }
template <int N> __global__ void add(int x) {
#pragma unroll
    for (int i = 0; i < 100; i++) atomicAdd(N % 2 ? where : &total, scaled(x + N));
}
template <int... N> void launch(int which, std::integer_sequence<int, N...>) {
    void (*kernels[])(int) = {add<N>...};
    kernels[which]<<<1, 1>>>(1);
}
int main() {
    int two = 2, sum;
    cudaMemcpyToSymbol(factor, &two, 4);
    for (int which : {3, 58, 3}) launch(which, std::make_integer_sequence<int, 64>());
    cudaMemcpyFromSymbol(&sum, total, 4);
    printf("%d\n", sum);
}
"""


def test_kernels_that_are_read_apart_share_their_variables(execute, nvcc, tmp_path):
    source = tmp_path / "large.cu"
    source.write_text(LARGE)
    program = nvcc(source, "-arch=compute_80", "-keep", f"-keep-dir={tmp_path}")
    assert (tmp_path / "large.ptx").stat().st_size > 256 << 10
    done = execute(program)
    assert done.stdout == f"{1000 + 100 * 2 * (4 + 59 + 4)}\n", done.stderr
