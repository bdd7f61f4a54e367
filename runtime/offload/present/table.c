// The present table, as a set of ranges for each device.
#include "offload/present/table.h"

#include "check/mapped.h"
#include "check/names.h"
#include "copy/pinning.h"
#include "core/events.h"
#include "core/stop.h"
#include "interpose/allocator.h"
#include "memory/memory.h"
#include "offload/directives/region.h"
#include "offload/present/attach.h"

#include <cufc/offload_actions.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

enum { MOST_DEVICES = 64, MIRROR_BYTES = 32 << 10, STRUCTURE_MIRROR_BYTES = 1 << 20 };

typedef struct {
    void *by_host, *by_device, *by_array;
    cufc_acc_entry *all;
} table;

// Host memory that is present on every device.
typedef struct {
    cufc_range host;
    bool has_values, is_allocatable;
    char values[];
} declaration;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static table tables[MOST_DEVICES];
static void *declarations;
bool cufc_acc_is_unified;

void cufc_acc_lock(void)
{
    pthread_mutex_lock(&lock);
}

void cufc_acc_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static table *current_table(void)
{
    const cufc_acc_region *region = cufc_acc_current(); // asking CUDA would slow each launch
    const int gpu =
        region && region->is_compute && region->is_active ? region->gpu : cufc_current_device(NULL);
    if (gpu >= MOST_DEVICES)
        cufc_stop(NULL, "directives can use only the first %d devices", MOST_DEVICES);
    return &tables[gpu];
}

// ---- Searches ----

// Whether some element of the section starts at the address.
static bool has_element_at(const cufc_section *section, const char *address)
{
    int64_t offset = address - cufc_range_of(section).start;
    for (int d = section->rank - 1; d >= 0 && offset > 0; d--) {
        int64_t stride = llabs(section->stride[d]), steps = stride ? offset / stride : 0;
        offset -= stride * (steps < section->extent[d] ? steps : section->extent[d] - 1);
    }
    return offset == 0;
}

static bool has_element_in(cufc_section section, cufc_range range)
{
    if (!cufc_overlap(cufc_range_of(&section), range))
        return false;
    if (cufc_is_contiguous(&section))
        return true;
    cufc_section upper = cufc_split(&section);
    return has_element_in(section, range) || has_element_in(upper, range);
}

// Of two sections with gaps that share elements, one contains the other in a valid program.
static bool holds_some(const cufc_acc_entry *entry, const cufc_section *section)
{
    if (!entry->strided.rank)
        return has_element_in(*section, entry->host);
    if (cufc_is_contiguous(section))
        return has_element_in(entry->strided, cufc_range_of(section));
    return has_element_at(&entry->strided, section->base) ||
           has_element_at(section, entry->strided.base);
}

static cufc_acc_entry *make_declared_copy(const declaration *declared)
{
    cufc_acc_entry *entry = cufc_acc_insert(NULL, declared->host, NULL, !declared->is_allocatable);
    const char *values = declared->has_values ? declared->values : declared->host.start;
    entry->is_declared = true;
    entry->is_allocatable = declared->is_allocatable;
    memcpy(entry->mirror, values, entry->is_mirrored ? entry->host.bytes : 0);
    cufc_trace("%zu bytes of declared data go to the device", entry->host.bytes);
    cufc_check(cudaMemcpy(entry->device, values, entry->host.bytes, cudaMemcpyHostToDevice), NULL,
               "copying declared data");
    cufc_check(cudaStreamSynchronize(NULL), NULL, "copying declared data");
    if (cufc_is_checking)
        cufc_check_transfer(entry->device, entry->host.bytes);
    return entry;
}

static cufc_acc_entry *find(cufc_range range, const cufc_section *section)
{
    void *const *entries = &current_table()->by_host;
    CUFC_EACH_OVERLAPPING(cufc_acc_entry, entry, entries, range)
    {
        bool has_no_gaps = !entry->strided.rank && cufc_acc_covers(entry, range);
        if (!entry->parts && (has_no_gaps || holds_some(entry, section)))
            return entry;
        for (cufc_acc_entry *part = entry->parts; part; part = part->next_part)
            if (holds_some(part, section))
                return part;
    }
    const declaration *declared = cufc_ranges_first(&declarations, range.start, cufc_end_of(range));
    return declared && !cufc_acc_is_unified &&
                   !cufc_ranges_first(entries, declared->host.start, cufc_end_of(declared->host))
               ? make_declared_copy(declared)
               : NULL;
}

cufc_acc_entry *cufc_acc_find(cufc_range range)
{
    cufc_section bytes = cufc_section_of_bytes(range.start, range.bytes);
    return find(range, &bytes);
}

cufc_acc_entry *cufc_acc_find_elements(const cufc_section *section)
{
    return find(cufc_range_of(section), section);
}

// An entry without bytes stands for any that has its array.
static int compare_arrays(const void *left, const void *right)
{
    const cufc_acc_entry *a = left, *b = right;
    if (a->array != b->array)
        return (uintptr_t)a->array < (uintptr_t)b->array ? -1 : 1;
    return !a->host.bytes || a == b ? 0 : (uintptr_t)a < (uintptr_t)b ? -1 : 1;
}

cufc_acc_entry *cufc_acc_find_section_of(const void *array)
{
    cufc_acc_entry *const *node =
        tfind(&(cufc_acc_entry){.array = array}, &current_table()->by_array, compare_arrays);
    return node ? *node : NULL;
}

cufc_acc_entry *cufc_acc_find_target(const void *pointer)
{
    cufc_acc_entry *entry = pointer ? cufc_acc_find((cufc_range){(char *)pointer, 1}) : NULL;
    return entry || !pointer ? entry : cufc_acc_find_section_of(pointer);
}

cufc_acc_entry *cufc_acc_find_device(const void *device)
{
    char *found = cufc_ranges_first(&current_table()->by_device, device, (const char *)device + 1);
    return found ? (cufc_acc_entry *)(found - offsetof(cufc_acc_entry, on_device)) : NULL;
}

cufc_acc_entry *cufc_acc_entries(void)
{
    return current_table()->all;
}

bool cufc_acc_has_entries(int gpu)
{
    return gpu < MOST_DEVICES && tables[gpu].all;
}

bool cufc_acc_covers(const cufc_acc_entry *entry, cufc_range range)
{
    return cufc_acc_contains(entry->host, range);
}

char *cufc_acc_on_device(const cufc_acc_entry *entry, const void *host)
{
    char *address = entry->device + ((const char *)host - entry->host.start);
    if (cufc_is_checking)
        cufc_check_address(entry->device, address);
    return address;
}

// ---- Changes ----

static void add_owner(const char *site, cufc_acc_entry *owner)
{
    if (cufc_is_checking && !owner->is_foreign && !owner->parts)
        cufc_check_mapping(site, owner->host.start, owner->device, owner->host.bytes);
    owner->on_device = (cufc_range){owner->device, owner->host.bytes};
    cufc_ranges_add(&tables[owner->gpu].by_host, &owner->host);
    cufc_ranges_add(&tables[owner->gpu].by_device, &owner->on_device);
}

static void remove_owner(const cufc_acc_entry *owner)
{
    if (cufc_is_checking)
        cufc_check_unmapping(owner->device);
    cufc_ranges_remove(&tables[owner->gpu].by_host, &owner->host);
    cufc_ranges_remove(&tables[owner->gpu].by_device, &owner->on_device);
}

static void join(const char *site, cufc_acc_entry *span, cufc_acc_entry *part)
{
    char *device = cufc_acc_on_device(span, part->host.start);
    if (part->is_exposed && (part->is_foreign || device != part->device))
        cufc_stop(site, "a section is interleaved with data whose device address is in use; name "
                        "one that spans both");
    part->device = device;
    part->span = span;
    part->is_mirrored = false;
    DL_APPEND2(span->parts, part, prev_part, next_part);
}

// Replaces the entries that a new one is interleaved with by a span of them all. Their data moves
// unless the first has room for it.
static void interleave(const char *site, cufc_acc_entry *added, cufc_acc_entry *first)
{
    void *const *entries = &tables[added->gpu].by_host;
    char *start = added->host.start < first->host.start ? added->host.start : first->host.start;
    char *end = cufc_end_of(added->host);
    const char *last = end - 1;
    const cufc_acc_entry *high = cufc_ranges_first(entries, last, end);
    end = high ? cufc_end_of(high->host) : end;
    if (first->parts && cufc_acc_covers(first, added->host)) {
        join(site, first, added);
        return;
    }
    cufc_acc_entry *span = cufc_host_buffer(site, sizeof *span);
    *span = (cufc_acc_entry){.host = {start, (size_t)(end - start)}, .gpu = added->gpu};
    bool moves = span->host.bytes > first->host.bytes;
    span->device = moves ? cufc_allocate(site, CUFC_DEVICE, span->host.bytes) : first->device;
    for (cufc_acc_entry *old; (old = cufc_ranges_first(entries, start, end));) {
        remove_owner(old);
        if (moves) {
            cufc_check(cudaDeviceSynchronize(), site, "earlier work");
            cufc_check(cudaMemcpy(cufc_acc_on_device(span, old->host.start), old->device,
                                  old->host.bytes, cudaMemcpyDefault),
                       site, "the copy");
            cufc_check(cudaStreamSynchronize(NULL), site, "the copy");
            cufc_release(old->device);
        }
        for (cufc_acc_entry *part = old->parts, *next; part; part = next) {
            next = part->next_part;
            join(site, span, part);
        }
        if (old->parts)
            free(old);
        else
            join(site, span, old);
    }
    join(site, span, added);
    add_owner(site, span);
}

cufc_acc_entry *cufc_acc_insert(const char *site, cufc_range host, void *device, bool is_structure)
{
    table *own = current_table();
    size_t mirror_bytes =
        host.bytes <= (is_structure ? STRUCTURE_MIRROR_BYTES : MIRROR_BYTES) ? host.bytes : 0;
    cufc_acc_entry *entry = cufc_host_buffer(site, sizeof *entry + mirror_bytes);
    *entry = (cufc_acc_entry){
        .host = host,
        .device = device,
        .gpu = (int)(own - tables),
        .is_foreign = device,
        .is_exposed = device,
        .has_mirror = mirror_bytes,
        .is_mirrored = mirror_bytes && !device,
    };
    int gpu;
    if (device && cufc_space_of(site, device, &gpu) != CUFC_DEVICE)
        cufc_note_host_alias();
    // New memory is undefined, so it may as well count as holding the host's values.
    memcpy(entry->mirror, host.start, entry->is_mirrored ? mirror_bytes : 0);
    cufc_acc_entry *first = cufc_ranges_first(&own->by_host, host.start, cufc_end_of(host));
    if (first) {
        interleave(site, entry, first);
    } else {
        entry->device = device ? device : cufc_acc_allocate(site, host.bytes);
        if (!device) // the memory may have been a device array's
            cufc_name_memory(entry->device, host.bytes, "", 0);
        add_owner(site, entry);
    }
    DL_APPEND(own->all, entry);
    return entry;
}

void cufc_acc_set_array(cufc_acc_entry *entry, const void *array)
{
    if (entry->array || !array)
        return;
    entry->array = array;
    if (!tsearch(entry, &tables[entry->gpu].by_array, compare_arrays))
        cufc_stop(NULL, "out of host memory for the present table");
}

void cufc_acc_remove(cufc_acc_entry *entry)
{
    table *own = &tables[entry->gpu];
    cufc_unpin(entry->host.start);
    cufc_acc_detach_all(entry);
    DL_DELETE(own->all, entry);
    if (entry->watched)
        atomic_fetch_sub(cufc_filter_slot(entry->watched), 1);
    if (entry->array)
        tdelete(entry, &own->by_array, compare_arrays);
    cufc_acc_entry *span = entry->span, *owner = span ? span : entry;
    if (span)
        DL_DELETE2(span->parts, entry, prev_part, next_part);
    if (!owner->parts) {
        remove_owner(owner);
        if (!owner->is_foreign)
            cufc_acc_deallocate(owner->device);
        free(span);
    }
    free(entry);
}

void cufc_acc_empty_table(void)
{
    cufc_acc_lock();
    for (cufc_acc_entry *each = cufc_acc_entries(), *next; each; each = next) {
        next = each->next;
        each->dynamic = 0;
        if (!each->structured)
            cufc_acc_remove(each);
    }
    cufc_acc_unlock();
}

CUFC_OBSERVE(CUFC_DEVICE_RESETS, cufc_acc_empty_table);

void cufc_acc_expose(cufc_acc_entry *entry)
{
    if (cufc_is_checking)
        cufc_check_unseen_writes(entry->device);
    entry->is_exposed = true;
    entry->is_mirrored = false;
}

// ---- Memory that the host frees ----

static cufc_acc_entry *entry_watching(const table *own, const char *address)
{
    cufc_acc_entry *const *node =
        tfind(&(cufc_acc_entry){.array = address}, &own->by_array, compare_arrays);
    cufc_acc_entry *entry = node ? *node : cufc_ranges_first(&own->by_host, address, address + 1);
    entry = entry && entry->parts ? entry->parts : entry;
    return entry && entry->watched == address && !entry->structured ? entry : NULL;
}

static void forget_freed(void *address)
{
    const char *start = address;
    cufc_acc_lock();
    declaration *declared = cufc_ranges_first(&declarations, start, start + 1);
    if (declared && declared->host.start == start) {
        for (const table *each = tables; each < tables + MOST_DEVICES; each++) {
            cufc_acc_entry *entry = cufc_ranges_first(&each->by_host, start, start + 1);
            if (!entry || entry->parts)
                continue;
            entry->is_declared = false;
            if (!entry->structured)
                cufc_acc_remove(entry);
        }
        cufc_ranges_remove(&declarations, &declared->host);
        atomic_fetch_sub(cufc_filter_slot(start), 1);
        free(declared);
    }
    for (const table *each = tables; each < tables + MOST_DEVICES; each++)
        for (cufc_acc_entry *entry; each->all && (entry = entry_watching(each, start));)
            cufc_acc_remove(entry);
    cufc_acc_unlock();
}

void cufc_acc_note_local_(cufc_range *range, const cufc_descriptor *data)
{
    const cufc_section section = cufc_section_of(data);
    *range = cufc_range_of(&section);
}

void cufc_acc_forget_local_(const cufc_range *range)
{
    cufc_acc_lock();
    for (const table *each = tables; each < tables + MOST_DEVICES && range->bytes; each++)
        while (each->all) {
            cufc_acc_entry *entry =
                cufc_ranges_first(&each->by_host, range->start, cufc_end_of(*range));
            entry = entry && entry->parts ? entry->parts : entry;
            if (!entry || entry->structured)
                break;
            cufc_acc_remove(entry);
        }
    cufc_acc_unlock();
}

void cufc_acc_watch(cufc_acc_entry *entry)
{
    if (entry->watched || entry->is_declared)
        return;
    entry->watched = entry->array ? entry->array : entry->host.start;
    cufc_free_observer = forget_freed;
    atomic_fetch_add(cufc_filter_slot(entry->watched), 1);
}

void cufc_acc_declare(cufc_range host, int actions)
{
    const bool keeps_values = actions & CUFC_ACC_IN;
    if (!host.bytes || cufc_ranges_first(&declarations, host.start, cufc_end_of(host)))
        return;
    const size_t kept = keeps_values ? host.bytes : 0;
    declaration *declared = cufc_host_buffer(NULL, sizeof *declared + kept);
    *declared = (declaration){host, keeps_values, actions & CUFC_ACC_OPTIONAL};
    memcpy(declared->values, host.start, kept);
    cufc_ranges_add(&declarations, &declared->host);
    cufc_free_observer = forget_freed;
    atomic_fetch_add(cufc_filter_slot(host.start), 1);
    for (const table *each = tables; each < tables + MOST_DEVICES; each++) {
        CUFC_EACH_OVERLAPPING(cufc_acc_entry, entry, &each->by_host, host)
        entry->is_declared = cufc_acc_covers(entry, host);
    }
}
