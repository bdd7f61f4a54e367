// Decides how much of a directive loop each thread does at a time. A light body waits on memory,
// so it is unrolled until several iterations' loads are in flight; a heavy one has enough already.
#include "ir/passes/mapping/mapping.h"

enum { LIGHT_BODY_NODES = 160, LIGHT_WORK = 2, LIGHT_REDUCTION_WORK = 4 };

static bool may_store_in_device_memory(const IrExpr *expr)
{
    if (expr->kind == IR_ASSIGN || expr->kind == IR_POST_ASSIGN) {
        const IrVariable *scalar = ir_enclosing_scalar(ir_operand(expr, 0));
        return !scalar || (scalar->by_reference && !scalar->reduction);
    }
    if (expr->kind == IR_LIBRARY_CALL)
        VEC_EACH (operand, expr->operands)
            if ((*operand)->type->kind == IR_POINTER)
                return true;
    return expr->kind == IR_CALL;
}

// The expression that ends an iteration, unless it is inside an inner loop.
static const IrExpr *final_expression(IrStmtList list)
{
    const IrStmt *last = list.count ? VEC_LAST(list) : NULL;
    if (last && (last->kind == IR_BLOCK || last->kind == IR_IF))
        return final_expression(last->body);
    return last && last->kind == IR_EVALUATE ? last->value : NULL;
}

// Where this holds, arrays that may overlap can still be read through the read-only cache.
static bool reads_before_storing(const IrFunction *loop)
{
    const IrExpr *final = loop->facts->reductions.count ? NULL : final_expression(loop->body);
    VEC_EACH (expr, loop->facts->expressions)
        if (may_store_in_device_memory(*expr) && (*expr != final || final->kind != IR_ASSIGN))
            return false;
    return true;
}

static bool is_light(const IrFunction *loop)
{
    IrStmtList statements = {0};
    ir_flatten_statements(loop->body, &statements);
    int nodes = 0;
    VEC_EACH (statement, statements) {
        if (ir_is_loop(*statement))
            return false;
        nodes += ir_all_own_expressions(*statement).count;
    }
    return nodes <= LIGHT_BODY_NODES && !loop->facts->reachable.count &&
           !loop->facts->scratch.count && !loop->facts->effects;
}

void ir_shape_loop(IrFunction *loop)
{
    loop->facts->reads_before_storing = reads_before_storing(loop);
    int light_work = loop->facts->reductions.count ? LIGHT_REDUCTION_WORK : LIGHT_WORK;
    ir_mapping_of(loop)->work = !loop->explicit_grid && is_light(loop) ? light_work : 1;
}
