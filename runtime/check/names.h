// The user's names for ranges of memory, for the messages of the guard, the checks and the profile.
// Nothing is kept while all three are off. Any thread may call these.
#ifndef CUFC_CHECK_NAMES_H
#define CUFC_CHECK_NAMES_H

#include "check/switches.h"

#include <stddef.h>

void cufc_keep_name(const void *start, size_t bytes, const char *name, size_t length);

// Replaces the names of the ranges that it overlaps. `name` need not be terminated.
static inline void cufc_name_memory(const void *start, size_t bytes, const char *name,
                                    size_t length)
{
    if (cufc_is_checking || cufc_is_guarding || cufc_is_profiling)
        cufc_keep_name(start, bytes, name, length);
}

// Null if it has none. The text lasts.
const char *cufc_name_of(const void *address);

// A terminated copy that lasts, and has one address for equal texts.
const char *cufc_intern(const char *text, size_t length);

#endif
