// Rewrites array assignments, where, forall and reductions as loops, so that a region can run them
// in parallel.
#ifndef CUFC_LOWER_FORTRAN_ACC_ARRAY_SYNTAX_H
#define CUFC_LOWER_FORTRAN_ACC_ARRAY_SYNTAX_H

#include "sema/fortran/expressions/value.h"

// What stands for one statement. Its loops do the work only if they turn out to be independent.
typedef struct {
    // Analysed nests of do concurrent, of which the last may be followed by a scalar assignment.
    // Empty if there can be none.
    StmtList statements;
    const char *opening, *closing; // host statements round them all; or NULL
} Expansion;

// `through_copy` evaluates the right side of an array assignment in a loop of its own.
Expansion expand_array_syntax(const Stmt *stmt, bool through_copy);

#endif
