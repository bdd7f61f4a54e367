// A small grid, or scratch on the chip, leaves few threads to hide the latency of device memory.
// The compiler moves loads ahead to make up for that, but not past a division or a function, whose
// slow paths are branches. This finds the loads of such a loop that can be prefetched some trips
// ahead instead.
#include "ir/analysis/effects.h"

#include "ir/build.h"

enum { MOST_STREAMS = 24, FEWEST_TRIPS = 16 };

static bool branches(const IrExpr *expr)
{
    bool is_real = expr->type->kind == IR_REAL || expr->type->kind == IR_COMPLEX;
    return expr->kind == IR_CALL ||
           (is_real && (expr->kind == IR_LIBRARY_CALL || expr->op == IR_OP_DIVIDE));
}

// Integer arithmetic on what the body leaves alone can be evaluated for a later trip.
static bool is_predictable(IrExpr *expr, const IrEffects *effects)
{
    const IrVariable *variable = ir_plain_variable(expr);
    if (variable)
        return variable->rank ? !g_hash_table_contains(effects->declared, variable)
                              : ir_is_invariant(effects, expr);
    bool is_arithmetic =
        expr->kind == IR_CAST || (expr->kind == IR_BINARY && expr->op <= IR_OP_MULTIPLY);
    if (!is_arithmetic)
        return expr->kind == IR_INTEGER_LITERAL;
    VEC_EACH (operand, expr->operands)
        if (!is_predictable(*operand, effects))
            return false;
    return true;
}

// As `k` or `k + 1` is. A subscript such as `j + k` runs over a stencil, which is in the cache.
static bool is_next_to(const IrExpr *subscript, const IrVariable *variable)
{
    bool is_offset = subscript->kind == IR_BINARY &&
                     (subscript->op == IR_OP_ADD || subscript->op == IR_OP_SUBTRACT) &&
                     ir_constant(ir_operand(subscript, 1), NULL);
    if (is_offset || subscript->kind == IR_CAST)
        return is_next_to(ir_operand(subscript, 0), variable);
    return ir_plain_variable(subscript) == variable;
}

// Whether each trip finds a new row of device memory. A procedure's dummy may be a local array,
// which a prefetch would force out of registers.
static bool crosses_rows(const IrExpr *element, const IrVariable *view, const IrStmt *loop)
{
    const IrVariable *base = ir_plain_variable(view->base);
    const IrExpr *first = ir_operand(element, 1);
    bool steps = false;
    for (int k = 2; k < element->operands.count; k++)
        steps |= is_next_to(ir_operand(element, k), loop->variable);
    return steps && base && base->storage == IR_INPUT && !ir_constant(first, NULL) &&
           !ir_count_uses(first, loop->variable);
}

static bool is_stream(const IrExpr *expr, const IrStmt *loop, const IrEffects *effects)
{
    const IrVariable *view =
        expr->kind == IR_ELEMENT ? ir_plain_variable(ir_operand(expr, 0)) : NULL;
    if (!view || !view->base || view->facts->reaches || !ir_count_uses(expr, loop->variable))
        return false;
    if (!loop->indexed_scratch && !crosses_rows(expr, view, loop))
        return false;
    VEC_EACH (operand, expr->operands)
        if (!is_predictable(*operand, effects))
            return false;
    return true;
}

static void add_once(IrExprList *streams, IrExpr *element)
{
    VEC_EACH (earlier, *streams)
        if (ir_same_expression(*earlier, element))
            return;
    if (streams->count < MOST_STREAMS)
        VEC_PUSH(*streams, element);
}

static void find_streams(IrExpr *expr, const IrStmt *loop, const IrEffects *effects,
                         IrExprList *streams)
{
    if (is_stream(expr, loop, effects))
        add_once(streams, expr);
    bool only_stores = expr->kind == IR_ASSIGN && expr->op == IR_OP_NONE;
    for (int k = only_stores; expr->kind != IR_ADDRESS && k < expr->operands.count; k++)
        find_streams(ir_operand(expr, k), loop, effects, streams);
}

// A test such as `k > 1` sets the ends of the loop apart, so most trips take one arm.
static IrStmtList usual_arm(const IrStmt *branch, const IrStmt *loop)
{
    const IrExpr *test = branch->value;
    bool is_about_trip = test->kind == IR_BINARY && test->op >= IR_OP_EQUAL &&
                         test->op <= IR_OP_GREATER_EQUAL &&
                         ir_plain_variable(ir_operand(test, 0)) == loop->variable;
    if (!is_about_trip)
        return (IrStmtList){0};
    return test->op == IR_OP_EQUAL ? branch->otherwise : branch->body;
}

static void find_in_most_trips(IrStmtList list, const IrStmt *loop, const IrEffects *effects,
                               IrExprList *streams)
{
    VEC_EACH (statement, list) {
        IrExprList own = ir_own_expressions(*statement);
        VEC_EACH (expr, own)
            find_streams(*expr, loop, effects, streams);
        if ((*statement)->kind == IR_BLOCK)
            find_in_most_trips((*statement)->body, loop, effects, streams);
        else if ((*statement)->kind == IR_IF)
            find_in_most_trips(usual_arm(*statement, loop), loop, effects, streams);
    }
}

static bool is_short(const IrStmt *loop)
{
    int64_t first = 0, last = 0;
    return ir_constant(loop->first, &first) && ir_constant(loop->last, &last) &&
           ABS((double)last - (double)first) < FEWEST_TRIPS;
}

static IrExprList loads_to_prefetch(const IrStmt *loop)
{
    IrExprList streams = {0};
    IrStmtList inside = {0};
    if ((!loop->indexed_scratch && is_short(loop)) ||
        (loop->step && !ir_constant(loop->step, NULL)))
        return streams;
    bool has_branches = false;
    ir_flatten_statements(loop->body, &inside);
    VEC_EACH (statement, inside) {
        IrExprList own = ir_all_own_expressions(*statement);
        VEC_EACH (expr, own)
            has_branches |= branches(*expr);
    }
    if (has_branches)
        find_in_most_trips(loop->body, loop, ir_effects(loop->body), &streams);
    return streams;
}

void ir_find_prefetches(IrFunction *function)
{
    VEC_EACH (statement, function->facts->statements)
        if ((*statement)->kind == IR_DO)
            (*statement)->prefetches = loads_to_prefetch(*statement);
}
