// Streams and events. Work is done by the call that submits it, so a stream is only a checked
// handle, and an event is a time.
#include "cpu/streams.h"

#include "cpu/device.h"
#include "cpu/errors.h"
#include "cpu/graphs.h"

#include <cufc_cpu.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <uthash.h>

enum { GREATEST_PRIORITY = -5, FIRST_HANDLE = 0x1000 };

// Handles are serial numbers, so a destroyed one never comes to mean something else.
typedef struct {
    uintptr_t handle;
    bool is_event;
    int device;
    unsigned flags;
    int priority;
    uint64_t recorded_at; // zero until an event is recorded
    UT_hash_handle hh;
} Object;

static Object *objects;
static uintptr_t next_handle = FIRST_HANDLE;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

uint64_t cufc_cpu_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void *create(Object contents)
{
    Object *object = malloc(sizeof *object);
    if (!object)
        return NULL;
    *object = contents;
    object->device = cufc_cpu_current_device();
    pthread_mutex_lock(&lock);
    object->handle = next_handle++;
    HASH_ADD(hh, objects, handle, sizeof object->handle, object);
    pthread_mutex_unlock(&lock);
    return (void *)object->handle;
}

static Object *find(const void *pointer, bool is_event)
{
    uintptr_t handle = (uintptr_t)pointer;
    Object *object;
    pthread_mutex_lock(&lock);
    HASH_FIND(hh, objects, &handle, sizeof handle, object);
    pthread_mutex_unlock(&lock);
    return object && object->is_event == is_event ? object : NULL;
}

static cudaError_t destroy(Object *object)
{
    REQUIRE(object, cudaErrorInvalidResourceHandle);
    pthread_mutex_lock(&lock);
    HASH_DEL(objects, object);
    pthread_mutex_unlock(&lock);
    free(object);
    return cudaSuccess;
}

void cufc_cpu_destroy_streams(int device)
{
    for (uintptr_t handle = FIRST_HANDLE; handle < next_handle; handle++) {
        Object *object = find((void *)handle, false);
        object = object ? object : find((void *)handle, true);
        if (object && object->device == device)
            destroy(object);
    }
}

// Describes a stream, the built-in ones included.
static cudaError_t describe(cudaStream_t stream, Object *description)
{
    Object built_in = {.handle = (uintptr_t)stream, .device = cufc_cpu_current_device()};
    const Object *object = built_in.handle <= 2 ? &built_in : find(stream, false);
    REQUIRE(object, cudaErrorInvalidResourceHandle);
    *description = (Object){.handle = object->handle,
                            .device = object->device,
                            .flags = object->flags,
                            .priority = object->priority};
    return cudaSuccess;
}

cudaError_t cufc_cpu_check_stream(cudaStream_t stream)
{
    Object description;
    return describe(stream, &description);
}

cudaError_t cufc_cpu_check_local_stream(cudaStream_t stream)
{
    Object description;
    TRY(describe(stream, &description));
    REQUIRE(description.device == cufc_cpu_current_device(), cudaErrorInvalidResourceHandle);
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority)
{
    REQUIRE(stream && flags <= cudaStreamNonBlocking, cudaErrorInvalidValue);
    priority = priority > 0 ? 0 : priority < GREATEST_PRIORITY ? GREATEST_PRIORITY : priority;
    *stream = create((Object){.flags = flags, .priority = priority});
    REQUIRE(*stream, cudaErrorMemoryAllocation);
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t *stream)
{
    return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    return destroy(find(stream, false));
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags)
{
    Object description;
    TRY(describe(stream, &description));
    REQUIRE(flags, cudaErrorInvalidValue);
    *flags = description.flags;
    return cudaSuccess;
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority)
{
    Object description;
    TRY(describe(stream, &description));
    REQUIRE(priority, cudaErrorInvalidValue);
    *priority = description.priority;
    return cudaSuccess;
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id)
{
    REQUIRE(id, cudaErrorInvalidValue);
    *id = (uintptr_t)stream;
    return cufc_cpu_check_stream(stream);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    if (least)
        *least = 0;
    if (greatest)
        *greatest = GREATEST_PRIORITY;
    return cufc_cpu_status();
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    TRY(cufc_cpu_check_stream(stream));
    return cufc_cpu_forbid_capture(stream);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    return cudaStreamQuery(stream);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    REQUIRE(flags <= 1, cudaErrorInvalidValue);
    TRY(cufc_cpu_check_stream(stream));
    TRY(cudaEventQuery(event));
    cufc_cpu_capture_wait(stream, event);
    return cudaSuccess;
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned flags)
{
    REQUIRE(callback && flags == 0, cudaErrorInvalidValue);
    TRY(cudaStreamQuery(stream));
    callback(stream, cudaSuccess, data);
    return cudaSuccess;
}

typedef struct {
    cudaHostFn_t function;
    void *data;
} HostCall;

static cudaError_t call_host(void *data)
{
    const HostCall *call = data;
    call->function(call->data);
    return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data)
{
    REQUIRE(function, cudaErrorInvalidValue);
    TRY(cufc_cpu_check_stream(stream));
    return cufc_cpu_submit(stream, call_host, &(HostCall){function, data}, sizeof(HostCall));
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    REQUIRE(event && flags < 2 * cudaEventInterprocess, cudaErrorInvalidValue);
    *event = create((Object){.is_event = true, .flags = flags});
    REQUIRE(*event, cudaErrorMemoryAllocation);
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    return destroy(find(event, true));
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    Object *object = find(event, true), description;
    TRY(describe(stream, &description));
    REQUIRE(object && object->device == description.device, cudaErrorInvalidResourceHandle);
    __atomic_store_n(&object->recorded_at, cufc_cpu_nanoseconds(), __ATOMIC_RELAXED);
    cufc_cpu_capture_record(event, stream);
    return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    REQUIRE(find(event, true), cudaErrorInvalidResourceHandle);
    return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    return cudaEventQuery(event);
}

static bool has_time(const Object *event)
{
    return event && event->recorded_at && !(event->flags & cudaEventDisableTiming);
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    const Object *first = find(start, true), *last = find(end, true);
    REQUIRE(milliseconds, cudaErrorInvalidValue);
    REQUIRE(has_time(first) && has_time(last) && first->device == last->device,
            cudaErrorInvalidResourceHandle);
    *milliseconds = (float)((double)(int64_t)(last->recorded_at - first->recorded_at) * 1e-6);
    return cudaSuccess;
}
