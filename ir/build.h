// Constructors for the kernel IR.
#ifndef CUFC_IR_BUILD_H
#define CUFC_IR_BUILD_H

#include "ir/ir.h"

// IR_VOID to IR_COMPLEX; equal types have one address. IR_VOID, IR_BOOL and IR_INDEX ignore
// `bytes`.
const IrType *ir_scalar_type(IrTypeKind kind, int bytes);
const IrType *ir_index_type(void);
const IrType *ir_bool_type(void);
const IrType *ir_pointer_type(const IrType *element);
const IrType *ir_fixed_array_type(const IrType *element, int64_t count);
const IrType *ir_descriptor_type(const IrType *element, int rank);
const IrType *ir_named_type(const char *spelling);

// Push the fields onto a new struct, then lay it out as C does.
IrType *ir_struct_type(const char *name);
void ir_finish_struct(IrType *type);

bool ir_is_integer(const IrType *type);
// C's, or its complex type. Its constants are calls, and no atomic operation takes it.
bool ir_is_long_double(const IrType *type);
bool ir_same_type(const IrType *left, const IrType *right);

IrVariable *ir_variable(const char *name, Location at, IrStorage storage, const IrType *type);
// The caller fills in the dimensions.
IrVariable *ir_array(const char *name, Location at, IrStorage storage, const IrType *element,
                     int rank);

// A thread's stack has less than 512 KB, so a larger local cannot lie there.
enum { IR_LARGEST_LOCAL_BYTES = 256 * 1024 };
// Declares scratch for such a scalar, and makes the scalar, not yet declared, a reference to that.
void ir_move_to_scratch(IrStmtList *list, IrVariable *scalar);

IrExpr *ir_expr(IrExprKind kind, const IrType *type);
// With a list of its own for the same operands.
IrExpr *ir_copy_node(const IrExpr *expr);
IrExpr *ir_integer(const IrType *type, int64_t value);
IrExpr *ir_index(int64_t value);
IrExpr *ir_real(const IrType *type, double value);
IrExpr *ir_string(const char *bytes, int64_t length);
IrExpr *ir_use(IrVariable *variable);
IrExpr *ir_element(IrExpr *array, IrExprList subscripts);
IrExpr *ir_base(IrVariable *array);
// IR_LOWER, IR_EXTENT or IR_STRIDE; a literal where the lower bound or extent is constant.
IrExpr *ir_bound(IrExprKind kind, IrVariable *array, int dimension);
IrExpr *ir_subscript(IrExpr *base, IrExpr *offset);
IrExpr *ir_member(IrExpr *object, const char *name, const IrType *type);
IrExpr *ir_address(IrExpr *lvalue);
IrExpr *ir_dereference(IrExpr *pointer);
// These three fold integer literals and drop what has no effect. A comparison or logical operator
// gives a boolean, a comma its right type, any other operator its left type.
IrExpr *ir_cast(const IrType *type, IrExpr *value);
IrExpr *ir_unary(IrOperator op, IrExpr *operand);
IrExpr *ir_binary(IrOperator op, IrExpr *left, IrExpr *right);
IrExpr *ir_assign(IrExpr *target, IrExpr *value);
IrExpr *ir_conditional(IrExpr *condition, IrExpr *if_true, IrExpr *if_false);
IrExpr *ir_call(IrFunction *function, IrExprList arguments);
IrExpr *ir_library_call(const char *name, const IrType *result, IrExprList arguments);

// A list of the given expressions.
#define IR_LIST(...) ir_list((IrExpr *[]){__VA_ARGS__, NULL})
IrExprList ir_list(IrExpr *const *null_terminated);

// Whether `expr` is an integer literal; `value` may be NULL.
bool ir_constant(const IrExpr *expr, int64_t *value);

// Appends a new statement to `list` and returns it.
IrStmt *ir_append(IrStmtList *list, IrStmtKind kind, Location at);
void ir_append_declare(IrStmtList *list, IrVariable *variable);
void ir_append_evaluate(IrStmtList *list, Location at, IrExpr *value);
// Declares a scalar, with `value` unless that is NULL, and returns its use.
IrExpr *ir_append_local(IrStmtList *list, Location at, const char *name, const IrType *type,
                        IrExpr *value);
// Returns its body.
IrStmtList *ir_append_if(IrStmtList *list, Location at, IrExpr *condition);
void ir_append_all(IrStmtList *list, IrStmtList more);
IrStmt *ir_block(Location at, IrStmtList body);

#endif
