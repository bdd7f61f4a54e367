// Learns a datatype's layout by experiment, which serves every constructor alike: MPI_Unpack marks
// the bytes that it covers, and MPI_Pack of their offsets, a byte at a time, gives their order.
#include "mpi/layout.h"

#include "copy/copy.h"
#include "core/stop.h"
#include "memory/memory.h"
#include "mpi/call.h"
#include "mpi/library.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>

typedef struct known_layout {
    cufc_mpi_layout layout;
    int type, device;
    cufc_mpi_shape shape;
    int users; // the datatype itself, and unfinished messages
    struct known_layout *next;
} known_layout;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static known_layout *known;

cufc_mpi_shape cufc_mpi_shape_of(int type)
{
    int error = 0;
    intptr_t lower = 0, extent = 0, first = 0, reach = 0;
    int64_t bytes = 0;
    cufc_mpi()->type_size_x(&type, &bytes, &error);
    cufc_mpi()->type_get_extent(&type, &lower, &extent, &error);
    cufc_mpi()->type_get_true_extent(&type, &first, &reach, &error);
    return (cufc_mpi_shape){bytes, extent, first, reach};
}

typedef struct {
    int type, bytes;
    cufc_mpi_shape shape;
    unsigned char *spread, *packed; // an element; only the pages that it covers are ever written
    int64_t *covered, covered_count;
} experiment;

static void find_covered(experiment *e)
{
    const int one = 1;
    int position = 0, error = 0;
    memset(e->packed, 1, (size_t)e->bytes);
    cufc_mpi()->unpack(e->packed, &e->bytes, &position, e->spread - e->shape.first, &one, &e->type,
                       &cufc_mpi()->self, &error);
    const unsigned char *end = e->spread + e->shape.reach;
    for (const unsigned char *at = e->spread; (at = memchr(at, 1, (size_t)(end - at))); at++)
        e->covered[e->covered_count++] = at - e->spread;
}

static void add_offset_digit(const experiment *e, int shift, int64_t *offsets)
{
    const int one = 1;
    int position = 0, error = 0;
    for (int64_t i = 0; i < e->covered_count; i++)
        e->spread[e->covered[i]] = (unsigned char)(e->covered[i] >> shift);
    cufc_mpi()->pack(e->spread - e->shape.first, &one, &e->type, e->packed, &e->bytes, &position,
                     &cufc_mpi()->self, &error);
    for (int i = 0; i < e->bytes; i++)
        offsets[i] += (int64_t)e->packed[i] << shift;
}

// The offset of each packed byte.
static int64_t *trace_bytes(const char *site, int type, cufc_mpi_shape shape)
{
    const int64_t furthest = (int64_t)1 << 37; // beyond this, the parts are in different arrays
    experiment e = {type, (int)shape.bytes, shape, NULL, NULL, NULL, 0};
    if (shape.bytes <= INT_MAX && shape.reach <= furthest)
        e.spread = calloc((size_t)shape.reach, 1);
    if (!e.spread)
        cufc_stop(site, "device data cannot be staged with a datatype that spans %lld bytes",
                  (long long)shape.reach);
    e.packed = cufc_host_buffer(site, (size_t)e.bytes);
    e.covered = cufc_host_buffer(site, (size_t)e.bytes * sizeof *e.covered);
    int64_t *offsets = cufc_host_buffer(site, (size_t)e.bytes * sizeof *offsets);
    for (int i = 0; i < e.bytes; i++)
        offsets[i] = shape.first;
    find_covered(&e);
    for (int shift = 0; (shape.reach - 1) >> shift; shift += CHAR_BIT)
        add_offset_digit(&e, shift, offsets);
    free(e.spread);
    free(e.packed);
    free(e.covered);
    return offsets;
}

// The widest aligned unit that no break in the offsets divides.
static int64_t widest_unit(const int64_t *offsets, cufc_mpi_shape shape)
{
    int64_t bits = (int64_t)sizeof(int64_t) | shape.bytes | shape.extent;
    for (int64_t i = 0; i < shape.bytes; i++)
        if (i == 0 || offsets[i] != offsets[i - 1] + 1)
            bits |= i | offsets[i];
    return bits & -bits;
}

static cufc_mpi_layout learn(const char *site, int type, cufc_mpi_shape shape)
{
    int64_t *offsets = trace_bytes(site, type, shape);
    cufc_mpi_layout layout = {.unit_bytes = widest_unit(offsets, shape), .extent = shape.extent};
    layout.unit_count = shape.bytes / layout.unit_bytes;
    for (int64_t i = 0; i < layout.unit_count; i++)
        offsets[i] = offsets[i * layout.unit_bytes];
    size_t table_bytes = (size_t)layout.unit_count * sizeof *offsets;
    layout.offsets = cufc_allocate(site, CUFC_DEVICE, table_bytes);
    cufc_check(cudaMemcpy(layout.offsets, offsets, table_bytes, cudaMemcpyDefault), site,
               "staging");
    cufc_check(cudaStreamSynchronize(NULL), site, "staging");
    free(offsets);
    int bytes = (int)shape.bytes, error = 0;
    cufc_mpi()->type_contiguous(&bytes, &cufc_mpi()->byte_type, &layout.packed_type, &error);
    cufc_mpi()->type_commit(&layout.packed_type, &error);
    return layout;
}

const cufc_mpi_layout *cufc_mpi_take_layout(const char *site, int type, cufc_mpi_shape shape)
{
    int device = cufc_current_device(site);
    pthread_mutex_lock(&lock);
    known_layout *found = known;
    while (found && (found->type != type || found->device != device ||
                     memcmp(&found->shape, &shape, sizeof shape) != 0))
        found = found->next;
    if (!found) {
        found = cufc_host_buffer(site, sizeof *found);
        *found = (known_layout){learn(site, type, shape), type, device, shape, 1, known};
        known = found;
    }
    found->users++;
    pthread_mutex_unlock(&lock);
    return &found->layout;
}

static void drop(known_layout *dropped)
{
    if (--dropped->users > 0)
        return;
    int error = 0;
    cufc_mpi()->type_free(&dropped->layout.packed_type, &error);
    cufc_recycle(dropped->layout.offsets);
    free(dropped);
}

void cufc_mpi_drop_layout(const cufc_mpi_layout *layout)
{
    pthread_mutex_lock(&lock);
    drop((known_layout *)layout);
    pthread_mutex_unlock(&lock);
}

// The library may give the handle to another datatype.
void cufc_mpi_free_type(cufc_mpi_call *call)
{
    int type = *(const int *)call->arguments[0];
    pthread_mutex_lock(&lock);
    for (known_layout **link = &known; *link;) {
        known_layout *each = *link;
        if (each->type == type) {
            *link = each->next;
            drop(each);
        } else {
            link = &each->next;
        }
    }
    pthread_mutex_unlock(&lock);
    cufc_mpi_forward(call);
}
