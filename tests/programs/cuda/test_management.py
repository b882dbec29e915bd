"""`nvidia-smi` and NVML agree with the driver."""

import ctypes
import uuid
from ctypes import byref

import pytest
from cuda.bindings import driver as cu


@pytest.fixture(scope="module")
def facts():
    """The name, the UUID and the bytes of memory, as the driver has them."""
    cu.cuInit(0)
    name = cu.cuDeviceGetName(96, 0)[1].partition(b"\0")[0].decode()
    return name, f"GPU-{uuid.UUID(bytes=cu.cuDeviceGetUuid(0)[1].bytes)}", cu.cuDeviceTotalMem(0)[1]


def test_queries(execute, facts):
    name, identity, memory = facts
    query = ["nvidia-smi", "-i", identity, "--query-gpu=gpu_name,uuid,memory.total,compute_cap"]
    assert execute(*query, "--format=csv").stdout.splitlines() == [
        "name, uuid, memory.total [MiB], compute_cap",
        f"{name}, {identity}, {memory >> 20} MiB, 8.0",
    ]
    done = execute(*query, "--format", "csv,noheader,nounits", options=["--gpu", "sm_90"])
    assert done.stdout == f"{name}, {identity}, {memory >> 20}, 9.0\n"


def test_reports(execute, facts):
    name, identity, memory = facts
    assert execute("nvidia-smi", "-L").stdout == f"GPU 0: {name} (UUID: {identity})\n"
    assert f"0MiB / {memory >> 20}MiB" in execute("nvidia-smi").stdout
    assert identity in execute("nvidia-smi", "-q").stdout


@pytest.mark.parametrize(("words", "status"), [("--query-gpu=colour", 2), ("--reset", 2), ("--id=1", 6)])
def test_refusals(execute, words, status):
    done = execute("nvidia-smi", words)
    assert (done.returncode, done.stdout, done.stderr != "") == (status, "", True)


def test_nvml(facts):
    nvml, device = ctypes.CDLL("libnvidia-ml.so.1"), ctypes.c_void_p()
    name, identity, memory = ctypes.create_string_buffer(96), ctypes.create_string_buffer(96), (ctypes.c_uint64 * 3)()
    assert nvml.nvmlInit_v2() == 0
    assert nvml.nvmlDeviceGetHandleByIndex_v2(1, byref(device)) == 2
    assert nvml.nvmlDeviceGetHandleByIndex_v2(0, byref(device)) == 0
    assert nvml.nvmlDeviceGetName(device, name, 4) == 7
    assert nvml.nvmlDeviceGetName(device, name, 96) == nvml.nvmlDeviceGetUUID(device, identity, 96) == 0
    assert nvml.nvmlDeviceGetMemoryInfo(device, memory) == 0
    assert (name.value.decode(), identity.value.decode(), memory[0]) == facts
    assert nvml.nvmlShutdown() == 0
