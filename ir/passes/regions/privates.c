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

// An array that is private to the whole region is one array, as if there were one gang. But where
// each parallel loop fills it and then reads it, it is work space, and each iteration gets its own.
static bool sink_work_array(IrVariable *array, const IrAccessGroup *group)
{
    IrStmtList loops = {0};
    bool is_read = true;
    VEC_EACH (access, group->all) {
        IrStmt *loop = independent_loop(*access);
        if (!loop)
            return false;
        if (!loops.count || VEC_LAST(loops) != loop) {
            if (!is_read || !((*access)->flow.how & IR_WRITES))
                return false;
            VEC_PUSH_PASSING(loops, loop);
            is_read = false;
        }
        is_read |= (*access)->flow.how & IR_READS;
    }
    if (!is_read && loops.count > 1)
        return false;
    VEC_EACH (loop, loops) {
        IrStmtList body = {0};
        IrRewriter rewriter = {.variables = arena_table_passing()};
        g_hash_table_insert(rewriter.variables, array, ir_copy_variable(array));
        ir_append_declare(&body, array);
        ir_append_all(&body, (*loop)->body);
        ir_rewrite_statements(&rewriter, body);
        (*loop)->body = body;
    }
    return true;
}

// A scalar without a clause in `parallel` or `serial` is private to the region, unless the region
// reduces into it or updates it atomically.
static bool leaves_result(const IrFunction *region, const IrAccessGroup *group)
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
    if (region->region->kind < IR_REGION_PARALLEL)
        return;
    const IrEffects *effects = ir_effects(region->body);
    VEC_EACH (group, effects->groups)
        if ((*group)->root && (*group)->root->storage == IR_INPUT && (*group)->root->is_private)
            (*group)->root->is_private = !leaves_result(region, *group);
    int kept = 0;
    VEC_EACH (each, region->body) {
        IrVariable *array = (*each)->kind == IR_DECLARE ? (*each)->variable : NULL;
        bool is_private = array && array->is_private &&
                          region->region->kind == IR_REGION_PARALLEL &&
                          (array->rank || array->type->kind == IR_STRUCT);
        if (!is_private || !sink_work_array(array, ir_accesses_to(effects, array)))
            region->body.items[kept++] = *each;
    }
    region->body.count = kept;
}
