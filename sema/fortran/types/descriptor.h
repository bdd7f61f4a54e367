// gfortran's array descriptor, as far as the translator must know it. The runtime has it in
// cufc/descriptor.h, and tests/driver/descriptor.sh holds both against gfortran.
#ifndef CUFC_SEMA_FORTRAN_TYPES_DESCRIPTOR_H
#define CUFC_SEMA_FORTRAN_TYPES_DESCRIPTOR_H

#define DESCRIPTOR_BYTES(rank) (40 + 24 * (rank))

typedef enum {
    DESCRIPTOR_INTEGER = 1,
    DESCRIPTOR_LOGICAL,
    DESCRIPTOR_REAL,
    DESCRIPTOR_COMPLEX,
    DESCRIPTOR_DERIVED,
    DESCRIPTOR_CHARACTER,
} DescriptorType;

#endif
