// Decides how the lanes of a team would share each statement, and weighs that against one thread
// for each iteration. A team is used where the directives ask for it, or where it lets neighbouring
// threads read neighbouring elements. The runtime then chooses its size, which may still be 1.
#include "ir/passes/mapping/teams.h"

#include "base/arena.h"
#include "base/text.h"

enum { FEW_ITERATIONS = 11, ENOUGH_LEVELS = 3, MOST_LEVELS = 14 };

typedef struct {
    IrFunction *function;
    IrLoopSetting setting;
    GHashTable *tasks;    // by statement
    GHashTable *routines; // for each procedure, the IrTask of a call; NULL if one lane runs it
    const char *failure;  // why there can be no team
    const IrStmt *culprit;
} Planner;

bool ir_is_replicated(const IrVariable *variable)
{
    if (!variable || variable->by_reference || variable->storage == IR_INPUT)
        return false;
    int64_t size = variable->rank ? ir_constant_size(variable) : 0;
    return ir_is_scalar(variable) || variable->initial ||
           (variable->is_temporary && size >= 0 && size <= FEW_ITERATIONS);
}

static void fail_if(Planner *planner, bool condition, const IrStmt *statement, const char *failure)
{
    if (!condition || planner->failure)
        return;
    planner->failure = failure;
    planner->culprit = statement;
}

// ---- Planning ----

static bool is_lanes_own(const IrEffects *effects, const IrAccess *access)
{
    return access->root && !access->is_indirect &&
           (g_hash_table_contains(effects->declared, access->root) ||
            ir_is_replicated(access->root));
}

static bool can_repeat(const IrEffects *effects)
{
    VEC_EACH (access, effects->all)
        if ((*access)->flow.how & IR_WRITES && !is_lanes_own(effects, *access))
            return false;
    return !(effects->kinds & ~(unsigned)IR_EFFECT_WIDE_ACTUAL);
}

static IrTask task_for_leaf(Planner *planner, IrStmt *statement, const IrEffects *effects)
{
    if (can_repeat(effects))
        return (IrTask){.share = SHARE_REPEATED};
    IrTask task = {.share = SHARE_FIRST_LANE};
    IrVariable *declared = statement->kind == IR_DECLARE ? statement->variable : NULL;
    fail_if(planner, declared && !ir_is_replicated(declared), statement, "its bounds have effects");
    VEC_EACH (group, effects->groups) {
        IrVariable *variable = (*group)->root;
        // A procedure's scalar dummy may be its caller's replicated scalar.
        if (!variable || !(*group)->written ||
            (!ir_is_replicated(variable) &&
             !(ir_is_scalar(variable) && variable->storage == IR_PARAMETER)) ||
            (variable != declared && g_hash_table_contains(effects->declared, variable)))
            continue;
        fail_if(planner, variable->rank, statement, "it sets a temporary array");
        if (variable == declared || ir_is_live_after(statement, variable))
            VEC_PUSH(task.results, variable);
    }
    return task;
}

// NULL if the lanes can divide the nest's iterations.
static const char *obstacle_to_dividing(const IrNest *nest)
{
    if (!nest->levels.count)
        return nest->facts->obstacle;
    VEC_EACH (sharing, nest->facts->scalars)
        if (sharing->is_result || sharing->is_checked || (sharing->role == IR_ROLE_SHARED) ||
            (sharing->variable->reduction && sharing->role != IR_ROLE_REDUCED))
            return text_format("the last value of '%s' is needed", sharing->variable->name);
    VEC_EACH (group, nest->effects->groups) {
        const IrVariable *root = (*group)->root;
        if ((*group)->written && root && !g_hash_table_contains(nest->effects->declared, root) &&
            !ir_sharing_of(nest->facts, root) &&
            (ir_is_replicated(root) || (ir_is_scalar(root) && root->storage == IR_PARAMETER)))
            return text_format("the last value of '%s' is needed", root->name);
    }
    const IrStmt *loop = nest->levels.items[0];
    return ir_is_live_after(loop, loop->variable) ? "the last value of its index is needed" : NULL;
}

static bool plan_list(Planner *planner, IrStmtList list);

// The routine takes all but its scalars for memory that its lanes share.
static const IrTask *team_call(Planner *planner, const IrStmt *statement, const IrEffects *effects)
{
    const IrExpr *call = statement->kind == IR_EVALUATE ? statement->value : NULL;
    IrFunction *callee = call && call->kind == IR_CALL ? call->function : NULL;
    if (!callee || !callee->has_vector_loops || callee->facts->is_recursive)
        return NULL;
    VEC_EACH (each, effects->all) {
        const IrAccess *access = *each;
        bool is_by_reference = access->place && !access->is_indirect && !access->root->rank &&
                               !(access->flow.how & IR_IN_PART);
        if (access->flow.how & IR_WRITES && access->root &&
            (!(access->flow.how & IR_IN_CALLEE) || access->root->reduction ||
             (ir_is_replicated(access->root) && !is_by_reference)))
            return NULL;
    }
    VEC_EACH (actual, call->operands)
        if (!can_repeat(ir_effects(
                (IrStmtList){(IrStmt *[]){&(IrStmt){IR_EVALUATE, .value = *actual}}, 1, 0})) &&
            (*actual)->type->kind != IR_POINTER)
            return NULL;
    if (g_hash_table_contains(planner->routines, callee))
        return g_hash_table_lookup(planner->routines, callee);
    ir_find_own_liveness(callee);
    Planner inside = {ir_copy_procedure(callee),
                      {.kind = planner->setting.kind},
                      arena_table_passing(),
                      .routines = planner->routines};
    IrTask *task = NULL;
    if (plan_list(&inside, inside.function->body) && !inside.failure) {
        task = NEW(IrTask);
        *task = (IrTask){SHARE_CALL, .callee = inside.function,
                         .width = ir_share_statements(inside.function, inside.tasks)};
    }
    if (inside.failure)
        info_at(inside.culprit->at, "the loops beside this statement run in order: %s",
                inside.failure);
    g_hash_table_insert(planner->routines, callee, task);
    return task;
}

// Of a loop and the loops in it, the one that is marked, or that runs along columns, is divided.
static bool plan_construct(Planner *planner, IrStmt *construct, IrTask *task)
{
    const IrStmtList alone = {&construct, 1, 0};
    bool is_divisible = false, is_marked = false;
    if (construct->kind == IR_DO) {
        task->nest = ir_find_nest(construct, planner->setting, MOST_LEVELS, NULL);
        const char *obstacle = obstacle_to_dividing(&task->nest);
        if (obstacle && ir_claims(construct)->asks_vector)
            warning_at(construct->at, "the loop runs in order: %s", obstacle);
        is_divisible = !obstacle && !ir_has_few_trips(task->nest.levels, FEW_ITERATIONS);
        VEC_EACH (level, task->nest.levels)
            is_marked |= ir_claims(*level)->asks_vector;
    }
    IrStmt head = *construct;
    head.body = head.otherwise = (IrStmtList){0};
    const bool is_uniform = can_repeat(ir_effects((IrStmtList){(IrStmt *[]){&head}, 1, 0}));
    task->share = SHARE_LOOP;
    if (is_divisible && is_uniform &&
        (is_marked || ir_runs_along_columns(VEC_LAST(task->nest.levels))))
        return true;
    const Planner before = *planner;
    bool has_work = plan_list(planner, construct->body);
    has_work |= plan_list(planner, construct->otherwise);
    const IrEffects *effects = has_work ? NULL : ir_effects(alone);
    if (has_work || (effects->escapes.count && !can_repeat(effects))) {
        fail_if(planner, !is_uniform, construct, "it calls a function with effects");
        task->share = SHARE_CONTROL;
        return has_work;
    }
    *planner = before;
    if (is_divisible && is_uniform)
        return true;
    *task = task_for_leaf(planner, construct, effects);
    return false;
}

// Returns whether the lanes divide any of the work.
static bool plan_list(Planner *planner, IrStmtList list)
{
    bool has_work = false;
    VEC_EACH (each, list) {
        IrTask *task = arena_alloc_passing(sizeof(IrTask));
        g_hash_table_insert(planner->tasks, *each, task);
        if ((*each)->body.count || (*each)->otherwise.count) {
            has_work |= plan_construct(planner, *each, task);
            continue;
        }
        const IrEffects *effects = ir_effects((IrStmtList){each, 1, 0});
        const IrTask *call = team_call(planner, *each, effects);
        *task = call ? *call : task_for_leaf(planner, *each, effects);
        has_work |= call != NULL;
        // A variable that is changed under another name could not be kept alike in all lanes.
        VEC_EACH (access, effects->all)
            fail_if(planner,
                    (*access)->flow.how & IR_ESCAPES && !(*access)->is_indirect &&
                        ir_is_replicated((*access)->root),
                    *each, "it keeps the address of a private scalar");
        fail_if(planner, effects->kinds & IR_EFFECT_HEAP, *each, "it allocates");
    }
    return has_work;
}

// ---- Whether it pays ----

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
                                  !ir_has_few_trips((IrStmtList){statement, 1, 0}, FEW_ITERATIONS);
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
    Planner planner = {
        kernel, {.kind = kernel->region->kind}, arena_table_passing(), .routines = routines};
    VEC_EACH (use, kernel->facts->reductions)
        VEC_PUSH(planner.setting.reductions, *use);
    if (!plan_list(&planner, kernel->body))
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
