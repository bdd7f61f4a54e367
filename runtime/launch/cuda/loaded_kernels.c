// The runtime's calls on kernels, in terms of the driver's. The two number their attributes and
// errors alike.
#define CUFC_KEEPS_RUNTIME_CALLS
#include "launch/cuda/loaded_kernels.h"

#include "launch/cuda/driver.h"

#include <stdbool.h>
#include <stdint.h>

// No linked kernel has an address with this bit.
static const uintptr_t LOADED = (uintptr_t)1 << 63;

// NOLINTBEGIN(performance-no-int-to-ptr)
const void *cufc_entry_of_loaded(const void *kernel)
{
    return CUDART_VERSION < 13000 ? (const void *)((uintptr_t)kernel | LOADED) : kernel;
}

// In the current device's context, which a thread may not have yet. False for a linked kernel.
static bool find_function(const void *entry, CUfunction *function)
{
    if (!((uintptr_t)entry & LOADED))
        return false;
    CUkernel kernel = (CUkernel)((uintptr_t)entry & ~LOADED);
    int device = 0;
    if (cufc_driver.KernelGetFunction(function, kernel) != CUDA_SUCCESS &&
        cudaGetDevice(&device) == cudaSuccess && cudaSetDevice(device) == cudaSuccess)
        cufc_driver.KernelGetFunction(function, kernel);
    return true;
}
// NOLINTEND(performance-no-int-to-ptr)

// Gives only the attributes that a plan needs.
cudaError_t cufc_get_attributes(struct cudaFuncAttributes *attributes, const void *entry)
{
    CUfunction function = NULL;
    if (!find_function(entry, &function))
        return cudaFuncGetAttributes(attributes, entry);
    int values[CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES + 1] = {0};
    CUresult status = CUDA_SUCCESS;
    for (unsigned k = 0; k < sizeof values / sizeof *values && status == CUDA_SUCCESS; k++)
        status = cufc_driver.FuncGetAttribute(&values[k], (CUfunction_attribute)k, function);
    *attributes = (struct cudaFuncAttributes){
        .maxThreadsPerBlock = values[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK],
        .sharedSizeBytes = (size_t)values[CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES],
        .localSizeBytes = (size_t)values[CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES],
        .numRegs = values[CU_FUNC_ATTRIBUTE_NUM_REGS],
        .maxDynamicSharedSizeBytes = values[CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES]};
    return (cudaError_t)status;
}

cudaError_t cufc_set_attribute(const void *entry, enum cudaFuncAttribute attribute, int value)
{
    CUfunction function = NULL;
    if (!find_function(entry, &function))
        return cudaFuncSetAttribute(entry, attribute, value);
    return (cudaError_t)cufc_driver.FuncSetAttribute(function, (CUfunction_attribute)attribute,
                                                     value);
}

cudaError_t cufc_set_cache_config(const void *entry, enum cudaFuncCache config)
{
    CUfunction function = NULL;
    if (!find_function(entry, &function))
        return cudaFuncSetCacheConfig(entry, config);
    return (cudaError_t)cufc_driver.FuncSetCacheConfig(function, (CUfunc_cache)config);
}

cudaError_t cufc_find_occupancy(int *blocks, const void *entry, int threads, size_t shared_bytes)
{
    CUfunction function = NULL;
    if (!find_function(entry, &function))
        return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, entry, threads, shared_bytes);
    return (cudaError_t)cufc_driver.OccupancyMaxActiveBlocksPerMultiprocessor(
        blocks, function, threads, shared_bytes);
}

cudaError_t cufc_launch_entry(const cudaLaunchConfig_t *config, const void *entry,
                              void **parameters)
{
    CUfunction function = NULL;
    if (!find_function(entry, &function))
        return cudaLaunchKernelExC(config, entry, parameters);
    dim3 grid = config->gridDim, block = config->blockDim;
    CUlaunchConfig same = {grid.x,
                           grid.y,
                           grid.z,
                           block.x,
                           block.y,
                           block.z,
                           (unsigned)config->dynamicSmemBytes,
                           config->stream,
                           (CUlaunchAttribute *)config->attrs,
                           config->numAttrs};
    CUresult status = cufc_driver.LaunchKernelEx(&same, function, parameters, NULL);
    // Programs learn of a failed launch from cudaGetLastError, which knows nothing of the driver.
    if (status != CUDA_SUCCESS)
        cudaLaunchKernelExC(config, NULL, parameters);
    return (cudaError_t)status;
}

cudaError_t cufc_set_node_parameters(cudaGraphExec_t graph, cudaGraphNode_t node,
                                     const struct cudaKernelNodeParams *given)
{
    CUfunction function = NULL;
    if (!find_function(given->func, &function))
        return cudaGraphExecKernelNodeSetParams(graph, node, given);
    dim3 grid = given->gridDim, block = given->blockDim;
    CUDA_KERNEL_NODE_PARAMS same = {function,
                                    grid.x,
                                    grid.y,
                                    grid.z,
                                    block.x,
                                    block.y,
                                    block.z,
                                    given->sharedMemBytes,
                                    given->kernelParams,
                                    given->extra,
                                    NULL,
                                    NULL};
    return (cudaError_t)cufc_driver.GraphExecKernelNodeSetParams_v2(graph, node, &same);
}
