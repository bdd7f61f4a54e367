// A launch over one index, such as the columns of a model, seldom fills the card, and programs
// often mark the loops round or in it `seq` only because they had no use for more threads. This
// pass forgets that mark where it proves that no trip reaches another, so no result can change. The
// loop then becomes a level of the launch, or is left for a team to divide.
#include "ir/passes/regions/regions.h"

#include "base/arena.h"

enum { FEW_TRIPS = 8, MOST_LEVELS = 3 };

static bool has_separate_trips(const IrStmt *loop, IrLoopSetting setting)
{
    const IrEffects *effects = ir_loop_effects(loop);
    const IrLoopFacts *facts = ir_analyse_loop(loop, effects, setting);
    VEC_EACH (sharing, facts->scalars)
        if (sharing->role != IR_ROLE_PRIVATE || sharing->is_result || sharing->is_checked)
            return false;
    return !facts->obstacle && !facts->accumulations.count &&
           !(effects->kinds & ~(unsigned)IR_EFFECT_WIDE_ACTUAL);
}

static bool relax_loop(IrStmt *loop, IrLoopSetting setting)
{
    IrClaims *given = loop->claims;
    if (ir_claims(loop)->order != IR_ORDER_SEQUENTIAL || !given->has_directive ||
        ir_has_few_trips((IrStmtList){&loop, 1, 0}, FEW_TRIPS))
        return false;
    *(loop->claims = NEW(IrClaims)) = (IrClaims){.reductions = given->reductions};
    if (has_separate_trips(loop, setting))
        return true;
    loop->claims = given;
    return false;
}

static void relax_launch(const IrRegion *region, IrLaunch *launch)
{
    IrStmtList inside = {0};
    ir_flatten_statements(launch->levels.items[0]->body, &inside);
    VEC_EACH (statement, inside)
        if (ir_claims(*statement)->asks_vector || ir_claims(*statement)->asks_worker)
            return;
    const IrLoopSetting setting = {launch->is_interchanged ? IR_REGION_SERIAL : region->kind,
                                   region->reductions, NULL, false};
    bool is_relaxed = false;
    VEC_EACH (statement, inside)
        is_relaxed |= relax_loop(*statement, setting);
    if (!is_relaxed || launch->facts->accumulations.count)
        return;
    const IrNest nest =
        ir_find_nest(launch->levels.items[0], setting, MOST_LEVELS, ir_host_has_bounds);
    if (nest.levels.count > 1 && ir_repeats_little(nest.levels))
        *launch = (IrLaunch){nest.levels, nest.facts, false};
}

void ir_relax_order(IrFunction *function)
{
    const IrRegion *region = function->region;
    IrStmtList all = {0};
    ir_flatten_statements(function->body, &all);
    VEC_EACH (statement, all)
        if ((*statement)->kind == IR_LAUNCH && (*statement)->launch->levels.count == 1 &&
            !region->most_levels)
            relax_launch(region, (*statement)->launch);
}
