// Adds the exchange and interfacial Dzyaloshinskii-Moriya field to H.

// Where the link between two regions is, in a symmetric table stored as a lower triangle.
static inline int link_index(int first, int second) {
    int row = max(first, second);
    return row * (row + 1) / 2 + min(first, second);
}

static inline int wrap_or_clamp(int i, int n, bool wraps) {
    return wraps ? (i % n + n) % n : clamp(i, 0, n - 1);
}

static inline bool is_vacuum(float x, float y, float z) {
    return x * x + y * y + z * z == 0.0f;
}

// A vector split for one in-plane axis: along that axis, across it in the plane, and along z.
typedef struct { float along, across, z; } Split;

// Adds to h what cell j gives, which lies on `side` (-1 or 1) along an in-plane axis with cells of size c.
static inline __attribute__((always_inline)) Split
add_in_plane(Split h, Split m, global const float *along, global const float *across, global const float *z, int j,
             bool inside, float side, float c, float a, float d) {
    Split n = {0.0f, 0.0f, 0.0f};
    if (inside)
        n = (Split){along[j], across[j], z[j]};
    if (is_vacuum(n.along, n.across, n.z)) {
        float tilt = side * (0.5f * d / a * c);
        n = (Split){m.along - tilt * m.z, m.across, m.z + tilt * m.along};
    }
    float stiffness = 2.0f * a / (c * c), twist = side * (d / c);
    h.along += stiffness * (n.along - m.along);
    h.across += stiffness * (n.across - m.across);
    h.z += stiffness * (n.z - m.z);
    h.along += twist * n.z;
    h.z -= twist * n.along;
    return h;
}

kernel void adddmi(global float *restrict hx, global float *restrict hy, global float *restrict hz,
                   global const float *restrict mx, global const float *restrict my, global const float *restrict mz,
                   global const float *restrict a_table, global const float *restrict d_table,
                   global const uchar *restrict regions, float cx, float cy, float cz, int nx, int ny, int nz,
                   uchar periodic) {
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x >= nx || y >= ny || z >= nz)
        return;

    int i = (z * ny + y) * nx + x, region = regions[i];
    Split m = {mx[i], my[i], mz[i]};
    if (is_vacuum(m.along, m.across, m.z))
        return;

    Split h = {hx[i], hy[i], hz[i]};
#pragma unroll
    for (int side = -1; side <= 1; side += 2) {
        bool wraps = periodic & 1, inside = wraps || (x + side >= 0 && x + side < nx);
        int j = (z * ny + y) * nx + wrap_or_clamp(x + side, nx, wraps), link = link_index(region, regions[j]);
        h = add_in_plane(h, m, mx, my, mz, j, inside, side, cx, a_table[link], d_table[link]);
    }

    // From here on, `along` is y and `across` is x.
    h = (Split){h.across, h.along, h.z};
    m = (Split){m.across, m.along, m.z};
#pragma unroll
    for (int side = -1; side <= 1; side += 2) {
        bool wraps = periodic & 2, inside = wraps || (y + side >= 0 && y + side < ny);
        int j = (z * ny + wrap_or_clamp(y + side, ny, wraps)) * nx + x, link = link_index(region, regions[j]);
        h = add_in_plane(h, m, my, mx, mz, j, inside, side, cy, a_table[link], d_table[link]);
    }

    if (nz != 1) {
#pragma unroll
        for (int side = -1; side <= 1; side += 2) {
            int j = (wrap_or_clamp(z + side, nz, periodic & 4) * ny + y) * nx + x;
            Split n = {my[j], mx[j], mz[j]};
            if (is_vacuum(n.along, n.across, n.z))
                n = m;
            float stiffness = 2.0f * a_table[link_index(region, regions[j])] / (cz * cz);
            h.along += stiffness * (n.along - m.along);
            h.across += stiffness * (n.across - m.across);
            h.z += stiffness * (n.z - m.z);
        }
    }
    hx[i] = h.across;
    hy[i] = h.along;
    hz[i] = h.z;
}
