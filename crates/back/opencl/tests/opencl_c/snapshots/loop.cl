// Written by Crosswarp, for a device with 64-bit addresses that keeps subnormal numbers.
// Build with: -cl-fp32-correctly-rounded-divide-sqrt
// A kernel's global size is the source's grid times the local size. Where it follows addresses that are
// stored in memory or passed as integers, its buffers must be shared virtual memory.

#pragma OPENCL FP_CONTRACT OFF

// Memory has no type, so these may alias each other.
typedef uint __attribute__((may_alias)) u32;

#define CW_HELPER static inline __attribute__((always_inline))

CW_HELPER int cw_div_int(int a, int b) {
    return b == 0 ? -1 : b == -1 ? (int)-(uint)a : a / b;
}

constant uchar weights[8] __attribute__((aligned(4))) = {
    1, 0, 0, 0, 3
};

// Launch with the source's block as the local size, up to 1024 work-items.
kernel void sum(global void *x, global void *out, int n) {
    uint v1, v2, v10;

    uint thread_x = get_local_id(0);
    uint threads_x = get_local_size(0);
    v1 = thread_x;
    v2 = 0u;
    while ((int)v1 < n) {
        ulong v3 = (ulong)(int)v1 << 2;
        uint v4 = *(global u32 *)((ulong)x + v3);
        uint v5 = *(constant u32 *)(weights + (v3 & 4ul));
        v1 = v1 + threads_x;
        v2 = v2 + (uint)cw_div_int((int)v4, (int)v5);
    }
    uchar v6 = (uchar)v2;
    ulong v7 = (ulong)out & 0xfffffffffffffffcul;
    uint v8 = ((uint)(ulong)out & 3u) << 3;
    uint v9 = *(volatile global u32 *)v7;
    v10 = v9;
    for (;;) {
        uchar v11 = (uchar)(v10 >> v8);
        uint v12 = v10 ^ ((uint)(uchar)((uint)v11 ^ (uint)(uchar)max((uint)v11, (uint)v6)) << v8);
        uint v13 = atomic_cmpxchg((volatile global uint *)v7, v10, v12);
        if (v13 == v10) break;
        v10 = v13;
    }
}
