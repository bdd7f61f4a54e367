// Chooses which levels of a loop nest in a compute region are spread over threads.
#ifndef CUFC_LOWER_ACC_NEST_H
#define CUFC_LOWER_ACC_NEST_H

#include "lower/acc/dependence.h"

typedef struct {
    Stmt *loop;
    int depth;            // 0 if even the outermost level must run in order
    const char *obstacle; // why it must, or why the first level that is not mapped must
    const Stmt *obstructed;
    bool contradicts_claim;
    Verdict verdict; // of the outermost level
    ValueList privates;
} Nest;

// The loop that a statement is, or that a `loop` directive governs; NULL for any other.
Stmt *loop_of(Stmt *stmt);

// `is_written` is false for loops that stand for array syntax, which must prove their independence.
Nest choose_nest(const Stmt *region, Stmt *loop, bool is_written);

// Removes the directives between the mapped levels, which have now had their say.
void unwrap_nest(const Nest *nest);

// The variables in a directive's clauses of that name, whole.
void add_clause_variables(ValueList *list, const Stmt *directive, const char *name);

#endif
