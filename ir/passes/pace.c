// Each warp fetches all of a loop's body again on each trip, if that outgrows the instruction
// cache. Where the warps of a block keep together, one fetch serves them all. This puts barriers in
// such a loop, at places that every thread which has not returned is sure to reach. No result
// depends on it.
#include "ir/analysis/effects.h"

#include "ir/build.h"

// In instructions, roughly.
enum { SHORTEST_BODY = 8000, SPACING = 1100, DIVISION = 12, FUNCTION = 30 };

static int64_t size_of(IrExprList parts)
{
    int64_t size = 0;
    for (int k = 0; k < parts.count && size < SHORTEST_BODY; k++) {
        const IrExpr *part = parts.items[k];
        size += part->kind == IR_CALL           ? size_of(part->function->facts->expressions)
                : part->type->kind != IR_REAL   ? 1
                : part->kind == IR_LIBRARY_CALL ? FUNCTION
                : part->op == IR_OP_DIVIDE      ? DIVISION
                                                : 1;
    }
    return size;
}

static bool is_uniform(const IrExpr *expr, const IrVariable *index)
{
    const IrVariable *variable = ir_plain_variable(expr);
    if (variable)
        return variable == index ||
               (variable->storage == IR_INPUT && !(variable->facts->marks.own & IR_MARK_WRITTEN) &&
                !(variable->by_reference && variable->may_alias));
    VEC_EACH (operand, expr->operands)
        if (!is_uniform(*operand, index))
            return false;
    return expr->kind == IR_INTEGER_LITERAL || expr->kind == IR_MEMBER || expr->kind == IR_CAST ||
           expr->kind == IR_UNARY || expr->kind == IR_BINARY;
}

// `since` counts the instructions that have passed since the last barrier.
static void add_barriers(IrStmtList *list, const IrVariable *index, int64_t *since)
{
    IrStmtList out = {0};
    VEC_EACH (each, *list) {
        IrStmt *statement = *each;
        if (*since >= SPACING) {
            ir_append_evaluate(
                &out, statement->at,
                ir_library_call("cufc::keep_pace", ir_scalar_type(IR_VOID, 0), (IrExprList){0}));
            *since = 0;
        }
        if (statement->kind == IR_BLOCK ||
            (statement->kind == IR_IF && is_uniform(statement->value, index)))
            add_barriers(&statement->body, index, since);
        else
            *since += size_of(ir_expressions_within((IrStmtList){&statement, 1, 0}));
        VEC_PUSH(out, statement);
    }
    *list = out;
}

static void pace_list(IrStmtList list)
{
    VEC_EACH (each, list) {
        IrStmt *loop = *each;
        if (loop->kind == IR_BLOCK)
            pace_list(loop->body);
        if (loop->kind == IR_DO && is_uniform(loop->first, NULL) && is_uniform(loop->last, NULL) &&
            (!loop->step || is_uniform(loop->step, NULL)) &&
            size_of(ir_expressions_within(loop->body)) >= SHORTEST_BODY &&
            !ir_effects(loop->body)->escapes.count)
            add_barriers(&loop->body, loop->variable, &(int64_t){SPACING});
    }
}

void ir_pace_warps(IrUnit *unit)
{
    VEC_EACH (each, unit->functions) {
        const IrFunction *kernel = *each;
        bool may_wait = (!unit->is_for_cpu || unit->maps_as_gpu) && kernel->kind == IR_KERNEL &&
                        !kernel->allows_lanes && !kernel->facts->scratch.count &&
                        !(kernel->facts->effects & ~(unsigned)IR_EFFECT_WIDE_ACTUAL);
        if (may_wait && !ir_contains(kernel->body, IR_GOTO))
            pace_list(kernel->body);
    }
}
