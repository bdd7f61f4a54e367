// Computes an array's elements where they are read, if they were assigned from things that have not
// changed since. Each stage that assigns some is run symbolically to find their formula.
#include "ir/passes/arrays/stages.h"

enum { LARGEST_FORMULA = 160, DIVISION_COST = 12, FUNCTION_COST = 40 };

// ---- Formulas ----

typedef struct {
    IrExpr *place, *value; // in terms of what the trip starts with; the value is NULL if unknown
} Formula;

typedef VEC(Formula) Formulas;

static Formula *formula_for(const Formulas *formulas, const IrExpr *place)
{
    VEC_EACH (formula, *formulas)
        if (ir_same_expression(formula->place, place))
            return formula;
    return NULL;
}

static IrExpr *with_formulas(IrRewriter *rewriter, IrExpr *expr)
{
    const Formula *formula = ir_is_place(expr) ? formula_for(rewriter->context, expr) : NULL;
    return formula ? formula->value : NULL;
}

static int size_of(const IrExpr *expr, int limit)
{
    int size = 1;
    for (int k = 0; k < expr->operands.count && size <= limit; k++)
        size += size_of(ir_operand(expr, k), limit - size);
    return size;
}

static IrExpr *evaluated(Formulas *formulas, IrExpr *expr)
{
    IrExpr *value = ir_rewritten(&(IrRewriter){NULL, with_formulas, .context = formulas}, expr);
    return size_of(value, LARGEST_FORMULA) <= LARGEST_FORMULA ? value : NULL;
}

static void forget_written(Formulas *formulas, IrStmt *statement)
{
    const IrEffects *effects = ir_effects((IrStmtList){&statement, 1, 0});
    VEC_EACH (formula, *formulas)
        if (ir_accesses_to(effects, ir_locate(formula->place).root)->writes.count)
            formula->value = NULL;
}

static void run_assignment(const IrStages *stages, Formulas *formulas, IrStmt *statement)
{
    IrVariable *variable = ir_assigned_by(statement);
    bool declares = statement->kind == IR_DECLARE;
    IrExpr *place = declares ? ir_use(variable) : ir_operand(statement->value, 0);
    IrExpr *value = declares ? variable->initial : ir_operand(statement->value, 1);
    bool is_followed =
        value && (declares || !statement->value->op) && ir_is_pure(value) &&
        (variable->rank
             ? !declares && variable->rank == 1 && ir_swept_axis(stages, variable) == 0 &&
                   ir_is_fixed(&stages->known,
                               ir_with_value(ir_operand(place, 1), stages->level, number(0)))
             : ir_is_own_number(stages->trial, variable));
    value = is_followed ? evaluated(formulas, ir_cast(variable->type, value)) : NULL;

    forget_written(formulas, statement);
    if (is_followed && !formula_for(formulas, place))
        VEC_PUSH_PASSING(*formulas, (Formula){place, NULL});
    if (is_followed)
        formula_for(formulas, place)->value = value;
}

static void run(const IrStages *stages, Formulas *formulas, IrStmtList list);

static void run_branch(const IrStages *stages, Formulas *formulas, const IrStmt *branch)
{
    IrExpr *test = evaluated(formulas, branch->value);
    Formulas other = {0};
    VEC_EACH (formula, *formulas)
        VEC_PUSH_PASSING(other, *formula);
    run(stages, formulas, branch->body);
    run(stages, &other, branch->otherwise);
    VEC_EACH (formula, *formulas) {
        const Formula *theirs = formula_for(&other, formula->place);
        if (!theirs || theirs->value != formula->value)
            formula->value = test && formula->value && theirs && theirs->value
                                 ? choose(test, formula->value, theirs->value)
                                 : NULL;
    }
}

// What has no formula stays as it is in others, which then are seen to depend on the sweep itself.
static void run(const IrStages *stages, Formulas *formulas, IrStmtList list)
{
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        if (ir_assigned_by(statement))
            run_assignment(stages, formulas, statement);
        else if (statement->kind == IR_BLOCK)
            run(stages, formulas, statement->body);
        else if (statement->kind == IR_IF && ir_is_pure(statement->value))
            run_branch(stages, formulas, statement);
        else
            forget_written(formulas, statement);
    }
}

// In multiplications.
static int cost_of(const IrExpr *expr)
{
    bool is_real = expr->type->kind == IR_REAL || expr->type->kind == IR_COMPLEX;
    int cost =
        expr->kind == IR_BINARY && is_real ? expr->op == IR_OP_DIVIDE ? DIVISION_COST : 1 : 0;
    if (expr->kind == IR_CALL)
        cost = FUNCTION_COST + expr->function->facts->expressions.count;
    else if (expr->kind == IR_LIBRARY_CALL)
        cost = ir_is_quick_function(expr->text) ? 1 : FUNCTION_COST;
    if (expr->kind == IR_CONDITIONAL) {
        int taken = cost_of(ir_operand(expr, 1)), other = cost_of(ir_operand(expr, 2));
        return cost_of(ir_operand(expr, 0)) + MAX(taken, other);
    }
    VEC_EACH (operand, expr->operands)
        cost += cost_of(*operand);
    return cost;
}

// ---- Definitions ----

// What some elements of the array hold. Later definitions lie over earlier ones.
typedef struct {
    IrSpan span;
    IrExpr *condition; // or NULL
    IrExpr *formula;   // in terms of the list's level; NULL if it is unknown
} Definition;

typedef struct {
    IrStages *stages;
    IrVariable *array;
    bool only_ends;
    VEC(Definition) definitions;

    const IrStage *stage;  // in hand
    IrExprList subscripts; // the different ones that it now computes in each trip
    int operations;
} Recomputation;

// The element's value here, or NULL. One that was never assigned may be read harmlessly, but its
// operands may not exist, so it is zero.
static IrExpr *value_at(const Recomputation *state, IrExpr *subscript)
{
    IrVariable *level = state->stages->level;
    IrKnowledge known = state->stages->known;
    const IrSpan whole = ir_axis_span(state->array, 0);
    IrExpr *value = zero_of(state->array->type);
    ir_assume_at_most(&known, whole.first, subscript);
    ir_assume_at_most(&known, subscript, whole.last);
    if (state->stage->is_sweep) {
        ir_assume_at_most(&known, state->stage->span.first, ir_use(level));
        ir_assume_at_most(&known, ir_use(level), state->stage->span.last);
    }
    VEC_EACH (definition, state->definitions) {
        IrExpr *test = ir_is_within(&known, subscript, definition->span);
        test = definition->condition ? both(test, definition->condition) : test;
        IrExpr *own = ir_with_value(definition->formula, level, subscript);
        if (!is_literal(test, 0))
            value = own && (value || is_literal(test, 1)) ? choose(test, own, value) : NULL;
    }
    return value && size_of(value, 2 * LARGEST_FORMULA) <= 2 * LARGEST_FORMULA ? value : NULL;
}

static IrExpr *recomputed(IrRewriter *rewriter, IrExpr *expr)
{
    Recomputation *state = rewriter->context;
    if (expr->kind != IR_ELEMENT || ir_plain_variable(ir_operand(expr, 0)) != state->array)
        return NULL;
    IrExpr *subscript = ir_simplified(&(IrKnowledge){0}, ir_operand(expr, 1));
    bool is_end = ir_is_fixed(&state->stages->known, subscript);
    bool is_swept = state->stage->is_sweep && ir_count_uses(subscript, state->stages->level);
    IrExpr *value = (is_end || (is_swept && !state->only_ends)) && ir_only_reads(subscript)
                        ? value_at(state, ir_cast(state->stages->level->type, subscript))
                        : NULL;
    VEC_EACH (earlier, state->subscripts)
        is_end |= ir_same_expression(*earlier, subscript);
    if (value && !is_end) {
        VEC_PUSH_PASSING(state->subscripts, subscript);
        state->operations += cost_of(value);
    }
    return value;
}

// Whether an inner loop passes over the elements, so that each would be computed many times.
static bool is_reused(const IrStage *stage, const IrAccessGroup *group)
{
    VEC_EACH (access, group->all)
        for (const IrContext *outer = (*access)->context; outer; outer = outer->outer)
            if (outer->statement->kind == IR_DO && outer->statement != stage->statement &&
                (*access)->place && ir_count_uses((*access)->place, outer->statement->variable))
                return true;
    return false;
}

typedef struct {
    const IrEffects *effects;
    const IrVariable *level;
    bool may_change;
} Change;

static void note_change(const IrAccess *access, void *context)
{
    Change *change = context;
    change->may_change |= access->root != change->level && ir_may_change(change->effects, access);
}

// Forgets the formulas that lose their values, or their names, in the statements.
static void forget_changed(Recomputation *state, IrStmtList list, const IrEffects *effects)
{
    bool changes_all = effects->kinds & ~(unsigned)IR_EFFECT_ATOMIC || ir_moves_pointer(list);
    VEC_EACH (definition, state->definitions) {
        Change change = {effects, state->stages->level, changes_all};
        const IrStmt holder = {IR_EVALUATE, .value = definition->formula};
        ir_visit_accesses(&holder, NULL, note_change, &change);
        IrExprList parts = ir_all_own_expressions(&holder);
        VEC_EACH (part, parts)
            change.may_change |= g_hash_table_contains(effects->declared, ir_plain_variable(*part));
        definition->formula = change.may_change ? NULL : definition->formula;
    }
}

// What the stage in hand assigns, which must be one element in each trip.
static Definition definition_by(const Recomputation *state, const IrEffects *effects)
{
    const IrStage *stage = state->stage;
    const IrAccessList writes = ir_accesses_to(effects, state->array)->writes;
    IrExpr *element = writes.items[0]->place, *level = ir_use(state->stages->level);
    const Definition unknown = {.span = ir_axis_span(state->array, 0)};
    int64_t offset = 0;
    VEC_EACH (write, writes)
        if (!element || !(*write)->place || !ir_same_expression((*write)->place, element))
            return unknown;
    IrExpr *subscript = element->kind == IR_ELEMENT ? ir_operand(element, 1) : NULL;
    if (!subscript || effects->has_jumps ||
        !(stage->is_sweep ? ir_differ_by(subscript, level, &offset)
                          : ir_is_fixed(&state->stages->known, subscript)))
        return unknown;
    IrVariable *before = ir_new_local("before", stage->statement->at, element->type);
    Formulas formulas = {0};
    VEC_PUSH_PASSING(formulas, (Formula){element, ir_use(before)});
    run(state->stages, &formulas,
        stage->is_sweep ? stage->statement->body
                        : (IrStmtList){(IrStmt *[]){stage->statement}, 1, 0});
    Definition definition = {{subscript, subscript}, stage->condition, formulas.items[0].value};
    if (definition.formula && ir_count_uses(definition.formula, before)) {
        IrExpr *value = value_at(state, subscript);
        definition.formula = value ? ir_with_value(definition.formula, before, value) : NULL;
    }
    definition.formula = definition.formula ? ir_rounded(definition.formula) : NULL;
    if (stage->is_sweep && offset && !ir_is_near_end(state->stages, stage->span.first))
        return unknown;
    if (stage->is_sweep) {
        definition.span = (IrSpan){plus(stage->span.first, number(offset)),
                                   plus(stage->span.last, number(offset))};
        definition.formula =
            ir_with_value(definition.formula, level->variable, minus(level, number(offset)));
    }
    return definition;
}

int ir_recompute(IrStages *stages, IrVariable *array, bool only_ends)
{
    Recomputation state = {stages, array, .only_ends = only_ends};
    int last = array->rank == 1 ? stages->all.count - 1 : -1, saved = 0;
    bool has_changed = false;
    while (last >= 0 && !ir_mentions(stages->all.items[last].statement, array))
        last--;
    for (int k = 0; k <= last; k++) {
        IrStage *stage = &stages->all.items[k];
        IrStmt *statement = stage->statement;
        const IrStmtList own = {&statement, 1, 0};
        if (!state.definitions.count && !ir_mentions(statement, array))
            continue;
        const IrEffects *effects = ir_effects(own);
        const IrAccessGroup *group = ir_accesses_to(effects, array);
        // A lone assignment reads before it writes.
        bool is_lone = statement->kind == IR_EVALUATE && statement->value->kind == IR_ASSIGN &&
                       ir_only_reads(ir_operand(statement->value, 0)) &&
                       ir_is_pure(ir_operand(statement->value, 1));
        state.stage = stage;
        state.subscripts = (IrExprList){0};
        if (!is_lone)
            forget_changed(&state, own, effects);
        if (group->all.count && (is_lone || !group->writes.count) &&
            statement->kind != IR_DECLARE && !is_reused(stage, group)) {
            int reads = group->all.count;
            ir_rewrite_statements(&(IrRewriter){NULL, recomputed, .context = &state}, own);
            effects = ir_effects(own);
            has_changed |= ir_accesses_to(effects, array)->all.count < reads;
            if (!stage->is_sweep)
                ir_find_level(stages, stage);
        }
        if (group->writes.count) {
            const Definition definition = definition_by(&state, effects);
            saved += stage->is_sweep && definition.formula ? cost_of(definition.formula) : 0;
            VEC_PUSH_PASSING(state.definitions, definition);
        }
        if (is_lone || group->writes.count)
            forget_changed(&state, own, effects);
    }
    return has_changed ? MAX(state.operations - saved, 0) : -1;
}
