// Under CUFC_GUARD, device memory is inaccessible except to kernels, copies and libraries.
#ifndef CUFC_CPU_MEMORY_GUARD_H
#define CUFC_CPU_MEMORY_GUARD_H

#include "cpu/memory/regions.h"

// Gives the region guarded memory, and adds it to the table.
cudaError_t cufc_cpu_map_guarded(cufc_cpu_region *region);
void cufc_cpu_unmap_guarded(const cufc_cpu_region *region);

// Lets a worker in (1) or out (-1), while the thread that started its launch holds the memory open.
void cufc_cpu_admit_thread(int change);

// As cufc_cpu_close_device_memory, after a launch of this kernel.
void cufc_cpu_close_after(const void *kernel);

// For the handler of faults: opens the region, if the calling thread may touch it.
bool cufc_cpu_open_region(const cufc_cpu_region *region);

#endif
