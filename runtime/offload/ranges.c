// Sets of ranges on the C library's trees, in which ranges that overlap count as equal.
#include "offload/ranges.h"

#include <search.h>
#include <stdlib.h>

cufc_acc_range cufc_acc_range_of(const cufc_section *section)
{
    cufc_acc_range range = {section->base, section->element.bytes};
    for (int d = 0; d < section->rank; d++) {
        int64_t reach = (section->extent[d] - 1) * section->stride[d];
        range.start += reach < 0 ? reach : 0;
        range.bytes += (size_t)llabs(reach);
    }
    return cufc_count(section) ? range : (cufc_acc_range){section->base, 0};
}

static int compare(const void *left, const void *right)
{
    const cufc_acc_range *a = left, *b = right;
    return cufc_acc_end_of(*a) <= b->start ? -1 : cufc_acc_end_of(*b) <= a->start;
}

void cufc_ranges_add(void **set, cufc_acc_range *range)
{
    if (!tsearch(range, set, compare))
        cufc_stop(NULL, "out of host memory for the present table");
}

void cufc_ranges_remove(void **set, const cufc_acc_range *range)
{
    cufc_acc_range *const *node = tfind(range, set, compare);
    if (node && *node == range)
        tdelete(range, set, compare);
}

void *cufc_ranges_first(void *const *set, const char *start, const char *end)
{
    cufc_acc_range *lowest = NULL, *const * node;
    while (start < end &&
           (node = tfind(&(cufc_acc_range){(char *)start, (size_t)(end - start)}, set, compare))) {
        lowest = *node;
        end = lowest->start;
    }
    return lowest;
}
