// Names that nvfortran accepts and gfortran does not, and what they become in host code.
#ifndef CUFC_CODEGEN_HOST_NAMES_H
#define CUFC_CODEGEN_HOST_NAMES_H

#include "codegen/host/patcher.h"

// The name that stands for a procedure's. Some device procedures' start with an underscore.
const char *host_spelling(const char *name);

// The name that stands for a module's, which may also be that of something in the module.
const char *module_spelling(Scope *module);

// Respells the names in a statement that uses a module, or declares or lists procedures.
void respell_names(Patcher *patcher, Stmt *stmt);

// Respells the name of a module or main program that clashes with a name inside it.
void respell_unit(Patcher *patcher, Unit *unit);

#endif
