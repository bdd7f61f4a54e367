// Lowers expressions. What the IR cannot say in an expression becomes statements ahead of it; an
// operand that is evaluated only sometimes then turns its operator into an if.
#include "lower/c/lowering.h"

#include <string.h>

static const IrOperator OPERATORS[] = {
    [C_OP_NEGATE] = IR_OP_NEGATE,
    [C_OP_COMPLEMENT] = IR_OP_COMPLEMENT,
    [C_OP_MULTIPLY] = IR_OP_MULTIPLY,
    [C_OP_DIVIDE] = IR_OP_DIVIDE,
    [C_OP_REMAINDER] = IR_OP_REMAINDER,
    [C_OP_ADD] = IR_OP_ADD,
    [C_OP_SUBTRACT] = IR_OP_SUBTRACT,
    [C_OP_SHIFT_LEFT] = IR_OP_SHIFT_LEFT,
    [C_OP_SHIFT_RIGHT] = IR_OP_SHIFT_RIGHT,
    [C_OP_BIT_AND] = IR_OP_BIT_AND,
    [C_OP_BIT_XOR] = IR_OP_BIT_XOR,
    [C_OP_BIT_OR] = IR_OP_BIT_OR,
    [C_OP_LESS] = IR_OP_LESS,
    [C_OP_GREATER] = IR_OP_GREATER,
    [C_OP_LESS_EQUAL] = IR_OP_LESS_EQUAL,
    [C_OP_GREATER_EQUAL] = IR_OP_GREATER_EQUAL,
    [C_OP_EQUAL] = IR_OP_EQUAL,
    [C_OP_NOT_EQUAL] = IR_OP_NOT_EQUAL,
    [C_OP_AND] = IR_OP_AND,
    [C_OP_OR] = IR_OP_OR,
};

// An operand, and the statements that it needs first.
typedef struct {
    IrStmtList statements;
    IrExpr *value;
} Branch;

IrOperator c_ir_operator(COperator op)
{
    return OPERATORS[op];
}

IrExpr *c_as_expression(IrStmtList statements, IrExpr *value)
{
    IrExpr *chain = NULL;
    VEC_EACH (statement, statements) {
        if ((*statement)->kind != IR_EVALUATE)
            return NULL;
        chain = chain ? ir_binary(IR_OP_COMMA, chain, (*statement)->value) : (*statement)->value;
    }
    return chain && value ? ir_binary(IR_OP_COMMA, chain, value) : chain ? chain : value;
}

// ---- Conversions ----

static const IrType *part_type(const IrType *complex)
{
    return ir_scalar_type(IR_REAL, (int)complex->bytes / 2);
}

// Any integer serves as a truth value.
static IrExpr *truth_of(IrExpr *value)
{
    const IrType *type = value->type;
    if (value->kind == IR_CAST && value->operands.items[0]->type->kind == IR_BOOL)
        return value->operands.items[0];
    if (type->kind == IR_BOOL || ir_is_integer(type))
        return value;
    return ir_binary(IR_OP_NOT_EQUAL, value, zero_of(type));
}

IrExpr *c_convert_value(CBody *body, IrExpr *value, const CType *type)
{
    const IrType *to = c_ir_type(body, type), *from = value->type;
    if (to == int_type() && value->kind == IR_CAST && from->bytes == 8 &&
        value->operands.items[0]->type == to)
        return value->operands.items[0]; // there and back
    if (to->kind == IR_BOOL)
        return ir_cast(to, truth_of(value));
    if (to->kind == IR_COMPLEX && from->kind != IR_COMPLEX)
        value = ir_cast(part_type(to), value);
    else if (from->kind == IR_COMPLEX && to->kind != IR_COMPLEX)
        value = ir_library_call("cufc::real", part_type(from), IR_LIST(value));
    else if ((from->kind == IR_POINTER) != (to->kind == IR_POINTER))
        value = ir_cast(long_type(), value);
    return ir_cast(to, value);
}

static IrExpr *real_constant(const IrType *type, long double value)
{
    if (!ir_is_long_double(type))
        return ir_real(type, (double)value);
    struct {
        int64_t significand;
        uint16_t head;
    } bits;
    memcpy(&bits, &value, sizeof bits);
    return ir_library_call(
        "cufc::long_double_of", type,
        IR_LIST(ir_integer(ir_scalar_type(IR_UNSIGNED, 8), bits.significand), number(bits.head)));
}

static IrExpr *lower_constant(CBody *body, const CExpr *constant)
{
    const IrType *type = c_ir_type(body, constant->type);
    if (type->kind != IR_COMPLEX)
        return type->kind == IR_REAL ? real_constant(type, c_details(constant)->real)
                                     : ir_integer(type, constant->integer);
    IrExpr *pair = ir_expr(IR_AGGREGATE, type);
    pair->operands = IR_LIST(real_constant(part_type(type), c_details(constant)->real),
                             real_constant(part_type(type), c_details(constant)->imaginary));
    return pair;
}

// ---- Operators ----

static IrExpr *pointer_arithmetic(CBody *body, COperator op, IrExpr *left, IrExpr *right,
                                  const CType *target)
{
    const IrType *type = left->type;
    if (target->kind == C_TYPE_VOID)
        left = ir_cast(ir_pointer_type(byte_type()), left);
    else
        c_ir_type(body, c_leaf_type(target));
    if (right->type->kind != IR_POINTER)
        return ir_cast(type, ir_binary(OPERATORS[op], left, c_scaled(body, right, target)));
    IrExpr *difference = ir_binary(IR_OP_SUBTRACT, left, ir_cast(left->type, right));
    difference->type = long_type();
    return ir_binary(IR_OP_DIVIDE, difference, c_leaf_count(body, target));
}

IrExpr *c_operate(CBody *body, COperator op, IrExpr *left, IrExpr *right, const CType *left_type)
{
    if (left_type->kind == C_TYPE_POINTER && (op == C_OP_ADD || op == C_OP_SUBTRACT))
        return pointer_arithmetic(body, op, left, right, left_type->target);
    IrExpr *result = ir_binary(OPERATORS[op], left, right);
    if (right->type->kind == IR_COMPLEX && op < C_OP_LESS)
        result->type = right->type;
    return result;
}

static IrExpr *lower_unary(CBody *body, const CExpr *expr)
{
    if (expr->op == C_OP_REAL_PART || expr->op == C_OP_IMAGINARY_PART)
        return c_lower_object(body, expr);
    if (expr->op == C_OP_NOT)
        return ir_unary(IR_OP_NOT, c_lower_condition(body, c_operand(expr, 0)));
    IrExpr *operand = c_lower_value(body, c_operand(expr, 0));
    if (expr->op == C_OP_COMPLEMENT && operand->type->kind == IR_COMPLEX)
        return ir_library_call("cufc::conj", operand->type, IR_LIST(operand));
    return expr->op == C_OP_PLUS ? operand : ir_unary(OPERATORS[expr->op], operand);
}

static Branch lower_branch(CBody *body, const CExpr *expr, IrExpr *lower(CBody *, const CExpr *))
{
    Branch branch = {0};
    IrStmtList *out = c_redirect(body, &branch.statements);
    branch.value = lower(body, expr);
    c_redirect(body, out);
    return branch;
}

static IrStmtList storing(const CBody *body, Branch branch, IrExpr *result)
{
    ir_append_evaluate(&branch.statements, body->at,
                       ir_assign(result, ir_cast(result->type, branch.value)));
    return branch.statements;
}

static IrExpr *lower_logical(CBody *body, const CExpr *expr)
{
    IrExpr *left = c_lower_condition(body, c_operand(expr, 0));
    Branch right = lower_branch(body, c_operand(expr, 1), c_lower_condition);
    IrExpr *whole = c_as_expression(right.statements, right.value);
    if (whole)
        return ir_binary(OPERATORS[expr->op], left, whole);
    IrExpr *result = c_temporary(body, "holds", ir_bool_type(), ir_cast(ir_bool_type(), left));
    IrExpr *is_undecided = expr->op == C_OP_AND ? result : ir_unary(IR_OP_NOT, result);
    *ir_append_if(body->out, body->at, is_undecided) = storing(body, right, result);
    return result;
}

static IrExpr *lower_binary(CBody *body, const CExpr *expr)
{
    if (expr->op == C_OP_AND || expr->op == C_OP_OR)
        return lower_logical(body, expr);
    IrExpr *left = c_lower_value(body, c_operand(expr, 0));
    IrExpr *right = c_lower_value(body, c_operand(expr, 1));
    if (left->type->kind == IR_POINTER && expr->op >= C_OP_LESS)
        right = ir_cast(left->type, right);
    return c_operate(body, expr->op, left, right, c_operand(expr, 0)->type);
}

IrOperator c_extreme_of(const CExpr *conditional)
{
    const CExpr *test = c_ungrouped(c_operand(conditional, 0));
    if (conditional->operands.count != 3 || test->kind != C_EXPR_BINARY || test->op < C_OP_LESS ||
        test->op > C_OP_GREATER_EQUAL || conditional->type->kind != C_TYPE_INTEGER ||
        c_has_effects(test))
        return IR_OP_NONE;
    bool is_less = test->op == C_OP_LESS || test->op == C_OP_LESS_EQUAL;
    for (int side = 0; side < 2; side++)
        if (c_same_expr(c_operand(test, side), c_operand(conditional, 1)) &&
            c_same_expr(c_operand(test, !side), c_operand(conditional, 2)))
            return is_less == (side == 0) ? IR_OP_MIN : IR_OP_MAX;
    return IR_OP_NONE;
}

static IrExpr *choose_branch(CBody *body, IrExpr *test, Branch first, Branch second)
{
    IrExpr *if_true = c_as_expression(first.statements, first.value);
    IrExpr *if_false = c_as_expression(second.statements, second.value);
    if (if_true && if_false)
        return ir_conditional(test, if_true, if_false);
    IrExpr *result = c_temporary(body, "chosen", first.value->type, NULL);
    IrStmt *choice = ir_append(body->out, IR_IF, body->at);
    choice->value = test;
    choice->body = storing(body, first, result);
    choice->otherwise = storing(body, second, result);
    return result;
}

static IrExpr *lower_conditional(CBody *body, const CExpr *expr)
{
    const CExpr *condition = c_operand(expr, 0), *last = VEC_LAST(expr->operands);
    if (expr->operands.count == 2) {
        IrExpr *value = c_lower_value(body, condition);
        value = c_temporary(body, "first", value->type, value);
        Branch first = {.value = c_convert_value(body, value, expr->type)};
        return choose_branch(body, truth_of(value), first, lower_branch(body, last, c_lower_value));
    }
    if (condition->is_constant)
        return c_lower_value(body, c_is_true(condition) ? c_operand(expr, 1) : last);
    IrOperator extreme = c_extreme_of(expr);
    IrExpr *test = extreme ? NULL : c_lower_condition(body, condition);
    Branch first = lower_branch(body, c_operand(expr, 1), c_lower_value);
    Branch second = lower_branch(body, last, c_lower_value);
    if (extreme && first.statements.count + second.statements.count == 0)
        return ir_binary(extreme, first.value, second.value);
    return choose_branch(body, test ? test : c_lower_condition(body, condition), first, second);
}

static IrExpr *lower_statements(CBody *body, const CExpr *expr)
{
    IrExpr *result = c_temporary(body, "result", c_ir_type(body, expr->type), NULL);
    IrStmtList *out = c_redirect(body, &ir_append(body->out, IR_BLOCK, body->at)->body);
    c_lower_items(body, c_details(expr)->body, 1);
    c_evaluate(body, ir_assign(result,
                               c_lower_value(body, VEC_LAST(c_details(expr)->body->items)->value)));
    c_redirect(body, out);
    return result;
}

// The result may have a narrower type than C gives it.
static IrExpr *lower_operation(CBody *body, const CExpr *expr)
{
    switch (expr->kind) {
    case C_EXPR_GROUP:
        return c_lower_value(body, c_operand(expr, 0));
    case C_EXPR_CAST: {
        const CExpr *operand = c_operand(expr, 0);
        if (operand->type->kind == C_TYPE_ARRAY || operand->type->kind == C_TYPE_FUNCTION)
            return c_lower_address(body, operand);
        IrExpr *value = c_lower_value(body, operand);
        if (c_details(expr)->type_name)
            c_bind_extents(body, expr->type);
        return c_convert_value(body, value, expr->type);
    }
    case C_EXPR_ADDRESS:
    case C_EXPR_OFFSETOF:
        return c_convert_value(body, c_lower_address(body, c_operand(expr, 0)), expr->type);
    case C_EXPR_UNARY:
        return lower_unary(body, expr);
    case C_EXPR_BINARY:
        return lower_binary(body, expr);
    case C_EXPR_ASSIGN:
    case C_EXPR_POST_ASSIGN:
        return c_lower_assignment(body, expr, true);
    case C_EXPR_CONDITIONAL:
        return lower_conditional(body, expr);
    case C_EXPR_COMMA:
        c_lower_effects(body, c_operand(expr, 0));
        return c_lower_value(body, c_operand(expr, 1));
    case C_EXPR_SIZEOF:
        if (expr->operands.count > 0)
            c_lower_effects(body, c_operand(expr, 0));
        return ir_binary(IR_OP_MULTIPLY, c_leaf_count(body, expr->operand_type),
                         ir_integer(long_type(), c_size_of(c_leaf_type(expr->operand_type))));
    case C_EXPR_STATEMENTS:
        return lower_statements(body, expr);
    case C_EXPR_CALL:
        return c_lower_call(body, expr);
    default:
        return c_lower_object(body, expr);
    }
}

IrExpr *c_lower_value(CBody *body, const CExpr *expr)
{
    if (expr->is_constant)
        return lower_constant(body, expr);
    const IrType *type = c_ir_type(body, expr->type);
    if (expr->type->kind == C_TYPE_INVALID)
        return ir_integer(type, 0);
    return ir_cast(type, lower_operation(body, expr));
}

IrExpr *c_lower_condition(CBody *body, const CExpr *expr)
{
    if (expr->is_constant)
        return truth(c_is_true(expr));
    return truth_of(c_lower_value(body, expr));
}

// ---- Expressions whose values are not used ----

static void lower_guarded(CBody *body, const CExpr *condition, const CExpr *if_true,
                          const CExpr *if_false)
{
    IrExpr *test = c_lower_condition(body, condition);
    IrStmt *choice = ir_append(body->out, IR_IF, body->at);
    choice->value = if_true ? test : ir_unary(IR_OP_NOT, test);
    IrStmtList *out = c_redirect(body, &choice->body);
    c_lower_effects(body, if_true ? if_true : if_false);
    c_redirect(body, &choice->otherwise);
    if (if_true && if_false)
        c_lower_effects(body, if_false);
    c_redirect(body, out);
}

void c_lower_effects(CBody *body, const CExpr *expr)
{
    bool is_logical = expr->kind == C_EXPR_BINARY && expr->op >= C_OP_AND;
    if (expr->is_constant || !c_has_effects(expr))
        return;
    if (expr->kind == C_EXPR_ASSIGN || expr->kind == C_EXPR_POST_ASSIGN)
        c_evaluate(body, c_lower_assignment(body, expr, false));
    else if (expr->kind == C_EXPR_CALL)
        c_evaluate(body, c_lower_call(body, expr));
    else if (expr->kind == C_EXPR_STATEMENTS)
        c_lower_statement(body, c_details(expr)->body);
    else if (expr->kind == C_EXPR_COMPOUND_LITERAL)
        c_evaluate(body, c_lower_address(body, expr));
    else if (expr->kind == C_EXPR_CONDITIONAL)
        lower_guarded(body, c_operand(expr, 0),
                      expr->operands.count == 3 ? c_operand(expr, 1) : NULL,
                      VEC_LAST(expr->operands));
    else if (is_logical)
        lower_guarded(body, c_operand(expr, 0), expr->op == C_OP_AND ? c_operand(expr, 1) : NULL,
                      expr->op == C_OP_OR ? c_operand(expr, 1) : NULL);
    else
        VEC_EACH (operand, expr->operands)
            c_lower_effects(body, *operand);
}
