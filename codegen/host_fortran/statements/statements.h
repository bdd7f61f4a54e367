// The walk over program units and their statements.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_STATEMENTS_STATEMENTS_H
#define CUFC_CODEGEN_HOST_FORTRAN_STATEMENTS_STATEMENTS_H

#include "codegen/host_fortran/patcher.h"

void patch_unit(Patcher *patcher, Unit *unit);

// Patches statements of host code, with everything inside them.
void patch_statements(Patcher *patcher, StmtList statements);

#endif
