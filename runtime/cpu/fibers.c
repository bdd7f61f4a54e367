// The scheduler of a block's fibers. In each round, every warp runs until all its lanes wait at a
// barrier, poll or have ended. Lanes take turns in a fixed order, so results are repeatable.
#include "cpu/fibers.h"

#include "cpu/clusters.h"
#include "cpu/device.h"
#include "cpu/errors.h"
#include "cpu/warps.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

// Boost.Context's switch, which has C linkage.
typedef struct {
    void *context, *data;
} Transfer;
Transfer jump_fcontext(void *context, void *data);
void *make_fcontext(void *top, size_t bytes, void (*start)(Transfer));

enum {
    STACK_BYTES = 1 << 20, // twice a GPU's limit; only pages in use take memory
    GUARD_BYTES = 1 << 16,
    MAX_GUARDS = 16384, // each takes two of the 65,530 mappings that Linux allows by default
    COLOURS = 63,
    COLOUR_BYTES = 448, // stagger the stacks' tops over the cache's sets
    ROUNDS_PER_PAUSE = 256
};

// How long lanes wait for a polling lane of their warp before they go on without it.
static const uint64_t patience_nanoseconds = 2000000000;

struct cufc_cpu_fibers {
    cufc_cpu_fiber fibers[CUFC_CPU_MAX_THREADS];
    int count;
    int in_state[FIBER_STATES]; // of those that are polling, at a barrier or done
    cufc_cpu_fiber *running;
    void *scheduler;
    uint3 block;

    char *stacks[CUFC_CPU_MAX_THREADS]; // the tops of all that were made
    int stacks_made, stacks_lent;
    char *spare_stack; // of a fiber that has just ended, and still in the cache
};

static char *make_stack(int number)
{
    static _Atomic int guards;
    char *base = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (base == MAP_FAILED)
        cufc_cpu_fail(cudaErrorLaunchOutOfResources, "could not get stacks for its threads");
    madvise(base, STACK_BYTES, MADV_NOHUGEPAGE);
    if (guards++ < MAX_GUARDS)
        mprotect(base, GUARD_BYTES, PROT_NONE);
    return base + STACK_BYTES - (ptrdiff_t)(number % COLOURS) * COLOUR_BYTES;
}

static char *lend_stack(cufc_cpu_fibers *all)
{
    char *stack = all->spare_stack;
    all->spare_stack = NULL;
    if (stack)
        return stack;
    if (all->stacks_lent == all->stacks_made) {
        all->stacks[all->stacks_made] = make_stack(all->stacks_made);
        all->stacks_made++;
    }
    return all->stacks[all->stacks_lent++];
}

static uint64_t suspend(cufc_cpu_fibers *all, cufc_cpu_fiber_state state)
{
    cufc_cpu_fiber *fiber = all->running;
    fiber->state = state;
    all->in_state[state] += state != FIBER_IN_WARP_OPERATION;
    all->scheduler = jump_fcontext(all->scheduler, NULL).context;
    return fiber->result;
}

static void start_fiber(Transfer from)
{
    const cufc_cpu_worker *worker = cufc_cpu_current_worker;
    const cufc_cpu_call *call = &worker->launch->call;
    cufc_cpu_fibers *all = worker->fibers;
    all->scheduler = from.context;
    uint3 thread = cufc_cpu_position((unsigned)(all->running - all->fibers), call->block);
    worker->launch->kernel->run_thread(call, all->block, thread);
    all->spare_stack = all->running->stack;
    suspend(all, FIBER_DONE);
}

static void resume(cufc_cpu_fibers *all, cufc_cpu_fiber *fiber)
{
    if (!fiber->context) {
        fiber->stack = lend_stack(all);
        fiber->context = make_fcontext(
            fiber->stack, STACK_BYTES - GUARD_BYTES - COLOURS * COLOUR_BYTES, start_fiber);
    }
    all->running = fiber;
    fiber->context = jump_fcontext(fiber->context, NULL).context;
}

static void run_round(cufc_cpu_fibers *all, bool patient)
{
    all->in_state[FIBER_POLLING] = 0;
    for (int first = 0; first < all->count; first += CUFC_CPU_WARP_SIZE) {
        cufc_cpu_fiber *lanes = &all->fibers[first];
        int count = MIN(all->count - first, CUFC_CPU_WARP_SIZE);
        cufc_cpu_fiber_state runnable = FIBER_POLLING;
        do {
            for (int lane = 0; lane < count; lane++)
                if (lanes[lane].state <= runnable)
                    resume(all, &lanes[lane]);
            runnable = FIBER_READY;
        } while (cufc_cpu_complete_warp_operations(lanes, count, patient));
    }
}

// Runs rounds until no fiber polls.
static void run_to_barrier(const cufc_cpu_worker *worker)
{
    cufc_cpu_fibers *all = worker->fibers;
    uint64_t polling_since = 0;
    bool patient = true;
    for (unsigned round = 1; run_round(all, patient), all->in_state[FIBER_POLLING] > 0; round++) {
        if (round % ROUNDS_PER_PAUSE != 0)
            continue;
        if (worker->launch->error != cudaSuccess)
            cufc_cpu_fail(worker->launch->error, NULL);
        // What the fibers wait for may be up to a block whose host thread has no processor.
        sched_yield();
        if (!polling_since)
            polling_since = cufc_cpu_nanoseconds();
        patient = cufc_cpu_nanoseconds() - polling_since < patience_nanoseconds;
    }
}

static void open_barrier(const cufc_cpu_worker *worker)
{
    cufc_cpu_fibers *all = worker->fibers;
    if (all->in_state[FIBER_AT_BARRIER] + all->in_state[FIBER_DONE] < all->count)
        cufc_cpu_fail(
            cudaErrorLaunchFailure,
            "would hang: the mask of a warp operation names a thread that never reaches it");
    uint64_t votes = 0;
    int scope = CUFC_CPU_BLOCK;
    for (const cufc_cpu_fiber *fiber = all->fibers; fiber < all->fibers + all->count; fiber++)
        if (fiber->state == FIBER_AT_BARRIER) {
            votes += fiber->value;
            scope = MAX(scope, fiber->operation);
        }
    cufc_cpu_wait_for_blocks(worker, (cufc_cpu_scope)scope);
    for (cufc_cpu_fiber *fiber = all->fibers; fiber < all->fibers + all->count; fiber++)
        if (fiber->state == FIBER_AT_BARRIER) {
            fiber->state = FIBER_READY;
            fiber->result = votes;
        }
    all->in_state[FIBER_AT_BARRIER] = 0;
}

void cufc_cpu_run_fibers(cufc_cpu_worker *worker, uint3 block)
{
    if (!worker->fibers && !(worker->fibers = calloc(1, sizeof *worker->fibers)))
        cufc_cpu_fail(cudaErrorLaunchOutOfResources, "could not get memory for its threads");
    cufc_cpu_fibers *all = worker->fibers;
    all->count = (int)cufc_cpu_volume(worker->launch->call.block);
    all->block = block;
    all->stacks_lent = 0;
    all->spare_stack = NULL;
    memset(all->fibers, 0, (size_t)all->count * sizeof *all->fibers);
    memset(all->in_state, 0, sizeof all->in_state);
    while (run_to_barrier(worker), all->in_state[FIBER_DONE] < all->count)
        open_barrier(worker);
}

static cufc_cpu_fibers *running_fibers(void)
{
    if (!cufc_cpu_block.has_fibers)
        cufc_cpu_fail(cudaErrorLaunchFailure,
                      "reached a barrier or warp operation that it cannot wait at");
    return cufc_cpu_current_worker->fibers;
}

int cufc_cpu_barrier(cufc_cpu_scope scope, int vote)
{
    cufc_cpu_fibers *all = running_fibers();
    all->running->operation = (int)scope;
    all->running->value = vote != 0;
    return (int)suspend(all, FIBER_AT_BARRIER);
}

uint64_t cufc_cpu_warp(cufc_cpu_warp_operation operation, unsigned mask, uint64_t value,
                       int operand)
{
    cufc_cpu_fibers *all = running_fibers();
    cufc_cpu_fiber *fiber = all->running;
    fiber->operation = (int)operation;
    fiber->mask = mask;
    fiber->value = value;
    fiber->operand = operand;
    return suspend(all, FIBER_IN_WARP_OPERATION);
}

void cufc_cpu_yield(void)
{
    suspend(running_fibers(), FIBER_POLLING);
}
