// Copies between pageable memory and the device that leave the host free, which CUDA's do not.
#ifndef CUFC_COPY_QUEUED_H
#define CUFC_COPY_QUEUED_H

#include "core/section.h"

#include <cuda_runtime.h>
#include <stdbool.h>

// Like cudaMemcpyAsync, for a section that has the same layout from `device` on. Nothing that the
// host does later changes what goes to the device. The host's side is written in the stream's
// order.
void cufc_queue_copy(const char *site, char *device, const cufc_section *host, bool to_device,
                     cudaStream_t stream);

// As cudaStreamSynchronize; it also frees the buffers of the stream's copies.
cudaError_t cufc_finish_queue(cudaStream_t stream);

// Waits for the queued copies that write to this range of host memory. Pageable data is read when
// a copy is submitted, so whatever submits one calls this first.
void cufc_await_queued_writes(const char *site, const char *host, size_t bytes);
// Waits for those that have yet to read it, but for any that come earlier in `*stream`. Whatever
// writes to the host's arrays within a stretch calls this first.
void cufc_await_queued_reads(const char *site, const char *host, size_t bytes,
                             const cudaStream_t *stream);

#endif
