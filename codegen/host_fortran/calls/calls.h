// Calls and interfaces in host code.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_CALLS_CALLS_H
#define CUFC_CODEGEN_HOST_FORTRAN_CALLS_CALLS_H

#include "codegen/host_fortran/patcher.h"

// ---- calls.c ----

// Patches a VALUE_CALL: a function reference, a defined operation, or the call that the current
// statement makes.
void patch_call(Patcher *patcher, Value *call);

// Patches one actual argument. `dummy` and `procedure` are NULL where they are not known.
void patch_actual(Patcher *patcher, Value *actual, const Symbol *dummy, const Symbol *procedure);

void patch_call_statement(Patcher *patcher, Stmt *stmt);

// ---- packing.c ----
// Contiguous copies of actual arguments. `dummy` may be NULL where it is not known.

// The address of contiguous data that stands for a patched actual: its own, or a copy's.
const char *contiguous_address(Patcher *patcher, Value *actual, const Symbol *dummy);

// Packs a patched array for the length of the statement, and returns the copy's name.
const char *packed_array(Patcher *patcher, Value *actual, const Symbol *dummy);

// Patches an expression, and replaces it by a copy in device or managed memory.
void pass_temporary(Patcher *patcher, Value *actual, MemorySpace space);

// ---- generics.c ----

// Leaves one of each group of such specifics in an interface block or a generic binding.
void patch_interface_block(Patcher *patcher, Stmt *block);
void patch_generic_binding(Patcher *patcher, Stmt *stmt);

// Makes a call, whose operands are patched, name its specific if the generic cannot find it.
void name_specific(Patcher *patcher, Value *call);

// ---- externals.c ----

// These pass over whatever is no external procedure, or no interface body of one.
void note_external_unit(Patcher *patcher, const Unit *unit);
void note_external_call(Patcher *patcher, const Value *call);
void note_external_reference(Patcher *patcher, const Symbol *procedure);

// ---- stubs.c ----

// Replaces the definition or the interface body of a kernel or device procedure by its stub.
void write_stub(Patcher *patcher, Unit *unit);

#endif
