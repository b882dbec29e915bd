// The hardware's approximations, and library functions that are built on its other float helpers.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void elementary(global const float *in, global float *native, global float *singles, global double *doubles) {
    int i = get_global_id(0), exponent;
    float x = in[i], y = in[i ^ 1];
    vstore8((float8)(native_sin(x), native_cos(x), native_exp2(-x), native_log2(x), native_sqrt(x), native_rsqrt(x),
                     native_recip(x), native_divide(x, y)), i, native);
    vstore8((float8)(sin(x * 1e6f), exp(x), log(x), pow(x, y), cbrt(x), atan2(x, y), frexp(x, &exponent), ldexp(x, i - 32)),
            i, singles);
    double a = x, b = y;
    vstore8((double8)(sin(ldexp(a, i * i / 4 + 28)), exp(a), log(a), sqrt(a), rsqrt(b), a / b, tanh(a), frexp(b, &exponent) + exponent),
            i, doubles);
}
