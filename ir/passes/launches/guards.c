// Finds the tests with which a kernel keeps its threads within bounds. Its grid is rounded up to
// whole blocks, so without them its footprint would run off each row into the next.
#include "ir/passes/launches/forms.h"
#include "ir/passes/launches/launches.h"

#include "base/arena.h"

// On each index, for one access or for all; NULL for none.
typedef struct {
    IrExpr *least[MOST_AXES], *greatest[MOST_AXES];
} Limits;

static void tighten(IrExpr **limit, IrOperator op, IrExpr *value)
{
    *limit = !*limit || ir_same_expression(*limit, value) ? value : combine(op, *limit, value);
}

// Notes that `left` + `margin` <= `right`.
static void limit_by_order(IrFormSite site, IrExpr *left, IrExpr *right, int margin, Limits *limits)
{
    IrForm excess, other;
    if ((left->type->kind != IR_INT && left->type->kind != IR_INDEX) ||
        !ir_form_of(site, left, &excess) || !ir_form_of(site, right, &other) ||
        !ir_add_to_form(&excess, &other, number(-1)))
        return;
    IrExpr *offset = plus(excess.offset, number(margin));
    for (int axis = 0; axis < MOST_AXES; axis++) {
        IrForm rest = excess;
        rest.multiples[axis] = NULL;
        if (!excess.multiples[axis] || !ir_form_is_fixed(&rest))
            continue;
        if (is_literal(excess.multiples[axis], 1))
            tighten(&limits->greatest[axis], IR_OP_MIN, minus(number(0), offset));
        else if (is_literal(excess.multiples[axis], -1))
            tighten(&limits->least[axis], IR_OP_MAX, offset);
    }
}

// Notes that the condition is true, or else that it is false.
static void limit_by(IrFormSite site, IrExpr *condition, bool holds, Limits *limits)
{
    const IrOperator op =
        condition->kind == IR_UNARY || condition->kind == IR_BINARY ? condition->op : IR_OP_NONE;
    IrExpr *left = op ? ir_operand(condition, 0) : NULL;
    IrExpr *right = condition->kind == IR_BINARY ? ir_operand(condition, 1) : NULL;
    if (op == IR_OP_GROUP || op == IR_OP_NOT) {
        limit_by(site, left, holds == (op == IR_OP_GROUP), limits);
    } else if (op == (holds ? IR_OP_AND : IR_OP_OR)) {
        limit_by(site, left, holds, limits);
        limit_by(site, right, holds, limits);
    } else if (op >= IR_OP_LESS && op <= IR_OP_GREATER_EQUAL) {
        const bool rises = holds == (op == IR_OP_LESS || op == IR_OP_LESS_EQUAL);
        const bool is_strict = holds == (op == IR_OP_LESS || op == IR_OP_GREATER);
        limit_by_order(site, rises ? left : right, rises ? right : left, is_strict, limits);
    }
}

// By the conditions round the access, and the tests before it on which the kernel returns.
static Limits limits_of(IrFormSite site, const IrAccess *access)
{
    Limits limits = {0};
    const IrContext *inner = access->context;
    for (; inner->outer; inner = inner->outer) {
        IrStmt *construct = inner->outer->statement;
        site.context = inner->outer;
        if (construct->kind == IR_IF)
            limit_by(site, construct->value, ir_branch_to(construct, inner) == &construct->body,
                     &limits);
    }
    site.context = NULL;
    for (IrStmt **test = site.kernel->body.items; *test != inner->statement; test++)
        if ((*test)->kind == IR_IF && (*test)->body.count &&
            VEC_LAST((*test)->body)->kind == IR_RETURN)
            limit_by(site, (*test)->value, false, &limits);
    return limits;
}

// The widest of one limit over all accesses; NULL if one of them has none.
static IrExpr *widest(IrExprList limits, IrOperator op)
{
    IrExpr *found = NULL;
    VEC_EACH (limit, limits) {
        if (!*limit)
            return NULL;
        bool is_new = true;
        for (IrExpr **earlier = limits.items; earlier < limit; earlier++)
            is_new &= !ir_same_expression(*earlier, *limit);
        if (is_new)
            tighten(&found, op, *limit);
    }
    return found;
}

void ir_append_thread_limits(IrFormSite site, IrStmtList *calls)
{
    IrExprList lows[MOST_AXES] = {0}, highs[MOST_AXES] = {0};
    VEC_EACH (access, site.effects->all) {
        if (ir_is_threads_own(*access))
            continue;
        const Limits limits = limits_of(site, *access);
        for (int axis = 0; axis < MOST_AXES; axis++) {
            VEC_PUSH_PASSING(lows[axis], limits.least[axis]);
            VEC_PUSH_PASSING(highs[axis], limits.greatest[axis]);
        }
    }
    for (int axis = 0; axis < site.kernel->mapped.count; axis++) {
        IrExpr *low = widest(lows[axis], IR_OP_MIN), *high = widest(highs[axis], IR_OP_MAX);
        ir_append_evaluate(calls, site.kernel->at,
                           ir_library_call("cufc_limit_threads", ir_scalar_type(IR_VOID, 0),
                                           IR_LIST(number(axis), low ? low : number(0),
                                                   high ? high : number(INT32_MAX))));
    }
}
