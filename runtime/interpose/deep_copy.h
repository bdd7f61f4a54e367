// What the allocator tells a deep copy about gfortran's work on it.
#ifndef CUFC_INTERPOSE_DEEP_COPY_H
#define CUFC_INTERPOSE_DEEP_COPY_H

#include "core/section.h"

// These two nest.
void cufc_deep_copy_begin(const char *site);
void cufc_deep_copy_end(const cufc_section *to);

// These do nothing in a thread that has begun no deep copy.
void cufc_deep_copy_allocated(void *address, size_t bytes);
void cufc_deep_copy_freed(const void *address);
// Whether it has taken over this memcpy.
bool cufc_deep_copy_intercept(void *to, const void *from, size_t bytes);

#endif
