// How the runtime stops a program, reports CUDA errors and traces its work. A site is the
// "file:line" of the user's statement, or null when there is none.
#ifndef CUFC_CORE_STOP_H
#define CUFC_CORE_STOP_H

#include "core/held.h"

#include <cuda_runtime.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// Prints "site: error: message" and exits with status 1. Fortran units are flushed first.
__attribute__((noreturn, format(printf, 2, 3))) void cufc_stop(const char *site, const char *format,
                                                               ...);

// Prints "site: warning: message" the first time that this site has something to warn of.
__attribute__((format(printf, 2, 3))) void cufc_warn(const char *site, const char *format, ...);

// Stops unless status is cudaSuccess. `what` completes "... failed", as in "the copy".
void cufc_check(cudaError_t status, const char *site, const char *what);

// What cufc_check adds when a kernel has faulted at an address, or null. It must last.
extern const char *volatile cufc_fault_advice;

// malloc, which stops the program where it fails.
void *cufc_host_buffer(const char *site, size_t bytes);

// Whether CUFC_TRACE is set.
bool cufc_tracing(void);

// Writes "cufc: message" as one line on standard error, if CUFC_TRACE is set.
__attribute__((format(printf, 1, 2))) void cufc_trace(const char *format, ...);

// Terminates a site that came from Fortran. The result lasts until this thread's next call.
const char *cufc_site(const char *text, size_t length);

// The stream that this thread chose with cudaforSetDefaultStream, or else the null stream.
cudaStream_t cufc_default_stream(void);

#ifdef __cplusplus
}
#endif

#endif
