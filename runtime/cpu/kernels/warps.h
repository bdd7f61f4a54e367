// Shuffles, votes and reconvergence among the fibers of one warp.
#ifndef CUFC_CPU_KERNELS_WARPS_H
#define CUFC_CPU_KERNELS_WARPS_H

#include "cpu/kernels/fibers.h"

// Completes operations whose lanes have all arrived, and makes those ready. No lane may be ready at
// the call. `patient` waits for polling lanes to rejoin the others. Returns whether any completed.
bool cufc_cpu_complete_warp_operations(cufc_cpu_fiber *lanes, int count, bool patient);

#endif
