// Front ends declare private variables where their clauses stand, with the values from outside.
// This pass keeps of that only what the statements need.
#include "ir/passes/regions/regions.h"

#include "base/arena.h"

// Drops the starting value of each private scalar that is assigned before it is read.
static void drop_unread_values(IrStmtList list)
{
    IrStmtList rest = {0};
    VEC_EACH (each, list) {
        drop_unread_values((*each)->body);
        drop_unread_values((*each)->otherwise);
        if ((*each)->kind != IR_DECLARE || !(*each)->variable->is_private)
            VEC_PUSH_PASSING(rest, *each);
    }
    const IrFlows *flows = rest.count < list.count ? ir_flows(rest) : NULL;
    VEC_EACH (each, list) {
        IrVariable *variable = (*each)->kind == IR_DECLARE ? (*each)->variable : NULL;
        if (flows && variable && variable->is_private && !ir_flow_of(flows, variable)->own.exposed)
            variable->initial = NULL;
    }
}

// The outermost loop round an access that is said to be independent, or NULL.
static IrStmt *independent_loop(const IrAccess *access)
{
    IrStmt *found = NULL;
    for (const IrContext *outer = access->context->outer; outer; outer = outer->outer)
        if (ir_claims(outer->statement)->order == IR_ORDER_INDEPENDENT)
            found = outer->statement;
    return found;
}

bool ir_leaves_result(const IrFunction *region, const IrAccessGroup *group)
{
    VEC_EACH (use, region->region->reductions)
        if (use->variable == group->root)
            return true;
    const IrStmt *tried = NULL;
    VEC_EACH (write, group->writes) {
        const IrStmt *loop = independent_loop(*write);
        for (const IrContext *outer = (*write)->context->outer; outer && !loop;
             outer = outer->outer)
            loop = outer->statement->kind == IR_DO ? outer->statement : NULL;
        if ((*write)->flow.how & IR_ATOMICALLY)
            return true;
        bool is_named = false;
        for (const IrContext *outer = (*write)->context; outer; outer = outer->outer)
            VEC_EACH (use, ir_claims(outer->statement)->reductions)
                is_named |= use->variable == group->root;
        if (!loop || loop == tried || (!is_named && !ir_update_at(*write).operation))
            continue;
        tried = loop;
        if (is_named ? ir_flow_of(ir_flows(loop->body), group->root)->own.exposed ||
                           group->all.count == group->writes.count
                     : ir_infer_reduction(ir_accesses_to(ir_effects(loop->body), group->root)))
            return true;
    }
    return false;
}

void ir_settle_privates(IrFunction *region)
{
    drop_unread_values(region->body);
    if (region->region->kind < IR_REGION_PARALLEL || region->region->is_openmp)
        return;
    const IrEffects *effects = ir_effects(region->body);
    VEC_EACH (group, effects->groups)
        if ((*group)->root && (*group)->root->storage == IR_INPUT && (*group)->root->is_private)
            (*group)->root->is_private = !ir_leaves_result(region, *group);
}
