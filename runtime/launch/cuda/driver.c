// Calls into the CUDA driver.
#include "launch/cuda/driver.h"

#include "core/stop.h"
#include "launch/launch.h"
#include "memory/memory.h"

#include <cuda.h>
#include <dlfcn.h>

static struct {
    __typeof__(cuLibraryLoadData) *load_library;
    __typeof__(cuLibraryGetKernel) *get_kernel;
    __typeof__(cuMemGetAddressRange) *address_range;
} driver;

static void find_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return;
    *(void **)&driver.load_library = dlsym(library, "cuLibraryLoadData");
    *(void **)&driver.get_kernel = dlsym(library, "cuLibraryGetKernel");
    *(void **)&driver.address_range = dlsym(library, "cuMemGetAddressRange_v2");
}

static bool has_driver(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_driver);
    return driver.load_library && driver.get_kernel && driver.address_range;
}

const void *cufc_load_kernel(const void *cubin, const char *name)
{
    CUlibrary library = NULL;
    CUkernel kernel = NULL;
    if (!has_driver() ||
        driver.load_library(&library, cubin, NULL, NULL, 0, NULL, NULL, 0) != CUDA_SUCCESS ||
        driver.get_kernel(&kernel, library, name) != CUDA_SUCCESS)
        return NULL;
    return kernel;
}

int64_t cufc_reach(const void *address)
{
    cufc_block block;
    if (address && cufc_find_block(address, &block))
        return block.address + block.bytes - (const char *)address;
    CUdeviceptr start = 0;
    size_t bytes = 0;
    if (address && has_driver() &&
        driver.address_range(&start, &bytes, (CUdeviceptr)address) == CUDA_SUCCESS)
        return (int64_t)(start + bytes - (CUdeviceptr)address);
    size_t largest = cufc_largest_allocation();
    return largest > INT64_MAX ? INT64_MAX : (int64_t)largest;
}
