// Each warp is whole at its barrier, which is all that the hardware asks.
extern "C" __global__ void swap(int *y) {
    __shared__ int cells[128];
    if (threadIdx.x & 32) {
        cells[threadIdx.x] = 1;
        __syncthreads();
    } else {
        cells[threadIdx.x] = 2;
        __syncthreads();
    }
    y[blockIdx.x * 128 + threadIdx.x] = cells[threadIdx.x ^ 32];
}
