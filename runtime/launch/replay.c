// A kernel takes small constant data by value, and must still see its present value when a graph
// replays it. The launch of the graph hands changed values to the kernel's node. Where that cannot
// serve, as when the graph itself writes them, the kernel is compiled again to find its arguments
// in device memory, and the graph copies the data there first.
#include "core/events.h"
#include "core/streams.h"
#include "launch/graphs.h"
#include "launch/launch.h"
#include "memory/constants.h"
#include "memory/memory.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

typedef struct node {
    const cufc_kernel *kernel;
    cudaGraphNode_t handle;
    struct cudaKernelNodeParams parameters;
    cufc_constant_input *inputs; // owned; each lies in `arguments`
    int input_count;
    uint64_t changed_at; // the version of the constants that last changed its arguments
    struct node *next;
    _Alignas(16) char arguments[];
} node;

typedef struct executable {
    cudaGraphExec_t handle;
    uint64_t version; // of the constants that it has
    struct executable *next;
} executable;

// A graph with such nodes. Updating them needs it, so it outlives its executables.
typedef struct recording {
    cudaGraph_t graph;
    int device;
    bool is_destroyed; // by the program
    node *nodes;
    executable *executables;
    struct recording *next;
} recording;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static recording *recordings;

// The launch chose its scratch and the width of its offsets for the value at the capture.
static void check_sizes(const cufc_kernel *kernel, const cufc_constant_input *input)
{
    if (input->sizes_scratch || (input->is_surveyed && cufc_largest_allocation() > INT32_MAX))
        cufc_stop(kernel->site,
                  "the sizes of arrays in '%s' depend on constant data that changes after a graph "
                  "captures "
                  "the launch; capture it again, or declare the data device",
                  kernel->name);
}

// The CPU back end's kernels take a reference already.
static const void *entry_by_reference(const cufc_launch *launch, const cufc_plan *plan,
                                      size_t shared_bytes)
{
    const cufc_code *usual = plan ? plan->code : &launch->loaded->general;
    if (!CUFC_HAS_GPU || !launch->kernel->source)
        return CUFC_HAS_GPU ? NULL : usual->entry;
    if (!plan)
        pthread_mutex_lock(&launch->loaded->lock);
    cufc_code *code = cufc_code_by_reference(launch, usual);
    if (code)
        cufc_reserve_shared(launch, code, (int64_t)shared_bytes);
    if (!plan)
        pthread_mutex_unlock(&launch->loaded->lock);
    return code ? code->entry : NULL;
}

static cudaError_t launch_by_reference(const cufc_launch *launch, const cufc_plan *plan,
                                       const cudaLaunchConfig_t *config)
{
    const cufc_launch_request *request = launch->request;
    const char *site = launch->kernel->site, *arguments = request->parameters[0];
    const void *entry = entry_by_reference(launch, plan, config->dynamicSmemBytes);
    if (!entry)
        cufc_stop(site,
                  "'%s' reads constant data that may change within its graph, and NVRTC could not "
                  "compile it for that; declare the data device",
                  launch->kernel->name);
    void *on_host = NULL, *on_device = NULL;
    cufc_check(cudaMallocHost(&on_host, request->parameter_bytes), site, "the capture");
    cufc_check(cudaMalloc(&on_device, request->parameter_bytes), site, "the capture");
    cufc_give_to_graph(config->stream, memcpy(on_host, arguments, request->parameter_bytes));
    cufc_give_to_graph(config->stream, on_device);
    cufc_check(cudaMemcpyAsync(on_device, on_host, request->parameter_bytes, cudaMemcpyDefault,
                               config->stream),
               site, "the capture");
    for (int i = 0; i < request->constant_count; i++) {
        const cufc_constant_input *input = &request->constants[i];
        if (cufc_may_change_unseen(cufc_find_constant(input->storage)))
            check_sizes(launch->kernel, input);
        cufc_check(cudaMemcpyAsync((char *)on_device + (input->value - arguments), input->storage,
                                   input->bytes, cudaMemcpyDefault, config->stream),
                   site, "the capture");
    }
    return cudaLaunchKernelExC(config, entry,
                               (void *[]){CUFC_HAS_GPU ? (void *)&on_device : on_device});
}

static recording *recording_of(cudaGraph_t graph)
{
    recording *found = NULL;
    LL_SEARCH_SCALAR(recordings, found, graph, graph);
    return found;
}

static void remember_node(const cufc_launch *launch, const cudaLaunchConfig_t *config,
                          const void *entry)
{
    const cufc_launch_request *request = launch->request;
    const char *arguments = request->parameters[0];
    cufc_capture capture = cufc_capture_of(config->stream);
    node *added = cufc_zeroed(1, sizeof *added + request->parameter_bytes);
    *added = (node){.kernel = launch->kernel,
                    .handle = capture.last,
                    .parameters = {.func = (void *)entry,
                                   .gridDim = config->gridDim,
                                   .blockDim = config->blockDim,
                                   .sharedMemBytes = (unsigned)config->dynamicSmemBytes},
                    .inputs = cufc_zeroed((size_t)request->constant_count, sizeof *added->inputs),
                    .input_count = request->constant_count};
    memcpy(added->arguments, arguments, request->parameter_bytes);
    for (int i = 0; i < added->input_count; i++) {
        added->inputs[i] = request->constants[i];
        added->inputs[i].value = added->arguments + (request->constants[i].value - arguments);
    }
    pthread_mutex_lock(&lock);
    recording *graph = recording_of(capture.graph);
    if (!graph) {
        graph = cufc_zeroed(1, sizeof *graph);
        *graph = (recording){.graph = capture.graph, .device = launch->card->device};
        LL_PREPEND(recordings, graph);
    }
    LL_PREPEND(graph->nodes, added);
    pthread_mutex_unlock(&lock);
}

// A capture that cudafor did not begin will not be launched through it either.
cudaError_t cufc_capture_launch(const cufc_launch *launch, const cufc_plan *plan,
                                const cudaLaunchConfig_t *config)
{
    const cufc_launch_request *request = launch->request;
    bool is_seen = cufc_is_capturing_constants();
    for (int i = 0; i < request->constant_count; i++)
        is_seen &= !cufc_may_change_unseen(cufc_find_constant(request->constants[i].storage));
    if (!is_seen)
        return launch_by_reference(launch, plan, config);
    const void *entry = plan ? plan->code->entry : launch->kernel->entry;
    cudaError_t status = cudaLaunchKernelExC(config, entry, request->parameters);
    if (status == cudaSuccess)
        remember_node(launch, config, entry);
    return status;
}

cudaError_t cufc_instantiate_graph(cudaGraphExec_t *handle, cudaGraph_t graph,
                                   unsigned long long flags)
{
    cudaError_t status = cudaGraphInstantiateWithFlags(handle, graph, flags);
    pthread_mutex_lock(&lock);
    recording *known = status == cudaSuccess ? recording_of(graph) : NULL;
    if (known) {
        executable *added = cufc_zeroed(1, sizeof *added);
        added->handle = *handle;
        LL_PREPEND(known->executables, added);
    }
    pthread_mutex_unlock(&lock);
    return status;
}

static executable *find_executable(cudaGraphExec_t handle, recording **graph)
{
    executable *found = NULL;
    for (*graph = recordings; *graph; *graph = (*graph)->next) {
        LL_SEARCH_SCALAR((*graph)->executables, found, handle, handle);
        if (found)
            break;
    }
    return found;
}

static void refresh(node *stale, uint64_t version)
{
    for (const cufc_constant_input *input = stale->inputs;
         input < stale->inputs + stale->input_count; input++) {
        const void *value =
            cufc_value_of_constant(stale->kernel->site, cufc_find_constant(input->storage));
        if (memcmp(input->value, value, input->bytes) == 0)
            continue;
        check_sizes(stale->kernel, input);
        memcpy(input->value, value, input->bytes);
        stale->changed_at = version;
    }
}

cudaError_t cufc_replay_graph(cudaGraphExec_t handle, cudaStream_t stream)
{
    cudaError_t status = cudaSuccess;
    recording *graph = NULL;
    pthread_mutex_lock(&lock);
    executable *known = find_executable(handle, &graph);
    uint64_t version = cufc_constants_version();
    if (known && known->version != version) {
        for (node *each = graph->nodes; each && status == cudaSuccess; each = each->next) {
            refresh(each, version);
            each->parameters.kernelParams = (void *[]){each->arguments};
            if (each->changed_at > known->version)
                status = cudaGraphExecKernelNodeSetParams(handle, each->handle, &each->parameters);
        }
        known->version = status == cudaSuccess ? version : known->version;
    }
    pthread_mutex_unlock(&lock);
    cufc_graph_may_change_constants();
    return status == cudaSuccess ? cudaGraphLaunch(handle, stream) : status;
}

static void forget(recording *graph)
{
    LL_DELETE(recordings, graph);
    for (node *each = graph->nodes, *next; each; each = next) {
        next = each->next;
        free(each->inputs);
        free(each);
    }
    for (executable *each = graph->executables, *next; each; each = next) {
        next = each->next;
        free(each);
    }
    free(graph);
}

cudaError_t cufc_destroy_graph(cudaGraph_t graph)
{
    pthread_mutex_lock(&lock);
    recording *known = recording_of(graph);
    bool is_needed = known && known->executables;
    if (is_needed)
        known->is_destroyed = true;
    else if (known)
        forget(known);
    pthread_mutex_unlock(&lock);
    return is_needed ? cudaSuccess : cudaGraphDestroy(graph);
}

cudaError_t cufc_destroy_executable(cudaGraphExec_t handle)
{
    cudaError_t status = cudaGraphExecDestroy(handle);
    recording *graph = NULL;
    pthread_mutex_lock(&lock);
    executable *known = find_executable(handle, &graph);
    if (known) {
        LL_DELETE(graph->executables, known);
        free(known);
    }
    cudaGraph_t unused = known && graph->is_destroyed ? graph->graph : NULL;
    pthread_mutex_unlock(&lock);
    return unused && status == cudaSuccess ? cufc_destroy_graph(unused) : status;
}

cudaError_t cufc_begin_capture(cudaStream_t stream)
{
    cufc_begin_capturing_constants();
    // A first launch may allocate and load code, which only the relaxed mode allows.
    cudaError_t status = cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
    if (status != cudaSuccess) {
        cufc_end_capturing_constants();
        return status;
    }
    cufc_keep_releases(stream);
    // The handle may be that of a graph whose capture failed.
    pthread_mutex_lock(&lock);
    recording *stale = recording_of(cufc_capture_of(stream).graph);
    if (stale)
        forget(stale);
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}

cudaError_t cufc_end_capture(cudaStream_t stream, cudaGraph_t *graph)
{
    if (cufc_is_being_captured(stream)) {
        cufc_end_capturing_constants();
        cufc_keep_releases(NULL);
    }
    return cudaStreamEndCapture(stream, graph);
}

static void forget_device(void)
{
    pthread_mutex_lock(&lock);
    for (recording *each = recordings, *next; each; each = next) {
        next = each->next;
        if (each->device == cufc_current_device(NULL))
            forget(each);
    }
    pthread_mutex_unlock(&lock);
}

CUFC_OBSERVE(CUFC_DEVICE_RESETS, forget_device);
