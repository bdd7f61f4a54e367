// Tells the addresses that undefined pointers hold from those of real data, as far as that can be.
#include "core/pointers.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

// A request that does nothing, but fails if the range has a gap.
static bool is_all_mapped(uintptr_t start, size_t bytes)
{
    const size_t before = start % (size_t)getpagesize();
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may be no object's address
    return msync((void *)(start - before), before + bytes, MS_ASYNC) == 0 || errno != ENOMEM;
}

// Whether the process has memory at the address, or lately had.
int cufc_has_target_(const void *address)
{
    enum { SMALLEST_PAGE = 4096, REMEMBERED = 64 };
    static _Thread_local uintptr_t known[REMEMBERED];
    const uintptr_t page = (uintptr_t)address / SMALLEST_PAGE;
    if (known[page % REMEMBERED] != page && is_all_mapped((uintptr_t)address, 1))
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
           (bytes < most_bytes && count <= bytes &&
            is_all_mapped((uintptr_t)section->base - (uintptr_t)below, (size_t)bytes));
}
