// The memory and the copies that a region's launch plan needs between its launches.
#include "core/stop.h"
#include "launch/batches/batches.h"
#include "memory/memory.h"
#include "profile/profile.h"

#include <string.h>

void *cufc_region_allocate(const char *site, long long bytes, void *stream)
{
    return cufc_allocate_for_stream(site, bytes > 0 ? (size_t)bytes : 1, stream);
}

void cufc_region_release(void *memory, void *stream)
{
    if (!cufc_hold_release(memory, stream))
        cufc_release_after_stream(memory, stream);
}

void cufc_region_copy(const cufc_config *config, const char *site, void *to, const void *from,
                      size_t bytes)
{
    int device = 0;
    if (cufc_space_of(site, to, &device) == CUFC_HOST &&
        cufc_space_of(site, from, &device) == CUFC_HOST) {
        memcpy(to, from, bytes);
        return;
    }
    CUFC_PROFILE_COPY(site, to, from, bytes, config->stream);
    cufc_trace("%s: the host waits to exchange %zu bytes with the device", site, bytes);
    cufc_check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, config->stream), site, "a copy");
    cufc_check(cudaStreamSynchronize(config->stream), site, "the region");
}

void cufc_region_stop(const char *site, const char *message, const long long *code)
{
    if (code)
        cufc_stop(site, "%s %lld", message, *code);
    cufc_stop(site, "%s", message);
}
