// What directives promise about their queues is less than this runtime happens to do. The checks
// hold programs to the promise. Only the CPU back end knows what is under way.
#ifndef CUFC_CHECK_QUEUES_H
#define CUFC_CHECK_QUEUES_H

#include "check/order.h"
#include "check/switches.h"

#include <cuda_runtime_api.h>

// Round an asynchronous directive's work, with 1 and -1: its waits are the runtime's own.
static inline void cufc_count_own_waits(int change)
{
    if (cufc_is_checking)
        cufc_own_waits += change;
}

#ifdef CUFC_BACKEND_CPU

// Work in the default stream does not wait for this one (cpu/streams.c).
void cufc_check_queue(cudaStream_t stream);

// If cufc_is_checking: the host must wait for the stream before it touches these
// (cpu/memory/copies.c).
void cufc_hold_back(const char *site, const void *host, size_t bytes, cudaStream_t stream);

#else

#define cufc_check_queue(stream) ((void)(stream))
#define cufc_hold_back(site, host, bytes, stream) ((void)(site), (void)(stream))

#endif

#endif
