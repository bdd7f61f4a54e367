// OpenMP directives that name CUDA data.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_DATA_OPENMP_H
#define CUFC_CODEGEN_HOST_FORTRAN_DATA_OPENMP_H

#include "codegen/host_fortran/patcher.h"

// Reports the clauses that would make gfortran copy such data on the host. Call it before the unit
// is patched, since a private clause may change where a variable lives.
void read_openmp_clauses(const Patcher *patcher, const Unit *unit);

#endif
