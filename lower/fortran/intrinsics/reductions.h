// What the lowerings of reductions share.
#ifndef CUFC_LOWER_FORTRAN_INTRINSICS_REDUCTIONS_H
#define CUFC_LOWER_FORTRAN_INTRINSICS_REDUCTIONS_H

#include "lower/fortran/expressions/expressions.h"

typedef struct {
    const Value *call;
    Operand *array, *mask;
    Operand *other; // the second vector of dot_product, or the value that findloc seeks
    IrExpr *dim;    // NULL for the whole array
    IrExpr *back;
    bool is_shared; // threads may share its elements
} Reduction;

// Opens the loops over the elements that make one result, which lies at `outer`, and their mask.
Sweep begin_reduced(Routine *r, const Reduction *reduction, IrExpr *const *outer, IrExpr **along);

// ---- extremes.c ----

// maxval or minval of reals.
IrExpr *shared_extreme(Routine *r, const Reduction *reduction, IrExpr *const *outer);

// The position that is found: one subscript with `dim`, otherwise one for each axis.
IrExprList shared_search(Routine *r, const Reduction *reduction, IrExpr *const *outer);

#endif
