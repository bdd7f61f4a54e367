// What launches need of the CPU back end.
#include "launch/launch.h"

#include "core/stop.h"
#include "cpu/memory/regions.h"
#include "memory/memory.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

static _Atomic int64_t mapped_bytes;

// The only other version of a kernel here was compiled ahead of time, if its arrays may need it.
const void *cufc_compile(const cufc_launch *launch, const char *choices)
{
    (void)choices;
    return launch->kernel->wide_entry ? launch->kernel->wide_entry : launch->kernel->entry;
}

int64_t cufc_reach(const void *address)
{
    cufc_cpu_region region = cufc_cpu_find_region(address);
    if (address && region.type != cudaMemoryTypeUnregistered)
        return region.start + region.bytes - (const char *)address;
    size_t largest = cufc_largest_allocation();
    return largest > INT64_MAX ? INT64_MAX : (int64_t)largest;
}

char *cufc_reserve_addresses(int64_t bytes)
{
    char *start = mmap(NULL, (size_t)bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

// The device's memory is the host's, so the heap leaves half of that: a recursion that never ends
// then stops with a message before the system does.
bool cufc_map_memory(const cufc_card *card, char *address, int64_t bytes, int64_t spare)
{
    const int64_t free_bytes = (int64_t)cufc_cpu_free_bytes(card->device);
    const int64_t free_on_host =
        sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) - (card->memory_bytes - free_bytes);
    if (mapped_bytes + bytes + spare > cufc_least(free_bytes, free_on_host / 2) ||
        mprotect(address, (size_t)bytes, PROT_READ | PROT_WRITE) != 0)
        return false;
    mapped_bytes += bytes;
    return true;
}

void cufc_unmap_memory(char *address, int64_t bytes)
{
    madvise(address, (size_t)bytes, MADV_DONTNEED);
    mprotect(address, (size_t)bytes, PROT_NONE);
    mapped_bytes -= bytes;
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
