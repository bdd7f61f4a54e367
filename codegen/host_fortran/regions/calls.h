// The pieces of the runtime calls that stand for OpenACC and OpenMP target directives.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_REGIONS_CALLS_H
#define CUFC_CODEGEN_HOST_FORTRAN_REGIONS_CALLS_H

#include "codegen/host_fortran/regions/patch.h"
#include "lower/fortran/regions/regions.h"

#define END_REGION "call cufc_acc_end()"

// Like join_lines(), for long lists. Accepts NULL.
void append_lines(GString *lines, const char *more);

// DataActions as a sum of the runtime's constants.
const char *actions_text(unsigned actions);

// The user's spelling of a variable, quoted, for the runtime's messages.
const char *quoted_name(const Value *variable);

// Guards lines that name part of an optional dummy.
const char *if_present(const Value *variable, const char *lines);

// Whether kernels may be unable to reach it without a copy.
bool needs_device_copy(const Value *variable);

// Makes sure that a saved or allocatable variable of `declare` is present.
const char *declared_call(Patcher *patcher, const Value *variable);

// Opens the directive's region and applies its wait and data clauses.
const char *open_directive(Patcher *patcher, const Stmt *directive);

// The calls that make the host, or the directive's queue, wait for the listed queues or for all.
const char *wait_calls(Patcher *patcher, DirectiveArgumentList queues, const char *async);

// The argument of one of its clauses, patched; NULL without one. Ask only once.
const char *async_text(Patcher *patcher, const Stmt *directive);
const char *clause_text(Patcher *patcher, const Stmt *directive, ClauseKind kind);

// A logical(4) for its `if` and `self` clauses, likewise.
const char *condition_text(Patcher *patcher, const Stmt *directive);

// The argument that makes a clause move the object's components too, with a comma before it; or "".
const char *deep_layout(const Patcher *patcher, const Stmt *directive, const Value *object);

// The object that a pointer or allocatable component would be attached to; NULL for other data.
const char *owner_text(const Patcher *patcher, const Value *part);

// ---- compute.c ----

// Whether the user's statements stay in host code, as the alternative to the device.
bool has_host_version(const Patcher *patcher, const Stmt *directive);

// ---- patch.c ----

// gfortran must not see an OpenMP directive that has been translated.
void hide_directive(Patcher *patcher, const Stmt *directive);

// ---- routines.c ----

// Whether it calls a routine of a library module whose name starts so. Accepts NULL.
bool calls_routine(const Value *call, const char *prefix);

// Adapts the statement's uses of the openacc module to what only the translator knows.
void patch_openacc_routines(Patcher *patcher, Stmt *stmt);

// ---- addresses.c ----

void patch_host_data(Patcher *patcher, Stmt *directive);

// ---- guards.c ----

// The conditions under which the host may evaluate a patched argument, each once those before it
// hold. Whether a whole variable is itself present or allocated is left to pass_address().
StringList guards_of_variable(const Patcher *patcher, const Value *variable);
StringList guards_of_inquiry(const Patcher *patcher, Value *inquiry);

// The lines under those conditions. If there are any, `otherwise` comes first.
const char *guarded(StringList tests, const char *lines, const char *otherwise);

#endif
