// How host code, in Fortran or C, starts a kernel or a directive loop: it describes each argument
// and calls the launcher that the translator generated beside the kernel.
#ifndef CUFC_LAUNCH_H
#define CUFC_LAUNCH_H

#include <stdint.h>

enum { CUFC_MAX_RANK = 15, CUFC_MAX_DEPTH = 15 };

typedef struct {
    int64_t lower, extent;
    int64_t stride; // in elements
} cufc_dimension;

typedef struct {
    void *address; // for the device: the first element, or null when absent or unallocated
    // For the host, or null: a value argument, a loop's host scalar (which receives a reduction's
    // result), or the current value of constant data.
    void *value;
    cufc_dimension dimensions[CUFC_MAX_RANK]; // an assumed size has a last extent of -1
} cufc_argument;

typedef struct {
    int64_t first, last, step;
} cufc_loop_bounds;

enum { CUFC_STAR = -1 };

typedef struct {
    int32_t grid[3], block[3]; // CUFC_STAR leaves the choice to the runtime; unnamed axes are 1
    int64_t shared_bytes;
    void *stream;                           // the default stream is already looked up
    cufc_loop_bounds loops[CUFC_MAX_DEPTH]; // of a directive loop, innermost first
} cufc_config;

typedef void cufc_launcher(const cufc_config *config, const cufc_argument *arguments);

// Describes one module variable as it is now, on the current device.
typedef void cufc_exporter(cufc_argument *variable);

// Returns what cudaFuncGetAttributes and its relatives take in place of the kernel.
typedef struct cufc_kernel *cufc_handle_getter(void);

#endif
