// Questions about how an actual argument fits its dummy.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_CALLS_MISMATCHES_H
#define CUFC_CODEGEN_HOST_FORTRAN_CALLS_MISMATCHES_H

#include "codegen/host_fortran/patcher.h"

// Whether it is one of cudafor's. Accepts NULL.
bool is_runtime_procedure(const Symbol *procedure);

// Whether an array dummy receives only the address of its first element.
bool is_sequence(const Symbol *dummy);

// Whether `ignore_tkr` on a dummy becomes gfortran's NO_ARG_CHECK, which only an interface body can
// have. Otherwise each call converts its actual argument.
bool is_unchecked(const Symbol *dummy, const Symbol *procedure);

// Whether the actual's memory must be passed under the dummy's type and rank. Warns of an actual
// that is too short.
bool needs_reinterpreting(const Patcher *patcher, const Value *actual, const Symbol *dummy,
                          const Symbol *procedure);

// Whether the actual's value must be converted to the dummy's type.
bool needs_converted_value(const Value *actual, const Symbol *dummy, const Symbol *procedure);

#endif
