// Transposes a square matrix through padded tiles. A group has TILE by ROWS threads.
#define TILE 32
#define ROWS 8

kernel void transpose(int n, global const float *in, global float *out) {
    local float tile[TILE][TILE + 1];
    int tx = get_local_id(0), left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
    for (int ty = get_local_id(1); ty < TILE; ty += ROWS)
        tile[ty][tx] = in[(top + ty) * n + left + tx];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int ty = get_local_id(1); ty < TILE; ty += ROWS)
        out[(left + ty) * n + top + tx] = tile[tx][ty];
}
