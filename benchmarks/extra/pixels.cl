// Maps each channel of an RGBA image through a tone curve, and blends the result with its grey.
kernel void pixels(int width, constant uchar *curve, global const uchar4 *in, global uchar4 *out) {
    int i = get_global_id(1) * width + get_global_id(0);
    uchar4 pixel = in[i];
    int3 mapped = (int3)(curve[pixel.x], curve[pixel.y], curve[pixel.z]);
    int grey = (77 * mapped.x + 150 * mapped.y + 29 * mapped.z) >> 8;
    out[i] = (uchar4)(convert_uchar3_sat(mapped * 3 / 2 - grey / 2), pixel.w);
}
