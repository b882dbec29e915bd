"""Times loading, launching and unloading many tiny modules through the CUDA driver.

    cargo run --release -- exec -- python3 benchmarks/modules.py

A small launch is interpreted. The same modules with a large grid are compiled, which is the mark.
"""

import ctypes
import os
import time

PTX = """.version 8.0
.target sm_80
.address_size 64
.visible .entry fill(.param .u64 values, .param .u32 count) {{
    .reg .b32 %i, %x, %count; .reg .b64 %start, %at; .reg .pred %p;
    ld.param.u64 %start, [values]; ld.param.u32 %count, [count];
    mov.u32 %i, %ctaid.x; mov.u32 %x, %tid.x; mad.lo.u32 %i, %i, 64, %x;
next:
    setp.ge.u32 %p, %i, %count; @%p ret;
    mad.wide.u32 %at, %i, 4, %start; add.u32 %x, %i, {number}; st.global.u32 [%at], %x;
    add.u32 %i, %i, 64; bra next;
}}"""
COUNT = 256

os.environ["CROSSWARP_CACHE"] = ""
DRIVER = ctypes.CDLL("libcuda.so.1")


def call(name: str, *arguments: object) -> None:
    if status := getattr(DRIVER, name)(*arguments):
        raise SystemExit(f"{name} failed with {status}")


def milliseconds_each(modules: int, blocks: int) -> float:
    values, count, module, kernel = ctypes.c_void_p(), ctypes.c_uint32(COUNT), ctypes.c_void_p(), ctypes.c_void_p()
    call("cuMemAllocManaged", ctypes.byref(values), ctypes.c_size_t(4 * COUNT), 1)
    arguments = (ctypes.c_void_p * 2)(ctypes.addressof(values), ctypes.addressof(count))
    start = time.perf_counter()
    for number in range(modules):
        call("cuModuleLoadData", ctypes.byref(module), PTX.format(number=number).encode())
        call("cuModuleGetFunction", ctypes.byref(kernel), module, b"fill")
        call("cuLaunchKernel", kernel, blocks, 1, 1, 64, 1, 1, 0, None, arguments, None)
        call("cuCtxSynchronize")
        call("cuModuleUnload", module)
        if ctypes.cast(values, ctypes.POINTER(ctypes.c_uint32))[COUNT - 1] != COUNT - 1 + number:
            raise SystemExit(f"module {number} gave a wrong result")
    return (time.perf_counter() - start) * 1e3 / modules


def main() -> None:
    call("cuInit", 0)
    call("cuCtxCreate_v2", ctypes.byref(ctypes.c_void_p()), 0, 0)
    small, large = milliseconds_each(5000, blocks=1), milliseconds_each(100, blocks=4096)
    print(f"interpreted: {small:.3f} ms a module; compiled: {large:.1f} ms; ratio {large / small:.0f}")


if __name__ == "__main__":
    main()
