// Flattens a datatype into runs, by a walk over its constructors.
#include "mpi/datatype.h"

#include "core/stop.h"
#include "mpi/library.h"

#include <stdlib.h>

// The arguments of a constructor: its numbers, of whatever kind, in its own order, and its types.
typedef struct {
    cufc_mpi_combiner combiner;
    int64_t integer_count, address_count, large_count, type_count;
    int64_t *numbers;
    int *types;
} constructor;

// A datatype that another was made from.
typedef struct {
    cufc_mpi_runs runs;
    cufc_mpi_shape shape;
} part;

cufc_mpi_shape cufc_mpi_shape_of(int type)
{
    intptr_t lower = 0, extent = 0, first = 0, reach = 0;
    int64_t bytes = 0;
    CUFC_MPI(type_size_x, &type, &bytes);
    CUFC_MPI(type_get_extent, &type, &lower, &extent);
    CUFC_MPI(type_get_true_extent, &type, &first, &reach);
    return (cufc_mpi_shape){bytes, extent, first, reach};
}

static constructor envelope_of(int type)
{
    int integers = 0, addresses = 0, types = 0, combiner = 0;
    constructor c = {0};
    if (cufc_mpi()->get_large_envelope) {
        cufc_mpi()->get_large_envelope(type, &c.integer_count, &c.address_count, &c.large_count,
                                       &c.type_count, &combiner);
    } else {
        CUFC_MPI(type_get_envelope, &type, &integers, &addresses, &types, &combiner);
        c = (constructor){
            .integer_count = integers, .address_count = addresses, .type_count = types};
    }
    c.combiner = (cufc_mpi_combiner)(combiner - cufc_mpi()->first_combiner);
    return c;
}

bool cufc_mpi_is_predefined(int type)
{
    constructor c = envelope_of(type);
    return c.combiner == CUFC_MPI_NAMED || c.combiner > CUFC_MPI_HINDEXED_BLOCK ||
           (c.combiner >= CUFC_MPI_F90_REAL && c.combiner <= CUFC_MPI_F90_INTEGER);
}

static constructor constructor_of(const char *site, int type)
{
    constructor c = envelope_of(type);
    int64_t wide_count = c.address_count + c.large_count; // one of them is zero
    int *integers = cufc_host_buffer(site, (size_t)c.integer_count * sizeof(int));
    c.numbers = cufc_host_buffer(site, (size_t)(c.integer_count + wide_count) * sizeof(int64_t));
    c.types = cufc_host_buffer(site, (size_t)c.type_count * sizeof(int));
    // Large counts are the sizes of an array, in the midst of its other numbers, or else all.
    int64_t before_wide = !c.large_count                    ? c.integer_count
                          : c.combiner == CUFC_MPI_SUBARRAY ? 1
                          : c.combiner == CUFC_MPI_DARRAY   ? 3
                                                            : 0;
    int64_t *wide = c.numbers + before_wide;
    if (c.large_count)
        cufc_mpi()->get_large_contents(type, c.integer_count, 0, c.large_count, c.type_count,
                                       integers, NULL, wide, c.types);
    else
        CUFC_MPI(type_get_contents, &type, &(int){(int)c.integer_count},
                 &(int){(int)c.address_count}, &(int){(int)c.type_count}, integers, wide, c.types);
    for (int64_t i = 0; i < c.integer_count; i++)
        c.numbers[i < before_wide ? i : i + wide_count] = integers[i];
    free(integers);
    return c;
}

static bool extend(cufc_mpi_run *last, cufc_mpi_run run)
{
    if (last->is_on_host != run.is_on_host)
        return false;
    if (last->count == 1 && run.count == 1 && last->offset + last->bytes == run.offset) {
        last->bytes += run.bytes;
        return true;
    }
    int64_t stride = last->count > 1 ? last->stride : run.offset - last->offset;
    if (last->bytes != run.bytes || run.offset != last->offset + last->count * stride ||
        (run.count > 1 && run.stride != stride))
        return false;
    last->stride = stride;
    last->count += run.count;
    return true;
}

void cufc_mpi_add_run(cufc_mpi_runs *runs, cufc_mpi_run run)
{
    if (run.bytes <= 0 || run.count <= 0)
        return;
    if (run.stride == run.bytes) {
        run.bytes *= run.count;
        run.count = 1;
    }
    cufc_mpi_run *last = runs->count ? &runs->items[runs->count - 1] : NULL;
    if (last && extend(last, run))
        return;
    run.packed = last ? last->packed + last->count * last->bytes : 0;
    if (runs->count == runs->capacity) {
        runs->capacity = 2 * runs->capacity + 1;
        runs->items = reallocarray(runs->items, (size_t)runs->capacity, sizeof run);
    }
    if (!runs->items)
        cufc_stop(NULL, "out of host memory for the layout of an MPI datatype");
    runs->items[runs->count++] = run;
}

// Adds `count` elements of `old`, `stride` bytes apart.
static void repeat(cufc_mpi_runs *runs, const cufc_mpi_runs *old, int64_t offset, int64_t count,
                   int64_t stride)
{
    if (old->count == 1 && old->items->count == 1) {
        cufc_mpi_add_run(runs, (cufc_mpi_run){.offset = offset + old->items->offset,
                                              .bytes = old->items->bytes,
                                              .count = count,
                                              .stride = stride});
        return;
    }
    for (int64_t i = 0; i < count; i++)
        for (int64_t k = 0; k < old->count; k++) {
            cufc_mpi_run run = old->items[k];
            run.offset += offset + i * stride;
            cufc_mpi_add_run(runs, run);
        }
}

// The indices that a subarray or a distributed array takes from one dimension: blocks of `length`
// that start at `first` and are `step` apart.
typedef struct {
    int64_t size, first, length, step;
} selection;

static selection distributed(const int64_t *numbers, int64_t d)
{
    int64_t rank = numbers[1], dimensions = numbers[2];
    const int64_t *sizes = numbers + 3, *kinds = sizes + dimensions, *lengths = kinds + dimensions,
                  *processes = lengths + dimensions;
    for (int64_t later = dimensions - 1; later > d; later--) // the processes are in C's order
        rank /= processes[later];
    if (kinds[d] == cufc_mpi()->no_distribution)
        return (selection){sizes[d], 0, sizes[d], sizes[d]};
    int64_t usual = kinds[d] == cufc_mpi()->block_distribution
                        ? (sizes[d] + processes[d] - 1) / processes[d]
                        : 1;
    int64_t length = lengths[d] < 0 ? usual : lengths[d];
    return (selection){sizes[d], rank % processes[d] * length, length, processes[d] * length};
}

// Each dimension, from the fastest, repeats the runs of those before it.
static cufc_mpi_runs array_runs(const constructor *c, const part *old)
{
    const int64_t *n = c->numbers;
    bool is_subarray = c->combiner == CUFC_MPI_SUBARRAY;
    int64_t dimensions = n[is_subarray ? 0 : 2], stride = old->shape.extent;
    bool is_reversed = n[c->integer_count + c->large_count - 1] == cufc_mpi()->c_order;
    cufc_mpi_runs runs = {0};
    repeat(&runs, &old->runs, 0, 1, 0);
    for (int64_t i = 0; i < dimensions; i++) {
        int64_t d = is_reversed ? dimensions - 1 - i : i;
        selection s = is_subarray ? (selection){n[1 + d], n[1 + 2 * dimensions + d],
                                                n[1 + dimensions + d], n[1 + d]}
                                  : distributed(n, d);
        cufc_mpi_runs inner = runs;
        runs = (cufc_mpi_runs){0};
        for (int64_t at = s.first; at < s.size; at += s.step)
            repeat(&runs, &inner, at * stride, s.length < s.size - at ? s.length : s.size - at,
                   stride);
        free(inner.items);
        stride *= s.size;
    }
    return runs;
}

static cufc_mpi_runs runs_of(const constructor *c, const part *parts)
{
    const int64_t *n = c->numbers;
    const part *old = parts;
    cufc_mpi_runs runs = {0}, block = {0};
    bool counts_elements = c->combiner == CUFC_MPI_VECTOR || c->combiner == CUFC_MPI_INDEXED ||
                           c->combiner == CUFC_MPI_INDEXED_BLOCK;
    int64_t unit = counts_elements ? old->shape.extent : 1;
    switch (c->combiner) {
    case CUFC_MPI_DUP:
    case CUFC_MPI_RESIZED:
        repeat(&runs, &old->runs, 0, 1, 0);
        break;
    case CUFC_MPI_CONTIGUOUS:
        repeat(&runs, &old->runs, 0, n[0], old->shape.extent);
        break;
    case CUFC_MPI_VECTOR:
    case CUFC_MPI_HVECTOR:
    case CUFC_MPI_HVECTOR_INTEGER:
        repeat(&block, &old->runs, 0, n[1], old->shape.extent);
        repeat(&runs, &block, 0, n[0], n[2] * unit);
        free(block.items);
        break;
    case CUFC_MPI_INDEXED_BLOCK:
    case CUFC_MPI_HINDEXED_BLOCK:
        for (int64_t i = 0; i < n[0]; i++)
            repeat(&runs, &old->runs, n[2 + i] * unit, n[1], old->shape.extent);
        break;
    case CUFC_MPI_SUBARRAY:
    case CUFC_MPI_DARRAY:
        return array_runs(c, old);
    default: // indexed, or a structure
        for (int64_t i = 0; i < n[0]; i++) {
            old = &parts[c->type_count > 1 ? i : 0];
            repeat(&runs, &old->runs, n[1 + n[0] + i] * unit, n[1 + i], old->shape.extent);
        }
    }
    return runs;
}

// A structure of these types, one after another. Frees them. A length is an int, so each type
// appears as whole chunks and a remainder.
static int packed_structure(const char *site, int count, const int64_t *lengths, int *types)
{
    enum { CHUNK = 1 << 30 };
    int *blocks = cufc_host_buffer(site, 2 * (size_t)count * sizeof(int));
    int *members = cufc_host_buffer(site, 2 * (size_t)count * sizeof(int));
    intptr_t *offsets = cufc_host_buffer(site, 2 * (size_t)count * sizeof(intptr_t)), bytes = 0;
    int used = 0, structure = 0, resized = 0;
    for (int i = 0; i < count; i++) {
        int64_t each = cufc_mpi_shape_of(types[i]).bytes, rest = lengths[i] % CHUNK;
        if (lengths[i] >= CHUNK) {
            CUFC_MPI(type_contiguous, &(int){CHUNK}, &types[i], &members[used]);
            blocks[used] = (int)(lengths[i] / CHUNK);
            offsets[used++] = bytes;
        }
        bytes += lengths[i] * each;
        members[used] = types[i];
        blocks[used] = (int)rest;
        offsets[used++] = bytes - rest * each;
    }
    CUFC_MPI(type_create_struct, &used, blocks, offsets, members, &structure);
    CUFC_MPI(type_create_resized, &structure, &(intptr_t){0}, &bytes, &resized);
    CUFC_MPI(type_free, &structure);
    for (int i = 0; i < used; i++)
        if (!cufc_mpi_is_predefined(members[i]))
            CUFC_MPI(type_free, &members[i]);
    free(blocks);
    free(members);
    free(offsets);
    return resized;
}

cufc_mpi_runs cufc_mpi_decode(const char *site, int type, int *packed_type)
{
    cufc_mpi_shape shape = cufc_mpi_shape_of(type);
    cufc_mpi_runs runs = {0};
    if (cufc_mpi_is_predefined(type)) {
        // Of the pairs for MPI_MINLOC, only that of a short and an int has a hole inside.
        if (shape.reach > shape.bytes)
            cufc_stop(site, "device data cannot be staged as MPI_SHORT_INT");
        cufc_mpi_add_run(&runs,
                         (cufc_mpi_run){.offset = shape.first, .bytes = shape.bytes, .count = 1});
        *packed_type =
            shape.extent == shape.bytes ? type : packed_structure(site, 1, &(int64_t){1}, &type);
        return runs;
    }
    constructor c = constructor_of(site, type);
    part *parts = cufc_host_buffer(site, (size_t)c.type_count * sizeof *parts);
    for (int64_t i = 0; i < c.type_count; i++) {
        int old = c.types[i];
        parts[i] = (part){cufc_mpi_decode(site, old, &c.types[i]), cufc_mpi_shape_of(old)};
        if (!cufc_mpi_is_predefined(old))
            CUFC_MPI(type_free, &old);
    }
    runs = runs_of(&c, parts);
    int64_t length = c.type_count == 1 && shape.bytes ? shape.bytes / parts->shape.bytes : 0;
    *packed_type = packed_structure(site, (int)c.type_count,
                                    c.type_count > 1 ? c.numbers + 1 : &length, c.types);
    for (int64_t i = 0; i < c.type_count; i++)
        free(parts[i].runs.items);
    free(parts);
    free(c.numbers);
    free(c.types);
    return runs;
}
