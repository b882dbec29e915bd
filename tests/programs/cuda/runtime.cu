// A program on the runtime API, as nvcc builds it.
#include <cooperative_groups.h>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define EXPECT(condition) ((condition) ? (void)0 : (printf("line %d failed\n", __LINE__), exit(1)))
#define OK(call) EXPECT((call) == cudaSuccess)

__constant__ int factor;
__managed__ int total;

template <typename T> __global__ void scale(T *values) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] *= factor;
    atomicAdd(&total, values[i]);
}

__global__ void reverse(int *values) {
    auto grid = cooperative_groups::this_grid();
    int other = values[grid.size() - 1 - grid.thread_rank()];
    grid.sync();
    values[grid.thread_rank()] = other;
}

__global__ void greet() { printf("from the device, "); }

int main() {
    cudaDeviceProp device;
    int most_shared;
    OK(cudaGetDeviceProperties(&device, 0));
    OK(cudaDeviceGetAttribute(&most_shared, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
    EXPECT(device.major == 8 && device.warpSize == 32 && device.maxThreadsPerMultiProcessor == 2048);
    EXPECT(device.sharedMemPerBlockOptin == most_shared && device.hostRegisterReadOnlySupported);

    const int count = 512, three = 3;
    std::vector<int> host(count);
    for (int i = 0; i < count; i++) host[i] = i;
    int *values;
    OK(cudaMalloc(&values, count * sizeof(int)));
    OK(cudaMemcpy(values, host.data(), count * sizeof(int), cudaMemcpyHostToDevice));
    OK(cudaMemcpyToSymbol(factor, &three, sizeof three));
    total = 5;
    scale<<<count / 64, 64>>>(values);
    void *args[] = {&values};
    OK(cudaLaunchCooperativeKernel((void *)reverse, count / 64, 64, args));
    OK(cudaMemcpy(host.data(), values, count * sizeof(int), cudaMemcpyDeviceToHost));
    for (int i = 0; i < count; i++) EXPECT(host[i] == 3 * (count - 1 - i));
    EXPECT(total == 5 + 3 * count * (count - 1) / 2);

    printf("from the host, ");
    greet<<<1, 1>>>();
    greet<<<1, 2048>>>();
    EXPECT(cudaGetLastError() == cudaErrorInvalidValue && cudaGetLastError() == cudaSuccess);

    scale<<<count / 64 + 1, 64>>>(values);
    EXPECT(cudaDeviceSynchronize() == cudaErrorIllegalAddress && cudaMalloc(&values, 4) == cudaErrorIllegalAddress);
    OK(cudaDeviceReset());
    OK(cudaMalloc(&values, 4));
    printf("verified\n");
}
