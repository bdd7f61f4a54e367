// Decides whether the iterations of a loop may run at the same time, and what becomes of the
// scalars that it assigns.
#ifndef CUFC_LOWER_FORTRAN_ACC_DEPENDENCE_H
#define CUFC_LOWER_FORTRAN_ACC_DEPENDENCE_H

#include "lower/fortran/acc/flow.h"
#include "lower/fortran/lower.h"

typedef VEC(ReductionRequest) ReductionList;

// A statement of an array reduction, which threads carry out with atomics.
typedef struct {
    const Stmt *stmt;
    ReductionKind operation;
} Accumulation;

typedef VEC(Accumulation) AccumulationList;

// What the directives say about a loop.
typedef struct {
    bool is_independent;
    bool has_no_aliases; // data with different names does not overlap
    Liveness *liveness;  // NULL unless later code sees the values that it leaves in scalars
    AccumulationList accumulations;
    ValueList privates;
    ReductionList reductions; // of the loop, of those inside it and of its region
} LoopClaims;

typedef struct {
    const char *obstacle; // why it must run in order; NULL if it need not
    bool contradicts_claim;
    const Stmt *loop;
    const LoopControl *control;
    Accesses accesses;
    ValueList privates, shared_scalars;
    ReductionList reductions;
} Verdict;

// `loop` is a counted do loop or a do concurrent. Its iterations are told apart by `control`.
Verdict judge_loop(Stmt *loop, const LoopControl *control, const LoopClaims *claims);

// Whether the expression has the same value in every iteration of the judged loop.
bool is_loop_invariant(const Verdict *verdict, Value *value);

// ---- subscripts.c ----

// Whether it may be another name for data that has a name of its own.
bool is_alias(const Value *designator);

// Whether two references to arrays may be to one element in different iterations of the loop.
bool may_conflict(const Verdict *verdict, const Value *left, const Value *right);

// ---- accumulation.c ----

// The operation by which all the accesses to a scalar accumulate into it; REDUCE_NONE if none.
ReductionKind find_reduction(const Accesses *accesses, const Value *scalar);

// Adds the statements that reduce into an array or an element, if nothing else touches it.
bool find_accumulations(AccumulationList *found, const Accesses *accesses,
                        const ReductionRequest *claim);

// REDUCE_NONE unless the statement is in the list.
ReductionKind accumulation_by(AccumulationList list, const Stmt *stmt);

// What an accumulating assignment combines with its target.
Value *contribution_of(const Stmt *assignment);

#endif
