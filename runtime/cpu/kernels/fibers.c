// The scheduler of a block's fibers. In each round, every warp runs until all its lanes wait at a
// barrier, poll or have ended. Lanes take turns in a fixed order, so results are repeatable.
#include "cpu/kernels/fibers.h"

#include "check/cpu/kernels.h"
#include "cpu/device.h"
#include "cpu/errors.h"
#include "cpu/kernels/clusters.h"
#include "cpu/kernels/warps.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <time.h>

// Boost.Context's switch, which has C linkage.
cufc_cpu_turn jump_fcontext(void *context, void **home);
void *make_fcontext(void *top, size_t bytes, void (*start)(cufc_cpu_turn));

enum {
    STACK_BYTES = 1 << 20, // twice a GPU's limit; only pages in use take memory
    GUARD_BYTES = 1 << 16,
    MAX_GUARDS = 16384, // each takes two of the 65,530 mappings that Linux allows by default
    COLOURS = 63,
    COLOUR_BYTES = 448, // stagger the stacks' tops over the cache's sets
    USABLE_BYTES = STACK_BYTES - GUARD_BYTES - COLOURS * COLOUR_BYTES,
    ROUNDS_PER_PAUSE = 256
};

// How long lanes wait for a polling lane of their warp before they go on without it. It is their
// own processor time, which a busy machine does not stretch.
static const time_t patience_seconds = 2;

// How long a block polls before each attempt to start a later one.
static const uint64_t help_nanoseconds = 20000000;

struct cufc_cpu_fibers {
    cufc_cpu_fiber fibers[CUFC_CPU_MAX_THREADS];
    int count;
    int in_state[FIBER_STATES]; // of those that are polling, at a barrier or done
    cufc_cpu_fiber *running, *pass_end;
    cufc_cpu_fiber_state runnable;
    void *scheduler;
    uint3 block;

    char *stacks[CUFC_CPU_MAX_THREADS]; // their tops; made on first use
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

static char *stack_of(cufc_cpu_fibers *all, const cufc_cpu_fiber *fiber)
{
    int number = (int)(fiber - all->fibers);
    if (!all->stacks[number])
        all->stacks[number] = make_stack(number);
    return all->stacks[number];
}

static void start_fiber(cufc_cpu_turn from);

// Where to go on: the pass's next lane that can run, from this one on, or else the scheduler.
static void *next_context(cufc_cpu_fibers *all, cufc_cpu_fiber *fiber)
{
    while (fiber < all->pass_end && fiber->state > all->runnable)
        fiber++;
    if (fiber == all->pass_end)
        return all->scheduler;
    all->running = fiber;
    cufc_cpu_block.result = fiber->result;
    if (fiber->context)
        return fiber->context;
    return make_fcontext(stack_of(all, fiber), USABLE_BYTES, start_fiber);
}

static cufc_cpu_turn suspend(cufc_cpu_fibers *all, cufc_cpu_fiber_state state)
{
    cufc_cpu_fiber *fiber = all->running;
    fiber->state = state;
    all->in_state[state] += state != FIBER_IN_WARP_OPERATION;
    return jump_fcontext(next_context(all, fiber + 1), &fiber->context);
}

static void start_fiber(cufc_cpu_turn from)
{
    cufc_cpu_resume(from);
    const cufc_cpu_worker *worker = cufc_cpu_current_worker;
    const cufc_cpu_call *call = &worker->launch->call;
    cufc_cpu_fibers *all = worker->fibers;
    cufc_cpu_fiber *fiber = all->running;
    worker->launch->kernel->run_thread(
        call, all->block, cufc_cpu_position((unsigned)(fiber - all->fibers), call->block));
    suspend(all, FIBER_DONE);
}

// Gives a turn to each lane whose state is at most `runnable`. They hand on directly.
static void run_pass(cufc_cpu_fibers *all, cufc_cpu_fiber *lanes, int count,
                     cufc_cpu_fiber_state runnable)
{
    all->pass_end = lanes + count;
    all->runnable = runnable;
    all->scheduler = NULL;
    void *first = next_context(all, lanes);
    if (first)
        cufc_cpu_resume(jump_fcontext(first, &all->scheduler));
}

static void run_round(cufc_cpu_fibers *all, bool patient)
{
    all->in_state[FIBER_POLLING] = 0;
    for (int first = 0; first < all->count; first += CUFC_CPU_WARP_SIZE) {
        cufc_cpu_fiber *lanes = &all->fibers[first];
        int count = MIN(all->count - first, CUFC_CPU_WARP_SIZE);
        run_pass(all, lanes, count, FIBER_POLLING);
        while (cufc_cpu_complete_warp_operations(lanes, count, patient)) {
            if (cufc_is_checking)
                cufc_check_warp_operation(first / CUFC_CPU_WARP_SIZE);
            run_pass(all, lanes, count, FIBER_READY);
        }
    }
}

// What the fibers wait for may be up to a block that has no processor, or has not started.
static void let_other_blocks_run(const cufc_cpu_worker *worker, uint64_t waited, uint64_t *helps)
{
    if (worker->launch->error != cudaSuccess)
        cufc_cpu_fail(worker->launch->error, NULL);
    sched_yield();
    if (waited > (*helps + 1) * help_nanoseconds) {
        ++*helps;
        cufc_cpu_start_later_block(worker);
    }
}

// Runs rounds until no fiber polls.
static void run_to_barrier(const cufc_cpu_worker *worker)
{
    cufc_cpu_fibers *all = worker->fibers;
    uint64_t polling_since = 0, helps = 0;
    struct timespec first = {0}, latest = {0};
    for (unsigned round = 1;; round++) {
        run_round(all, latest.tv_sec - first.tv_sec <= patience_seconds);
        if (all->in_state[FIBER_POLLING] == 0)
            return;
        if (round % ROUNDS_PER_PAUSE == 0) {
            uint64_t now = cufc_cpu_nanoseconds();
            clock_gettime(CLOCK_THREAD_CPUTIME_ID, &latest);
            if (!polling_since)
                polling_since = now, first = latest;
            let_other_blocks_run(worker, now - polling_since, &helps);
        }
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
    if (cufc_is_checking)
        cufc_check_barrier();
}

void cufc_cpu_run_fibers(cufc_cpu_worker *worker, uint3 block)
{
    if (!worker->fibers && !(worker->fibers = calloc(1, sizeof *worker->fibers)))
        cufc_cpu_fail(cudaErrorLaunchOutOfResources, "could not get memory for its threads");
    cufc_cpu_fibers *all = worker->fibers;
    all->count = (int)cufc_cpu_volume(worker->launch->call.block);
    all->block = block;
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

cufc_cpu_turn cufc_cpu_barrier(cufc_cpu_scope scope, int vote)
{
    cufc_cpu_fibers *all = running_fibers();
    all->running->operation = (int)scope;
    all->running->value = vote != 0;
    return suspend(all, FIBER_AT_BARRIER);
}

cufc_cpu_turn cufc_cpu_warp(cufc_cpu_warp_operation operation, cufc_cpu_lanes lanes, uint64_t value,
                            int operand)
{
    cufc_cpu_fibers *all = running_fibers();
    cufc_cpu_fiber *fiber = all->running;
    fiber->operation = (int)operation;
    fiber->partners = lanes;
    fiber->value = value;
    fiber->operand = operand;
    return suspend(all, FIBER_IN_WARP_OPERATION);
}

cufc_cpu_turn cufc_cpu_yield(void)
{
    return suspend(running_fibers(), FIBER_POLLING);
}

typedef struct {
    void (*function)(void *), *argument;
} Call;

static void start_call(cufc_cpu_turn from)
{
    Call call = *(Call *)from.home;
    call.function(call.argument);
    jump_fcontext(from.context, NULL);
}

void cufc_cpu_run_at(char *top, void (*function)(void *), void *argument)
{
    jump_fcontext(make_fcontext(top, 0, start_call), (void **)&(Call){function, argument});
}
