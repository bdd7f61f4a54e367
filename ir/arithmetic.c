// Folds index arithmetic by keeping sums as lists of terms.
#include "ir/arithmetic.h"

#include "ir/facts.h"

const IrType *int_type(void)
{
    return ir_scalar_type(IR_INT, 4);
}

const IrType *long_type(void)
{
    return ir_scalar_type(IR_INT, 8);
}

const IrType *byte_type(void)
{
    return ir_scalar_type(IR_INT, 1);
}

static bool fits_int(int64_t value)
{
    return value >= -INT32_MAX && value <= INT32_MAX;
}

IrExpr *number(int64_t value)
{
    return ir_integer(fits_int(value) ? int_type() : long_type(), value);
}

IrExpr *truth(bool value)
{
    return ir_integer(ir_bool_type(), value);
}

bool is_literal(const IrExpr *value, int64_t integer)
{
    int64_t known = 0;
    return ir_constant(value, &known) && known == integer;
}

// 0 for int, 1 for an index, 2 for 64 bits. A literal takes only the width that it needs.
static int width_of(const IrExpr *value)
{
    int64_t known = 0;
    if (ir_constant(value, &known))
        return fits_int(known) ? 0 : 2;
    return value->type->kind == IR_INDEX ? 1 : value->type->bytes == 8 ? 2 : 0;
}

static const IrType *common_type(const IrExpr *left, const IrExpr *right)
{
    int width = MAX(width_of(left), width_of(right));
    return width == 2 ? long_type() : width == 1 ? ir_index_type() : int_type();
}

void ir_add_term(IrSum *sum, IrExpr *factor, int64_t coefficient)
{
    for (IrTerm *term = sum->terms; term < sum->terms + MIN(sum->count, IR_MOST_TERMS); term++) {
        if (ir_same_expression(term->factor, factor)) {
            term->coefficient += coefficient;
            return;
        }
    }
    if (sum->count++ < IR_MOST_TERMS)
        sum->terms[sum->count - 1] = (IrTerm){factor, coefficient};
}

// Only products of small numbers are multiplied out, so the sums cannot overflow.
static void add_scaled(IrSum *sum, IrExpr *value, int64_t scale)
{
    IrExpr **operands = value->operands.items;
    bool opens = value->kind == IR_BINARY && value->type->bytes >= 4 && fits_int(scale);
    int64_t known = 0;
    if (ir_constant(value, &known) && fits_int(known) && fits_int(scale)) {
        sum->constant += known * scale;
    } else if (opens && (value->op == IR_OP_ADD || value->op == IR_OP_SUBTRACT)) {
        add_scaled(sum, operands[0], scale);
        add_scaled(sum, operands[1], value->op == IR_OP_ADD ? scale : -scale);
    } else if (value->kind == IR_UNARY && value->op == IR_OP_NEGATE) {
        add_scaled(sum, operands[0], -scale);
    } else if (opens && value->op == IR_OP_MULTIPLY && ir_constant(operands[0], &known) &&
               known >= INT16_MIN && known <= INT16_MAX && fits_int(known * scale)) {
        add_scaled(sum, operands[1], known * scale);
    } else {
        ir_add_term(sum, value, scale);
    }
}

// `total` is NULL before the first part.
static IrExpr *with_part(IrExpr *total, IrExpr *part, bool is_negative)
{
    if (!total)
        return is_negative ? ir_unary(IR_OP_NEGATE, part) : part;
    return ir_binary(is_negative ? IR_OP_SUBTRACT : IR_OP_ADD, total, part);
}

IrExpr *ir_spell_sum(const IrSum *sum, const IrType *type)
{
    IrExpr *total = NULL;
    int64_t constant = sum->constant;
    for (int sign = 1; sign >= -1; sign -= 2) {
        if (sign < 0 && !total && constant > 0) { // 9 - k reads better than -k + 9
            total = ir_integer(type, constant);
            constant = 0;
        }
        for (const IrTerm *term = sum->terms; term < sum->terms + sum->count; term++) {
            if (term->coefficient * sign <= 0)
                continue;
            IrExpr *size = ir_integer(type, term->coefficient * sign);
            total = with_part(total, ir_binary(IR_OP_MULTIPLY, size, ir_cast(type, term->factor)),
                              sign < 0);
        }
    }
    if (!total)
        return number(constant);
    return with_part(total, ir_integer(type, ABS(constant)), constant < 0);
}

static IrExpr *linear(IrExpr *left, IrExpr *right, int sign)
{
    IrSum sum = {0};
    add_scaled(&sum, left, 1);
    add_scaled(&sum, right, sign);
    if (sum.count > IR_MOST_TERMS || is_literal(right, 0) ||
        (ir_constant(left, NULL) && ir_constant(right, NULL)))
        return combine(sign < 0 ? IR_OP_SUBTRACT : IR_OP_ADD, left, right);
    return ir_spell_sum(&sum, common_type(left, right));
}

IrExpr *plus(IrExpr *left, IrExpr *right)
{
    return linear(left, right, 1);
}

IrExpr *minus(IrExpr *left, IrExpr *right)
{
    return linear(left, right, -1);
}

IrExpr *times(IrExpr *left, IrExpr *right)
{
    if (is_literal(left, 0) || is_literal(right, 0))
        return number(0);
    bool swaps = ir_constant(right, NULL);
    return combine(IR_OP_MULTIPLY, swaps ? right : left, swaps ? left : right);
}

static IrExpr *combine_literals(IrOperator op, int64_t left, int64_t right)
{
    switch (op) {
    case IR_OP_EQUAL:
    case IR_OP_NOT_EQUAL:
        return truth((left == right) == (op == IR_OP_EQUAL));
    case IR_OP_LESS:
    case IR_OP_GREATER_EQUAL:
        return truth((left < right) == (op == IR_OP_LESS));
    case IR_OP_GREATER:
    case IR_OP_LESS_EQUAL:
        return truth((left > right) == (op == IR_OP_GREATER));
    default: {
        IrExpr *result =
            ir_binary(op, ir_integer(long_type(), left), ir_integer(long_type(), right));
        return ir_constant(result, &left) ? number(left) : result;
    }
    }
}

IrExpr *combine(IrOperator op, IrExpr *left, IrExpr *right)
{
    int64_t a = 0, b = 0;
    if (ir_constant(left, &a) && ir_constant(right, &b))
        return combine_literals(op, a, b);
    if (op >= IR_OP_EQUAL && ir_same_expression(left, right))
        return combine_literals(op, 0, 0);
    const IrType *type = common_type(left, right);
    return ir_binary(op, ir_cast(type, left), ir_cast(type, right));
}

IrExpr *at_least_zero(IrExpr *value)
{
    return value->kind == IR_EXTENT ? value : combine(IR_OP_MAX, value, number(0));
}

IrExpr *trip_count(IrExpr *first, IrExpr *last, IrExpr *step)
{
    if (is_literal(step, -1))
        return plus(minus(first, last), number(1));
    return combine(IR_OP_DIVIDE, plus(minus(last, first), step), step);
}

IrExpr *both(IrExpr *left, IrExpr *right)
{
    if (ir_constant(left, NULL))
        return is_literal(left, 0) ? left : right;
    return is_literal(right, 1) ? left : ir_binary(IR_OP_AND, left, right);
}

IrExpr *either(IrExpr *left, IrExpr *right)
{
    if (ir_constant(left, NULL))
        return is_literal(left, 0) ? right : left;
    return is_literal(right, 0) ? left : ir_binary(IR_OP_OR, left, right);
}

IrExpr *negation(IrExpr *condition)
{
    if (ir_constant(condition, NULL))
        return truth(is_literal(condition, 0));
    return ir_unary(IR_OP_NOT, condition);
}

IrExpr *choose(IrExpr *condition, IrExpr *if_true, IrExpr *if_false)
{
    if (ir_constant(condition, NULL))
        return is_literal(condition, 0) ? if_false : if_true;
    if (ir_same_type(if_true->type, if_false->type))
        return ir_conditional(condition, if_true, if_false);
    const IrType *type =
        if_true->type->kind == IR_POINTER ? if_true->type : common_type(if_true, if_false);
    return ir_conditional(condition, ir_cast(type, if_true), ir_cast(type, if_false));
}

IrExpr *zero_of(const IrType *type)
{
    if (type->kind == IR_REAL)
        return ir_real(type, 0);
    if (ir_is_integer(type) || type->kind == IR_BOOL || type->kind == IR_POINTER)
        return ir_integer(type, 0);
    return ir_expr(IR_AGGREGATE, type);
}

IrExpr *is_not_null(IrExpr *pointer)
{
    return ir_binary(IR_OP_NOT_EQUAL, pointer, zero_of(pointer->type));
}
