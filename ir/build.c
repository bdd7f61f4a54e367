// Constructors for the kernel IR, with the folding that keeps printed subscripts short.
#include "ir/build.h"

#include "base/arena.h"
#include "ir/facts.h"
#include "ir/region.h"
#include "sema/fortran/types/descriptor.h"

enum { POINTER_BYTES = 8, LARGEST_SCALAR = 32 };
enum { SHARED_INTEGERS = 64 };

const IrType *ir_scalar_type(IrTypeKind kind, int bytes)
{
    static IrType types[IR_COMPLEX + 1][LARGEST_SCALAR + 1];
    if (kind == IR_VOID || kind == IR_BOOL)
        bytes = 1;
    if (kind == IR_INDEX)
        bytes = POINTER_BYTES;
    g_assert(kind <= IR_COMPLEX && bytes > 0 && bytes <= LARGEST_SCALAR);
    IrType *type = &types[kind][bytes];
    type->kind = kind;
    type->bytes = bytes;
    type->alignment = kind == IR_COMPLEX ? bytes / 2 : bytes;
    return type;
}

const IrType *ir_index_type(void)
{
    return ir_scalar_type(IR_INDEX, 0);
}

const IrType *ir_bool_type(void)
{
    return ir_scalar_type(IR_BOOL, 0);
}

static IrType *new_type(IrType model)
{
    IrType *type = NEW(IrType);
    *type = model;
    return type;
}

const IrType *ir_pointer_type(const IrType *element)
{
    return new_type((IrType){IR_POINTER, POINTER_BYTES, POINTER_BYTES, .element = element});
}

const IrType *ir_fixed_array_type(const IrType *element, int64_t count)
{
    return new_type((IrType){IR_FIXED_ARRAY, element->bytes * count, element->alignment,
                             .element = element, .count = count});
}

const IrType *ir_descriptor_type(const IrType *element, int rank)
{
    return new_type((IrType){IR_DESCRIPTOR, DESCRIPTOR_BYTES(rank), POINTER_BYTES,
                             .element = element, .count = rank});
}

const IrType *ir_named_type(const char *spelling)
{
    return new_type((IrType){IR_NAMED, .name = spelling});
}

IrType *ir_struct_type(const char *name)
{
    return new_type((IrType){IR_STRUCT, .alignment = 1, .name = name});
}

static int64_t round_up(int64_t value, int64_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

void ir_finish_struct(IrType *type)
{
    int64_t bits = 0;
    VEC_EACH (field, type->fields) {
        int64_t alignment = MAX(type->is_packed ? 1 : field->type->alignment, field->alignment);
        int64_t unit = 8 * alignment, start = type->is_union ? 0 : bits;
        int64_t width = field->bit_width ? field->bit_width : 8 * field->type->bytes;
        bool shares_unit = field->bit_width && (type->is_packed || start % unit + width <= unit);
        bits = MAX(bits, (shares_unit ? start : round_up(start, unit)) + width);
        type->alignment = MAX(type->alignment, alignment);
    }
    type->bytes = round_up(bits, 8 * type->alignment) / 8;
}

bool ir_is_long_double(const IrType *type)
{
    return (type->kind == IR_REAL || type->kind == IR_COMPLEX) && type->alignment > 8;
}

bool ir_is_integer(const IrType *type)
{
    return type->kind == IR_INT || type->kind == IR_UNSIGNED || type->kind == IR_INDEX;
}

bool ir_same_type(const IrType *left, const IrType *right)
{
    if (left == right)
        return true;
    return left->kind == right->kind && left->element && left->count == right->count &&
           left->is_volatile == right->is_volatile && ir_same_type(left->element, right->element);
}

IrVariable *ir_variable(const char *name, Location at, IrStorage storage, const IrType *type)
{
    IrVariable *variable = NEW(IrVariable);
    *variable = (IrVariable){.name = name, .at = at, .storage = storage, .type = type};
    return variable;
}

IrVariable *ir_array(const char *name, Location at, IrStorage storage, const IrType *element,
                     int rank)
{
    IrVariable *array = ir_variable(name, at, storage, element);
    array->rank = rank;
    array->dimensions = NEW_ARRAY(IrDimension, rank);
    return array;
}

void ir_move_to_scratch(IrStmtList *list, IrVariable *scalar)
{
    IrVariable *room = ir_array(scalar->name, scalar->at, IR_LOCAL, scalar->type, 1);
    room->dimensions[0] = (IrDimension){ir_index(0), ir_index(1), NULL};
    ir_append_declare(list, room);
    scalar->by_reference = true;
    scalar->initial = ir_element(ir_use(room), IR_LIST(ir_index(0)));
}

IrExpr *ir_expr(IrExprKind kind, const IrType *type)
{
    IrExpr *expr = NEW(IrExpr);
    expr->kind = kind;
    expr->type = type;
    return expr;
}

IrExpr *ir_copy_node(const IrExpr *expr)
{
    IrExpr *copy = NEW(IrExpr);
    *copy = *expr;
    copy->operands = (IrExprList){0};
    VEC_EACH (operand, expr->operands)
        VEC_PUSH(copy->operands, *operand);
    return copy;
}

IrExprList ir_list(IrExpr *const *null_terminated)
{
    IrExprList list = {0};
    for (; *null_terminated; null_terminated++)
        VEC_PUSH(list, *null_terminated);
    return list;
}

static IrExpr *node(IrExprKind kind, const IrType *type, IrExprList operands)
{
    IrExpr *expr = ir_expr(kind, type);
    expr->operands = operands;
    return expr;
}

// The value after conversion to an integer type of fewer than 64 bits.
static int64_t wrapped(const IrType *type, int64_t value)
{
    if (type->kind == IR_BOOL)
        return value != 0;
    if (type->bytes >= 8)
        return value;
    int64_t modulus = INT64_C(1) << (8 * type->bytes), low = value & (modulus - 1);
    return type->kind == IR_INT && low >= modulus / 2 ? low - modulus : low;
}

// Small integers are a large part of all nodes, so each has only one.
IrExpr *ir_integer(const IrType *type, int64_t value)
{
    static IrExpr small[3][SHARED_INTEGERS];
    int row = type == ir_index_type()             ? 0
              : type == ir_scalar_type(IR_INT, 4) ? 1
              : type == ir_scalar_type(IR_INT, 8) ? 2
                                                  : -1;
    IrExpr *expr =
        row >= 0 && value >= 0 && value < SHARED_INTEGERS ? &small[row][value] : NEW(IrExpr);
    *expr = (IrExpr){.kind = IR_INTEGER_LITERAL, .type = type, .integer = wrapped(type, value)};
    return expr;
}

IrExpr *ir_index(int64_t value)
{
    return ir_integer(ir_index_type(), value);
}

IrExpr *ir_real(const IrType *type, double value)
{
    IrExpr *expr = ir_expr(IR_REAL_LITERAL, type);
    expr->real = type->bytes == 4 ? (float)value : value;
    return expr;
}

IrExpr *ir_string(const char *bytes, int64_t length)
{
    IrExpr *expr = ir_expr(IR_STRING_LITERAL, ir_pointer_type(ir_scalar_type(IR_INT, 1)));
    expr->text = bytes;
    expr->integer = length;
    return expr;
}

IrExpr *ir_use(IrVariable *variable)
{
    IrExpr *expr = variable->use;
    if (expr && expr->variable == variable && expr->type == variable->type)
        return expr;
    expr = variable->use = ir_expr(IR_VARIABLE, variable->type);
    expr->variable = variable;
    return expr;
}

IrExpr *ir_element(IrExpr *array, IrExprList subscripts)
{
    bool is_view = array->kind == IR_VARIABLE && array->variable->rank > 0;
    IrExprList operands = {NEW_ARRAY(IrExpr *, subscripts.count + 1), 0, subscripts.count + 1};
    VEC_PUSH(operands, array);
    VEC_EACH (subscript, subscripts)
        VEC_PUSH(operands, *subscript);
    return node(IR_ELEMENT, is_view ? array->type : array->type->element, operands);
}

IrExpr *ir_base(IrVariable *array)
{
    return node(IR_BASE, ir_pointer_type(array->type), IR_LIST(ir_use(array)));
}

IrExpr *ir_bound(IrExprKind kind, IrVariable *array, int dimension)
{
    const IrDimension *declared = &array->dimensions[dimension];
    int64_t value = 0;
    const IrType *type = ir_has_wide_bounds(array) ? ir_scalar_type(IR_INT, 8) : ir_index_type();
    if (kind != IR_STRIDE &&
        ir_constant(kind == IR_LOWER ? declared->lower : declared->extent, &value)) {
        value = kind == IR_EXTENT ? MAX(value, 0) : value;
        return value < INT32_MIN / 2 || value > INT32_MAX / 2 ? ir_integer(type, value)
                                                              : ir_index(value);
    }
    IrExpr *expr = node(kind, type, IR_LIST(ir_use(array)));
    expr->integer = dimension;
    return expr;
}

IrExpr *ir_subscript(IrExpr *base, IrExpr *offset)
{
    return node(IR_SUBSCRIPT, base->type->element, IR_LIST(base, offset));
}

IrExpr *ir_member(IrExpr *object, const char *name, const IrType *type)
{
    IrExpr *expr = node(IR_MEMBER, type, IR_LIST(object));
    expr->text = name;
    return expr;
}

IrExpr *ir_address(IrExpr *lvalue)
{
    if (lvalue->kind == IR_DEREFERENCE)
        return lvalue->operands.items[0];
    return node(IR_ADDRESS, ir_pointer_type(lvalue->type), IR_LIST(lvalue));
}

IrExpr *ir_dereference(IrExpr *pointer)
{
    if (pointer->kind == IR_ADDRESS)
        return pointer->operands.items[0];
    return node(IR_DEREFERENCE, pointer->type->element, IR_LIST(pointer));
}

bool ir_constant(const IrExpr *expr, int64_t *value)
{
    if (!expr || expr->kind != IR_INTEGER_LITERAL)
        return false;
    if (value)
        *value = expr->integer;
    return true;
}

// Unsigned and pointer literals are left to the C++ compiler.
static bool signed_constant(const IrExpr *expr, int64_t *value)
{
    return (expr->type->kind == IR_INT || expr->type->kind == IR_INDEX) && ir_constant(expr, value);
}

IrExpr *ir_cast(const IrType *type, IrExpr *value)
{
    int64_t constant = 0;
    if (ir_same_type(type, value->type))
        return value;
    if (ir_is_integer(type) && ir_constant(value, &constant))
        return ir_integer(type, constant);
    if (type->kind == IR_REAL && !ir_is_long_double(type) && signed_constant(value, &constant))
        return ir_real(type, type->bytes == 4 ? (double)(float)constant : (double)constant);
    return node(IR_CAST, type, IR_LIST(value));
}

IrExpr *ir_unary(IrOperator op, IrExpr *operand)
{
    int64_t constant = 0;
    if (op == IR_OP_NEGATE && signed_constant(operand, &constant) && constant != INT64_MIN)
        return ir_integer(operand->type, -constant);
    if (op == IR_OP_GROUP && ir_is_integer(operand->type))
        return operand;
    IrExpr *expr =
        node(IR_UNARY, op == IR_OP_NOT ? ir_bool_type() : operand->type, IR_LIST(operand));
    expr->op = op;
    return expr;
}

static bool fold(IrOperator op, int64_t left, int64_t right, int64_t *result)
{
    switch (op) {
    case IR_OP_ADD:
        return !__builtin_add_overflow(left, right, result);
    case IR_OP_SUBTRACT:
        return !__builtin_sub_overflow(left, right, result);
    case IR_OP_MULTIPLY:
        return !__builtin_mul_overflow(left, right, result);
    case IR_OP_DIVIDE:
        if (right == 0 || left == INT64_MIN)
            return false;
        *result = left / right;
        return true;
    case IR_OP_MIN:
        *result = MIN(left, right);
        return true;
    case IR_OP_MAX:
        *result = MAX(left, right);
        return true;
    default:
        return false;
    }
}

static bool is_identity(IrOperator op, const IrExpr *operand, bool on_right)
{
    int64_t value = 0;
    if (!signed_constant(operand, &value))
        return false;
    if (value == 0)
        return op == IR_OP_ADD || (on_right && op == IR_OP_SUBTRACT);
    return value == 1 && (op == IR_OP_MULTIPLY || (on_right && op == IR_OP_DIVIDE));
}

// Rewrites (x + a) + b, with either sign, as x + c; NULL for any other form.
static IrExpr *merged_offsets(IrOperator op, IrExpr *left, int64_t offset)
{
    int64_t inner = 0, total = 0;
    if ((op != IR_OP_ADD && op != IR_OP_SUBTRACT) || left->kind != IR_BINARY ||
        (left->op != IR_OP_ADD && left->op != IR_OP_SUBTRACT) ||
        !signed_constant(left->operands.items[1], &inner) || !fold(left->op, 0, inner, &total) ||
        !fold(op, total, offset, &total) || total <= INT32_MIN || total > INT32_MAX ||
        left->type->bytes < 4)
        return NULL;
    return ir_binary(total < 0 ? IR_OP_SUBTRACT : IR_OP_ADD, left->operands.items[0],
                     ir_integer(left->type, ABS(total)));
}

IrExpr *ir_binary(IrOperator op, IrExpr *left, IrExpr *right)
{
    int64_t a = 0, b = 0, result = 0;
    if (ir_is_integer(left->type) && ir_same_type(left->type, right->type)) {
        bool right_known = signed_constant(right, &b);
        if (right_known && signed_constant(left, &a) && fold(op, a, b, &result))
            return ir_integer(left->type, result);
        if (is_identity(op, right, true))
            return left;
        if (is_identity(op, left, false))
            return right;
        IrExpr *merged = right_known ? merged_offsets(op, left, b) : NULL;
        if (merged)
            return merged;
    }
    const IrType *type = op == IR_OP_COMMA   ? right->type
                         : op >= IR_OP_EQUAL ? ir_bool_type()
                                             : left->type;
    IrExpr *expr = node(IR_BINARY, type, IR_LIST(left, right));
    expr->op = op;
    return expr;
}

IrExpr *ir_assign(IrExpr *target, IrExpr *value)
{
    return node(IR_ASSIGN, target->type, IR_LIST(target, value));
}

IrExpr *ir_conditional(IrExpr *condition, IrExpr *if_true, IrExpr *if_false)
{
    return node(IR_CONDITIONAL, if_true->type, IR_LIST(condition, if_true, if_false));
}

IrExpr *ir_call(IrFunction *function, IrExprList arguments)
{
    IrExpr *expr = node(IR_CALL, function->result, arguments);
    expr->function = function;
    return expr;
}

IrExpr *ir_library_call(const char *name, const IrType *result, IrExprList arguments)
{
    IrExpr *expr = node(IR_LIBRARY_CALL, result, arguments);
    expr->text = name;
    return expr;
}

IrStmt *ir_append(IrStmtList *list, IrStmtKind kind, Location at)
{
    IrStmt *statement = NEW(IrStmt);
    statement->kind = kind;
    statement->at = at;
    VEC_PUSH(*list, statement);
    return statement;
}

void ir_append_declare(IrStmtList *list, IrVariable *variable)
{
    ir_append(list, IR_DECLARE, variable->at)->variable = variable;
}

void ir_append_evaluate(IrStmtList *list, Location at, IrExpr *value)
{
    const bool copies = value && value->kind == IR_ASSIGN && !value->op;
    const IrVariable *target = copies ? ir_plain_variable(ir_operand(value, 0)) : NULL;
    if (target && !target->is_volatile && target == ir_plain_variable(ir_operand(value, 1)))
        return; // what folding leaves of `s = s + 0`, which would hide a reduction
    ir_append(list, IR_EVALUATE, at)->value = value;
}

IrExpr *ir_append_local(IrStmtList *list, Location at, const char *name, const IrType *type,
                        IrExpr *value)
{
    IrVariable *local = ir_variable(name, at, IR_LOCAL, type);
    local->initial = value ? ir_cast(type, value) : NULL;
    ir_append_declare(list, local);
    return ir_use(local);
}

IrStmtList *ir_append_if(IrStmtList *list, Location at, IrExpr *condition)
{
    IrStmt *test = ir_append(list, IR_IF, at);
    test->value = condition;
    return &test->body;
}

void ir_append_all(IrStmtList *list, IrStmtList more)
{
    VEC_EACH (statement, more)
        VEC_PUSH(*list, *statement);
}

IrStmt *ir_block(Location at, IrStmtList body)
{
    IrStmt *block = NEW(IrStmt);
    *block = (IrStmt){IR_BLOCK, at, .body = body};
    return block;
}

IrStmtList *ir_append_executors(IrStmtList *list, Location at, IrLevel level, IrExpr *count)
{
    IrStmt *block = ir_append(list, IR_BLOCK, at);
    block->claims = NEW(IrClaims);
    *block->claims = (IrClaims){.executors = level, .count = count};
    return &block->body;
}

IrStmtList *ir_append_teamwork(IrStmtList *list, Location at, IrTeamwork teamwork)
{
    IrStmtList *body = ir_append_executors(list, at, IR_NO_LEVEL, NULL);
    VEC_LAST(*list)->claims->teamwork = teamwork;
    return body;
}
