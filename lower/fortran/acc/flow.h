// How the values of scalars flow through statements. Where in doubt, a value counts as read.
#ifndef CUFC_LOWER_FORTRAN_ACC_FLOW_H
#define CUFC_LOWER_FORTRAN_ACC_FLOW_H

#include "lower/fortran/acc/access.h"

// Remembers earlier searches, so that a procedure's regions do not each read all that follows them.
typedef struct Liveness Liveness;

Liveness *liveness_new(void);
void liveness_clear(Liveness *liveness);

// Whether the statements may read the value that the scalar has before them.
bool is_read_first(StmtList statements, const Value *scalar);

// Whether anything may read the value that the scalar has after the statement. With a `boundary`,
// only the rest of one iteration of that loop counts.
bool is_live_after(Liveness *liveness, const Stmt *stmt, const Value *scalar, const Stmt *boundary);

#endif
