// Reads an integer from device memory, for an extent that depends on it.
#include "launch/launch.h"

#include "core/stop.h"
#include "launch/graphs.h"

// The caller narrows the result to its type, which on a little-endian host restores the sign.
bool cufc_peek(const cufc_config *config, const void *address, size_t bytes, int64_t *value)
{
    static const char WHAT[] = "reading the extent of an automatic array";
    if (cufc_capture_of(config->stream).id)
        return false;
    cufc_check(cudaMemcpyAsync(value, address, bytes, cudaMemcpyDefault, config->stream), NULL,
               WHAT);
    cufc_check(cudaStreamSynchronize(config->stream), NULL, WHAT);
    return true;
}
