// Copies that involve the device. Contiguous data and wide rows go through the copy engines;
// anything else is packed on the side where it is strided, and crosses the bus in one piece.
#include "host/transfer.h"

#include "host/copy.h"
#include "host/memory.h"
#include "host/stop.h"

#include <stdlib.h>
#include <string.h>

enum {
    NARROWEST_ROW = 1 << 10,  // below which a pack kernel beats cudaMemcpy2D
    SMALLEST_PLANE = 1 << 20, // that is worth a cudaMemcpy2D of its own
    LARGEST_STAGE = 1 << 25,
};

static void check(const cufc_transfer *transfer, cudaError_t status)
{
    cufc_check(status, transfer->site, "the copy");
}

void cufc_finish(const cufc_transfer *transfer)
{
    check(transfer, cudaStreamSynchronize(transfer->stream));
}

static cufc_section stage(const cufc_transfer *transfer, cufc_space space,
                          const cufc_section *model, cufc_element element)
{
    size_t bytes = (size_t)cufc_count(model) * element.bytes;
    return cufc_packed_like(model, element, cufc_allocate_staging(transfer->site, space, bytes));
}

static void copy_apart(cufc_transfer *transfer, const cufc_section *to, const cufc_section *from)
{
    cufc_walk walk = cufc_walk_of(to, from);
    if (cufc_converts(to, from)) {
        if (!cufc_is_number(to->element) || !cufc_is_number(from->element))
            cufc_stop(transfer->site, "conversion of 16-byte kinds is not supported on the device");
        transfer->method = "a converting kernel";
        check(transfer, cufc_launch_convert(walk, to->element, from->element, transfer->stream));
        return;
    }
    size_t run = cufc_walk_in_runs(&walk, to->element.bytes);
    transfer->method = walk.rank ? "a kernel" : "cudaMemcpy";
    check(transfer, walk.rank ? cufc_launch_move(walk, run, transfer->stream)
                              : cudaMemcpyAsync(to->base, from->base, run, cudaMemcpyDefault,
                                                transfer->stream));
}

void cufc_copy_in_device(cufc_transfer *transfer, const cufc_section *to, const cufc_section *from)
{
    if (!cufc_may_overlap(to, from)) {
        copy_apart(transfer, to, from);
        return;
    }
    cufc_section temporary = stage(transfer, CUFC_DEVICE, from, from->element);
    copy_apart(transfer, &temporary, from);
    copy_apart(transfer, to, &temporary);
    cufc_finish(transfer);
    cufc_recycle(temporary.base);
    transfer->method = "a temporary, since the sides overlap";
}

static void fill_with(cufc_transfer *transfer, const cufc_section *to, const cufc_section *value)
{
    size_t bytes = to->element.bytes;
    transfer->method = "a fill kernel";
    if (cufc_is_contiguous(to) && memcmp(value->base, value->base + 1, bytes - 1) == 0) {
        transfer->method = "cudaMemset";
        check(transfer, cudaMemsetAsync(to->base, *value->base, cufc_bytes(to), transfer->stream));
    } else if (CUFC_WIDEST_UNIT % bytes == 0) {
        check(transfer, cufc_launch_fill(cufc_walk_of(to, value), bytes, transfer->stream));
    } else {
        cufc_section on_device = stage(transfer, CUFC_DEVICE, value, value->element);
        cufc_copy_across(transfer, &on_device, value, true);
        copy_apart(transfer, to, &on_device);
        cufc_finish(transfer);
        cufc_recycle(on_device.base);
    }
}

void cufc_fill(cufc_transfer *transfer, const cufc_section *to, const cufc_section *host_value)
{
    cufc_section value = {.base = cufc_host_buffer(transfer->site, to->element.bytes),
                          .element = to->element};
    cufc_copy_in_host(transfer->site, &value, host_value);
    fill_with(transfer, to, &value);
    free(value.base);
}

static void copy_bytes(const cufc_transfer *transfer, void *to, const void *from, size_t bytes)
{
    if (!transfer->stream) {
        check(transfer, cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
        return;
    }
    check(transfer, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, transfer->stream));
    cufc_finish(transfer);
}

static bool is_pitch(int64_t stride, size_t row_bytes)
{
    return stride >= (int64_t)row_bytes && stride <= INT32_MAX;
}

static bool suits_planes(const cufc_walk *rows, size_t row_bytes)
{
    return row_bytes >= NARROWEST_ROW && is_pitch(rows->dimensions[0].left, row_bytes) &&
           is_pitch(rows->dimensions[0].right, row_bytes) &&
           (rows->rank == 1 || row_bytes * (size_t)rows->dimensions[0].extent >= SMALLEST_PLANE);
}

static void copy_planes(const cufc_transfer *transfer, const cufc_walk *rows, size_t row_bytes)
{
    for (int64_t row = 0; row < rows->count; row += rows->dimensions[0].extent) {
        int64_t left, right;
        cufc_locate(rows, row, &left, &right);
        check(transfer, cudaMemcpy2DAsync(rows->left + left, (size_t)rows->dimensions[0].left,
                                          rows->right + right, (size_t)rows->dimensions[0].right,
                                          row_bytes, (size_t)rows->dimensions[0].extent,
                                          cudaMemcpyDefault, transfer->stream));
    }
    cufc_finish(transfer);
}

static bool copy_directly(cufc_transfer *transfer, const cufc_section *to, const cufc_section *from)
{
    if (cufc_converts(to, from))
        return false;
    cufc_walk rows = cufc_walk_of(to, from);
    size_t row_bytes = cufc_walk_in_runs(&rows, to->element.bytes);
    if (rows.rank > 0 && !suits_planes(&rows, row_bytes))
        return false;
    transfer->method = rows.rank ? "cudaMemcpy2D" : "cudaMemcpy";
    if (rows.rank)
        copy_planes(transfer, &rows, row_bytes);
    else
        copy_bytes(transfer, to->base, from->base, row_bytes);
    return true;
}

static bool needs_stage(const cufc_section *section, cufc_element wire)
{
    return !cufc_is_contiguous(section) || cufc_converts(section, &(cufc_section){.element = wire});
}

static void copy_staged(cufc_transfer *transfer, const cufc_section *device,
                        const cufc_section *host, bool to_device)
{
    // The device converts, unless the host's kind is one that it lacks.
    cufc_element wire = cufc_is_number(host->element) ? host->element : device->element;
    bool on_device = needs_stage(device, wire);
    bool on_host = needs_stage(host, wire);
    cufc_section far = on_device ? stage(transfer, CUFC_DEVICE, device, wire) : *device;
    cufc_section near = on_host ? stage(transfer, CUFC_PINNED, host, wire) : *host;
    if (to_device) {
        if (on_host) {
            cufc_finish(transfer); // earlier work may be writing to pinned data
            cufc_copy_in_host(transfer->site, &near, host);
        }
        check(transfer, cudaMemcpyAsync(far.base, near.base, cufc_bytes(&far), cudaMemcpyDefault,
                                        transfer->stream));
        if (on_device)
            copy_apart(transfer, device, &far);
        cufc_finish(transfer);
    } else {
        if (on_device)
            copy_apart(transfer, &far, device);
        copy_bytes(transfer, near.base, far.base, cufc_bytes(&far));
        if (on_host)
            cufc_copy_in_host(transfer->site, host, &near);
    }
    if (on_device)
        cufc_recycle(far.base);
    if (on_host)
        cufc_recycle(near.base);
    transfer->method = on_device ? "packing on the device" : "packing on the host";
}

// Cuts a section in two across its last dimension that has room, and returns the upper part.
static cufc_section split(cufc_section *section)
{
    int d = section->rank - 1;
    while (section->extent[d] == 1)
        d--;
    cufc_section upper = *section;
    section->extent[d] /= 2;
    upper.extent[d] -= section->extent[d];
    upper.base += section->extent[d] * section->stride[d];
    return upper;
}

void cufc_copy_across(cufc_transfer *transfer, const cufc_section *to, const cufc_section *from,
                      bool to_device)
{
    if (copy_directly(transfer, to, from))
        return;
    if (cufc_bytes(to) <= LARGEST_STAGE || cufc_count(to) == 1) {
        copy_staged(transfer, to_device ? to : from, to_device ? from : to, to_device);
        return;
    }
    cufc_section to_lower = *to;
    cufc_section from_lower = *from;
    cufc_section to_upper = split(&to_lower);
    cufc_section from_upper = split(&from_lower);
    cufc_copy_across(transfer, &to_lower, &from_lower, to_device);
    cufc_copy_across(transfer, &to_upper, &from_upper, to_device);
}
