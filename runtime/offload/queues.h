// OpenACC's numbered queues, each of which is a CUDA stream on each device.
#ifndef CUFC_OFFLOAD_QUEUES_H
#define CUFC_OFFLOAD_QUEUES_H

#include <cuda_runtime.h>
#include <stdint.h>

// As acc_async_noval, acc_async_sync and acc_async_default.
enum { CUFC_ACC_DEFAULT_QUEUE = -1, CUFC_ACC_NO_QUEUE = -2, CUFC_ACC_FIRST_DEFAULT = -3 };

// Without a queue, work goes to the stream that CUDA Fortran's own directives use.
cudaStream_t cufc_acc_stream(const char *site, int64_t queue);

#endif
