// How a file defines and calls external procedures, for the link to compare.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_CALLS_EXTERNALS_H
#define CUFC_CODEGEN_HOST_FORTRAN_CALLS_EXTERNALS_H

#include "codegen/host_fortran/patcher.h"

// Whether an interface body says assumed-shape where the definition, in this file, takes an
// address.
bool is_defined_as_sequence(const Symbol *dummy, const Symbol *procedure);

// These pass over whatever is no external procedure, or no interface body of one.
void note_external_unit(Patcher *patcher, const Unit *unit);
void note_external_call(Patcher *patcher, const Value *call);
void note_external_reference(Patcher *patcher, const Symbol *procedure);

#endif
