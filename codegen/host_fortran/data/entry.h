// What a procedure, main program or block must do before its first executable statement.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_DATA_ENTRY_H
#define CUFC_CODEGEN_HOST_FORTRAN_DATA_ENTRY_H

#include "codegen/host_fortran/patcher.h"

// Call it once `body` is patched. `terminator` is the statement that follows the body.
void patch_entry(Patcher *patcher, Scope *scope, StmtList body, const Stmt *terminator);

#endif
