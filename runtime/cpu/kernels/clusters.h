// Barriers between the blocks of a cluster or of a cooperative grid.
#ifndef CUFC_CPU_KERNELS_CLUSTERS_H
#define CUFC_CPU_KERNELS_CLUSTERS_H

#include "cpu/kernels/worker.h"

// Waits until all of the scope's blocks have arrived or ended.
void cufc_cpu_wait_for_blocks(const cufc_cpu_worker *worker, cufc_cpu_scope scope);

#endif
