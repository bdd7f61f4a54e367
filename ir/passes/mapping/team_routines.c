// Lets a team enter a `routine vector` together, in a copy whose statements its lanes share. The
// copy takes all but its scalars for memory that the lanes have in common.
//
// A routine that other files can call exports such a copy as its *team entry*. A caller cannot know
// whether there is one, so it has a weak stand-in, in which one lane calls the routine itself.
#include "ir/passes/mapping/teams.h"

#include "base/arena.h"
#include "base/text.h"

IrExpr **ir_routine_call(IrStmt *statement)
{
    IrExpr **value = statement->kind == IR_EVALUATE ? &statement->value
                     : statement->kind == IR_DECLARE && ir_is_replicated(statement->variable)
                         ? &statement->variable->initial
                         : NULL;
    return value && *value && (*value)->kind == IR_CALL && (*value)->function->has_vector_loops
               ? value
               : NULL;
}

// ---- Functions ----

typedef struct {
    IrStmtList before;
    Location at;
} Lifting;

static IrExpr *lifted_call(IrRewriter *rewriter, IrExpr *expr)
{
    if (expr->kind == IR_CONDITIONAL || expr->op == IR_OP_AND || expr->op == IR_OP_OR ||
        expr->op == IR_OP_COMMA)
        return expr;
    if (expr->kind != IR_CALL || !expr->function->has_vector_loops || expr->type->kind == IR_VOID)
        return NULL;
    Lifting *lifting = rewriter->context;
    return ir_append_local(&lifting->before, lifting->at, "result", expr->type, expr);
}

// Gives each call in an expression a statement of its own, unless it may not be evaluated.
static bool lift_calls(IrStmtList *list)
{
    bool has_changed = false;
    IrStmtList out = {0};
    VEC_EACH (each, *list) {
        IrStmt *statement = *each;
        has_changed |= lift_calls(&statement->body);
        has_changed |= lift_calls(&statement->otherwise);
        Lifting lifting = {.at = statement->at};
        if (!ir_is_loop(statement) && !ir_routine_call(statement))
            ir_rewrite_own(&(IrRewriter){.replace = lifted_call, .context = &lifting}, statement);
        const bool is_lifted = lifting.before.count;
        has_changed |= is_lifted;
        if (is_lifted && statement->kind != IR_DECLARE) {
            VEC_PUSH(lifting.before, statement);
            VEC_PUSH_PASSING(out, ir_block(statement->at, lifting.before));
            continue;
        }
        VEC_EACH (call, lifting.before)
            VEC_PUSH_PASSING(out, *call);
        VEC_PUSH_PASSING(out, statement);
    }
    if (has_changed) {
        *list = (IrStmtList){0};
        ir_append_all(list, out);
    }
    return has_changed;
}

// ---- Calls ----

static const char *entry_name(const IrFunction *routine)
{
    return text_format("cufc_team_entry_%s", routine->symbol);
}

static IrTask *stand_in(IrFunction *external)
{
    IrFunction *entry = ir_copy_procedure(external);
    entry->kind = IR_PROCEDURE;
    entry->symbol = entry_name(external);
    entry->is_weak = true;
    IrExprList arguments = {0};
    VEC_EACH (parameter, entry->parameters)
        VEC_PUSH(arguments, ir_use(*parameter));
    IrExpr *call = ir_call(external, arguments), *result = NULL;
    IrTask alone = {.share = SHARE_FIRST_LANE};
    if (entry->result->kind == IR_VOID) {
        ir_append_evaluate(&entry->body, entry->at, call);
    } else {
        result = ir_append_local(&entry->body, entry->at, "result", entry->result, call);
        VEC_PUSH(alone.results, result->variable);
    }
    GHashTable *tasks = arena_table_passing();
    g_hash_table_insert(tasks, entry->body.items[0], &alone);
    ir_share_statements(&(IrTeamPlanner){entry, .tasks = tasks});
    if (result)
        ir_append(&entry->body, IR_RETURN, entry->at)->value = result;
    IrTask *task = NEW(IrTask);
    *task = (IrTask){SHARE_CALL, .callee = entry};
    return task;
}

// Rewrites the copy, which has its liveness. NULL if the lanes would divide nothing.
static IrTask *share_routine(IrFunction *copy, const IrTeamPlanner *caller)
{
    IrTeamPlanner inside = {copy,
                            {.kind = caller->setting.kind},
                            arena_table_passing(),
                            caller->routines,
                            .is_for_entry = caller->is_for_entry};
    const bool has_work = ir_plan_shares(&inside, copy->body);
    if (inside.failure)
        info_at(inside.culprit->at, "the loops beside this statement run in order: %s",
                inside.failure);
    if (!has_work || inside.failure)
        return NULL;
    IrTask *task = NEW(IrTask);
    *task = (IrTask){SHARE_CALL, .callee = copy, .width = ir_share_statements(&inside)};
    return task;
}

// Of the lanes' own variables, the routine may assign only scalars that it has by reference.
static bool may_assign(const IrFunction *callee, const IrAccess *access)
{
    if (!(access->flow.how & IR_IN_CALLEE) || access->root->reduction)
        return false;
    if (!ir_is_replicated(access->root))
        return true;
    if (callee->kind == IR_EXTERNAL)
        return access->root->rank ? access->root->is_temporary
                                  : access->root->type->kind <= IR_COMPLEX;
    return access->place && !access->is_indirect && !access->root->rank &&
           !(access->flow.how & IR_IN_PART);
}

bool ir_plan_team_call(IrTeamPlanner *planner, IrStmt *statement, const IrEffects *effects,
                       IrTask *task)
{
    IrExpr **call = ir_routine_call(statement);
    IrFunction *callee = call ? (*call)->function : NULL;
    if (!callee || callee->facts->is_recursive)
        return false;
    VEC_EACH (access, effects->all)
        if ((*access)->flow.how & IR_WRITES && (*access)->root &&
            (*access)->root != statement->variable && !may_assign(callee, *access))
            return false;
    VEC_EACH (actual, (*call)->operands)
        if (!ir_lanes_can_repeat(ir_effects(
                (IrStmtList){(IrStmt *[]){&(IrStmt){IR_EVALUATE, .value = *actual}}, 1, 0})) &&
            (*actual)->type->kind != IR_POINTER)
            return false;
    if (!g_hash_table_contains(planner->routines, callee)) {
        if (callee->kind != IR_EXTERNAL)
            ir_find_own_liveness(callee);
        g_hash_table_insert(planner->routines, callee,
                            callee->kind == IR_EXTERNAL
                                ? stand_in(callee)
                                : share_routine(ir_copy_procedure(callee), planner));
    }
    const IrTask *known = g_hash_table_lookup(planner->routines, callee);
    if (!known)
        return false;
    *task = *known;
    VEC_EACH (group, effects->groups) {
        IrVariable *scalar = (*group)->root;
        if (callee->kind == IR_EXTERNAL && (*group)->written && scalar != statement->variable &&
            ir_is_scalar(scalar) && (ir_is_replicated(scalar) || scalar->storage == IR_PARAMETER) &&
            ir_is_live_after(statement, scalar))
            VEC_PUSH(task->results, scalar);
    }
    return true;
}

// ---- Team entries ----

static IrExpr *as_reference(IrRewriter *rewriter, IrExpr *expr)
{
    const bool follows = expr->kind == IR_DEREFERENCE;
    IrVariable *reference = g_hash_table_lookup(
        rewriter->context, ir_plain_variable(follows ? ir_operand(expr, 0) : expr));
    return !reference ? NULL : follows ? ir_use(reference) : ir_address(ir_use(reference));
}

// A scalar that arrives by address may be each lane's own, so one that the routine assigns becomes
// a reference, which travels in the same way. NULL if some such address may be of something else.
static IrFunction *team_entry(const IrFunction *routine)
{
    IrFunction *entry = ir_copy_procedure(routine);
    entry->symbol = entry_name(routine);
    GHashTable *references = arena_table_passing();
    for (int k = 0; k < routine->parameters.count; k++) {
        const IrVariable *own = routine->parameters.items[k];
        if (own->type->kind != IR_POINTER || !(own->facts->marks.target & IR_MARK_WRITTEN))
            continue;
        int uses = 0, followed = 0;
        bool is_array = false;
        VEC_EACH (variable, routine->facts->variables)
            is_array |= (*variable)->rank && ir_plain_variable((*variable)->base) == own;
        VEC_EACH (expr, routine->facts->expressions) {
            is_array |= (*expr)->kind == IR_SUBSCRIPT &&
                        ir_plain_variable(ir_operand(*expr, 0)) == own &&
                        !ir_constant(ir_operand(*expr, 1), NULL);
            uses += ir_plain_variable(*expr) == own;
            followed +=
                (*expr)->kind == IR_DEREFERENCE && ir_plain_variable(ir_operand(*expr, 0)) == own;
        }
        if (is_array)
            continue;
        if (uses != followed || own->type->element->kind > IR_COMPLEX)
            return NULL;
        IrVariable *reference = ir_variable(own->name, own->at, IR_PARAMETER, own->type->element);
        reference->by_reference = true;
        g_hash_table_insert(references, entry->parameters.items[k], reference);
        entry->parameters.items[k] = reference;
    }
    ir_rewrite_statements(
        &(IrRewriter){.replace = as_reference, .context = references, .sees_places = true},
        entry->body);
    return entry;
}

// A lane that waits for room on the heap would keep its team from ever giving a lent array back.
static bool may_starve(const IrFunction *entry)
{
    bool lends = false, takes_more = entry->facts->effects & (IR_EFFECT_HEAP | IR_EFFECT_EXTERNAL);
    for (int k = -1; k < entry->facts->reachable.count; k++)
        VEC_EACH (each, (k < 0 ? entry : entry->facts->reachable.items[k])->facts->variables) {
            const IrVariable *array = *each;
            lends |= array->is_team_share;
            takes_more |= array->rank && array->storage == IR_LOCAL && !array->base &&
                          !array->is_team_share && !ir_is_plain_local(array);
        }
    return lends && takes_more;
}

bool ir_prepare_team_routines(IrUnit *unit)
{
    bool has_changed = false;
    VEC_EACH (function, unit->facts->functions)
        if ((*function)->allows_teams || (*function)->has_vector_loops)
            has_changed |= lift_calls(&(*function)->body);
    if (has_changed)
        ir_find_usage(unit);
    const int given = unit->functions.count;
    for (int k = 0; k < given; k++) {
        const IrFunction *routine = unit->functions.items[k];
        IrFunction *entry = routine->kind == IR_PROCEDURE && routine->symbol &&
                                    routine->has_vector_loops && !routine->facts->is_recursive
                                ? team_entry(routine)
                                : NULL;
        if (entry)
            VEC_PUSH(unit->functions, entry);
    }
    if (unit->functions.count == given)
        return false;
    ir_find_usage(unit);
    const IrTeamPlanner caller = {
        .setting.kind = IR_REGION_PARALLEL, .routines = arena_table(), .is_for_entry = true};
    int kept = given;
    for (int k = given; k < unit->functions.count; k++) {
        IrFunction *entry = unit->functions.items[k];
        ir_find_own_liveness(entry);
        if (share_routine(entry, &caller))
            unit->functions.items[kept++] = entry;
    }
    unit->functions.count = kept;
    ir_find_usage(unit);
    kept = given;
    for (int k = given; k < unit->functions.count; k++)
        if (!may_starve(unit->functions.items[k]))
            unit->functions.items[kept++] = unit->functions.items[k];
    unit->functions.count = kept;
    return true;
}
