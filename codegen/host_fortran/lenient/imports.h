// Use statements, and names that come through them, that nvfortran accepts and gfortran does not.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_LENIENT_IMPORTS_H
#define CUFC_CODEGEN_HOST_FORTRAN_LENIENT_IMPORTS_H

#include "codegen/host_fortran/patcher.h"

// Respells the module, renames away what would clash, and sees to names that the module lacks.
void patch_use(Patcher *patcher, const Stmt *use);

// Makes a name that two modules provide mean the one that nvfortran takes, if that is clear.
void forgive_ambiguity(Patcher *patcher, const Value *name, bool is_subscripted);

// Whether one of the scope's own use statements provides the name.
bool is_use_associated(Scope *scope, const char *name);

// Adds a module, and those that it uses, to the file's.
void note_module(Patcher *patcher, Scope *module);

// The public entity of this name in the modules that the file has used so far, directly or not.
// NULL unless there is exactly one.
const Symbol *find_in_any_module(const Patcher *patcher, const char *name);

#endif
