// Four work-items share each vector. Each reads and writes only its own components, so nothing races.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// Component c of each vector ends as c + 1.
#define FILL(T, space, memory, n, role) {                                                     \
    space T##16 *wide = (space T##16 *)memory + n;                                            \
    space T##3 *three = (space T##3 *)((space T##16 *)memory + 32) + n;                       \
    (*wide)[role] = 0;                                                                        \
    (*wide)[role] += role + 1;                                                                \
    if (role < 3) (*three)[role] = (*wide)[role];                                             \
    if (role == 0) { wide->s4 = 2; wide->s4 *= 2; wide->s4 += 1; three->x += 0; }             \
    if (role == 1) { wide->s765 = (T##3)(8, 7, 6); three->y = wide->s1; }                     \
    if (role == 2) { wide->hi.even = (T##4)(8, 10, 12, 14); wide->hi.even += (T)1; }          \
    if (role == 3) { wide->hi.odd.lo = (T##2)(10, 12); wide->sdf = wide->s9b + (T)4; }        \
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                                      \
    for (int c = role; c < 16; c += 4) right += (*wide)[c] == c + 1;                          \
    if (role < 3) right += (*three)[role] == role + 1;                                        \
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                                      \
}

// The four are neighbours, or else in different subgroups.
kernel void k(global long *far, local long *near, int apart, global int *counts) {
    int id = get_local_id(0), right = 0;
    int n = apart ? id % 32 : id / 4, role = apart ? id / 32 : id % 4;
    FILL(char, global, far, n, role)
    FILL(ushort, local, near, n, role)
#ifdef cl_khr_fp16
    FILL(half, global, far, n, role)
#else
    FILL(short, global, far, n, role)
#endif
    FILL(int, volatile local, near, n, role)
    FILL(float, global, far, n, role)
    FILL(long, global, far, n, role)
    FILL(double, local, near, n, role)
    atomic_add(&counts[apart], right);
}
