CW_HELPER $U cw_div_$U($U a, $U b) {
    return b == 0 ? ~($U)0 : a / b;
}

CW_HELPER $U cw_rem_$U($U a, $U b) {
    return b == 0 ? a : a % b;
}

CW_HELPER $S cw_div_$S($S a, $S b) {
    return b == 0 ? -1 : b == -1 ? ($S)-($U)a : a / b;
}

CW_HELPER $S cw_rem_$S($S a, $S b) {
    return b == 0 ? a : b == -1 ? 0 : a % b;
}

CW_HELPER $U cw_ctz_$U($U a) {
    return popcount(~a & (a - 1));
}

CW_HELPER $U cw_reverse_$U($U a) {
    $U mask = ~($U)0;
    for (uint width = 4 * sizeof a; width > 0; width /= 2) {
        mask ^= mask << width;
        a = ((a >> width) & mask) | ((a & mask) << width);
    }
    return a;
}

// A NaN loses to a number, and -0 is below +0.
CW_HELPER $F cw_min_$F($F a, $F b) {
    return a == b ? as_$F(as_$U(a) | as_$U(b)) : a < b || isnan(b) ? a : b;
}

// A NaN loses to a number, and +0 is above -0.
CW_HELPER $F cw_max_$F($F a, $F b) {
    return a == b ? as_$F(as_$U(a) & as_$U(b)) : a > b || isnan(b) ? a : b;
}

// Rounds towards zero and saturates.
CW_HELPER $T cw_$F_to_$T($F a) {
    return isnan(a) ? 0 : a <= ($F)$L ? $L : a >= ($F)$H ? $H : ($T)a;
}

CW_HELPER float cw_half_to_float(ushort bits) {
    return vload_half(0, (const private half *)&bits);
}

CW_HELPER ushort cw_float_to_half(float a) {
    ushort __attribute__((may_alias)) bits;
    vstore_half_rte(a, 0, (private half *)&bits);
    return bits;
}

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

CW_HELPER uint cw_threads(void) {
    return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

// Publishes a value to the group. All its work-items must do so together.
CW_HELPER void cw_publish(local ulong *published, ulong value) {
    cw_barrier();
    published[cw_thread()] = value;
    cw_barrier();
}

// What a lane of this subgroup has published, or 0 if the group lacks that lane.
CW_HELPER ulong cw_lane_of_$N(local const ulong *published, uint lane) {
    uint thread = cw_thread() / $N * $N + lane % $N;
    return thread < cw_threads() ? published[thread] : 0;
}

CW_HELPER ulong cw_ballot_of_$N(local const ulong *published) {
    uint first = cw_thread() / $N * $N, lanes = min(cw_threads() - first, $Nu);
    ulong votes = 0;
    for (uint lane = 0; lane < lanes; lane++) votes |= published[first + lane] << lane;
    return votes;
}

CW_HELPER $U cw_$O_$U_of_$N(local const ulong *published) {
    uint first = cw_thread() / $N * $N, lanes = min(cw_threads() - first, $Nu);
    $U total = published[first];
    for (uint lane = 1; lane < lanes; lane++) {
        $U next = published[first + lane];
        total = $E;
    }
    return total;
}

CW_HELPER uint cw_count_votes(local const ulong *published) {
    uint votes = 0;
    for (uint thread = 0; thread < cw_threads(); thread++) votes += published[thread];
    return votes;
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

// Adds a record to the log, if it has room.
CW_HELPER global ulong *cw_record(ulong address, uint request, ulong a, ulong b, ulong c, ulong d) {
    volatile global uint *count = (volatile global uint *)address;
    uint index = *count > $C ? $C : atomic_inc(count);
    if (index >= $C) return 0;
    global ulong *record = (global ulong *)address + 1 + index * $W;
    record[0] = request;
    record[1] = (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
    record[2] = cw_thread();
    vstore4((ulong4)(a, b, c, d), 0, record + 3);
    return record;
}

CW_HELPER void cw_attach(global ulong *record, const private uchar *memory, uint bytes) {
    for (uint byte = 0; record && byte < bytes; byte++) ((global uchar *)(record + $P))[byte] = memory[byte];
}
