// What a module gains so that device code and builds can depend on it.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_DATA_MODULES_H
#define CUFC_CODEGEN_HOST_FORTRAN_DATA_MODULES_H

#include "codegen/host_fortran/patcher.h"

// Adds the exporters of a module's or submodule's device data, and the digest of its summary.
void complete_module(Patcher *patcher, Unit *module);

#endif
