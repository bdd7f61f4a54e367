// Takes over the lowering of the statements that OpenACC runs in its own way.
#ifndef CUFC_LOWER_FORTRAN_ACC_STEERING_H
#define CUFC_LOWER_FORTRAN_ACC_STEERING_H

#include "lower/fortran/acc/team.h"

typedef struct {
    Steering steering;
    Teams *teams;
    const Team *team; // NULL within one lane
    AccumulationList accumulations;
    StmtList hoisted; // as in a Nest
} Steersman;

// NULL if it has nothing to do.
Steering *new_steering(Steersman orders);

// That of a routine which has a steering.
const Steersman *steersman_of(const Routine *r);

// A call of one of the device header's templates on a reduction.
IrExpr *reducing(const char *function, ReductionKind operation, const IrType *result,
                 IrExprList arguments);

// ---- team_lowering.c ----

void lower_task(Routine *r, Stmt *stmt, const Task *task);

#endif
