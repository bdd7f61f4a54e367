// Chooses which levels of a loop nest are spread over threads.
#ifndef CUFC_LOWER_FORTRAN_ACC_NEST_H
#define CUFC_LOWER_FORTRAN_ACC_NEST_H

#include "lower/fortran/acc/dependence.h"

// Where a nest stands.
typedef struct {
    const Stmt *region; // the compute directive; NULL in a routine
    Liveness *liveness;
    bool is_in_team; // inside a parallel loop or a routine, whose private arrays its threads share
    AccumulationList accumulations; // of that loop
} Surroundings;

typedef struct {
    Stmt *loop;
    StmtList levels;      // outermost first
    int depth;            // their indices; 0 if even the outermost level must run in order
    const char *obstacle; // why it must, or why the first level that is not mapped must
    const Stmt *obstructed;
    bool contradicts_claim;
    bool is_vector;     // a level has the clause
    Verdict verdict;    // of the outermost level
    ValueList privates; // by the directives round, on and between the levels
    AccumulationList accumulations;
    // After an interchange, the levels are copies round a sequential loop. These loops inside that
    // are their originals, of which a thread does one iteration.
    StmtList hoisted;
} Nest;

// The loop that a statement is, or that a `loop` directive governs; NULL for any other.
Stmt *loop_of(Stmt *stmt);

// The `loop` directive that governs it, or NULL.
const Stmt *directive_of(const Stmt *loop);

// `is_written` is false for loops that stand for array syntax, which must prove their independence.
Nest choose_nest(const Surroundings *around, Stmt *loop, bool is_written);

// Judges a sequential loop as if the control of a loop inside it were its own.
Verdict judge_across(const Surroundings *around, Stmt *outer, const LoopControl *control);

// The number of iterations of its levels, or NOT_CONSTANT.
int64_t nest_size(const Nest *nest);

// Removes the directives between the mapped levels, which have now had their say.
void unwrap_nest(const Nest *nest);

#endif
