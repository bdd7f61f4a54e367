// Creates the streams behind `async`, and waits for them.
#include "offload/queues.h"

#include "check/queues.h"
#include "copy/queued.h"
#include "core/events.h"
#include "core/stop.h"
#include "memory/memory.h"
#include "offload/devices.h"
#include "offload/present/table.h"
#include "offload/routines/routines.h"

#include <sched.h>

typedef struct queue {
    int gpu;
    int64_t number;
    cudaStream_t stream;
    struct queue *next;
} queue;

// Queues are only ever added, at the front, so the list can be read without the lock.
static queue *_Atomic queues;

// Programs ask for the number of the default queue, and take a negative one for a failure.
enum { FIRST_DEFAULT_QUEUE = INT32_MAX };

static _Thread_local int64_t default_queue = FIRST_DEFAULT_QUEUE;
static atomic_bool has_synchronous_queue; // whose stream the program has given

ROUTINE(void, set_default_async, int number)
{
    default_queue = number == CUFC_ACC_FIRST_DEFAULT || number == CUFC_ACC_DEFAULT_QUEUE
                        ? FIRST_DEFAULT_QUEUE
                        : number;
}

ROUTINE(int, get_default_async, void)
{
    return (int)default_queue;
}

int64_t cufc_acc_queue_meant(int64_t number)
{
    return number == CUFC_ACC_DEFAULT_QUEUE ? default_queue : number;
}

static queue *find_queue(const char *site, int64_t number)
{
    const int gpu = cufc_current_device(site);
    queue *found = queues;
    while (found && (found->gpu != gpu || found->number != number))
        found = found->next;
    return found;
}

// A new queue takes `*given`, or else a stream of its own.
static queue *make_queue(const char *site, int64_t number, const cudaStream_t *given)
{
    cufc_acc_lock();
    queue *found = find_queue(site, number);
    if (!found) {
        found = cufc_host_buffer(site, sizeof *found);
        *found = (queue){cufc_current_device(site), number, given ? *given : NULL, queues};
        if (!given) {
            cufc_check(cudaStreamCreate(&found->stream), site, "making an OpenACC queue");
            cufc_check_queue(found->stream);
        }
        queues = found;
    }
    cufc_acc_unlock();
    return found;
}

// The streams are about to be destroyed. The queues stay in the list, as no device's.
static void forget_queues(void)
{
    for (queue *each = queues; each; each = each->next)
        if (each->gpu == cufc_current_device(NULL))
            each->gpu = -1;
}

CUFC_OBSERVE(CUFC_DEVICE_RESETS, forget_queues);

cudaStream_t cufc_acc_stream(const char *site, int64_t number)
{
    number = cufc_acc_queue_meant(number);
    if (number != CUFC_ACC_NO_QUEUE)
        return make_queue(site, number, NULL)->stream;
    const queue *given = has_synchronous_queue ? find_queue(site, number) : NULL;
    return given ? given->stream : cufc_default_stream();
}

ROUTINE(void *, get_cuda_stream, int number)
{
    return cufc_acc_default_gpu() < 0 ? NULL : cufc_acc_stream(NULL, number);
}

ROUTINE(int, set_cuda_stream, int number, void *stream)
{
    if (cufc_acc_default_gpu() < 0)
        return 0;
    const int64_t meant = cufc_acc_queue_meant(number);
    make_queue(NULL, meant, &(cudaStream_t){stream})->stream = stream;
    if (meant == CUFC_ACC_NO_QUEUE)
        has_synchronous_queue = true;
    return 0;
}

// ---- Waits and tests ----

void cufc_acc_wait_for(const char *site, cudaStream_t stream, int64_t waiter, int own)
{
    if (cufc_acc_queue_meant(waiter) == CUFC_ACC_NO_QUEUE) {
        cufc_check(cufc_finish_queue(stream), site, "work in an OpenACC queue");
        return;
    }
    cudaEvent_t event;
    cufc_check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), site, "the wait");
    cufc_check(cudaEventRecord(event, stream), site, "the wait");
    const int awaited = cufc_acc_switch_to(own);
    cufc_check(cudaStreamWaitEvent(cufc_acc_stream(site, waiter), event, 0), site, "the wait");
    cufc_acc_switch_to(awaited);
    cufc_check(cudaEventDestroy(event), site, "the wait");
}

void cufc_offload_wait(const char *site, long number, long waiter, int device)
{
    const int gpu = cufc_acc_gpu_for(site, device, false);
    if (gpu < 0)
        return;
    const int own = cufc_acc_switch_to(gpu);
    if (number != CUFC_ACC_ALL_QUEUES)
        cufc_acc_wait_for(site, cufc_acc_stream(site, number), waiter, own);
    for (const queue *each = queues; each && number == CUFC_ACC_ALL_QUEUES; each = each->next)
        if (each->gpu == gpu)
            cufc_acc_wait_for(site, each->stream, waiter, own);
    cufc_acc_switch_to(own);
}

void cufc_acc_wait_(const char *site, const cufc_descriptor *number, const cufc_descriptor *async,
                    const cufc_descriptor *device, size_t site_length)
{
    cufc_offload_wait(cufc_site(site, site_length), cufc_integer_or(number, CUFC_ACC_ALL_QUEUES),
                      cufc_integer_or(async, CUFC_ACC_NO_QUEUE),
                      (int)cufc_integer_or(device, CUFC_ACC_DEFAULT_DEVICE));
}

#define WAIT(name, number, waiter, device, ...)                                                    \
    ROUTINE(void, name, __VA_ARGS__)                                                               \
    {                                                                                              \
        cufc_offload_wait("acc_" #name, number, waiter, device);                                   \
    }

WAIT(wait, number, CUFC_ACC_NO_QUEUE, CUFC_ACC_DEFAULT_DEVICE, int number)
WAIT(wait_device, number, CUFC_ACC_NO_QUEUE, device, int number, int device)
WAIT(wait_async, number, waiter, CUFC_ACC_DEFAULT_DEVICE, int number, int waiter)
WAIT(wait_device_async, number, waiter, device, int number, int waiter, int device)
WAIT(wait_all, CUFC_ACC_ALL_QUEUES, CUFC_ACC_NO_QUEUE, CUFC_ACC_DEFAULT_DEVICE, void)
WAIT(wait_all_device, CUFC_ACC_ALL_QUEUES, CUFC_ACC_NO_QUEUE, device, int device)
WAIT(wait_all_async, CUFC_ACC_ALL_QUEUES, waiter, CUFC_ACC_DEFAULT_DEVICE, int waiter)
WAIT(wait_all_device_async, CUFC_ACC_ALL_QUEUES, waiter, device, int waiter, int device)
SYNONYM(async_wait, wait);
SYNONYM(async_wait_all, wait_all);

ROUTINE(int, async_test_device, int number, int device)
{
    const int gpu = cufc_acc_gpu_for(NULL, device, false);
    if (gpu < 0)
        return true;
    const int own = cufc_acc_switch_to(gpu);
    cudaError_t status = cudaSuccess;
    for (const queue *each = queues; each && status == cudaSuccess; each = each->next)
        if (each->gpu == gpu &&
            (number == CUFC_ACC_ALL_QUEUES || each->number == cufc_acc_queue_meant(number)))
            status = cudaStreamQuery(each->stream);
    if (status != cudaErrorNotReady)
        cufc_check(status, NULL, "work in an OpenACC queue");
    cufc_acc_switch_to(own);
    return status == cudaSuccess;
}

ROUTINE(int, async_test, int number)
{
    return OWN(async_test_device)(number, CUFC_ACC_DEFAULT_DEVICE);
}

ROUTINE(int, async_test_all_device, int device)
{
    return OWN(async_test_device)(CUFC_ACC_ALL_QUEUES, device);
}

ROUTINE(int, async_test_all, void)
{
    return OWN(async_test_device)(CUFC_ACC_ALL_QUEUES, CUFC_ACC_DEFAULT_DEVICE);
}

// The position of a queue that is idle, from 0; -1 if all are acc_async_sync.
ROUTINE(int, wait_any_device, int count, int *numbers, int device)
{
    for (bool has_queue = true; has_queue; sched_yield()) {
        has_queue = false;
        for (int k = 0; k < count; k++) {
            if (numbers[k] == CUFC_ACC_NO_QUEUE)
                continue;
            if (OWN(async_test_device)(numbers[k], device))
                return k;
            has_queue = true;
        }
    }
    return -1;
}

ROUTINE(int, wait_any, int count, int *numbers)
{
    return OWN(wait_any_device)(count, numbers, CUFC_ACC_DEFAULT_DEVICE);
}
