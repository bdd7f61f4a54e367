// On the CPU back end, work is done by the call that submits it.
#include "memory/barrier.h"

#include <cuda_runtime_api.h>

bool cufc_device_barrier(void)
{
    return cudaDeviceSynchronize() == cudaSuccess;
}
