// Chooses where a local allocatable lives: in scratch if its uses allow that, else on the heap.
#include "lower/fortran/data/allocation.h"
#include "lower/fortran/procedures.h"
#include "lower/fortran/usage.h"
#include "parser/fortran/walk.h"

// What a scope's statements do with one allocatable.
typedef struct {
    Lowering *lowering;
    const Symbol *symbol;
    const Expr *object; // of an allocate statement
    int allocations;
    bool is_mentioned;  // by the statement in hand
    bool is_named;      // by any statement since this was cleared
    bool is_questioned; // by allocated(), or by the `stat=` of a second allocation
    bool is_freed;      // by the last statement that allocated or freed it
    bool is_moved;      // something other than an allocate statement may give it new bounds
    bool is_scattered;  // it is used outside the list of statements that allocates it
} Survey;

static bool is_symbol(const Value *value, const Symbol *symbol)
{
    return value && value->kind == VALUE_SYMBOL && value->symbol == symbol;
}

static bool may_reallocate(Survey *survey, const Value *call, int position)
{
    const Symbol *callee = call->symbol->definition ? call->symbol->definition : call->symbol;
    const Symbol *dummy = position < callee->dummies.count ? callee->dummies.items[position] : NULL;
    if (!dummy || !symbol_has(dummy, ATTR_ALLOCATABLE) || dummy->intent == INTENT_IN)
        return false;
    const Effects *effects = callee->definition ? call_effects(survey->lowering, callee) : NULL;
    return !effects || effects->repoints_dummy;
}

static void survey_value(Value *value, void *context)
{
    Survey *survey = context;
    survey->is_mentioned |= is_symbol(value, survey->symbol);
    for (int k = 0; k < value->operands.count; k++) {
        if (!is_symbol(value->operands.items[k], survey->symbol))
            continue;
        survey->is_questioned |= value->intrinsic == INTRINSIC_ALLOCATED;
        survey->is_moved |= value->intrinsic == INTRINSIC_MOVE_ALLOC ||
                            (value->kind == VALUE_CALL && may_reallocate(survey, value, k));
    }
}

static void survey_tree(Value *value, void *context)
{
    value_walk(value, survey_value, context);
}

// As in `a = [a, x]` or `a = pack(a, mask)`.
static bool is_reshaping(const Value *value, const Symbol *symbol)
{
    return (value->kind == VALUE_ARRAY || value->intrinsic == INTRINSIC_PACK) &&
           value_mentions(value, symbol);
}

// Returns whether the statement allocates the variable. `holder` identifies, by its items, the
// list in which it is allocated already; it is NULL if there is none.
static bool survey_statement(Survey *survey, const Stmt *stmt, StmtList list, Stmt **holder)
{
    const Symbol *symbol = survey->symbol;
    survey->is_mentioned = false;
    each_own_value(stmt, survey_tree, survey);
    survey->is_named |= survey->is_mentioned;
    for (int k = 0; stmt->kind == STMT_ALLOCATE && k < stmt->allocation.objects.count; k++) {
        if (!is_symbol(stmt->allocation.objects.items[k]->info, symbol))
            continue;
        survey->object = stmt->allocation.objects.items[k];
        survey->is_questioned |=
            survey->allocations > 0 && !survey->is_freed && allocation_option(stmt, "stat");
        survey->is_freed = false;
        survey->allocations++;
        survey->is_scattered |= holder && holder != list.items;
        return true;
    }
    if (stmt->kind == STMT_ASSIGNMENT && is_symbol(stmt->assignment.target->info, symbol)) {
        const Value *value = stmt->assignment.value->info;
        survey->is_moved |=
            is_reshaping(value, symbol) || (survey->is_freed && value->rank == symbol->rank);
        if (!holder && value->rank == symbol->rank && !value_mentions(value, symbol))
            return true;
    }
    survey->is_freed |= survey->is_mentioned && stmt->kind == STMT_DEALLOCATE;
    survey->is_scattered |= survey->is_mentioned && !holder && stmt->kind != STMT_DEALLOCATE;
    return false;
}

static void survey_list(Survey *survey, StmtList list, Stmt **holder)
{
    VEC_EACH (stmt, list) {
        if (survey_statement(survey, *stmt, list, holder))
            holder = list.items;
        survey_list(survey, (*stmt)->body, holder);
        survey_list(survey, (*stmt)->branches, holder);
    }
}

typedef struct {
    const Effects *effects;
    const Scope *scope;
    bool holds;
} Foresight;

static void check_name(Value *value, void *context)
{
    Foresight *foresight = context;
    const Symbol *symbol = value->symbol;
    if (value->kind == VALUE_SYMBOL && symbol->kind == SYMBOL_VARIABLE)
        foresight->holds &= !symbol_has(symbol, ATTR_OPTIONAL) &&
                            !symbol_has(symbol, ATTR_POINTER) &&
                            (symbol->is_dummy || !scope_contains(foresight->scope, symbol->scope));
}

static void check_bound(Expr *bound, void *context)
{
    Foresight *foresight = context;
    if (!bound->info) {
        expr_each_child(bound, check_bound, context);
        return;
    }
    value_walk(bound->info, check_name, context);
    foresight->holds &=
        !effects_change(foresight->effects, bound->info) && !value_has_side_effect(bound->info);
}

static bool can_foresee(Lowering *lowering, const Expr *object, const Scope *scope, StmtList body)
{
    if (object->kind != EXPR_APPLY)
        return false;
    Foresight foresight = {effects_of(lowering, body), scope, true};
    VEC_EACH (bound, object->apply.arguments)
        check_bound(bound->value, &foresight);
    return foresight.holds;
}

static AllocationPlan make_plan(Lowering *lowering, const Symbol *symbol)
{
    const Scope *scope = symbol->scope;
    StmtList body = scope->construct ? scope->construct->body : scope->unit->body;
    Survey survey = {.lowering = lowering, .symbol = symbol};
    survey_list(&survey, body, NULL);
    const Expr *own = survey.object;
    survey.is_named = false;
    VEC_EACH (contained, scope->unit->contained)
        survey_list(&survey, (*contained)->body, NULL);
    // Callers in other files cannot see how a result is allocated.
    bool is_hidden = symbol->is_result && procedure_link_name(scope->procedure);
    if (!is_hidden && !survey.is_moved && survey.allocations == 1 && own &&
        can_foresee(lowering, own, scope, body))
        return (AllocationPlan){.foreseen = own};
    return (AllocationPlan){.is_on_heap = symbol->is_result || survey.is_moved ||
                                          survey.is_questioned || survey.is_scattered ||
                                          survey.is_named};
}

AllocationPlan allocation_plan(Routine *r, const Symbol *symbol)
{
    if (!symbol_has(symbol, ATTR_ALLOCATABLE) || symbol->is_dummy ||
        symbol->kind != SYMBOL_VARIABLE || (symbol->space != SPACE_THREAD && !symbol->is_result))
        return (AllocationPlan){0};
    AllocationPlan *plan = g_hash_table_lookup(r->lowering->plans, symbol);
    if (!plan) {
        plan = NEW(AllocationPlan);
        *plan = make_plan(r->lowering, symbol);
        g_hash_table_insert(r->lowering->plans, (void *)symbol, plan);
    }
    return *plan;
}
