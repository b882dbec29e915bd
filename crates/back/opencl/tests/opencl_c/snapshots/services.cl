// Written by Crosswarp, for a device with 64-bit addresses that keeps subnormal numbers.
// Build with: -cl-fp32-correctly-rounded-divide-sqrt -cl-std=CL2.0
// A kernel's global size is the source's grid times the local size. Where it follows addresses that are
// stored in memory or passed as integers, its buffers must be shared virtual memory.

#pragma OPENCL FP_CONTRACT OFF

// Memory has no type, so these may alias each other.
typedef uint __attribute__((may_alias)) u32;
typedef ulong __attribute__((may_alias)) u64;

extern global uchar counter[4] __attribute__((aligned(4)));
global uchar format[4] __attribute__((aligned(1))) = {
    37, 100, 10
};
global uchar counter[4] __attribute__((aligned(4))) = {0};
global ulong link[1] __attribute__((aligned(8))) = {
    (ulong)((global uchar *)counter + 0)
};

// Launch with the source's block as the local size, up to 1024 work-items.
// A work-item that faults prints why, and ends.
kernel void report(uint limit) {
    uchar cw_private[4] __attribute__((aligned(16)));

    ulong v1 = *(global u64 *)(ulong)link;
    uint v2 = atomic_add((volatile global uint *)v1, 1u);
    uint values = 0u;
    *(private u32 *)(cw_private + values) = v2;
    printf("%d\n", *(private u32 *)(cw_private + ((uint)(0x200000000000000ul + values) + 0)));
    if (limit < v2) {
        printf("fault: abort at services.cwir:17\n");
        return;
    }
}
