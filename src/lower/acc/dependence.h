// Decides whether the iterations of a loop may run at the same time, and what becomes of the
// scalars that it assigns.
#ifndef CUFC_LOWER_ACC_DEPENDENCE_H
#define CUFC_LOWER_ACC_DEPENDENCE_H

#include "lower/acc/access.h"
#include "lower/fortran/lower.h"

typedef VEC(ReductionRequest) ReductionList;

// What the directives say about a loop.
typedef struct {
    bool is_independent;
    bool keeps_scalars; // later code sees the values that it leaves
    ValueList privates;
    ReductionList reductions; // of the loop, of those inside it and of its region
} LoopClaims;

typedef struct {
    const char *obstacle; // why it must run in order; NULL if it need not
    bool contradicts_claim;
    Accesses accesses;
    ValueList privates, shared_scalars;
    ReductionList reductions;
} Verdict;

// `loop` is a counted do loop or a do concurrent.
Verdict judge_loop(Stmt *loop, const LoopClaims *claims);

// Whether the expression has the same value in every iteration of the judged loop.
bool is_loop_invariant(const Verdict *verdict, Value *value);

// Whether two references to arrays may be to one element in different iterations of the loop.
bool may_conflict(const Verdict *verdict, const Stmt *loop, const Value *left, const Value *right);

// The operation by which all the accesses to a scalar accumulate into it; IR_REDUCE_NONE if none.
IrReduction find_reduction(const Accesses *accesses, const Value *scalar);

#endif
