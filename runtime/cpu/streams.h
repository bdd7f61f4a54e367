// Streams, for the calls that take one.
#ifndef CUFC_CPU_STREAMS_H
#define CUFC_CPU_STREAMS_H

#include <cuda_runtime_api.h>

// Reports a stream that does not exist, or a sticky error.
cudaError_t cufc_cpu_check_stream(cudaStream_t stream);

// Also reports a stream of another device than the current one, as launches must.
cudaError_t cufc_cpu_check_local_stream(cudaStream_t stream);

// Its events too, for a reset.
void cufc_cpu_destroy_streams(int device);

#endif
