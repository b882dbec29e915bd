#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#pragma OPENCL FP_CONTRACT OFF

typedef struct { ulong wide; uint table[5]; ushort narrow; uchar tiny; } Settings;

constant ushort table[11] = {9, 60000, 3, 255, 256, 32768, 1, 0, 77, 4097, 65535};

__attribute__((noinline)) ulong stir(ulong a, uint b) {
    for (uint turn = 0; turn < (b & 3); turn++)
        a = a * 6364136223846793005ul + (a >> 29);
    return a;
}

__attribute__((noinline)) uint swap(private uint *place, uint value) {
    uint old = *place;
    if (value & 4)
        *place = value;
    return old;
}

uint blend(uint a, uint b) {
    return a < b ? a * 3 : (uint)stir(a, b);
}

kernel void generated(global const ulong *in, global ulong *out, global ulong *own, global ulong *totals, ulong seed,
                      Settings settings) {
    local ulong shared[THREADS * 2] __attribute__((aligned(16)));
    local uint counts[8];
    uint id = get_global_id(0), lid = get_local_id(0), group = get_group_id(0), array[ARRAY];
    local ulong *mine = shared + 2 * lid;
    uint16 file = vload16(0, (global const uint *)in + id);
    for (int i = 0; i < ARRAY; i++)
        array[i] = in[id + i];
    mine[0] = mine[1] = seed + id;
    own += 4 * id;
    if (lid < 8)
        counts[lid] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
