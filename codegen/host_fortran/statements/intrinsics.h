// Calls of intrinsic procedures in host code.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_STATEMENTS_INTRINSICS_H
#define CUFC_CODEGEN_HOST_FORTRAN_STATEMENTS_INTRINSICS_H

#include "codegen/host_fortran/patcher.h"

// Patches a VALUE_INTRINSIC, which may be a subroutine's.
void patch_intrinsic(Patcher *patcher, Value *call);

#endif
