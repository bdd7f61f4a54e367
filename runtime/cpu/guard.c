// The guard. A protection key opens device memory to one thread, at almost no cost. Without one,
// mprotect opens it to all threads for as long as any needs it. That costs time for every page, so
// once it has had its share of the run, the memory stays open between some launches.
#include "cpu/guard.h"

#include "cpu/faults.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

static bool guarded;
static int key = -1;
static _Thread_local int times_open;

// Without a key.
static const double FREE_SECONDS = 0.02, SHARE_OF_RUN = 0.1;
static int threads_open;
static bool is_open;
static double start_time, seconds_spent;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static double seconds_of(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void read_environment(void)
{
    const char *setting = getenv("CUFC_GUARD");
    guarded = setting && *setting && strcmp(setting, "0") != 0;
    if (guarded && strcmp(setting, "mprotect") != 0)
        key = pkey_alloc(0, PKEY_DISABLE_ACCESS);
    start_time = seconds_of(CLOCK_MONOTONIC_COARSE);
}

int cufc_cpu_guarded(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_environment);
    return guarded;
}

static size_t mapped_bytes(const cufc_cpu_region *region)
{
    return region->bytes + 2 * cufc_cpu_margin(region);
}

static int protection(void)
{
    return key >= 0 || is_open ? PROT_READ | PROT_WRITE : PROT_NONE;
}

static cudaError_t map(cufc_cpu_region *region)
{
    size_t bytes = mapped_bytes(region);
    region->block = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (region->block == MAP_FAILED)
        return cudaErrorMemoryAllocation;
    region->start = (char *)region->block + cufc_cpu_margin(region);
    bool protected = pkey_mprotect(region->block, bytes, protection(), key) == 0;
    cudaError_t error = protected ? cufc_cpu_add_region(*region) : cudaErrorMemoryAllocation;
    if (error != cudaSuccess)
        cufc_cpu_unmap_guarded(region);
    return error;
}

cudaError_t cufc_cpu_map_guarded(cufc_cpu_region *region)
{
    cufc_cpu_catch_faults();
    pthread_mutex_lock(&lock);
    cudaError_t error = map(region);
    pthread_mutex_unlock(&lock);
    return error;
}

void cufc_cpu_unmap_guarded(const cufc_cpu_region *region)
{
    munmap(region->block, mapped_bytes(region));
}

static void protect(const cufc_cpu_region *region, void *unused)
{
    (void)unused;
    if (region->type == cudaMemoryTypeDevice)
        mprotect(region->block, mapped_bytes(region), protection());
}

static bool can_afford_to_close(void)
{
    double elapsed = seconds_of(CLOCK_MONOTONIC_COARSE) - start_time;
    return seconds_spent < FREE_SECONDS + SHARE_OF_RUN * elapsed;
}

static void change_access(int change)
{
    if (!cufc_cpu_guarded())
        return;
    times_open += change;
    if (key >= 0) {
        pkey_set(key, times_open > 0 ? 0 : PKEY_DISABLE_ACCESS);
        return;
    }
    pthread_mutex_lock(&lock);
    threads_open += change;
    if (is_open ? threads_open == 0 && can_afford_to_close() : threads_open > 0) {
        is_open = !is_open;
        seconds_spent -= seconds_of(CLOCK_THREAD_CPUTIME_ID);
        cufc_cpu_visit_regions(protect, NULL);
        seconds_spent += seconds_of(CLOCK_THREAD_CPUTIME_ID);
    }
    pthread_mutex_unlock(&lock);
}

void cufc_cpu_open_device_memory(void)
{
    change_access(1);
}

void cufc_cpu_close_device_memory(void)
{
    change_access(-1);
}
