// Default streams, of host threads and of arrays.
#include "core/streams.h"

#include "core/stop.h"
#include "memory/memory.h"

static _Thread_local cudaStream_t default_stream, reduction_stream;
static atomic_bool arrays_have_streams, has_unordered_streams;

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
    return cufc_present(stream) ? cufc_address(stream) : default_stream;
}

bool cufc_array_stream(const void *address, cudaStream_t *stream)
{
    cufc_block block;
    if (!arrays_have_streams || !cufc_find_block(address, &block) || !block.has_stream)
        return false;
    *stream = block.stream;
    return true;
}

bool cufc_set_array_stream(const void *address, cudaStream_t stream)
{
    arrays_have_streams = true;
    return cufc_set_block_stream(address, stream);
}

void cufc_note_stream(unsigned flags)
{
    if (flags & cudaStreamNonBlocking)
        has_unordered_streams = true;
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
    if (arrays_have_streams)
        cufc_forget_block_stream(stream);
}

void cufc_wait_(const char *site, size_t site_length)
{
    cufc_check(cudaStreamSynchronize(default_stream), cufc_site(site, site_length),
               "waiting for the device");
}
