// Device, managed and pinned memory, and questions about it.
#include "cpu/memory/memory.h"

#include "cpu/device.h"
#include "cpu/errors.h"
#include "cpu/graphs.h"
#include "cpu/memory/guard.h"
#include "cpu/memory/regions.h"
#include "cpu/streams.h"

#include <stdint.h>
#include <stdlib.h>

static size_t padding(size_t bytes)
{
    return -bytes % CUFC_CPU_ALIGNMENT;
}

static bool is_guarded(const cufc_cpu_region *region)
{
    return region->type == cudaMemoryTypeDevice && cufc_cpu_guarded();
}

static void free_block(const cufc_cpu_region *region)
{
    if (is_guarded(region))
        cufc_cpu_unmap_guarded(region);
    else
        free(region->block);
}

// New memory is zero. CUDA does not promise that, but it is usually so and programs depend on it.
static cudaError_t add_block(cufc_cpu_region *region)
{
    if (is_guarded(region))
        return cufc_cpu_map_guarded(region);
    region->block = calloc(region->bytes + 2 * cufc_cpu_margin(region) + CUFC_CPU_ALIGNMENT, 1);
    if (!region->block)
        return cudaErrorMemoryAllocation;
    region->start =
        (char *)region->block + cufc_cpu_margin(region) + padding((uintptr_t)region->block);
    cudaError_t error = cufc_cpu_add_region(*region);
    if (error != cudaSuccess)
        free(region->block);
    return error;
}

static cudaError_t allocate(void **pointer, size_t bytes, enum cudaMemoryType type, unsigned flags)
{
    REQUIRE(pointer, cudaErrorInvalidValue);
    *pointer = NULL;
    REQUIRE(bytes <= PTRDIFF_MAX / 2, cudaErrorMemoryAllocation);
    if (bytes == 0)
        return cudaSuccess;
    cufc_cpu_region region = {
        .bytes = bytes, .type = type, .device = cufc_cpu_current_device(), .flags = flags};
    TRY(cufc_cpu_report(add_block(&region)));
    *pointer = region.start;
    return cudaSuccess;
}

static void release(cufc_cpu_region region)
{
    cufc_cpu_remove_region(region);
    free_block(&region);
}

static cudaError_t release_pointer(void *pointer, bool pinned)
{
    if (!pointer)
        return cufc_cpu_status();
    cufc_cpu_region region = cufc_cpu_find_region(pointer);
    REQUIRE(region.block && region.start == pointer &&
                pinned == (region.type == cudaMemoryTypeHost),
            cudaErrorInvalidValue);
    release(region);
    return cudaSuccess;
}

typedef struct {
    int device;
    cufc_cpu_region *found;
    size_t count;
} Collection;

static void collect(const cufc_cpu_region *region, void *data)
{
    Collection *collection = data;
    if (region->device != collection->device)
        return;
    cufc_cpu_region *found = reallocarray(collection->found, collection->count + 1, sizeof *found);
    if (!found)
        return;
    found[collection->count++] = *region;
    collection->found = found;
}

void cufc_cpu_free_all(int device)
{
    Collection collection = {.device = device};
    cufc_cpu_visit_regions(collect, &collection);
    for (size_t i = 0; i < collection.count; i++)
        release(collection.found[i]);
    free(collection.found);
}

cudaError_t cudaMalloc(void **pointer, size_t bytes)
{
    return allocate(pointer, bytes, cudaMemoryTypeDevice, 0);
}

cudaError_t cudaMallocAsync(void **pointer, size_t bytes, cudaStream_t stream)
{
    TRY(cufc_cpu_check_stream(stream));
    return cudaMalloc(pointer, bytes);
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height)
{
    REQUIRE(pitch, cudaErrorInvalidValue);
    size_t bytes = 0;
    REQUIRE(!__builtin_add_overflow(width, padding(width), pitch) &&
                !__builtin_mul_overflow(*pitch, height, &bytes),
            cudaErrorMemoryAllocation);
    return cudaMalloc(pointer, bytes);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pointer, struct cudaExtent extent)
{
    size_t rows;
    REQUIRE(pointer, cudaErrorInvalidValue);
    REQUIRE(!__builtin_mul_overflow(extent.height, extent.depth, &rows), cudaErrorMemoryAllocation);
    *pointer = make_cudaPitchedPtr(NULL, 0, extent.width, extent.height);
    return cudaMallocPitch(&pointer->ptr, &pointer->pitch, extent.width, rows);
}

cudaError_t cudaMallocManaged(void **pointer, size_t bytes, unsigned flags)
{
    REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost, cudaErrorInvalidValue);
    return allocate(pointer, bytes, cudaMemoryTypeManaged, flags);
}

cudaError_t cudaFree(void *pointer)
{
    if (pointer)
        cufc_cpu_note_device_wait();
    return release_pointer(pointer, false);
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream)
{
    TRY(cufc_cpu_check_stream(stream));
    if (!cufc_cpu_is_captured(stream))
        return release_pointer(pointer, false);
    cufc_cpu_free_with_graph(stream, pointer);
    return cudaSuccess;
}

cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned flags)
{
    REQUIRE(flags < 2 * cudaHostAllocWriteCombined, cudaErrorInvalidValue);
    return allocate(pointer, bytes, cudaMemoryTypeHost, flags | cudaHostAllocMapped);
}

cudaError_t cudaMallocHost(void **pointer, size_t bytes)
{
    return cudaHostAlloc(pointer, bytes, cudaHostAllocDefault);
}

cudaError_t cudaFreeHost(void *pointer)
{
    if (pointer)
        cufc_cpu_note_device_wait();
    return release_pointer(pointer, true);
}

cudaError_t cudaHostRegister(void *pointer, size_t bytes, unsigned flags)
{
    REQUIRE(pointer && bytes > 0 && flags < 2 * cudaHostRegisterReadOnly, cudaErrorInvalidValue);
    cufc_cpu_region region = {pointer, bytes, NULL, cudaMemoryTypeHost, cufc_cpu_current_device(),
                              flags};
    return cufc_cpu_report(cufc_cpu_add_region(region));
}

cudaError_t cudaHostUnregister(void *pointer)
{
    cufc_cpu_region region = cufc_cpu_find_region(pointer);
    REQUIRE(region.type == cudaMemoryTypeHost, cudaErrorHostMemoryNotRegistered);
    REQUIRE(region.start == pointer && !region.block, cudaErrorInvalidValue);
    release(region);
    return cudaSuccess;
}

cudaError_t cudaHostGetFlags(unsigned *flags, void *pointer)
{
    cufc_cpu_region region = cufc_cpu_find_region(pointer);
    REQUIRE(flags && region.type == cudaMemoryTypeHost, cudaErrorInvalidValue);
    *flags = region.flags;
    return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void **on_device, void *on_host, unsigned flags)
{
    REQUIRE(on_device && flags == 0, cudaErrorInvalidValue);
    TRY(cudaHostGetFlags(&flags, on_host));
    *on_device = on_host;
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer)
{
    REQUIRE(attributes, cudaErrorInvalidValue);
    cufc_cpu_region region = cufc_cpu_find_region(pointer);
    *attributes = (struct cudaPointerAttributes){
        .type = region.type,
        .device = region.device,
        .devicePointer = region.type == cudaMemoryTypeUnregistered ? NULL : (void *)pointer,
        .hostPointer = region.type == cudaMemoryTypeDevice ? NULL : (void *)pointer,
    };
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total)
{
    if (available)
        *available = cufc_cpu_free_bytes(cufc_cpu_current_device());
    if (total)
        *total = cufc_cpu_card()->totalGlobalMem;
    return cufc_cpu_status();
}

// Managed memory never moves, so hints about it are only checked.
static cudaError_t check_hint(const void *pointer, size_t bytes, struct cudaMemLocation location)
{
    cufc_cpu_region region = cufc_cpu_find_region(pointer);
    REQUIRE(region.type == cudaMemoryTypeManaged &&
                bytes <= region.bytes - (size_t)((const char *)pointer - region.start),
            cudaErrorInvalidValue);
    REQUIRE(location.type != cudaMemLocationTypeDevice || cufc_cpu_is_device(location.id),
            cudaErrorInvalidDevice);
    return cudaSuccess;
}

cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t bytes, struct cudaMemLocation location,
                                 unsigned flags, cudaStream_t stream)
{
    REQUIRE(flags == 0, cudaErrorInvalidValue);
    TRY(cufc_cpu_check_stream(stream));
    return check_hint(pointer, bytes, location);
}

cudaError_t cudaMemAdvise(const void *pointer, size_t bytes, enum cudaMemoryAdvise advice,
                          struct cudaMemLocation location)
{
    REQUIRE(advice >= cudaMemAdviseSetReadMostly && advice <= cudaMemAdviseUnsetAccessedBy,
            cudaErrorInvalidValue);
    if (advice <= cudaMemAdviseUnsetReadMostly || advice == cudaMemAdviseUnsetPreferredLocation)
        location.type = cudaMemLocationTypeInvalid;
    return check_hint(pointer, bytes, location);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t bytes,
                                     unsigned flags)
{
    REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
                flags == cudaMemAttachSingle,
            cudaErrorInvalidValue);
    TRY(cufc_cpu_check_stream(stream));
    return check_hint(pointer, bytes, (struct cudaMemLocation){cudaMemLocationTypeInvalid, 0});
}
