// Under CUFC_GUARD, device memory is inaccessible except to kernels, copies and libraries.
#ifndef CUFC_CPU_GUARD_H
#define CUFC_CPU_GUARD_H

#include "cpu/regions.h"

// Gives the region guarded memory, and adds it to the table.
cudaError_t cufc_cpu_map_guarded(cufc_cpu_region *region);
void cufc_cpu_unmap_guarded(const cufc_cpu_region *region);

#endif
