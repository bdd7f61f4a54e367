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

// C code may have made it.
static void meet_stream(cudaStream_t stream)
{
    static _Thread_local cudaStream_t latest;
    unsigned flags = 0;
    if (stream == latest || has_unordered_streams)
        return;
    latest = stream;
    if (!cufc_is_being_captured(stream))
        cudaStreamGetFlags(stream, &flags); // its first use reports a bad handle
    cufc_note_stream(flags);
}

cudaStream_t cufc_stream_or_default(const cufc_descriptor *stream)
{
    cudaStream_t chosen = cufc_present(stream) ? cufc_address(stream) : default_stream;
    if (chosen)
        meet_stream(chosen);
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
