// Starts kernels and regions from host code, by filling in what cufc/launch.h describes.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_CALLS_LAUNCH_H
#define CUFC_CODEGEN_HOST_FORTRAN_CALLS_LAUNCH_H

#include "codegen/host_fortran/patcher.h"

// A variable, or a stand-in for one, to be described in a cufc_argument.
typedef struct {
    const char *text;
    Type type;
    int rank;
    const Symbol *symbol; // the variable or component, if it is whole; or NULL
} Passed;

// Each returns the lines that fill in `argument`. The variable may be absent or unallocated.
const char *pass_value(const char *argument, Passed variable);
const char *pass_address(const char *argument, Passed variable);

// The same for a whole device, managed or constant variable, which may be static.
const char *pass_variable(Patcher *patcher, const char *argument, Passed variable, Location at);

// "cufc_arguments(n)" for a position that counts from 0.
const char *argument_slot(int position);

// What declares those slots and `cufc_start`, which stands for a launcher.
const char *declare_launch(const char *launcher, int argument_count);

// Rewrites a call with chevrons whose arguments are already patched.
void patch_launch(Patcher *patcher, Stmt *stmt);

// Gives the runtime a kernel's handle, where a kernel is passed to one of its procedures.
void patch_kernel_actual(Patcher *patcher, Value *actual, const Symbol *procedure);

// A call of the runtime's `function` that gives a cufc_config. `middle` is whatever goes between
// the sizes and the optional arguments.
const char *launch_configuration(Patcher *patcher, const char *function, const Chevrons *chevrons,
                                 const char *middle);

// A block that declares `count` slots, fills them in by `passing`, and calls the launcher. The
// lines `afterwards` may be NULL.
const char *launch_block(const char *launcher, int count, const char *passing, const char *config,
                         const char *afterwards);

#endif
