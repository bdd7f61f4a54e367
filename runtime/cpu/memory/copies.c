// Copies and fills. Each is a box of rows; the flat and two-dimensional forms are special cases.
#include "check/names.h"
#include "check/queues.h"
#include "cpu/device.h"
#include "cpu/errors.h"
#include "cpu/graphs.h"
#include "cpu/memory/regions.h"
#include "cpu/streams.h"

#include <stdint.h>
#include <string.h>

static char *row(struct cudaPitchedPtr array, size_t y, size_t z)
{
    return (char *)array.ptr + (z * array.ysize + y) * array.pitch;
}

static struct cudaPitchedPtr rows(const void *start, size_t pitch, size_t height)
{
    return make_cudaPitchedPtr((void *)start, pitch, pitch, height);
}

static bool is_empty(struct cudaExtent box)
{
    return box.width == 0 || box.height == 0 || box.depth == 0;
}

// The box must end inside the allocation that it starts in. Memory from other allocators may stand
// for device memory, except under the guard.
static cudaError_t check_box(struct cudaPitchedPtr array, struct cudaExtent box, bool on_device)
{
    REQUIRE(array.ptr && box.width <= PTRDIFF_MAX, cudaErrorInvalidValue);
    REQUIRE(box.width <= array.pitch || (box.height == 1 && box.depth == 1),
            cudaErrorInvalidPitchValue);
    REQUIRE(box.height <= array.ysize || box.depth == 1, cudaErrorInvalidValue);
    cufc_cpu_region region = cufc_cpu_find_region(array.ptr);
    if (region.type == cudaMemoryTypeUnregistered)
        REQUIRE(!on_device || !cufc_cpu_guarded(), cudaErrorInvalidValue);
    else
        REQUIRE((uintptr_t)row(array, box.height - 1, box.depth - 1) + box.width -
                        (uintptr_t)region.start <=
                    region.bytes,
                cudaErrorInvalidValue);
    return cudaSuccess;
}

// A copy, or a fill with `value` if there is no source.
typedef struct {
    struct cudaPitchedPtr to, from;
    struct cudaExtent box;
    int value;
} Transfer;

// Under the runtime's own waits, the host's side is a buffer of its own or is held back.
static void check_side(struct cudaPitchedPtr side, struct cudaExtent box, bool writes)
{
    const cufc_page *page = cufc_page_of((uintptr_t)side.ptr);
    const bool is_on_device = page && page->traits & CUFC_PAGE_IS_DEVICE;
    if (!cufc_is_ordered(page) || (cufc_own_waits && !is_on_device))
        return;
    const cufc_label label = cufc_label_of_caller(cufc_caller_now());
    for (size_t z = 0; z < box.depth; z++)
        for (size_t y = 0; y < box.height; y++) {
            const char *start = row(side, y, z);
            CUFC_EACH_WORD(word, start, box.width)
            cufc_order_access(cufc_current_task, cufc_cell_of(word), word,
                              cufc_mask_in(word, start, box.width), writes, label);
        }
}

void cufc_hold_back(const char *site, const void *host, size_t bytes, cudaStream_t stream)
{
    const cufc_task task = cufc_add_task(cufc_cpu_stream_key(stream));
    const cufc_label label = cufc_label_at_site(NULL, cufc_intern(site, strlen(site)));
    CUFC_EACH_WORD(word, host, bytes)
    cufc_record_access(&task, cufc_cell_of(word), cufc_mask_in(word, host, bytes), true, label);
}

static cudaError_t transfer(void *data)
{
    const Transfer *job = data;
    if (cufc_is_checking) {
        check_side(job->from, job->box, false);
        check_side(job->to, job->box, true);
    }
    cufc_cpu_open_device_memory();
    for (size_t z = 0; z < job->box.depth; z++)
        for (size_t y = 0; y < job->box.height; y++)
            if (job->from.ptr)
                memmove(row(job->to, y, z), row(job->from, y, z), job->box.width);
            else
                memset(row(job->to, y, z), job->value, job->box.width);
    cufc_cpu_close_device_memory();
    return cudaSuccess;
}

static bool is_of_type(const void *address, enum cudaMemoryType type)
{
    return cufc_cpu_find_region(address).type == type;
}

// The calls without a stream wait, unless all their data is the device's. `from` may be null.
static cudaError_t waited(cudaError_t status, const void *to, const void *from)
{
    if (cufc_is_checking && status == cudaSuccess &&
        (!is_of_type(to, cudaMemoryTypeDevice) ||
         (from && !is_of_type(from, cudaMemoryTypeDevice))))
        cufc_cpu_note_wait(NULL);
    return status;
}

static cudaError_t copy_box(struct cudaPitchedPtr to, struct cudaPitchedPtr from,
                            struct cudaExtent box, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    TRY(cufc_cpu_check_stream(stream));
    REQUIRE(kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
    if (is_empty(box))
        return cudaSuccess;
    TRY(check_box(to, box, kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice));
    TRY(check_box(from, box, kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice));
    TRY(cufc_cpu_submit(stream, transfer, &(Transfer){to, from, box, 0}, sizeof(Transfer)));
    // A GPU too finishes a copy of pageable memory before the call returns.
    if (cufc_is_checking && (is_of_type(to.ptr, cudaMemoryTypeUnregistered) ||
                             is_of_type(from.ptr, cudaMemoryTypeUnregistered)))
        cufc_cpu_note_wait(stream);
    return cudaSuccess;
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream)
{
    return copy_box(rows(to, to_pitch, height), rows(from, from_pitch, height),
                    make_cudaExtent(width, height, 1), kind, stream);
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, enum cudaMemcpyKind kind)
{
    return waited(cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, NULL), to,
                  from);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind)
{
    return waited(cudaMemcpyAsync(to, from, bytes, kind, NULL), to, from);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device,
                                size_t bytes, cudaStream_t stream)
{
    REQUIRE(cufc_cpu_is_device(to_device) && cufc_cpu_is_device(from_device),
            cudaErrorInvalidDevice);
    return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
}

// cudaMemcpyPeer is ordered against all the work of its devices, which to the checks is a wait.
static void await_peers(int one, int other)
{
    if (!cufc_is_checking)
        return;
    cufc_host_awaits_device(one);
    cufc_host_awaits_device(other);
    cufc_cpu_note_device_wait();
}

cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t bytes)
{
    await_peers(to_device, from_device);
    TRY(cudaMemcpyPeerAsync(to, to_device, from, from_device, bytes, NULL));
    await_peers(to_device, from_device);
    return cudaSuccess;
}

static struct cudaPitchedPtr starting_at(struct cudaPitchedPtr array, struct cudaPos position)
{
    if (array.ptr)
        array.ptr = row(array, position.y, position.z) + position.x;
    return array;
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *copy, cudaStream_t stream)
{
    REQUIRE(copy && !copy->srcArray && !copy->dstArray, cudaErrorInvalidValue);
    return copy_box(starting_at(copy->dstPtr, copy->dstPos),
                    starting_at(copy->srcPtr, copy->srcPos), copy->extent, copy->kind, stream);
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *copy)
{
    TRY(cudaMemcpy3DAsync(copy, NULL));
    return waited(cudaSuccess, copy->dstPtr.ptr, copy->srcPtr.ptr);
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr to, int value, struct cudaExtent extent,
                              cudaStream_t stream)
{
    TRY(cufc_cpu_check_stream(stream));
    if (is_empty(extent))
        return cudaSuccess;
    TRY(check_box(to, extent, true));
    Transfer fill = {.to = to, .box = extent, .value = value};
    return cufc_cpu_submit(stream, transfer, &fill, sizeof fill);
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr to, int value, struct cudaExtent extent)
{
    return waited(cudaMemset3DAsync(to, value, extent, NULL), to.ptr, NULL);
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream)
{
    return cudaMemset3DAsync(rows(to, pitch, height), value, make_cudaExtent(width, height, 1),
                             stream);
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t height)
{
    return waited(cudaMemset2DAsync(to, pitch, value, width, height, NULL), to, NULL);
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream)
{
    return cudaMemset2DAsync(to, bytes, value, bytes, 1, stream);
}

cudaError_t cudaMemset(void *to, int value, size_t bytes)
{
    return waited(cudaMemsetAsync(to, value, bytes, NULL), to, NULL);
}
