kernel void flush(global int *y) {
    local int tile[64];
    tile[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t copied = async_work_group_copy(y, tile, 64, 0);
    tile[get_local_id(0)] = 2;  // Here
    wait_group_events(1, &copied);
}
