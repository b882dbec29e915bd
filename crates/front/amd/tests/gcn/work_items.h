// Work-item functions for the HSA launch ABI. Those of libclc expect Mesa's hidden arguments.
#define ALONG(what, axis) \
    ((size_t)((axis) == 0 ? __builtin_amdgcn_##what##_x() : (axis) == 1 ? __builtin_amdgcn_##what##_y() : __builtin_amdgcn_##what##_z()))
#define get_local_id(axis) ALONG(workitem_id, axis)
#define get_local_size(axis) ALONG(workgroup_size, axis)
#define get_group_id(axis) ALONG(workgroup_id, axis)
#define get_global_size(axis) ALONG(grid_size, axis)
#define get_num_groups(axis) (get_global_size(axis) / get_local_size(axis))
#define get_global_id(axis) (get_group_id(axis) * get_local_size(axis) + get_local_id(axis))
#define barrier(flags) \
    (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(), \
     __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
