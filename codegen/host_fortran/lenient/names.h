// Names that nvfortran accepts and gfortran does not, and what they become in host code.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_LENIENT_NAMES_H
#define CUFC_CODEGEN_HOST_FORTRAN_LENIENT_NAMES_H

#include "codegen/host_fortran/patcher.h"

// Lines of code, or NULL, with `cufc` before each name that starts with an underscore. Returns its
// argument if there is none.
const char *respell_underscores(const char *text);

// The name that stands for a module's, which may also be that of something in the module.
const char *module_spelling(Scope *module);

// Whether an expression in the unit, or in one that it contains, has the name.
bool is_in_expression(const Unit *unit, const char *name);

// Respells a common block that is named like a module or the main program, in a common or save
// statement. It keeps its symbol through a binding label.
void respell_commons(Patcher *patcher, const Stmt *stmt);

// Respells the name of a module or main program that clashes with a name inside it.
void respell_unit(Patcher *patcher, Unit *unit);

#endif
