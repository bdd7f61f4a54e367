// OpenMP directives that name CUDA data.
#ifndef CUFC_CODEGEN_HOST_OPENMP_H
#define CUFC_CODEGEN_HOST_OPENMP_H

#include "codegen/host/patcher.h"

// Reports the clauses above a statement that would make gfortran copy such data on the host.
void check_openmp_clauses(const Patcher *patcher, const Stmt *stmt);

#endif
