// Values are the bulk of a translation, so those of assignments, calls, conditions and input and
// output are released once their procedure is checked. A later pass recalls the statements that it
// reads, which analyses them again, and releases them when it moves to another procedure.
//
// A released statement has its StmtInfo, without `call`, and no `Expr.info`.
#ifndef CUFC_SEMA_FORTRAN_RECALL_H
#define CUFC_SEMA_FORTRAN_RECALL_H

#include "sema/fortran/sema.h"

// Restores the Values of the statement's own expressions, if they were released.
void sema_recall(const Stmt *stmt);

// Likewise for all of a procedure or main program, and for its internal procedures.
void sema_recall_unit(const Unit *unit);

// For a pass that has finished a unit: releases all that was recalled, unless the unit is an
// internal procedure or an interface body.
void sema_release_recalled(const Unit *unit);

// For a unit that no pass will analyse again: frees the syntax of its released assignments too.
void sema_discard_released(const Unit *unit);

// Makes a value and those below it outlast any release.
void value_keep(Value *value);

#endif
