// Pools, virtual memory, boxes and hints.

#include <cuda.h>

#include "case.h"

__global__ void put(int *at, int value) { *at = value; }

CASE(a_pool_keeps_accounts) {
    cudaMemPoolProps properties = {cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, 0}};
    cudaMemPool_t pool, current, original;
    OK(cudaMemPoolCreate(&pool, &properties));
    auto ask = [&](cudaMemPoolAttr attribute) {
        uint64_t value;
        OK(cudaMemPoolGetAttribute(pool, attribute, &value));
        return value;
    };
    uint64_t all = UINT64_MAX, zero = 0;
    OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &all));
    OK(cudaDeviceSetMemPool(0, pool));
    int *first, *second;
    OK(cudaMallocAsync(&first, 1 << 20, 0));
    OK(cudaMallocFromPoolAsync(&second, 3 << 20, pool, 0));
    OK(cudaFreeAsync(second, 0));
    OK(cudaDeviceSynchronize());
    GIVES(ask(cudaMemPoolAttrUsedMemCurrent), 1 << 20);
    GIVES(ask(cudaMemPoolAttrUsedMemHigh), 4 << 20);
    REQUIRE(ask(cudaMemPoolAttrReservedMemCurrent) >= 4 << 20);
    GIVES(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &all), cudaErrorInvalidValue);
    OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &zero));
    GIVES(ask(cudaMemPoolAttrUsedMemHigh), 1 << 20);
    OK(cudaMemPoolDestroy(pool));
    put<<<1, 1>>>(first, 4);
    GIVES(fetch(first), 4);
    OK(cudaFree(first));
    OK(cudaDeviceGetMemPool(&current, 0));
    OK(cudaDeviceGetDefaultMemPool(&original, 0));
    REQUIRE(current == original);
    GIVES(cudaMemPoolDestroy(original), cudaErrorInvalidValue);
}

CASE(one_piece_can_be_mapped_twice) {
    OK(cudaFree(nullptr));
    CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
    CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle piece;
    CUdeviceptr base;
    size_t size;
    OK(cuMemGetAllocationGranularity(&size, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    GIVES(cuMemCreate(&piece, size + 4096, &properties, 0), CUDA_ERROR_INVALID_VALUE);
    OK(cuMemCreate(&piece, size, &properties, 0));
    OK(cuMemAddressReserve(&base, 64ull << 30, 0, 0, 0));
    for (int i = 0; i < 2; i++) OK(cuMemMap(base + i * size, size, 0, piece, 0));
    GIVES(cuMemMap(base, size, 0, piece, 0), CUDA_ERROR_INVALID_VALUE);
    GIVES(cuMemSetAccess(base, 3 * size, &access, 1), CUDA_ERROR_INVALID_VALUE);
    OK(cuMemSetAccess(base, 2 * size, &access, 1));
    OK(cuMemRelease(piece));
    int *ring = (int *)base, *seam = (int *)(base + size), across[2];
    put<<<1, 1>>>(ring, 5);
    put<<<1, 1>>>(seam + size / 4 - 1, 6);
    OK(cudaMemcpy(across, seam - 1, 8, cudaMemcpyDeviceToHost));
    REQUIRE(across[0] == 6 && across[1] == 5);
    GIVES(cuMemAddressFree(base, 64ull << 30), CUDA_ERROR_INVALID_VALUE);
    OK(cuMemUnmap(base, size));
    GIVES(fetch(seam), 5);
    put<<<1, 1>>>(ring, 7);
    GIVES(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
}

CASE(boxes_are_copied_and_set) {
    char host[3][4][5], back[3][4][5] = {};
    for (int i = 0; i < 60; i++) (&host[0][0][0])[i] = i;
    cudaPitchedPtr box;
    OK(cudaMalloc3D(&box, {5, 4, 3}));
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = {host, 5, 5, 4}, copy.dstPtr = box, copy.extent = {5, 4, 3}, copy.kind = cudaMemcpyDefault;
    OK(cudaMemcpy3DAsync(&copy, 0));
    OK(cudaMemset3D(box, 99, {2, 2, 2}));
    copy.srcPtr = box, copy.dstPtr = {back, 5, 5, 4}, copy.srcPos = {1, 1, 1}, copy.extent = {4, 3, 2};
    OK(cudaMemcpy3D(&copy));
    REQUIRE(back[0][0][0] == 99 && back[0][0][1] == 27 && back[1][2][3] == 59 && back[1][3][0] == 0);
    copy.extent = {6, 3, 2};
    GIVES(cudaMemcpy3D(&copy), cudaErrorInvalidPitchValue);
    copy.extent = {4, 5, 2}, copy.srcPos = {};
    GIVES(cudaMemcpy3D(&copy), cudaErrorInvalidPitchValue);
    copy.extent = {4, 3, 0};
    OK(cudaMemcpy3D(&copy));
}

CASE(hints_about_managed_memory_are_kept) {
    char *memory;
    int answer;
    const cudaMemLocation device = {cudaMemLocationTypeDevice, 0};
    OK(cudaMallocManaged(&memory, 4 << 20));
    auto ask = [&](cudaMemRangeAttribute attribute, size_t bytes) {
        OK(cudaMemRangeGetAttribute(&answer, 4, attribute, memory, bytes));
        return answer;
    };
    GIVES(ask(cudaMemRangeAttributePreferredLocation, 4096), cudaInvalidDeviceId);
    OK(cudaMemAdvise(memory, 2 << 20, cudaMemAdviseSetReadMostly, device));
    OK(cudaMemAdvise(memory, 4 << 20, cudaMemAdviseSetPreferredLocation, device));
    OK(cudaMemPrefetchAsync(memory, 4 << 20, {cudaMemLocationTypeHost, 0}, 0, 0));
    GIVES(ask(cudaMemRangeAttributeReadMostly, 4096), 1);
    GIVES(ask(cudaMemRangeAttributeReadMostly, 4 << 20), 0);
    GIVES(ask(cudaMemRangeAttributePreferredLocation, 4096), 0);
    GIVES(ask(cudaMemRangeAttributeLastPrefetchLocation, 4096), cudaCpuDeviceId);
    GIVES(cudaMemPrefetchAsync(zeros<int>(), 4, device, 0, 0), cudaErrorInvalidValue);
}
