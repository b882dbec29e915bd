// Written by Crosswarp, for a device with 64-bit addresses that keeps subnormal numbers.
// Build with: -cl-fp32-correctly-rounded-divide-sqrt
// A kernel's global size is the source's grid times the local size. Where it follows addresses that are
// stored in memory or passed as integers, its buffers must be shared virtual memory.

#pragma OPENCL FP_CONTRACT OFF

// Memory has no type, so these may alias each other.
typedef uint __attribute__((may_alias)) u32;

#define CW_HELPER static inline __attribute__((always_inline))

CW_HELPER uint cw_thread(void) {
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

CW_HELPER void cw_barrier(void) {
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

// Publishes a value to the group. All its work-items must do so together.
CW_HELPER void cw_publish(local ulong *published, ulong value) {
    cw_barrier();
    published[cw_thread()] = value;
    cw_barrier();
}

CW_HELPER uint cw_threads(void) {
    return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

// What a lane of this subgroup has published, or 0 if the group lacks that lane.
CW_HELPER ulong cw_lane_of_32(local const ulong *published, uint lane) {
    uint thread = cw_thread() / 32 * 32 + lane % 32;
    return thread < cw_threads() ? published[thread] : 0;
}

// Launch with a local size of (64, 1, 1).
__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void mirror(global void *out) {
    local uchar cw_memory[256] __attribute__((aligned(16)));
    local uchar *cw_shared = (local uchar *)cw_memory;
    local ulong cw_published[64];

    uint thread = cw_thread();
    uint tile = 0u;
    uint v1 = thread << 2;
    uint v2 = tile + v1;
    *(local u32 *)(cw_shared + v2) = thread;
    cw_barrier();
    uint v3 = *(local u32 *)(cw_shared + (v2 ^ 124u));
    cw_publish(cw_published, v3);
    uint v4 = (uint)cw_lane_of_32(cw_published, 0u);
    *(global u32 *)((ulong)out + (ulong)v1) = v4;
}
