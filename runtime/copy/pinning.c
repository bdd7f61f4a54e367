// The arrays that are candidates for page-locking, and those that are locked.
#include "copy/pinning.h"

#include "copy/queued.h"
#include "core/events.h"
#include "core/stop.h"
#include "memory/memory.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>
#include <utlist.h>

// An array is locked once it has been copied twice over, unless much of the host's memory is.
enum { COPIES_TO_EARN = 2, SMALLEST_PINNED = 1 << 15, HOST_SHARE = 8 };

typedef struct candidate {
    char *start;
    size_t bytes, moved;
    bool is_pinned, is_settled; // whether it is to be locked
    bool is_staged_for_reads;
    struct candidate *prev, *next;
} candidate;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static candidate *candidates;
static atomic_int candidate_count;
static size_t pinned_bytes;

// Takes the lock, unless it returns null.
static candidate *locked_holder(const void *address)
{
    if (!candidate_count)
        return NULL;
    pthread_mutex_lock(&lock);
    candidate *found = candidates;
    while (found && (uintptr_t)address - (uintptr_t)found->start >= found->bytes)
        found = found->next;
    if (!found)
        pthread_mutex_unlock(&lock);
    return found;
}

static void make_pageable(candidate *array)
{
    if (array->is_pinned) {
        cufc_await_queued_writes(NULL, array->start, array->bytes);
        cufc_await_queued_reads(NULL, array->start, array->bytes, NULL);
        cudaHostUnregister(array->start);
        pinned_bytes -= array->bytes;
    }
    array->is_pinned = false;
    array->is_settled = true;
}

static void pin(candidate *array)
{
    const size_t most =
        (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE) / HOST_SHARE;
    int device = 0;
    array->is_settled = true;
    if (pinned_bytes + array->bytes > most ||
        cufc_space_of(NULL, array->start, &device) != CUFC_HOST)
        return;
    char *const after = array->start + array->bytes;
    const cufc_space neighbour = cufc_space_of(NULL, after, &device);
    if (cudaHostRegister(array->start, array->bytes, cudaHostRegisterPortable) != cudaSuccess) {
        cudaGetLastError();
        return;
    }
    array->is_pinned = true;
    pinned_bytes += array->bytes;
    if (cufc_space_of(NULL, after, &device) != neighbour) // this driver goes by whole pages
        make_pageable(array);
    else
        cufc_trace("%zu bytes of host memory are page-locked for queued copies", array->bytes);
}

void cufc_offer_for_pinning(char *array, size_t bytes, size_t moved)
{
    if (bytes < SMALLEST_PINNED)
        return;
    candidate *found = locked_holder(array);
    if (!found) {
        found = cufc_host_buffer(NULL, sizeof *found);
        *found = (candidate){.start = array, .bytes = bytes};
        pthread_mutex_lock(&lock);
        DL_APPEND(candidates, found);
        candidate_count++;
        ++*cufc_filter_slot(array);
    }
    if (!found->is_settled && found->moved >= COPIES_TO_EARN * found->bytes)
        pin(found);
    found->moved += moved;
    pthread_mutex_unlock(&lock);
}

static void forget(candidate *array)
{
    make_pageable(array);
    DL_DELETE(candidates, array);
    candidate_count--;
    --*cufc_filter_slot(array->start);
    free(array);
}

void cufc_unpin(const void *address)
{
    candidate *found = locked_holder(address);
    if (!found)
        return;
    forget(found);
    pthread_mutex_unlock(&lock);
}

static void unpin_all(void)
{
    pthread_mutex_lock(&lock);
    while (candidates)
        forget(candidates);
    pthread_mutex_unlock(&lock);
}

CUFC_OBSERVE(CUFC_DEVICE_RESETS, unpin_all);

void cufc_leave_pageable(const void *address)
{
    candidate *found = locked_holder(address);
    if (!found)
        return;
    make_pageable(found);
    pthread_mutex_unlock(&lock);
}

void cufc_prepare_pinned_copy(const cufc_section *host)
{
    candidate *found = locked_holder(host->base);
    if (!found)
        return;
    if (cufc_end_of(cufc_range_of(host)) > found->start + found->bytes)
        make_pageable(found);
    pthread_mutex_unlock(&lock);
}

void cufc_stage_reads(const void *address)
{
    candidate *found = locked_holder(address);
    if (!found)
        return;
    found->is_staged_for_reads = true;
    pthread_mutex_unlock(&lock);
}

cufc_pinning cufc_pinning_of(const void *address)
{
    const candidate *found = locked_holder(address);
    if (!found)
        return CUFC_PAGEABLE;
    const cufc_pinning pinning = !found->is_pinned            ? CUFC_PAGEABLE
                                 : found->is_staged_for_reads ? CUFC_PINNED_FOR_WRITES
                                                              : CUFC_PINNED_BOTH_WAYS;
    pthread_mutex_unlock(&lock);
    return pinning;
}
