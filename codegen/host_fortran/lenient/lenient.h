// Writes nvfortran's extensions as standard Fortran. Sema has found them: see its fixes.h.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_LENIENT_LENIENT_H
#define CUFC_CODEGEN_HOST_FORTRAN_LENIENT_LENIENT_H

#include "codegen/host_fortran/patcher.h"

// Call it before the unit is patched.
void apply_fixes(Patcher *patcher, const Unit *unit);

// Gives the object's symbol for an external procedure another name, Fortran's or C's.
void rename_symbol(Patcher *patcher, const char *name, const char *symbol, bool is_fortran);

// Gives each binding that overrides loosely a procedure that gfortran accepts, and appends those.
void forward_overrides(Patcher *patcher, const DerivedType *type, GString *procedures);

// Each leaves standard Fortran as it is, and expects the parts below it to be patched.
void spell_value(Patcher *patcher, Value *value);
void spell_loop(Patcher *patcher, const Stmt *loop);

#endif
