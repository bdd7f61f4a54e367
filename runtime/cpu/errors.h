// CUDA's two kinds of error: the last one of each host thread, and a kernel's failure, which sticks
// to its device until a reset.
#ifndef CUFC_CPU_ERRORS_H
#define CUFC_CPU_ERRORS_H

#include <cuda_runtime_api.h>
#include <stdbool.h>

// Notes a failure for cudaGetLastError. Returns its argument.
cudaError_t cufc_cpu_report(cudaError_t error);

// Reports and returns the current device's sticky error, if it has one.
cudaError_t cufc_cpu_status(void);

void cufc_cpu_set_sticky_error(cudaError_t error);

// Stops the program with status 1.
__attribute__((noreturn, format(printf, 1, 2))) void cufc_cpu_stop(const char *format, ...);

// Leaves an API function if another one fails.
#define TRY(call)                                                                                  \
    do {                                                                                           \
        cudaError_t tried = (call);                                                                \
        if (tried != cudaSuccess)                                                                  \
            return tried;                                                                          \
    } while (0)

// Leaves an API function unless the condition holds and the device is usable.
#define REQUIRE(condition, error)                                                                  \
    do {                                                                                           \
        TRY(cufc_cpu_status());                                                                    \
        if (!(condition)) {                                                                        \
            cufc_cpu_report(error);                                                                \
            return error;                                                                          \
        }                                                                                          \
    } while (0)

#endif
