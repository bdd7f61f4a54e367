// Replaces regions, and OpenACC's other directives, by calls of the runtime and of launch plans.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_REGIONS_PATCH_H
#define CUFC_CODEGEN_HOST_FORTRAN_REGIONS_PATCH_H

#include "codegen/host_fortran/patcher.h"

// Returns false, and does nothing, unless the statement starts a region that leaves the host.
bool patch_region(Patcher *patcher, Stmt *stmt);

// For any other directive of OpenACC, and its body.
void patch_acc(Patcher *patcher, Stmt *directive);

// For a call or a kernel do, which may name data of OpenACC's.
void patch_statement_data(Patcher *patcher, Stmt *stmt);

// Encloses the stretch that ends with this statement, if one does (stretches.c).
void patch_stretch(Patcher *patcher, const Stmt *last);

#endif
