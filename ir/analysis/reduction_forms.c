// Recognises the statements that update a variable as a reduction does.
#include "ir/facts.h"

#include "base/text.h"
#include "ir/build.h"

static const ReductionKind OF_OPERATOR[IR_OP_COMMA + 1] = {
    [IR_OP_ADD] = REDUCE_SUM,          [IR_OP_SUBTRACT] = REDUCE_SUM,
    [IR_OP_MULTIPLY] = REDUCE_PRODUCT, [IR_OP_MAX] = REDUCE_MAX,
    [IR_OP_MIN] = REDUCE_MIN,          [IR_OP_BIT_AND] = REDUCE_BIT_AND,
    [IR_OP_BIT_OR] = REDUCE_BIT_OR,    [IR_OP_BIT_XOR] = REDUCE_BIT_XOR,
    [IR_OP_AND] = REDUCE_AND,          [IR_OP_OR] = REDUCE_OR,
    [IR_OP_EQV] = REDUCE_EQV,          [IR_OP_NEQV] = REDUCE_NEQV,
};

static const struct {
    const char *name;
    ReductionKind reduction;
} OF_FUNCTION[] = {
    {"fmax", REDUCE_MAX},
    {"fmaxf", REDUCE_MAX},
    {"fmin", REDUCE_MIN},
    {"fminf", REDUCE_MIN},
};

// Looks through parentheses, and conversions other than from a real to an integer.
static const IrExpr *bare(const IrExpr *expr)
{
    while ((expr->kind == IR_UNARY && expr->op == IR_OP_GROUP) ||
           (expr->kind == IR_CAST && expr->operands.count == 1 &&
            (!ir_is_integer(expr->type) || ir_operand(expr, 0)->type->kind < IR_REAL)))
        expr = ir_operand(expr, 0);
    return expr;
}

static bool is_variable(const IrExpr *expr, const IrVariable *variable)
{
    return ir_plain_variable(bare(expr)) == variable;
}

static ReductionKind of_operation(const IrExpr *expr, IrOperator op)
{
    if (expr->kind == IR_LIBRARY_CALL)
        for (size_t k = 0; k < G_N_ELEMENTS(OF_FUNCTION); k++)
            if (text_equal(expr->text, OF_FUNCTION[k].name))
                return OF_FUNCTION[k].reduction;
    if (op == IR_OP_DIVIDE && !ir_is_integer(expr->type))
        return REDUCE_PRODUCT;
    return OF_OPERATOR[op];
}

// The extreme that taking `candidate` when `test` holds keeps in `variable`.
static ReductionKind of_comparison(const IrExpr *test, const IrExpr *candidate,
                                   const IrVariable *variable)
{
    test = bare(test);
    if (test->kind == IR_BINARY && test->op == IR_OP_AND) {
        const IrExpr *left = ir_operand(test, 0), *right = ir_operand(test, 1);
        return of_comparison(ir_count_uses(left, variable) ? left : right, candidate, variable);
    }
    if (test->kind != IR_BINARY || test->op < IR_OP_LESS || test->op > IR_OP_GREATER_EQUAL)
        return REDUCE_NONE;
    bool variable_first = is_variable(ir_operand(test, 0), variable);
    if (!is_variable(ir_operand(test, !variable_first), variable) ||
        !ir_same_expression(bare(ir_operand(test, variable_first)), bare(candidate)))
        return REDUCE_NONE;
    bool is_less = test->op == IR_OP_LESS || test->op == IR_OP_LESS_EQUAL;
    return is_less == variable_first ? REDUCE_MAX : REDUCE_MIN;
}

static ReductionKind of_value(const IrExpr *value, const IrVariable *variable);

// `test ? x : s` and its mirror images.
static ReductionKind of_choice(const IrExpr *choice, const IrVariable *variable)
{
    const IrExpr *test = ir_operand(choice, 0);
    bool keeps_when_true = is_variable(ir_operand(choice, 1), variable);
    const IrExpr *other = ir_operand(choice, keeps_when_true ? 2 : 1);
    if (!keeps_when_true && !is_variable(ir_operand(choice, 2), variable))
        return REDUCE_NONE;
    int tested = ir_count_uses(test, variable);
    if (tested == 0)
        return of_value(other, variable);
    if (tested > 1 || ir_count_uses(other, variable) ||
        (keeps_when_true && bare(test)->op == IR_OP_AND))
        return REDUCE_NONE;
    ReductionKind taken = of_comparison(test, other, variable);
    if (!keeps_when_true || taken == REDUCE_NONE)
        return taken;
    return taken == REDUCE_MAX ? REDUCE_MIN : REDUCE_MAX;
}

// The one operator on the path from `value` down to its only use of `variable`.
static ReductionKind of_value(const IrExpr *value, const IrVariable *variable)
{
    value = bare(value);
    if (value->kind == IR_CONDITIONAL)
        return of_choice(value, variable);
    if ((value->kind != IR_BINARY && value->kind != IR_LIBRARY_CALL) ||
        value->operands.count != 2 || ir_count_uses(value, variable) != 1)
        return REDUCE_NONE;
    int side = ir_count_uses(ir_operand(value, 1), variable);
    if (side == 1 && (value->op == IR_OP_SUBTRACT || value->op == IR_OP_DIVIDE))
        return REDUCE_NONE;
    ReductionKind reduction = of_operation(value, value->op);
    const IrExpr *inner = ir_operand(value, side);
    bool agrees = is_variable(inner, variable) || of_value(inner, variable) == reduction;
    return agrees ? reduction : REDUCE_NONE;
}

static const IrExpr *assignment_to(const IrStmt *statement, const IrVariable *variable)
{
    const IrExpr *expr = statement->kind == IR_EVALUATE ? statement->value : NULL;
    while (expr && expr->kind == IR_CAST && expr->type->kind == IR_VOID)
        expr = ir_operand(expr, 0);
    bool assigns = expr && (expr->kind == IR_ASSIGN || expr->kind == IR_POST_ASSIGN);
    return assigns && ir_plain_variable(ir_operand(expr, 0)) == variable ? expr : NULL;
}

static ReductionKind of_assignment(const IrExpr *assignment, const IrVariable *variable)
{
    const IrExpr *value = ir_operand(assignment, 1);
    if (assignment->kind == IR_POST_ASSIGN)
        return REDUCE_SUM;
    if (assignment->op == IR_OP_NONE)
        return of_value(value, variable);
    bool truncates = ir_is_integer(variable->type) && value->type->kind == IR_REAL;
    if (truncates || ir_count_uses(value, variable))
        return REDUCE_NONE;
    return of_operation(assignment, assignment->op);
}

static const IrStmt *only_statement(IrStmtList list)
{
    if (list.count != 1)
        return NULL;
    return list.items[0]->kind == IR_BLOCK ? only_statement(list.items[0]->body) : list.items[0];
}

// `if (x < m) m = x`
static ReductionKind of_guarded_assignment(const IrStmt *statement, const IrVariable *variable)
{
    const IrStmt *action = statement->kind == IR_IF ? only_statement(statement->body) : NULL;
    const IrExpr *assignment = action ? assignment_to(action, variable) : NULL;
    if (!assignment || assignment->kind != IR_ASSIGN || assignment->op != IR_OP_NONE ||
        statement->otherwise.count || ir_count_uses(statement->value, variable) != 1 ||
        ir_count_uses(assignment, variable) != 1)
        return REDUCE_NONE;
    return of_comparison(statement->value, ir_operand(assignment, 1), variable);
}

static bool names_itself(const IrStmt *statement, const IrVariable *variable)
{
    IrExprList own = ir_own_expressions(statement);
    VEC_EACH (expr, own)
        if (ir_count_uses(*expr, variable))
            return true;
    return statement->variable == variable;
}

// Whether all uses in `list` are updates by one operator, which is left in `found`.
static bool only_updates(IrStmtList list, const IrVariable *variable, ReductionKind *found)
{
    VEC_EACH (each, list) {
        const IrStmt *statement = *each;
        if (!names_itself(statement, variable)) {
            if (!only_updates(statement->body, variable, found) ||
                !only_updates(statement->otherwise, variable, found))
                return false;
            continue;
        }
        const IrExpr *assignment = assignment_to(statement, variable);
        ReductionKind reduction = assignment ? of_assignment(assignment, variable)
                                             : of_guarded_assignment(statement, variable);
        if (reduction == REDUCE_NONE || (*found != REDUCE_NONE && *found != reduction))
            return false;
        *found = reduction;
    }
    return true;
}

ReductionKind ir_infer_reduction(const IrFunction *loop, const IrVariable *variable)
{
    ReductionKind found = REDUCE_NONE;
    bool is_number = variable->type->kind >= IR_BOOL && variable->type->kind <= IR_COMPLEX;
    return is_number && only_updates(loop->body, variable, &found) ? found : REDUCE_NONE;
}

const char *ir_reduction_name(ReductionKind operation)
{
    static const char *const NAMES[] = {
        [REDUCE_SUM] = "sum",         [REDUCE_PRODUCT] = "product", [REDUCE_MAX] = "max",
        [REDUCE_MIN] = "min",         [REDUCE_BIT_AND] = "bit_and", [REDUCE_BIT_OR] = "bit_or",
        [REDUCE_BIT_XOR] = "bit_xor", [REDUCE_AND] = "and",         [REDUCE_OR] = "or",
        [REDUCE_EQV] = "eqv",         [REDUCE_NEQV] = "neqv",
    };
    return NAMES[operation];
}
