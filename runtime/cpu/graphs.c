// Stream capture. A graph is a list of work, in the order in which it was submitted.
#include "cpu/graphs.h"

#include "cpu/errors.h"
#include "cpu/streams.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

enum { ARGUMENT_ALIGNMENT = 64 };

typedef struct Node {
    cufc_cpu_work *work; // null if the node only holds something
    void *data;
    cudaHostFn_t destroy; // called with `object` when the graph goes
    void *object;
    struct Node *prev, *next;
} Node;

// A captured graph never changes, so it serves as its own executable form.
struct CUgraph_st {
    Node *nodes;
    cudaGraphNode_t last; // that does work
    unsigned long long capture_id;
    _Atomic int references;
    const void *origin; // the stream on which the capture began
    bool blocks_default_stream, is_spoilt;
};

// A stream or event that takes part in a capture.
typedef struct Member {
    const void *key;
    cudaGraph_t graph;
    struct Member *next;
} Member;

static Member *members;
static _Atomic int open_captures;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *allocated(void *memory)
{
    if (!memory)
        cufc_cpu_stop("out of memory for a graph");
    return memory;
}

static const void *key_of(const void *handle)
{
    static _Thread_local char this_thread;
    return handle == cudaStreamPerThread ? &this_thread : handle;
}

static cudaGraph_t capture_of(const void *handle)
{
    if (!open_captures)
        return NULL;
    Member *member;
    pthread_mutex_lock(&lock);
    LL_SEARCH_SCALAR(members, member, key, key_of(handle));
    cudaGraph_t graph = member ? member->graph : NULL;
    pthread_mutex_unlock(&lock);
    return graph;
}

// A null graph takes the handle out of its capture.
static void join(const void *handle, cudaGraph_t graph)
{
    Member *member;
    pthread_mutex_lock(&lock);
    LL_SEARCH_SCALAR(members, member, key, key_of(handle));
    if (!member) {
        member = allocated(calloc(1, sizeof *member));
        member->key = key_of(handle);
        LL_PREPEND(members, member);
    }
    member->graph = graph;
    pthread_mutex_unlock(&lock);
}

static void close_capture(cudaGraph_t graph)
{
    pthread_mutex_lock(&lock);
    for (Member **link = &members, *member; (member = *link);) {
        if (member->graph && member->graph != graph) {
            link = &member->next;
        } else {
            *link = member->next;
            free(member);
        }
    }
    open_captures--;
    pthread_mutex_unlock(&lock);
}

// The default stream would wait for a capture of an ordinary stream, which CUDA does not allow.
static bool spoils_a_capture(cudaStream_t stream)
{
    bool spoils = false;
    if (!open_captures || (stream && stream != cudaStreamLegacy))
        return false;
    pthread_mutex_lock(&lock);
    for (Member *member = members; member; member = member->next)
        if (member->graph && member->graph->blocks_default_stream)
            spoils = member->graph->is_spoilt = true;
    pthread_mutex_unlock(&lock);
    return spoils;
}

static void *append(cudaGraph_t graph, Node contents, const void *data, size_t bytes)
{
    Node *node = allocated(malloc(sizeof *node));
    size_t room = (bytes / ARGUMENT_ALIGNMENT + 1) * ARGUMENT_ALIGNMENT;
    *node = contents;
    node->data = memcpy(allocated(aligned_alloc(ARGUMENT_ALIGNMENT, room)), data, bytes);
    pthread_mutex_lock(&lock);
    DL_APPEND(graph->nodes, node);
    graph->last = node->work ? (cudaGraphNode_t)node : graph->last;
    pthread_mutex_unlock(&lock);
    return node->data;
}

static cudaError_t perform(cudaStream_t stream, cufc_cpu_work *work, void *data)
{
    if (!cufc_is_checking)
        return work(data);
    const cufc_task task = cufc_add_task(cufc_cpu_stream_key(stream)), *outer = cufc_current_task;
    cufc_current_task = &task;
    cudaError_t status = work(data);
    cufc_current_task = outer;
    return status;
}

cudaError_t cufc_cpu_submit(cudaStream_t stream, cufc_cpu_work *work, void *data, size_t bytes)
{
    REQUIRE(!spoils_a_capture(stream), cudaErrorStreamCaptureImplicit);
    cudaGraph_t graph = capture_of(stream);
    if (!graph)
        return perform(stream, work, data);
    append(graph, (Node){.work = work}, data, bytes);
    return cudaSuccess;
}

bool cufc_cpu_is_captured(cudaStream_t stream)
{
    return capture_of(stream);
}

void *cufc_cpu_copy_into_graph(cudaStream_t stream, const void *data, size_t bytes)
{
    return append(capture_of(stream), (Node){0}, data, bytes);
}

void *cufc_cpu_data_of(cudaGraphNode_t node, cufc_cpu_work *work)
{
    return node && ((Node *)node)->work == work ? ((Node *)node)->data : NULL;
}

static void free_on_device(void *memory)
{
    cudaFree(memory);
}

void cufc_cpu_free_with_graph(cudaStream_t stream, void *memory)
{
    append(capture_of(stream), (Node){.destroy = free_on_device, .object = memory}, "", 0);
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t *object, void *data, cudaHostFn_t destroy,
                                 unsigned references, unsigned flags)
{
    REQUIRE(object && destroy && references == 1 && flags == cudaUserObjectNoDestructorSync,
            cudaErrorInvalidValue);
    Node *node = allocated(malloc(sizeof *node));
    *node = (Node){.destroy = destroy, .object = data};
    *object = (cudaUserObject_t)node;
    return cudaSuccess;
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count,
                                      unsigned flags)
{
    REQUIRE(graph && object && count == 1 && flags == cudaGraphUserObjectMove,
            cudaErrorInvalidValue);
    append(graph, *(Node *)object, "", 0);
    free(object);
    return cudaSuccess;
}

void cufc_cpu_capture_record(cudaEvent_t event, cudaStream_t stream)
{
    if (open_captures)
        join(event, capture_of(stream));
}

void cufc_cpu_capture_wait(cudaStream_t stream, cudaEvent_t event)
{
    cudaGraph_t graph = capture_of(event);
    if (graph)
        join(stream, graph);
}

cudaError_t cufc_cpu_forbid_capture(cudaStream_t stream)
{
    cudaGraph_t graph = capture_of(stream);
    if (graph)
        graph->is_spoilt = true;
    REQUIRE(!graph, cudaErrorStreamCaptureUnsupported);
    return cudaSuccess;
}

cudaError_t cufc_cpu_forbid_any_capture(void)
{
    if (!open_captures)
        return cudaSuccess;
    pthread_mutex_lock(&lock);
    for (Member *member = members; member; member = member->next)
        if (member->graph)
            member->graph->is_spoilt = true;
    pthread_mutex_unlock(&lock);
    return cufc_cpu_report(cudaErrorStreamCaptureUnsupported);
}

// A library may wait, as it does to return a scalar, so the checks take it that it does.
void cufc_cpu_begin_library_call(const char *library)
{
    if (open_captures)
        cufc_cpu_stop("the CPU back end cannot capture calls of %s into a graph", library);
    cufc_cpu_note_device_wait();
}

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags)
{
    REQUIRE(graph && flags == 0, cudaErrorInvalidValue);
    *graph = allocated(calloc(1, sizeof **graph));
    (*graph)->references = 1;
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    REQUIRE(graph, cudaErrorInvalidValue);
    if (--graph->references > 0)
        return cudaSuccess;
    for (Node *node = graph->nodes, *next; node; node = next) {
        next = node->next;
        if (node->destroy)
            node->destroy(node->object);
        free(node->data);
        free(node);
    }
    free(graph);
    return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
    unsigned flags;
    cudaGraph_t graph;
    TRY(cudaStreamGetFlags(stream, &flags));
    REQUIRE(mode <= cudaStreamCaptureModeRelaxed, cudaErrorInvalidValue);
    REQUIRE(stream && stream != cudaStreamLegacy, cudaErrorStreamCaptureUnsupported);
    REQUIRE(!capture_of(stream), cudaErrorIllegalState);
    TRY(cudaGraphCreate(&graph, 0));
    static _Atomic unsigned long long captures;
    graph->capture_id = ++captures;
    graph->origin = key_of(stream);
    graph->blocks_default_stream = flags != cudaStreamNonBlocking;
    open_captures++;
    join(stream, graph);
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *result)
{
    cudaGraph_t graph = capture_of(stream);
    REQUIRE(result, cudaErrorInvalidValue);
    REQUIRE(graph, cudaErrorIllegalState);
    REQUIRE(graph->origin == key_of(stream), cudaErrorStreamCaptureUnmatched);
    close_capture(graph);
    *result = graph->is_spoilt ? NULL : graph;
    if (!*result)
        cudaGraphDestroy(graph);
    REQUIRE(*result, cudaErrorStreamCaptureInvalidated);
    return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status)
{
    cudaGraph_t graph = capture_of(stream);
    REQUIRE(status, cudaErrorInvalidValue);
    *status = !graph             ? cudaStreamCaptureStatusNone
              : graph->is_spoilt ? cudaStreamCaptureStatusInvalidated
                                 : cudaStreamCaptureStatusActive;
    return cufc_cpu_check_stream(stream);
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, enum cudaStreamCaptureStatus *status,
                                     unsigned long long *id, cudaGraph_t *result,
                                     const cudaGraphNode_t **last, const cudaGraphEdgeData **edges,
                                     size_t *count)
{
    cudaGraph_t graph = capture_of(stream);
    if (graph && id)
        *id = graph->capture_id;
    if (graph && result)
        *result = graph;
    if (graph && last)
        *last = &graph->last;
    if (graph && edges)
        *edges = NULL;
    if (graph && count)
        *count = graph->last != NULL;
    return cudaStreamIsCapturing(stream, status);
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count)
{
    REQUIRE(graph && count, cudaErrorInvalidValue);
    size_t found = 0;
    for (Node *node = graph->nodes; node && (!nodes || found < *count); node = node->next) {
        if (node->work && nodes)
            nodes[found] = (cudaGraphNode_t)node;
        found += node->work != NULL;
    }
    *count = found;
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph,
                                          unsigned long long flags)
{
    (void)flags;
    REQUIRE(executable && graph, cudaErrorInvalidValue);
    graph->references++;
    *executable = (cudaGraphExec_t)graph;
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                 unsigned long long flags)
{
    return cudaGraphInstantiateWithFlags(executable, graph, flags);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable)
{
    return cudaGraphDestroy((cudaGraph_t)executable);
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream)
{
    REQUIRE(executable, cudaErrorInvalidValue);
    return cufc_cpu_check_stream(stream);
}

// As on a GPU, it is later calls that learn of a kernel's failure.
cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream)
{
    TRY(cudaGraphUpload(executable, stream));
    TRY(cufc_cpu_forbid_capture(stream));
    for (Node *node = ((cudaGraph_t)executable)->nodes; node; node = node->next)
        if (node->work && cufc_cpu_status() == cudaSuccess)
            TRY(perform(stream, node->work, node->data));
    return cudaSuccess;
}
