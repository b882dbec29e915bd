// Each work-item, alone in its group, stirs a table in local memory with lookups that depend on each other.
// Its keys are a private array with a computed index.
kernel void lonelocal(uint rounds, global const uint *start, global uint *out) {
    local uint table[1024];
    uint keys[16];
    for (uint i = 0; i < 1024; i++)
        table[i] = start[i] + get_global_id(0);
    for (uint i = 0; i < 16; i++)
        keys[i] = start[i];

    uint x = 1, y = 2;
    for (uint s = 0; s < rounds; s++) {
        keys[s % 16] ^= x;
        for (uint i = 0; i < 1024; i++) {
            for (uint r = 0; r < 4; r++) {
                uint low = table[x & 255] ^ table[256 + (x >> 8 & 255)];
                uint high = table[512 + (x >> 16 & 255)] ^ table[768 + (x >> 24)];
                uint z = y + keys[r] + low + high;
                y = x;
                x = z;
            }
            table[i] ^= x;
        }
    }
    out[get_global_id(0)] = x ^ y;
}
