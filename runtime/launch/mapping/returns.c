// Asks which small arrays a launch should send to the host as it ends.
#include "launch/mapping/returns.h"

#include "launch/mapping/mapping.h"
#include "memory/memory.h"

#include <cufc/check.h>

enum { MOST_BLOCKS = 4096 }; // each of which counts itself as it ends

_Thread_local bool (*cufc_return_taker)(cufc_return *array);

void *cufc_take_return(const char *site, cufc_return *array, size_t bytes)
{
    if (!bytes || bytes > CUFC_LARGEST_RETURN || cufc_is_checking ||
        ((uintptr_t)array->from | bytes) % sizeof(unsigned))
        return NULL;
    array->words = (unsigned)(bytes / sizeof(unsigned));
    return array->to = cufc_allocate_staging(site, CUFC_PINNED, bytes);
}

bool cufc_arrange_returns(const cufc_launch *launch, bool has_few_blocks)
{
    const cufc_mapping *mapping = launch->request->mapping;
    if (!mapping || !cufc_return_taker ||
        (!has_few_blocks && cufc_volume(launch->grid) > MOST_BLOCKS))
        return false;
    bool has_any = false;
    for (int k = 0; k < mapping->return_count; k++)
        has_any |= cufc_return_taker(&mapping->returns[k]);
    return has_any;
}
