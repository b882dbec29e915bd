// Convolves an image with a square filter. Pixels beyond the edge repeat it.
kernel void convolution(int width, int height, int radius, constant float *filter, global const float *in, global float *out) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;

    float sum = 0.0f;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) {
            int from = clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1);
            sum += filter[(dy + radius) * (2 * radius + 1) + dx + radius] * in[from];
        }
    out[y * width + x] = sum;
}
