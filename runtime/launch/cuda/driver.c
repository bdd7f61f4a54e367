// Calls into the CUDA driver.
#include "launch/cuda/driver.h"

#include "core/stop.h"
#include "launch/launch.h"
#include "memory/memory.h"

#include <dlfcn.h>

cufc_driver_calls cufc_driver;

static void find_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
#define FIND(name) *(void **)&cufc_driver.name = library ? dlsym(library, "cu" #name) : NULL;
    CUFC_DRIVER_CALLS(FIND)
}

static bool has_driver(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_driver);
    return cufc_driver.LibraryLoadData != NULL; // the latest of them
}

const void *cufc_load_kernel(const void *cubin, const char *name)
{
    CUlibrary library = NULL;
    CUkernel kernel = NULL;
    if (!has_driver() ||
        cufc_driver.LibraryLoadData(&library, cubin, NULL, NULL, 0, NULL, NULL, 0) !=
            CUDA_SUCCESS ||
        cufc_driver.LibraryGetKernel(&kernel, library, name) != CUDA_SUCCESS)
        return NULL;
    return cufc_entry_of_loaded(kernel);
}

int64_t cufc_reach(const void *address)
{
    cufc_block block;
    if (address && cufc_find_block(address, &block))
        return block.address + block.bytes - (const char *)address;
    CUdeviceptr start = 0;
    size_t bytes = 0;
    if (address && has_driver() &&
        cufc_driver.MemGetAddressRange_v2(&start, &bytes, (CUdeviceptr)address) == CUDA_SUCCESS)
        return (int64_t)(start + bytes - (CUdeviceptr)address);
    size_t largest = cufc_largest_allocation();
    return largest > INT64_MAX ? INT64_MAX : (int64_t)largest;
}

char *cufc_reserve_addresses(int64_t bytes)
{
    CUdeviceptr start = 0;
    if (!has_driver() ||
        cufc_driver.MemAddressReserve(&start, (size_t)bytes, 0, 0, 0) != CUDA_SUCCESS)
        return NULL;
    return (char *)start; // NOLINT(performance-no-int-to-ptr): the driver's type for addresses
}

// Asking how much is free needs the context, so the spare memory is taken for a moment instead.
bool cufc_map_memory(const cufc_card *card, char *address, int64_t bytes, int64_t spare)
{
    CUmemAllocationProp kind = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                .location = {CU_MEM_LOCATION_TYPE_DEVICE, card->device}};
    CUmemAccessDesc access = {kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle memory = 0, trial = 0;
    CUdeviceptr start = (CUdeviceptr)address;
    if (cufc_driver.MemCreate(&memory, (size_t)bytes, &kind, 0) != CUDA_SUCCESS)
        return false;
    bool is_mapped =
        (!spare || (cufc_driver.MemCreate(&trial, (size_t)spare, &kind, 0) == CUDA_SUCCESS &&
                    cufc_driver.MemRelease(trial) == CUDA_SUCCESS)) &&
        cufc_driver.MemMap(start, (size_t)bytes, 0, memory, 0) == CUDA_SUCCESS;
    cufc_driver.MemRelease(memory); // the mapping keeps it
    if (is_mapped && cufc_driver.MemSetAccess(start, (size_t)bytes, &access, 1) != CUDA_SUCCESS) {
        cufc_unmap_memory(address, bytes);
        return false;
    }
    return is_mapped;
}

void cufc_unmap_memory(char *address, int64_t bytes)
{
    cufc_driver.MemUnmap((CUdeviceptr)address, (size_t)bytes);
}
