// The variables with CUDA data of which OpenMP's host constructs make copies.
#ifndef CUFC_SEMA_DIRECTIVES_OPENMP_H
#define CUFC_SEMA_DIRECTIVES_OPENMP_H

#include "parser/fortran/openmp.h"
#include "sema/fortran/sema.h"

typedef struct {
    const char *name;
    Symbol *symbol;
    bool is_copied_out;
} OmpVariable;

struct OmpRegion {
    const OmpConstruct *construct;
    StmtList statements;
    bool is_superseded; // its loop is a region's, which is its one statement
    VEC(OmpVariable) variables;
};

// Fills in Scope.openmp for each unit, and reports the copies that have no translation.
void analyse_openmp(Program *program);

#endif
