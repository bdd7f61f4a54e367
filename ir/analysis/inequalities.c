// Proves inequalities between sums of integers, from chains of assumptions and from the operands of
// `min` and `max`.
#include "ir/analysis/sections.h"

enum { MOST_STEPS = 256 };

static bool is_extreme(const IrExpr *expr)
{
    return expr->kind == IR_BINARY && (expr->op == IR_OP_MIN || expr->op == IR_OP_MAX);
}

bool ir_is_fixed(const IrKnowledge *known, IrExpr *expr)
{
    int64_t divisor = 0;
    if (!expr || !ir_is_integer(expr->type))
        return false;
    if (known->only_index_varies)
        return !ir_count_uses(expr, known->index);
    if (expr->kind == IR_INTEGER_LITERAL)
        return true;
    if (expr->kind == IR_CAST || expr->kind == IR_UNARY || expr->kind == IR_BINARY) {
        if ((expr->op == IR_OP_DIVIDE || expr->op == IR_OP_REMAINDER) &&
            !(ir_constant(ir_operand(expr, 1), &divisor) && divisor > 0))
            return false;
        VEC_EACH (operand, expr->operands)
            if (!ir_is_fixed(known, *operand))
                return false;
        return true;
    }
    const IrExpr *named = expr;
    while (named->kind == IR_MEMBER || named->kind == IR_LOWER || named->kind == IR_EXTENT)
        named = ir_operand(named, 0);
    const IrVariable *variable = ir_plain_variable(named);
    if (!variable || variable == known->index)
        return false;
    return (known->fixed && g_hash_table_contains(known->fixed, variable->facts)) ||
           (known->effects && ir_is_invariant(known->effects, expr));
}

// Also drops the terms that cancel. Fails if any are lost.
static bool add_sum(IrSum *sum, const IrSum *more, int64_t scale)
{
    int kept = 0;
    for (int k = 0; k < MIN(more->count, IR_MOST_TERMS); k++)
        ir_add_term(sum, more->terms[k].factor, scale * more->terms[k].coefficient);
    if (more->count > IR_MOST_TERMS || sum->count > IR_MOST_TERMS)
        return false;
    for (int k = 0; k < sum->count; k++)
        if (sum->terms[k].coefficient)
            sum->terms[kept++] = sum->terms[k];
    sum->count = kept;
    sum->constant += scale * more->constant;
    return true;
}

static bool add_value(IrSum *sum, IrExpr *value, int64_t scale)
{
    const IrSum more = ir_sum_of(NULL, value);
    return add_sum(sum, &more, scale);
}

void ir_assume_at_most(IrKnowledge *known, IrExpr *less, IrExpr *more)
{
    IrInequality *inequality = arena_alloc_passing(sizeof(IrInequality));
    inequality->outer = known->inequalities;
    if (add_value(&inequality->sum, more, 1) && add_value(&inequality->sum, less, -1) &&
        inequality->sum.count)
        known->inequalities = inequality;
}

static bool follows_from(const IrSum *sum, const IrSum *assumed)
{
    for (int k = 0; sum->count == assumed->count && k < sum->count; k++) {
        int64_t scale = sum->terms[k].coefficient / assumed->terms[0].coefficient;
        if (scale <= 0 || !ir_same_expression(sum->terms[k].factor, assumed->terms[0].factor))
            continue;
        IrSum rest = *sum;
        return add_sum(&rest, assumed, -scale) && !rest.count && rest.constant >= 0;
    }
    return false;
}

static bool is_nonnegative(const IrKnowledge *known, const IrSum *sum, int *steps);

static bool holds_for_operand(const IrKnowledge *known, IrSum sum, int term, int side, int *steps)
{
    const IrTerm extreme = sum.terms[term];
    sum.terms[term] = sum.terms[--sum.count];
    return add_value(&sum, ir_operand(extreme.factor, side), extreme.coefficient) &&
           is_nonnegative(known, &sum, steps);
}

// Takes away an assumption that cancels the sum's term, and goes on with those made before it.
static bool holds_by_chain(const IrInequality *assumed, const IrSum *sum, const IrTerm *term,
                           int *steps)
{
    for (const IrTerm *own = assumed->sum.terms; own < assumed->sum.terms + assumed->sum.count;
         own++) {
        const int64_t scale = term->coefficient / own->coefficient;
        IrSum rest = *sum;
        if (scale > 0 && ir_same_expression(term->factor, own->factor))
            return add_sum(&rest, &assumed->sum, -scale) &&
                   is_nonnegative(&(IrKnowledge){.inequalities = assumed->outer}, &rest, steps);
    }
    return false;
}

static bool is_nonnegative(const IrKnowledge *known, const IrSum *sum, int *steps)
{
    bool is_plain = sum->constant >= 0;
    for (int k = 0; k < sum->count; k++)
        is_plain &= sum->terms[k].factor->kind == IR_EXTENT && sum->terms[k].coefficient > 0;
    if (is_plain || !sum->count || ++*steps > MOST_STEPS)
        return is_plain;
    for (const IrInequality *assumed = known->inequalities; assumed; assumed = assumed->outer)
        if (follows_from(sum, &assumed->sum))
            return true;
    // A term that needs both its operands loses nothing by being opened, so it goes first.
    for (int k = 0; k < sum->count; k++)
        if (is_extreme(sum->terms[k].factor) &&
            (sum->terms[k].factor->op == IR_OP_MIN) == (sum->terms[k].coefficient > 0))
            return holds_for_operand(known, *sum, k, 0, steps) &&
                   holds_for_operand(known, *sum, k, 1, steps);
    for (int k = 0; k < sum->count; k++)
        if (is_extreme(sum->terms[k].factor) && (holds_for_operand(known, *sum, k, 0, steps) ||
                                                 holds_for_operand(known, *sum, k, 1, steps)))
            return true;
    for (const IrInequality *assumed = known->inequalities; assumed; assumed = assumed->outer)
        for (int k = 0; k < sum->count; k++)
            if (holds_by_chain(assumed, sum, &sum->terms[k], steps))
                return true;
    return false;
}

static bool proves_gap(const IrKnowledge *known, IrExpr *less, IrExpr *more, int gap)
{
    IrSum sum = {.constant = -gap};
    int steps = 0;
    return add_value(&sum, more, 1) && add_value(&sum, less, -1) &&
           is_nonnegative(known, &sum, &steps);
}

bool ir_proves_at_most(const IrKnowledge *known, IrExpr *less, IrExpr *more)
{
    return proves_gap(known, less, more, 0);
}

bool ir_proves_below(const IrKnowledge *known, IrExpr *less, IrExpr *more)
{
    return proves_gap(known, less, more, 1);
}

bool ir_differ_by(IrExpr *left, IrExpr *right, int64_t *difference)
{
    IrSum sum = {0};
    bool is_constant = add_value(&sum, left, 1) && add_value(&sum, right, -1) && !sum.count;
    *difference = sum.constant;
    return is_constant;
}

IrExpr *ir_extreme(const IrKnowledge *known, IrOperator op, IrExpr *left, IrExpr *right)
{
    if (ir_proves_at_most(known, left, right))
        return op == IR_OP_MIN ? left : right;
    if (ir_proves_at_most(known, right, left))
        return op == IR_OP_MIN ? right : left;
    return combine(op, left, right);
}

static bool is_signed(const IrExpr *expr)
{
    return (expr->type->kind == IR_INT && expr->type->bytes >= 4) || expr->type->kind == IR_INDEX;
}

IrExpr *ir_simplified(const IrKnowledge *known, IrExpr *expr)
{
    IrSum terms = {0}, sum = {0};
    if (!is_signed(expr) || !ir_only_reads(expr) || !add_value(&terms, expr, 1))
        return expr;
    sum.constant = terms.constant;
    for (const IrTerm *term = terms.terms; term < terms.terms + terms.count; term++) {
        IrExpr *factor = term->factor;
        if (!is_signed(factor))
            return expr;
        if (is_extreme(factor))
            factor = ir_extreme(known, factor->op, ir_simplified(known, ir_operand(factor, 0)),
                                ir_simplified(known, ir_operand(factor, 1)));
        if (!add_value(&sum, factor, term->coefficient))
            return expr;
    }
    return ir_cast(expr->type, ir_spell_sum(&sum, expr->type));
}

int64_t ir_multiple_of(const IrVariable *variable, IrExpr *expr)
{
    const IrSum sum = ir_sum_of(NULL, expr);
    int64_t multiple = 0;
    if (sum.count > IR_MOST_TERMS)
        return ir_count_uses(expr, variable) ? INT64_MAX : 0;
    for (const IrTerm *term = sum.terms; term < sum.terms + sum.count; term++)
        if (ir_plain_variable(term->factor) == variable)
            multiple = term->coefficient;
        else if (ir_count_uses(term->factor, variable))
            return INT64_MAX;
    return multiple;
}
