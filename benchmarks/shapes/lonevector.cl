// Searches keys, sixteen at a time in one uint16, with one work-item in a group: the form that CPU-tuned programs take.
#define MIX(a, b, c, k, r) a = rotate(a + (c ^ (b & (c ^ a))) + (uint16)(k), (uint16)(r)) + b

kernel void lonevector(uint tries, global const uint *seeds, global uint *least) {
    uint seed = seeds[get_global_id(0)];
    uint16 lane = (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15), best = (uint16)(UINT_MAX);
    for (uint t = 0; t < tries; t++) {
        uint16 a = lane + 16 * t, b = (uint16)(seed), c = (uint16)(~seed);
#pragma unroll
        for (uint round = 1; round <= 12; round++) {
            MIX(a, b, c, 0x9e3779b9u * round, 7);
            MIX(c, a, b, 0x7f4a7c15u * round, 13);
            MIX(b, c, a, 0x2545f491u * round, 22);
        }
        best = min(best, a ^ b ^ c);
    }
    vstore16(best, get_global_id(0), least);
}
