// What the routines of cudafor share. Their Fortran interfaces are in cudafor/cudafor_calls.inc.
#ifndef CUFC_CUDAFOR_API_H
#define CUFC_CUDAFOR_API_H

#include "core/section.h"

#include <cuda_runtime.h>

typedef const cufc_descriptor *cufc_any;

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is being declared
#define CUFC_ALIAS(name, function) __typeof__(function) name __attribute__((alias(#function)))

// Returns the status, unless a kernel failed for a reason that the runtime can explain.
int cufc_status(cudaError_t status);

// The same, after storing a result that a successful call has produced.
int cufc_answer(cudaError_t status, cufc_any result, int64_t value);

static inline int cufc_int(cufc_any operand)
{
    return (int)cufc_integer(operand);
}

// The memory that an operand names, with the size of what its counts count.
typedef struct {
    char *address;
    size_t unit;
    bool is_pointer; // a c_devptr or c_ptr
} cufc_memory;

cufc_memory cufc_memory_of(cufc_any operand);
void *c_devloc_(cufc_any x);

#endif
