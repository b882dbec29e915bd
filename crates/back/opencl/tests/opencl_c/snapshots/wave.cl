// Written by Crosswarp, for a device with 64-bit addresses that keeps subnormal numbers.
// Build with: -cl-fp32-correctly-rounded-divide-sqrt
// A kernel's global size is the source's grid times the local size. Where it follows addresses that are
// stored in memory or passed as integers, its buffers must be shared virtual memory.

#pragma OPENCL FP_CONTRACT OFF

// Memory has no type, so these may alias each other.
typedef ulong __attribute__((may_alias)) u64;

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

CW_HELPER ulong cw_ballot_of_64(local const ulong *published) {
    uint first = cw_thread() / 64 * 64, lanes = min(cw_threads() - first, 64u);
    ulong votes = 0;
    for (uint lane = 0; lane < lanes; lane++) votes |= published[first + lane] << lane;
    return votes;
}

// Launch with a local size of (128, 1, 1).
__attribute__((reqd_work_group_size(128, 1, 1)))
kernel void vote(global void *out) {
    local ulong cw_published[128];

    uint thread = cw_thread();
    bool v1 = thread / 10u % 10u < 3u;
    cw_publish(cw_published, v1);
    ulong v2 = cw_ballot_of_64(cw_published);
    if (v1) *(global u64 *)(ulong)out = v2;
}
