// Streams and events. Work is done by the call that submits it, so a stream is only a checked
// handle, and an event is a time. The checks are told what a GPU would have waited for.
#include "cpu/streams.h"

#include "check/queues.h"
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
    bool is_event, is_queue;
    int device;
    unsigned flags;
    int priority;
    uint64_t recorded_at; // zero until an event is recorded
    cufc_clock clock;     // of an event, for the checks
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

typedef struct {
    int device;
    unsigned flags;
    int priority;
} Description;

static bool is_built_in(cudaStream_t stream)
{
    return (uintptr_t)stream <= (uintptr_t)cudaStreamPerThread;
}

static cudaError_t describe(cudaStream_t stream, Description *description)
{
    const Object *object = is_built_in(stream) ? NULL : find(stream, false);
    REQUIRE(object || is_built_in(stream), cudaErrorInvalidResourceHandle);
    *description = object ? (Description){object->device, object->flags, object->priority}
                          : (Description){.device = cufc_cpu_current_device()};
    return cudaSuccess;
}

cufc_stream_key cufc_cpu_stream_key(cudaStream_t stream)
{
    const Object *object = is_built_in(stream) ? NULL : find(stream, false);
    const bool is_blocking = !object || object->flags != cudaStreamNonBlocking;
    return (cufc_stream_key){stream == cudaStreamLegacy ? NULL : stream,
                             object ? object->device : cufc_cpu_current_device(), is_blocking,
                             is_blocking && !(object && object->is_queue)};
}

void cufc_check_queue(cudaStream_t stream)
{
    Object *object = find(stream, false);
    if (object)
        object->is_queue = true;
}

void cufc_cpu_note_wait(cudaStream_t stream)
{
    if (!cufc_is_checking)
        return;
    cufc_clock clock = cufc_stream_clock(cufc_cpu_stream_key(stream), NULL);
    cufc_host_awaits(&clock);
}

void cufc_cpu_note_device_wait(void)
{
    if (cufc_is_checking)
        cufc_host_awaits_device(cufc_cpu_current_device());
}

cudaError_t cufc_cpu_check_stream(cudaStream_t stream)
{
    Description description;
    return describe(stream, &description);
}

cudaError_t cufc_cpu_check_local_stream(cudaStream_t stream)
{
    Description description;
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
    if (cufc_is_checking && !is_built_in(stream))
        cufc_forget_stream_order(cufc_cpu_stream_key(stream));
    return destroy(find(stream, false));
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags)
{
    Description description;
    TRY(describe(stream, &description));
    REQUIRE(flags, cudaErrorInvalidValue);
    *flags = description.flags;
    return cudaSuccess;
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority)
{
    Description description;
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
    TRY(cufc_cpu_forbid_capture(stream));
    if (!cufc_is_checking)
        return cudaSuccess;
    cufc_clock clock = cufc_stream_clock(cufc_cpu_stream_key(stream), NULL);
    return cufc_host_polls(&clock) ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    TRY(cufc_cpu_check_stream(stream));
    TRY(cufc_cpu_forbid_capture(stream));
    cufc_cpu_note_wait(stream);
    return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    const Object *object = find(event, true);
    REQUIRE(flags <= 1, cudaErrorInvalidValue);
    TRY(cufc_cpu_check_stream(stream));
    REQUIRE(object, cudaErrorInvalidResourceHandle);
    cufc_cpu_capture_wait(stream, event);
    if (cufc_is_checking)
        cufc_stream_clock(cufc_cpu_stream_key(stream), &object->clock);
    return cudaSuccess;
}

typedef struct {
    cudaStreamCallback_t function;
    cudaStream_t stream;
    void *data;
} Callback;

static cudaError_t call_back(void *data)
{
    const Callback *call = data;
    call->function(call->stream, cudaSuccess, call->data);
    return cudaSuccess;
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned flags)
{
    REQUIRE(callback && flags == 0, cudaErrorInvalidValue);
    TRY(cufc_cpu_check_stream(stream));
    TRY(cufc_cpu_forbid_capture(stream));
    return cufc_cpu_submit(stream, call_back, &(Callback){callback, stream, data},
                           sizeof(Callback));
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
    Object *object = find(event, true);
    Description description;
    TRY(describe(stream, &description));
    REQUIRE(object && object->device == description.device, cudaErrorInvalidResourceHandle);
    __atomic_store_n(&object->recorded_at, cufc_cpu_nanoseconds(), __ATOMIC_RELAXED);
    cufc_cpu_capture_record(event, stream);
    if (cufc_is_checking)
        object->clock = cufc_stream_clock(cufc_cpu_stream_key(stream), NULL);
    return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    const Object *object = find(event, true);
    REQUIRE(object, cudaErrorInvalidResourceHandle);
    return !cufc_is_checking || cufc_host_polls(&object->clock) ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    const Object *object = find(event, true);
    REQUIRE(object, cudaErrorInvalidResourceHandle);
    if (cufc_is_checking)
        cufc_host_awaits(&object->clock);
    return cudaSuccess;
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
