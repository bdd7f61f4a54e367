// Decides how the lanes of a team share each statement of a gang loop or of a vector routine.
#include "base/arena.h"
#include "base/text.h"
#include "lower/fortran/acc/clauses.h"
#include "lower/fortran/acc/elements.h"
#include "lower/fortran/acc/team.h"
#include "lower/fortran/statements/statements.h"
#include "parser/fortran/walk.h"

typedef struct {
    Teams *teams;
    Surroundings around;
    const Nest *gang; // NULL in a routine
    Team *team;
    const char *failure; // why there can be no team
    const Stmt *culprit;
} Planner;

static bool plan_list(Planner *planner, StmtList statements);

static void fail_if(Planner *planner, bool condition, const Stmt *stmt, const char *failure)
{
    if (!condition || planner->failure)
        return;
    planner->failure = failure;
    planner->culprit = stmt;
}

// ---- Whose a variable is ----

// Whether a part of the designator, up to but not including `end`, leads to memory elsewhere.
static bool has_indirection(const Value *designator, const Value *end)
{
    for (const Value *part = designator; part != end; part = part->base) {
        const Symbol *symbol = part->symbol;
        if (symbol && (symbol_has(symbol, ATTR_POINTER) || symbol_has(symbol, ATTR_ALLOCATABLE) ||
                       symbol->cray_pointer || symbol->selector))
            return true;
    }
    return false;
}

static bool is_local(const Planner *planner, const Value *whole)
{
    const Nest *gang = planner->gang;
    if (!gang)
        return whole->symbol->space == SPACE_THREAD;
    return is_declared_in(gang->loop, whole->symbol) || list_has_value(gang->privates, whole) ||
           list_has_value(gang->verdict.privates, whole);
}

// Whether it lies in a scalar of which every lane has a copy.
static bool is_replicated(const Planner *planner, const Value *variable)
{
    const Value *whole = whole_variable(variable);
    return !whole->rank && !has_indirection(variable, NULL) && is_local(planner, whole);
}

// Each lane has a partial result of its own, and only one of them may add to it what all compute.
static bool is_gang_reduction(const Planner *planner, const Value *scalar)
{
    if (planner->gang)
        VEC_EACH (reduction, planner->gang->verdict.reductions)
            if (same_value(reduction->variable, scalar))
                return true;
    return false;
}

// A routine's scalar dummy may be the caller's replicated scalar, or memory that all lanes see.
static bool may_be_replicated(const Planner *planner, const Value *variable)
{
    return is_replicated(planner, variable) ||
           (!planner->gang && is_plain_scalar(variable) && value_root(variable)->is_dummy);
}

static bool is_needed_after(const Planner *planner, const Stmt *stmt, const Value *scalar)
{
    const Stmt *boundary = planner->gang ? VEC_LAST(planner->gang->levels) : NULL;
    return !is_plain_scalar(scalar) ||
           (!is_declared_in(stmt, value_root(scalar)) &&
            is_live_after(planner->around.liveness, stmt, scalar, boundary));
}

// ---- Statements for one lane, or for each ----

static bool has_effects(const Accesses *accesses)
{
    return accesses->call && !is_pure_call(accesses->call);
}

static bool changes_only_own(const Planner *planner, const Accesses *accesses)
{
    VEC_EACH (access, accesses->all)
        if (access->is_written && !is_replicated(planner, access->variable))
            return false;
    return !has_effects(accesses);
}

static bool can_repeat(const Planner *planner, Stmt *stmt, const Accesses *accesses)
{
    if (!accesses->call && !stmt->body.count && !stmt->branches.count)
        return stmt->kind != STMT_IO && changes_only_own(planner, accesses);
    const Effects *effects = effects_of(planner->teams->lowering, (StmtList){&stmt, 1, 0});
    VEC_EACH (definition, effects->definitions)
        if (!is_replicated(planner, *definition))
            return false;
    return !effects->is_observable;
}

static Task task_for_leaf(Planner *planner, Stmt *stmt)
{
    Accesses accesses = {0};
    collect_accesses(&accesses, stmt);
    if (stmt->kind == STMT_POINTER_ASSIGNMENT || can_repeat(planner, stmt, &accesses))
        return (Task){.share = SHARE_REPEATED};
    Task task = {.share = SHARE_FIRST_LANE};
    VEC_EACH (access, accesses.all) {
        Value *result = access->variable;
        if (!access->is_written || !may_be_replicated(planner, result) ||
            is_gang_reduction(planner, result) || !is_needed_after(planner, stmt, result))
            continue;
        result = is_replicated(planner, result) ? whole_variable(result) : result;
        fail_if(planner, result->type.class == TYPE_CHARACTER, stmt, "it sets a private string");
        if (!is_declared_in(stmt, value_root(result)) && !list_has_value(task.results, result))
            VEC_PUSH(task.results, result);
    }
    return task;
}

// ---- Statements that the lanes divide ----

// Whether it does not matter which lanes change the variable in the loop.
static bool any_lane_may_change(const Planner *planner, const Nest *nest, const Value *variable)
{
    if (is_declared_in(nest->loop, value_root(variable)) ||
        list_has_value(nest->privates, whole_variable(variable)))
        return true;
    if (planner->gang && list_has_value(planner->gang->verdict.shared_scalars, variable))
        return true;
    if (is_replicated(planner, variable))
        return !is_needed_after(planner, nest->loop, variable);
    return !may_be_replicated(planner, variable) &&
           !list_has_value(nest->verdict.privates, whole_variable(variable));
}

static bool is_reduced(ReductionList reductions, const Value *variable)
{
    VEC_EACH (reduction, reductions)
        if (same_value(reduction->variable, variable))
            return true;
    return false;
}

// NULL if the lanes can divide the loop's iterations.
static const char *obstacle_to_dividing(const Planner *planner, const Nest *nest)
{
    if (!nest->depth)
        return nest->obstacle;
    VEC_EACH (reduction, nest->verdict.reductions)
        if (reduction->variable->kind != VALUE_SYMBOL &&
            !is_gang_reduction(planner, reduction->variable))
            return text_format("it reduces into the component '%s'",
                               variable_text(reduction->variable));
    VEC_EACH (access, nest->verdict.accesses.all)
        if (access->is_written && !is_reduced(nest->verdict.reductions, access->variable) &&
            !any_lane_may_change(planner, nest, access->variable))
            return text_format("the last value of '%s' is needed after it",
                               variable_text(access->variable));
    return NULL;
}

static bool divides_loop(const Planner *planner, Stmt *stmt, Task *task)
{
    if (!loop_of(stmt))
        return false;
    Nest *nest = task->nest = NEW(Nest);
    *nest = choose_nest(&planner->around, loop_of(stmt), true);
    const char *obstacle = obstacle_to_dividing(planner, nest);
    if (obstacle && find_clause(directive_of(nest->loop), CLAUSE_VECTOR))
        warning_at(stmt_location(nest->loop), "the loop runs in order: %s", obstacle);
    if (obstacle || is_short(nest_size(nest)))
        return false;
    VEC_EACH (reduction, nest->verdict.reductions)
        if (!is_gang_reduction(planner, reduction->variable))
            VEC_PUSH(task->reductions, *reduction);
    task->share = SHARE_LOOP;
    return true;
}

static bool is_plain_assignment(const Planner *planner, const Stmt *stmt)
{
    return stmt->kind == STMT_ASSIGNMENT && !stmt->info->call &&
           !stmt->info->is_statement_function &&
           !accumulation_by(planner->around.accumulations, stmt) &&
           !value_has_side_effect(stmt->assignment.value->info) &&
           !value_has_side_effect(stmt->assignment.target->info);
}

static bool divides_elements(const Planner *planner, const Stmt *stmt)
{
    if (!is_plain_assignment(planner, stmt))
        return false;
    const Value *target = stmt->assignment.target->info;
    if (!target->rank || is_short(value_size(target)) || is_replicated(planner, target) ||
        !is_copied_by_bits(target->type) || value_has_vector_subscript(target))
        return false;
    const Dependence dependence = dependence_of(target, stmt->assignment.value->info);
    return !dependence.needs_copy && !dependence.forward_axes && !dependence.backward_axes;
}

static void find_totals(Value *value, void *totals)
{
    if (whole_reduction(value) && !mask_of(value) &&
        !is_short(value_size(value->operands.items[0])))
        VEC_PUSH(*(ValueList *)totals, value);
    else if (!value_is_designator(value) && value->kind != VALUE_IMPLIED_DO)
        VEC_EACH (operand, value->operands)
            if (*operand)
                find_totals(*operand, totals);
}

// ---- Routines ----

static void find_vector_clause(Stmt *stmt, void *found)
{
    if (acc_roles(stmt) & ACC_LOOP)
        *(bool *)found |= !find_clause(stmt, CLAUSE_SEQ);
    else if (acc_roles(stmt) & ACC_ROUTINE && !stmt->acc.arguments.count)
        *(bool *)found |= find_clause(stmt, CLAUSE_VECTOR) || find_clause(stmt, CLAUSE_WORKER) ||
                          find_clause(stmt, CLAUSE_GANG);
}

bool is_vector_routine(const Symbol *procedure)
{
    bool found = false;
    if (procedure && procedure->runs == RUNS_ON_BOTH && !procedure->unit->contained.count &&
        !symbol_is_elemental(procedure) && !symbol_has(procedure, ATTR_RECURSIVE) &&
        !is_internal_procedure(procedure))
        VEC_EACH (stmt, procedure->unit->body)
            stmt_walk(*stmt, find_vector_clause, &found);
    return found;
}

static bool names_replicated(const Planner *planner, const Value *target)
{
    return value_is_variable(target) && may_be_replicated(planner, target);
}

// A scalar that is changed under another name could not be kept alike in all lanes.
static void check_statement(Stmt *stmt, void *context)
{
    Planner *planner = context;
    const Value *call = stmt->kind == STMT_CALL ? stmt->info->call : NULL;
    fail_if(planner, stmt->kind == STMT_ALLOCATE || stmt->kind == STMT_DEALLOCATE, stmt,
            "it allocates");
    bool sets_pointer =
        stmt->kind == STMT_NULLIFY || (call && call->intrinsic == INTRINSIC_C_F_POINTER);
    if (stmt->kind == STMT_POINTER_ASSIGNMENT) {
        const Value *pointer = stmt->assignment.target->info;
        sets_pointer = pointer->kind != VALUE_SYMBOL || !is_local(planner, pointer) ||
                       names_replicated(planner, stmt->assignment.value->info);
    }
    fail_if(planner, sets_pointer, stmt, "it sets a pointer");
    Accesses accesses = {0};
    if (stmt->kind == STMT_ASSOCIATE)
        collect_accesses(&accesses, stmt);
    VEC_EACH (access, accesses.all) {
        const Value *selector = value_root(access->variable)->selector;
        fail_if(planner,
                access->is_written && selector && names_replicated(planner, selector) &&
                    !has_indirection(access->variable, whole_variable(access->variable)),
                access->stmt, "it changes a private scalar by another name");
    }
}

static Team *plan_statements(Planner *planner, StmtList statements)
{
    planner->team = NEW(Team);
    planner->team->tasks = arena_table();
    if (!plan_list(planner, statements))
        return NULL;
    VEC_EACH (stmt, statements)
        stmt_walk(*stmt, check_statement, planner);
    if (planner->failure)
        info_at(stmt_location(planner->culprit), "the loops beside this statement run in order: %s",
                planner->failure);
    return planner->failure ? NULL : planner->team;
}

static Team *team_of_routine(Teams *teams, const Symbol *procedure)
{
    if (!g_hash_table_contains(teams->routines, procedure)) {
        Planner planner = {.teams = teams, .around = {NULL, teams->liveness, .is_in_team = true}};
        g_hash_table_insert(teams->routines, (void *)procedure, NULL);
        g_hash_table_insert(teams->routines, (void *)procedure,
                            plan_statements(&planner, procedure->unit->body));
    }
    return g_hash_table_lookup(teams->routines, procedure);
}

// The routine takes its arrays, and all but its plain scalars, for memory that its lanes share.
static bool can_pass(const Planner *planner, Value *actual, const Symbol *dummy,
                     const Effects *effects)
{
    if (!value_is_variable(actual)) {
        Accesses accesses = {0};
        collect_reads(&accesses, actual);
        return !accesses.has_array_operation && !has_effects(&accesses);
    }
    return dummy->intent == INTENT_IN || !effects_define(effects, dummy) ||
           (!is_gang_reduction(planner, actual) &&
            (!may_be_replicated(planner, actual) ||
             (!dummy->rank && (actual->type.class != TYPE_DERIVED || !planner->gang))));
}

static Team *team_called(const Planner *planner, const Stmt *stmt)
{
    const Value *call = stmt->kind == STMT_CALL ? stmt->info->call : NULL;
    const Symbol *callee = call && call->symbol && !call->base ? call->symbol->definition : NULL;
    if (!callee || !is_vector_routine(callee) || call->operands.count > callee->dummies.count)
        return NULL;
    const Effects *effects = call_effects(planner->teams->lowering, callee);
    for (int i = 0; i < call->operands.count; i++)
        if (call->operands.items[i] && callee->dummies.items[i] &&
            !can_pass(planner, call->operands.items[i], callee->dummies.items[i], effects))
            return NULL;
    return team_of_routine(planner->teams, callee);
}

// ---- Constructs ----

static bool has_own_statements(const Stmt *stmt)
{
    return (stmt->body.count || stmt->branches.count) && stmt_is_executable(stmt) &&
           stmt->kind != STMT_WHERE && stmt->kind != STMT_FORALL && !(acc_roles(stmt) & ACC_ATOMIC);
}

static void find_pointer_assignment(Stmt *stmt, void *found)
{
    *(bool *)found |= stmt->kind == STMT_POINTER_ASSIGNMENT;
}

// Whether it does what every lane must: leave a construct, or set a pointer.
static bool concerns_all(Stmt *construct)
{
    bool found = find_escape(construct);
    stmt_walk(construct, find_pointer_assignment, &found);
    return found;
}

static Task task_for_control(Planner *planner, const Stmt *construct)
{
    Accesses accesses = {0};
    collect_own_accesses(&accesses, construct);
    VEC_EACH (branch, construct->branches)
        collect_own_accesses(&accesses, *branch);
    VEC_EACH (access, accesses.all)
        fail_if(planner, access->is_index && !is_replicated(planner, access->variable), construct,
                "its index is not a local variable");
    fail_if(planner, has_effects(&accesses), construct, "it calls a function with effects");
    return (Task){.share = SHARE_CONTROL};
}

// Of a loop and the loops in it, the one that is marked, or that runs along columns, is divided.
static bool plan_construct(Planner *planner, Stmt *construct, Task *task)
{
    const bool is_divisible = divides_loop(planner, construct, task);
    if (is_divisible && (task->nest->is_vector || runs_along_columns(task->nest)))
        return true;
    Stmt *inner = loop_of(construct) ? loop_of(construct) : construct;
    bool has_work = plan_list(planner, inner->body);
    VEC_EACH (branch, inner->branches)
        has_work |= plan_list(planner, (*branch)->body);
    if (is_divisible && !has_work)
        return true;
    *task = has_work || concerns_all(construct) ? task_for_control(planner, inner)
                                                : task_for_leaf(planner, construct);
    if (inner != construct)
        g_hash_table_insert(planner->team->tasks, inner, task);
    return has_work;
}

// Returns whether the lanes divide any of its work.
static bool plan_statement(Planner *planner, Stmt *stmt)
{
    Task *task = NEW(Task);
    g_hash_table_insert(planner->team->tasks, stmt, task);
    if (has_own_statements(stmt))
        return plan_construct(planner, stmt, task);
    task->callee = team_called(planner, stmt);
    if (task->callee || divides_elements(planner, stmt)) {
        task->share = task->callee ? SHARE_CALL : SHARE_ELEMENTS;
        return true;
    }
    *task = task_for_leaf(planner, stmt);
    if (is_plain_assignment(planner, stmt))
        find_totals(stmt->assignment.value->info, &task->totals);
    return task->totals.count;
}

static bool plan_list(Planner *planner, StmtList statements)
{
    bool has_work = false;
    VEC_EACH (stmt, statements)
        if (stmt_is_executable(*stmt))
            has_work |= plan_statement(planner, *stmt);
    return has_work;
}

static void find_inner_work(Stmt *stmt, void *found)
{
    *(bool *)found |= loop_of(stmt) || stmt->kind == STMT_CALL;
}

Team *plan_team(Teams *teams, const Stmt *region, const Nest *gang)
{
    const StmtList body = VEC_LAST(gang->levels)->body;
    bool may_have_work = gang->verdict.accesses.has_array_operation;
    VEC_EACH (stmt, body)
        stmt_walk(*stmt, find_inner_work, &may_have_work);
    if (gang->is_vector || gang->hoisted.count || !may_have_work)
        return NULL;
    Planner planner = {.teams = teams,
                       .around = {region, teams->liveness, true, gang->accumulations},
                       .gang = gang};
    Team *team = plan_statements(&planner, body);
    return team && team_pays(team, region, gang) ? team : NULL;
}
