// Counts the random points that fall in a circle. Each comes from a counter, scrambled by multiplications as in Philox.
#pragma OPENCL FP_CONTRACT OFF

uint2 scramble(uint2 counter, uint key) {
    for (int round = 0; round < 10; round++, key += 0x9e3779b9u)
        counter = (uint2)(mul_hi(counter.x, 0xd256d193u) ^ key ^ counter.y, counter.x * 0xd256d193u);
    return counter;
}

kernel void count_hits(int points, uint key, global int *hits) {
    int inside = 0;
    for (int i = 0; i < points; i++) {
        float2 point = convert_float2(scramble((uint2)(i, get_global_id(0)), key) >> 8) * 0x1p-24f;
        inside += point.x * point.x + point.y * point.y < 1.0f;
    }
    hits[get_global_id(0)] = inside;
}
