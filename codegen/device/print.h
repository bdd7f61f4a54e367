// Prints a unit's kernels and their launchers as one CUDA C++ file for either back end.
#ifndef CUFC_CODEGEN_DEVICE_PRINT_H
#define CUFC_CODEGEN_DEVICE_PRINT_H

#include "ir/ir.h"

typedef struct {
    bool check_bounds; // -fcheck=bounds, -Mbounds
    bool wide_index;   // -Mlarge_arrays
    // What the run-time compiler must be told to match the first compilation, in NVRTC's
    // spelling: --use_fast_math, --fmad=false, --maxrregcount=N, -lineinfo.
    StringList device_flags;
} CudaOptions;

// `unit` has been through ir_run_passes. The file embeds its own text by .incbin of __FILE__, so
// it must be compiled under a path that has no quote or backslash.
const char *print_cuda(const IrUnit *unit, const CudaOptions *options);

#endif
