// What C objects built with -gpu=managed call in place of the C library's allocators. They free
// and resize through Fortran's cufc_free and cufc_realloc, which go by the address.
#include "memory/memory.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *cufc_realloc(void *address, size_t bytes);

void *cufc_managed_malloc(size_t bytes)
{
    void *address = NULL;
    const cudaError_t status = cufc_try_allocate(CUFC_MANAGED, bytes, &address);
    if (status == cudaSuccess)
        return address;
    if (status != cudaErrorMemoryAllocation) // a machine without a GPU may still run the rest
        return malloc(bytes);
    errno = ENOMEM;
    return NULL;
}

void *cufc_managed_calloc(size_t count, size_t bytes)
{
    size_t total = 0;
    void *address =
        __builtin_mul_overflow(count, bytes, &total) ? NULL : cufc_managed_malloc(total);
    return address ? memset(address, 0, total) : NULL;
}

void *cufc_managed_realloc(void *address, size_t bytes)
{
    return address ? cufc_realloc(address, bytes) : cufc_managed_malloc(bytes);
}

// A block is freed by its first address, so a stricter alignment than CUDA's is the host's to give.
void *cufc_managed_aligned_alloc(size_t alignment, size_t bytes)
{
    void *address = cufc_managed_malloc(bytes);
    if (alignment && (uintptr_t)address % alignment == 0)
        return address;
    if (!cufc_release(address))
        free(address);
    return aligned_alloc(alignment, bytes);
}

int cufc_managed_posix_memalign(void **result, size_t alignment, size_t bytes)
{
    if (alignment < sizeof *result || alignment & (alignment - 1))
        return EINVAL;
    *result = cufc_managed_aligned_alloc(alignment, bytes);
    return *result ? 0 : ENOMEM;
}

// The C library would hand the program's buffer to its own realloc.
ssize_t cufc_managed_getdelim(char **line, size_t *size, int delimiter, FILE *stream)
{
    if (*line && cufc_may_know(*line) && cufc_release(*line))
        *line = NULL;
    return getdelim(line, size, delimiter, stream);
}

ssize_t cufc_managed_getline(char **line, size_t *size, FILE *stream)
{
    return cufc_managed_getdelim(line, size, '\n', stream);
}
