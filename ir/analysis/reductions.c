// Recognises the statements that update a place as a reduction does.
#include "ir/analysis/effects.h"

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

static bool is_place(const IrExpr *expr, const IrExpr *place)
{
    return ir_same_expression(bare(expr), place);
}

// Whether the conversions round `expr` cut values of `place` short or, for an extreme, change their
// order, as one between signed and unsigned may.
static bool distorts(const IrExpr *expr, const IrExpr *place, ReductionKind reduction)
{
    const IrType *own = place->type;
    if (reduction == REDUCE_AND || reduction == REDUCE_OR || reduction == REDUCE_EQV ||
        reduction == REDUCE_NEQV || own->kind == IR_BOOL)
        return false;
    for (; expr != bare(expr); expr = ir_operand(expr, 0)) {
        const IrType *to = expr->type;
        const bool reorders = own->kind == IR_INT ? to->kind == IR_UNSIGNED
                                                  : to->kind == IR_INT && to->bytes == own->bytes;
        if (to->kind == IR_BOOL ||
            ((to->kind == IR_INT || to->kind == IR_UNSIGNED) && to->bytes < own->bytes) ||
            (reorders && (reduction == REDUCE_MAX || reduction == REDUCE_MIN)))
            return true;
    }
    return false;
}

bool ir_reorders(const IrExpr *expr, const IrExpr *place)
{
    if (is_place(expr, place))
        return distorts(expr, place, REDUCE_MAX);
    VEC_EACH (operand, expr->operands)
        if (ir_reorders(*operand, place))
            return true;
    return false;
}

static bool assigns(const IrExpr *expr)
{
    bool found = expr->kind == IR_ASSIGN || expr->kind == IR_POST_ASSIGN;
    VEC_EACH (operand, expr->operands)
        found = found || assigns(*operand);
    return found;
}

// Whether it is 0 or 1, or terms that are, joined by `op`.
static bool joins_bits(const IrExpr *expr, IrOperator op)
{
    int64_t constant = 0;
    for (; expr != bare(expr); expr = ir_operand(expr, 0))
        if (expr->type->kind == IR_BOOL)
            return true;
    if (expr->kind == IR_BINARY && expr->op == op)
        return joins_bits(ir_operand(expr, 0), op) && joins_bits(ir_operand(expr, 1), op);
    return expr->type->kind == IR_BOOL || (ir_constant(expr, &constant) && constant == !!constant);
}

static int count_places(const IrExpr *expr, const IrExpr *place)
{
    if (ir_same_expression(expr, place))
        return 1;
    int count = 0;
    VEC_EACH (operand, expr->operands)
        count += count_places(*operand, place);
    return count;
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

// The extreme that taking `candidate` when `test` holds keeps in `place`.
static ReductionKind of_comparison(const IrExpr *test, const IrExpr *candidate, const IrExpr *place)
{
    test = bare(test);
    if (test->kind == IR_BINARY && test->op == IR_OP_AND) {
        const IrExpr *left = ir_operand(test, 0), *right = ir_operand(test, 1);
        return assigns(right)
                   ? REDUCE_NONE
                   : of_comparison(count_places(left, place) ? left : right, candidate, place);
    }
    if (test->kind != IR_BINARY || test->op < IR_OP_LESS || test->op > IR_OP_GREATER_EQUAL)
        return REDUCE_NONE;
    bool place_first = is_place(ir_operand(test, 0), place);
    if (!is_place(ir_operand(test, !place_first), place) ||
        ir_reorders(ir_operand(test, !place_first), place) ||
        !ir_same_expression(bare(ir_operand(test, place_first)), bare(candidate)))
        return REDUCE_NONE;
    bool is_less = test->op == IR_OP_LESS || test->op == IR_OP_LESS_EQUAL;
    return is_less == place_first ? REDUCE_MAX : REDUCE_MIN;
}

static ReductionKind of_value(const IrExpr *value, const IrExpr *place);

// `test ? x : s` and its mirror images.
static ReductionKind of_choice(const IrExpr *choice, const IrExpr *place)
{
    const IrExpr *test = ir_operand(choice, 0);
    bool keeps_when_true = is_place(ir_operand(choice, 1), place);
    const IrExpr *other = ir_operand(choice, keeps_when_true ? 2 : 1);
    if (!keeps_when_true && !is_place(ir_operand(choice, 2), place))
        return REDUCE_NONE;
    int tested = count_places(test, place);
    if (tested == 0)
        return of_value(other, place);
    if (tested > 1 || count_places(other, place) ||
        (keeps_when_true && bare(test)->op == IR_OP_AND))
        return REDUCE_NONE;
    ReductionKind taken = of_comparison(test, other, place);
    if (!keeps_when_true || taken == REDUCE_NONE)
        return taken;
    return taken == REDUCE_MAX ? REDUCE_MIN : REDUCE_MAX;
}

// The one operator on the path from `value` down to its only use of `place`.
static ReductionKind of_value(const IrExpr *value, const IrExpr *place)
{
    const IrExpr *converted = value;
    value = bare(value);
    if (value->kind == IR_CONDITIONAL)
        return of_choice(value, place);
    if (value->kind == IR_MEMBER && ir_operand(value, 0)->type->kind == IR_COMPLEX &&
        text_equal(value->text, "re") && place->type->kind == IR_REAL) // a sum's parts do not mix
        return of_value(ir_operand(value, 0), place) == REDUCE_SUM ? REDUCE_SUM : REDUCE_NONE;
    if ((value->kind != IR_BINARY && value->kind != IR_LIBRARY_CALL) ||
        value->operands.count != 2 || count_places(value, place) != 1)
        return REDUCE_NONE;
    int side = count_places(ir_operand(value, 1), place);
    if (side == 1 && (value->op == IR_OP_SUBTRACT || value->op == IR_OP_DIVIDE))
        return REDUCE_NONE;
    ReductionKind reduction = of_operation(value, value->op);
    const IrExpr *inner = ir_operand(value, side);
    // The value so far decides whether the second operand of && and || is evaluated.
    const bool may_skip = side == 0 && (value->op == IR_OP_AND || value->op == IR_OP_OR);
    if ((may_skip && assigns(ir_operand(value, 1))) || distorts(inner, place, reduction) ||
        distorts(converted, place, reduction))
        return REDUCE_NONE;
    bool agrees = is_place(inner, place) || of_value(inner, place) == reduction;
    return agrees ? reduction : REDUCE_NONE;
}

static ReductionKind of_update(const IrExpr *assignment)
{
    const IrExpr *place = ir_operand(assignment, 0), *value = ir_operand(assignment, 1);
    if (assignment->kind == IR_POST_ASSIGN)
        return REDUCE_SUM;
    if (assignment->op == IR_OP_NONE)
        return of_value(value, place);
    bool truncates = ir_is_integer(place->type) && value->type->kind == IR_REAL;
    if (truncates || count_places(value, place))
        return REDUCE_NONE;
    return of_operation(assignment, assignment->op);
}

// A bool becomes 0 or 1 after each update, which other terms of a sum or a parity do not survive.
static ReductionKind of_assignment(const IrExpr *assignment)
{
    const ReductionKind reduction = of_update(assignment);
    const IrExpr *value = ir_operand(assignment, 1);
    if (ir_operand(assignment, 0)->type->kind != IR_BOOL ||
        (reduction != REDUCE_SUM && reduction != REDUCE_BIT_XOR))
        return reduction;
    const IrOperator op = reduction == REDUCE_SUM ? IR_OP_ADD : IR_OP_BIT_XOR;
    return assignment->op != IR_OP_SUBTRACT && joins_bits(assignment->op ? value : bare(value), op)
               ? reduction
               : REDUCE_NONE;
}

IrAccumulation ir_update_at(const IrAccess *write)
{
    IrStmt *statement = write->context->statement;
    const IrExpr *assignment = statement->kind == IR_EVALUATE ? statement->value : NULL;
    while (assignment && assignment->kind == IR_CAST && assignment->type->kind == IR_VOID)
        assignment = ir_operand(assignment, 0);
    IrExpr *place = write->place;
    if (!assignment || (assignment->kind != IR_ASSIGN && assignment->kind != IR_POST_ASSIGN) ||
        ir_operand(assignment, 0) != place || place->type->kind > IR_COMPLEX)
        return (IrAccumulation){0};
    if (assignment->op != IR_OP_NONE || assignment->kind == IR_POST_ASSIGN ||
        count_places(assignment, place) > 1)
        return (IrAccumulation){statement, place, of_assignment(assignment)};
    // `if (x < m) m = x`
    const IrContext *outer = write->context->outer;
    while (outer && outer->statement->kind == IR_BLOCK && outer->statement->body.count == 1)
        outer = outer->outer;
    IrStmt *test = outer ? outer->statement : NULL;
    if (!test || test->kind != IR_IF || test->body.count != 1 || test->otherwise.count ||
        count_places(test->value, place) != 1)
        return (IrAccumulation){0};
    return (IrAccumulation){test, place,
                            of_comparison(test->value, ir_operand(assignment, 1), place)};
}

ReductionKind ir_infer_reduction(const IrAccessGroup *group)
{
    ReductionKind found = REDUCE_NONE;
    int unexplained = 0;
    VEC_EACH (access, group->all)
        unexplained +=
            (*access)->is_indirect || !group->written || (*access)->leaves & group->written;
    VEC_EACH (write, group->writes) {
        IrAccumulation update = ir_update_at(*write);
        if (!update.operation || (found && found != update.operation))
            return REDUCE_NONE;
        found = update.operation;
        unexplained -=
            count_places(update.statement->value, update.place) + (update.statement->kind == IR_IF);
    }
    return unexplained ? REDUCE_NONE : found;
}

const char *ir_reduction_name(ReductionKind operation)
{
    static const char *const NAMES[] = {
        [REDUCE_SUM] = "sum",         [REDUCE_PRODUCT] = "product", [REDUCE_MAX] = "max",
        [REDUCE_MIN] = "min",         [REDUCE_BIT_AND] = "bit_and", [REDUCE_BIT_OR] = "bit_or",
        [REDUCE_BIT_XOR] = "bit_xor", [REDUCE_AND] = "and",         [REDUCE_OR] = "or",
        [REDUCE_EQV] = "eqv",         [REDUCE_NEQV] = "neqv",       [REDUCE_LATEST] = "latest",
        [REDUCE_BEST] = "best",
    };
    return NAMES[operation];
}
