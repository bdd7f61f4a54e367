// What host code that is built with --check calls in place of the C library's routines that read,
// write or free its memory.
#include "check/host.h"
#include "check/shadow.h"
#include "check/switches.h"
#include "interpose/allocator.h"
#include "memory/memory.h"

#include <malloc.h>
#include <stdio.h>
#include <string.h>

void cufc_checked_free(void *address)
{
    if (address && cufc_is_checking && !cufc_may_know(address))
        cufc_forget_memory(address, malloc_usable_size(address));
    cufc_free(address);
}

static void check_copy(void *to, const void *from, size_t bytes, void *caller)
{
    cufc_check_host_access(from, bytes, false, caller);
    cufc_check_host_access(to, bytes, true, caller);
}

void *cufc_checked_memcpy(void *to, const void *from, size_t bytes)
{
    check_copy(to, from, bytes, __builtin_return_address(0));
    return cufc_memcpy(to, from, bytes);
}

void *cufc_checked_memmove(void *to, const void *from, size_t bytes)
{
    check_copy(to, from, bytes, __builtin_return_address(0));
    return memmove(to, from, bytes);
}

size_t cufc_checked_fwrite(const void *items, size_t bytes, size_t count, FILE *file)
{
    cufc_check_host_access(items, bytes * count, false, __builtin_return_address(0));
    return fwrite(items, bytes, count, file);
}

void *cufc_checked_memset(void *to, int value, size_t bytes)
{
    cufc_check_host_access(to, bytes, true, __builtin_return_address(0));
    return memset(to, value, bytes);
}
