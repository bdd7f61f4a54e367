// Rewrites what nvfortran accepts and gfortran does not, where no flag of gfortran's does that.
#ifndef CUFC_CODEGEN_HOST_LENIENCY_H
#define CUFC_CODEGEN_HOST_LENIENCY_H

#include "codegen/host/patcher.h"

// Applies to one value, whose operands are already patched.
void forgive_value(Patcher *patcher, Value *value);

// Applies to the patched condition of an if or a do while.
void forgive_condition(Patcher *patcher, const Value *condition);

// Applies to the right side of an assignment, where a function may be called by its name alone.
void forgive_bare_function(Patcher *patcher, const Expr *value);

// Applies to a patched subscript, which may be logical. Accepts NULL.
void forgive_subscript(Patcher *patcher, const Value *index);

// Applies to a patched bound or launch size, which may be real. Accepts NULL.
void forgive_real_number(Patcher *patcher, const Value *number);

// Applies to a patched call statement, which may name one of cudafor's functions.
void forgive_called_function(Patcher *patcher, const Stmt *call);

// Applies to a patched stop or return statement, whose code needs no blank before it.
void forgive_missing_blank(Patcher *patcher, const Stmt *stmt);

// Removes an interface body for a procedure that its own host contains, and says whether it did.
bool forgive_redundant_interface(Patcher *patcher, const Unit *body);

#endif
