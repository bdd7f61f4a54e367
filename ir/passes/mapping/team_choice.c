// Weighs a team against one thread for each iteration. A team is used where the directives ask for
// it, where it lets neighbouring threads read neighbouring elements, and where the iterations may
// be too few for the card. The runtime then chooses its size, which may still be 1.
#include "ir/passes/mapping/teams.h"

#include "base/arena.h"
#include "base/text.h"

enum {
    ENOUGH_LEVELS = 3,
    LARGE_NODES = 2000,
    TEAMS_BLOCK = 128, // the threads of a block of teams that lie within warps
    RESIDENT_BLOCKS = 4,
};

typedef struct {
    const IrFunction *kernel;
    const IrEffects *effects; // of an iteration
    GHashTable *tasks;
    IrExpr *trips, *all_trips;
    IrExpr *searched_trips; // of the first loop whose exit the lanes look for
    IrTask *divided;        // the last of the loops and calls that the lanes divide
    int divided_count;
    bool is_asked_for;    // by `vector` or `worker`, on a loop or a routine
    bool is_offered;      // by a plain `loop`
    bool has_serial_loop; // in which all lanes but one would idle
    int lead;             // the accesses that lanes coalesce, less those that iterations do
} Tally;

static IrExpr *at_middle(IrRewriter *rewriter, IrExpr *expr)
{
    const IrFunction *kernel = rewriter->context;
    for (int level = 0; level < kernel->mapped.count; level++)
        if (ir_plain_variable(expr) == kernel->mapped.items[level].variable)
            return ir_cast(expr->type,
                           ir_library_call(IR_MIDDLE_INDEX, long_type(), IR_LIST(number(level))));
    return NULL;
}

// Returns the trips of the loops together, if the launcher can tell.
static IrExpr *tally_loops(Tally *tally, IrStmtList loops)
{
    IrExpr *trips = ir_integer(long_type(), 1);
    VEC_EACH (level, loops) {
        const IrClaims *claims = ir_claims(*level);
        tally->is_asked_for |= claims->asks_vector || claims->asks_worker;
        tally->is_offered |= claims->has_directive;
        IrExpr *count = ir_for_launcher(
            ir_rewritten(&(IrRewriter){.replace = at_middle, .context = (void *)tally->kernel},
                         trip_count((*level)->first, (*level)->last, (*level)->step)));
        trips = trips && count ? times(trips, ir_cast(long_type(), at_least_zero(count))) : NULL;
    }
    return trips;
}

static void tally_nest(Tally *tally, const IrNest *nest)
{
    IrExpr *trips = tally_loops(tally, nest->levels);
    tally->trips = tally->trips ? tally->trips : trips;
    const IrVariable *inner = VEC_LAST(nest->levels)->variable;
    const bool start_differs = !ir_is_invariant(tally->effects, VEC_LAST(nest->levels)->first);
    VEC_EACH (each, nest->effects->all) {
        const IrAccess *access = *each;
        if (!ir_is_to_array(tally->effects, access))
            continue;
        const IrLocality along_lanes = ir_locality(tally->effects, access, inner);
        const bool differs = ir_differs(tally->kernel, tally->effects, access);
        const IrLocality along_iterations =
            ir_locality(tally->effects, access, tally->kernel->mapped.items[0].variable);
        if (along_lanes.near)
            tally->lead += (differs || start_differs) && !along_iterations.near;
        else if (along_lanes.far)
            tally->lead -= along_iterations.near;
        // The rows of a sparse matrix share out a vector between them.
        const IrExpr *element = access->path->part;
        IrVariable *vector =
            element->kind == IR_ELEMENT ? ir_plain_variable(ir_operand(element, 0)) : NULL;
        if (start_differs && !differs && !tally->all_trips && vector && vector->rank == 1 &&
            ir_plain_variable(ir_operand(element, 1)) == inner &&
            !ir_for_launcher(VEC_LAST(nest->levels)->last))
            tally->all_trips = ir_for_launcher(vector->dimensions[0].extent);
    }
}

// Where in an iteration a statement stands.
typedef enum { OUTSIDE_SWEEPS, IN_SWEEP, IN_BRANCH_OF_SWEEP } Position;

static Position position_within(const IrStmt *statement, Position own)
{
    if (own == OUTSIDE_SWEEPS)
        return ir_is_loop(statement) ? IN_SWEEP : own;
    return statement->kind == IR_IF ? IN_BRANCH_OF_SWEEP : own;
}

// A loop that some trips of a sweep make over a table, as for a polynomial, would not repay the
// barriers that all its trips would get.
static bool is_aside(const Tally *tally, const IrNest *nest, Position position)
{
    if (position != IN_BRANCH_OF_SWEEP || ir_claims(nest->levels.items[0])->has_directive)
        return false;
    VEC_EACH (access, nest->effects->all)
        if (ir_is_to_array(tally->effects, *access) &&
            ir_follows(nest->effects, *access, VEC_LAST(nest->levels)->variable) &&
            ir_differs(tally->kernel, tally->effects, *access))
            return false;
    return true;
}

static void tally_list(Tally *tally, IrStmtList list, bool is_shared, Position position)
{
    VEC_EACH (statement, list) {
        IrTask *task = is_shared ? g_hash_table_lookup(tally->tasks, *statement) : NULL;
        if (task && task->share >= SHARE_LOOP) {
            tally->divided = task;
            tally->divided_count++;
        }
        if (task && task->share == SHARE_LOOP) {
            if (!is_aside(tally, &task->nest, position))
                tally_nest(tally, &task->nest);
            continue;
        }
        // A search may end at once, so it is no reason for lanes where iterations fill the card.
        IrExpr *searched =
            task && task->search ? tally_loops(tally, (IrStmtList){statement, 1, 0}) : NULL;
        tally->searched_trips = tally->searched_trips ? tally->searched_trips : searched;
        const bool is_followed = task && task->share == SHARE_CONTROL;
        tally->is_asked_for |= task && task->share == SHARE_CALL;
        tally->lead += task && task->share == SHARE_CALL;
        tally->has_serial_loop |= !is_followed && !(task && task->search) &&
                                  ir_is_loop(*statement) &&
                                  !ir_has_few_trips((IrStmtList){statement, 1, 0}, IR_FEW_TRIPS);
        const Position inner = position_within(*statement, position);
        tally_list(tally, (*statement)->body, is_followed, inner);
        if ((*statement)->kind == IR_IF && !text_equal((*statement)->value->text, IR_USUALLY))
            tally_list(tally, (*statement)->otherwise, is_followed, inner);
    }
}

// ---- Parts ----

static bool are_repeated(const Tally *tally, IrStmtList list)
{
    VEC_EACH (statement, list) {
        const IrTask *task = g_hash_table_lookup(tally->tasks, *statement);
        if (task->share != SHARE_REPEATED || (*statement)->kind == IR_LABEL)
            return false;
    }
    return true;
}

// Whether all that every part would run, on the way to the divided loop or past it, can be
// repeated.
// `*may_skip` is set if there is a way past it.
static bool leads_to_loop(const Tally *tally, IrStmtList list, bool *may_skip)
{
    int k = 0;
    while (k < list.count && are_repeated(tally, (IrStmtList){&list.items[k], 1, 0}))
        k++;
    if (k == list.count)
        return false;
    const IrStmt *statement = list.items[k];
    const IrTask *task = g_hash_table_lookup(tally->tasks, statement);
    const IrStmtList rest = {&list.items[k + 1], list.count - k - 1, 0};
    if (task->share != SHARE_CONTROL)
        return task->share == SHARE_LOOP;
    *may_skip |= statement->kind == IR_IF;
    return (statement->kind == IR_BLOCK || statement->kind == IR_IF) &&
           leads_to_loop(tally, statement->body, may_skip) &&
           are_repeated(tally, statement->otherwise) && (!*may_skip || are_repeated(tally, rest));
}

// A team's parts do not wait for one another. Each runs up to the one divided loop and does its
// share of that, and the last to finish runs the rest.
static bool can_have_parts(const Tally *tally)
{
    VEC_EACH (statement, tally->kernel->facts->statements)
        if ((*statement)->kind == IR_GOTO)
            return false;
    if (tally->divided_count != 1 || !tally->trips ||
        !leads_to_loop(tally, tally->kernel->body, &(bool){false}))
        return false;
    const IrNest *nest = &tally->divided->nest;
    VEC_EACH (group, nest->effects->groups)
        if (ir_is_tracker((*group)->root))
            return false;
    VEC_EACH (access, tally->effects->all) {
        const IrVariable *root = (*access)->root;
        const bool is_own =
            root && !(*access)->is_indirect && (ir_is_replicated(root) || root->reduction);
        if (!ir_lies_within(*access, nest->levels.items[0]) && !is_own &&
            ir_may_change(nest->effects, *access))
            return false;
    }
    return true;
}

// ---- The choice ----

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

// A large kernel would take all the registers that it can, and leave too few teams to hide the
// latency of their arrays in the pool. Its callees in other files may need more than any bound.
static void bound_registers(IrFunction *kernel)
{
    int nodes = kernel->facts->expressions.count;
    VEC_EACH (callee, kernel->facts->reachable)
        nodes += (*callee)->facts->expressions.count;
    if (nodes < LARGE_NODES || kernel->facts->effects & (IR_EFFECT_EXTERNAL | IR_EFFECT_RECURSION))
        return;
    kernel->max_threads = TEAMS_BLOCK;
    kernel->min_blocks = RESIDENT_BLOCKS;
}

static bool form_team(IrFunction *kernel, const IrUnit *unit, GHashTable *routines)
{
    ir_find_own_liveness(kernel);
    IrTeamPlanner planner = {
        kernel, {.kind = kernel->region->kind}, arena_table_passing(), .routines = routines};
    VEC_EACH (use, kernel->facts->reductions)
        VEC_PUSH(planner.setting.reductions, *use);
    planner.setting.privates = arena_table_passing();
    VEC_EACH (variable, kernel->facts->variables)
        if (ir_is_tracker(*variable))
            g_hash_table_add(planner.setting.privates, *variable);
    if (!ir_plan_shares(&planner, kernel->body))
        return false;
    Tally tally = {kernel, ir_iteration_effects(kernel), .tasks = planner.tasks};
    tally_list(&tally, kernel->body, true, OUTSIDE_SWEEPS);
    tally.trips = tally.divided ? tally.trips : tally.searched_trips;
    bool has_arrays = false;
    VEC_EACH (variable, kernel->facts->variables)
        has_arrays |= (*variable)->rank && (*variable)->storage == IR_LOCAL && !(*variable)->base &&
                      !ir_is_replicated(*variable);
    // Without directives for the inner loops, arrays are better placed for one thread.
    const bool may_be_few = kernel->mapped.count < ENOUGH_LEVELS;
    const bool gains = has_arrays
                           ? tally.lead > 0 && may_be_few && kernel->region->kind > IR_REGION_LOOP
                           : tally.lead > 0 || (may_be_few && (tally.trips || tally.is_offered));
    const bool is_unrolled = tally.lead <= 0 && ir_weight(kernel->body) < IR_UNBOUNDED;
    if (!tally.is_asked_for && (tally.has_serial_loop || !gains || is_unrolled))
        return false;
    if (planner.failure) {
        info_at(planner.culprit->at, "the loops beside this statement run in order: %s",
                planner.failure);
        return false;
    }
    if (!ir_has_threads(unit))
        return false;
    IrMapping *mapping = ir_mapping_of(kernel);
    IrTeam *team = mapping->team = NEW(IrTeam);
    team->coalesces = tally.lead > 0;
    if (!has_arrays && can_have_parts(&tally))
        team->has_parts = tally.divided->is_spread = true;
    for (int k = 0; team->has_parts && k < tally.divided->nest.facts->scalars.count; k++)
        team->totals += tally.divided->nest.facts->scalars.items[k].role == IR_ROLE_REDUCED;
    team->width = ir_share_statements(&planner);
    if (team->width != IR_TEAM_ANY_WIDTH && !mapping->across)
        bound_registers(kernel);
    const int64_t hint = kernel->region->vector_length; // programs choose it to suit their loops
    mapping->order = IR_IN_TEAMS;
    mapping->all_trips = tally.all_trips;
    mapping->trips = tally.trips || tally.all_trips || !hint ? tally.trips : number(hint);
    info_at(kernel->at, "a team of threads shares each iteration%s%s",
            team->coalesces ? "" : " if there are few",
            team->has_parts ? ", and may span several blocks" : "");
    return true;
}

void ir_form_teams(IrUnit *unit)
{
    GHashTable *routines = arena_table();
    bool has_changed = ir_has_threads(unit) && ir_prepare_team_routines(unit);
    VEC_EACH (function, unit->functions) {
        if ((*function)->allows_teams && may_have_work(*function))
            has_changed |= form_team(*function, unit, routines);
        arena_release_passing();
    }
    if (has_changed)
        ir_find_usage(unit);
}
