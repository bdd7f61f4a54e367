// Reads an integer from device memory, for an extent that depends on it.
#include <cufc/kernel.h>

#include "core/stop.h"

// The caller narrows the result to its type, which on a little-endian host restores the sign.
int64_t cufc_peek(const cufc_config *config, const void *address, size_t bytes)
{
    static const char WHAT[] = "reading the extent of an automatic array";
    int64_t value = 0;
    cufc_check(cudaMemcpyAsync(&value, address, bytes, cudaMemcpyDefault, config->stream), NULL,
               WHAT);
    cufc_check(cudaStreamSynchronize(config->stream), NULL, WHAT);
    return value;
}
