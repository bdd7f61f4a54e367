// Decides how the lanes of a team would share each statement.
#include "ir/passes/mapping/teams.h"

#include "base/arena.h"
#include "base/text.h"

enum { MOST_LEVELS = 14 };

bool ir_is_replicated(const IrVariable *variable)
{
    if (!variable || variable->by_reference || variable->storage == IR_INPUT)
        return false;
    int64_t size = variable->rank ? ir_constant_size(variable) : 0;
    return ir_is_scalar(variable) || variable->initial ||
           (variable->is_temporary && size >= 0 && size <= IR_FEW_TRIPS);
}

static void fail_if(IrTeamPlanner *planner, bool condition, const IrStmt *statement,
                    const char *failure)
{
    if (!condition || planner->failure)
        return;
    planner->failure = failure;
    planner->culprit = statement;
}

static bool is_lanes_own(const IrEffects *effects, const IrAccess *access)
{
    return access->root && !access->is_indirect &&
           (g_hash_table_contains(effects->declared, access->root) ||
            ir_is_replicated(access->root));
}

bool ir_lanes_can_repeat(const IrEffects *effects)
{
    VEC_EACH (access, effects->all)
        if ((*access)->flow.how & IR_WRITES && !is_lanes_own(effects, *access))
            return false;
    return !(effects->kinds & ~(unsigned)IR_EFFECT_WIDE_ACTUAL);
}

static IrTask task_for_leaf(IrTeamPlanner *planner, IrStmt *statement, const IrEffects *effects)
{
    if (ir_lanes_can_repeat(effects))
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

bool ir_is_tracker(const IrVariable *variable)
{
    return variable && variable->type->kind == IR_NAMED &&
           text_equal(variable->type->name, IR_TRACKER);
}

// Whether a scalar that the nest perhaps carries is the nest's alone, and either is checked or
// OpenACC lets each thread keep its own.
static bool may_be_lanes_own(const IrTeamPlanner *planner, const IrNest *nest,
                             const IrVariable *variable)
{
    const IrEffects *whole = ir_effects(planner->function->body);
    const IrAccessGroup *all = ir_accesses_to(whole, variable);
    int outside = all->all.count - ir_accesses_to(nest->effects, variable)->all.count;
    VEC_EACH (access, all->all)
        outside -= (*access)->context->statement->kind == IR_DECLARE &&
                   (*access)->context->statement->variable == variable;
    return !outside && ir_claims(nest->levels.items[0])->order == IR_ORDER_INDEPENDENT &&
           variable->storage == IR_LOCAL &&
           (variable->tracker || planner->setting.kind == IR_REGION_PARALLEL);
}

// NULL if the lanes can divide the nest's iterations.
static const char *obstacle_to_dividing(const IrTeamPlanner *planner, const IrNest *nest)
{
    if (!nest->levels.count)
        return nest->facts->obstacle;
    VEC_EACH (sharing, nest->facts->scalars)
        if (((sharing->is_result || sharing->is_checked) &&
             !may_be_lanes_own(planner, nest, sharing->variable)) ||
            (sharing->role == IR_ROLE_SHARED) ||
            (sharing->variable->reduction && sharing->role != IR_ROLE_REDUCED))
            return text_format("the last value of '%s' is needed", sharing->variable->name);
    VEC_EACH (group, nest->effects->groups) {
        const IrVariable *root = (*group)->root;
        if ((*group)->written && root && !g_hash_table_contains(nest->effects->declared, root) &&
            !ir_sharing_of(nest->facts, root) && !ir_is_tracker(root) &&
            (ir_is_replicated(root) || (ir_is_scalar(root) && root->storage == IR_PARAMETER)))
            return text_format("the last value of '%s' is needed", root->name);
    }
    const IrStmt *loop = nest->levels.items[0];
    return ir_is_live_after(loop, loop->variable) ? "the last value of its index is needed" : NULL;
}

static bool has_marked_loop(IrStmtList list)
{
    VEC_EACH (statement, list)
        if (ir_claims(*statement)->asks_vector || has_marked_loop((*statement)->body) ||
            has_marked_loop((*statement)->otherwise))
            return true;
    return false;
}

// Whether the loop goes through data that all iterations read alike, which the cache then holds.
static bool reads_common_data(const IrFunction *function, const IrNest *nest)
{
    bool reads = false;
    VEC_EACH (access, nest->effects->all) {
        if (!ir_follows(nest->effects, *access, nest->levels.items[0]->variable))
            continue;
        reads = true;
        VEC_EACH (level, function->mapped)
            if (ir_follows(nest->effects, *access, level->variable))
                return false;
    }
    return reads && function->mapped.count;
}

// A search through a table that all iterations have in common is left to each, unless it is marked.
static IrExitSearch *exit_search(const IrTeamPlanner *planner, IrStmt *loop, const IrNest *nest)
{
    if (!nest->facts->exit || planner->may_divide_outer)
        return NULL;
    bool has_own_line = ir_claims(loop)->asks_vector;
    VEC_EACH (access, nest->effects->all)
        has_own_line |=
            !((*access)->flow.how & IR_WRITES) && ir_is_to_array(nest->effects, *access) &&
            ir_follows(nest->effects, *access, loop->variable) &&
            (!planner->function->mapped.count ||
             ir_differs(planner->function, ir_iteration_effects(planner->function), *access));
    return has_own_line ? ir_find_exit_search(planner->function, loop) : NULL;
}

// Of a loop and the loops in it, the one that is marked, or that runs along columns, is divided.
static bool plan_construct(IrTeamPlanner *planner, IrStmt *construct, IrTask *task)
{
    const IrStmtList alone = {&construct, 1, 0};
    bool is_divisible = false, is_marked = false;
    IrExitSearch *search = NULL;
    if (construct->kind == IR_DO) {
        task->nest = ir_find_nest(construct, planner->setting, MOST_LEVELS, NULL);
        const char *obstacle = obstacle_to_dividing(planner, &task->nest);
        search = exit_search(planner, construct, &task->nest);
        if (obstacle && !search && ir_claims(construct)->asks_vector)
            warning_at(construct->at, "the loop runs in order: %s", obstacle);
        is_divisible = !obstacle && !ir_has_few_trips(task->nest.levels, IR_FEW_TRIPS);
        VEC_EACH (level, task->nest.levels)
            is_marked |= ir_claims(*level)->asks_vector;
    }
    IrStmt head = *construct;
    head.body = head.otherwise = (IrStmtList){0};
    const bool is_uniform =
        ir_lanes_can_repeat(ir_effects((IrStmtList){(IrStmt *[]){&head}, 1, 0}));
    task->share = SHARE_LOOP;
    if (is_divisible && is_uniform &&
        (is_marked || ir_runs_along_columns(VEC_LAST(task->nest.levels)) ||
         ir_weight(VEC_LAST(task->nest.levels)->body) < IR_UNBOUNDED ||
         (!has_marked_loop(construct->body) && reads_common_data(planner->function, &task->nest))))
        return true;
    const IrTeamPlanner before = *planner;
    planner->may_divide_outer |= is_divisible && is_uniform;
    bool has_work = ir_plan_shares(planner, construct->body);
    has_work |= ir_plan_shares(planner, construct->otherwise);
    planner->may_divide_outer = before.may_divide_outer;
    const IrEffects *effects = has_work ? NULL : ir_effects(alone);
    if (has_work || (effects->escapes.count && !ir_lanes_can_repeat(effects))) {
        fail_if(planner, !is_uniform, construct, "it calls a function with effects");
        task->share = SHARE_CONTROL;
        task->search = search;
        return has_work || search;
    }
    *planner = before;
    if (is_divisible && is_uniform)
        return true;
    *task = task_for_leaf(planner, construct, effects);
    task->search = search;
    return search;
}

bool ir_plan_shares(IrTeamPlanner *planner, IrStmtList list)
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
        if (ir_plan_team_call(planner, *each, effects, task))
            has_work = true;
        else
            *task = task_for_leaf(planner, *each, effects);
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
