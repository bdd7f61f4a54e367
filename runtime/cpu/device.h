// The cards that the host poses as.
#ifndef CUFC_CPU_DEVICE_H
#define CUFC_CPU_DEVICE_H

#include <cuda_runtime_api.h>
#include <stdbool.h>

enum {
    CUFC_CPU_MAX_DEVICES = 16,
    CUFC_CPU_WARP_SIZE = 32,
    CUFC_CPU_MAX_THREADS = 1024,
    CUFC_CPU_MAX_SHARED = 227 * 1024,
    CUFC_CPU_ALIGNMENT = 512
};

// What all devices have in common.
const struct cudaDeviceProp *cufc_cpu_card(void);

int cufc_cpu_current_device(void);
bool cufc_cpu_is_device(int device);

#endif
