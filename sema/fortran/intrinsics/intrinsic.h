// The intrinsic procedures. Other names for them (dsqrt, amax1, dble, dcmplx, ichar, lshift...)
// resolve to the same identifiers, so always take the result's kind from the call's type.
#ifndef CUFC_SEMA_FORTRAN_INTRINSICS_INTRINSIC_H
#define CUFC_SEMA_FORTRAN_INTRINSICS_INTRINSIC_H

#include <stdbool.h>

typedef enum {
    INTRINSIC_NONE,
#define INTRINSIC(ID, ...) INTRINSIC_##ID,
#include "sema/fortran/intrinsics/intrinsics.def"
#undef INTRINSIC
    INTRINSIC_COUNT_OF
} IntrinsicId;

typedef enum {
    CLASS_ELEMENTAL,
    CLASS_INQUIRY, // does not read the data of its first argument
    CLASS_TRANSFORM,
    CLASS_SYSTEM, // a function that asks the operating system or the I/O library
    CLASS_SUBROUTINE,
} IntrinsicClass;

// The type of the result. A `kind` argument overrides its kind.
typedef enum {
    GIVES_NONE,
    GIVES_SAME,   // as the first argument
    GIVES_SECOND, // as the second
    GIVES_LAST,
    GIVES_COMMON, // what all the arguments convert to; they may differ in kind, or even in class
    GIVES_PART,   // as the first argument, but real for a complex one
    GIVES_INTEGER,
    GIVES_ADDRESS, // integer(8)
    GIVES_REAL,    // default real, or the kind of a complex argument
    GIVES_DOUBLE,
    GIVES_COMPLEX,
    GIVES_LOGICAL,
    GIVES_CHARACTER, // one character
    GIVES_STRING,    // of a length that depends on the values
    GIVES_C_PTR,
    GIVES_C_FUNPTR,
} IntrinsicResult;

// The shape of the result.
typedef enum {
    FORM_SCALAR,
    FORM_ELEMENTAL,
    FORM_SAME,
    FORM_SECOND,
    FORM_VECTOR,
    FORM_BOUNDS,   // one element for each dimension; a scalar with `dim`
    FORM_REDUCED,  // a scalar; with `dim`, the other dimensions
    FORM_LOCATION, // one element for each dimension; with `dim`, the other dimensions
    FORM_MATMUL,
    FORM_RESHAPE,
    FORM_SPREAD,
    FORM_TRANSFER,
    FORM_TRANSPOSE,
} IntrinsicForm;

typedef struct {
    const char *name;
    IntrinsicClass class;
    IntrinsicResult result;
    IntrinsicForm form;
    const char *dummies;
} Intrinsic;

const Intrinsic *intrinsic_row(IntrinsicId id);

// The position of a dummy argument, or -1.
int intrinsic_dummy_index(IntrinsicId id, const char *keyword);

#endif
