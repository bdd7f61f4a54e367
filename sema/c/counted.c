// Recognises `for` loops whose trip count is known when they start.
#include "base/text.h"
#include "sema/c/program.h"

static const COperator MIRRORED[] = {
    [C_OP_LESS] = C_OP_GREATER,
    [C_OP_GREATER] = C_OP_LESS,
    [C_OP_LESS_EQUAL] = C_OP_GREATER_EQUAL,
    [C_OP_GREATER_EQUAL] = C_OP_LESS_EQUAL,
    [C_OP_NOT_EQUAL] = C_OP_NOT_EQUAL,
};

// Reads `v++`, `v -= s`, `v = v + s`, `v = s + v` and their relatives.
static bool read_step(const CExpr *step, CInduction *induction)
{
    step = c_bare(step);
    if (step->kind != C_EXPR_ASSIGN && step->kind != C_EXPR_POST_ASSIGN)
        return false;
    CSymbol *variable = induction->variable = c_named_symbol(c_operand(step, 0));
    const CExpr *sum = step->op ? step : c_bare(c_operand(step, 1));
    if (!variable || (sum != step && sum->kind != C_EXPR_BINARY) ||
        (sum->op != C_OP_ADD && sum->op != C_OP_SUBTRACT))
        return false;
    bool is_left = c_named_symbol(c_operand(sum, 0)) == variable;
    induction->subtracts = sum->op == C_OP_SUBTRACT;
    induction->step = c_bare(c_operand(sum, is_left));
    return is_left || (!induction->subtracts && c_named_symbol(c_operand(sum, 1)) == variable);
}

// The counter is the first of the stepped variables that the condition mentions.
static bool read_steps(const CExpr *steps, CCountedLoop *counted)
{
    steps = c_ungrouped(steps);
    if (steps->kind == C_EXPR_COMMA)
        return read_steps(c_operand(steps, 0), counted) && read_steps(c_operand(steps, 1), counted);
    CInduction induction = {0};
    if (!read_step(steps, &induction))
        return false;
    if (!counted->counter.variable && c_is_used_in(induction.variable, counted->loop->value->span))
        counted->counter = induction;
    else
        VEC_PUSH(counted->followers, induction);
    return true;
}

// Whether `expr` rises by one when the variable does: it is the variable plus other terms.
static bool follows_variable(const CExpr *expr, const CSymbol *variable)
{
    expr = c_bare(expr);
    if (expr->kind == C_EXPR_CAST && c_is_integer(expr->type) &&
        expr->type->bytes >= variable->type->bytes)
        return follows_variable(c_operand(expr, 0), variable);
    if (expr->kind != C_EXPR_BINARY || (expr->op != C_OP_ADD && expr->op != C_OP_SUBTRACT) ||
        c_is_floating(expr->type))
        return c_named_symbol(expr) == variable;
    for (int side = 0; side < (expr->op == C_OP_ADD ? 2 : 1); side++)
        if (follows_variable(c_operand(expr, side), variable))
            return !c_is_used_in(variable, c_operand(expr, !side)->span);
    return false;
}

static bool is_tested_side(const CExpr *side, CCountedLoop *counted)
{
    if (counted->loop->step)
        return counted->counter.variable && follows_variable(side, counted->counter.variable);
    counted->steps_in_test = true;
    return read_step(side, &counted->counter);
}

static bool read_test(CExpr *test, CCountedLoop *counted)
{
    test = c_ungrouped(test);
    if (test->kind != C_EXPR_BINARY || test->op < C_OP_LESS || test->op > C_OP_NOT_EQUAL) {
        counted->tested = test;
        counted->relation = C_OP_NOT_EQUAL;
        return c_is_integer(test->type) && is_tested_side(test, counted);
    }
    for (int side = 0; side < 2 && test->op != C_OP_EQUAL; side++) {
        if (is_tested_side(c_operand(test, side), counted)) {
            counted->tested = c_operand(test, side);
            counted->limit = c_operand(test, !side);
            counted->relation = side ? MIRRORED[test->op] : test->op;
            return true;
        }
    }
    return false;
}

static CExpr *assigned_value(const CExpr *start, const CSymbol *variable)
{
    start = c_ungrouped(start);
    if (start->kind == C_EXPR_COMMA) {
        CExpr *later = assigned_value(c_operand(start, 1), variable);
        return later ? later : assigned_value(c_operand(start, 0), variable);
    }
    bool sets_it = start->kind == C_EXPR_ASSIGN && start->op == C_OP_NONE &&
                   c_named_symbol(c_operand(start, 0)) == variable;
    return sets_it ? c_operand(start, 1) : NULL;
}

int64_t c_constant_step(const CCountedLoop *counted)
{
    int64_t step = counted->counter.step->is_constant ? counted->counter.step->integer : 0;
    return counted->counter.subtracts && step != INT64_MIN ? -step : step;
}

static const char *why_endless(const CCountedLoop *counted)
{
    int64_t step = c_constant_step(counted);
    COperator relation = counted->relation;
    bool is_unsigned = counted->tested->type->is_unsigned && c_is_integer(counted->tested->type);
    bool is_upper_limit = relation == C_OP_LESS || relation == C_OP_LESS_EQUAL;
    if (counted->counter.step->is_constant && step == 0)
        return "its step is zero";
    if (relation == C_OP_GREATER_EQUAL && is_unsigned && counted->limit->is_constant &&
        counted->limit->integer == 0)
        return "an unsigned value is never below zero";
    if (step != 0 && relation != C_OP_NOT_EQUAL && (step > 0) != is_upper_limit &&
        !(is_unsigned && is_upper_limit))
        return "it steps away from its limit";
    return NULL;
}

static bool assigns(const CExpr *expr)
{
    bool found = expr->kind == C_EXPR_ASSIGN || expr->kind == C_EXPR_POST_ASSIGN;
    VEC_EACH (operand, expr->operands)
        found |= assigns(*operand);
    return found;
}

// `own` is the one stepped variable that `part` may mention.
static const char *why_varying(const CStmt *loop, const CExpr *part, const CSymbol *own)
{
    const CExpr *changed = part ? c_find_varying(part, loop->body->span, NULL) : NULL;
    if (changed)
        return text_format("its body changes '%s', which the count depends on",
                           c_span_text(changed->span));
    CSpan header = {loop->value->span.first, loop->body->span.first - 1};
    bool moves = part && (assigns(part) || c_find_varying(part, header, own));
    return moves ? "its limit or step changes as it runs" : NULL;
}

static const char *complete_induction(const CStmt *loop, CInduction *induction)
{
    const CSymbol *variable = induction->variable;
    if (loop->start->value)
        induction->first = assigned_value(loop->start->value, variable);
    else if (c_span_holds(loop->start->span, variable->token) && variable->initial)
        induction->first = variable->initial->value;
    if ((variable->type->kind != C_TYPE_INTEGER && variable->type->kind != C_TYPE_POINTER) ||
        !c_is_integer(induction->step->type))
        return text_format("'%s' must be an integer or a pointer, with an integer step",
                           variable->name);
    if (c_find_change(variable, loop->body->span))
        return text_format("its body changes '%s'", variable->name);
    const CExpr *change = loop->step ? c_find_change(variable, loop->step->span) : NULL;
    if (change && c_find_change(variable, (CSpan){change->token + 1, loop->step->span.last}))
        return text_format("it steps '%s' twice", variable->name);
    return why_varying(loop, induction->step, NULL);
}

const char *c_recognise_counted(CStmt *loop, CCountedLoop *counted)
{
    *counted = (CCountedLoop){.loop = loop};
    if (loop->kind != C_STMT_FOR)
        return "it is not a for loop";
    if (!loop->value)
        return "it has no condition";
    if (loop->step && !read_steps(loop->step, counted))
        return "its step must add to a variable, or subtract from it";
    if (!read_test(loop->value, counted))
        return "its condition must compare the loop variable with a limit, by <, <=, >, >= or !=";
    const char *reason = complete_induction(loop, &counted->counter);
    VEC_EACH (follower, counted->followers)
        reason = reason ? reason : complete_induction(loop, follower);
    reason = reason ? reason : why_endless(counted);
    if (!reason && !counted->steps_in_test)
        reason = why_varying(loop, counted->tested, counted->counter.variable);
    return reason ? reason : why_varying(loop, counted->limit, NULL);
}

bool c_may_have_huge_limit(const CCountedLoop *counted)
{
    const CExpr *limit = counted->limit;
    const CSpan body = counted->loop->body->span;
    if (!limit || !limit->type->is_unsigned || limit->type->bytes < 8)
        return false;
    if (limit->is_constant)
        return limit->integer < 0;
    for (const CToken *token = body.first; token <= body.last; token++)
        if (c_token_is(token, "break") || c_token_is(token, "return") || c_token_is(token, "goto"))
            return true;
    return false;
}

// Whether it is made of constants and the counters of rising loops round `loop`, with no
// difference.
static bool is_never_negative(const CExpr *expr, const CStmt *loop)
{
    if (expr->is_constant)
        return c_is_integer(expr->type) && expr->integer >= 0;
    if (expr->type->is_unsigned && expr->type->bytes < 8)
        return true;
    if (expr->kind == C_EXPR_GROUP || (expr->kind == C_EXPR_CAST && expr->type->bytes == 8))
        return is_never_negative(c_operand(expr, 0), loop);
    if (expr->kind == C_EXPR_BINARY && (expr->op == C_OP_ADD || expr->op == C_OP_MULTIPLY))
        return is_never_negative(c_operand(expr, 0), loop) &&
               is_never_negative(c_operand(expr, 1), loop);
    for (CStmt *outer = loop->parent; outer && expr->kind == C_EXPR_NAME; outer = outer->parent) {
        CCountedLoop counted;
        if (!c_recognise_counted(outer, &counted) && counted.counter.variable == expr->symbol)
            return c_constant_step(&counted) > 0 && counted.counter.first &&
                   (expr->type->is_unsigned || is_never_negative(counted.counter.first, outer));
    }
    return false;
}

bool c_may_start_wrapped(const CCountedLoop *counted)
{
    const CType *type = counted->counter.variable->type, *compared = counted->tested->type;
    const CExpr *first = counted->counter.first;
    if (!c_is_integer(compared) || !compared->is_unsigned ||
        (counted->relation != C_OP_LESS && counted->relation != C_OP_LESS_EQUAL))
        return false;
    if (!first || c_named_symbol(counted->tested) != counted->counter.variable)
        return true;
    return type->is_unsigned ? type->bytes == 8 && !is_never_negative(first, counted->loop)
                             : !first->is_constant || first->integer < 0;
}

bool c_may_end_wrapped(const CCountedLoop *counted)
{
    const CType *compared = counted->tested->type;
    return (counted->relation == C_OP_GREATER || counted->relation == C_OP_GREATER_EQUAL) &&
           c_is_integer(compared) && compared->is_unsigned && compared->bytes == 8 &&
           !is_never_negative(counted->limit, counted->loop);
}

bool c_starts_only_counter(const CCountedLoop *counted)
{
    const CStmt *start = counted->loop->start;
    return counted->counter.first &&
           !c_is_used_in(counted->counter.variable, counted->counter.first->span) &&
           (start->declaration ? start->declaration->declarators.count == 1
                               : c_ungrouped(start->value)->kind == C_EXPR_ASSIGN);
}

bool c_is_numbered(const CCountedLoop *counted)
{
    return counted->followers.count > 0 || counted->counter.variable->type->kind == C_TYPE_POINTER;
}
