// Leaves to a loop's threads the loads that stand before it, as that of `c(1)` in `a = a*c(1)`. The
// host would have to wait for such a value. A constant scalar gives way to its definition if only
// the bodies of loops use it, and nothing there changes what it was read from.
#include "ir/passes/regions/regions.h"

static IrExpr *definition_for_use(IrRewriter *rewriter, IrExpr *expr)
{
    const IrVariable *scalar = rewriter->context;
    return ir_plain_variable(expr) == scalar ? ir_cast(scalar->type, scalar->initial) : NULL;
}

static bool lies_in_loop(const IrAccess *access)
{
    for (const IrContext *outer = access->context->outer; outer; outer = outer->outer)
        if (outer->statement->kind == IR_DO)
            return true;
    return false;
}

static bool can_forward(IrStmt *declaration, IrStmtList rest)
{
    const IrVariable *scalar = declaration->variable;
    if (scalar->rank || scalar->by_reference || scalar->is_volatile || !scalar->initial ||
        scalar->type->kind > IR_COMPLEX || ir_host_ability(declaration) == IR_HOST_CAN)
        return false;
    const IrExprList parts = ir_all_own_expressions(declaration);
    VEC_EACH (part, parts)
        if ((*part)->kind == IR_CALL)
            return false;
    const IrEffects *effects = ir_effects(rest);
    const IrAccessGroup *uses = ir_accesses_to(effects, scalar);
    if (!uses || !ir_is_invariant(effects, scalar->initial))
        return false;
    VEC_EACH (use, uses->all)
        if ((*use)->flow.how != IR_READS || ir_plain_variable((*use)->place) != scalar ||
            !lies_in_loop(*use))
            return false;
    IrStmtList all = {0};
    ir_flatten_statements(rest, &all);
    VEC_EACH (statement, all) // the host may hand a matmul's operands to a library
        VEC_EACH (part, ir_claims(*statement)->product)
            if (ir_count_uses(*part, scalar))
                return false;
    return true;
}

static void forward_within(IrStmtList *list)
{
    int kept = 0;
    for (int k = 0; k < list->count; k++) {
        IrStmt *statement = list->items[k];
        const IrStmtList rest = {list->items + k + 1, list->count - k - 1, 0};
        if (statement->kind == IR_DECLARE && can_forward(statement, rest)) {
            ir_rewrite_statements(
                &(IrRewriter){.replace = definition_for_use, .context = statement->variable}, rest);
            continue;
        }
        list->items[kept++] = statement;
        const IrOrder order = ir_claims(statement)->order;
        if (order == IR_ORDER_INDEPENDENT || order == IR_ORDER_ELEMENTWISE)
            continue;
        forward_within(&statement->body);
        forward_within(&statement->otherwise);
    }
    list->count = kept;
}

void ir_forward_loads(IrFunction *region)
{
    if (region->region->kind != IR_REGION_SERIAL)
        forward_within(&region->body);
}
