// A Stockham FFT of each run of N complex numbers, in local memory. A group has N / 2 threads.
#define N 512

kernel void fft(global const float2 *in, global float2 *out) {
    local float2 points[N];
    int lid = get_local_id(0), base = get_group_id(0) * N;
    float2 a = in[base + lid], b = in[base + lid + N / 2];

    for (int span = 1; span < N; span <<= 1) {
        int k = lid & (span - 1), to = 2 * lid - k;
        float c, s = sincos(-M_PI_F * k / span, &c);
        float2 turned = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);
        barrier(CLK_LOCAL_MEM_FENCE);
        points[to] = a + turned;
        points[to + span] = a - turned;
        barrier(CLK_LOCAL_MEM_FENCE);
        a = points[lid];
        b = points[lid + N / 2];
    }
    out[base + lid] = a;
    out[base + lid + N / 2] = b;
}
