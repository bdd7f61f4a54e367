// OpenACC's numbered queues, each of which is a CUDA stream on each device.
#ifndef CUFC_OFFLOAD_QUEUES_H
#define CUFC_OFFLOAD_QUEUES_H

#include <cuda_runtime.h>
#include <stdint.h>

// The queue itself, or the one that is this thread's default.
int64_t cufc_acc_queue_meant(int64_t queue);

// Without a queue, work goes to the stream that CUDA Fortran's own directives use.
cudaStream_t cufc_acc_stream(const char *site, int64_t queue);

// `stream` is the current device's. `waiter` is a queue of the device `own`, or none for the host.
void cufc_acc_wait_for(const char *site, cudaStream_t stream, int64_t waiter, int own);

#endif
