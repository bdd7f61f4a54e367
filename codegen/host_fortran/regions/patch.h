// Replaces OpenACC directives in host code by calls of the runtime's cufc_acc module.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_REGIONS_PATCH_H
#define CUFC_CODEGEN_HOST_FORTRAN_REGIONS_PATCH_H

#include "codegen/host_fortran/host.h"

// For HostOptions.patch_acc, with the result of lower_acc() as its context.
void patch_acc(Patcher *patcher, Stmt *directive, void *plans);

#endif
