// Types C's operators, and converts their operands. The operands are already analysed.
#include "sema/c/sema.h"

static const CType *wrong_operands(const CSema *sema, const CExpr *expr)
{
    const CType *left = c_operand(expr, 0)->type, *right = VEC_LAST(expr->operands)->type;
    if (expr->operands.count == 1 || c_token_is(expr->token, "++") || c_token_is(expr->token, "--"))
        return c_refuse(sema, expr->token, "'%s' cannot take an operand of type '%s'",
                        expr->token->text, c_type_text(left));
    return c_refuse(sema, expr->token, "'%s' cannot take operands of types '%s' and '%s'",
                    expr->token->text, c_type_text(left), c_type_text(right));
}

const CType *c_unary_type(CSema *sema, CExpr *expr)
{
    CExpr **operand = &expr->operands.items[0];
    const CType *type = (*operand)->type;
    if (expr->op == C_OP_NOT)
        return c_is_scalar(type) ? c_basic(C_INT) : wrong_operands(sema, expr);
    if (expr->op == C_OP_REAL_PART || expr->op == C_OP_IMAGINARY_PART) {
        expr->is_lvalue = (*operand)->is_lvalue;
        return type->kind == C_TYPE_COMPLEX ? c_qualified(type->target, type->qualifiers)
                                            : wrong_operands(sema, expr);
    }
    if (!c_is_arithmetic(type) || (expr->op == C_OP_COMPLEMENT && type->kind == C_TYPE_REAL))
        return wrong_operands(sema, expr);
    *operand = c_promote(*operand);
    return c_unqualified((*operand)->type);
}

// A real operand stays real beside a complex one, as in C11 6.3.1.8.
static const CType *balance(CExpr **left, CExpr **right)
{
    *left = c_promote(*left);
    *right = c_promote(*right);
    const CType *common = c_common_type((*left)->type, (*right)->type);
    *left = c_convert(*left, (*left)->type->kind == C_TYPE_COMPLEX ? common : c_real_type(common));
    *right =
        c_convert(*right, (*right)->type->kind == C_TYPE_COMPLEX ? common : c_real_type(common));
    return common;
}

// Leaves the pointer on the left. NULL if the operands do not suit.
static const CType *pointer_sum_type(COperator op, CExpr **left, CExpr **right)
{
    if (op == C_OP_ADD && c_is_integer((*left)->type)) {
        CExpr *pointer = *right;
        *right = *left;
        *left = pointer;
    }
    const CType *pointer = (*left)->type, *other = (*right)->type;
    if (pointer->kind != C_TYPE_POINTER ||
        !(c_is_complete(pointer->target) || pointer->target->kind == C_TYPE_VOID))
        return NULL;
    if (c_is_integer(other)) {
        c_bare(*left)->is_upper_end |= op == C_OP_SUBTRACT;
        return c_unqualified(pointer);
    }
    bool is_difference = op == C_OP_SUBTRACT && other->kind == C_TYPE_POINTER &&
                         c_compatible(c_unqualified(pointer->target), c_unqualified(other->target));
    c_bare(*left)->is_only_tested |= is_difference;
    c_bare(*right)->is_only_tested |= is_difference;
    return is_difference ? c_basic(C_LONG) : NULL;
}

static const CType *comparison_type(COperator op, CExpr **left, CExpr **right)
{
    const CType *a = (*left)->type, *b = (*right)->type;
    if (c_is_arithmetic(a) && c_is_arithmetic(b)) {
        const CType *common = balance(left, right);
        *left = c_convert(*left, common);
        *right = c_convert(*right, common);
        return common->kind != C_TYPE_COMPLEX || op >= C_OP_EQUAL ? c_basic(C_INT) : NULL;
    }
    if (a->kind == C_TYPE_POINTER && (b->kind == C_TYPE_POINTER || c_is_null(*right)))
        *right = c_convert(*right, a);
    else if (b->kind == C_TYPE_POINTER && c_is_null(*left))
        *left = c_convert(*left, b);
    else
        return NULL;
    return c_basic(C_INT);
}

static const CType *operation_type(COperator op, CExpr **left, CExpr **right)
{
    const CType *a = (*left)->type, *b = (*right)->type;
    bool are_numbers = c_is_arithmetic(a) && c_is_arithmetic(b);
    bool are_integers = c_is_integer(a) && c_is_integer(b);
    switch (op) {
    case C_OP_ADD:
    case C_OP_SUBTRACT:
        return are_numbers ? balance(left, right) : pointer_sum_type(op, left, right);
    case C_OP_MULTIPLY:
    case C_OP_DIVIDE:
        return are_numbers ? balance(left, right) : NULL;
    case C_OP_REMAINDER:
    case C_OP_BIT_AND:
    case C_OP_BIT_XOR:
    case C_OP_BIT_OR:
        return are_integers ? balance(left, right) : NULL;
    case C_OP_SHIFT_LEFT:
    case C_OP_SHIFT_RIGHT:
        *left = c_promote(*left);
        *right = c_promote(*right);
        return are_integers ? c_unqualified((*left)->type) : NULL;
    case C_OP_AND:
    case C_OP_OR:
        return c_is_scalar(a) && c_is_scalar(b) ? c_basic(C_INT) : NULL;
    default:
        return comparison_type(op, left, right);
    }
}

const CType *c_binary_type(CSema *sema, CExpr *expr)
{
    CExpr *left = c_operand(expr, 0), *right = c_operand(expr, 1);
    const CType *type = operation_type(expr->op, &left, &right);
    if (!type)
        return wrong_operands(sema, expr);
    expr->operands.items[0] = left;
    expr->operands.items[1] = right;
    return type;
}

const CType *c_assignment_type(CSema *sema, CExpr *expr)
{
    CExpr *target = c_operand(expr, 0), *left = target, *value = c_operand(expr, 1);
    const CType *type = target->type;
    const char *obstacle = !target->is_lvalue                ? "it is not an object"
                           : type->kind == C_TYPE_ARRAY      ? "it is an array"
                           : type->qualifiers & C_SPEC_CONST ? "it is const"
                                                             : NULL;
    if (obstacle)
        return c_refuse(sema, target->span.first, "'%s' cannot be assigned: %s",
                        c_span_text(target->span), obstacle);
    if (type->qualifiers & C_SPEC_ATOMIC)
        c_note_access(target, C_ACCESS_ATOMIC);
    if (expr->op == C_OP_NONE) {
        value = c_convert_checked(sema, value, type, "the value");
    } else {
        const CType *computed = expr->operand_type = operation_type(expr->op, &left, &value);
        if (!computed || (computed->kind == C_TYPE_POINTER) != (type->kind == C_TYPE_POINTER))
            return wrong_operands(sema, expr);
    }
    expr->operands.items[1] = value;
    return c_unqualified(type);
}

static const CType *common_result_type(CExpr *left, CExpr *right)
{
    const CType *a = left->type, *b = right->type;
    if (c_is_arithmetic(a) && c_is_arithmetic(b))
        return c_common_type(c_promote(left)->type, c_promote(right)->type);
    if (a->kind == C_TYPE_VOID || b->kind == C_TYPE_VOID)
        return c_basic(C_VOID);
    if ((a->record && a->record == b->record) || (a->kind == C_TYPE_POINTER && c_is_null(right)))
        return a;
    if (b->kind == C_TYPE_POINTER && c_is_null(left))
        return b;
    if (a->kind != C_TYPE_POINTER || b->kind != C_TYPE_POINTER)
        return NULL;
    bool are_alike = c_compatible(c_unqualified(a->target), c_unqualified(b->target));
    unsigned qualifiers = a->target->qualifiers | b->target->qualifiers;
    return c_pointer_to(c_qualified(are_alike ? a->target : c_basic(C_VOID), qualifiers));
}

// In `a ?: b` the first operand keeps its own type, because it is also the condition.
const CType *c_conditional_type(CSema *sema, CExpr *expr)
{
    int count = expr->operands.count;
    CExpr *left = c_operand(expr, count - 2), *right = c_operand(expr, count - 1);
    if (!c_is_scalar(c_operand(expr, 0)->type))
        return c_refuse(sema, expr->span.first, "a condition must be a number or a pointer");
    const CType *type = common_result_type(left, right);
    if (!type)
        return c_refuse(sema, expr->token, "the alternatives have types '%s' and '%s'",
                        c_type_text(left->type), c_type_text(right->type));
    for (int i = 1; i < count; i++)
        expr->operands.items[i] = c_convert(c_operand(expr, i), type);
    return c_unqualified(type);
}
