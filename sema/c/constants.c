// Folds constant expressions. An operation whose result C leaves undefined is not folded.
#include "sema/c/sema.h"

#include <math.h>

int64_t c_wrap(const CType *type, int64_t value)
{
    if (type->kind == C_TYPE_BOOL)
        return value != 0;
    if (type->bytes >= 8)
        return value;
    int64_t modulus = INT64_C(1) << (8 * type->bytes), low = value & (modulus - 1);
    return !type->is_unsigned && low >= modulus / 2 ? low - modulus : low;
}

bool c_is_true(const CExpr *constant)
{
    if (c_is_floating(constant->type))
        return c_details(constant)->real != 0 || c_details(constant)->imaginary != 0;
    return constant->integer != 0;
}

static long double rounded(const CType *type, long double value)
{
    int64_t bytes = c_real_type(type)->bytes;
    return bytes == 4 ? (float)value : bytes == 8 ? (double)value : value;
}

static bool set_integer(CExpr *expr, uint64_t value)
{
    expr->integer = c_wrap(expr->type, (int64_t)value);
    return true;
}

static bool set_floating(CExpr *expr, long double real, long double imaginary)
{
    c_own_details(expr)->real = rounded(expr->type, real);
    c_own_details(expr)->imaginary =
        expr->type->kind == C_TYPE_COMPLEX ? rounded(expr->type, imaginary) : 0;
    return true;
}

static bool fold_conversion(CExpr *expr, const CExpr *from)
{
    if (!from->is_constant)
        return false;
    if (expr->type->kind == C_TYPE_BOOL)
        return set_integer(expr, c_is_true(from));
    long double real = c_details(from)->real;
    if (!c_is_floating(from->type))
        real = from->type->is_unsigned ? (long double)(uint64_t)from->integer : from->integer;
    if (c_is_floating(expr->type))
        return set_floating(expr, real, c_details(from)->imaginary);
    return real >= (long double)INT64_MIN && real < 0x1p64L &&
           set_integer(expr, real < 0 ? (uint64_t)(int64_t)real : (uint64_t)real);
}

static bool fold_unary(CExpr *expr, const CExpr *operand)
{
    long double real = c_details(operand)->real, imaginary = c_details(operand)->imaginary;
    switch (expr->op) {
    case C_OP_NOT:
        return set_integer(expr, !c_is_true(operand));
    case C_OP_NEGATE:
        return c_is_floating(expr->type) ? set_floating(expr, -real, -imaginary)
                                         : set_integer(expr, 0 - (uint64_t)operand->integer);
    case C_OP_COMPLEMENT:
        return c_is_floating(expr->type) ? set_floating(expr, real, -imaginary)
                                         : set_integer(expr, ~(uint64_t)operand->integer);
    case C_OP_IMAGINARY_PART:
        return set_floating(expr, imaginary, 0);
    default:
        return fold_conversion(expr, operand);
    }
}

// `order` is the sign of left - right.
static bool fold_comparison(CExpr *expr, int order)
{
    switch (expr->op) {
    case C_OP_LESS:
        return set_integer(expr, order < 0);
    case C_OP_GREATER:
        return set_integer(expr, order > 0);
    case C_OP_LESS_EQUAL:
        return set_integer(expr, order <= 0);
    case C_OP_GREATER_EQUAL:
        return set_integer(expr, order >= 0);
    default:
        return set_integer(expr, (order == 0) == (expr->op == C_OP_EQUAL));
    }
}

static bool fold_integers(CExpr *expr, const CExpr *left, const CExpr *right)
{
    int64_t x = left->integer, y = right->integer;
    uint64_t a = (uint64_t)x, b = (uint64_t)y;
    bool is_unsigned = left->type->is_unsigned, may_shift = b < 8 * (uint64_t)left->type->bytes;
    bool may_divide = y != 0 && (is_unsigned || x != INT64_MIN || y != -1);
    switch (expr->op) {
    case C_OP_ADD:
        return set_integer(expr, a + b);
    case C_OP_SUBTRACT:
        return set_integer(expr, a - b);
    case C_OP_MULTIPLY:
        return set_integer(expr, a * b);
    case C_OP_DIVIDE:
        return may_divide && set_integer(expr, is_unsigned ? a / b : (uint64_t)(x / y));
    case C_OP_REMAINDER:
        return may_divide && set_integer(expr, is_unsigned ? a % b : (uint64_t)(x % y));
    case C_OP_SHIFT_LEFT:
        return may_shift && set_integer(expr, a << b);
    case C_OP_SHIFT_RIGHT:
        return may_shift && set_integer(expr, is_unsigned ? a >> b : (uint64_t)(x >> b));
    case C_OP_BIT_AND:
        return set_integer(expr, a & b);
    case C_OP_BIT_XOR:
        return set_integer(expr, a ^ b);
    case C_OP_BIT_OR:
        return set_integer(expr, a | b);
    default:
        return fold_comparison(expr, (is_unsigned ? a < b : x < y) ? -1 : a != b);
    }
}

// Computed in the operands' own precision, since a wider result would be rounded twice.
#define ARITHMETIC(op, a, b)                                                                       \
    ((op) == C_OP_ADD        ? (a) + (b)                                                           \
     : (op) == C_OP_SUBTRACT ? (a) - (b)                                                           \
     : (op) == C_OP_MULTIPLY ? (a) * (b)                                                           \
                             : (a) / (b))

static long double arithmetic(const CExpr *expr, long double left, long double right)
{
    if (c_real_type(expr->type)->bytes <= 8)
        return ARITHMETIC(expr->op, (double)left, (double)right);
    return ARITHMETIC(expr->op, left, right);
}

// Of complex operations, only those that constants are written with: sums, and products and
// quotients with a real.
static bool fold_floating(CExpr *expr, const CExpr *left, const CExpr *right)
{
    const CExprDetails *a = c_details(left), *b = c_details(right);
    long double real = arithmetic(expr, a->real, b->real);
    if (expr->op == C_OP_ADD || expr->op == C_OP_SUBTRACT)
        return set_floating(expr, real, arithmetic(expr, a->imaginary, b->imaginary));
    if (right->type->kind == C_TYPE_REAL)
        return set_floating(expr, real, arithmetic(expr, a->imaginary, b->real));
    return left->type->kind == C_TYPE_REAL && expr->op == C_OP_MULTIPLY &&
           set_floating(expr, real, arithmetic(expr, a->real, b->imaginary));
}

static bool fold_binary(CExpr *expr, const CExpr *left, const CExpr *right)
{
    if (expr->op == C_OP_AND || expr->op == C_OP_OR) {
        const CExpr *decider = c_is_true(left) == (expr->op == C_OP_OR) ? left : right;
        return decider->is_constant && set_integer(expr, c_is_true(decider));
    }
    if (!right->is_constant || left->type->kind == C_TYPE_POINTER)
        return false;
    if (c_is_floating(expr->type))
        return fold_floating(expr, left, right);
    if (c_is_integer(left->type))
        return fold_integers(expr, left, right);
    long double a = c_details(left)->real, b = c_details(right)->real;
    return left->type->kind == C_TYPE_REAL && right->type->kind == C_TYPE_REAL &&
           !isunordered(a, b) && fold_comparison(expr, (a > b) - (a < b));
}

// The address of a part of an object at a constant address, as offsetof takes it.
static bool constant_address(const CExpr *lvalue, int64_t *address)
{
    lvalue = c_ungrouped(lvalue);
    if (lvalue->kind == C_EXPR_MEMBER && constant_address(c_operand(lvalue, 0), address)) {
        *address += lvalue->field->bit_offset / 8;
        return true;
    }
    if (lvalue->kind != C_EXPR_DEREFERENCE && lvalue->kind != C_EXPR_INDEX)
        return false;
    const CExpr *base = c_operand(lvalue, 0), *index = VEC_LAST(lvalue->operands);
    uint64_t offset =
        index == base ? 0 : (uint64_t)index->integer * (uint64_t)c_size_of(lvalue->type);
    *address = (int64_t)((uint64_t)base->integer + offset);
    return base->is_constant && index->is_constant && !c_has_variable_size(lvalue->type);
}

static bool fold_operation(CExpr *expr)
{
    const CExpr *first = c_operand(expr, 0);
    switch (expr->kind) {
    case C_EXPR_CAST:
        return first->type->kind == C_TYPE_ARRAY ? constant_address(first, &expr->integer)
                                                 : fold_conversion(expr, first);
    case C_EXPR_GROUP:
        return fold_conversion(expr, first);
    case C_EXPR_ADDRESS:
    case C_EXPR_OFFSETOF:
        return constant_address(first, &expr->integer);
    case C_EXPR_UNARY:
        return first->is_constant && fold_unary(expr, first);
    case C_EXPR_BINARY:
        return first->is_constant && fold_binary(expr, first, c_operand(expr, 1));
    case C_EXPR_CONDITIONAL:
        return first->is_constant &&
               fold_conversion(expr, c_operand(expr, expr->operands.count - 1 - c_is_true(first)));
    default:
        return false;
    }
}

void c_fold(CExpr *expr)
{
    bool is_too_wide = c_is_integer(expr->type) && expr->type->bytes > 8;
    if (!expr->is_constant && expr->operands.count > 0 && c_is_scalar(expr->type) && !is_too_wide)
        expr->is_constant = fold_operation(expr);
}
