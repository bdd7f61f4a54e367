// Stands in for an H100 that runs nothing, so that planning, NVRTC and the kernel cache can be
// tested without a GPU. It is preloaded under the name libcuda.so.1, and so serves as the driver
// too.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

cudaError_t cudaGetDevice(int *device)
{
    *device = 0;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
{
    static const int VALUES[cudaDevAttrMax] = {
        [cudaDevAttrComputeCapabilityMajor] = 9,
        [cudaDevAttrMultiProcessorCount] = 132,
        [cudaDevAttrMaxThreadsPerMultiProcessor] = 2048,
        [cudaDevAttrMaxRegistersPerMultiprocessor] = 65536,
        [cudaDevAttrMaxSharedMemoryPerMultiprocessor] = 228 * 1024,
        [cudaDevAttrMaxSharedMemoryPerBlockOptin] = 227 * 1024,
    };
    *value = VALUES[attr];
    return device == 0 ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    *free = *total = (size_t)80 << 30;
    return cudaSuccess;
}

// The mock has no use for most arguments.
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attr, const void *func)
{
    *attr = (struct cudaFuncAttributes){
        .numRegs = 40, .maxThreadsPerBlock = 1024, .maxDynamicSharedSizeBytes = 48 * 1024};
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *func, enum cudaFuncAttribute attr, int value)
{
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, const void *func,
                                                          int blockSize, size_t dynamicSMemSize)
{
    *numBlocks = 1024 / blockSize;
    return cudaSuccess;
}

cudaError_t cudaStreamGetId(cudaStream_t hStream, unsigned long long *streamId)
{
    *streamId = 1;
    return cudaSuccess;
}

// Device memory is never touched, so any address will do.
cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    static char anywhere;
    *devPtr = &anywhere;
    return cudaSuccess;
}

cudaError_t cudaFree(void *devPtr)
{
    return cudaSuccess;
}

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned flags)
{
    *pHost = malloc(size);
    return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream)
{
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    return cudaSuccess;
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *func, void **args)
{
    return cudaSuccess;
}

CUresult cuLibraryLoadData(CUlibrary *library, const void *code, CUjit_option *jitOptions,
                           void **jitOptionsValues, unsigned numJitOptions,
                           CUlibraryOption *libraryOptions, void **libraryOptionValues,
                           unsigned numLibraryOptions)
{
    return memcmp(code, "\177ELF", 4) == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_IMAGE;
}

CUresult cuLibraryGetKernel(CUkernel *pKernel, CUlibrary library, const char *name)
{
    static char kernel;
    *pKernel = (CUkernel)&kernel;
    return CUDA_SUCCESS;
}

CUresult cuMemGetAddressRange(CUdeviceptr *pbase, size_t *psize, CUdeviceptr dptr)
{
    return CUDA_ERROR_NOT_FOUND;
}

// NOLINTEND(misc-unused-parameters)
