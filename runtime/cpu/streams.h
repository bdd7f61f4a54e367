// Streams, for the calls that take one.
#ifndef CUFC_CPU_STREAMS_H
#define CUFC_CPU_STREAMS_H

#include "check/order.h"
#include "check/switches.h"

#include <cuda_runtime_api.h>

// Reports a stream that does not exist, or a sticky error.
cudaError_t cufc_cpu_check_stream(cudaStream_t stream);

// Also reports a stream of another device than the current one, as launches must.
cudaError_t cufc_cpu_check_local_stream(cudaStream_t stream);

// For the checks, of a stream that exists.
cufc_stream_key cufc_cpu_stream_key(cudaStream_t stream);
// The host has waited for the stream, or for the current device.
void cufc_cpu_note_wait(cudaStream_t stream);
void cufc_cpu_note_device_wait(void);

// Its events too, for a reset.
void cufc_cpu_destroy_streams(int device);

#endif
