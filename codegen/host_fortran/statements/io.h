// Input and output statements that name device data.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_STATEMENTS_IO_H
#define CUFC_CODEGEN_HOST_FORTRAN_STATEMENTS_IO_H

#include "codegen/host_fortran/patcher.h"

void patch_io(Patcher *patcher, Stmt *stmt);

#endif
