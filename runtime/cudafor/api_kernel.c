// cudafor: the attributes and occupancy of kernels.
#include "cudafor/api.h"

#include <cufc/kernel.h>

// The shared-memory bank size is deprecated in C, but Fortran programs still set it.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

// type(cudaFuncAttributes)
typedef struct {
    size_t shared_bytes, constant_bytes, local_bytes;
    int most_threads, registers, ptx_version, binary_version, cache_mode;
    int most_dynamic_bytes, carveout;
} kernel_attributes;

static const void *entry_of(cufc_handle_getter *kernel)
{
    return kernel()->entry;
}

int cudafuncgetattributes_(kernel_attributes *result, cufc_handle_getter *kernel)
{
    struct cudaFuncAttributes found;
    cudaError_t status = cudaFuncGetAttributes(&found, entry_of(kernel));
    if (status == cudaSuccess)
        *result = (kernel_attributes){.shared_bytes = found.sharedSizeBytes,
                                      .constant_bytes = found.constSizeBytes,
                                      .local_bytes = found.localSizeBytes,
                                      .most_threads = found.maxThreadsPerBlock,
                                      .registers = found.numRegs,
                                      .ptx_version = found.ptxVersion,
                                      .binary_version = found.binaryVersion,
                                      .cache_mode = found.cacheModeCA,
                                      .most_dynamic_bytes = found.maxDynamicSharedSizeBytes,
                                      .carveout = found.preferredShmemCarveout};
    return cufc_status(status);
}

int cudafuncsetattribute_(cufc_handle_getter *kernel, cufc_any attribute, cufc_any value)
{
    return cufc_status(cufc_kernel_set_attribute(kernel(), cufc_int(attribute), cufc_int(value)));
}

int cudafuncsetcacheconfig_(cufc_handle_getter *kernel, cufc_any config)
{
    return cufc_status(
        cufc_kernel_set_attribute(kernel(), CUFC_CACHE_PREFERENCE, cufc_int(config)));
}

int cudafuncsetsharedmemconfig_(cufc_handle_getter *kernel, cufc_any config)
{
    return cufc_status(cudaFuncSetSharedMemConfig(entry_of(kernel), cufc_int(config)));
}

int cudaoccupancymaxactiveblockspermultiprocessorwithflags_(cufc_any result,
                                                            cufc_handle_getter *kernel,
                                                            cufc_any threads, cufc_any shared_bytes,
                                                            cufc_any flags)
{
    int blocks = 0;
    cudaError_t status = cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        &blocks, entry_of(kernel), cufc_int(threads), (size_t)cufc_integer(shared_bytes),
        (unsigned)cufc_integer_or(flags, cudaOccupancyDefault));
    return cufc_answer(status, result, blocks);
}

int cudaoccupancymaxactiveblockspermultiprocessor_(cufc_any result, cufc_handle_getter *kernel,
                                                   cufc_any threads, cufc_any shared_bytes)
{
    return cudaoccupancymaxactiveblockspermultiprocessorwithflags_(result, kernel, threads,
                                                                   shared_bytes, NULL);
}

typedef struct {
    int blocks, threads;
} residency;

// The largest block that keeps the most threads on a multiprocessor.
static cudaError_t fullest_block(const void *entry, size_t shared_bytes, int limit, residency *best)
{
    enum { WARP = 32 };
    for (int threads = limit; threads > 0; threads = (threads - 1) / WARP * WARP) {
        int blocks = 0;
        cudaError_t status =
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, entry, threads, shared_bytes);
        if (status != cudaSuccess)
            return status;
        if (blocks * threads > best->blocks * best->threads)
            *best = (residency){blocks, threads};
    }
    return cudaSuccess;
}

int cudaoccupancymaxpotentialblocksize_(cufc_any grid_result, cufc_any block_result,
                                        cufc_handle_getter *kernel, cufc_any shared_bytes,
                                        cufc_any given_limit)
{
    struct cudaFuncAttributes attributes;
    cudaError_t status = cudaFuncGetAttributes(&attributes, entry_of(kernel));
    if (status != cudaSuccess)
        return cufc_status(status);
    int limit = (int)cufc_integer_or(given_limit, 0);
    if (limit <= 0 || limit > attributes.maxThreadsPerBlock)
        limit = attributes.maxThreadsPerBlock;
    int device = 0;
    int processors = 0;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device);
    residency best = {0, 0};
    status =
        fullest_block(entry_of(kernel), (size_t)cufc_integer_or(shared_bytes, 0), limit, &best);
    cufc_set_integer(grid_result, best.blocks * processors);
    return cufc_answer(status, block_result, best.threads);
}
