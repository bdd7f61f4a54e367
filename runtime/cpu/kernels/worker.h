// A worker is a host thread while it runs blocks of a launch, one block at a time.
#ifndef CUFC_CPU_KERNELS_WORKER_H
#define CUFC_CPU_KERNELS_WORKER_H

#include "cpu/kernels/launch.h"

#include <setjmp.h>

typedef struct cufc_cpu_cluster cufc_cpu_cluster;
typedef struct cufc_cpu_fibers cufc_cpu_fibers;

typedef struct cufc_cpu_worker {
    cufc_cpu_launch *launch;
    cufc_cpu_cluster *cluster; // null if blocks are independent
    cufc_cpu_fibers *fibers;   // made on first use
    char *dynamic_shared;
    jmp_buf escape;
    struct cufc_cpu_worker *next_idle;
} cufc_cpu_worker;

// Set only while blocks are running.
extern _Thread_local cufc_cpu_worker *cufc_cpu_current_worker;

// Makes the calling thread the launch's worker of this number.
cufc_cpu_worker *cufc_cpu_begin_work(cufc_cpu_launch *launch, int number);
void cufc_cpu_end_work(void);

// Runs consecutive blocks, unless the launch has failed.
void cufc_cpu_run_blocks(cufc_cpu_worker *worker, uint3 first, uint64_t count);

// For a block that has waited long, perhaps for one that has not started: on a GPU, the blocks of a
// small grid are all live at once. Adds a host thread, unless the kernel needs worker numbers.
void cufc_cpu_start_later_block(const cufc_cpu_worker *worker);

// Abandons the running block and fails its launch. `deed` completes "a kernel ...", or is null if
// the launch has already failed.
_Noreturn void cufc_cpu_fail(cudaError_t error, const char *deed);

#endif
