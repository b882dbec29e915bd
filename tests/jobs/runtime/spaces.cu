// Which memory a generic pointer is in.
__constant__ int settable[4];
static const __constant__ int fixed[4] = {1, 2, 3, 4};
__device__ int variable[4];

extern "C" __global__ void classify(int *out) {
    __shared__ int shared[4];
    int local[4];
    const int *pointers[] = {settable + 3, fixed, variable, out, shared, local};
    const int *pointer = pointers[threadIdx.x];
    asm volatile("" : "+l"(pointer));
    out[threadIdx.x] = __isConstant(pointer) | __isGlobal(pointer) << 1 | __isShared(pointer) << 2 | __isLocal(pointer) << 3;
}
