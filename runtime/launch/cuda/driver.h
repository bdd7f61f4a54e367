// What launches need from the CUDA driver, which is loaded on first use so that
// programs link and start without it.
#ifndef CUFC_LAUNCH_CUDA_DRIVER_H
#define CUFC_LAUNCH_CUDA_DRIVER_H

#include <cuda.h>

#define CUFC_DRIVER_CALLS(each)                                                                    \
    each(LibraryLoadData) each(LibraryGetKernel) each(KernelGetFunction) each(FuncGetAttribute)    \
        each(FuncSetAttribute) each(FuncSetCacheConfig)                                            \
            each(OccupancyMaxActiveBlocksPerMultiprocessor) each(LaunchKernelEx)                   \
                each(GraphExecKernelNodeSetParams_v2) each(MemGetAddressRange_v2)                  \
                    each(MemAddressReserve) each(MemCreate) each(MemMap) each(MemSetAccess)        \
                        each(MemRelease) each(MemUnmap)

typedef struct {
#define CUFC_DECLARE(name)                                                                         \
    __typeof__(cu##name) *name; // NOLINT(bugprone-macro-parentheses): a member
    CUFC_DRIVER_CALLS(CUFC_DECLARE)
} cufc_driver_calls;

// Filled in before any kernel is loaded.
extern cufc_driver_calls cufc_driver;

// Loads a cubin for good and returns its kernel `name`, as the runtime's calls take it; or null.
const void *cufc_load_kernel(const void *cubin, const char *name);

#endif
