// CUDA 13's runtime takes a kernel that was loaded through the driver wherever it takes a linked
// one; CUDA 12.0's takes it nowhere. Under CUDA 12 the launch code gets these in place of the
// runtime's own calls, and they hand such kernels to the driver.
#ifndef CUFC_LAUNCH_CUDA_LOADED_KERNELS_H
#define CUFC_LAUNCH_CUDA_LOADED_KERNELS_H

#include <cuda_runtime_api.h>

// What to give these calls for the driver's handle of a kernel.
const void *cufc_entry_of_loaded(const void *kernel);

__typeof__(cudaFuncGetAttributes) cufc_get_attributes;
__typeof__(cudaFuncSetAttribute) cufc_set_attribute;
__typeof__(cudaFuncSetCacheConfig) cufc_set_cache_config;
__typeof__(cudaOccupancyMaxActiveBlocksPerMultiprocessor) cufc_find_occupancy;
__typeof__(cudaLaunchKernelExC) cufc_launch_entry;
__typeof__(cudaGraphExecKernelNodeSetParams) cufc_set_node_parameters;

#if CUDART_VERSION < 13000 && !defined(CUFC_KEEPS_RUNTIME_CALLS)
#define cudaFuncGetAttributes cufc_get_attributes
#define cudaFuncSetAttribute cufc_set_attribute
#define cudaFuncSetCacheConfig cufc_set_cache_config
#define cudaOccupancyMaxActiveBlocksPerMultiprocessor cufc_find_occupancy
#define cudaLaunchKernelExC cufc_launch_entry
#define cudaGraphExecKernelNodeSetParams cufc_set_node_parameters
#endif

#endif
