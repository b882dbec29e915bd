// The result would be right if two warps ran in lock-step.
extern "C" __global__ void swap(int *y) {
    __shared__ int cells[128];
    cells[threadIdx.x] = 0;
    __syncthreads();
    cells[threadIdx.x] = threadIdx.x;
    y[blockIdx.x * 128 + threadIdx.x] = cells[threadIdx.x ^ 32];
}
