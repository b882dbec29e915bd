// The order of work that kernels queue, and the rest of the device runtime.

// log[0] counts the entries that follow it.
__global__ void note(int *log, int entry) { log[1 + atomicAdd(log, 1)] = entry; }

__global__ void with_tail(int *log, int entry) {
    note<<<1, 1, 0, cudaStreamTailLaunch>>>(log, entry + 1);
    note<<<1, 1, 0, cudaStreamFireAndForget>>>(log, entry);
}

// Logs 1 to 8.
extern "C" __global__ void order(int *log) {
    with_tail<<<1, 1, 0, cudaStreamTailLaunch>>>(log, 6);
    note<<<1, 1, 0, cudaStreamTailLaunch>>>(log, 8);
    cudaStream_t first, second;
    cudaEvent_t event;
    cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    with_tail<<<1, 1, 0, first>>>(log, 1);
    note<<<1, 1, 0, first>>>(log, 3);
    cudaEventRecord(event, first);
    cudaStreamWaitEvent(second, event, 0);
    with_tail<<<1, 1, 0, second>>>(log, 4);
    cudaEventDestroy(event);
    cudaStreamDestroy(first);
    cudaStreamDestroy(second);
}

__device__ cudaStream_t common;
__device__ volatile int is_common_ready;

// A named stream belongs to the grid. The second block uses it first, so this logs 1 and 2.
extern "C" __global__ void across_blocks(int *log) {
    if (blockIdx.x == 1) {
        cudaStreamCreateWithFlags(&common, cudaStreamNonBlocking);
        note<<<1, 1, 0, common>>>(log, 1);
        __threadfence();
        is_common_ready = 1;
    } else {
        while (!is_common_ready) {}
        __threadfence();
        note<<<1, 1, 0, common>>>(log, 2);
    }
}

extern "C" __global__ void chain(int *count, int left) {
    ++*count;
    if (left > 1) chain<<<1, 1, 0, cudaStreamTailLaunch>>>(count, left - 1);
}

__global__ void increment(unsigned char *bytes) { bytes[threadIdx.x]++; }

extern "C" __global__ void transfers(unsigned char *bytes) {
    cudaMemsetAsync(bytes, 4, 11, 0);
    increment<<<1, 2>>>(bytes);
    cudaMemcpyAsync(bytes + 12, bytes + 1, 3, cudaMemcpyDeviceToDevice, 0);
    cudaMemset2DAsync(bytes + 16, 3, 9, 2, 2, 0);
    cudaMemcpy2DAsync(bytes + 21, 2, bytes, 16, 1, 2, cudaMemcpyDeviceToDevice, 0);
}

// Only the second thread fails.
extern "C" __global__ void errors(int *all) {
    int *out = all + 8 * threadIdx.x, *block;
    note<<<threadIdx.x == 0, 1>>>(all + 16, 1);
    __syncthreads();
    out[0] = cudaPeekAtLastError();
    out[1] = cudaGetErrorString(cudaPeekAtLastError())[0];
    out[2] = cudaGetErrorName(cudaGetLastError())[4];
    out[3] = cudaGetLastError();
    out[4] = cudaMalloc(&block, size_t(1) << 50);
    out[5] = cudaGetLastError();
    out[6] = cudaMalloc(&block, 4) + cudaFree(block);
    cudaEvent_t event;
    cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    out[7] = cudaEventRecord(event, cudaStreamTailLaunch);
}

__global__ void answer(volatile int *flags) {
    flags[0] = 1;
    while (!flags[1]) {}
    flags[2] = 3;
}

// CUDA does not promise that a child runs beside its parent, but it does run there.
extern "C" __global__ void converse(volatile int *flags) {
    answer<<<1, 1>>>(flags);
    while (!flags[0]) {}
    flags[1] = 2;
}
