// Writes, as Fortran text, one element of an array expression.
#ifndef CUFC_LOWER_FORTRAN_ACC_ELEMENTS_H
#define CUFC_LOWER_FORTRAN_ACC_ELEMENTS_H

#include "lower/fortran/lower.h"

// For each axis of an expression, the text of a position along it that counts from 0; or NULL to
// keep the whole axis.
typedef struct {
    const char *along[MAX_RANK];
} Position;

typedef struct {
    ValueList replaced; // parts of the expression that have been evaluated already,
    StringList names;   // and the scalars that hold them
    const Value *shape; // the first array that was met at the `whole` position
    Position whole;     // cufc_i1, cufc_i2 and so on
    bool failed;
} ElementWriter;

ElementWriter element_writer(void);

// A scalar is written as it stands, but for its `replaced` parts.
const char *element_text(ElementWriter *writer, Value *value);

// An intrinsic that reduces all of an array, or of the product of two, to a scalar.
typedef struct {
    IntrinsicId intrinsic;
    ReductionKind operation;
    int arrays;
    const char *identity, *update; // `$` stands for the scalar, and `#` for an element
} WholeReduction;

// NULL for any other value, and for a call with `dim`. It may have a mask.
const WholeReduction *whole_reduction(const Value *call);

// The `mask` of such a call, unless that is the array which it reduces; or NULL.
Value *mask_of(const Value *call);

#endif
