// cudafor: copies and fills, counted in elements.
#include "copy/copy.h"
#include "copy/transfer.h"
#include "core/stop.h"
#include "core/streams.h"
#include "cudafor/api.h"
#include "memory/constants.h"
#include "memory/memory.h"
#include "profile/profile.h"

typedef struct {
    char *to, *from;
    size_t unit;
    cufc_any dst, src;
} ends;

// Two objects of derived type, one of them no pointer, are elements even if they are c_devptrs.
static ends ends_of(cufc_any dst, cufc_any src)
{
    cufc_memory to = cufc_memory_of(dst);
    cufc_memory from = cufc_memory_of(src);
    cufc_constant_changed(to.address);
    if (to.is_pointer != from.is_pointer) {
        cufc_section left = cufc_section_of(dst);
        cufc_section right = cufc_section_of(src);
        if (left.element.type == right.element.type && left.element.bytes == right.element.bytes)
            return (ends){left.base, right.base, left.element.bytes, dst, src};
    }
    return (ends){to.address, from.address, from.is_pointer ? 1 : to.unit, dst, src};
}

static size_t bytes_of(size_t unit, cufc_any count)
{
    return unit * (size_t)cufc_integer_or(count, 0);
}

// A direction is a 4-byte constant, and a stream is 8 bytes or a literal 0, which as a direction
// would mean host to host.
static cudaStream_t stream_of(cufc_any kdir, cufc_any stream)
{
    bool kdir_is_stream = !cufc_present(stream) && cufc_present(kdir) &&
                          (kdir->element_bytes == sizeof(cudaStream_t) || cufc_integer(kdir) == 0);
    return cufc_stream_or_default(kdir_is_stream ? kdir : stream);
}

// CUDA's blocking calls use the null stream, which a thread's default stream may not order with.
static cudaError_t wait_for_default_stream(void)
{
    return cufc_default_stream() ? cudaStreamSynchronize(cufc_default_stream()) : cudaSuccess;
}

static bool is_strided(cufc_any operand)
{
    cufc_section section = cufc_section_of(operand);
    return !cufc_is_contiguous(&section);
}

static bool has_strides(ends between)
{
    return is_strided(between.dst) || is_strided(between.src);
}

// A strided section stands for its elements in order, so the count must cover all of them.
static int copy_strided(ends between, cufc_any count, cudaStream_t stream)
{
    cufc_section to = cufc_section_of(between.dst);
    cufc_section from = cufc_section_of(between.src);
    if (!is_strided(between.dst))
        to = cufc_packed_like(&from, from.element, between.to);
    else if (!is_strided(between.src))
        from = cufc_packed_like(&to, to.element, between.from);
    if (to.base != between.to || from.base != between.from ||
        cufc_bytes(&to) != bytes_of(between.unit, count) || !cufc_conforms(&to, &from) ||
        cufc_converts(&to, &from))
        return cudaErrorInvalidValue;
    cufc_copy_on_stream("cudaMemcpy", &to, &from, stream);
    return cudaSuccess;
}

static bool lies_in_device_block(const char *address, size_t bytes)
{
    cufc_block block;
    return cufc_find_block(address, &block) && block.space == CUFC_DEVICE &&
           bytes <= (size_t)(block.address + block.bytes - address);
}

// An assignment does these faster. It has no status to return, so they must be sure to succeed.
static bool is_large_pageable_copy(ends between, size_t bytes)
{
    return between.to && between.from && cufc_stages_pageable(bytes) &&
           lies_in_device_block(between.to, bytes) != lies_in_device_block(between.from, bytes) &&
           cufc_is_device_memory(between.to) != cufc_is_device_memory(between.from) &&
           cudaStreamSynchronize(cufc_default_stream()) == cudaSuccess;
}

static int copy(ends between, cufc_any count)
{
    if (has_strides(between))
        return copy_strided(between, count, cufc_default_stream());
    size_t bytes = bytes_of(between.unit, count);
    if (is_large_pageable_copy(between, bytes)) {
        cufc_section to = cufc_section_of_bytes(between.to, bytes);
        cufc_section from = cufc_section_of_bytes(between.from, bytes);
        cufc_copy_on_stream("cudaMemcpy", &to, &from, cufc_default_stream());
        return cudaSuccess;
    }
    CUFC_PROFILE_COPY("cudaMemcpy", between.to, between.from, bytes, NULL);
    cufc_trace("cudaMemcpy: copy of %zu bytes", bytes);
    cudaError_t status = wait_for_default_stream();
    if (status == cudaSuccess)
        status = cudaMemcpy(between.to, between.from, bytes, cudaMemcpyDefault);
    return cufc_status(status);
}

static int start_copy(ends between, cufc_any count, cudaStream_t stream)
{
    if (has_strides(between))
        return copy_strided(between, count, stream);
    size_t bytes = bytes_of(between.unit, count);
    CUFC_PROFILE_COPY("cudaMemcpyAsync", between.to, between.from, bytes, stream);
    cufc_trace("cudaMemcpyAsync: copy of %zu bytes", bytes);
    return cufc_status(cudaMemcpyAsync(between.to, between.from, bytes, cudaMemcpyDefault, stream));
}

int cudamemcpy_(cufc_any dst, cufc_any src, cufc_any count)
{
    return copy(ends_of(dst, src), count);
}

int cudamemcpyasync_(cufc_any dst, cufc_any src, cufc_any count, cufc_any kdir, cufc_any stream)
{
    return start_copy(ends_of(dst, src), count, stream_of(kdir, stream));
}

static ends into_symbol(cufc_any symbol, cufc_any src, cufc_any offset)
{
    ends between = ends_of(symbol, src);
    between.to += bytes_of(between.unit, offset);
    return between;
}

static ends out_of_symbol(cufc_any dst, cufc_any symbol, cufc_any offset)
{
    ends between = ends_of(dst, symbol);
    between.from += bytes_of(between.unit, offset);
    return between;
}

int cudamemcpytosymbol_(cufc_any symbol, cufc_any src, cufc_any count, cufc_any offset)
{
    return copy(into_symbol(symbol, src, offset), count);
}

int cudamemcpytosymbolasync_(cufc_any symbol, cufc_any src, cufc_any count, cufc_any offset,
                             cufc_any kdir, cufc_any stream)
{
    return start_copy(into_symbol(symbol, src, offset), count, stream_of(kdir, stream));
}

int cudamemcpyfromsymbol_(cufc_any dst, cufc_any symbol, cufc_any count, cufc_any offset)
{
    return copy(out_of_symbol(dst, symbol, offset), count);
}

int cudamemcpyfromsymbolasync_(cufc_any dst, cufc_any symbol, cufc_any count, cufc_any offset,
                               cufc_any kdir, cufc_any stream)
{
    return start_copy(out_of_symbol(dst, symbol, offset), count, stream_of(kdir, stream));
}

int cudamemcpy2d_(cufc_any dst, cufc_any dpitch, cufc_any src, cufc_any spitch, cufc_any width,
                  cufc_any height)
{
    ends e = ends_of(dst, src);
    CUFC_PROFILE_COPY("cudaMemcpy2D", e.to, e.from, bytes_of(bytes_of(e.unit, width), height),
                      NULL);
    cufc_trace("cudaMemcpy2D: copy of %zu bytes", bytes_of(bytes_of(e.unit, width), height));
    cudaError_t status = wait_for_default_stream();
    if (status == cudaSuccess)
        status = cudaMemcpy2D(e.to, bytes_of(e.unit, dpitch), e.from, bytes_of(e.unit, spitch),
                              bytes_of(e.unit, width), bytes_of(1, height), cudaMemcpyDefault);
    return cufc_status(status);
}

int cudamemcpy2dasync_(cufc_any dst, cufc_any dpitch, cufc_any src, cufc_any spitch, cufc_any width,
                       cufc_any height, cufc_any kdir, cufc_any stream)
{
    ends e = ends_of(dst, src);
    CUFC_PROFILE_COPY("cudaMemcpy2DAsync", e.to, e.from, bytes_of(bytes_of(e.unit, width), height),
                      stream_of(kdir, stream));
    cufc_trace("cudaMemcpy2DAsync: copy of %zu bytes", bytes_of(bytes_of(e.unit, width), height));
    return cufc_status(cudaMemcpy2DAsync(
        e.to, bytes_of(e.unit, dpitch), e.from, bytes_of(e.unit, spitch), bytes_of(e.unit, width),
        bytes_of(1, height), cudaMemcpyDefault, stream_of(kdir, stream)));
}

int cudamemcpy3d_(const struct cudaMemcpy3DParms *parameters)
{
    cufc_constant_changed(parameters->dstPtr.ptr);
    cudaError_t status = wait_for_default_stream();
    return cufc_status(status == cudaSuccess ? cudaMemcpy3D(parameters) : status);
}

int cudamemcpy3dasync_(const struct cudaMemcpy3DParms *parameters, cufc_any stream)
{
    cufc_constant_changed(parameters->dstPtr.ptr);
    return cufc_status(cudaMemcpy3DAsync(parameters, cufc_stream_or_default(stream)));
}

int cudamemcpypeer_(cufc_any dst, cufc_any to_device, cufc_any src, cufc_any from_device,
                    cufc_any count)
{
    ends e = ends_of(dst, src);
    if (has_strides(e))
        return copy_strided(e, count, cufc_default_stream());
    CUFC_PROFILE_COPY("cudaMemcpyPeer", e.to, e.from, bytes_of(e.unit, count), NULL);
    cufc_trace("cudaMemcpyPeer: copy of %zu bytes", bytes_of(e.unit, count));
    return cufc_status(cudaMemcpyPeer(e.to, cufc_int(to_device), e.from, cufc_int(from_device),
                                      bytes_of(e.unit, count)));
}

int cudamemcpypeerasync_(cufc_any dst, cufc_any to_device, cufc_any src, cufc_any from_device,
                         cufc_any count, cufc_any stream)
{
    ends e = ends_of(dst, src);
    if (has_strides(e))
        return copy_strided(e, count, cufc_stream_or_default(stream));
    CUFC_PROFILE_COPY("cudaMemcpyPeerAsync", e.to, e.from, bytes_of(e.unit, count),
                      cufc_stream_or_default(stream));
    cufc_trace("cudaMemcpyPeerAsync: copy of %zu bytes", bytes_of(e.unit, count));
    return cufc_status(cudaMemcpyPeerAsync(e.to, cufc_int(to_device), e.from, cufc_int(from_device),
                                           bytes_of(e.unit, count),
                                           cufc_stream_or_default(stream)));
}

// The rows of a fill; without a pitch there is one.
static cufc_section rows_of(cufc_any data, cufc_any pitch, cufc_any width, cufc_any height)
{
    cufc_memory memory = cufc_memory_of(data);
    cufc_section rows = cufc_section_of(data);
    if (!pitch && !cufc_is_contiguous(&rows) && cufc_count(&rows) == cufc_integer(width))
        return rows;
    bool valid = pitch ? cufc_integer(pitch) >= cufc_integer(width) : cufc_is_contiguous(&rows);
    return (cufc_section){valid ? memory.address : NULL,
                          memory.is_pointer ? (cufc_element){CUFC_INTEGER, 1} : rows.element,
                          2,
                          {cufc_integer(width), cufc_integer_or(height, 1)},
                          {(int64_t)memory.unit, (int64_t)bytes_of(memory.unit, pitch)}};
}

// CUDA would refuse a range that leaves its allocation, where a kernel would only fault.
static bool can_fill(const cufc_section *rows, const cufc_section *value)
{
    if (!rows->base || rows->extent[0] < 0 || rows->extent[rows->rank - 1] < 0 || value->rank > 0)
        return false;
    bool numbers = rows->element.type <= CUFC_COMPLEX && value->element.type <= CUFC_COMPLEX;
    if (!numbers && rows->element.bytes != value->element.bytes)
        return false;
    cufc_block block;
    if (!cufc_is_contiguous(rows) || !cufc_find_block(rows->base, &block))
        return true;
    return cufc_bytes(rows) <= (size_t)(block.address + block.capacity - rows->base);
}

static int fill(cufc_section rows, cufc_any given, cudaStream_t stream, bool waits)
{
    cufc_section value = cufc_section_of(given);
    cufc_share_type(&rows.element, &value.element);
    if (!can_fill(&rows, &value))
        return cudaErrorInvalidValue;
    if (cufc_count(&rows) == 0)
        return cudaSuccess;
    struct cudaPointerAttributes attributes;
    cudaError_t status = cudaPointerGetAttributes(&attributes, rows.base);
    if (status != cudaSuccess || attributes.type == cudaMemoryTypeUnregistered)
        return cufc_status(status == cudaSuccess ? cudaErrorInvalidValue : status);
    cufc_transfer transfer = {"cudaMemset", stream, "", false};
    cufc_constant_changed(rows.base);
    CUFC_PROFILE_COPY("cudaMemset", rows.base, NULL, cufc_bytes(&rows), stream);
    cufc_fill(&transfer, &rows, &value);
    cufc_trace("cudaMemset: fill of %zu bytes by %s", cufc_bytes(&rows), transfer.method);
    bool host_sees_it = attributes.type != cudaMemoryTypeDevice;
    return waits && host_sees_it ? cufc_status(cudaStreamSynchronize(stream)) : cudaSuccess;
}

int cudamemset_(cufc_any data, cufc_any value, cufc_any count)
{
    return fill(rows_of(data, NULL, count, NULL), value, cufc_default_stream(), true);
}

int cudamemsetasync_(cufc_any data, cufc_any value, cufc_any count, cufc_any stream)
{
    return fill(rows_of(data, NULL, count, NULL), value, cufc_stream_or_default(stream), false);
}

int cudamemset2d_(cufc_any data, cufc_any pitch, cufc_any value, cufc_any width, cufc_any height)
{
    return fill(rows_of(data, pitch, width, height), value, cufc_default_stream(), true);
}

int cudamemset2dasync_(cufc_any data, cufc_any pitch, cufc_any value, cufc_any width,
                       cufc_any height, cufc_any stream)
{
    return fill(rows_of(data, pitch, width, height), value, cufc_stream_or_default(stream), false);
}

int cudamemset3d_(const struct cudaPitchedPtr *pointer, cufc_any value,
                  const struct cudaExtent *extent)
{
    cufc_constant_changed(pointer->ptr);
    return cufc_status(
        cudaMemset3DAsync(*pointer, cufc_int(value), *extent, cufc_default_stream()));
}
