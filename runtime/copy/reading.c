// Reads that are evenly spaced are fetched ahead, and a block is copied whole once its transfers
// have cost as much. Host code brackets the loops in which it cannot change the device's data.
#include "copy/reading.h"

#include "copy/copy.h"
#include "memory/memory.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

enum { BYTES_WORTH_A_TRANSFER = 1 << 17, MOST_AHEAD = 1 << 12 };

// A loop may be polling a flag that another stream sets, so no copy serves for ever.
enum { READS_BEYOND_SIZE = 1 << 16 };

typedef struct reading {
    cufc_block block;
    char *whole;       // a copy of the block, or null
    char *ahead;       // a copy of `run`, or null
    cufc_section run;  // elements at the stride of the last misses
    const char *last;  // the element that was last missed
    ptrdiff_t stride;  // its distance from the one before
    size_t cost, uses; // of the transfers so far, in bytes; and of the copies
    struct reading *next;
} reading;

static _Thread_local reading *readings;
static _Thread_local bool is_reading;

static void drop_copies(reading *found)
{
    free(found->whole);
    free(found->ahead);
    *found = (reading){found->block, .next = found->next};
}

void cufc_begin_reading_(void)
{
    is_reading = true;
}

void cufc_end_reading_(void)
{
    is_reading = false;
    while (readings) {
        reading *done = readings;
        readings = done->next;
        drop_copies(done);
        free(done);
    }
}

static bool lies_in(const cufc_block *block, const char *element, size_t bytes)
{
    return element >= block->address && element + bytes <= block->address + block->bytes;
}

static reading *reading_of(const char *element, size_t bytes)
{
    reading *found = readings;
    while (found && !lies_in(&found->block, element, bytes))
        found = found->next;
    cufc_block block;
    if (!found && is_reading && cufc_find_block(element, &block) && block.space == CUFC_DEVICE &&
        lies_in(&block, element, bytes)) {
        found = cufc_host_buffer(NULL, sizeof *found);
        *found = (reading){.block = block};
        LL_PREPEND(readings, found);
    }
    return found;
}

static const char *copy_of(const reading *found, const char *element, size_t bytes)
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

static void fetch_run(reading *found, const char *first, size_t bytes, ptrdiff_t stride)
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

static void note_miss(reading *found, const char *element, size_t bytes)
{
    const ptrdiff_t stride = found->last ? element - found->last : 0;
    found->last = element;
    found->cost += BYTES_WORTH_A_TRANSFER;
    if (found->cost >= found->block.bytes && (found->whole = malloc(found->block.bytes)))
        cufc_copy_bytes(NULL, found->whole, found->block.address, found->block.bytes);
    else if (stride && (stride == found->stride || !found->stride))
        fetch_run(found, element, bytes, stride);
    found->stride = stride;
}

bool cufc_read_ahead(void *to, const char *from, size_t bytes)
{
    reading *found = reading_of(from, bytes);
    if (!found)
        return false;
    if (++found->uses > found->block.bytes + READS_BEYOND_SIZE)
        drop_copies(found);
    const char *copy = copy_of(found, from, bytes);
    if (!copy) {
        note_miss(found, from, bytes);
        copy = copy_of(found, from, bytes);
    }
    if (copy)
        memcpy(to, copy, bytes);
    return copy;
}
