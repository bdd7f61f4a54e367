// Interfaces to C functions that nvfortran calls with bare addresses, where gfortran would pass
// descriptors.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_CALLS_C_INTERFACES_H
#define CUFC_CODEGEN_HOST_FORTRAN_CALLS_C_INTERFACES_H

#include "codegen/host_fortran/patcher.h"

// Whether an interface must do without bind(c). The objects that use it then get the C name by a
// renaming of the symbol.
bool loses_binding(const Symbol *procedure);

// Makes these changes, once the unit's declarations are patched.
void patch_interface_body(Patcher *patcher, const Unit *unit);

// Takes bind(c) off a type that gfortran would refuse it on. The layout is the same.
void patch_c_type(Patcher *patcher, const Stmt *definition);

#endif
