// Cuts each compute region into launches and host statements, and lowers the launches.
#include "base/arena.h"
#include "base/text.h"
#include "lower/acc/acc.h"
#include "lower/acc/array_syntax.h"
#include "lower/acc/clauses.h"
#include "lower/acc/components.h"
#include "lower/acc/nest.h"
#include "parser/walk.h"

struct AccPlans {
    Lowering *lowering;
    GHashTable *regions; // Stmt -> AccRegion
};

// A launch that has been chosen but not yet lowered. Without a depth, it is serial.
typedef struct {
    AccLaunch launch;
    Nest nest;
} Step;

typedef VEC(Step) StepList;

typedef struct {
    Stmt *directive;
    Accesses accesses;
    StepList steps;
    VEC(Nest) ordered; // the loops that were found to need their order
    ValueList shared;  // scalars whose new values outlast a parallel or serial region
} Planner;

static bool plan_list(Planner *planner, StmtList statements);

static bool is_written(const Planner *planner, const Value *array)
{
    VEC_EACH (access, planner->accesses.all)
        if (access->is_written && value_root(access->variable) == value_root(array))
            return true;
    return false;
}

static bool touches_only_host_scalars(Stmt *stmt)
{
    Accesses accesses = {0};
    collect_accesses(&accesses, stmt);
    VEC_EACH (access, accesses.all)
        if (!is_plain_scalar(access->variable) || access->variable->space > SPACE_PINNED)
            return false;
    return !accesses.call;
}

// The host may also read single elements of arrays, where they cannot change under it.
static bool host_can_control(const Planner *planner, const Stmt *construct)
{
    Accesses accesses = {0};
    collect_own_accesses(&accesses, construct);
    VEC_EACH (branch, construct->branches)
        collect_own_accesses(&accesses, *branch);
    const bool is_counted = construct->kind == STMT_DO && !construct->loop->condition;
    VEC_EACH (access, accesses.all)
        if (access->variable->space > SPACE_PINNED ||
            (!is_plain_scalar(access->variable) &&
             (!is_counted || is_written(planner, access->variable))))
            return false;
    return !accesses.call && !accesses.has_array_operation;
}

// Whether the nest is known to be so small that one thread finishes it sooner than a launch starts.
static bool is_tiny(const Step *step)
{
    enum { FEW_ITERATIONS = 16 };
    const Stmt *stmt = step->launch.statements.items[0];
    if (stmt->kind == STMT_ASSIGNMENT) {
        Accesses accesses = {0};
        collect_own_accesses(&accesses, stmt);
        VEC_EACH (access, accesses.all)
            if (access->variable->rank && value_size(access->variable) != NOT_CONSTANT)
                return value_size(access->variable) <= FEW_ITERATIONS;
    }
    const LoopControl *control = step->nest.loop->loop->controls.items;
    int64_t first, last;
    return step->nest.depth == 1 && value_integer(control->first->info, &first) &&
           value_integer(control->last->info, &last) &&
           ABS((double)last - (double)first) < FEW_ITERATIONS;
}

static bool has_parallel_step(const Planner *planner, int from)
{
    for (int i = from; i < planner->steps.count; i++)
        if (planner->steps.items[i].nest.depth && !is_tiny(&planner->steps.items[i]))
            return true;
    return false;
}

// Keeps a construct on the host if that lets something inside it run in parallel.
static bool plan_on_host(Planner *planner, Stmt *construct)
{
    const int earlier = planner->steps.count;
    bool possible = (construct->kind == STMT_DO || construct->kind == STMT_IF ||
                     construct->kind == STMT_SELECT_CASE) &&
                    host_can_control(planner, construct) && plan_list(planner, construct->body);
    VEC_EACH (branch, construct->branches)
        possible = possible && plan_list(planner, (*branch)->body);
    if (possible && has_parallel_step(planner, earlier))
        return true;
    planner->steps.count = earlier;
    return false;
}

static bool plan_parallel(Planner *planner, Stmt *stmt)
{
    Stmt *written = loop_of(stmt);
    ArrayLoops loops = written ? (ArrayLoops){.nest = written} : loops_for_array_statement(stmt);
    if (!loops.nest)
        return false;
    Step step = {.launch = {.before = loops.before, .after = loops.after},
                 .nest = choose_nest(planner->directive, loops.nest, written)};
    if (step.nest.obstacle && !written)
        step.nest.obstacle = "its elements may depend on one another";
    if (step.nest.obstacle)
        VEC_PUSH(planner->ordered, step.nest);
    if (!step.nest.depth || (!written && step.nest.obstacle))
        return false;
    VEC_PUSH(step.launch.statements, written ? written : stmt);
    VEC_PUSH(planner->steps, step);
    return true;
}

static void add_serial(Planner *planner, Stmt *stmt, bool continues)
{
    if (!continues)
        VEC_PUSH(planner->steps, (Step){0});
    VEC_PUSH(VEC_LAST(planner->steps).launch.statements, stmt);
}

static bool is_goto(const Stmt *stmt)
{
    return stmt && (stmt->kind == STMT_GOTO || stmt->kind == STMT_ARITHMETIC_IF);
}

// Returns false if a jump would have to cross from one launch to another.
static bool plan_list(Planner *planner, StmtList statements)
{
    const bool is_serial = acc_roles(planner->directive) & ACC_SERIAL;
    bool in_serial_step = false;
    VEC_EACH (each, statements) {
        Stmt *stmt = *each;
        const Stmt *escape = find_escape(stmt);
        if (is_goto(escape))
            return false;
        bool is_placed =
            (touches_only_host_scalars(stmt) && !loop_of(stmt)) ||
            (!is_serial && (plan_parallel(planner, stmt) ||
                            plan_on_host(planner, loop_of(stmt) ? loop_of(stmt) : stmt)));
        if (!is_placed && escape)
            return false;
        if (!is_placed)
            add_serial(planner, stmt, in_serial_step);
        in_serial_step = !is_placed;
    }
    return true;
}

static bool mentions(const Step *step, const Value *variable, bool only_writes)
{
    Accesses accesses = {0};
    VEC_EACH (stmt, step->launch.statements)
        collect_accesses(&accesses, *stmt);
    VEC_EACH (access, accesses.all)
        if (scalars_overlap(access->variable, variable) && (access->is_written || !only_writes))
            return true;
    return false;
}

// A private array lasts for one launch only.
static void check_private_arrays(const Planner *planner)
{
    ValueList privates = {0};
    add_clause_variables(&privates, planner->directive, "private");
    add_clause_variables(&privates, planner->directive, "firstprivate");
    VEC_EACH (array, privates) {
        int users = 0;
        VEC_EACH (step, planner->steps)
            users += mentions(step, *array, false);
        if ((*array)->rank && users > 1 && is_written(planner, *array) &&
            !(acc_roles(planner->directive) & ACC_FOR_LOOP))
            error_at((*array)->at,
                     "passing values in the private array '%s' from one loop of a region to "
                     "another is not supported; make it private on each loop, or use 'create'",
                     expr_text((*array)->syntax));
    }
}

static void add_private_arrays(const Planner *planner, const Step *step, LoopRequest *request)
{
    ValueList arrays = step->nest.privates, copied = {0};
    if (!step->nest.depth && planner->steps.count == 1)
        add_clause_variables(&arrays, planner->directive, "private");
    add_clause_variables(&copied, planner->directive, "firstprivate");
    VEC_EACH (array, copied)
        if ((*array)->rank && mentions(step, *array, true))
            VEC_PUSH(request->first_privates, *array);
    VEC_EACH (array, arrays)
        if ((*array)->rank ? !list_has_value(copied, *array) : (*array)->type.class == TYPE_DERIVED)
            VEC_PUSH(request->privates, *array);
}

// A reduction or an atomic update keeps its result even where its loop runs in order.
static void share_results(Stmt *stmt, void *context)
{
    Planner *planner = context;
    Accesses accesses = {0};
    if (stmt->kind == STMT_ACC)
        add_clause_variables(&planner->shared, stmt, "reduction");
    if (stmt->kind == STMT_DO || acc_roles(stmt) & ACC_ATOMIC)
        collect_accesses(&accesses, stmt);
    VEC_EACH (access, accesses.all)
        if (access->is_written && is_plain_scalar(access->variable) &&
            (stmt->kind == STMT_ACC || find_reduction(&accesses, access->variable)))
            VEC_PUSH(planner->shared, access->variable);
}

// The user asked for threads, so say even without -Minfo that a construct round the loop forbids
// them.
static void warn_if_confined(Stmt *stmt, void *context)
{
    const Planner *planner = context;
    if (!(acc_roles(stmt) & ACC_FOR_LOOP) || find_clause(stmt, "seq") ||
        acc_roles(planner->directive) & ACC_SERIAL)
        return;
    for (const Stmt *outer = stmt; outer != planner->directive; outer = outer->parent)
        if (outer->kind == STMT_BLOCK || outer->kind == STMT_ASSOCIATE) {
            warning_at(
                stmt_location(stmt),
                "the loop runs in order: within the region, it lies in a block or associate");
            return;
        }
}

static void lower_step(AccPlans *plans, Planner *planner, Step *step)
{
    const Verdict *verdict = &step->nest.verdict;
    LoopRequest request = {.key = step->launch.statements.items[0],
                           .body = step->launch.statements,
                           .depth = step->nest.depth,
                           .privates = verdict->privates,
                           .shared_scalars = verdict->shared_scalars,
                           .takes_host_arrays = true};
    if (request.depth) {
        unwrap_nest(&step->nest);
        request.body = (StmtList){&step->nest.loop, 1, 0};
        info_at(stmt_location(request.key), "OpenACC loop runs in parallel, %d level%s deep",
                request.depth, request.depth == 1 ? "" : "s");
    } else {
        info_at(stmt_location(request.key), "OpenACC statements run on one thread of the device");
        VEC_EACH (stmt, request.body) {
            stmt_walk(*stmt, share_results, planner);
            stmt_walk(*stmt, warn_if_confined, planner);
        }
    }
    VEC_EACH (reduction, verdict->reductions) {
        VEC_PUSH(request.reductions, *reduction);
        VEC_PUSH(planner->shared, reduction->variable);
    }
    VEC_EACH (scalar, verdict->shared_scalars)
        VEC_PUSH(planner->shared, *scalar);
    add_private_arrays(planner, step, &request);
    add_followed_objects(&request.shared_scalars, request.body);
    step->launch.loop = lower_loop(plans->lowering, &request);
}

static bool is_shared(const Planner *planner, Value *scalar)
{
    ValueList privates = {0};
    add_clause_variables(&privates, planner->directive, "private");
    add_clause_variables(&privates, planner->directive, "firstprivate");
    if (list_has_value(privates, scalar))
        return false;
    return acc_roles(planner->directive) & ACC_KERNELS || scalar->base ||
           list_has_value(planner->shared, scalar) ||
           in_visible_data_clause(planner->directive, value_root(scalar));
}

static void add_scalar(const Planner *planner, AccRegion *region, const Access *access)
{
    Value *scalar = access->variable;
    while (scalar->kind == VALUE_PART || scalar->kind == VALUE_SUBSTRING)
        scalar = scalar->base;
    VEC_EACH (known, region->scalars)
        if (same_value(known->value, scalar)) {
            known->is_defined |= access->is_written;
            return;
        }
    AccScalar entry = {scalar, access->is_written, is_shared(planner, scalar)};
    VEC_PUSH(region->scalars, entry);
}

static bool is_index(const Planner *planner, const Value *scalar)
{
    VEC_EACH (access, planner->accesses.all)
        if (access->is_index && same_value(access->variable, scalar))
            return true;
    return false;
}

static void list_variables(const Planner *planner, AccRegion *region)
{
    VEC_EACH (access, planner->accesses.all) {
        Value *root = access->variable;
        while (root->base)
            root = root->base;
        if (is_declared_in(planner->directive, root->symbol) ||
            access->variable->space > SPACE_PINNED)
            continue;
        if (root->symbol->acc_declared && !list_has_value(region->declared, root))
            VEC_PUSH(region->declared, root);
        if (is_plain_scalar(access->variable) && !is_index(planner, access->variable) &&
            !follows_components(planner->directive->body, access->variable))
            add_scalar(planner, region, access);
    }
}

static void report_order(const Planner *planner)
{
    VEC_EACH (nest, planner->ordered)
        (nest->contradicts_claim ? warning_at : info_at)(
            stmt_location(nest->obstructed), "the loop runs in order: %s", nest->obstacle);
}

static AccRegion *plan_region(AccPlans *plans, Stmt *directive)
{
    Planner planner = {.directive = directive};
    AccRegion *region = NEW(AccRegion);
    region->launches = arena_table();
    collect_accesses(&planner.accesses, directive);
    if (!plan_list(&planner, directive->body)) {
        planner.steps.count = 0;
        VEC_PUSH(planner.steps, (Step){.launch.statements = directive->body});
    }
    report_order(&planner);
    check_private_arrays(&planner);
    add_clause_variables(&planner.shared, directive, "reduction");
    VEC_EACH (step, planner.steps) {
        lower_step(plans, &planner, step);
        g_hash_table_insert(region->launches, step->launch.statements.items[0], &step->launch);
    }
    list_variables(&planner, region);
    return region;
}

static void check_statement(Stmt *stmt, void *context)
{
    (void)context;
    if (stmt->kind != STMT_ACC)
        return;
    check_directive(stmt);
    const Stmt *escape =
        acc_roles(stmt) & (ACC_COMPUTE | ACC_DATA | ACC_HOST_DATA) && !error_count()
            ? find_escape(stmt)
            : NULL;
    if (escape)
        error_at(stmt_location(escape), "this statement jumps out of the region of '!$acc %s'",
                 stmt->acc.name);
}

static void plan_statement(Stmt *stmt, void *context)
{
    AccPlans *plans = context;
    if (acc_roles(stmt) & ACC_COMPUTE)
        g_hash_table_insert(plans->regions, stmt, plan_region(plans, stmt));
}

static void walk_units(UnitList units, StmtVisitor *visit, AccPlans *plans)
{
    VEC_EACH (unit, units) {
        VEC_EACH (stmt, (*unit)->body)
            stmt_walk(*stmt, visit, plans);
        walk_units((*unit)->contained, visit, plans);
    }
}

AccPlans *lower_acc(const Program *program, Lowering *lowering)
{
    AccPlans *plans = NEW(AccPlans);
    *plans = (AccPlans){lowering, arena_table()};
    walk_units(program->tree->units, check_statement, plans);
    if (!error_count())
        walk_units(program->tree->units, plan_statement, plans);
    return plans;
}

const AccRegion *acc_region(const AccPlans *plans, const Stmt *directive)
{
    return g_hash_table_lookup(plans->regions, directive);
}
