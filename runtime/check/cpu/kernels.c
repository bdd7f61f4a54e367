// The checks of a kernel's accesses: races in shared memory, iterations that write one element,
// scratch that is not set, stale mapped data, and work of other streams.
#include "check/cpu/kernels.h"

#include "check/mapped.h"
#include "check/order.h"

#include <cufc/check.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

enum { WARP = 32, WARPS = 32, SEVERAL = UINT16_MAX };

// An iteration's number has its host thread above these bits, and its count there in them.
enum { COUNT_BITS = 26, COUNTS = 1 << COUNT_BITS, MOST_LOOPS = 8 };

// Shared memory has one clock, which moves on wherever any block's threads meet.
static _Atomic uint32_t shared_clock = 1, host_threads;

static _Thread_local struct {
    cufc_watches watches;
    uint32_t now, block_met, warp_met[WARPS]; // readings of that clock
    uint32_t iteration;
    // The loops whose iterations are independent: the kernel's own, and those open within it.
    struct {
        uint32_t first, current;
    } loops[MOST_LOOPS];
    int depth;
} running;

void cufc_check_barrier(void)
{
    running.block_met = running.now = ++shared_clock;
}

void cufc_check_warp_operation(int warp)
{
    running.warp_met[warp] = running.now = ++shared_clock;
}

static uint32_t following(uint32_t iteration)
{
    return iteration / COUNTS * COUNTS + (iteration + 1) % COUNTS;
}

void cufc_check_iteration(void)
{
    if (!running.iteration)
        running.iteration = ++host_threads << COUNT_BITS;
    running.iteration = following(running.iteration);
    if (running.depth < MOST_LOOPS)
        running.loops[running.depth].current = running.iteration;
}

void cufc_check_nesting(int change)
{
    if (!running.watches.iterations)
        return;
    running.depth += change;
    if (change > 0 && running.depth < MOST_LOOPS)
        running.loops[running.depth].first = following(running.iteration);
}

static uint32_t age_of(uint32_t iteration)
{
    return (running.iteration - iteration) % COUNTS;
}

// Whether a GPU might run that iteration of this launch beside the running one.
static bool is_independent(uint32_t iteration)
{
    const uint32_t age = age_of(iteration);
    if (iteration / COUNTS != running.iteration / COUNTS)
        return true;
    if (age_of(running.loops[0].current) > COUNTS / 2) // the counts may have come round again
        running.watches.iterations = false;
    bool is = age > age_of(running.loops[0].current);
    for (int level = 1; level <= running.depth && level < MOST_LOOPS; level++)
        is |=
            age > age_of(running.loops[level].current) && age <= age_of(running.loops[level].first);
    return is && running.watches.iterations;
}

void cufc_check_thread(cufc_watches watches, unsigned rank)
{
    running.watches = watches;
    running.depth = 0;
    if (rank == 0)
        cufc_check_barrier();
    cufc_check_iteration();
}

// Whether another thread's access, at that time, has no barrier between it and this thread's.
static bool is_concurrent(uint32_t time, unsigned other, unsigned rank)
{
    if (time < running.block_met || other == rank)
        return false;
    bool may_share_warp = other == SEVERAL || other / WARP == rank / WARP;
    return !may_share_warp || time >= running.warp_met[rank / WARP];
}

// Atomic operations count as reads, in that they race with stores but not with each other. Threads
// may all store the same value, and each of them may then read it.
static void check_shared(cufc_cell *cell, const void *address, unsigned mask,
                         cufc_access_kind access, unsigned rank, cufc_label label)
{
    bool follows_write =
        cell->written & mask && is_concurrent(cell->written_at, cell->writer, rank);
    bool follows_read = cell->read & mask && is_concurrent(cell->read_at, cell->reader, rank);
    unsigned role = access <= CUFC_ACCESS_MOVES  ? CUFC_WAS_LOADED
                    : access == CUFC_ACCESS_ADDS ? CUFC_WAS_ADDED_TO
                                                 : 0;
    const unsigned both = CUFC_WAS_LOADED | CUFC_WAS_ADDED_TO;
    if (!is_concurrent(cell->read_at, SEVERAL, rank) && !follows_read)
        cell->roles &= (uint8_t)~both;
    if (follows_write && access != CUFC_ACCESS_REWRITES &&
        (access > CUFC_ACCESS_MOVES || cell->writer != SEVERAL))
        cufc_report(CUFC_SHARED_RACE, address, label, cell->write_label);
    else if (follows_read &&
             (access == CUFC_ACCESS_CHANGES || (role && cell->roles & both & ~role)))
        cufc_report(CUFC_SHARED_RACE, address, label,
                    access == CUFC_ACCESS_ADDS ? cell->stale_label : cell->read_label);
    if (access >= CUFC_ACCESS_CHANGES) {
        cell->writer = follows_write && access == CUFC_ACCESS_REWRITES ? SEVERAL : rank;
        cell->written = (uint8_t)mask;
        cell->written_at = running.now;
        cell->write_label = label;
        return;
    }
    if (role == CUFC_WAS_LOADED)
        cell->stale_label = label;
    if (!follows_read || access == CUFC_ACCESS_ADDS)
        cell->read_label = label;
    cell->roles |= (uint8_t)role;
    cell->reader = (uint16_t)(follows_read ? SEVERAL : rank);
    cell->read = (uint8_t)mask;
    cell->read_at = running.now;
}

// Neither an atomic operation nor a store that changes nothing harms another stream's work.
static void check_global(cufc_cell *cell, uintptr_t word, unsigned mask, cufc_access_kind access,
                         cufc_label label)
{
    const void *address = (const void *)word; // NOLINT(performance-no-int-to-ptr)
    const cufc_task *task = cufc_current_task;
    if (access <= CUFC_ACCESS_MOVES) {
        cufc_order_access(task, cell, word, mask, false, label);
        return;
    }
    bool follows_another = cell->written_at == task->moment && cell->writer != running.iteration;
    if (access == CUFC_ACCESS_CHANGES && running.watches.iterations && follows_another &&
        cell->written & mask && is_independent(cell->writer))
        cufc_report(CUFC_ITERATIONS_COLLIDE, address, label, cell->write_label);
    if (follows_another) // of neighbouring bytes, only the last iteration's are remembered
        cell->written = 0;
    if (access == CUFC_ACCESS_CHANGES)
        cufc_order_access(task, cell, word, mask, true, label);
    else
        cufc_record_access(task, cell, mask, true, label);
    cell->writer = running.iteration;
}

void cufc_check_access(const void *start, size_t bytes, cufc_access_kind access, unsigned rank,
                       const char *name, const char *site)
{
    const cufc_page *page = cufc_page_of((uintptr_t)start);
    const bool writes = access >= CUFC_ACCESS_ADDS;
    const bool is_recorded = page && page->traits & CUFC_PAGE_IS_GLOBAL &&
                             running.watches.streams && cufc_current_task &&
                             ((writes && running.watches.iterations) || cufc_is_ordered(page));
    if (!is_recorded && !(page && page->cells))
        return;
    const bool needs_value =
        running.watches.values && (access == CUFC_ACCESS_READS || access == CUFC_ACCESS_ADDS);
    CUFC_EACH_WORD(word, start, bytes)
    {
        cufc_cell *cell = cufc_cell_of(word);
        if (!is_recorded && !cell->invalid && !(cell->roles & CUFC_IN_SHARED))
            continue;
        unsigned mask = cufc_mask_in(word, start, bytes);
        cufc_label label = cufc_label_at_site(name, site);
        if (needs_value && cell->invalid & mask)
            cufc_report(cell->roles & CUFC_IN_SCRATCH ? CUFC_SCRATCH_IS_UNSET
                                                      : cufc_device_finding(cell),
                        start, label, cell->stale_label);
        if (writes && cell->invalid)
            cell->invalid &= (uint8_t)~mask;
        if (cell->roles & CUFC_IN_SCRATCH)
            continue;
        if (cell->roles & CUFC_IN_SHARED && running.watches.shared_memory)
            check_shared(cell, start, mask, access, rank, label);
        else if (is_recorded)
            check_global(cell, word, mask, access, label);
    }
}

// Under the lock, the second of two iterations that store one value finds that value there.
void cufc_check_store(void *start, const void *value, size_t bytes, unsigned rank, const char *name,
                      const char *site)
{
    cufc_page *page = cufc_page_of((uintptr_t)start);
    const bool locks = page && page->traits & CUFC_PAGE_IS_GLOBAL;
    while (locks && atomic_exchange_explicit(&page->is_locked, true, memory_order_acquire))
        sched_yield();
    bool changes = memcmp(start, value, bytes) != 0;
    cufc_check_access(start, bytes, changes ? CUFC_ACCESS_CHANGES : CUFC_ACCESS_REWRITES, rank,
                      name, site);
    memcpy(start, value, bytes);
    if (locks)
        atomic_store_explicit(&page->is_locked, false, memory_order_release);
}

void cufc_check_shared(const void *start, size_t bytes)
{
    if (!bytes || (cufc_cell_of((uintptr_t)start)->roles & CUFC_IN_SHARED &&
                   cufc_cell_of((uintptr_t)start + bytes - 1)->roles & CUFC_IN_SHARED &&
                   cufc_cell_of((uintptr_t)start + bytes / 2)->roles & CUFC_IN_SHARED))
        return;
    CUFC_EACH_WORD(word, start, bytes)
    cufc_cell_of(word)->roles |= CUFC_IN_SHARED;
}

void cufc_check_scratch_begins(const void *start, size_t bytes, const char *name, const char *site)
{
    bool is_unset = *name && running.watches.values;
    cufc_label label = cufc_label_at_site(name, site);
    CUFC_EACH_WORD(word, start, bytes)
    {
        cufc_cell *cell = cufc_cell_of(word);
        unsigned mask = cufc_mask_in(word, start, bytes);
        cell->roles |= CUFC_IN_SCRATCH;
        cell->invalid = (uint8_t)(is_unset ? cell->invalid | mask : cell->invalid & ~mask);
        cell->stale_label = label;
    }
}

// A word that is only partly the array's may hold a neighbour too.
void cufc_check_scratch_ends(const void *start, size_t bytes)
{
    CUFC_EACH_WORD(word, start, bytes)
    {
        cufc_cell *cell = cufc_cell_of(word);
        unsigned mask = cufc_mask_in(word, start, bytes);
        cell->invalid &= (uint8_t)~mask;
        if (mask == (1 << CUFC_WORD) - 1 || !cell->invalid)
            cell->roles &= (uint8_t)~CUFC_IN_SCRATCH;
    }
}

void cufc_check_lending(const void *start, size_t bytes)
{
    const cufc_cell *first = cufc_find_cell((uintptr_t)start);
    if (!first)
        return;
    if (!(first->roles & CUFC_IN_SCRATCH)) {
        if (bytes)
            cufc_make_valid(start, bytes);
        else if (cufc_page_of((uintptr_t)start)->traits & CUFC_PAGE_IS_DEVICE)
            cufc_check_unseen_writes(start);
        return;
    }
    cufc_label array = first->stale_label;
    CUFC_EACH_WORD(word, start, bytes ? bytes : SIZE_MAX / 2)
    {
        cufc_cell *cell = cufc_find_cell(word);
        if (!cell || !(cell->roles & CUFC_IN_SCRATCH) || cell->stale_label != array)
            return;
        cell->invalid = 0;
    }
}
