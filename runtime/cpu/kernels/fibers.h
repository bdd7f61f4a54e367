// Blocks whose threads wait for each other: each thread is a fiber, with a stack of its own.
#ifndef CUFC_CPU_KERNELS_FIBERS_H
#define CUFC_CPU_KERNELS_FIBERS_H

#include "cpu/kernels/worker.h"

typedef enum {
    FIBER_READY,
    FIBER_POLLING, // has let the others go first
    FIBER_IN_WARP_OPERATION,
    FIBER_AT_BARRIER,
    FIBER_DONE,
    FIBER_STATES
} cufc_cpu_fiber_state;

typedef struct {
    void *context; // null until it starts
    cufc_cpu_fiber_state state;
    int operation; // a cufc_cpu_warp_operation, or a barrier's cufc_cpu_scope
    cufc_cpu_lanes partners;
    int operand;
    uint64_t value, result;
} cufc_cpu_fiber;

void cufc_cpu_run_fibers(cufc_cpu_worker *worker, uint3 block);

#endif
