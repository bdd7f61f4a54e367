// Lowers the launches of each compute region, and lists the host variables that it uses.
#include "base/arena.h"
#include "base/text.h"
#include "lower/fortran/acc/clauses.h"
#include "lower/fortran/acc/reach.h"
#include "lower/fortran/acc/steering.h"
#include "lower/fortran/acc/steps.h"
#include "parser/fortran/walk.h"

struct AccPlans {
    Teams teams;
    GHashTable *regions; // Stmt -> AccRegion
};

typedef struct {
    Stmt *directive;
    Accesses accesses;
    StepList steps;
    const Stmt *serial_parent; // of the statements of the serial step in hand
    ValueList shared;          // scalars whose new values outlast a parallel or serial region
} Planner;

static void add_private_arrays(const Planner *planner, const Step *step, LoopRequest *request)
{
    ValueList arrays = step->nest.privates, copied = {0};
    if (!step->nest.depth &&
        (planner->steps.count == 1 || !(acc_roles(planner->directive) & ACC_LOOP)))
        add_clause_variables(&arrays, planner->directive, CLAUSE_PRIVATE);
    add_clause_variables(&copied, planner->directive, CLAUSE_FIRST_PRIVATE);
    VEC_EACH (array, copied)
        if ((*array)->rank && step_writes(step, *array))
            VEC_PUSH(request->first_privates, *array);
    VEC_EACH (array, arrays)
        if (needs_own_storage(*array) && !((*array)->rank && list_has_value(copied, *array)))
            VEC_PUSH(request->privates, *array);
}

// A reduction or an atomic update keeps its result even where its loop runs in order.
static void share_results(Stmt *stmt, void *context)
{
    Planner *planner = context;
    Accesses accesses = {0};
    if (stmt->kind == STMT_ACC)
        add_clause_variables(&planner->shared, stmt, CLAUSE_REDUCTION);
    if (stmt->kind == STMT_DO || acc_roles(stmt) & ACC_ATOMIC)
        collect_accesses(&accesses, stmt);
    VEC_EACH (access, accesses.all)
        if (access->is_written && is_plain_scalar(access->variable) &&
            (stmt->kind == STMT_ACC || find_reduction(&accesses, access->variable)))
            VEC_PUSH(planner->shared, access->variable);
}

// The user asked for threads, so say even without -Minfo that something round the loop forbids
// them.
static void warn_if_confined(Stmt *stmt, void *context)
{
    const Planner *planner = context;
    const Value *call = stmt->kind == STMT_CALL ? stmt->info->call : NULL;
    if (call && call->symbol && is_vector_routine(call->symbol->definition))
        warning_at(stmt_location(stmt),
                   "the loops of '%s' run in order: the call is in no gang loop",
                   call->symbol->name);
    if (!(acc_roles(stmt) & ACC_LOOP) || find_clause(stmt, CLAUSE_SEQ) ||
        !(find_clause(stmt, CLAUSE_INDEPENDENT) || acc_roles(planner->directive) & ACC_PARALLEL))
        stmt_each_child(stmt, warn_if_confined, context);
    else if (planner->serial_parent != stmt->parent)
        warning_at(stmt_location(stmt),
                   "the loop runs in order: the host cannot run the construct that it lies in");
}

static void report_serial_step(Planner *planner, StmtList body)
{
    info_at(stmt_location(body.items[0]), "OpenACC statements run on one thread of the device");
    planner->serial_parent = body.items[0]->parent;
    VEC_EACH (stmt, body) {
        stmt_walk(*stmt, share_results, planner);
        if (!(acc_roles(planner->directive) & ACC_SERIAL))
            warn_if_confined(*stmt, planner);
    }
}

static LoopRequest request_for(Planner *planner, const Step *step)
{
    const Verdict *verdict = &step->nest.verdict;
    LoopRequest request = {.key = step->launch.body.items[0],
                           .body = step->launch.body,
                           .depth = step->nest.depth,
                           .privates = verdict->privates,
                           .shared_scalars = verdict->shared_scalars,
                           .takes_host_arrays = true};
    VEC_EACH (reduction, verdict->reductions) {
        VEC_PUSH(request.reductions, *reduction);
        VEC_PUSH(planner->shared, reduction->variable);
    }
    VEC_EACH (scalar, verdict->shared_scalars)
        VEC_PUSH(planner->shared, *scalar);
    add_private_arrays(planner, step, &request);
    add_followed_objects(&request.shared_scalars, request.body);
    return request;
}

static void report_parallel_step(const Nest *nest, const Team *team)
{
    const char *how = team                  ? ", with a team of threads for each iteration"
                      : nest->hoisted.count ? ", and each thread runs the loop round it"
                                            : "";
    info_at(stmt_location(nest->loop), "OpenACC loop runs in parallel, %d level%s deep%s",
            nest->depth, nest->depth == 1 ? "" : "s", how);
}

// An interchanged loop lies within the copies of its levels only while it is lowered.
static const LoweredLoop *lower_nest(Lowering *lowering, LoopRequest *request, Nest *nest)
{
    if (!nest->hoisted.count)
        return lower_loop(lowering, request);
    Stmt *sequential = request->body.items[0], *parent = sequential->parent;
    request->body = (StmtList){&nest->loop, 1, 0};
    sequential->parent = VEC_LAST(nest->levels);
    const LoweredLoop *loop = lower_loop(lowering, request);
    sequential->parent = parent;
    return loop;
}

static void lower_step(Teams *teams, Planner *planner, Step *step)
{
    Nest *nest = &step->nest;
    const Stmt *replaced = step->launch.replaced.count ? step->launch.replaced.items[0] : NULL;
    Team *team = nest->depth ? plan_team(teams, planner->directive, nest) : NULL;
    if (nest->depth)
        report_parallel_step(nest, team);
    else
        report_serial_step(planner, step->launch.body);
    if (nest->depth && replaced && replaced->kind == STMT_ASSIGNMENT) // of a reduction
        VEC_PUSH(planner->shared, replaced->assignment.target->info);
    unwrap_nest(nest);
    LoopRequest request = request_for(planner, step);
    request.steering =
        new_steering((Steersman){{0}, teams, team, nest->accumulations, nest->hoisted});
    step->launch.loop = lower_nest(teams->lowering, &request, nest);
    if (team && !error_count()) {
        team->shape.width = complete_team(teams, step->launch.loop->function);
        step->launch.team = &team->shape;
    }
}

static bool is_shared(const Planner *planner, Value *scalar)
{
    ValueList privates = {0};
    add_private_variables(&privates, planner->directive);
    if (list_has_value(privates, scalar))
        return false;
    return acc_roles(planner->directive) & ACC_KERNELS || scalar->base ||
           list_has_value(planner->shared, scalar) ||
           in_visible_data_clause(planner->directive, value_root(scalar));
}

static Value *whole_scalar(Value *scalar)
{
    while (scalar->kind == VALUE_PART || scalar->kind == VALUE_SUBSTRING)
        scalar = scalar->base;
    return scalar;
}

// Adds a scalar at its first access, unless it is a loop's index.
static void add_scalar(const Planner *planner, AccRegion *region, const Access *access)
{
    AccScalar scalar = {.value = whole_scalar(access->variable)};
    const Accesses *near = accesses_near(&planner->accesses, scalar.value);
    const Access *first = NULL;
    VEC_EACH (other, near->all) {
        if (!same_value(whole_scalar(other->variable), scalar.value))
            continue;
        first = first ? first : other;
        if (other->is_index || first->variable != access->variable || first->stmt != access->stmt)
            return;
        scalar.is_defined |= other->is_written;
    }
    scalar.is_shared = is_shared(planner, scalar.value);
    if (!follows_components(planner->directive->body, scalar.value))
        VEC_PUSH(region->scalars, scalar);
}

static void list_variables(const Planner *planner, AccRegion *region)
{
    VEC_EACH (access, planner->accesses.all) {
        Value *root = whole_variable(access->variable);
        if (is_declared_in(planner->directive, root->symbol) ||
            access->variable->space > SPACE_PINNED)
            continue;
        if (root->symbol->acc_declared && !list_has_value(region->declared, root))
            VEC_PUSH(region->declared, root);
        if (is_plain_scalar(access->variable))
            add_scalar(planner, region, access);
    }
}

static AccRegion *plan_region(Teams *teams, Stmt *directive)
{
    Planner planner = {.directive = directive};
    AccRegion *region = NEW(AccRegion);
    collect_accesses(&planner.accesses, directive);
    sort_by_root(&planner.accesses);
    planner.steps =
        cut_into_steps(&(Surroundings){directive, .liveness = teams->liveness}, &planner.accesses);
    add_clause_variables(&planner.shared, directive, CLAUSE_REDUCTION);
    VEC_EACH (step, planner.steps) {
        lower_step(teams, &planner, step);
        if (step->launch.replaced.count)
            VEC_PUSH(region->launches, &step->launch);
        else
            step[-1].launch.next = &step->launch;
    }
    list_variables(&planner, region);
    region->routines_only_read = planner.accesses.call && !routines_change_declared(directive);
    release_accesses();
    return region;
}

static void plan_statement(Stmt *stmt, void *context)
{
    AccPlans *plans = context;
    if (!(acc_roles(stmt) & ACC_COMPUTE))
        return;
    g_hash_table_insert(plans->regions, stmt, plan_region(&plans->teams, stmt));
}

static void plan_units(AccPlans *plans, UnitList units)
{
    VEC_EACH (unit, units) {
        VEC_EACH (stmt, (*unit)->body)
            stmt_walk(*stmt, plan_statement, plans);
        plan_units(plans, (*unit)->contained);
        liveness_clear(plans->teams.liveness);
        g_hash_table_remove_all(plans->teams.routines);
    }
}

AccPlans *lower_acc(const Program *program, Lowering *lowering)
{
    AccPlans *plans = NEW(AccPlans);
    *plans = (AccPlans){{lowering, liveness_new(), arena_table(), arena_table()}, arena_table()};
    consult_procedures(lowering);
    plan_units(plans, program->tree->units);
    return plans;
}

const AccRegion *acc_region(const AccPlans *plans, const Stmt *directive)
{
    return g_hash_table_lookup(plans->regions, directive);
}
