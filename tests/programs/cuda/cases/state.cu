// What belongs to a thread, a stream or a context.

#include <cuda.h>
#include <fenv.h>

#include "case.h"

__device__ int counter = 5;
__managed__ int shared_counter = 5;

__global__ void count(int *out) { out[0] = ++counter, out[1] = ++shared_counter; }
__global__ void append(int *number, const int *digit) { *number = *number * 10 + *digit; }
__global__ void third(float *x) { x[0] /= 3, x[1] /= x[2]; }
__global__ void can_allocate(int *can, size_t bytes) {
    void *block = malloc(bytes);
    *can = block != nullptr;
    free(block);
}

CASE(each_context_has_its_own_variables) {
    auto counts = [] {
        int2 *out = zeros<int2>();
        count<<<1, 1>>>(&out->x);
        return fetch(out);
    };
    GIVES(counts().x, 6);
    CUcontext other;
    OK(cuCtxCreate(&other, nullptr, 0, 0));
    int2 in_other = counts();
    REQUIRE(in_other.x == 6 && in_other.y == 7);
    OK(cudaSetDevice(0));
    OK(cuCtxDestroy(other));
    GIVES(counts().x, 7);
    OK(cudaDeviceReset());
    GIVES(counts().x, 6);
}

CASE(the_heap_has_the_size_asked_for) {
    auto has_room = [](size_t bytes) {
        int *can = zeros<int>();
        can_allocate<<<1, 1>>>(can, bytes);
        return fetch(can);
    };
    REQUIRE(has_room(4 << 20) && !has_room(64 << 20));
    GIVES(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1 << 30), cudaErrorInvalidValue);
    OK(cudaDeviceReset());
    OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1 << 30));
    REQUIRE(has_room(600 << 20) && !has_room(2000 << 20));
}

CASE(launches_of_a_graph_follow_each_other) {
    int *number = zeros<int>(), *digit = zeros<int>(), seven = 7;
    cudaStream_t first = new_stream(), second = new_stream();
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
    append<<<1, 1, 0, first>>>(number, digit);
    OK(cudaStreamEndCapture(first, &graph));
    OK(cudaGraphInstantiate(&executable, graph, 0));
    OK(cudaGraphLaunch(executable, first));
    Gate gate(first);
    // This copy from ordinary memory must return at once too, and take the value that is there now.
    OK(cudaMemcpyAsync(digit, &seven, sizeof seven, cudaMemcpyHostToDevice, first));
    seven = 0;
    OK(cudaGraphLaunch(executable, first));
    OK(cudaGraphLaunch(executable, second));
    gate.is_open = true;
    GIVES(fetch(number), 77);
}

CASE(the_last_error_is_cleared_after_a_fault) {
    append<<<1, 1>>>(nullptr, nullptr);
    GIVES(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
    GIVES(cudaGetLastError(), cudaErrorIllegalAddress);
    OK(cudaGetLastError());
    GIVES(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
}

CASE(the_hosts_float_mode_does_not_reach_kernels) {
    float3 *x = zeros<float3>(), values = {1, 1, 0};
    third<<<1, 1>>>(&x->x);
    OK(cudaMemcpy(x, &values, sizeof values, cudaMemcpyHostToDevice));
    fesetround(FE_DOWNWARD);
    feenableexcept(FE_DIVBYZERO);
    third<<<1, 1>>>(&x->x);
    values = fetch(x);
    REQUIRE(fegetround() == FE_DOWNWARD && fegetexcept() == FE_DIVBYZERO);
    REQUIRE(values.x == 0x1.555556p-2f && values.y == INFINITY);
}
