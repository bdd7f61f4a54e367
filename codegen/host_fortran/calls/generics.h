// Generics whose specifics differ only in CUDA attributes, and so are ambiguous to gfortran.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_CALLS_GENERICS_H
#define CUFC_CODEGEN_HOST_FORTRAN_CALLS_GENERICS_H

#include "codegen/host_fortran/patcher.h"

// Leaves one of each group of such specifics in an interface block or a generic binding.
void patch_interface_block(Patcher *patcher, Stmt *block);
void patch_generic_binding(Patcher *patcher, Stmt *stmt);

// Makes a call, whose operands are patched, name its specific if the generic cannot find it.
void name_specific(Patcher *patcher, Value *call);

// Reports a call that semantic analysis left open, if gfortran could not choose rightly either.
// Accepts NULL.
void check_unresolved(const Value *call);

#endif
