// The IR's types and literals for Fortran's. Derived types have gfortran's layout.
#ifndef CUFC_LOWER_FORTRAN_DATA_TYPES_H
#define CUFC_LOWER_FORTRAN_DATA_TYPES_H

#include "lower/fortran/routine.h"

// Refuses the types that device code cannot have. A string of constant length is a structure of
// that size; any other is known by its first character.
const IrType *lower_type(Routine *r, Type type, Location at);

// What a pointer or allocatable is stored as: an address, or a descriptor.
const IrType *holder_type(const IrType *element, int rank);

// The component's storage within `object`.
IrExpr *select_field(Routine *r, IrExpr *object, const Symbol *component);

// The type of that storage; NULL if it takes no room and is left out of the structure.
const IrType *field_type(Routine *r, const Symbol *component);

// As by intrinsic assignment, between numeric or logical types.
IrExpr *convert(Routine *r, IrExpr *value, Type from, Type to);
IrExpr *complex_part(IrExpr *value, bool is_imaginary);
IrExpr *complex_of(const IrType *type, IrExpr *real, IrExpr *imaginary);

// ---- constants.c ----

// Element `index` of a constant.
IrExpr *lower_constant(Routine *r, const Constant *constant, int64_t index);

// A one-dimensional table of its elements.
IrVariable *constant_table(Routine *r, const Constant *constant, const char *name);

// The value that an object of the type starts with, or NULL if it has none.
IrExpr *default_value(Routine *r, Type type);

#endif
