// The table of allocated and registered memory, searched by address. Any thread may use it.
#ifndef CUFC_CPU_MEMORY_REGIONS_H
#define CUFC_CPU_MEMORY_REGIONS_H

#include <cuda_runtime_api.h>
#include <stdbool.h>

typedef struct {
    char *start;
    size_t bytes;
    void *block; // what holds it, or null if the program registered its own memory
    enum cudaMemoryType type;
    int device;
    unsigned flags;
} cufc_cpu_region;

enum { CUFC_CPU_PAGE = 4096 };

// The unused bytes on each side of an allocation. A kernel that reads a little outside an array
// survives on a GPU, so it must here; OpenBLAS, too, reads one column past a matrix.
static inline size_t cufc_cpu_margin(const cufc_cpu_region *region)
{
    const size_t page = CUFC_CPU_PAGE, usual = 16 * page;
    return (region->bytes < usual ? region->bytes : usual + region->bytes / 256) / page * page +
           page;
}

// Fails if the region overlaps another, or its device is full.
cudaError_t cufc_cpu_add_region(cufc_cpu_region region);
void cufc_cpu_remove_region(cufc_cpu_region region);

// The type is cudaMemoryTypeUnregistered if no region holds the address.
cufc_cpu_region cufc_cpu_find_region(const void *address);

// The visitor must not use the table.
void cufc_cpu_visit_regions(void (*visit)(const cufc_cpu_region *region, void *data), void *data);

size_t cufc_cpu_free_bytes(int device);

#endif
