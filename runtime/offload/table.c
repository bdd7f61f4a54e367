// The present table, as one array sorted by device and host address.
#include "offload/table.h"

#include "core/events.h"
#include "core/stop.h"
#include "interpose/allocator.h"
#include "memory/memory.h"
#include "offload/attach.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static cufc_acc_entry **entries;
static size_t count, capacity;
static cufc_acc_entry *all;

void cufc_acc_lock(void)
{
    pthread_mutex_lock(&lock);
}

void cufc_acc_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

cufc_acc_range cufc_acc_range_of(const cufc_section *section)
{
    cufc_acc_range range = {section->base, section->element.bytes};
    for (int d = 0; d < section->rank; d++) {
        int64_t reach = (section->extent[d] - 1) * section->stride[d];
        range.start += reach < 0 ? reach : 0;
        range.bytes += (size_t)llabs(reach);
    }
    return cufc_count(section) ? range : (cufc_acc_range){section->base, 0};
}

// The position of the first entry that ends after `address`.
static size_t position_after(int gpu, const char *address)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const cufc_acc_entry *entry = entries[middle];
        if (entry->gpu == gpu ? entry->host.start + entry->host.bytes <= address : entry->gpu < gpu)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool overlap(cufc_acc_range a, cufc_acc_range b)
{
    return a.start < b.start + b.bytes && b.start < a.start + a.bytes;
}

// Whether some element of the section starts at the address.
static bool has_element_at(const cufc_section *section, const char *address)
{
    int64_t offset = address - cufc_acc_range_of(section).start;
    for (int d = section->rank - 1; d >= 0 && offset > 0; d--) {
        int64_t stride = llabs(section->stride[d]), steps = stride ? offset / stride : 0;
        offset -= stride * (steps < section->extent[d] ? steps : section->extent[d] - 1);
    }
    return offset == 0;
}

static bool has_element_in(cufc_section section, cufc_acc_range range)
{
    if (!overlap(cufc_acc_range_of(&section), range))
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
        return has_element_in(entry->strided, cufc_acc_range_of(section));
    return has_element_at(&entry->strided, section->base) ||
           has_element_at(section, entry->strided.base);
}

static bool overlaps_at(size_t at, int gpu, cufc_acc_range range)
{
    return at < count && entries[at]->gpu == gpu &&
           entries[at]->host.start < range.start + range.bytes;
}

static cufc_acc_entry *find(cufc_acc_range range, const cufc_section *section)
{
    if (!count)
        return NULL;
    int gpu = cufc_current_device(NULL);
    for (size_t at = position_after(gpu, range.start); overlaps_at(at, gpu, range); at++) {
        cufc_acc_entry *entry = entries[at];
        bool has_no_gaps = !entry->strided.rank && cufc_acc_covers(entry, range);
        if (!entry->part_count && (has_no_gaps || holds_some(entry, section)))
            return entry;
        for (cufc_acc_entry *part = entry->part_count ? all : NULL; part; part = part->next)
            if (part->span == entry && holds_some(part, section))
                return part;
    }
    return NULL;
}

cufc_acc_entry *cufc_acc_find(cufc_acc_range range)
{
    cufc_section bytes = cufc_section_of_bytes(range.start, range.bytes);
    return find(range, &bytes);
}

cufc_acc_entry *cufc_acc_find_elements(const cufc_section *section)
{
    return find(cufc_acc_range_of(section), section);
}

cufc_acc_entry *cufc_acc_find_section_of(const void *array)
{
    cufc_acc_entry *each = all;
    while (each && (each->array != array || each->gpu != cufc_current_device(NULL)))
        each = each->next;
    return each;
}

cufc_acc_entry *cufc_acc_find_device(const void *device)
{
    cufc_acc_entry *each = all;
    while (each && (uintptr_t)device - (uintptr_t)each->device >= each->host.bytes)
        each = each->next;
    return each;
}

bool cufc_acc_covers(const cufc_acc_entry *entry, cufc_acc_range range)
{
    return entry->host.start <= range.start &&
           range.start + range.bytes <= entry->host.start + entry->host.bytes;
}

char *cufc_acc_on_device(const cufc_acc_entry *entry, const void *host)
{
    return entry->device + ((const char *)host - entry->host.start);
}

// Puts an entry, or none, in the place of `replaced` entries of the table.
static void splice(size_t at, size_t replaced, cufc_acc_entry *entry)
{
    if (count == capacity) {
        capacity = 2 * count + 16;
        entries = reallocarray(entries, capacity, sizeof(cufc_acc_entry *));
    }
    if (!entries)
        cufc_stop(NULL, "out of host memory for the OpenACC present table");
    size_t added = entry != NULL;
    memmove(entries + at + added, entries + at + replaced,
            (count - at - replaced) * sizeof(cufc_acc_entry *));
    count += added - replaced;
    if (entry)
        entries[at] = entry;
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
    span->part_count++;
}

// Replaces the entries that a new one is interleaved with by a span of them all. Their data moves
// unless the first has room for it.
static void interleave(const char *site, cufc_acc_entry *added, size_t first, size_t end)
{
    cufc_acc_range low = entries[first]->host, high = entries[end - 1]->host, new = added->host;
    char *start = new.start < low.start ? new.start : low.start;
    char *stop = new.start + new.bytes > high.start + high.bytes ? new.start + new.bytes
                                                                 : high.start + high.bytes;
    cufc_acc_entry *span = cufc_host_buffer(site, sizeof *span);
    *span = (cufc_acc_entry){.host = {start, (size_t)(stop - start)}, .gpu = added->gpu};
    bool moves = span->host.bytes > low.bytes;
    span->device =
        moves ? cufc_allocate(site, CUFC_DEVICE, span->host.bytes) : entries[first]->device;
    for (size_t at = first; at < end; at++) {
        cufc_acc_entry *old = entries[at];
        if (moves) {
            cufc_check(cudaDeviceSynchronize(), site, "earlier work");
            cufc_check(cudaMemcpy(cufc_acc_on_device(span, old->host.start), old->device,
                                  old->host.bytes, cudaMemcpyDefault),
                       site, "the copy");
            cufc_check(cudaStreamSynchronize(NULL), site, "the copy");
            cufc_release(old->device);
        }
        for (cufc_acc_entry *part = all; part; part = part->next)
            if (part == old || part->span == old)
                join(site, span, part);
        if (old->part_count)
            free(old);
    }
    join(site, span, added);
    splice(first, end - first, span);
}

cufc_acc_entry *cufc_acc_insert(const char *site, cufc_acc_range host, void *device)
{
    size_t mirror_bytes = host.bytes <= CUFC_ACC_MIRROR_BYTES ? host.bytes : 0;
    cufc_acc_entry *entry = cufc_host_buffer(site, sizeof *entry + mirror_bytes);
    *entry = (cufc_acc_entry){
        .host = host,
        .device = device,
        .gpu = cufc_current_device(site),
        .is_foreign = device,
        .is_exposed = device,
        .is_mirrored = mirror_bytes && !device,
    };
    // New memory is undefined, so it may as well count as holding the host's values.
    memcpy(entry->mirror, host.start, entry->is_mirrored ? mirror_bytes : 0);
    size_t first = position_after(entry->gpu, host.start), end = first;
    while (overlaps_at(end, entry->gpu, host))
        end++;
    if (end > first) {
        interleave(site, entry, first, end);
    } else {
        entry->device = device ? device : cufc_allocate(site, CUFC_DEVICE, host.bytes);
        splice(first, 0, entry);
    }
    DL_APPEND(all, entry);
    return entry;
}

void cufc_acc_remove(cufc_acc_entry *entry)
{
    cufc_acc_detach_all(entry);
    DL_DELETE(all, entry);
    if (entry->is_declared)
        atomic_fetch_sub(cufc_filter_slot(entry->host.start), 1);
    cufc_acc_entry *span = entry->span, *owner = span ? span : entry;
    if (!span || --span->part_count == 0) {
        splice(position_after(owner->gpu, owner->host.start), 1, NULL);
        if (!owner->is_foreign)
            cufc_release(owner->device);
        free(span);
    }
    free(entry);
}

// Data of `declare` gets a new copy when it is next used.
static void forget_device(void)
{
    cufc_acc_lock();
    for (cufc_acc_entry *each = all, *next; each; each = next) {
        next = each->next;
        if (each->gpu == cufc_current_device(NULL) && !each->structured)
            cufc_acc_remove(each);
    }
    cufc_acc_unlock();
}

CUFC_OBSERVE(CUFC_DEVICE_RESETS, forget_device);

void cufc_acc_expose(cufc_acc_entry *entry)
{
    entry->is_exposed = true;
    entry->is_mirrored = false;
}

static void forget_freed(void *address)
{
    cufc_acc_lock();
    for (cufc_acc_entry *each = all, *next; each; each = next) {
        next = each->next;
        if (each->is_declared && each->host.start == address && !each->structured)
            cufc_acc_remove(each);
    }
    cufc_acc_unlock();
}

void cufc_acc_keep(cufc_acc_entry *entry)
{
    if (entry->is_declared)
        return;
    entry->is_declared = true;
    cufc_free_observer = forget_freed;
    atomic_fetch_add(cufc_filter_slot(entry->host.start), 1);
}
