"""However a program is linked or built, it reaches Crosswarp or hears why not."""

import ctypes
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TRIPLE = Path(__file__).parent / "triple.cu"
MACHINE_CODE_ONLY = "-gencode=arch=compute_80,code=sm_80"


@pytest.fixture
def cc(tmp_path):
    def build(name, source, *options):
        subprocess.run(
            ["cc", "-xc", "-", "-xnone", *options, "-o", tmp_path / name], input=source, text=True, check=True
        )
        return tmp_path / name

    return build


@pytest.fixture(scope="module")
def program(nvcc):
    return nvcc(TRIPLE)


@pytest.fixture(scope="module")
def library(nvcc):
    return nvcc(TRIPLE, "-shared", "-Xcompiler=-fPIC")


def outcome(done):
    return done.returncode, done.stdout, done.stderr


def test_a_static_runtime_in_a_program(execute, nvcc, program):
    assert outcome(execute(program)) == (0, "1 21", "")
    assert outcome(execute(nvcc(TRIPLE, "-Xcompiler=-no-pie", "-Xlinker=--gc-sections"))) == (0, "1 21", "")


def test_a_static_runtime_in_a_library(execute, cc, library):
    linked = cc("linked", 'int seventh(), printf(const char *, ...); int main() { printf("%d", seventh()); }', library)
    assert outcome(execute(linked)) == (0, "21", "")
    opened = execute(sys.executable, "-c", f"import ctypes; print(ctypes.CDLL('{library}').seventh())")
    assert outcome(opened) == (0, "21\n", "")


@pytest.mark.parametrize(("mark", "release"), [("cudaGetDeviceProperties_v2", "12"), ("other", "13")])
def test_short_functions_and_the_release_of_a_static_runtime(execute, cc, mark, release):
    source = f"""
        #define HIDDEN __attribute__((visibility("hidden"), noipa))
        int printf(const char *, ...), puts(const char *);
        HIDDEN int cudaRuntimeGetVersion(int *version) {{ return 35; }}
        int neighbour(void) {{ return 7; }}
        HIDDEN void __cudaRegisterFatBinary(void) {{ puts("a"), puts("b"), puts("c"), puts("d"), puts("e"); }}
        HIDDEN int {mark}(void) {{ puts("a"), puts("b"), puts("c"), puts("d"); return 35; }}
        int (*volatile call)(void) = neighbour;
        int main() {{ int version = 0; cudaRuntimeGetVersion(&version); printf("%d %d", version / 1000, call()); }}
    """
    assert outcome(execute(cc("mock", source, "-Os"))) == (0, f"{release} 7", "")


def test_a_stripped_runtime_gets_its_cause_and_remedy(execute, program, library, tmp_path):
    stripped = shutil.copy(library, tmp_path)
    subprocess.run(["strip", stripped], check=True)
    # The other kernel that runs must not hide it.
    done = execute("sh", "-c", f"{program}; {sys.executable} -c \"import ctypes; ctypes.CDLL('{stripped}').seventh()\"")
    assert done.returncode == 2
    assert f"{stripped} has the CUDA runtime linked statically and its symbols stripped" in done.stderr
    assert "-cudart shared" in done.stderr


def test_a_static_program_gets_its_cause_and_remedy(execute, nvcc):
    done = execute(nvcc(TRIPLE, "-Xcompiler=-static"))
    assert (done.returncode, "without `-static`" in done.stderr) == (2, True)


def test_a_process_without_the_auditor_is_told_so(execute, program):
    done = execute("env", "-u", "LD_AUDIT", program)
    assert (done.returncode, "without the LD_AUDIT" in done.stderr) == (2, True)


@pytest.mark.parametrize(("name", "cause"), [("libcudnn.so.9", "cuDNN"), ("libcudart.so.11.0", "CUDA 11")])
def test_a_library_that_needs_the_private_tables_is_named(execute, cc, name, cause):
    source = (
        "int cuGetExportTable(void **, void *); int start(void) { void *table; return cuGetExportTable(&table, 0); }"
    )
    mock = cc(name, source, "-shared", "-fPIC", "-lcuda")
    done = execute(sys.executable, "-c", f"import ctypes; ctypes.CDLL('{mock}').start()")
    assert (done.returncode, f"{mock} is" in done.stderr, cause in done.stderr) == (2, True, True)


@pytest.mark.parametrize("name", ["libcudart.so.12", "libcudart-0123abcd.so.12.1.55"])
def test_the_stand_in_wins_against_rpath_and_a_full_path(execute, cc, tmp_path, name):
    (tmp_path / "versions").write_text("libcudart.so.12 { global: *; };")
    linking = f"-Wl,-soname,{name},--version-script={tmp_path}/versions"
    vendor = cc(name, "int cudaRuntimeGetVersion(int *version) { return 35; }", "-shared", linking)
    (tmp_path / "libcudart.so").symlink_to(vendor)
    source = (
        "int cudaRuntimeGetVersion(int *); int release(void) { int n = 0; cudaRuntimeGetVersion(&n); return n / 1000; }"
    )
    client = cc("client.so", source, "-shared", "-fPIC", vendor, f"-Wl,--disable-new-dtags,-rpath,{tmp_path}")
    script = f"""if True:
        from ctypes import *
        version = c_int()
        CDLL("{tmp_path}/libcudart.so").cudaRuntimeGetVersion(byref(version))
        print(version.value // 1000, CDLL("{client}").release())
    """
    assert outcome(execute(sys.executable, "-c", script)) == (0, "12 12\n", "")


def test_each_stand_in_has_only_its_own_functions():
    driver, runtime = ctypes.CDLL("libcuda.so.1"), ctypes.CDLL("libcudart.so.13")
    assert [hasattr(driver, name) for name in ("cuInit", "cudaFree", "curandGenerate")] == [True, False, False]
    assert [hasattr(runtime, name) for name in ("cuInit", "cudaFree", "cudaLaunchKernel_r12")] == [False, True, False]


@pytest.mark.parametrize("options", [["-arch=native"], [MACHINE_CODE_ONLY, "-G", "-Werror=all-warnings"]])
def test_nvcc_keeps_ptx(execute, toolkit, tmp_path, options):
    command = [toolkit / "bin/nvcc", TRIPLE, f"-L{toolkit}/lib", *options, "-run", "-o", tmp_path / "triple"]
    assert outcome(execute(*command)) == (0, "1 21", "")


def test_nvcc_keeps_the_flags_of_the_user_and_of_a_script(execute, toolkit):
    command = [toolkit / "bin/nvcc", "--dryrun", "-cubin", MACHINE_CODE_ONLY, TRIPLE]
    outside = execute(*command, env={"NVCC_APPEND_FLAGS": "-DMINE"})
    for done in outside, execute("env", "NVCC_APPEND_FLAGS=-DMINE", *command):
        assert ("MINE" in done.stderr, "--generate-line-info" in done.stderr) == (True, True)


def test_nvrtc_keeps_ptx():
    from cuda.bindings import nvrtc

    _, program = nvrtc.nvrtcCreateProgram(b"__global__ void k(int *p) { *p = 1; }", b"k.cu", 0, [], [])
    assert nvrtc.nvrtcCompileProgram(program, 1, [b"--gpu-architecture=sm_80"]) == (0,)
    cubin = b" " * nvrtc.nvrtcGetCUBINSize(program)[1]
    nvrtc.nvrtcGetCUBIN(program, cubin)
    assert b".target sm_80" in cubin
