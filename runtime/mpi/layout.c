// Keeps each datatype's runs as an attribute of it, so that they go when it does, whoever frees it.
#include "mpi/layout.h"

#include "core/events.h"
#include "core/stop.h"
#include "memory/memory.h"
#include "mpi/library.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct cufc_mpi_layout {
    cufc_mpi_type type;
    cufc_mpi_runs runs;
    int64_t alignment_bits;
    char *on_device; // an address that a datatype of addresses holds
    bool has_host_part;
    atomic_int users;    // the datatype itself, and unfinished messages
    cufc_mpi_run *table; // the runs on one device, or null
    int table_device, table_resets;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int keys[2]; // by whether the datatype holds addresses
static atomic_int resets;

static void count_reset(void)
{
    resets++;
}

CUFC_OBSERVE(CUFC_DEVICE_RESETS, count_reset);

static void drop(cufc_mpi_layout *layout)
{
    if (!layout || --layout->users > 0)
        return;
    if (layout->type.layout)
        CUFC_MPI(type_free, &layout->type.packed_type);
    cufc_recycle(layout->table);
    free(layout->runs.items);
    free(layout);
}

static void forget(const int *handle, const int *key, const intptr_t *value, const intptr_t *state,
                   int *error)
{
    (void)handle, (void)key, (void)state;
    drop((cufc_mpi_layout *)*value);
    *error = 0;
}

static void make_keys(void)
{
    for (int i = 0; i < 2; i++)
        CUFC_MPI(type_create_keyval, cufc_mpi_copy_no_attribute, forget, &keys[i], &(intptr_t){0});
}

// Each block of a datatype that holds addresses may lie on either side.
static void locate_blocks(cufc_mpi_layout *layout)
{
    cufc_mpi_runs all = layout->runs;
    layout->runs = (cufc_mpi_runs){0};
    for (const cufc_mpi_run *run = all.items; run < all.items + all.count; run++)
        for (int64_t i = 0; i < run->count; i++) {
            cufc_mpi_run block = {
                .offset = run->offset + i * run->stride, .bytes = run->bytes, .count = 1};
            block.is_on_host = !cufc_is_device_memory((char *)block.offset);
            layout->has_host_part |= block.is_on_host;
            layout->on_device = block.is_on_host ? layout->on_device : (char *)block.offset;
            cufc_mpi_add_run(&layout->runs, block);
        }
    free(all.items);
}

static cufc_mpi_layout *learn(const char *site, int handle, bool holds_addresses)
{
    cufc_mpi_layout *layout = cufc_host_buffer(site, sizeof *layout);
    *layout = (cufc_mpi_layout){.type.shape = cufc_mpi_shape_of(handle), .users = 1};
    cufc_mpi_shape shape = layout->type.shape;
    int packed_type = 0;
    layout->runs = cufc_mpi_decode(site, handle, &packed_type);
    if (holds_addresses)
        locate_blocks(layout);
    const cufc_mpi_run *runs = layout->runs.items;
    bool is_plain = !runs || (runs->bytes == shape.bytes && shape.extent == shape.bytes);
    if (is_plain) {
        CUFC_MPI(type_free, &packed_type);
        return layout;
    }
    CUFC_MPI(type_commit, &packed_type);
    layout->type.layout = layout;
    layout->type.packed_type = packed_type;
    layout->alignment_bits = shape.extent;
    for (int64_t i = 0; i < layout->runs.count; i++)
        layout->alignment_bits |=
            runs[i].offset | runs[i].bytes | (runs[i].count > 1 ? runs[i].stride : 0);
    return layout;
}

cufc_mpi_type cufc_mpi_take_type(const char *site, int handle, bool holds_addresses)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (cufc_mpi_is_predefined(handle)) {
        cufc_mpi_shape shape = cufc_mpi_shape_of(handle);
        if (shape.bytes == shape.extent)
            return (cufc_mpi_type){.shape = shape};
    }
    pthread_once(&once, make_keys);
    intptr_t value = 0;
    int is_known = 0;
    pthread_mutex_lock(&lock);
    CUFC_MPI(type_get_attr, &handle, &keys[holds_addresses], &value, &is_known);
    if (!is_known) {
        value = (intptr_t)learn(site, handle, holds_addresses);
        CUFC_MPI(type_set_attr, &handle, &keys[holds_addresses], &value);
    }
    cufc_mpi_type type = ((cufc_mpi_layout *)value)->type;
    if (type.layout)
        type.layout->users++;
    pthread_mutex_unlock(&lock);
    return type;
}

void cufc_mpi_drop_type(const cufc_mpi_type *type)
{
    drop(type->layout);
}

const char *cufc_mpi_sample(const cufc_mpi_type *type, const char *spread)
{
    return type->layout && type->layout->on_device ? type->layout->on_device
                                                   : spread + type->shape.first;
}

static void move_on_host(const cufc_mpi_layout *layout, cufc_mpi_move move, bool takes_all)
{
    cufc_mpi_shape shape = layout->type.shape;
    const cufc_mpi_run *end = layout->runs.items + layout->runs.count;
    for (int64_t element = 0; element * shape.bytes < move.bytes; element++)
        for (const cufc_mpi_run *run = layout->runs.items; run < end; run++)
            for (int64_t i = 0; (takes_all || run->is_on_host) && i < run->count; i++) {
                int64_t packed = element * shape.bytes + run->packed + i * run->bytes;
                int64_t offset = element * shape.extent + run->offset + i * run->stride;
                int64_t bytes = move.bytes - packed < run->bytes ? move.bytes - packed : run->bytes;
                char *spread = move.spread + offset,
                     *copy = move.copy + (move.is_packed ? packed : offset);
                if (bytes > 0)
                    memcpy(move.scatters ? spread : copy, move.scatters ? copy : spread,
                           (size_t)bytes);
            }
}

static const cufc_mpi_run *table_on(const char *site, cufc_mpi_layout *layout, int device)
{
    if (layout->table && layout->table_device == device && layout->table_resets == resets)
        return layout->table;
    size_t bytes = (size_t)layout->runs.count * sizeof *layout->table;
    cufc_recycle(layout->table);
    layout->table = cufc_allocate(site, CUFC_DEVICE, bytes);
    layout->table_device = device;
    layout->table_resets = resets;
    cufc_check(cudaMemcpy(layout->table, layout->runs.items, bytes, cudaMemcpyDefault), site,
               "staging");
    cufc_check(cudaStreamSynchronize(NULL), site, "staging");
    return layout->table;
}

// The kernel runs on the device that has the data, and reaches pinned memory by itself.
void cufc_mpi_move_elements(const char *site, const cufc_mpi_type *type, cufc_mpi_move move)
{
    enum { WIDEST_UNIT = 8 };
    cufc_mpi_layout *layout = type->layout;
    cudaStream_t stream = cufc_default_stream();
    int current = cufc_current_device(site), owner = current;
    cufc_space space = cufc_space_of(site, cufc_mpi_sample(type, move.spread), &owner);
    if (space == CUFC_HOST || layout->has_host_part)
        move_on_host(layout, move, space == CUFC_HOST);
    if (space == CUFC_HOST)
        return;
    if (space != CUFC_DEVICE)
        owner = current;
    if (owner != current) {
        cufc_check(cudaStreamSynchronize(stream), site, "staging");
        cufc_check(cudaSetDevice(owner), site, "staging");
        stream = NULL;
    }
    int64_t bits = WIDEST_UNIT | layout->alignment_bits | move.bytes | (intptr_t)move.spread |
                   (intptr_t)move.copy;
    pthread_mutex_lock(&lock);
    cufc_check(cufc_mpi_launch_gather(move, type->shape, table_on(site, layout, owner),
                                      layout->runs.count, bits & -bits, stream),
               site, "staging");
    cufc_check(cudaStreamSynchronize(stream), site, "staging");
    pthread_mutex_unlock(&lock);
    if (owner != current)
        cufc_check(cudaSetDevice(current), site, "staging");
}
