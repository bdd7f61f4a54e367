// Fortran aligns a complex number like its parts, as in a component or a common block, and CUDA's
// libraries load it whole. So they get a copy of a misaligned array. Only the routine knows the
// array's length, so the copy reaches to the end of the allocation.
#include "copy/copy.h"
#include "core/stop.h"
#include "libraries/api.h"
#include "memory/memory.h"

#include <stdlib.h>

static void make_copy(const char *routine, cufc_array *array)
{
    char *home = *array->argument;
    cufc_block block;
    if (array->is_kept || !cufc_find_block(home, &block))
        cufc_stop(NULL, "%s needs its argument '%s' aligned to %zu bytes; make it allocatable",
                  routine, array->name, array->alignment);
    array->home = home;
    array->bytes = (size_t)(block.address + block.bytes - home);
    cufc_trace("%s: '%s' is not aligned to %zu bytes, so %zu bytes are copied", routine,
               array->name, array->alignment, array->bytes);
    array->before = cufc_host_buffer(NULL, array->bytes);
    *array->argument = cufc_allocate(NULL, CUFC_DEVICE, array->bytes);
    cufc_check(cudaDeviceSynchronize(), NULL, routine);
    cufc_copy_bytes(NULL, array->before, home, array->bytes);
    cufc_copy_bytes(NULL, *array->argument, home, array->bytes);
    cufc_check(cudaDeviceSynchronize(), NULL, routine);
}

void cufc_begin_arrays(const char *routine, cufc_array *arrays, int count)
{
    for (cufc_array *array = arrays; array < arrays + count; array++) {
        for (const cufc_array *earlier = arrays; earlier < array; earlier++)
            if (earlier->home && earlier->home == *array->argument) // the work is done in place
                *array->argument = *earlier->argument;
        if (array->alignment && (uintptr_t)*array->argument % array->alignment)
            make_copy(routine, array);
    }
}

// The routine may have changed other parts of the allocation through its other arguments.
static void store_changes(const cufc_array *array)
{
    char *after = cufc_host_buffer(NULL, 2 * array->bytes), *merged = after + array->bytes;
    cufc_copy_bytes(NULL, after, *array->argument, array->bytes);
    size_t first = 0, end = array->bytes;
    while (first < end && after[first] == array->before[first])
        first++;
    while (first < end && after[end - 1] == array->before[end - 1])
        end--;
    cufc_copy_bytes(NULL, merged + first, array->home + first, end - first);
    for (size_t k = first; k < end; k++)
        if (after[k] != array->before[k])
            merged[k] = after[k];
    cufc_copy_bytes(NULL, array->home + first, merged + first, end - first);
    free(after);
}

void cufc_end_arrays(const char *routine, const cufc_array *arrays, int count)
{
    for (const cufc_array *array = arrays; array < arrays + count; array++)
        if (array->home) {
            cufc_check(cudaDeviceSynchronize(), NULL, routine);
            store_changes(array);
            cufc_release(*array->argument);
            free(array->before);
        }
}
