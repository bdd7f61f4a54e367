// Workers, and how independent blocks are shared among them.

// The fortified longjmp refuses to leave a fiber's stack.
#undef _FORTIFY_SOURCE

#include "cpu/kernels/worker.h"

#include "cpu/device.h"
#include "cpu/errors.h"
#include "cpu/kernels/fibers.h"
#include "cpu/memory/faults.h"
#include "cpu/memory/guard.h"

#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

// Enough shares to even out unequal blocks, and few enough to keep each one's data together.
enum { SHARES_PER_WORKER = 8 };

// Directive loops: see cufc_cpu_count_shares.
enum { MOST_SHARES = 512, LIGHT_SHARE = 256, LIGHT_FIXED_SHARE = 2048 };
enum { SHORT_LOOP = 1024, LONG_LOOP = 1 << 18 };

// A launch that takes less than this has nothing to even out that would pay for the traffic.
enum { BRIEF_NANOSECONDS = 100000, REMEMBERED_KERNELS = 1021 };
enum { LEAST_STALL_NANOSECONDS = 1000000, RUN_PER_STALL = 8 };

// As many blocks as the card that this poses as can hold.
enum { MAX_EXTRA_WORKERS = 256 };

// CUDA's built-in variables, for device code that spans several files.
_Thread_local uint3 cufc_cpu_first_block;
__thread uint3 cufc_cpu_thread_index, cufc_cpu_block_index, cufc_cpu_block_size, cufc_cpu_grid_size;

__thread cufc_cpu_block_view cufc_cpu_block;
_Thread_local cufc_cpu_worker *cufc_cpu_current_worker;

// A thread keeps its worker from launch to launch. Workers outlive threads, to keep their stacks.
static _Thread_local cufc_cpu_worker *own_worker;
static cufc_cpu_worker *idle_workers;
static pthread_key_t worker_owner;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void retire_worker(void *given)
{
    cufc_cpu_worker *worker = given;
    pthread_mutex_lock(&lock);
    worker->next_idle = idle_workers;
    idle_workers = worker;
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void prepare_workers(void)
{
    pthread_key_create(&worker_owner, retire_worker);
}

static bool runs_backwards(void)
{
    static _Atomic int setting = -1;
    if (setting < 0)
        setting = getenv("CUFC_CPU_REVERSE") != NULL;
    return setting;
}

static cufc_cpu_worker *take_worker(void)
{
    pthread_mutex_lock(&lock);
    cufc_cpu_worker *worker = idle_workers;
    if (worker)
        idle_workers = worker->next_idle;
    pthread_mutex_unlock(&lock);
    if (worker)
        return worker;
    worker = calloc(1, sizeof *worker);
    if (!worker ||
        !(worker->dynamic_shared = aligned_alloc(CUFC_CPU_ALIGNMENT, CUFC_CPU_MAX_SHARED)))
        cufc_cpu_stop("out of memory while starting a kernel");
    return worker;
}

cufc_cpu_worker *cufc_cpu_begin_work(cufc_cpu_launch *launch, int number)
{
    if (!own_worker) {
        pthread_setspecific(worker_owner, own_worker = take_worker());
        cufc_cpu_catch_faults();
    }
    cufc_cpu_worker *worker = own_worker;
    worker->launch = launch;
    worker->cluster = NULL;
    cufc_cpu_block = (cufc_cpu_block_view){
        .dynamic_shared = worker->dynamic_shared,
        .launch_number = launch->number,
        .worker = number,
        .has_fibers = launch->kernel->run_thread != NULL,
        .cluster_size = launch->cluster,
    };
    cufc_current_task = launch->task;
    cufc_cpu_admit_thread(1);
    return worker;
}

void cufc_cpu_end_work(void)
{
    cufc_cpu_admit_thread(-1);
    cufc_current_task = NULL;
    cufc_cpu_block.has_fibers = false;
}

static void run_later_blocks(const cufc_cpu_launch *launch, uint3 first, uint64_t count)
{
    const uint3 grid = launch->call.grid, least = launch->first_block;
    const uint64_t start = first.x + (uint64_t)grid.x * (first.y + (uint64_t)grid.y * first.z);
    for (uint64_t rank = start; rank < start + count; rank++) {
        const uint3 block = cufc_cpu_position(rank, grid);
        if (block.x >= least.x && block.y >= least.y && block.z >= least.z)
            launch->kernel->run_blocks(&launch->call, block, 1);
    }
}

void cufc_cpu_run_blocks(cufc_cpu_worker *worker, uint3 first, uint64_t count)
{
    const cufc_cpu_launch *launch = worker->launch;
    if (launch->error != cudaSuccess)
        return;
    cufc_cpu_current_worker = worker;
    if (_setjmp(worker->escape) == 0) {
        if (launch->first_block.x || launch->first_block.y || launch->first_block.z)
            run_later_blocks(launch, first, count);
        else if (launch->kernel->run_blocks)
            launch->kernel->run_blocks(&launch->call, first, count);
        else
            cufc_cpu_run_fibers(worker, first);
    }
    cufc_cpu_current_worker = NULL;
}

void cufc_cpu_fail(cudaError_t error, const char *deed)
{
    cufc_cpu_worker *worker = cufc_cpu_current_worker;
    if (!worker)
        cufc_cpu_stop("device code called from the host %s", deed);
    cudaError_t none = cudaSuccess;
    if (atomic_compare_exchange_strong(&worker->launch->error, &none, error) && deed) {
        fflush(stdout);
        fprintf(stderr, "cufc: error: a kernel %s\n", deed);
    }
    _longjmp(worker->escape, 1);
}

void cufc_cpu_trap(void)
{
    cufc_cpu_fail(cudaErrorLaunchFailure, "stopped with an error");
}

int cufc_cpu_worker_count(void)
{
    return omp_get_active_level() < omp_get_max_active_levels() ? omp_get_max_threads() : 1;
}

long cufc_cpu_count_shares(long iterations, int is_light, int is_reduction)
{
    int64_t each = !is_light || runs_backwards() ? 1
                   : is_reduction                ? LIGHT_FIXED_SHARE
                                                 : LIGHT_SHARE;
    int64_t most = MOST_SHARES;
    if (each > 1 && iterations <= SHORT_LOOP)
        return 1;
    if (!is_reduction && !runs_backwards())
        most = cufc_cpu_worker_count() * (iterations >= LONG_LOOP ? SHARES_PER_WORKER
                                          : is_light              ? 1
                                                                  : SHARES_PER_WORKER / 2);
    return MIN((iterations - 1) / each + 1, most);
}

static uint64_t next_share(cufc_cpu_launch *launch)
{
    return launch->team_size + launch->shares_taken++;
}

// Blocks with fibers start strictly in order, one by one, because a block may wait for an earlier
// one. Others may be asked to run last first, which shows up those that depend on each other.
static void take_shares(cufc_cpu_launch *launch, int number, uint64_t share)
{
    uint64_t blocks = cufc_cpu_volume(launch->call.grid);
    bool reverses = !launch->kernel->run_thread && runs_backwards();
    uint64_t size = launch->kernel->run_thread || reverses
                        ? 1
                        : MAX(blocks / (launch->team_size * SHARES_PER_WORKER), 1);
    if (share * size >= blocks)
        return;
    cufc_cpu_worker *worker = cufc_cpu_begin_work(launch, number);
    for (; share * size < blocks && launch->error == cudaSuccess; share = next_share(launch))
        cufc_cpu_run_blocks(
            worker,
            cufc_cpu_position(reverses ? blocks - 1 - share : share * size, launch->call.grid),
            MIN(size, blocks - share * size));
    cufc_cpu_end_work();
}

// Each member starts with the share of its own number, and so meets the same data in every launch.
static void work_in_team(cufc_cpu_launch *launch, int number, int team_size)
{
    launch->team_size = (uint64_t)team_size;
    take_shares(launch, number, (uint64_t)number);
}

// One share for each member, so that they write nothing that another reads.
static void work_alone(cufc_cpu_launch *launch, int number, int team_size)
{
    uint64_t blocks = cufc_cpu_volume(launch->call.grid), member = (uint64_t)number;
    uint64_t each = blocks / (uint64_t)team_size, over = blocks % (uint64_t)team_size;
    if (member >= blocks)
        return;
    cufc_cpu_run_blocks(cufc_cpu_begin_work(launch, number),
                        cufc_cpu_position(member * each + MIN(member, over), launch->call.grid),
                        each + (member < over));
    cufc_cpu_end_work();
}

static void *work_as_extra(void *data)
{
    cufc_cpu_launch *launch = data;
    take_shares(launch, CUFC_CPU_EXTRA_WORKER, next_share(launch));
    launch->extra_workers--;
    return NULL;
}

void cufc_cpu_start_later_block(const cufc_cpu_worker *worker)
{
    cufc_cpu_launch *launch = worker->launch;
    if (worker->cluster ||
        launch->team_size + launch->shares_taken >= cufc_cpu_volume(launch->call.grid))
        return;
    pthread_t thread;
    if (launch->extra_workers++ < MAX_EXTRA_WORKERS &&
        pthread_create(&thread, NULL, work_as_extra, launch) == 0)
        pthread_detach(thread);
    else
        launch->extra_workers--;
}

// Returns how long the calling thread was busy.
static uint64_t run_team(cufc_cpu_launch *launch, void (*work)(cufc_cpu_launch *, int, int))
{
    uint64_t busy = 0;
#pragma omp parallel firstprivate(work, launch)
    {
        int number = omp_get_thread_num();
        uint64_t start = number ? 0 : cufc_cpu_nanoseconds();
        work(launch, number, omp_get_num_threads());
        if (number == 0)
            busy = cufc_cpu_nanoseconds() - start;
    }
    return busy;
}

// Which thread runs a block changes no result, so it may depend on how long the kernel took before.
// Where other programs hold the cores, a team waits a time slice for its last member. For a while
// after such a stall, kernels that take less than it did run on the calling thread.
void cufc_cpu_run_independent(cufc_cpu_launch *launch)
{
    static _Thread_local uint64_t serial_times[REMEMBERED_KERNELS], stall, stalled_until;
    uint64_t *serial_time = &serial_times[(uintptr_t)launch->kernel % REMEMBERED_KERNELS];
    uint64_t team_size = (uint64_t)cufc_cpu_worker_count();
    bool keeps_order = launch->kernel->run_thread || runs_backwards();
    bool is_single = cufc_cpu_volume(launch->call.grid) == 1 || team_size == 1;
    uint64_t start = is_single ? 0 : cufc_cpu_nanoseconds();
    if (is_single || (start < stalled_until && *serial_time && *serial_time < stall)) {
        (keeps_order ? work_in_team : work_alone)(launch, 0, 1);
        if (!is_single)
            *serial_time = cufc_cpu_nanoseconds() - start;
    } else {
        bool is_brief = *serial_time && *serial_time < BRIEF_NANOSECONDS * team_size;
        uint64_t busy = run_team(launch, is_brief && !keeps_order ? work_alone : work_in_team);
        uint64_t end = cufc_cpu_nanoseconds(), idle = end - start - busy;
        *serial_time = busy * team_size;
        if (idle > MAX(*serial_time, LEAST_STALL_NANOSECONDS)) {
            stall = idle;
            stalled_until = end + RUN_PER_STALL * idle;
        }
    }
    while (launch->extra_workers > 0)
        sched_yield();
}
