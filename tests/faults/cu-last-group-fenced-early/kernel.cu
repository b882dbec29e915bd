// The fence comes before the store that it should publish.
extern "C" __global__ void total(unsigned *y) {
    __shared__ bool is_last;
    if (threadIdx.x == 0) {
        __threadfence();
        y[1 + blockIdx.x] = blockIdx.x + 1;
        is_last = atomicInc(&y[0], gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (is_last && threadIdx.x == 40) {
        for (int group = 1; group < gridDim.x; group++) y[1] += y[1 + group];
        y[0] = 0;
    }
}
