// Tells the addresses that undefined pointers hold from those of real data, as far as that can be.
#include "memory/pointers.h"

#include "memory/memory.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

// A request that does nothing, but fails if the range has a gap.
static bool is_all_mapped(uintptr_t start, size_t bytes)
{
    const size_t before = start % (size_t)getpagesize();
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may be no object's address
    return msync((void *)(start - before), before + bytes, MS_ASYNC) == 0 || errno != ENOMEM;
}

// CUDA reserves large ranges that nothing can read. Where the system refuses to say, the answer is
// yes.
static bool holds_data(const void *address)
{
    char byte = 0;
    const struct iovec to = {&byte, 1}, from = {(void *)address, 1};
    return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1 || errno != EFAULT ||
           cufc_space_of(NULL, address, &(int){0}) != CUFC_HOST;
}

// Whether the host or a device has data at the address, or lately had.
int cufc_has_target_(const void *address)
{
    enum { SMALLEST_PAGE = 4096, REMEMBERED = 64 };
    static _Thread_local uintptr_t known[REMEMBERED];
    const uintptr_t page = (uintptr_t)address / SMALLEST_PAGE;
    if (known[page % REMEMBERED] != page && holds_data(address))
        known[page % REMEMBERED] = page;
    return page && known[page % REMEMBERED] == page;
}

bool cufc_may_exist(const cufc_section *section)
{
    const double most_bytes = 0x1p47;
    double below = 0, bytes = (double)section->element.bytes, count = 1;
    for (int d = 0; d < section->rank; d++) {
        const double reach = ((double)section->extent[d] - 1) * (double)section->stride[d];
        below += reach < 0 ? -reach : 0;
        bytes += reach < 0 ? -reach : reach;
        count *= (double)section->extent[d];
    }
    return count <= 0 ||
           (bytes < most_bytes && count <= bytes && cufc_has_target_(section->base) &&
            is_all_mapped((uintptr_t)section->base - (uintptr_t)below, (size_t)bytes));
}
