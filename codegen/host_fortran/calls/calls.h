// Calls of the user's procedures from host code.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_CALLS_CALLS_H
#define CUFC_CODEGEN_HOST_FORTRAN_CALLS_CALLS_H

#include "codegen/host_fortran/patcher.h"

// Patches a VALUE_CALL: a function reference, a defined operation, or the call that the current
// statement makes.
void patch_call(Patcher *patcher, Value *call);

// Patches one actual argument. `dummy` and `procedure` are NULL where they are not known.
void patch_actual(Patcher *patcher, Value *actual, const Symbol *dummy, const Symbol *procedure);

void patch_call_statement(Patcher *patcher, Stmt *stmt);

#endif
