// The guard. A protection key opens device memory to one thread, at almost no cost. Without one,
// mprotect opens an allocation to all threads when a kernel or a copy first faults on it, so that
// data which is not in use costs nothing. Closing and opening again take time, so once they have
// had their share of the run, allocations stay open after kernels that have run several times.
#include "cpu/memory/guard.h"

#include "check/switches.h"
#include "cpu/errors.h"
#include "cpu/memory/faults.h"

#include <cufc_cpu.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <uthash.h>

static int key = -1;
static _Thread_local int times_open;

// Without a key.
enum {
    FREE_NANOSECONDS = 20000000,
    RUN_PER_SHARE = 8,
    FAULT_NANOSECONDS = 5000, // that the signal takes, unseen by the clock here
    NEW_LAUNCHES = 3,         // after which a kernel's data is always closed
    COUNTED_KERNELS = 4093,
};

typedef struct {
    char *start;
    size_t bytes;
    UT_hash_handle hh;
} Opening;

static Opening *openings;
static int holders; // threads whose launch, copy or library call is under way
static uint64_t start_time, time_spent;
static unsigned char launches[COUNTED_KERNELS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

__attribute__((constructor(102))) static void choose_means(void)
{
    const char *setting = getenv("CUFC_GUARD");
    if (cufc_is_guarding && !(setting && strcmp(setting, "mprotect") == 0))
        key = pkey_alloc(0, PKEY_DISABLE_ACCESS);
    start_time = cufc_cpu_nanoseconds();
}

int cufc_cpu_guarded(void)
{
    return cufc_is_guarding;
}

static size_t mapped_bytes(const cufc_cpu_region *region)
{
    return region->bytes + 2 * cufc_cpu_margin(region);
}

// The margins are never closed. Where pages are larger than a margin, the start of the data is not
// either.
static bool protect(char *start, size_t bytes, int protection)
{
    size_t skipped = -(uintptr_t)start % (size_t)getpagesize();
    return skipped >= bytes ||
           pkey_mprotect(start + skipped, bytes - skipped, protection, key) == 0;
}

cudaError_t cufc_cpu_map_guarded(cufc_cpu_region *region)
{
    cufc_cpu_catch_faults();
    size_t bytes = mapped_bytes(region);
    region->block = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (region->block == MAP_FAILED)
        return cudaErrorMemoryAllocation;
    region->start = (char *)region->block + cufc_cpu_margin(region);
    cudaError_t error =
        protect(region->start, region->bytes, key < 0 ? PROT_NONE : PROT_READ | PROT_WRITE)
            ? cufc_cpu_add_region(*region)
            : cudaErrorMemoryAllocation;
    if (error != cudaSuccess)
        cufc_cpu_unmap_guarded(region);
    return error;
}

void cufc_cpu_unmap_guarded(const cufc_cpu_region *region)
{
    Opening *opening;
    pthread_mutex_lock(&lock);
    HASH_FIND_PTR(openings, &region->start, opening);
    if (opening)
        HASH_DEL(openings, opening);
    pthread_mutex_unlock(&lock);
    free(opening);
    munmap(region->block, mapped_bytes(region));
}

// Several workers may fault on one region at once.
bool cufc_cpu_open_region(const cufc_cpu_region *region)
{
    if (key >= 0 || times_open == 0)
        return false;
    Opening *opening;
    pthread_mutex_lock(&lock);
    uint64_t began = cufc_cpu_nanoseconds();
    HASH_FIND_PTR(openings, &region->start, opening);
    if (!opening) {
        if (!(opening = malloc(sizeof *opening)) ||
            !protect(region->start, region->bytes, PROT_READ | PROT_WRITE))
            cufc_cpu_stop("out of memory for the guard");
        *opening = (Opening){.start = region->start, .bytes = region->bytes};
        HASH_ADD_PTR(openings, start, opening);
    }
    time_spent += cufc_cpu_nanoseconds() - began + FAULT_NANOSECONDS;
    pthread_mutex_unlock(&lock);
    return true;
}

void cufc_cpu_admit_thread(int change)
{
    times_open += change;
    if (key >= 0)
        pkey_set(key, times_open > 0 ? 0 : PKEY_DISABLE_ACCESS);
}

void cufc_cpu_open_device_memory(void)
{
    if (!cufc_is_guarding)
        return;
    cufc_cpu_admit_thread(1);
    if (key >= 0)
        return;
    cufc_cpu_catch_faults();
    pthread_mutex_lock(&lock);
    holders++;
    pthread_mutex_unlock(&lock);
}

static void close_all(void)
{
    Opening *each = openings;
    HASH_CLEAR(hh, openings);
    for (Opening *next; each; each = next) {
        next = each->hh.next;
        protect(each->start, each->bytes, PROT_NONE);
        free(each);
    }
}

// Kernels that are running open again what they need.
void cufc_cpu_close_guard(void)
{
    pthread_mutex_lock(&lock);
    close_all();
    pthread_mutex_unlock(&lock);
}

void cufc_cpu_close_after(const void *kernel)
{
    if (!cufc_is_guarding)
        return;
    cufc_cpu_admit_thread(-1);
    if (key >= 0)
        return;
    pthread_mutex_lock(&lock);
    unsigned char *count = &launches[(uintptr_t)kernel % COUNTED_KERNELS];
    bool is_new = kernel && *count < NEW_LAUNCHES;
    *count += is_new;
    uint64_t began = cufc_cpu_nanoseconds();
    if (--holders == 0 && openings &&
        (is_new || time_spent < FREE_NANOSECONDS + (began - start_time) / RUN_PER_SHARE)) {
        close_all();
        time_spent += cufc_cpu_nanoseconds() - began;
    }
    pthread_mutex_unlock(&lock);
}

void cufc_cpu_close_device_memory(void)
{
    cufc_cpu_close_after(NULL);
}
