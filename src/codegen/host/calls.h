// Calls of the user's procedures from host code.
#ifndef CUFC_CODEGEN_HOST_CALLS_H
#define CUFC_CODEGEN_HOST_CALLS_H

#include "codegen/host/patcher.h"

// Patches a VALUE_CALL: a function reference, a defined operation, or the call that the current
// statement makes.
void patch_call(Patcher *patcher, Value *call);

// Patches one actual argument. `dummy` and `procedure` are NULL where they are not known.
void patch_actual(Patcher *patcher, Value *actual, const Symbol *dummy, const Symbol *procedure);

void patch_call_statement(Patcher *patcher, Stmt *stmt);

// Packs a patched device array for the length of the statement, and returns the copy's name.
const char *packed_array(Patcher *patcher, Value *actual, const Symbol *dummy);

// Whether it is one of cudafor's. Accepts NULL.
bool is_runtime_procedure(const Symbol *procedure);

// Whether `ignore_tkr` on a dummy becomes gfortran's NO_ARG_CHECK, which only an interface body can
// have. Otherwise each call converts its actual argument.
bool is_unchecked(const Symbol *dummy, const Symbol *procedure);

#endif
