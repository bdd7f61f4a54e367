// The present table, as one array sorted by device and host address.
#include "offload/table.h"

#include "core/stop.h"
#include "interpose/allocator.h"
#include "memory/memory.h"
#include "offload/attach.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static cufc_acc_entry **entries;
static size_t count, capacity;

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

cufc_acc_entry *cufc_acc_find(cufc_acc_range range)
{
    if (!count)
        return NULL;
    int gpu = cufc_current_device(NULL);
    size_t at = position_after(gpu, range.start);
    bool overlaps = at < count && entries[at]->gpu == gpu &&
                    entries[at]->host.start < range.start + range.bytes;
    return overlaps ? entries[at] : NULL;
}

cufc_acc_entry *cufc_acc_find_section_of(const void *array)
{
    for (size_t i = 0; i < count; i++)
        if (entries[i]->array == array && entries[i]->gpu == cufc_current_device(NULL))
            return entries[i];
    return NULL;
}

cufc_acc_entry *cufc_acc_find_device(const void *device)
{
    for (size_t i = 0; i < count; i++)
        if ((uintptr_t)device - (uintptr_t)entries[i]->device < entries[i]->host.bytes)
            return entries[i];
    return NULL;
}

bool cufc_acc_covers(const cufc_acc_entry *entry, cufc_acc_range range)
{
    return entry->host.start <= range.start &&
           range.start + range.bytes <= entry->host.start + entry->host.bytes;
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

bool cufc_acc_interleaves(const cufc_acc_entry *entry, const cufc_section *section)
{
    return entry->strided.rank && !cufc_is_contiguous(section) &&
           !has_element_at(&entry->strided, section->base) &&
           !has_element_at(section, entry->strided.base);
}

char *cufc_acc_on_device(const cufc_acc_entry *entry, const void *host)
{
    return entry->device + ((const char *)host - entry->host.start);
}

static void make_room(const char *site)
{
    if (count < capacity)
        return;
    capacity = 2 * count + 16;
    cufc_acc_entry **larger = realloc(entries, capacity * sizeof(cufc_acc_entry *));
    if (!larger)
        cufc_stop(site, "out of host memory for the OpenACC present table");
    entries = larger;
}

cufc_acc_entry *cufc_acc_insert(const char *site, cufc_acc_range host, void *device)
{
    size_t mirror_bytes = host.bytes <= CUFC_ACC_MIRROR_BYTES ? host.bytes : 0;
    cufc_acc_entry *entry = cufc_host_buffer(site, sizeof *entry + mirror_bytes);
    *entry = (cufc_acc_entry){
        .host = host,
        .device = device ? device : cufc_allocate(site, CUFC_DEVICE, host.bytes),
        .gpu = cufc_current_device(site),
        .is_foreign = device,
        .is_exposed = device,
        .is_mirrored = mirror_bytes && !device,
    };
    // New memory is undefined, so it may as well count as holding the host's values.
    memcpy(entry->mirror, host.start, entry->is_mirrored ? mirror_bytes : 0);
    make_room(site);
    size_t at = position_after(entry->gpu, host.start);
    memmove(entries + at + 1, entries + at, (count++ - at) * sizeof(cufc_acc_entry *));
    entries[at] = entry;
    return entry;
}

void cufc_acc_remove(cufc_acc_entry *entry)
{
    cufc_acc_detach_all(entry);
    size_t at = position_after(entry->gpu, entry->host.start);
    memmove(entries + at, entries + at + 1, (--count - at) * sizeof(cufc_acc_entry *));
    if (entry->is_declared)
        atomic_fetch_sub(cufc_filter_slot(entry->host.start), 1);
    if (!entry->is_foreign)
        cufc_release(entry->device);
    free(entry);
}

void cufc_acc_expose(cufc_acc_entry *entry)
{
    entry->is_exposed = true;
    entry->is_mirrored = false;
}

static void forget_freed(void *address)
{
    cufc_acc_lock();
    for (size_t i = count; i-- > 0;)
        if (entries[i]->is_declared && entries[i]->host.start == address && !entries[i]->structured)
            cufc_acc_remove(entries[i]);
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
