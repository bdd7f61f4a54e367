// Input and output statements that name device data.
#ifndef CUFC_CODEGEN_HOST_IO_H
#define CUFC_CODEGEN_HOST_IO_H

#include "codegen/host/patcher.h"

void patch_io(Patcher *patcher, Stmt *stmt);

#endif
