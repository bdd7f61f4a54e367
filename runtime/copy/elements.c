// Reads that are evenly spaced are fetched ahead, and a block is copied whole once its transfers
// have cost as much. Host code brackets the loops in which nothing else changes the device's data.
#include "copy/elements.h"

#include "copy/copy.h"
#include "copy/kernels.h"
#include "core/stop.h"
#include "core/streams.h"
#include "memory/constants.h"
#include "memory/memory.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

enum { BYTES_WORTH_A_TRANSFER = 1 << 17, MOST_AHEAD = 1 << 12 };

// A loop may be polling a flag that another stream sets, so no copy serves for ever.
enum { READS_BEYOND_SIZE = 1 << 16 };

// What the present loop has done with one block.
typedef struct visit {
    cufc_block block;
    char *whole;       // a copy of the block, or null
    char *ahead;       // a copy of `run`, or null
    cufc_section run;  // elements at the stride of the last misses
    const char *last;  // the element that was last missed
    ptrdiff_t stride;  // its distance from the one before
    size_t cost, uses; // of the transfers so far, in bytes; and of the copies
    char *marks;       // 1 for each byte of `whole` that the device has yet to get; or null
    size_t stores;
    size_t low, high; // the offsets between which those lie
    struct visit *next;
} visit;

static _Thread_local visit *visits;
static _Thread_local bool is_in_loop;

// The walk that an earlier loop began, which a time step is likely to take again.
static _Thread_local struct {
    const char *first;
    ptrdiff_t stride;
} latest_walk;

// Only the marked bytes are stored, since other threads and streams may be using the rest.
static void store_marked(const visit *found)
{
    const size_t bytes = found->high - found->low;
    cudaStream_t stream = cufc_default_stream();
    char *const place = found->block.address + found->low;
    char *sent = cufc_allocate_staging(NULL, CUFC_DEVICE, 2 * bytes);
    cufc_copy_bytes(NULL, sent, found->whole + found->low, bytes);
    cufc_copy_bytes(NULL, sent + bytes, found->marks + found->low, bytes);
    cufc_check(cufc_launch_merge((cufc_merge){place, sent, sent + bytes, (int64_t)bytes}, stream),
               NULL, "the copy");
    cufc_check(cudaStreamSynchronize(stream), NULL, "the copy");
    cufc_recycle(sent);
    cufc_constant_changed(place);
}

static void drop_copies(visit *found)
{
    if (found->marks)
        store_marked(found);
    free(found->marks);
    free(found->whole);
    free(found->ahead);
    found->marks = found->whole = found->ahead = NULL;
    found->last = NULL;
    found->stride = 0;
    found->cost = found->uses = found->stores = 0;
}

void cufc_begin_elements_(void)
{
    is_in_loop = true;
}

void cufc_end_elements_(void)
{
    is_in_loop = false;
    while (visits) {
        visit *done = visits;
        visits = done->next;
        drop_copies(done);
        free(done);
    }
}

static bool lies_in(const cufc_block *block, const char *element, size_t bytes)
{
    return element >= block->address && element + bytes <= block->address + block->bytes;
}

static visit *visit_to(const char *element, size_t bytes)
{
    visit *found = visits;
    while (found && !lies_in(&found->block, element, bytes))
        found = found->next;
    cufc_block block;
    if (!found && is_in_loop && cufc_find_block(element, &block) && block.space == CUFC_DEVICE &&
        lies_in(&block, element, bytes)) {
        found = cufc_host_buffer(NULL, sizeof *found);
        *found = (visit){.block = block};
        LL_PREPEND(visits, found);
    }
    return found;
}

static const char *copy_of(const visit *found, const char *element, size_t bytes)
{
    if (found->whole)
        return found->whole + (element - found->block.address);
    if (!found->ahead || found->run.element.bytes != bytes)
        return NULL;
    const ptrdiff_t distance = element - found->run.base, steps = distance / found->run.stride[0];
    return steps >= 0 && steps < found->run.extent[0] && distance == steps * found->run.stride[0]
               ? found->ahead + (size_t)steps * bytes
               : NULL;
}

static void fetch_run(visit *found, const char *first, size_t bytes, ptrdiff_t stride)
{
    const char *end = found->block.address + (stride > 0 ? found->block.bytes - bytes : 0);
    const int64_t left = (end - first) / stride + 1, count = left < MOST_AHEAD ? left : MOST_AHEAD;
    free(found->ahead);
    found->ahead = cufc_host_buffer(NULL, (size_t)count * bytes);
    found->run = (cufc_section){(char *)first, {CUFC_DERIVED, bytes}, 1, {count}, {stride}};
    const cufc_section packed = cufc_packed_like(&found->run, found->run.element, found->ahead);
    cufc_copy(NULL, &packed, &found->run);
    found->cost += BYTES_WORTH_A_TRANSFER;
    found->last = first + (count - 1) * stride;
}

// Counts a transfer, and returns whether there is a copy of the block.
static bool earn_whole(visit *found)
{
    found->cost += BYTES_WORTH_A_TRANSFER;
    if (!found->whole && found->cost >= found->block.bytes &&
        (found->whole = malloc(found->block.bytes)))
        cufc_copy_bytes(NULL, found->whole, found->block.address, found->block.bytes);
    return found->whole;
}

static void note_miss(visit *found, const char *element, size_t bytes)
{
    const ptrdiff_t stride = found->last                    ? element - found->last
                             : element == latest_walk.first ? latest_walk.stride
                                                            : 0;
    if (found->last && !found->stride) {
        latest_walk.first = found->last;
        latest_walk.stride = stride;
    }
    found->last = element;
    if (!earn_whole(found) && stride && (stride == found->stride || !found->stride))
        fetch_run(found, element, bytes, stride);
    found->stride = stride;
}

bool cufc_read_ahead(void *to, const char *from, size_t bytes)
{
    visit *found = visit_to(from, bytes);
    if (!found)
        return false;
    if (++found->uses > found->block.bytes + READS_BEYOND_SIZE)
        drop_copies(found);
    const char *copy = copy_of(found, from, bytes);
    if (!copy) {
        note_miss(found, from, bytes);
        copy = copy_of(found, from, bytes);
    }
    if (copy && bytes == sizeof(double)) // without a call
        memcpy(to, copy, sizeof(double));
    else if (copy)
        memcpy(to, copy, bytes);
    return copy;
}

bool cufc_store_behind(const char *element, const void *host, size_t bytes)
{
    enum { STORES_WORTH_A_MERGE = 8 };
    visit *found = visit_to(element, bytes);
    if (!found)
        return false;
    const cufc_block *block = &found->block;
    const size_t offset = (size_t)(element - block->address);
    free(found->ahead);
    found->ahead = NULL;
    if (!found->marks && ++found->stores >= STORES_WORTH_A_MERGE &&
        block->device == cufc_current_device(NULL) && !block->has_stream && earn_whole(found)) {
        found->marks = calloc(block->bytes, 1);
        found->low = found->high = offset;
    }
    if (found->whole)
        memcpy(found->whole + offset, host, bytes);
    if (!found->marks)
        return false;
    memset(found->marks + offset, 1, bytes);
    found->low = offset < found->low ? offset : found->low;
    found->high = offset + bytes > found->high ? offset + bytes : found->high;
    return true;
}

void cufc_settle_elements(void)
{
    for (visit *each = visits; each; each = each->next)
        if (each->stores)
            drop_copies(each);
}
