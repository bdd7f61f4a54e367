// Proves that two subscripts differ from the ranges of the loops round them, or from a test that
// keeps one away from the other: the rows above and below a pivot, or all rows but its own.
#include "ir/analysis/sections.h"

#include "ir/analysis/sums.h"

// Replaces the loop's index with the bound that makes the value largest, or with `sign` -1 least.
static IrExpr *without_index(IrExpr *value, const IrStmt *loop, int sign)
{
    int64_t step = 1;
    if (!value || loop->kind != IR_DO)
        return value;
    const int64_t multiple = ir_multiple_of(loop->variable, value);
    if (!multiple)
        return value;
    if (multiple == INT64_MAX || (loop->step && !ir_constant(loop->step, &step)) ||
        loop->variable->type->kind == IR_UNSIGNED || loop->variable->type->bytes < 4)
        return NULL;
    IrSum sum = ir_sum_of(NULL, value);
    ir_add_term(&sum, ir_use(loop->variable), -multiple);
    IrExpr *bound = ((multiple > 0) == (step > 0)) == (sign > 0) ? loop->last : loop->first;
    return plus(ir_spell_sum(&sum, long_type()), times(number(multiple), bound));
}

// The extreme of the subscript over all trips, in what the statements leave alone; or NULL.
static IrExpr *extreme_of(IrSubscript subscript, int sign)
{
    IrExpr *value = subscript.value;
    for (const IrContext *outer = subscript.access->context->outer; outer; outer = outer->outer)
        value = without_index(value, outer->statement, sign);
    value = subscript.loop ? without_index(value, subscript.loop, sign) : value;
    return ir_is_fixed(&(IrKnowledge){.effects = subscript.effects}, value) ? value : NULL;
}

static bool lies_below(IrSubscript lower, IrSubscript upper)
{
    IrExpr *most = extreme_of(lower, 1), *least = most ? extreme_of(upper, -1) : NULL;
    return least && ir_proves_below(&(IrKnowledge){0}, most, least);
}

bool ir_lie_within(IrSubscript one, IrSubscript other, IrExpr *distance)
{
    IrSubscript beyond_one = one, beyond_other = other;
    beyond_one.value = plus(one.value, distance);
    beyond_other.value = plus(other.value, distance);
    return lies_below(one, beyond_other) && lies_below(other, beyond_one);
}

// Whether the difference cannot be zero where the test has the given outcome.
static bool excludes(IrExpr *test, bool outcome, IrExpr *difference)
{
    if (test->kind == IR_CAST || test->op == IR_OP_GROUP || test->op == IR_OP_NOT)
        return excludes(ir_operand(test, 0), outcome != (test->op == IR_OP_NOT), difference);
    if (test->kind != IR_BINARY)
        return false;
    IrExpr *left = ir_operand(test, 0), *right = ir_operand(test, 1);
    if (test->op == (outcome ? IR_OP_AND : IR_OP_OR))
        return excludes(left, outcome, difference) || excludes(right, outcome, difference);
    bool is_strict =
        test->op == IR_OP_NOT_EQUAL || test->op == IR_OP_LESS || test->op == IR_OP_GREATER;
    if (test->op < IR_OP_EQUAL || test->op > IR_OP_GREATER_EQUAL || is_strict != outcome ||
        !ir_is_integer(left->type))
        return false;
    int64_t gap = 0;
    return (ir_differ_by(minus(left, right), difference, &gap) && !gap) ||
           (ir_differ_by(minus(right, left), difference, &gap) && !gap);
}

// Whether control reaches `inner`, if it is in the list, only where the difference is not zero.
// `is_known` says that this holds where the list starts.
static bool is_guarded_in(IrStmtList list, const IrStmt *inner, IrExpr *difference, bool is_known)
{
    VEC_EACH (each, list) {
        const IrStmt *statement = *each;
        if (statement == inner)
            return is_known;
        const IrStmtKind end = statement->body.count ? VEC_LAST(statement->body)->kind : IR_BLOCK;
        if (statement->kind == IR_IF && (end == IR_CONTINUE || end == IR_GOTO))
            is_known |= excludes(statement->value, false, difference);
        is_known &= statement->kind != IR_LABEL && statement->kind != IR_CASE;
    }
    return false;
}

// Whether `moving`, which follows its loop's index, is kept from the value of `fixed`.
static bool is_kept_from(IrSubscript moving, IrSubscript fixed)
{
    if (!moving.loop || !ir_is_invariant(fixed.effects, fixed.value))
        return false;
    const IrSum sum = ir_sum_of(NULL, moving.value);
    for (const IrTerm *term = sum.terms; term < sum.terms + MIN(sum.count, IR_MOST_TERMS); term++)
        if (ir_plain_variable(term->factor) != moving.loop->variable &&
            !ir_is_invariant(moving.effects, term->factor))
            return false;
    IrExpr *difference = minus(moving.value, fixed.value);
    for (const IrContext *inner = moving.access->context; inner; inner = inner->outer) {
        const IrStmt *outer = inner->outer ? inner->outer->statement : moving.loop;
        IrExpr *test = outer->kind == IR_IF ? outer->value : NULL;
        if (is_guarded_in(outer->body, inner->statement, difference,
                          test && excludes(test, true, difference)) ||
            is_guarded_in(outer->otherwise, inner->statement, difference,
                          test && excludes(test, false, difference)))
            return true;
    }
    return false;
}

bool ir_are_separated(IrSubscript one, IrSubscript other)
{
    return lies_below(one, other) || lies_below(other, one) || is_kept_from(one, other) ||
           is_kept_from(other, one);
}
