// What a directive loop takes from the host code around it.
#ifndef CUFC_LOWER_FORTRAN_REGIONS_CAPTURES_H
#define CUFC_LOWER_FORTRAN_REGIONS_CAPTURES_H

#include "lower/fortran/expressions/operand.h"

// The routine's effects must be those of the whole request.
Captures *captures_new(Routine *r, const LoopRequest *request, LoweredLoop *loop);

// The operand for a designator, an inquiry or a call that the host evaluates; NULL for one that the
// device does, as all are outside a directive loop.
Operand *captured_operand(Routine *r, const Value *value);

// An operand that has at least the bounds of a whole array, wherever that lives.
Operand *shape_operand(Routine *r, const Value *array);

// Whether the host can evaluate the expression once for all iterations.
bool is_invariant(Routine *r, const Value *value);

// Marks the captures that may overlap, once all are known.
void captures_finish(Routine *r);

// ---- liveness.c ----

// Whether host code is sure to use the value that the variable has after the statement.
bool is_read_after(const Stmt *stmt, const Value *variable);

#endif
