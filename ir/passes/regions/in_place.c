// A loop such as `z[i] = a*x[i] + y[i]` is often called with `z` equal to `y`. Its iterations are
// then as independent as if the arrays lay apart. Where a loop would be independent were all its
// pointers one, it gets a parallel form for launches in which any two are equal or far apart:
//
//     if (they are) the loop, in any order; else the loop as it was
//
// The parallel form still knows that they may alias, so each iteration keeps its own order.
#include "ir/passes/regions/regions.h"

#include "base/arena.h"

enum { MOST_LEVELS = 14, MOST_POINTERS = 12 };

// Those that are written come first. Nothing, unless all the memory that may have other names lies
// behind inputs that point to one type.
static IrExprList pointers_of(const IrEffects *effects, int *written)
{
    IrExprList pointers = {0};
    for (int reads_only = 0; reads_only < 2; reads_only++) {
        *written = pointers.count;
        VEC_EACH (group, effects->exposed) {
            IrVariable *input = (*group)->root;
            VEC_EACH (access, (*group)->all) {
                const IrExpr *place = (*access)->place;
                if (!input || input->storage != IR_INPUT || input->by_reference ||
                    input->source.exporter || !place ||
                    ir_plain_variable(ir_pointer_indexed(place)) != input ||
                    (*access)->flow.how & ~(unsigned)(IR_READS | IR_WRITES | IR_IN_PART) ||
                    !ir_same_type(input->type, effects->exposed.items[0]->root->type))
                    return (IrExprList){0};
            }
            if (((*group)->writes.count == 0) == reads_only)
                VEC_PUSH(pointers, ir_use(input));
        }
    }
    return pointers;
}

static IrExpr *through_first(IrRewriter *rewriter, IrExpr *expr)
{
    const IrExprList *pointers = rewriter->context;
    const IrVariable *input = ir_plain_variable(ir_pointer_indexed(expr));
    VEC_EACH (pointer, *pointers)
        if ((*pointer)->variable == input)
            return ir_subscript(pointers->items[0], ir_rewritten(rewriter, ir_operand(expr, 1)));
    return NULL;
}

// Claims the levels that are independent in the model, which is a copy of the same loops.
static void claim_levels(IrStmtList loops, IrStmtList model, IrStmtList levels)
{
    for (int k = 0; k < loops.count; k++) {
        VEC_EACH (level, levels)
            if (*level == model.items[k] && ir_claims(*level)->order == IR_ORDER_UNKNOWN)
                ir_claim_order(loops.items[k], IR_ORDER_ELEMENTWISE);
        claim_levels(loops.items[k]->body, model.items[k]->body, levels);
    }
}

// Returns what takes the loop's place, or NULL.
static IrStmt *in_two_forms(IrStmt *loop, IrLoopSetting setting, IrExprList pointers, int written)
{
    const IrStmtList alone = {&loop, 1, 0};
    IrRewriter as_one = {arena_table_passing(), through_first, &pointers, true};
    const IrStmtList model = ir_copy_statements(&as_one, alone);
    const IrNest nest = ir_find_nest(model.items[0], setting, MOST_LEVELS, NULL);
    if (!nest.levels.count || nest.facts->accumulations.count)
        return NULL;
    IrExprList operands = IR_LIST(number(written));
    VEC_EACH (pointer, pointers)
        VEC_PUSH(operands, *pointer);
    IrStmtList choice = {0};
    IrStmtList *parallel = ir_append_if(
        &choice, loop->at, ir_library_call("cufc::lie_apart<true>", ir_bool_type(), operands));
    *parallel = ir_fresh_copy(NULL, alone);
    claim_levels(*parallel, model, nest.levels);
    VEC_PUSH(choice.items[0]->otherwise, loop);
    choice.items[0]->live = loop->live;
    return choice.items[0];
}

// The host must make the test, so that cannot stand within a loop which becomes a launch.
static void allow_within(IrStmtList list, IrLoopSetting setting)
{
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        if (statement->kind == IR_DO) {
            const IrEffects *effects = ir_loop_effects(statement);
            int written = 0;
            const IrExprList pointers = pointers_of(effects, &written);
            if (!written || pointers.count < 2 || pointers.count > MOST_POINTERS ||
                !ir_analyse_loop(statement, effects, setting)->obstacle)
                continue;
            IrStmt *replacement = in_two_forms(statement, setting, pointers, written);
            if (replacement) {
                *each = replacement;
                continue;
            }
        }
        allow_within(statement->body, setting);
        allow_within(statement->otherwise, setting);
    }
}

void ir_allow_in_place(IrFunction *function)
{
    const IrRegion *region = function->region;
    if (region->kind == IR_REGION_KERNELS)
        allow_within(function->body,
                     (IrLoopSetting){region->kind, region->reductions, NULL, false});
}
