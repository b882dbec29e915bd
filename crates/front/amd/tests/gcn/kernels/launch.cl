// What a launch tells a kernel, and how calls pass it on: arguments of each size, constant data and the stack.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef struct { int table[7]; char tag; short step; double scale; } Settings;

constant short primes[5] = {2, 3, 5, 7, 11};
constant char *constant words[2] = {"a\n\"b\\", "\001cdef"};

__attribute__((noinline)) int place(void) {
    return get_local_id(1) + 10 * get_local_id(2) + 100 * get_group_id(1) + 1000 * get_local_size(0) + get_global_size(1);
}

__attribute__((noinline)) int pick(private int *own, local int *shared, int n) {
    int copy[19];
    for (int i = 0; i < 19; i++)
        copy[i] = own[i & 3] * i;
    return copy[n % 19] + shared[n & 3];
}

__attribute__((noinline)) int pick_next(private int *own, local int *shared, int n) {
    return pick(own, shared, n + 1);
}

kernel void launch(global int *out, Settings settings, char small, ushort medium, float4 vector, local int *dynamic) {
    local int fixed[4];
    int lane = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
    int id = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
    if (lane < 4) {
        fixed[lane] = settings.table[lane + 3];
        dynamic[lane] = settings.tag - lane;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    int own[4] = {id, small, medium, settings.step};
    out += 6 * id;
    out[0] = place();
    out[1] = id & 1 ? pick_next(own, fixed, id) : pick(own, dynamic, id);
    out[2] = settings.table[id % 7];
    out[3] = primes[id % 5] * words[id & 1][id % 5];
    out[4] = vector.y * vector.w + (float)settings.scale;
    out[5] = get_num_groups(0) + 10 * get_num_groups(1) + 100 * get_num_groups(2) + 1000 * get_group_id(2);
}
