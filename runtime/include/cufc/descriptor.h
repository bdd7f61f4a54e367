// The layout of gfortran's array descriptor, for the runtime and for device code. The translator
// has it in sema/fortran/types/descriptor.h. NVRTC reads this file, so it includes nothing.
#ifndef CUFC_DESCRIPTOR_H
#define CUFC_DESCRIPTOR_H

typedef enum {
    CUFC_INTEGER = 1,
    CUFC_LOGICAL,
    CUFC_REAL,
    CUFC_COMPLEX,
    CUFC_DERIVED,
    CUFC_CHARACTER,
    CUFC_C_POINTER = 10,
    // gfortran 11 gives only the size of a scalar dummy, pointer, allocatable or associate name.
    // Such a scalar is taken to have the type that its use calls for.
    CUFC_UNTYPED
} cufc_type;

// What follows the address of the first element. `span` is the bytes that a pointer's stride of
// one covers.
#define CUFC_DESCRIPTOR_MEMBERS(dimension_count)                                                   \
    long offset;                                                                                   \
    unsigned long element_bytes;                                                                   \
    int version;                                                                                   \
    signed char rank, type;                                                                        \
    short attribute;                                                                               \
    long span;                                                                                     \
    struct {                                                                                       \
        long stride, lower, upper;                                                                 \
    } dimensions[dimension_count]

#endif
