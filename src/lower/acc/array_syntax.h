// Rewrites array assignments and reductions as loops, so that a region can run them in parallel.
#ifndef CUFC_LOWER_ACC_ARRAY_SYNTAX_H
#define CUFC_LOWER_ACC_ARRAY_SYNTAX_H

#include "sema/value.h"

typedef struct {
    Stmt *nest; // analysed do concurrent loops, one for each dimension; NULL if there can be none
    const char *before, *after; // host statements that start and finish a reduction; or NULL
} ArrayLoops;

// The loops do the statement's work only if their iterations turn out to be independent.
ArrayLoops loops_for_array_statement(const Stmt *stmt);

#endif
