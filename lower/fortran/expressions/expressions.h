// Lowers expressions. Each function may first emit statements, for the parts that need loops or
// temporaries.
#ifndef CUFC_LOWER_FORTRAN_EXPRESSIONS_EXPRESSIONS_H
#define CUFC_LOWER_FORTRAN_EXPRESSIONS_EXPRESSIONS_H

#include "lower/fortran/expressions/operand.h"

Operand *lower_value(Routine *r, const Value *value);

// NULL for NULL, in the list too.
Operand *lower_optional(Routine *r, const Value *value);
OperandList lower_values(Routine *r, ValueList values);

// A scalar. Comparisons give booleans, whatever the kind of the logical.
IrExpr *lower_scalar(Routine *r, const Value *value);
IrExpr *lower_as(Routine *r, const Value *value, Type type);

// A scalar integer that may be used repeatedly; `absent` if there is no value.
IrExpr *lower_index(Routine *r, const Value *value, int64_t absent);

// With subscripts and bounds that later statements do not change.
Operand *lower_frozen(Routine *r, const Value *value);

// An intrinsic binary operation on two scalars.
IrExpr *lower_operation(Routine *r, Operator op, Operand *left, Operand *right);

// A call of the device header's `cufc::name`.
IrExpr *header_call(const char *name, const IrType *result, IrExprList arguments);

// ---- designators.c ----

Operand *lower_designator(Routine *r, const Value *value);
Operand *component_operand(Routine *r, IrExpr *object, const Symbol *component);

// The part of an object that has the type of one of its ancestors.
Operand *as_ancestor(Routine *r, Operand *object, Type type);

// ---- constructors.c ----

Operand *constant_operand(Routine *r, const Constant *constant, const char *name);
Operand *lower_array_constructor(Routine *r, const Value *constructor);
Operand *lower_structure_constructor(Routine *r, const Value *constructor);

// Whether its elements are evaluated as they are asked for, instead of beforehand.
bool constructor_is_lazy(const Value *constructor);

// Visits the scalars of a list in order, inside the loops of its arrays and implied dos.
typedef void ItemVisitor(Routine *r, Operand *item, void *context);
void each_item(Routine *r, ValueList items, ItemVisitor *visit, void *context);

// An array of the given scalars, which must keep their values.
Operand *vector_of(Routine *r, Type type, IrExprList elements);

// ---- characters.c ----

Operand *string_literal(Routine *r, const Constant *constant);
Operand *string_at(Routine *r, IrExpr *address, IrExpr *length);
IrExpr *string_address(Routine *r, Operand *string);
Operand *substring_of(Routine *r, Operand *string, IrExpr *first, IrExpr *length);
// The result of a call of trim, which was lowered to `view`, in memory of its own.
Operand *trimmed_copy(Routine *r, const Value *trim, Operand *view);
void assign_string(Routine *r, Operand *target, Operand *value);

// Two integers that compare as the strings do.
void order_strings(Routine *r, Operand *left, Operand *right, IrExpr *order[2]);

Operand *lower_concatenation(Routine *r, const Value *operation);

// ---- Intrinsics. Each gives NULL for one that belongs to another file. ----

Operand *lower_elemental_intrinsic(Routine *r, const Value *call);
Operand *lower_character_intrinsic(Routine *r, const Value *call);
Operand *lower_inquiry(Routine *r, const Value *call);
Operand *lower_reduction(Routine *r, const Value *call);
Operand *lower_transformation(Routine *r, const Value *call);

// pack and unpack, where may_share_sweeps() surely holds.
Operand *lower_shared_pack(Routine *r, const Value *call, Operand *source, Operand *mask,
                           Operand *rest);
Operand *lower_shared_unpack(Routine *r, Operand *vector, Operand *mask, Operand *field);

// The element that has `offset` others before it in array element order.
Operand *element_in_order(Routine *r, const Operand *array, IrExpr *offset);

// The extent of the axis that `dim` names, from 1; it need not be a constant.
IrExpr *extent_along(const Operand *array, IrExpr *dim);

// The greatest number of a type.
IrExpr *huge_of(const IrType *type);

#endif
