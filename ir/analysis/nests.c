// Finds how deep a nest of loops can run at the same time. Each iteration of the whole nest repeats
// what stands before an inner loop, so that must not matter.
#include "ir/analysis/effects.h"

#include "base/arena.h"
#include "ir/build.h"

// The counted loop that ends the statements, or NULL. Adds what comes before it to `before`.
static IrStmt *final_loop(IrStmtList list, IrStmtList *before)
{
    int last = list.count - 1;
    while (last >= 0 && list.items[last]->kind == IR_LABEL)
        last--;
    for (int k = 0; k < list.count; k++)
        if (k != last)
            VEC_PUSH_PASSING(*before, list.items[k]);
    IrStmt *final = last >= 0 ? list.items[last] : NULL;
    if (final && final->kind == IR_BLOCK)
        return final_loop(final->body, before);
    return final && final->kind == IR_DO ? final : NULL;
}

static bool is_temporary(const IrLoopFacts *facts, const IrVariable *variable)
{
    const IrSharing *sharing = ir_sharing_of(facts, variable);
    return sharing && sharing->role == IR_ROLE_PRIVATE && !sharing->is_result;
}

static bool may_repeat(const IrNest *nest, IrStmtList before, const IrStmt *inner,
                       const IrEffects *inside)
{
    const IrEffects *effects = ir_effects(before);
    IrStmtList all = {0};
    ir_flatten_statements(before, &all);
    VEC_EACH (statement, all)
        if (!ir_claims(inner)->is_collapsed &&
            (ir_is_loop(*statement) ||
             ((*statement)->kind == IR_DECLARE && (*statement)->variable->rank &&
              !(*statement)->variable->base)))
            return false;
    VEC_EACH (each, effects->all) {
        const IrAccess *access = *each;
        bool is_own =
            !access->is_indirect && g_hash_table_contains(nest->effects->declared, access->root);
        bool only_starts = is_own && access->root->is_private && ir_claims(inner)->is_collapsed &&
                           access->flow.how & IR_WRITES && (access->root->rank || !access->place);
        if (access->flow.how & IR_WRITES && !is_own && !is_temporary(nest->facts, access->root))
            return false;
        if (!only_starts && ir_may_change(inside, access))
            return false;
    }
    return !effects->kinds;
}

// Whether the inner loop's scalars are to the whole nest what they are to that loop. Nothing
// follows it, so whatever reads its last values is already the outer loop's affair.
static bool shares_alike(const IrNest *nest, const IrStmt *inner, const IrLoopFacts *facts)
{
    const IrSharing *index = ir_sharing_of(nest->facts, inner->variable);
    if (index && (index->role != IR_ROLE_PRIVATE || index->is_checked || index->needs_value))
        return false;
    VEC_EACH (own, facts->scalars) {
        const IrSharing *outer = ir_sharing_of(nest->facts, own->variable);
        bool is_plain = own->role == IR_ROLE_PRIVATE && !own->is_checked;
        if (!is_plain &&
            (!outer || outer->role != own->role || outer->is_checked < own->is_checked))
            return false;
    }
    return true;
}

// Adds the next level, or says why it cannot be one.
static const char *deepen(IrNest *nest, IrLoopSetting setting, IrStmtList *before,
                          bool (*accepts)(const IrStmt *loop))
{
    IrStmt *inner = final_loop(VEC_LAST(nest->levels)->body, before);
    nest->unmapped = inner;
    if (!inner)
        return "statements follow the next loop";
    if (!ir_is_invariant(nest->effects, inner->first) ||
        !ir_is_invariant(nest->effects, inner->last) ||
        !ir_is_invariant(nest->effects, inner->step) || (accepts && !accepts(inner)))
        return "the bounds of the next loop vary";
    const IrEffects *inside = ir_loop_effects(inner);
    if (!may_repeat(nest, *before, inner, inside))
        return "the statements before the next loop must run once";
    GHashTable *given = setting.privates;
    setting.privates = arena_table_passing();
    VEC_EACH (group, inside->groups)
        if (given && g_hash_table_contains(given, (*group)->root))
            g_hash_table_add(setting.privates, (*group)->root);
    VEC_EACH (statement, *before)
        if (ir_claims(inner)->is_collapsed && (*statement)->kind == IR_DECLARE &&
            (*statement)->variable->is_private)
            g_hash_table_add(setting.privates, (*statement)->variable);
    const IrLoopFacts *facts = ir_analyse_loop(inner, inside, setting);
    nest->is_dependent = facts->obstacle;
    if (facts->obstacle)
        return facts->obstacle;
    if (!shares_alike(nest, inner, facts))
        return "the next loop's scalars belong to one iteration of the loop round it";
    VEC_EACH (update, facts->accumulations) {
        if (g_hash_table_contains(nest->effects->declared, ir_locate(update->place).root))
            return "the next loop reduces into an array of one iteration of the loop round it";
    }
    VEC_EACH (update, facts->accumulations)
        VEC_PUSH(nest->facts->accumulations, *update);
    VEC_PUSH(nest->levels, inner);
    nest->unmapped = NULL;
    return NULL;
}

IrNest ir_find_nest(IrStmt *loop, IrLoopSetting setting, int most_levels,
                    bool (*accepts)(const IrStmt *loop))
{
    IrNest nest = {.effects = ir_loop_effects(loop)};
    nest.facts = ir_analyse_loop(loop, nest.effects, setting);
    if (nest.facts->obstacle)
        return nest;
    VEC_PUSH(nest.levels, loop);
    IrStmtList before = {0};
    while (nest.levels.count < most_levels && !nest.why_unmapped)
        nest.why_unmapped = deepen(&nest, setting, &before, accepts);
    return nest;
}

static bool is_index(IrStmtList levels, const IrVariable *variable)
{
    VEC_EACH (level, levels)
        if ((*level)->variable == variable)
            return true;
    return false;
}

static void unwrap(IrStmtList *list, IrStmtList levels, const IrStmt *end)
{
    int kept = 0;
    VEC_EACH (each, *list) {
        IrStmt *statement = *each;
        if (statement->kind == IR_DECLARE && is_index(levels, statement->variable))
            continue;
        list->items[kept++] = statement;
        VEC_EACH (level, levels)
            if (*level == statement)
                statement = list->items[kept - 1] = ir_block(statement->at, statement->body);
        if (statement->kind == IR_CONTINUE) {
            statement->kind = end->kind;
            statement->text = end->text;
        } else if (!ir_is_loop(statement)) {
            unwrap(&statement->body, levels, end);
            unwrap(&statement->otherwise, levels, end);
        }
    }
    list->count = kept;
}

IrStmtList ir_take_iteration(IrStmtList levels, const IrStmt *end)
{
    IrStmtList iteration = levels.items[0]->body;
    unwrap(&iteration, levels, end);
    while (iteration.count == 1 && iteration.items[0]->kind == IR_BLOCK)
        iteration = iteration.items[0]->body;
    return iteration;
}

bool ir_has_few_trips(IrStmtList loops, int limit)
{
    int64_t product = 1;
    VEC_EACH (loop, loops) {
        int64_t trips = (*loop)->kind == IR_DO ? ir_constant_trips(*loop) : -1;
        if (trips < 0 || trips > limit || (product *= trips) > limit)
            return false;
    }
    return true;
}
