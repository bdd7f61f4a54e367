// Interfaces to C functions that nvfortran calls with bare addresses, where gfortran would pass
// descriptors.
#ifndef CUFC_CODEGEN_HOST_C_INTERFACES_H
#define CUFC_CODEGEN_HOST_C_INTERFACES_H

#include "codegen/host/patcher.h"

// Whether an assumed-shape dummy is declared assumed-size instead.
bool takes_bare_address(const Symbol *dummy, const Symbol *procedure);

// Redeclares such dummies, and assumed-length strings, once the unit's declarations are patched.
void patch_c_interface(Patcher *patcher, const Unit *unit);

#endif
