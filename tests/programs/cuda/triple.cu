// One kernel, for a program or a library, which also runs before `main`.
#include <cstdio>

__global__ void triple(int *out) { out[threadIdx.x] = 3 * threadIdx.x; }

extern "C" int seventh() {
    int *device, host[8] = {};
    cudaMalloc(&device, sizeof host);
    triple<<<1, 8>>>(device);
    cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost);
    return host[7];
}

static int devices;
__attribute__((constructor(200))) static void count_early() { cudaGetDeviceCount(&devices); }

// The program's own, though its name starts as the runtime's do.
extern "C" __attribute__((noinline, visibility("hidden"))) int cudaOwnAnswer() { return seventh(); }

int main() { printf("%d %d", devices, cudaOwnAnswer()); }
