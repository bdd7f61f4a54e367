// Finds the independent loops that can run a strip of trips before any of them stores. The C++
// compiler cannot tell an item's arrays apart in shared memory, so it would otherwise wait for each
// store before the next load, and load again what the trips have in common.
#include "ir/passes/lanes/lanes.h"

#include "base/arena.h"

enum { MOST_NODES = 160 };

// The assignment that ends the statements, if it is to an element.
static IrExpr *final_store(IrStmtList list)
{
    const IrStmt *last = list.count ? VEC_LAST(list) : NULL;
    if (last && last->kind == IR_BLOCK && !last->lanes)
        return final_store(last->body);
    if (!last || last->kind != IR_EVALUATE || last->value->kind != IR_ASSIGN)
        return NULL;
    const IrExpr *place = ir_operand(last->value, 0);
    return (place->kind == IR_ELEMENT || place->kind == IR_SUBSCRIPT) &&
                   place->type->kind <= IR_COMPLEX
               ? last->value
               : NULL;
}

// Whether the place can be named outside the body, from the loop's index alone.
static bool follows_index(const IrStmt *loop, const IrEffects *effects, IrExpr *expr)
{
    const IrVariable *variable = ir_plain_variable(expr);
    if (variable)
        return variable == loop->variable ||
               (!g_hash_table_contains(effects->declared, variable) && !variable->is_volatile &&
                (variable->rank || ir_is_invariant(effects, expr)));
    VEC_EACH (operand, expr->operands)
        if (!follows_index(loop, effects, *operand))
            return false;
    return expr->kind != IR_CALL && expr->kind != IR_ASSIGN && expr->kind != IR_POST_ASSIGN;
}

static bool has_fixed_trips(const IrStmt *loop, const IrEffects *whole)
{
    return ir_is_invariant(whole, loop->first) && ir_is_invariant(whole, loop->last);
}

static void find_strip(IrStmt *loop, const IrEffects *whole)
{
    IrExpr *store = final_store(loop->body);
    const bool is_fixed = has_fixed_trips(loop, whole);
    if (!store || loop->unroll || (loop->lanes && !is_fixed))
        return;
    IrStmtList inside = {0};
    ir_flatten_statements(loop->body, &inside);
    VEC_EACH (statement, inside)
        if (((*statement)->kind >= IR_WHILE && (*statement)->kind <= IR_STOP) ||
            (*statement)->lanes ||
            ((*statement)->kind == IR_DO && !(is_fixed && has_fixed_trips(*statement, whole))))
            return;
    const IrEffects *effects = ir_loop_effects(loop);
    int stores = 0;
    VEC_EACH (access, effects->all)
        stores += (*access)->flow.how & IR_WRITES && !ir_is_in_each_lane(*access);
    const IrAccess target = ir_locate(ir_operand(store, 0));
    if (stores != 1 || ir_is_in_each_lane(&target) ||
        ir_all_expressions(inside).count > MOST_NODES ||
        !follows_index(loop, effects, ir_operand(store, 0)) || ir_obstacle_to_dividing(loop))
        return;
    loop->held_store = store;
    loop->has_fixed_trips = is_fixed;
}

void ir_find_strips(IrFunction *kernel)
{
    if (!kernel->may_regroup)
        return;
    ir_find_own_liveness(kernel);
    const IrEffects *whole = ir_effects(kernel->body);
    VEC_EACH (statement, kernel->facts->statements)
        if ((*statement)->kind == IR_DO)
            find_strip(*statement, whole);
}
