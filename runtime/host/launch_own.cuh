// Starts one of the runtime's own kernels, on either back end.
#ifndef CUFC_HOST_LAUNCH_OWN_CUH
#define CUFC_HOST_LAUNCH_OWN_CUH

#define CUFC_CLOSED_UNIT
#include <cufc/platform.cuh>

#include "host/kernels.h"

static inline cudaError_t launch(const void *entry, int64_t blocks, int threads, void *arguments,
                                 cudaStream_t stream)
{
    cudaLaunchConfig_t config = {};
    config.gridDim = dim3(static_cast<unsigned>(blocks));
    config.blockDim = dim3(threads);
    config.stream = stream;
    return cudaLaunchKernelExC(&config, entry, &arguments);
}

#endif
