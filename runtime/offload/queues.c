// Creates the streams behind `async`, and waits for them.
#include "offload/queues.h"

#include "core/events.h"
#include "core/stop.h"
#include "memory/memory.h"
#include "offload/table.h"

typedef struct queue {
    int gpu;
    int64_t number;
    cudaStream_t stream;
    struct queue *next;
} queue;

// Queues are only ever added, at the front, so the list can be read without the lock.
static queue *_Atomic queues;

static _Thread_local int64_t default_queue = CUFC_ACC_DEFAULT_QUEUE;

void cufc_acc_set_default_async_(const cufc_descriptor *number)
{
    const int64_t wanted = cufc_integer(number);
    default_queue = wanted == CUFC_ACC_FIRST_DEFAULT ? CUFC_ACC_DEFAULT_QUEUE : wanted;
}

int cufc_acc_get_default_async_(void)
{
    return (int)default_queue;
}

static queue *find_queue(const char *site, int64_t number)
{
    int gpu = cufc_current_device(site);
    number = number == CUFC_ACC_DEFAULT_QUEUE ? default_queue : number;
    cufc_acc_lock();
    queue *found = queues;
    while (found && (found->gpu != gpu || found->number != number))
        found = found->next;
    if (!found) {
        found = cufc_host_buffer(site, sizeof *found);
        *found = (queue){.gpu = gpu, .number = number, .next = queues};
        cufc_check(cudaStreamCreate(&found->stream), site, "making an OpenACC queue");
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
    return number == CUFC_ACC_NO_QUEUE ? cufc_default_stream() : find_queue(site, number)->stream;
}

static void wait_for(const char *site, cudaStream_t stream, int64_t waiter)
{
    if (waiter == CUFC_ACC_NO_QUEUE) {
        cufc_check(cudaStreamSynchronize(stream), site, "work in an OpenACC queue");
        return;
    }
    cudaEvent_t event;
    cufc_check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), site, "the wait");
    cufc_check(cudaEventRecord(event, stream), site, "the wait");
    cufc_check(cudaStreamWaitEvent(cufc_acc_stream(site, waiter), event, 0), site, "the wait");
    cufc_check(cudaEventDestroy(event), site, "the wait");
}

void cufc_acc_wait_(const char *site_text, const cufc_descriptor *number,
                    const cufc_descriptor *async, size_t site_length)
{
    const char *site = cufc_site(site_text, site_length);
    int64_t waiter = cufc_integer_or(async, CUFC_ACC_NO_QUEUE);
    if (cufc_present(number)) {
        wait_for(site, cufc_acc_stream(site, cufc_integer(number)), waiter);
        return;
    }
    for (const queue *each = queues; each; each = each->next)
        if (each->gpu == cufc_current_device(site))
            wait_for(site, each->stream, waiter);
}

static bool is_idle(cudaStream_t stream)
{
    cudaError_t status = cudaStreamQuery(stream);
    if (status != cudaErrorNotReady)
        cufc_check(status, NULL, "work in an OpenACC queue");
    return status == cudaSuccess;
}

int cufc_acc_async_test_(const cufc_descriptor *number)
{
    return is_idle(cufc_acc_stream(NULL, cufc_integer(number)));
}

int cufc_acc_async_test_all_(void)
{
    for (const queue *each = queues; each; each = each->next)
        if (each->gpu == cufc_current_device(NULL) && !is_idle(each->stream))
            return false;
    return true;
}

cudaStream_t cufc_acc_get_cuda_stream_(const cufc_descriptor *number)
{
    return cufc_acc_stream(NULL, cufc_integer(number));
}

void cufc_acc_set_cuda_stream_(const cufc_descriptor *number, const cufc_descriptor *stream)
{
    find_queue(NULL, cufc_integer(number))->stream = cufc_address(stream);
}
