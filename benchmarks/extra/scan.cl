// Exclusive prefix sums of each run of SPAN numbers, by an up-sweep and a down-sweep in local memory.
#define SPAN 512

kernel void scan(global const uint *in, global uint *out) {
    local uint tree[SPAN];
    uint lid = get_local_id(0), base = get_group_id(0) * SPAN;
    tree[2 * lid] = in[base + 2 * lid];
    tree[2 * lid + 1] = in[base + 2 * lid + 1];

    uint gap = 1;
    for (uint active = SPAN / 2; active > 0; active >>= 1, gap <<= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < active)
            tree[gap * (2 * lid + 2) - 1] += tree[gap * (2 * lid + 1) - 1];
    }
    if (lid == 0)
        tree[SPAN - 1] = 0;
    for (uint active = 1; active < SPAN; active <<= 1) {
        gap >>= 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < active) {
            uint left = gap * (2 * lid + 1) - 1, right = left + gap, sum = tree[left];
            tree[left] = tree[right];
            tree[right] += sum;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[base + 2 * lid] = tree[2 * lid];
    out[base + 2 * lid + 1] = tree[2 * lid + 1];
}
