// cudafor: graphs that are captured from streams.
#include "core/stop.h"
#include "core/streams.h"
#include "cudafor/api.h"
#include "launch/graphs.h"
#include "memory/statics.h"

// A first launch may allocate and load code, which only the relaxed mode allows.
int cudastreambegincapture_(cufc_any stream)
{
    cudaError_t status = cudaStreamBeginCapture(cufc_address(stream), cudaStreamCaptureModeRelaxed);
    if (status == cudaSuccess)
        cufc_begin_capturing_constants();
    return cufc_status(status);
}

int cudastreamendcapture_(cufc_any stream, cudaGraph_t *graph)
{
    cufc_end_capturing_constants();
    return cufc_status(cudaStreamEndCapture(cufc_address(stream), graph));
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
    cudaError_t status = cudaGraphDestroy(*graph);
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
    return cufc_status(cudaGraphInstantiateWithFlags(
        executable, *graph, has_flags ? (unsigned long long)cufc_integer(flags) : 0));
}

CUFC_ALIAS(cudagraphinstantiatewithflags_, cudagraphinstantiate_);

int cudagraphupload_(const cudaGraphExec_t *executable, cufc_any stream)
{
    return cufc_status(cudaGraphUpload(*executable, cufc_stream_or_default(stream)));
}

int cudagraphlaunch_(const cudaGraphExec_t *executable, cufc_any stream)
{
    if (cufc_captured_constant_changed())
        cufc_stop(NULL, "constant data has changed since a graph captured its value; capture the "
                        "graph again, or declare the data device");
    return cufc_status(cudaGraphLaunch(*executable, cufc_stream_or_default(stream)));
}

int cudagraphexecdestroy_(const cudaGraphExec_t *executable)
{
    cudaError_t status = cudaGraphExecDestroy(*executable);
    cufc_collect_graphs();
    return cufc_status(status);
}
