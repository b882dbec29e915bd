// Written by Crosswarp, for a device with 64-bit addresses that keeps subnormal numbers.
// Build with: -cl-fp32-correctly-rounded-divide-sqrt
// A kernel's global size is the source's grid times the local size. Where it follows addresses that are
// stored in memory or passed as integers, its buffers must be shared virtual memory.

#pragma OPENCL FP_CONTRACT OFF

// Memory has no type, so these may alias each other.
typedef uint __attribute__((may_alias)) u32;

#define CW_HELPER static inline __attribute__((always_inline))

// Orders memory for the whole device, which mem_fence does not promise.
CW_HELPER void cw_fence(void) {
#if defined(__NV_CL_C_VERSION)
    __asm__ volatile("membar.gl;" ::: "memory");
#elif defined(__clang__)
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
#else
    mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
}

CW_HELPER void cw_barrier(void) {
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

CW_HELPER uint cw_thread(void) {
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

// Work-items may wait for each other in different places, but a barrier is one place. So each is a coroutine, and the
// group runs rounds of a loop that resumes them. These are the states in which one yields.
enum { CW_RUNNING, CW_AT_BARRIER, CW_ENDED, CW_FAULTED };
// Ends a round. Each state is stamped with the last round in which a work-item was in it.
CW_HELPER void cw_end_round(local ulong *stamps, ulong number, uint state, local ulong *published, ulong value) {
    cw_barrier();
    stamps[state] = number;
    published[cw_thread()] = value;
    cw_barrier();
}

// Launch with the source's block as the local size, up to 1024 work-items.
kernel void count(global void *lock, global void *total) {
    local ulong cw_published[1024];
    local ulong cw_stamps[4];
    ulong cw_round = 0, cw_value = 0;
    volatile uint cw_resume = 0, cw_state = CW_RUNNING;

    cw_stamps[0] = cw_stamps[1] = cw_stamps[2] = cw_stamps[3] = 0;
    for (;;) {
        if (cw_state != CW_RUNNING) goto cw_yield;
        switch (cw_resume) {
        case 1: goto cw_resume_1;
        }
        for (;;) {
            uint v1 = atomic_xchg((volatile global uint *)(ulong)lock, 1u);
            cw_fence();
            if (v1 == 0u) break;
            cw_value = 0, cw_state = CW_RUNNING, cw_resume = 1;
            goto cw_yield;
        cw_resume_1:;
        }
        uint v2 = *(global u32 *)(ulong)total;
        *(global u32 *)(ulong)total = v2 + 1u;
        cw_fence();
        *(volatile global u32 *)(ulong)lock = 0u;
        cw_value = 0, cw_state = CW_ENDED;
    cw_yield:;
        cw_end_round(cw_stamps, ++cw_round, cw_state, cw_published, cw_value);
        bool cw_idle = cw_stamps[CW_RUNNING] != cw_round;
        cw_state = cw_idle && cw_state == CW_AT_BARRIER ? CW_RUNNING : cw_state;
        if ((cw_idle & (cw_stamps[CW_AT_BARRIER] != cw_round)) | (cw_stamps[CW_FAULTED] == cw_round)) break;
    }
}
