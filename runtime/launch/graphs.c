// Memory that lives as long as a graph, which may be replayed at any time and on any stream.
#include "launch/graphs.h"

#include "core/events.h"
#include "core/stop.h"
#include "memory/memory.h"

#include <pthread.h>
#include <stdlib.h>
#include <utlist.h>

typedef struct gift {
    void *memory; // null after a reset
    int device;
    atomic_bool is_unused;
    struct gift *next;
} gift;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gift *gifts;

cufc_capture cufc_capture_of(cudaStream_t stream)
{
    enum cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    cufc_capture capture = {0};
    const cudaGraphNode_t *nodes = NULL;
    size_t count = 0;
    if (stream)
        cudaStreamGetCaptureInfo(stream, &status, &capture.id, &capture.graph, &nodes,
#if CUDART_VERSION >= 13000
                                 NULL,
#endif
                                 &count);
    capture.last = count == 1 ? nodes[0] : NULL;
    return status == cudaStreamCaptureStatusActive ? capture : (cufc_capture){0};
}

static void mark_unused(void *given)
{
    ((gift *)given)->is_unused = true;
}

void cufc_give_to_graph(cudaStream_t stream, void *memory)
{
    static const char WHAT[] = "giving memory to a graph";
    gift *given = cufc_host_buffer(NULL, sizeof *given);
    *given = (gift){.memory = memory, .device = cufc_current_device(NULL)};
    cudaUserObject_t object = NULL;
    cufc_check(cudaUserObjectCreate(&object, given, mark_unused, 1, cudaUserObjectNoDestructorSync),
               NULL, WHAT);
    cufc_check(cudaGraphRetainUserObject(cufc_capture_of(stream).graph, object, 1,
                                         cudaGraphUserObjectMove),
               NULL, WHAT);
    pthread_mutex_lock(&lock);
    LL_PREPEND(gifts, given);
    pthread_mutex_unlock(&lock);
}

static _Thread_local cudaStream_t keeping_stream;

static bool keep_in_graph(void *block)
{
    bool is_kept = cufc_capture_of(keeping_stream).id != 0;
    if (is_kept)
        cufc_give_to_graph(keeping_stream, block);
    return is_kept;
}

void cufc_keep_releases(cudaStream_t stream)
{
    keeping_stream = stream;
    cufc_block_keeper = stream ? keep_in_graph : NULL;
}

void cufc_collect_graphs(void)
{
    pthread_mutex_lock(&lock);
    for (gift **link = &gifts, *each; (each = *link);) {
        if (!each->is_unused) {
            link = &each->next;
            continue;
        }
        int device = 0;
        if (cufc_space_of(NULL, each->memory, &device) == CUFC_PINNED)
            cudaFreeHost(each->memory);
        else
            cudaFree(each->memory);
        *link = each->next;
        free(each);
    }
    pthread_mutex_unlock(&lock);
}

CUFC_OBSERVE(CUFC_MEMORY_IS_SHORT, cufc_collect_graphs);

static void forget_device(void)
{
    pthread_mutex_lock(&lock);
    for (gift *each = gifts; each; each = each->next)
        if (each->device == cufc_current_device(NULL))
            each->memory = NULL;
    pthread_mutex_unlock(&lock);
}

CUFC_OBSERVE(CUFC_DEVICE_RESETS, forget_device);
