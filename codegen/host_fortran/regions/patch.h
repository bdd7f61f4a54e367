// Replaces regions, and the other directives of OpenACC and OpenMP target, by calls of the runtime
// and of launch plans.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_REGIONS_PATCH_H
#define CUFC_CODEGEN_HOST_FORTRAN_REGIONS_PATCH_H

#include "codegen/host_fortran/patcher.h"

// Returns false, and does nothing, unless the statement starts a region that leaves the host.
bool patch_region(Patcher *patcher, Stmt *stmt);

// For any other directive, and its body.
void patch_acc(Patcher *patcher, Stmt *directive);

// For any other statement, which may name data that directives have mapped or declared, or use
// OpenACC's routines. Call it before the statement's own rewrite.
void patch_statement_data(Patcher *patcher, Stmt *stmt);

// Encloses the stretch that ends with this statement, if one does (stretches.c).
void patch_stretch(Patcher *patcher, const Stmt *last);

// The declarations, and then the first statements, for the locals that `enter data` names.
Layer entered_locals(Patcher *patcher, const Scope *scope, StmtList body);

// Makes a variable of `declare`, written as `text`, present for as long as it exists. NULL for one
// that is not so declared, or that is mapped only while its procedure runs.
const char *declaring_call(const Symbol *variable, const char *text);

#endif
