// The CUDA data that OpenMP's host constructs copy, read in their clauses or update atomically.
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
    const Stmt *neighbour; // which has the scope of its clauses
    bool is_superseded;    // its work is a region's, which is its one statement
    bool is_met_by_team;   // superseded, but threads may already be there to share it
    bool is_atomic_on_device;
    VEC(OmpVariable) variables;
};

// Fills in Scope.openmp for each unit, and analyses the operands that may use device data.
void analyse_openmp(Program *program);

// Fills in the regions' variables, and reports the copies that have no translation.
void find_openmp_copies(const Unit *unit);

// Whether the region takes work that a directive would share among threads that are already there.
bool is_met_by_team(const Stmt *launch);

#endif
