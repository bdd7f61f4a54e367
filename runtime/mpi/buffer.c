// Moves a message's bytes, and no others, between the device and pinned memory. Bytes in between
// may belong to another unfinished receive.
#include "mpi/buffer.h"

#include "copy/copy.h"
#include "core/stop.h"
#include "memory/memory.h"

#include <stdlib.h>

// The distance between elements in the stand-in, and the offset of the first byte of one.
static int64_t staged_extent(const cufc_mpi_buffer *buffer)
{
    return buffer->layout ? buffer->shape.bytes : buffer->shape.extent;
}

static int64_t staged_first(const cufc_mpi_buffer *buffer)
{
    return buffer->layout ? 0 : buffer->shape.first;
}

static int64_t staged_bytes(const cufc_mpi_buffer *buffer, int64_t count)
{
    int64_t last = buffer->layout ? buffer->shape.bytes : buffer->shape.reach;
    return (count - 1) * staged_extent(buffer) + last;
}

void cufc_mpi_open(cufc_mpi_buffer *buffer)
{
    int64_t low = INT64_MAX;
    int64_t high = INT64_MIN;
    for (int i = 0; i < buffer->piece_count; i++) {
        cufc_mpi_piece piece = buffer->pieces[i];
        low = piece.first < low ? piece.first : low;
        high = piece.first + piece.count > high ? piece.first + piece.count : high;
    }
    size_t bytes = (size_t)staged_bytes(buffer, high - low);
    buffer->pinned = cufc_allocate_staging(buffer->site, CUFC_PINNED, bytes);
    buffer->stand_in = buffer->pinned - low * staged_extent(buffer) - staged_first(buffer);
}

static void finish(const cufc_mpi_buffer *buffer)
{
    cufc_check(cudaStreamSynchronize(cufc_default_stream()), buffer->site, "staging");
}

static void copy_bytes(const char *site, char *device, char *host, int64_t bytes, bool to_device)
{
    cufc_section far = cufc_section_of_bytes(device, (size_t)bytes);
    cufc_section near = cufc_section_of_bytes(host, (size_t)bytes);
    cufc_copy(site, to_device ? &far : &near, to_device ? &near : &far);
}

static void copy_packed(const cufc_mpi_buffer *buffer, char *device, char *host, int64_t bytes,
                        bool to_device)
{
    char *packed = cufc_allocate_staging(buffer->site, CUFC_DEVICE, (size_t)bytes);
    if (to_device)
        copy_bytes(buffer->site, packed, host, bytes, true);
    cufc_check(cufc_mpi_launch_gather(buffer->layout, packed, device, bytes, to_device,
                                      cufc_default_stream()),
               buffer->site, "staging");
    if (!to_device)
        copy_bytes(buffer->site, packed, host, bytes, false);
    finish(buffer);
    cufc_recycle(packed);
}

static void copy_pieces(const cufc_mpi_buffer *buffer, int64_t most_bytes, bool to_device)
{
    for (int i = 0; i < buffer->piece_count && most_bytes > 0; i++) {
        cufc_mpi_piece piece = buffer->pieces[i];
        int64_t bytes = staged_bytes(buffer, piece.count);
        bytes = bytes < most_bytes ? bytes : most_bytes;
        char *device = buffer->device + piece.first * buffer->shape.extent + staged_first(buffer);
        char *host = buffer->stand_in + piece.first * staged_extent(buffer) + staged_first(buffer);
        if (buffer->layout)
            copy_packed(buffer, device, host, bytes, to_device);
        else
            copy_bytes(buffer->site, device, host, bytes, to_device);
    }
}

void cufc_mpi_load(const cufc_mpi_buffer *buffer)
{
    if (buffer->refreshes_copy) {
        cufc_section packed =
            cufc_packed_like(&buffer->actual, buffer->actual.element, buffer->device);
        cufc_copy(buffer->site, &packed, &buffer->actual);
    }
    if (buffer->is_read)
        copy_pieces(buffer, INT64_MAX, false);
}

void cufc_mpi_store(const cufc_mpi_buffer *buffer, int64_t bytes)
{
    if (!buffer->is_written)
        return;
    copy_pieces(buffer, bytes, true);
    if (buffer->has_actual) {
        cufc_section packed =
            cufc_packed_like(&buffer->actual, buffer->actual.element, buffer->device);
        cufc_copy(buffer->site, &buffer->actual, &packed);
        finish(buffer);
    }
}

void cufc_mpi_close(cufc_mpi_buffer *buffer)
{
    if (buffer->has_actual)
        cufc_recycle(buffer->device);
    if (buffer->layout)
        cufc_mpi_drop_layout(buffer->layout);
    cufc_recycle(buffer->pinned);
    free(buffer->pieces);
}
