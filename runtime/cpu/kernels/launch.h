// A launch that has passed CUDA's checks.
#ifndef CUFC_CPU_KERNELS_LAUNCH_H
#define CUFC_CPU_KERNELS_LAUNCH_H

#include "check/order.h"

#include <cuda_runtime_api.h>
#include <cufc_cpu.h>
#include <stdbool.h>

typedef struct {
    const cufc_cpu_entry *kernel;
    cufc_cpu_call call;
    uint64_t number;       // among those that have run
    const cufc_task *task; // for the checks
    uint3 cluster;
    uint3 first_block; // any that is lower on some axis is left out
    bool cooperative;
    _Atomic cudaError_t error; // the first failure of any thread

    // Independent blocks are handed out in shares.
    _Atomic uint64_t team_size, shares_taken;
    _Atomic int extra_workers;
} cufc_cpu_launch;

// Of the launches that this thread makes, which must need no fibers.
extern _Thread_local uint3 cufc_cpu_first_block;

static inline uint64_t cufc_cpu_volume(uint3 size)
{
    return (uint64_t)size.x * size.y * size.z;
}

// The position of a box's element of this rank, with x varying fastest.
static inline uint3 cufc_cpu_position(uint64_t rank, uint3 size)
{
    uint64_t row = rank / size.x;
    return (uint3){(unsigned)(rank % size.x), (unsigned)(row % size.y), (unsigned)(row / size.y)};
}

// Runs blocks that do not wait for each other, on OpenMP's threads.
void cufc_cpu_run_independent(cufc_cpu_launch *launch);

// Runs blocks that must be live together, on a host thread each. Fails if those cannot be started.
cudaError_t cufc_cpu_run_together(cufc_cpu_launch *launch);

#endif
