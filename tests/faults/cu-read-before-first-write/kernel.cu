__global__ void reverse(int *data) {
    __shared__ int copy[64];
    copy[threadIdx.x] = data[threadIdx.x];
    data[threadIdx.x] = copy[63 - threadIdx.x];
}
