// Weighs a team against one thread for each iteration. A team is used where the directives ask for
// it, or where it lets neighbouring threads read neighbouring elements. The runtime then chooses
// its size, which may still be 1.
#include "ir/passes/mapping/teams.h"

#include "base/arena.h"

enum { ENOUGH_LEVELS = 3 };

typedef struct {
    const IrFunction *kernel;
    const IrEffects *effects; // of an iteration
    GHashTable *tasks;
    IrExpr *trips;
    bool is_asked_for;    // by `vector` or `worker`, on a loop or a routine
    bool is_offered;      // by a plain `loop`
    bool has_serial_loop; // in which all lanes but one would idle
    int lead;             // the accesses that lanes coalesce, less those that iterations do
} Tally;

// The expression in the kernel's parameters, if the launcher can evaluate it without fail.
static IrExpr *for_launcher(const Tally *tally, IrExpr *expr)
{
    const IrVariable *variable = ir_plain_variable(expr);
    if (expr->kind == IR_LOWER || expr->kind == IR_EXTENT)
        return for_launcher(tally, (IrExpr *)ir_declared_bound(ir_operand(expr, 0)->variable,
                                                               expr->kind, (int)expr->integer));
    if (variable)
        return variable->storage == IR_INPUT && !variable->by_reference &&
                       !variable->source.exporter && !variable->reduction
                   ? expr
                   : NULL;
    bool divides = expr->op == IR_OP_DIVIDE || expr->op == IR_OP_REMAINDER;
    if (!ir_is_integer(expr->type) || (divides && !ir_constant(ir_operand(expr, 1), NULL)) ||
        (expr->kind != IR_INTEGER_LITERAL && (expr->kind < IR_CAST || expr->kind > IR_BINARY)))
        return NULL;
    IrExpr *copy = ir_copy_node(expr);
    VEC_EACH (operand, copy->operands)
        if (!(*operand = for_launcher(tally, *operand)))
            return NULL;
    return copy;
}

static void tally_nest(Tally *tally, const IrNest *nest)
{
    IrExpr *trips = ir_integer(long_type(), 1);
    VEC_EACH (level, nest->levels) {
        const IrClaims *claims = ir_claims(*level);
        tally->is_asked_for |= claims->asks_vector || claims->asks_worker;
        tally->is_offered |= claims->has_directive;
        IrExpr *count =
            for_launcher(tally, trip_count((*level)->first, (*level)->last, (*level)->step));
        trips = trips && count ? times(trips, ir_cast(long_type(), count)) : NULL;
    }
    tally->trips = tally->trips ? tally->trips : trips;
    const IrVariable *inner = VEC_LAST(nest->levels)->variable;
    const bool start_differs = !ir_is_invariant(tally->effects, VEC_LAST(nest->levels)->first);
    VEC_EACH (each, nest->effects->all) {
        const IrAccess *access = *each;
        if (!access->path || g_hash_table_contains(tally->effects->declared, access->root))
            continue;
        const IrLocality along_lanes = ir_locality(tally->effects, access, inner);
        bool differs = start_differs; // between iterations that run side by side
        VEC_EACH (mapped, tally->kernel->mapped) {
            IrLocality own = ir_locality(tally->effects, access, mapped->variable);
            differs |= own.near || own.far;
        }
        if (along_lanes.near)
            tally->lead += differs;
        else if (along_lanes.far)
            tally->lead -=
                ir_locality(tally->effects, access, tally->kernel->mapped.items[0].variable).near;
    }
}

static void tally_list(Tally *tally, IrStmtList list, bool is_shared)
{
    VEC_EACH (statement, list) {
        const IrTask *task = is_shared ? g_hash_table_lookup(tally->tasks, *statement) : NULL;
        if (task && task->share == SHARE_LOOP) {
            tally_nest(tally, &task->nest);
            continue;
        }
        const bool is_followed = task && task->share == SHARE_CONTROL;
        tally->is_asked_for |= task && task->share == SHARE_CALL;
        tally->lead += task && task->share == SHARE_CALL;
        tally->has_serial_loop |= !is_followed && ir_is_loop(*statement) &&
                                  !ir_has_few_trips((IrStmtList){statement, 1, 0}, IR_FEW_TRIPS);
        tally_list(tally, (*statement)->body, is_followed);
        tally_list(tally, (*statement)->otherwise, is_followed);
    }
}

static bool may_have_work(const IrFunction *kernel)
{
    VEC_EACH (expr, kernel->facts->expressions)
        if ((*expr)->kind >= IR_THREAD_INDEX)
            return false;
    bool found = false;
    VEC_EACH (statement, kernel->facts->statements)
        found |= (*statement)->kind == IR_DO;
    VEC_EACH (callee, kernel->facts->reachable)
        found |= (*callee)->has_vector_loops;
    return found &&
           !(kernel->facts->effects & (IR_EFFECT_BARRIER | IR_EFFECT_WARP | IR_EFFECT_LOCK));
}

static bool form_team(IrFunction *kernel, GHashTable *routines)
{
    ir_find_own_liveness(kernel);
    IrTeamPlanner planner = {
        kernel, {.kind = kernel->region->kind}, arena_table_passing(), .routines = routines};
    VEC_EACH (use, kernel->facts->reductions)
        VEC_PUSH(planner.setting.reductions, *use);
    if (!ir_plan_shares(&planner, kernel->body))
        return false;
    IrEffects *effects = ir_effects(kernel->body);
    VEC_EACH (mapped, kernel->mapped)
        g_hash_table_add(effects->declared, mapped->variable);
    Tally tally = {kernel, effects, .tasks = planner.tasks};
    tally_list(&tally, kernel->body, true);
    bool has_arrays = false;
    VEC_EACH (variable, kernel->facts->variables)
        has_arrays |= (*variable)->rank && (*variable)->storage == IR_LOCAL && !(*variable)->base &&
                      !ir_is_replicated(*variable);
    // Without directives for the inner loops, arrays are better placed for one thread.
    const bool gains = has_arrays
                           ? tally.lead > 0 && kernel->region->kind > IR_REGION_LOOP
                           : tally.lead > 0 || (tally.is_offered && kernel->mapped.count == 1);
    if (!tally.is_asked_for &&
        (tally.has_serial_loop || kernel->mapped.count >= ENOUGH_LEVELS || !gains))
        return false;
    if (planner.failure) {
        info_at(planner.culprit->at, "the loops beside this statement run in order: %s",
                planner.failure);
        return false;
    }
    int64_t hint = kernel->region->vector_length; // programs choose it to suit their vector loops
    *(ir_mapping_of(kernel)->team = NEW(IrTeam)) =
        (IrTeam){ir_share_statements(kernel, planner.tasks), tally.lead > 0,
                 tally.trips ? tally.trips : number(hint ? hint : -1)};
    const IrFunction original = *kernel;
    kernel->mapped = (__typeof__(kernel->mapped)){0};
    VEC_PUSH(kernel->mapped,
             (IrMappedLoop){ir_variable("lane", kernel->at, IR_LOCAL, int_type()), 1});
    VEC_EACH (mapped, original.mapped)
        VEC_PUSH(kernel->mapped, *mapped);
    info_at(kernel->at, "a team of threads shares each iteration");
    return true;
}

void ir_form_teams(IrUnit *unit)
{
    GHashTable *routines = arena_table();
    bool has_changed = false;
    VEC_EACH (function, unit->functions) {
        if ((*function)->allows_teams && may_have_work(*function))
            has_changed |= form_team(*function, routines);
        arena_release_passing();
    }
    if (has_changed)
        ir_find_usage(unit);
}
