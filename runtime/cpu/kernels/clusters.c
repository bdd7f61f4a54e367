// Launches whose blocks are live together. Each live block has a host thread, and so its own
// __shared__ variables. A cooperative launch without clusters has clusters of one block.
#include "cpu/kernels/clusters.h"

#include "cpu/device.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>

// Unlike pthread's barrier, this one stops counting members that have left.
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t opened;
    uint64_t members, waiting, times_opened;
} Barrier;

typedef struct Gang Gang;

typedef struct {
    Gang *gang;
    pthread_t thread;
    char *dynamic_shared, *static_shared;
} Member;

// A team of threads that runs one cluster after another.
struct cufc_cpu_cluster {
    Member *members;
    Barrier barrier;  // the kernel's, which a block leaves when it ends
    Barrier turnover; // between clusters
};

struct Gang {
    cufc_cpu_launch *launch;
    Member *members;
    cufc_cpu_cluster *teams;
    uint64_t team_count, team_size;
    Barrier start, barrier;
    bool complete; // whether all threads could be started
};

static Barrier barrier_for(uint64_t members)
{
    return (Barrier){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, members, 0, 0};
}

static void open_if_complete(Barrier *barrier)
{
    if (barrier->waiting < barrier->members)
        return;
    barrier->waiting = 0;
    barrier->times_opened++;
    pthread_cond_broadcast(&barrier->opened);
}

static void arrive_and_wait(Barrier *barrier)
{
    pthread_mutex_lock(&barrier->lock);
    uint64_t before = barrier->times_opened;
    barrier->waiting++;
    open_if_complete(barrier);
    while (barrier->times_opened == before)
        pthread_cond_wait(&barrier->opened, &barrier->lock);
    pthread_mutex_unlock(&barrier->lock);
}

static void change_members(Barrier *barrier, int64_t change)
{
    pthread_mutex_lock(&barrier->lock);
    barrier->members += (uint64_t)change;
    open_if_complete(barrier);
    pthread_mutex_unlock(&barrier->lock);
}

void cufc_cpu_wait_for_blocks(const cufc_cpu_worker *worker, cufc_cpu_scope scope)
{
    const cufc_cpu_launch *launch = worker->launch;
    if (scope == CUFC_CPU_CLUSTER && worker->cluster)
        arrive_and_wait(&worker->cluster->barrier);
    else if (scope == CUFC_CPU_GRID && launch->cooperative)
        arrive_and_wait(&worker->cluster->members->gang->barrier);
    else if (scope == CUFC_CPU_GRID)
        cufc_cpu_fail(cudaErrorLaunchFailure,
                      "waited for its whole grid, but was not launched cooperatively");
    if (launch->error != cudaSuccess)
        cufc_cpu_fail(launch->error, NULL);
}

void *cufc_cpu_cluster_address(const void *shared, unsigned rank)
{
    const cufc_cpu_worker *worker = cufc_cpu_current_worker;
    if (rank >= cufc_cpu_volume(worker->launch->cluster))
        cufc_cpu_fail(cudaErrorIllegalAddress, "named a block outside its cluster");
    if (!worker->cluster)
        return (void *)shared;
    const Member *owner = &worker->cluster->members[rank];
    uintptr_t offset = (uintptr_t)shared - (uintptr_t)worker->dynamic_shared;
    if (offset < CUFC_CPU_MAX_SHARED)
        return owner->dynamic_shared + offset;
    return owner->static_shared + ((const char *)shared - worker->launch->kernel->shared_anchor());
}

static uint3 block_position(const cufc_cpu_launch *launch, uint64_t cluster_rank,
                            uint64_t block_rank)
{
    uint3 grid = launch->call.grid, size = launch->cluster;
    uint3 cluster =
        cufc_cpu_position(cluster_rank, (uint3){grid.x / size.x, grid.y / size.y, grid.z / size.z});
    uint3 block = cufc_cpu_position(block_rank, size);
    return (uint3){cluster.x * size.x + block.x, cluster.y * size.y + block.y,
                   cluster.z * size.z + block.z};
}

static void run_clusters(Gang *gang, cufc_cpu_worker *worker, uint64_t number)
{
    cufc_cpu_cluster *team = worker->cluster = &gang->teams[number / gang->team_size];
    uint64_t clusters = cufc_cpu_volume(gang->launch->call.grid) / gang->team_size;
    for (uint64_t cluster = number / gang->team_size; cluster < clusters;
         cluster += gang->team_count) {
        change_members(&team->barrier, 1);
        arrive_and_wait(&team->turnover);
        cufc_cpu_run_blocks(worker, block_position(gang->launch, cluster, number % gang->team_size),
                            1);
        change_members(&team->barrier, -1);
        if (gang->launch->cooperative)
            change_members(&gang->barrier, -1);
        arrive_and_wait(&team->turnover);
    }
}

static void *work(void *data)
{
    Member *member = data;
    Gang *gang = member->gang;
    arrive_and_wait(&gang->start);
    if (!gang->complete)
        return NULL;
    int number = (int)(member - gang->members);
    cufc_cpu_worker *worker = cufc_cpu_begin_work(gang->launch, number);
    member->dynamic_shared = worker->dynamic_shared;
    member->static_shared = gang->launch->kernel->shared_anchor();
    run_clusters(gang, worker, (uint64_t)number);
    cufc_cpu_end_work();
    return NULL;
}

static void run_gang(Gang *gang)
{
    uint64_t threads = gang->team_count * gang->team_size, started = 0;
    for (uint64_t i = 0; i < gang->team_count; i++)
        gang->teams[i] = (cufc_cpu_cluster){&gang->members[i * gang->team_size], barrier_for(0),
                                            barrier_for(gang->team_size)};
    gang->barrier = barrier_for(threads);
    gang->start = barrier_for(threads + 1);
    for (; started < threads; started++) {
        Member *member = &gang->members[started];
        member->gang = gang;
        if (pthread_create(&member->thread, NULL, work, member) != 0)
            break;
    }
    gang->complete = started == threads;
    change_members(&gang->start, -(int64_t)(threads + 1 - started));
    for (uint64_t i = 0; i < started; i++)
        pthread_join(gang->members[i].thread, NULL);
}

cudaError_t cufc_cpu_run_together(cufc_cpu_launch *launch)
{
    Gang gang = {.launch = launch, .team_size = cufc_cpu_volume(launch->cluster)};
    gang.team_count = cufc_cpu_volume(launch->call.grid) / gang.team_size;
    if (!launch->cooperative)
        gang.team_count =
            MIN(gang.team_count, howmany((uint64_t)cufc_cpu_worker_count(), gang.team_size));
    gang.teams = calloc(gang.team_count, sizeof *gang.teams);
    gang.members = calloc(gang.team_count * gang.team_size, sizeof *gang.members);
    if (gang.teams && gang.members)
        run_gang(&gang);
    free(gang.teams);
    free(gang.members);
    return gang.complete ? cudaSuccess : cudaErrorLaunchOutOfResources;
}
