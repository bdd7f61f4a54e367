// cudafor: allocation, host registration and managed memory.
#include "core/events.h"
#include "core/stop.h"
#include "core/streams.h"
#include "cudafor/api.h"
#include "interpose/allocator.h"
#include "launch/graphs.h"

#include <limits.h>

enum { PITCH_BYTES = 512 }; // what cudaMallocPitch rounds to

int cufc_reserve_(int space, int element_bits, cufc_any count, cufc_any rows, int64_t extents[2],
                  cufc_any stream)
{
    int64_t element_bytes = element_bits / CHAR_BIT;
    int64_t multiple = rows ? PITCH_BYTES / element_bytes : 1;
    extents[0] = (cufc_integer(count) + multiple - 1) / multiple * multiple;
    extents[1] = cufc_integer_or(rows, 1);
    if (cufc_integer(count) < 0 || extents[1] < 0)
        return cudaErrorInvalidValue;
    size_t bytes = 0;
    if (__builtin_mul_overflow(extents[0], extents[1], &bytes) ||
        __builtin_mul_overflow(bytes, element_bytes, &bytes))
        return cudaErrorMemoryAllocation;
    void *address = NULL;
    cudaError_t status = cufc_present(stream)
                             ? cufc_allocate_in_order(bytes, cufc_address(stream), &address)
                             : cufc_try_allocate((cufc_space)space, bytes, &address);
    if (status == cudaSuccess)
        cufc_supply_next(address);
    return cufc_status(status);
}

int cufc_free_in_order_(cufc_any array, cufc_any stream)
{
    if (!cufc_disown(array->base))
        return cudaSuccess;
    cufc_hold(array->base);
    return cufc_status(cudaFreeAsync(array->base, cufc_address(stream)));
}

void cufc_report_pitch_(cufc_any pitch, int64_t elements)
{
    cufc_set_integer(pitch, elements);
}

// Memory behind a c_devptr is CUDA's own, which C code may free.
static void prepare_raw_allocation(void)
{
    cufc_flush_cache();
    cufc_note_foreign_memory();
}

int cufc_malloc_bytes_(void **pointer, cufc_any bytes, cufc_any stream)
{
    prepare_raw_allocation();
    return cufc_status(
        stream ? cudaMallocAsync(pointer, (size_t)cufc_integer(bytes), cufc_address(stream))
               : cudaMalloc(pointer, (size_t)cufc_integer(bytes)));
}

int cufc_malloc_managed_bytes_(void **pointer, cufc_any bytes, cufc_any flags)
{
    prepare_raw_allocation();
    return cufc_status(cudaMallocManaged(pointer, (size_t)cufc_integer(bytes),
                                         (unsigned)cufc_integer_or(flags, cudaMemAttachGlobal)));
}

int cufc_malloc_pitched_bytes_(void **pointer, cufc_any result, cufc_any width, cufc_any height)
{
    prepare_raw_allocation();
    size_t pitch = 0;
    cudaError_t status =
        cudaMallocPitch(pointer, &pitch, (size_t)cufc_integer(width), (size_t)cufc_integer(height));
    return cufc_answer(status, result, (int64_t)pitch);
}

int cudamalloc3d_(struct cudaPitchedPtr *pointer, const struct cudaExtent *extent)
{
    prepare_raw_allocation();
    return cufc_status(cudaMalloc3D(pointer, *extent));
}

int cufc_free_bytes_(void *const *pointer, cufc_any stream)
{
    cufc_block block;
    if (!(stream && cufc_disown(*pointer)) && cufc_find_block(*pointer, &block))
        return cufc_release(*pointer) ? cudaSuccess : cudaErrorInvalidValue;
    return cufc_status(stream ? cudaFreeAsync(*pointer, cufc_address(stream)) : cudaFree(*pointer));
}

int cudamemgetinfo_(cufc_any available_result, cufc_any total_result)
{
    cufc_flush_cache();
    cufc_collect_graphs();
    cufc_announce(CUFC_MEMORY_IS_MEASURED);
    size_t available = 0;
    size_t total = 0;
    cudaError_t status = cudaMemGetInfo(&available, &total);
    cufc_set_integer(available_result, (int64_t)available);
    return cufc_answer(status, total_result, (int64_t)total);
}

int cudamallochost_(void **pointer, cufc_any bytes)
{
    cufc_note_shared_memory();
    return cufc_status(cudaMallocHost(pointer, (size_t)cufc_integer(bytes)));
}

int cudahostalloc_(void **pointer, cufc_any bytes, cufc_any flags)
{
    cufc_note_shared_memory();
    return cufc_status(
        cudaHostAlloc(pointer, (size_t)cufc_integer(bytes), (unsigned)cufc_int(flags)));
}

int cudafreehost_(void *const *pointer)
{
    return cufc_status(cudaFreeHost(*pointer));
}

static size_t bytes_of(cufc_memory memory, cufc_any count)
{
    return memory.unit * (size_t)cufc_integer_or(count, 0);
}

int cudahostregister_(cufc_any data, cufc_any count, cufc_any flags)
{
    cufc_note_shared_memory();
    cufc_memory memory = cufc_memory_of(data);
    return cufc_status(cudaHostRegister(memory.address, bytes_of(memory, count),
                                        (unsigned)cufc_integer_or(flags, 0)));
}

int cudahostunregister_(cufc_any data)
{
    return cufc_status(cudaHostUnregister(cufc_memory_of(data).address));
}

int cudahostgetdevicepointer_(void **pointer, cufc_any data, cufc_any flags)
{
    cufc_note_foreign_memory();
    cufc_note_host_alias();
    return cufc_status(cudaHostGetDevicePointer(pointer, cufc_memory_of(data).address,
                                                (unsigned)cufc_integer_or(flags, 0)));
}

int cudahostgetflags_(cufc_any result, cufc_any data)
{
    unsigned flags = 0;
    cudaError_t status = cudaHostGetFlags(&flags, cufc_memory_of(data).address);
    return cufc_answer(status, result, flags);
}

// type(cudaPointerAttributes), which is shorter than CUDA 13's structure.
typedef struct {
    int type, device;
    void *on_device, *on_host;
} pointer_attributes;

int cudapointergetattributes_(pointer_attributes *result, cufc_any data)
{
    struct cudaPointerAttributes found;
    cudaError_t status = cudaPointerGetAttributes(&found, cufc_memory_of(data).address);
    if (status == cudaSuccess)
        *result =
            (pointer_attributes){found.type, found.device, found.devicePointer, found.hostPointer};
    return cufc_status(status);
}

int cudagetsymboladdress_(void **pointer, cufc_any symbol)
{
    *pointer = c_devloc_(symbol);
    return cudaSuccess;
}

int cudagetsymbolsize_(cufc_any result, cufc_any symbol)
{
    cufc_section section = cufc_section_of(symbol);
    return cufc_answer(cudaSuccess, result, (int64_t)cufc_bytes(&section));
}

// CUDA 13 takes a location where CUDA 12 takes a device number.
#if CUDART_VERSION >= 13000
static struct cudaMemLocation location_of(cufc_any device)
{
    bool is_host = cufc_int(device) == cudaCpuDeviceId;
    return (struct cudaMemLocation){is_host ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice,
                                    is_host ? 0 : cufc_int(device)};
}
#define PREFETCH_TARGET(device) location_of(device), 0
#else
#define location_of cufc_int
#define PREFETCH_TARGET cufc_int
#endif

int cudamemprefetchasync_(cufc_any data, cufc_any count, cufc_any device, cufc_any stream)
{
    cufc_memory memory = cufc_memory_of(data);
    return cufc_status(cudaMemPrefetchAsync(memory.address, bytes_of(memory, count),
                                            PREFETCH_TARGET(device),
                                            cufc_stream_or_default(stream)));
}

int cudamemadvise_(cufc_any data, cufc_any count, cufc_any advice, cufc_any device)
{
    cufc_memory memory = cufc_memory_of(data);
    return cufc_status(cudaMemAdvise(memory.address, bytes_of(memory, count), cufc_int(advice),
                                     location_of(device)));
}

// CUDA attaches only whole allocations, which a length of 0 stands for. The runtime's are rounded.
int cudastreamattachmemasync_(cufc_any stream, cufc_any data, cufc_any length, cufc_any flags)
{
    cufc_memory memory = cufc_memory_of(data);
    size_t bytes = bytes_of(memory, length);
    cufc_block block;
    if (cufc_find_block(memory.address, &block) && bytes == block.bytes)
        bytes = 0;
    return cufc_status(
        cudaStreamAttachMemAsync(cufc_address(stream), memory.address, bytes,
                                 (unsigned)cufc_integer_or(flags, cudaMemAttachSingle)));
}
