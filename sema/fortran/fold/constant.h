// Values that are known at compile time.
#ifndef CUFC_SEMA_FORTRAN_FOLD_CONSTANT_H
#define CUFC_SEMA_FORTRAN_FOLD_CONSTANT_H

#include "sema/fortran/types/type.h"

typedef struct Constant Constant;

// The reals share no storage, because gcc may copy such a union as a long double, in 10 bytes.
typedef struct {
    long double real, imaginary; // already rounded to the kind
    int64_t integer;             // within the range of its kind; a logical is 0 or 1
    union {
        int64_t excess;   // what an overflow cut off; gfortran keeps it, so 2**31 - 1 is right
        const char *text; // `type.length` bytes, then a terminator
        // One for each of DerivedType.components, of the component's type and shape. NULL stands
        // for a null pointer or an unallocated component.
        const Constant **components;
    };
} Scalar;

struct Constant {
    Type type;
    int rank;
    const int64_t *extents;
    int64_t count;    // 1 for a scalar
    Scalar *elements; // in array element order
};

// Zeroed. Copies the extents.
Constant *constant_new(Type type, int rank, const int64_t *extents);
const Constant *constant_scalar(Type type, Scalar scalar);

// As by intrinsic assignment; NULL where there is no such conversion or the value does not fit.
const Constant *constant_convert(const Constant *constant, Type type);

// Rounds to the precision of a real kind.
long double round_to_kind(long double value, int kind);

#endif
