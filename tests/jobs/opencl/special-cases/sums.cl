// Loops of many lengths, in which `rsqrt` meets an infinity or a zero at different turns, or never.
kernel void sums(global const float *x, global float *out) {
    int id = get_global_id(0), first = id % 5;
    float sum = 0.0f;
    for (int i = first; i < first + id; i++)
        sum += rsqrt(x[i]);
    out[id] = sum;
}
