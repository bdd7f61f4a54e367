// Sets of ranges on the C library's trees, in which ranges that overlap count as equal.
#include "offload/present/ranges.h"

#include <search.h>
#include <stdlib.h>

static int compare(const void *left, const void *right)
{
    const cufc_range *a = left, *b = right;
    return cufc_end_of(*a) <= b->start ? -1 : cufc_end_of(*b) <= a->start;
}

void cufc_ranges_add(void **set, cufc_range *range)
{
    if (!tsearch(range, set, compare))
        cufc_stop(NULL, "out of host memory for the present table");
}

void cufc_ranges_remove(void **set, const cufc_range *range)
{
    cufc_range *const *node = tfind(range, set, compare);
    if (node && *node == range)
        tdelete(range, set, compare);
}

void *cufc_ranges_first(void *const *set, const char *start, const char *end)
{
    cufc_range *lowest = NULL, *const * node;
    while (start < end &&
           (node = tfind(&(cufc_range){(char *)start, (size_t)(end - start)}, set, compare))) {
        lowest = *node;
        end = lowest->start;
    }
    return lowest;
}
