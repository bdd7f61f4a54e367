// Moves a message's bytes, and no others, between the program's data and the stand-in. Bytes in
// between may belong to another unfinished receive.
#include "mpi/buffer.h"

#include "copy/copy.h"
#include "memory/constants.h"

#include <stdlib.h>
#include <string.h>

static bool is_packed(const cufc_mpi_buffer *buffer, const cufc_mpi_piece *piece)
{
    return piece->type.layout && !buffer->keeps_holes;
}

int64_t cufc_mpi_staged_extent(const cufc_mpi_buffer *buffer, const cufc_mpi_piece *piece)
{
    return is_packed(buffer, piece) ? piece->type.shape.bytes : piece->type.shape.extent;
}

void cufc_mpi_open(cufc_mpi_buffer *buffer)
{
    enum { ALIGNMENT = 16 };
    int64_t low = INT64_MAX, high = INT64_MIN;
    for (const cufc_mpi_piece *p = buffer->pieces; p < buffer->pieces + buffer->piece_count; p++) {
        cufc_mpi_shape shape = p->type.shape;
        int64_t first = p->staged_offset + (is_packed(buffer, p) ? 0 : shape.first);
        int64_t to_last = (p->count - 1) * cufc_mpi_staged_extent(buffer, p);
        int64_t start = first + (to_last < 0 ? to_last : 0);
        int64_t end = start + llabs(to_last) + (is_packed(buffer, p) ? shape.bytes : shape.reach);
        low = start < low ? start : low;
        high = end > high ? end : high;
    }
    low &= -ALIGNMENT;
    buffer->block = cufc_allocate_staging(buffer->site, buffer->space, (size_t)(high - low));
    buffer->stand_in = buffer->block - low;
}

static void copy(const cufc_mpi_buffer *buffer, const cufc_section *data,
                 const cufc_section *stand_in, bool stores)
{
    cufc_copy(buffer->site, stores ? data : stand_in, stores ? stand_in : data);
    if (buffer->space == CUFC_DEVICE || !cufc_is_contiguous(data))
        cufc_check(cudaStreamSynchronize(cufc_default_stream()), buffer->site, "staging");
}

static void move_pieces(const cufc_mpi_buffer *buffer, char *address, int64_t most, bool stores)
{
    for (const cufc_mpi_piece *p = buffer->pieces; p < buffer->pieces + buffer->piece_count; p++) {
        int64_t bytes = p->count * p->type.shape.bytes;
        cufc_mpi_move move = {address + p->offset, buffer->stand_in + p->staged_offset,
                              bytes < most ? bytes : most, is_packed(buffer, p), stores};
        int64_t first = p->type.shape.first;
        if (p->type.layout) {
            cufc_mpi_move_elements(buffer->site, &p->type, move);
            if (stores)
                cufc_constant_changed(move.spread + first);
        } else {
            cufc_section data = cufc_section_of_bytes(move.spread + first, (size_t)move.bytes);
            cufc_section stand_in = cufc_section_of_bytes(move.copy + first, (size_t)move.bytes);
            copy(buffer, &data, &stand_in, stores);
        }
    }
}

// While the compiler's packed copy lives it is the data, since it will be copied back.
static bool has_lost_packed_copy(const cufc_mpi_buffer *buffer)
{
    cufc_section now;
    const cufc_section *then = &buffer->origin;
    if (!buffer->has_origin || !buffer->packed)
        return buffer->has_origin;
    return cufc_find_origin(buffer->packed, &now) != buffer->packed || now.base != then->base ||
           now.rank != then->rank || !cufc_conforms(&now, then) ||
           memcmp(now.stride, then->stride, (size_t)now.rank * sizeof *now.stride) != 0;
}

static void transfer(const cufc_mpi_buffer *buffer, int64_t most, bool stores)
{
    if (!has_lost_packed_copy(buffer)) {
        move_pieces(buffer, buffer->address, most, stores);
        return;
    }
    const cufc_section *origin = &buffer->origin;
    const cufc_mpi_piece *first = buffer->pieces;
    int64_t bytes = (int64_t)cufc_bytes(origin);
    if (buffer->piece_count == 1 && !first->type.layout && most >= bytes &&
        first->count * first->type.shape.bytes == bytes) {
        char *whole = buffer->stand_in + first->staged_offset + first->type.shape.first;
        cufc_section stand_in = cufc_packed_like(origin, origin->element, whole);
        copy(buffer, origin, &stand_in, stores);
        return;
    }
    char *temporary = cufc_allocate_staging(buffer->site, CUFC_DEVICE, (size_t)bytes);
    cufc_section packed = cufc_packed_like(origin, origin->element, temporary);
    copy(buffer, origin, &packed, false);
    move_pieces(buffer, temporary + (buffer->address - buffer->packed), most, stores);
    if (stores)
        copy(buffer, origin, &packed, true);
    cufc_recycle(temporary);
}

void cufc_mpi_load(const cufc_mpi_buffer *buffer)
{
    if (buffer->is_read)
        transfer(buffer, INT64_MAX, false);
}

void cufc_mpi_store(const cufc_mpi_buffer *buffer, int64_t bytes)
{
    if (buffer->is_written && bytes > 0)
        transfer(buffer, bytes, true);
}

void cufc_mpi_close(cufc_mpi_buffer *buffer)
{
    for (int i = 0; i < buffer->piece_count; i++)
        cufc_mpi_drop_type(&buffer->pieces[i].type);
    cufc_recycle(buffer->block);
    free(buffer->pieces);
}
