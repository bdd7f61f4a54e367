// What the scheduler of the CPU back end tells the checks of kernels, if cufc_is_checking.
#ifndef CUFC_CHECK_CPU_KERNELS_H
#define CUFC_CHECK_CPU_KERNELS_H

#include "check/switches.h"

// All threads of the running block have met, or lanes of this warp have.
void cufc_check_barrier(void);
void cufc_check_warp_operation(int warp);

#endif
