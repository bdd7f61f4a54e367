// The names and dummy arguments of intrinsic procedures. Private to this folder.
#ifndef CUFC_SEMA_FORTRAN_INTRINSICS_INTRINSIC_TABLE_H
#define CUFC_SEMA_FORTRAN_INTRINSICS_INTRINSIC_TABLE_H

#include "sema/fortran/intrinsics/intrinsic.h"
#include "sema/fortran/types/type.h"

// How a specific name changes the type that its generic would give.
typedef enum {
    RETYPE_NONE,
    RETYPE_DOUBLE,
    RETYPE_REAL,
    RETYPE_INTEGER,
    RETYPE_INTEGER1, // each of these has twice the kind of the one before
    RETYPE_INTEGER2,
    RETYPE_INTEGER4,
    RETYPE_INTEGER8
} Retype;

typedef struct {
    const char *name;
    IntrinsicId id;
    Retype retype;
} IntrinsicName;

typedef struct {
    const char *keyword;
    unsigned classes; // a bit for each TypeClass
    bool wants_scalar, wants_array, is_optional, repeats;
} IntrinsicDummy;

typedef VEC(IntrinsicDummy) IntrinsicDummyList;

// Also finds the procedures of intrinsic modules. NULL for other names.
const IntrinsicName *intrinsic_named(const char *name);

// Whether only a use statement makes it visible.
bool intrinsic_needs_module(IntrinsicId id);

const IntrinsicDummyList *intrinsic_dummies(IntrinsicId id);

// Whether it is one of gfortran's own procedures, which are for the host and are ordinary names to
// nvfortran.
bool is_other_host_intrinsic(const char *name);

#endif
