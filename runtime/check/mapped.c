// Finds which copy of mapped data is stale by comparing each with what it was, round every launch
// that is given the data. So it sees changes that libraries make, and works beside a GPU. Stale
// bytes are marked in the shadow, and reported when they are read.
#include "check/mapped.h"

#include "check/host.h"
#include "check/names.h"
#include "check/queues.h"

#include <cufc/check.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// Part of a changed number may keep its bytes, so changes are judged for this many at a time.
enum { GRAIN = 8 };
enum { CHUNK = 1024, RECENT_ADDRESSES = 512, RECENT_SCALARS = 16 };

typedef struct {
    char *host, *device;
    size_t bytes;
    char *host_was, *device_was;
    cufc_label made;
    bool is_new; // nothing has written the device's copy, and no launch has been given it
    bool was_sent, has_stale_device;
    uint64_t visit;    // the last that compared it
    cufc_label writer; // the last launch of that visit which may write it, or 0
} Mapping;

// Data that the visit in hand may write.
typedef struct Result {
    const void *device;
    struct Result *next;
} Result;

static void *mappings;
static const char *lowest, *highest; // bounds of all the device's copies so far
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

// A visit is a launch, or all the launches of a region, between which no host code runs.
static _Atomic uint64_t visits;
static _Thread_local uint64_t region_visit;
static _Thread_local Result *results;

// Two rings: the addresses that launches may get, and those scalars that the region in hand assigns
// which are stale, or which a queue is to send back.
static _Thread_local struct {
    const void *address, *device;
} addresses[RECENT_ADDRESSES];
static _Thread_local struct {
    const void *host;
    size_t bytes;
    char value[2 * sizeof(double)];
    cufc_label cause;
    bool is_queued, is_reduced;
} suspects[RECENT_SCALARS];
static _Thread_local size_t address_count, suspect_count;

static int compare(const void *left, const void *right)
{
    const Mapping *a = left, *b = right;
    return a->device + a->bytes <= b->device ? -1 : b->device + b->bytes <= a->device;
}

static Mapping *find(const void *device)
{
    Mapping **node = tfind(&(Mapping){.device = (char *)device, .bytes = 1}, &mappings, compare);
    return node ? *node : NULL;
}

static cufc_label label_at(const char *site)
{
    return site ? cufc_label_at_site(NULL, cufc_intern(site, strlen(site))) : 0;
}

// The device's bytes, once all its work is done. On the CPU back end it is, and a wait would hide
// those that the program lacks.
static void fetch(char *to, const char *device, size_t bytes)
{
#ifdef CUFC_BACKEND_CPU
    cufc_cpu_open_device_memory();
    memcpy(to, device, bytes);
    cufc_cpu_close_device_memory();
#else
    if (cudaDeviceSynchronize() == cudaSuccess)
        cudaMemcpy(to, device, bytes, cudaMemcpyDefault);
#endif
}

// ---- Marks ----

void cufc_make_valid(const void *start, size_t bytes)
{
    CUFC_EACH_WORD(word, start, bytes)
    {
        cufc_cell *cell = cufc_find_cell(word);
        if (cell && cell->invalid)
            cell->invalid &= (uint8_t)~cufc_mask_in(word, start, bytes);
    }
}

static cufc_cell *make_stale(const char *byte, cufc_label cause)
{
    cufc_cell *cell = cufc_cell_of((uintptr_t)byte);
    cell->invalid |= 1 << (uintptr_t)byte % CUFC_WORD;
    cell->roles = 0;
    cell->stale_label = cause;
    return cell;
}

// NOLINTBEGIN(performance-no-int-to-ptr): the shadow is indexed by integers

static void remember_values(const char *byte)
{
    CUFC_EACH_WORD(word, (uintptr_t)byte / GRAIN * GRAIN, GRAIN)
    memcpy(&cufc_cell_of(word)->writer, (const void *)word, CUFC_WORD);
}

bool cufc_is_still_stale(uintptr_t word)
{
    bool is = true;
    CUFC_EACH_WORD(each, word / GRAIN * GRAIN, GRAIN)
    is &= memcmp(&cufc_cell_of(each)->writer, (const void *)each, CUFC_WORD) == 0;
    if (!is)
        cufc_make_valid((const char *)(word / GRAIN * GRAIN), GRAIN);
    return is;
}

// NOLINTEND(performance-no-int-to-ptr)

static const cufc_cell *first_invalid(const char *start, size_t bytes)
{
    CUFC_EACH_WORD(word, start, bytes)
    {
        const cufc_cell *cell = cufc_find_cell(word);
        if (cell && cell->invalid & cufc_mask_in(word, start, bytes))
            return cell;
    }
    return NULL;
}

// ---- Comparing ----

// `now` has the device's bytes from `first` on. `kernel` is the one that has just run, or 0. What
// else changes the device's copy is a transfer or a library's work, or puts device addresses into a
// structure: nothing is stale for that.
static void compare_grain(Mapping *mapping, const char *now, size_t first, size_t bytes,
                          cufc_label kernel)
{
    const char *host = mapping->host + first, *device = mapping->device + first;
    const char *host_was = mapping->host_was + first, *device_was = mapping->device_was + first;
    const bool device_changed = memcmp(now, device_was, bytes) != 0;
    const bool are_equal = memcmp(now, host, bytes) == 0;
    mapping->is_new &= !device_changed;
    if (mapping->has_stale_device && (device_changed || are_equal))
        cufc_make_valid(device, bytes);
    if (are_equal) {
        cufc_make_valid(host, bytes);
        return;
    }
    bool host_is_stale = false;
    for (size_t at = 0; at < bytes; at++) {
        if (now[at] == host[at]) {
            cufc_make_valid(host + at, 1);
        } else if (kernel && now[at] != device_was[at]) {
            const cufc_cell *far = cufc_find_cell((uintptr_t)(device + at));
            make_stale(host + at, far && far->write_label ? far->write_label : kernel);
            host_is_stale = true;
        } else if (!device_changed && host[at] != host_was[at]) {
            const cufc_cell *near = cufc_find_cell((uintptr_t)(host + at));
            make_stale(device + at, near && !near->invalid ? near->stale_label : 0);
            mapping->has_stale_device = true;
        }
    }
    if (host_is_stale)
        remember_values(host);
}

static void compare_range(Mapping *mapping, size_t start, size_t bytes, cufc_label kernel)
{
    static char *fetched;
    static size_t room;
    if (!fetched || bytes > room) {
        free(fetched);
        fetched = cufc_check_allocate(room = bytes);
    }
    fetch(fetched, mapping->device + start, bytes);
    for (size_t chunk = start, limit; chunk < start + bytes; chunk = limit) {
        const char *now = fetched + (chunk - start);
        size_t skew = (uintptr_t)(mapping->host + chunk) % GRAIN;
        limit = MIN(chunk + CHUNK - skew, start + bytes);
        if (memcmp(now, mapping->device_was + chunk, limit - chunk) == 0 &&
            memcmp(mapping->host + chunk, mapping->host_was + chunk, limit - chunk) == 0)
            continue;
        for (size_t first = chunk, end; first < limit; first = end, skew = 0) {
            end = MIN(first + GRAIN - skew, limit);
            compare_grain(mapping, now + (first - chunk), first, end - first, kernel);
        }
        memcpy(mapping->host_was + chunk, mapping->host + chunk, limit - chunk);
        memcpy(mapping->device_was + chunk, now, limit - chunk);
    }
}

// ---- The two copies ----

void cufc_check_mapping(const char *site, void *host, void *device, size_t bytes)
{
    if (!bytes || host == device)
        return;
    Mapping *mapping = cufc_check_allocate(sizeof *mapping + 2 * bytes);
    *mapping = (Mapping){
        host,          device, bytes, .host_was = (char *)(mapping + 1), .made = label_at(site),
        .is_new = true};
    mapping->device_was = mapping->host_was + bytes;
    memcpy(mapping->host_was, host, bytes);
    fetch(mapping->device_was, device, bytes);
    cufc_mark_pages(host, bytes, CUFC_PAGE_IS_MAPPED);
    cufc_forget_with_frame(host);
    cufc_check_unmapping(device);
    pthread_mutex_lock(&lock);
    lowest = lowest && lowest < mapping->device ? lowest : mapping->device;
    highest = MAX(highest, (const char *)mapping->device + bytes);
    tsearch(mapping, &mappings, compare);
    pthread_mutex_unlock(&lock); // NOLINT(clang-analyzer-unix.Malloc): the tree keeps it
}

static void forgive_device(Mapping *mapping)
{
    if (mapping->has_stale_device)
        cufc_make_valid(mapping->device, mapping->bytes);
    mapping->has_stale_device = mapping->is_new = false;
}

// The host's side stays stale, for whoever reads it later.
void cufc_check_unmapping(const void *device)
{
    pthread_mutex_lock(&lock);
    Mapping *mapping = find(device);
    if (mapping) {
        tdelete(mapping, &mappings, compare);
        forgive_device(mapping);
        free(mapping);
    }
    pthread_mutex_unlock(&lock);
}

void cufc_check_address(const void *device, const void *address)
{
    addresses[address_count % RECENT_ADDRESSES].address = address;
    addresses[address_count++ % RECENT_ADDRESSES].device = device;
}

void cufc_check_transfer(const void *device, size_t bytes)
{
    pthread_mutex_lock(&lock);
    Mapping *mapping = find(device);
    if (mapping) {
        size_t first = (size_t)((const char *)device - mapping->device);
        compare_range(mapping, first, MIN(bytes, mapping->bytes - first), 0);
        mapping->is_new = false;
        mapping->was_sent = true;
    }
    pthread_mutex_unlock(&lock);
}

void cufc_check_unseen_writes(const void *device)
{
    pthread_mutex_lock(&lock);
    Mapping *mapping = find(device);
    if (mapping)
        forgive_device(mapping);
    pthread_mutex_unlock(&lock);
}

// ---- Scalars, which travel by value ----

void cufc_check_scalar(const char *site, const void *device, size_t bytes, bool assigns)
{
    pthread_mutex_lock(&lock);
    Mapping *mapping = find(device);
    size_t first = mapping ? (size_t)((const char *)device - mapping->device) : 0;
    if (mapping)
        compare_range(mapping, first, bytes, 0);
    const cufc_cell *stale = mapping ? first_invalid(device, bytes) : NULL;
    if (stale && !assigns && !(stale->roles & CUFC_WAS_NEVER_SENT)) {
        cufc_report(CUFC_DEVICE_COPY_IS_STALE, mapping->host + first, label_at(site),
                    stale->stale_label);
    } else if (stale && assigns && bytes <= sizeof suspects->value) {
        size_t slot = suspect_count++ % RECENT_SCALARS;
        suspects[slot].host = mapping->host + first;
        suspects[slot].bytes = bytes;
        suspects[slot].cause = stale->stale_label;
        memcpy(suspects[slot].value, mapping->device_was + first, bytes);
    }
    pthread_mutex_unlock(&lock);
}

void cufc_check_queued_scalar(const void *host, size_t bytes)
{
    size_t slot = suspect_count++ % RECENT_SCALARS;
    suspects[slot].host = host;
    suspects[slot].bytes = bytes;
    suspects[slot].is_queued = true;
}

void cufc_check_reduction(const char *site, const char *name, const void *scalar)
{
    for (size_t slot = 0; slot < MIN(suspect_count, RECENT_SCALARS); slot++) {
        if (suspects[slot].host != scalar)
            continue;
        suspects[slot].is_reduced = true;
        if (suspects[slot].is_queued)
            cufc_name_memory(scalar, suspects[slot].bytes, name, strlen(name));
        else if (memcmp(suspects[slot].value, scalar, suspects[slot].bytes) == 0)
            cufc_report(CUFC_DEVICE_COPY_IS_STALE, scalar, cufc_label_at_site(name, site),
                        suspects[slot].cause);
    }
}

void cufc_check_end_of_region(const char *site, cudaStream_t stream)
{
    for (size_t slot = 0; slot < MIN(suspect_count, RECENT_SCALARS); slot++)
        if (suspects[slot].is_queued && suspects[slot].is_reduced)
            cufc_hold_back(site, suspects[slot].host, suspects[slot].bytes, stream);
    memset(suspects, 0, sizeof suspects);
    suspect_count = 0;
}

void cufc_check_scalar_restored(const char *site, const void *device, size_t bytes, bool assigned)
{
    pthread_mutex_lock(&lock);
    Mapping *mapping = find(device);
    size_t first = mapping ? (size_t)((const char *)device - mapping->device) : 0;
    for (size_t at = first; mapping && at < first + bytes; at++) {
        mapping->host_was[at] = mapping->host[at];
        if (assigned && mapping->host[at] != mapping->device_was[at]) {
            make_stale(mapping->host + at, label_at(site));
            remember_values(mapping->host + at);
        }
    }
    if (mapping && assigned)
        cufc_make_valid(device, bytes);
    pthread_mutex_unlock(&lock);
}

// ---- Launches ----

// A GPU's kernel is not watched, so it counts as reading all of an array of numbers that it reads
// at all. One that it also writes may be its own work space, unless the host has sent it.
static void judge_whole(Mapping *mapping, cufc_label label, cufc_use use)
{
#ifdef CUFC_BACKEND_CPU
    (void)mapping, (void)label, (void)use;
#else
    const cufc_cell *stale =
        mapping->has_stale_device ? first_invalid(mapping->device, mapping->bytes) : NULL;
    if (stale && use.is_read && !use.has_parts && (mapping->was_sent || !use.is_written))
        cufc_report(cufc_device_finding(stale), mapping->device, label, stale->stale_label);
    if (use.is_read || use.is_written)
        forgive_device(mapping);
#endif
}

// Where the host has other values than the device happens to hold, a kernel must not read first.
static void mark_as_never_sent(Mapping *mapping)
{
    for (size_t at = 0; at < mapping->bytes; at++)
        if (mapping->host[at] != mapping->device_was[at])
            make_stale(mapping->device + at, mapping->made)->roles = CUFC_WAS_NEVER_SENT;
    mapping->has_stale_device = true;
    mapping->is_new = false;
}

// Also prepares all that the pointers in its structures lead to.
static void prepare(Mapping *mapping, cufc_label label, cufc_use use, uint64_t visit)
{
    const bool is_first = mapping->visit != visit;
    mapping->visit = visit;
    if (is_first)
        compare_range(mapping, 0, mapping->bytes, 0);
    if (mapping->is_new)
        mark_as_never_sent(mapping);
    judge_whole(mapping, label, use);
    if (use.is_written && !mapping->writer) {
        Result *result = cufc_check_allocate(sizeof *result);
        *result = (Result){mapping->device, results};
        results = result;
    }
    mapping->writer = use.is_written ? label : mapping->writer;
    const char *pointer;
    for (size_t at = 0; is_first && use.has_parts && at + sizeof pointer <= mapping->bytes;
         at += sizeof pointer) {
        memcpy(&pointer, mapping->device_was + at, sizeof pointer);
        Mapping *target = pointer >= lowest && pointer < highest ? find(pointer) : NULL;
        if (target && target->visit != visit)
            prepare(target, label, (cufc_use){true, true, true}, visit);
    }
}

void cufc_check_argument(const char *site, const char *name, const void *address, cufc_use use)
{
    if (!cufc_name_of(address))
        cufc_name_memory(address, 1, name, strlen(name));
    for (size_t back = 1; back <= MIN(address_count, RECENT_ADDRESSES); back++)
        if (addresses[(address_count - back) % RECENT_ADDRESSES].address == address) {
            address = addresses[(address_count - back) % RECENT_ADDRESSES].device;
            break;
        }
    pthread_mutex_lock(&lock);
    Mapping *mapping = find(address);
    if (mapping && !cufc_name_of(mapping->host + mapping->bytes - 1))
        cufc_name_memory(mapping->host, mapping->bytes, name, strlen(name));
    if (mapping)
        prepare(mapping, cufc_label_at_site(name, site), use,
                region_visit ? region_visit : ++visits);
    pthread_mutex_unlock(&lock);
}

void cufc_check_results(void)
{
    if (region_visit)
        return;
    pthread_mutex_lock(&lock);
    for (Result *result; (result = results); free(result)) {
        results = result->next;
        Mapping *mapping = find(result->device);
        if (mapping) {
            compare_range(mapping, 0, mapping->bytes, mapping->writer);
            mapping->writer = 0;
        }
    }
    pthread_mutex_unlock(&lock);
}

void cufc_check_launching(bool is_launching)
{
    region_visit = is_launching ? ++visits : 0;
    cufc_check_results();
}
