// What Fortran objects call in place of the C library's allocator (see renames.in).
#ifndef CUFC_INTERPOSE_ALLOCATOR_H
#define CUFC_INTERPOSE_ALLOCATOR_H

#include "memory/memory.h"

void *cufc_malloc(size_t bytes);
void *cufc_calloc(size_t count, size_t bytes);
void *cufc_realloc(void *address, size_t bytes);
void cufc_free(void *address);
void *cufc_memcpy(void *to, const void *from, size_t bytes);

// Counts the requests and copies under way in all threads, so that ordinary calls read no
// thread-local.
extern __attribute__((visibility("hidden"))) atomic_int cufc_allocator_watchers;

// Makes this thread's next cufc_malloc yield a block that the caller has allocated.
void cufc_supply_next(void *address);

// If set, it hears of each ordinary block that is freed or resized while its slot in cufc_filter is
// not zero.
extern void (*_Atomic cufc_free_observer)(void *address);

#endif
