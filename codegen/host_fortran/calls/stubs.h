// What is left on the host of kernels and device procedures.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_CALLS_STUBS_H
#define CUFC_CODEGEN_HOST_FORTRAN_CALLS_STUBS_H

#include "codegen/host_fortran/patcher.h"

// Replaces the definition or the interface body of a kernel or device procedure by its stub.
void write_stub(Patcher *patcher, Unit *unit);

#endif
