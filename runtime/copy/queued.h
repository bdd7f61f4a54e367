// Copies between pageable memory and the device that leave the host free, which CUDA's do not.
#ifndef CUFC_COPY_QUEUED_H
#define CUFC_COPY_QUEUED_H

#include <cuda_runtime.h>
#include <stdbool.h>

// Like cudaMemcpyAsync. A pageable source has been read on return; a destination is written in the
// stream's order.
void cufc_queue_copy(const char *site, char *device, char *host, size_t bytes, bool to_device,
                     cudaStream_t stream);

// As cudaStreamSynchronize; it also frees the buffers of the stream's copies.
cudaError_t cufc_finish_queue(cudaStream_t stream);

// Waits for the queued copies that write to this range of host memory. Pageable data is read when
// a copy is submitted, so whatever submits one calls this first.
void cufc_await_queued_writes(const char *site, const char *host, size_t bytes);

#endif
