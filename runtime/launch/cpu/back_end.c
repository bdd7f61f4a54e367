// What launches need of the CPU back end, whose general kernels serve every size.
#include "launch/launch.h"

#include "core/stop.h"

const void *cufc_compile(const cufc_launch *launch, const char *choices)
{
    (void)launch;
    (void)choices;
    return NULL;
}

// Offsets are always 64 bits wide here, so no size matters.
int64_t cufc_reach(const void *address)
{
    (void)address;
    return 0;
}

static bool is_plain_host_memory(const char *address)
{
    struct cudaPointerAttributes attributes;
    return cudaPointerGetAttributes(&attributes, address) == cudaSuccess &&
           attributes.type == cudaMemoryTypeUnregistered;
}

// An empty section may start just past its array, and an element of an unallocated array just
// past null. A directive loop is left alone: the translator has seen where its data lives, and
// OpenACC passes addresses that lie before a partly present array.
void cufc_check_device_address(const void *address, const char *name, const cufc_kernel *kernel)
{
    const uintptr_t near_null = 1 << 20;
    if (kernel->depth || (uintptr_t)address + near_null < 2 * near_null || !cufc_cpu_guarded())
        return;
    if (is_plain_host_memory(address) && is_plain_host_memory((const char *)address - 1))
        cufc_stop(kernel->site,
                  "the kernel '%s' was given host memory for '%s', which a GPU could not read",
                  kernel->name, name);
}
