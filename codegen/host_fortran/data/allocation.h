// Allocation in device, managed and pinned memory. gfortran does the allocating; the runtime is
// told beforehand where the memory must come from.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_DATA_ALLOCATION_H
#define CUFC_CODEGEN_HOST_FORTRAN_DATA_ALLOCATION_H

#include "codegen/host_fortran/patcher.h"

// `allocate (what)` in a runtime_space(), which may be NULL.
const char *allocate_in(Patcher *patcher, const char *space, const char *what, Location at);

// Bounds that are evaluated ahead of an allocation, because doing so might itself allocate.
typedef struct {
    StringList associations;
} EarlyBounds;

// The text to use for a patched bound, in lines that then go through with_early_bounds().
const char *early_bound(Patcher *patcher, EarlyBounds *early, Value *bound);
const char *with_early_bounds(const EarlyBounds *early, const char *lines);

// The runtime_space() that an allocatable or pointer is allocated in.
const char *allocation_space(const Patcher *patcher, const Value *object);

// Whether copying an object of the type allocates components outside ordinary memory.
bool owns_cuda_components(Type type);

// An object and its copy on the device have the same components.
bool shares_components(const Patcher *patcher, const Value *target, const Value *source);
const char *sharing_call(Patcher *patcher, const char *to, const char *from);

// Makes the components that `lines` copy into `target` land in the memory of their originals.
const char *as_deep_copy(Patcher *patcher, const char *lines, const char *target);

// Makes the components that `lines` copy from `source` land where `target`, written as `text`,
// needs them. Returns `lines` itself if that is ordinary memory.
const char *placing_components(Patcher *patcher, const char *lines, const Value *target,
                               const char *text, const Value *source);

void patch_allocate(Patcher *patcher, Stmt *stmt);

// For deallocate and nullify.
void patch_release(Patcher *patcher, Stmt *stmt);

// Replaces the current statement, a c_f_pointer onto an allocatable, whose arguments are patched.
void adopt_memory(Patcher *patcher, const Value *address, const Value *target, const Value *shape);

#endif
