// Contiguous copies of actual arguments. `dummy` may be NULL where it is not known.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_CALLS_PACKING_H
#define CUFC_CODEGEN_HOST_FORTRAN_CALLS_PACKING_H

#include "codegen/host_fortran/patcher.h"

// The address of contiguous data that stands for a patched actual: its own, or a copy's.
const char *contiguous_address(Patcher *patcher, Value *actual, const Symbol *dummy);

// Packs a patched array for the length of the statement, and returns the copy's name.
const char *packed_array(Patcher *patcher, Value *actual, const Symbol *dummy);

// Patches an expression, and replaces it by a copy in the memory of a device or managed dummy.
void pass_temporary(Patcher *patcher, Value *actual, const Symbol *dummy);

#endif
