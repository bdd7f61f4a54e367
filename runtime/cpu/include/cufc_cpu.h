// The contract between kernels compiled for the CPU (cufc/platform/cpu.cuh) and the scheduler that
// runs them.
#ifndef CUFC_CPU_H
#define CUFC_CPU_H

#include "vector_types.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    uint3 grid, block;
    const void *arguments;
} cufc_cpu_call;

// A kernel. It has run_thread if each of its threads needs a fiber, and otherwise run_blocks.
typedef struct {
    // Runs count consecutive blocks.
    void (*run_blocks)(const cufc_cpu_call *call, uint3 first, uint64_t count);
    void (*run_thread)(const cufc_cpu_call *call, uint3 block, uint3 thread);
    // A thread-local address that lies at a fixed distance from the kernel's __shared__ variables.
    char *(*shared_anchor)(void);
    uint64_t argument_bytes;
} cufc_cpu_entry;

// The number of a worker that was added to a launch already running.
enum { CUFC_CPU_EXTRA_WORKER = -1 };

// What all threads of the running block see.
typedef struct {
    char *dynamic_shared;
    uint64_t launch_number;
    int worker;
    int has_fibers;
    uint3 cluster_size;
    int depth;       // of the running thread
    uint64_t result; // for the thread that resumes
} cufc_cpu_block_view;

extern __thread cufc_cpu_block_view cufc_cpu_block;

typedef enum { CUFC_CPU_BLOCK, CUFC_CPU_CLUSTER, CUFC_CPU_GRID } cufc_cpu_scope;

typedef enum {
    CUFC_CPU_SHUFFLE, // the value of lane `operand`, or the caller's if that lane takes no part
    CUFC_CPU_BALLOT,  // the lanes whose value is not zero
    CUFC_CPU_MATCH    // the lanes whose value is the caller's
} cufc_cpu_warp_operation;

// The lanes in the mask, or if `line` is not zero, those that reach that source line together.
// `depth` counts the branches and loops round it.
typedef struct {
    unsigned mask;
    int line, depth;
} cufc_cpu_lanes;

// What Boost.Context's switch returns: who came before, and where that is to be kept.
typedef struct {
    void *context, **home;
} cufc_cpu_turn;

// These three let other threads of the block run, which changes threadIdx. The caller must pass
// what they return to cufc_cpu_resume. That lets them end in the switch, which then lands straight
// in the kernel: a function that returns after a switch is always mispredicted.

// Waits for the scope's threads that have not returned. Counts the block's true votes.
cufc_cpu_turn cufc_cpu_barrier(cufc_cpu_scope scope, int vote);
cufc_cpu_turn cufc_cpu_warp(cufc_cpu_warp_operation operation, cufc_cpu_lanes lanes, uint64_t value,
                            int operand);
cufc_cpu_turn cufc_cpu_yield(void);

// Returns the operation's result.
static inline uint64_t cufc_cpu_resume(cufc_cpu_turn turn)
{
    *turn.home = turn.context;
    return cufc_cpu_block.result;
}

// The address of the same shared variable in the block of this 0-based rank in the cluster.
void *cufc_cpu_cluster_address(const void *shared, unsigned rank);

// Calls a function with the stack pointer at `top`.
void cufc_cpu_run_at(char *top, void (*function)(void *), void *argument);

__attribute__((noreturn)) void cufc_cpu_trap(void);
uint64_t cufc_cpu_nanoseconds(void);

#ifdef __cplusplus
}
#endif

#endif
