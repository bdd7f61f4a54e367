// Copies that involve the device. Contiguous data and wide rows go through the copy engines;
// anything else is packed on the side where it is strided, and crosses the bus in large pieces.
#include "copy/transfer.h"

#include "copy/copy.h"
#include "copy/helpers.h"
#include "core/stop.h"
#include "memory/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    NARROWEST_ROW = 1 << 10,  // below which a pack kernel beats cudaMemcpy2D
    SMALLEST_PLANE = 1 << 20, // that is worth a cudaMemcpy2D of its own
    LARGEST_PIECE = 1 << 23,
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

// Part of a staged copy, as it lies on the device (far) and on the host (near) while it crosses.
typedef struct {
    cufc_section host, far, near;
    bool far_is_stage, near_is_stage;
} piece;

// The host packs or unpacks one piece while the one before or after it crosses.
typedef struct {
    cufc_transfer *transfer;
    bool to_device, stages_host;
    piece crossing; // none at first
} pipeline;

static piece plan_piece(const pipeline *p, const cufc_section *device, const cufc_section *host)
{
    // The device converts, unless the host's kind is one that it lacks.
    cufc_element wire = cufc_is_number(host->element) ? host->element : device->element;
    piece planned = {*host, *device, *host, needs_stage(device, wire),
                     p->stages_host || needs_stage(host, wire)};
    if (planned.far_is_stage)
        planned.far = stage(p->transfer, CUFC_DEVICE, device, wire);
    if (planned.near_is_stage)
        planned.near = stage(p->transfer, CUFC_PINNED, host, wire);
    return planned;
}

static void retire(const pipeline *p, const piece *crossed)
{
    if (crossed->near_is_stage && !p->to_device)
        cufc_copy_in_host(p->transfer->site, &crossed->host, &crossed->near);
    if (crossed->near_is_stage)
        cufc_recycle(crossed->near.base);
    if (crossed->far_is_stage)
        cufc_recycle(crossed->far.base);
}

static void send_piece(pipeline *p, const cufc_section *device, const cufc_section *host)
{
    cufc_transfer *transfer = p->transfer;
    piece next = plan_piece(p, device, host);
    if (next.near_is_stage && p->to_device)
        cufc_copy_in_host(transfer->site, &next.near, host);
    if (p->crossing.far.base)
        cufc_finish(transfer);
    if (next.far_is_stage && !p->to_device)
        copy_apart(transfer, &next.far, device);
    check(transfer, cudaMemcpyAsync(p->to_device ? next.far.base : next.near.base,
                                    p->to_device ? next.near.base : next.far.base,
                                    cufc_bytes(&next.far), cudaMemcpyDefault, transfer->stream));
    if (next.far_is_stage && p->to_device)
        copy_apart(transfer, device, &next.far);
    retire(p, &p->crossing);
    p->crossing = next;
}

static void send_pieces(pipeline *p, cufc_section device, cufc_section host)
{
    while (cufc_bytes(&host) > LARGEST_PIECE && cufc_count(&host) > 1) {
        cufc_section device_upper = cufc_split(&device);
        cufc_section host_upper = cufc_split(&host);
        send_pieces(p, device, host);
        device = device_upper;
        host = host_upper;
    }
    send_piece(p, &device, &host);
}

// CUDA stages pageable data with a single core.
bool cufc_stages_pageable(size_t bytes)
{
#ifdef CUFC_BACKEND_CPU
    (void)bytes;
    return false;
#else
    enum { FEWEST_HELPERS = 3 };
    return bytes >= LARGEST_PIECE && cufc_helper_count() >= FEWEST_HELPERS;
#endif
}

void cufc_copy_across(cufc_transfer *transfer, const cufc_section *to, const cufc_section *from,
                      bool to_device)
{
    bool stages_host = transfer->host_is_pageable && cufc_stages_pageable(cufc_bytes(to));
    if (!stages_host && copy_directly(transfer, to, from))
        return;
    if (to_device && (stages_host || !cufc_is_contiguous(from)))
        cufc_finish(transfer); // earlier work may be writing what the host is about to pack
    pipeline p = {.transfer = transfer, .to_device = to_device, .stages_host = stages_host};
    send_pieces(&p, to_device ? *to : *from, to_device ? *from : *to);
    cufc_finish(transfer);
    retire(&p, &p.crossing);
    transfer->method = p.crossing.far_is_stage ? "packing on the device" : "staging on the host";
}
