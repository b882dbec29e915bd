// One leapfrog step of the 3-D wave equation with a radius-3 Laplacian, one point a thread.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define RADIUS 3

kernel void stencil(int nx, int ny, int nz, constant double *coef, global const double *restrict vsq,
                    global const double *restrict in, global double *restrict out) {
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x < RADIUS || x >= nx - RADIUS || y < RADIUS || y >= ny - RADIUS || z < RADIUS || z >= nz - RADIUS)
        return;

    int nxy = nx * ny;
    int i = z * nxy + y * nx + x;
    double div = coef[0] * in[i];
#pragma unroll
    for (int r = 1; r <= RADIUS; r++)
        div += coef[r] * (in[i + r] + in[i - r] + in[i + r * nx] + in[i - r * nx] + in[i + r * nxy] + in[i - r * nxy]);
    out[i] = 2.0 * in[i] - out[i] + vsq[i] * div;
}
