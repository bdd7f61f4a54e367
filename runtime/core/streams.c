// The default streams of host threads.
#include "core/streams.h"

#include "core/stop.h"

#include <stdatomic.h>

static _Thread_local cudaStream_t default_stream, reduction_stream;
static atomic_bool has_streams, has_unordered_streams;

cudaStream_t cufc_default_stream(void)
{
    return default_stream;
}

void cufc_set_default_stream(cudaStream_t stream)
{
    default_stream = stream;
}

cudaStream_t cufc_reduction_stream(void)
{
    return reduction_stream ? reduction_stream : default_stream;
}

void cufc_set_reduction_stream(cudaStream_t stream)
{
    reduction_stream = stream;
}

cudaStream_t cufc_stream_or_default(const cufc_descriptor *stream)
{
    cudaStream_t chosen = cufc_present(stream) ? cufc_address(stream) : default_stream;
    if (chosen && !has_streams) // C code may have made it
        has_streams = true;
    return chosen;
}

void cufc_note_stream(unsigned flags)
{
    has_streams = true;
    // Assignments and deallocations have so far counted on the null stream's order.
    if (flags & cudaStreamNonBlocking && !atomic_exchange(&has_unordered_streams, true))
        cudaStreamSynchronize(NULL);
}

bool cufc_has_streams(void)
{
    return has_streams;
}

bool cufc_has_unordered_streams(void)
{
    return has_unordered_streams;
}

void cufc_forget_stream(cudaStream_t stream)
{
    if (default_stream == stream)
        default_stream = NULL;
    if (reduction_stream == stream)
        reduction_stream = NULL;
}

void cufc_wait_(const char *site, size_t site_length)
{
    cufc_check(cudaStreamSynchronize(default_stream), cufc_site(site, site_length),
               "waiting for the device");
}

bool cufc_is_being_captured(cudaStream_t stream)
{
    enum cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    return stream && cudaStreamIsCapturing(stream, &status) == cudaSuccess &&
           status != cudaStreamCaptureStatusNone;
}
