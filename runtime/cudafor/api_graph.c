// cudafor: graphs that are captured from streams.
#include "core/streams.h"
#include "cudafor/api.h"
#include "launch/graphs.h"
#include "profile/profile.h"

int cudastreambegincapture_(cufc_any stream)
{
    return cufc_status(cufc_begin_capture(cufc_address(stream)));
}

int cudastreamendcapture_(cufc_any stream, cudaGraph_t *graph)
{
    return cufc_status(cufc_end_capture(cufc_address(stream), graph));
}

int cudastreamiscapturing_(cufc_any stream, cufc_any result)
{
    enum cudaStreamCaptureStatus state = cudaStreamCaptureStatusNone;
    cudaError_t status = cudaStreamIsCapturing(cufc_address(stream), &state);
    return cufc_answer(status, result, state);
}

int cudagraphcreate_(cudaGraph_t *graph, cufc_any flags)
{
    return cufc_status(cudaGraphCreate(graph, (unsigned)cufc_int(flags)));
}

int cudagraphdestroy_(const cudaGraph_t *graph)
{
    cudaError_t status = cufc_destroy_graph(*graph);
    cufc_collect_graphs();
    return cufc_status(status);
}

// A scalar node, or a count of zero, asks only for the count.
int cudagraphgetnodes_(const cudaGraph_t *graph, cufc_any nodes, cufc_any count)
{
    size_t room = nodes->rank > 0 ? (size_t)cufc_integer(count) : 0;
    cudaError_t status = cudaGraphGetNodes(*graph, room ? nodes->base : NULL, &room);
    return cufc_answer(status, count, (int64_t)room);
}

// Before CUDA 12 a node for errors stood in the place of the flags.
int cudagraphinstantiate_(cudaGraphExec_t *executable, const cudaGraph_t *graph, cufc_any flags)
{
    bool has_flags = cufc_present(flags) && flags->type == CUFC_INTEGER;
    return cufc_status(cufc_instantiate_graph(
        executable, *graph, has_flags ? (unsigned long long)cufc_integer(flags) : 0));
}

CUFC_ALIAS(cudagraphinstantiatewithflags_, cudagraphinstantiate_);

int cudagraphupload_(const cudaGraphExec_t *executable, cufc_any stream)
{
    return cufc_status(cudaGraphUpload(*executable, cufc_stream_or_default(stream)));
}

int cudagraphlaunch_(const cudaGraphExec_t *executable, cufc_any stream)
{
    CUFC_PROFILE_KERNEL("cudaGraphLaunch", "graph", 0, cufc_stream_or_default(stream));
    return cufc_status(cufc_replay_graph(*executable, cufc_stream_or_default(stream)));
}

int cudagraphexecdestroy_(const cudaGraphExec_t *executable)
{
    cudaError_t status = cufc_destroy_executable(*executable);
    cufc_collect_graphs();
    return cufc_status(status);
}
