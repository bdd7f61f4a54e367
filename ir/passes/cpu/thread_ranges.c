// Turns a condition such as `i <= n` into bounds of the loop over a row's threads. The loop then
// has no branch, so that it can be vectorised, and skips the threads that have nothing to do.
#include "ir/passes/cpu/thread_loops.h"

#include "ir/build.h"

enum { UNKNOWN = INT32_MIN };

void ir_split_condition(IrExpr *condition, bool truth, IrExprList *terms)
{
    static const IrOperator OPPOSITES[IR_OP_COMMA + 1] = {
        [IR_OP_EQUAL] = IR_OP_NOT_EQUAL,    [IR_OP_NOT_EQUAL] = IR_OP_EQUAL,
        [IR_OP_LESS] = IR_OP_GREATER_EQUAL, [IR_OP_GREATER_EQUAL] = IR_OP_LESS,
        [IR_OP_GREATER] = IR_OP_LESS_EQUAL, [IR_OP_LESS_EQUAL] = IR_OP_GREATER};
    IrOperator op = condition->kind == IR_UNARY || condition->kind == IR_BINARY ? condition->op : 0;
    IrExpr *left = condition->operands.count ? ir_operand(condition, 0) : NULL;
    if (op == IR_OP_NOT || op == IR_OP_GROUP ||
        (condition->kind == IR_CAST && left && left->type->kind == IR_BOOL)) {
        ir_split_condition(left, op == IR_OP_NOT ? !truth : truth, terms);
    } else if (op == (truth ? IR_OP_AND : IR_OP_OR)) {
        ir_split_condition(left, truth, terms);
        ir_split_condition(ir_operand(condition, 1), truth, terms);
    } else if (!truth && OPPOSITES[op] && ir_is_integer(left->type)) {
        VEC_PUSH(*terms, ir_binary(OPPOSITES[op], left, ir_operand(condition, 1)));
    } else {
        VEC_PUSH(*terms, truth ? condition : ir_unary(IR_OP_NOT, condition));
    }
}

// What a formula gains from one thread of a row to the next. Unsigned arithmetic may wrap round,
// which is harmless only on its way back to a signed integer of the same width.
static int slope(const Spine *spine, const IrExpr *expr, bool may_wrap, int *budget)
{
    const Local *local = expr->kind == IR_VARIABLE ? ir_local_of(spine, expr->variable) : NULL;
    if (--*budget < 0)
        return UNKNOWN;
    if (local && local->formula)
        return slope(spine, local->formula, false, budget);
    if (expr->kind == IR_THREAD_INDEX)
        return expr->integer == 0;
    bool is_cast = expr->kind == IR_CAST, is_signed = expr->type->kind != IR_UNSIGNED;
    int slopes[2] = {0};
    bool is_flat = true;
    for (int k = 0; k < expr->operands.count; k++) {
        const IrExpr *operand = ir_operand(expr, k);
        bool keeps_width = operand->type->bytes == expr->type->bytes;
        int own = slope(spine, operand, is_cast ? keeps_width && (is_signed || may_wrap) : may_wrap,
                        budget);
        if (own == UNKNOWN)
            return UNKNOWN;
        slopes[k > 0] = own;
        is_flat &= own == 0;
    }
    if (is_flat)
        return 0;
    const IrExpr *first = ir_operand(expr, 0);
    if (expr->type->kind < IR_INT || expr->type->kind > IR_INDEX || expr->type->bytes < 4 ||
        (!is_signed && !may_wrap && !(is_cast && first->kind == IR_THREAD_INDEX)))
        return UNKNOWN;
    if (is_cast)
        return first->type->kind == IR_INDEX || first->type->bytes <= expr->type->bytes ? slopes[0]
                                                                                        : UNKNOWN;
    return expr->op == IR_OP_ADD        ? slopes[0] + slopes[1]
           : expr->op == IR_OP_SUBTRACT ? slopes[0] - slopes[1]
           : expr->op == IR_OP_NEGATE   ? -slopes[0]
           : expr->op == IR_OP_GROUP    ? slopes[0]
                                        : UNKNOWN;
}

// Of a comparison's left side less its right; or 0 for any term that is the same along a row.
static int slope_of_term(const Spine *spine, const IrExpr *term)
{
    int budget = 1000;
    if (slope(spine, term, false, &budget) == 0)
        return 0;
    if (term->kind != IR_BINARY || term->op < IR_OP_EQUAL || term->op > IR_OP_GREATER_EQUAL ||
        term->op == IR_OP_NOT_EQUAL)
        return UNKNOWN;
    const IrExpr *left = ir_operand(term, 0), *right = ir_operand(term, 1);
    int a = slope(spine, left, false, &budget), b = slope(spine, right, false, &budget);
    bool is_exact = ir_is_integer(left->type) && ir_is_integer(right->type) &&
                    (left->type->kind == IR_UNSIGNED) == (right->type->kind == IR_UNSIGNED) &&
                    (left->type->kind != IR_UNSIGNED || left->type->bytes < 8);
    return is_exact && a != UNKNOWN && b != UNKNOWN && ABS(a - b) == 1 ? a - b : UNKNOWN;
}

bool ir_gives_range(const Spine *spine, const IrExpr *term)
{
    return ir_is_formula(spine, term, false) && slope_of_term(spine, term) != UNKNOWN;
}

void ir_narrow_range(const Spine *spine, IrExpr *term, IrVariable *first, IrVariable *last,
                     IrStmtList *list, Location at)
{
    int direction = slope_of_term(spine, term);
    if (direction == 0) {
        ir_append_evaluate(ir_append_if(list, at, ir_unary(IR_OP_NOT, term)), at,
                           ir_assign(ir_use(last), ir_integer(last->type, -1)));
        return;
    }
    // The sides are equal in this thread, which may lie outside the row.
    const IrType *wide = ir_scalar_type(IR_INT, 8);
    IrExpr *meeting = ir_library_call("cufc::meeting_thread", last->type,
                                      IR_LIST(ir_cast(wide, ir_operand(term, direction < 0)),
                                              ir_cast(wide, ir_operand(term, direction > 0))));
    bool is_less = term->op == IR_OP_LESS || term->op == IR_OP_LESS_EQUAL;
    IrExpr *gap = ir_integer(last->type, term->op == IR_OP_LESS || term->op == IR_OP_GREATER);
    if (term->op == IR_OP_EQUAL || is_less == (direction > 0))
        ir_append_evaluate(
            list, at,
            ir_assign(ir_use(last),
                      ir_binary(IR_OP_MIN, ir_use(last), ir_binary(IR_OP_SUBTRACT, meeting, gap))));
    if (term->op == IR_OP_EQUAL || is_less != (direction > 0))
        ir_append_evaluate(list, at,
                           ir_assign(ir_use(first), ir_binary(IR_OP_MAX, ir_use(first),
                                                              ir_binary(IR_OP_ADD, meeting, gap))));
}
