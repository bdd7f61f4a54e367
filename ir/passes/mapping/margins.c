// A nest that reduces into elements which some of its own indices pick, as in `p(k) = p(k) +
// a(i, j, k)`, computes a margin of its array. All the threads of a block would update one element.
// So only the loops that pick the element stay mapped, and the others become inner loops, for which
// later passes find a scalar and a team:
//
//     for each k: do j; do i; the iteration
//
// Where the loops that pick it have only a few constant trips, they are the ones to go. Such short
// loops are written out, so that each update has a fixed address and its total can be a register.
#include "ir/passes/mapping/updates.h"

#include "base/arena.h"
#include "base/text.h"

enum { MOST_NODES = 3200 }; // of a kernel that is written out

// A bit for each mapped loop that the addresses of the updates follow; 0 unless the iteration only
// reads and updates, at addresses that nothing else moves.
static unsigned picking_levels(const IrFunction *kernel, const IrEffects *effects)
{
    unsigned levels = 0;
    VEC_EACH (each, effects->groups) {
        const IrAccessGroup *group = *each;
        if (!group->writes.count || g_hash_table_contains(effects->declared, group->root) ||
            (group->root && group->root->reduction))
            continue;
        IrExpr *common =
            ir_gathering_operator(effects, group) ? ir_common_address(effects, group) : NULL;
        if (!common)
            return 0;
        for (int level = 0; level < kernel->mapped.count; level++) {
            const IrVariable *index = kernel->mapped.items[level].variable;
            levels |= (unsigned)(ir_count_uses(common, index) > 0) << level;
            common = ir_with_value(common, index, number(0));
        }
        if (!ir_is_fixed_address(effects, common))
            return 0;
    }
    return levels;
}

// Otherwise neighbouring iterations share what they read, and are better left together.
static bool reads_whole_array(const IrFunction *kernel, const IrEffects *effects)
{
    VEC_EACH (access, effects->all) {
        bool follows_all = ir_is_to_array(effects, *access);
        VEC_EACH (level, kernel->mapped)
            follows_all &= ir_follows(effects, *access, level->variable);
        if (follows_all)
            return true;
    }
    return false;
}

static IrExpr *given_bound(IrFunction *kernel, IrExpr *call, const IrVariable *index, IrExpr *bound)
{
    if (ir_constant(bound, NULL))
        return ir_cast(index->type, bound);
    IrKernelBuilder builder = {kernel, .arguments = call->operands};
    IrVariable *input = ir_add_parameter(
        &builder,
        ir_variable(text_format("%s_bound", index->name), index->at, IR_LOCAL, index->type),
        ir_cast(index->type, bound));
    call->operands = builder.arguments;
    return ir_use(input);
}

// The launch has each loop's first, last and step, innermost first.
static void unmap_levels(IrStmt *launch, unsigned kept)
{
    IrFunction *kernel = launch->value->function;
    IrExprList bounds = {0};
    int depth = 0;
    for (int level = 0; level < kernel->mapped.count; level++) {
        const IrMappedLoop mapped = kernel->mapped.items[level];
        IrExpr **own = &launch->first->operands.items[3 * level];
        if (kept >> level & 1) {
            kernel->mapped.items[depth++] = mapped;
            for (int part = 0; part < 3; part++)
                VEC_PUSH(bounds, own[part]);
            continue;
        }
        IrStmtList body = {0};
        ir_append_declare(&body, mapped.variable);
        IrStmt *loop = ir_append(&body, IR_DO, kernel->at);
        *loop = (IrStmt){IR_DO, kernel->at, mapped.variable, .body = kernel->body};
        IrExpr **parts[] = {&loop->first, &loop->last, &loop->step};
        for (int part = 0; part < 3; part++)
            *parts[part] = given_bound(kernel, launch->value, mapped.variable, own[part]);
        ir_claim_order(loop, IR_ORDER_INDEPENDENT);
        kernel->body = body;
    }
    kernel->mapped.count = depth;
    launch->first->operands = bounds;
}

static bool is_simple_nest(const IrFunction *kernel)
{
    VEC_EACH (statement, kernel->facts->statements)
        if ((*statement)->kind >= IR_LABEL)
            return false;
    VEC_EACH (level, kernel->mapped)
        if (ABS(level->constant_step) != 1 || level->variable->type->kind != IR_INT ||
            level->variable->type->bytes < 4)
            return false;
    return kernel->mapped.count > 1 && kernel->facts->effects == IR_EFFECT_ATOMIC &&
           ir_may_reshape(kernel) && ir_weight(kernel->body) < IR_UNBOUNDED &&
           !ir_declares_scratch(kernel);
}

// Whether they have so few trips that each element can have a register.
static bool are_short(const IrStmt *launch, unsigned levels)
{
    int64_t elements = 1;
    for (int level = 0; levels >> level; level++) {
        IrExpr **own = &launch->first->operands.items[3 * level];
        const int64_t trips =
            ir_constant_trips(&(IrStmt){IR_DO, .first = own[0], .last = own[1], .step = own[2]});
        if (levels >> level & 1 &&
            (trips < 0 || trips > IR_MOST_UNROLLED_TRIPS || (elements *= trips) > IR_MOST_TOTALS))
            return false;
    }
    return true;
}

static bool find_margin(IrStmt *launch)
{
    IrFunction *kernel = launch->value->function;
    if (!is_simple_nest(kernel))
        return false;
    ir_find_own_liveness(kernel);
    const IrEffects *effects = ir_iteration_effects(kernel);
    const unsigned all = (1U << kernel->mapped.count) - 1,
                   picking = picking_levels(kernel, effects);
    if (!picking || picking == all)
        return false;
    if (are_short(launch, picking) && ir_weight(kernel->body) <= MOST_NODES / IR_MOST_TOTALS) {
        unmap_levels(launch, all & ~picking);
    } else if (reads_whole_array(kernel, effects)) {
        unmap_levels(launch, picking);
        kernel->allows_teams = true;
        info_at(kernel->at, "only the loops that pick the updated elements are mapped");
    } else {
        return false;
    }
    return true;
}

static int count_totals(IrFunction *kernel)
{
    const IrEffects *effects = ir_iteration_effects(kernel);
    int totals = 0;
    VEC_EACH (group, effects->groups)
        totals +=
            ir_common_operation(effects, *group) ? ir_fixed_addresses(effects, *group).count : 0;
    return totals;
}

static bool write_out_updates(IrFunction *kernel, const IrUnit *unit)
{
    (void)unit;
    if (kernel->facts->effects != IR_EFFECT_ATOMIC || kernel->explicit_grid ||
        ir_weight(kernel->body) > MOST_NODES)
        return false;
    ir_find_own_liveness(kernel);
    const IrStmtList given = kernel->body;
    const int before = count_totals(kernel);
    kernel->body = ir_written_out(given);
    const int after = count_totals(kernel);
    if (after <= before || after > IR_MOST_TOTALS)
        kernel->body = given;
    return kernel->body.items != given.items;
}

void ir_find_margins(IrUnit *unit)
{
    bool has_changed = false;
    for (int k = 0; ir_has_threads(unit) && k < unit->plans.count; k++) {
        IrStmtList all = {0};
        ir_flatten_statements(unit->plans.items[k]->body, &all);
        VEC_EACH (statement, all)
            has_changed |= (*statement)->kind == IR_LAUNCH && find_margin(*statement);
        arena_release_passing();
    }
    if (has_changed)
        ir_find_usage(unit);
    ir_change_loops(unit, write_out_updates);
}
