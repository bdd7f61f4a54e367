// Subscripts as sums of multiples (dependence.c).
#ifndef CUFC_IR_ANALYSIS_SUMS_H
#define CUFC_IR_ANALYSIS_SUMS_H

#include "ir/analysis/effects.h"
#include "ir/arithmetic.h"

// What the write stores, if its statement is a plain assignment or a declaration; else NULL.
IrExpr *ir_assigned_value(const IrAccess *write);

// The value of a scalar that the statements assign in one place, before any other use; or NULL.
IrExpr *ir_definition_of(const IrEffects *effects, const IrExpr *expr);

// Scalars that `effects` assign in one place, before any other use, are seen through.
IrSum ir_sum_of(const IrEffects *effects, IrExpr *expr);

#endif
