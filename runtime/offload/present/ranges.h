// Sets of disjoint address ranges, in balanced trees. A set is a `void *` that starts as null, and
// holds pointers to ranges that lie in its user's own structures.
#ifndef CUFC_OFFLOAD_PRESENT_RANGES_H
#define CUFC_OFFLOAD_PRESENT_RANGES_H

#include "core/section.h"

// The least range that holds both.
static inline cufc_range cufc_acc_hull(cufc_range a, cufc_range b)
{
    char *start = a.start < b.start ? a.start : b.start;
    const char *end = cufc_end_of(cufc_end_of(a) < cufc_end_of(b) ? b : a);
    return (cufc_range){start, (size_t)(end - start)};
}

static inline bool cufc_acc_contains(cufc_range outer, cufc_range inner)
{
    return outer.start <= inner.start && cufc_end_of(inner) <= cufc_end_of(outer);
}

// Does nothing if the range overlaps a member. Likewise, removing does nothing unless it is one.
void cufc_ranges_add(void **set, cufc_range *range);
void cufc_ranges_remove(void **set, const cufc_range *range);

// The lowest member that overlaps the bytes from `start` up to `end`, or null.
void *cufc_ranges_first(void *const *set, const char *start, const char *end);

// Visits the members that overlap a range, in order. Each is a `type` that starts with its range.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a declaration
#define CUFC_EACH_OVERLAPPING(type, each, set, range)                                              \
    for (type *each = cufc_ranges_first(set, (range).start, cufc_end_of(range)); each;             \
         each = cufc_ranges_first(set, cufc_end_of(*(cufc_range *)each), cufc_end_of(range)))
// NOLINTEND(bugprone-macro-parentheses)

#endif
