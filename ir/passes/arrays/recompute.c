// Computes an array's elements where they are read, if one sweep defines them all from things that
// do not change meanwhile. The sweep's body is run symbolically to find the formula.
#include "ir/passes/arrays/stages.h"

#include <string.h>

enum { LARGEST_FORMULA = 160, DIVISION_COST = 12, FUNCTION_COST = 40 };

// ---- Dead assignments ----

// Whether it can be dropped or repeated.
static bool is_pure(IrExpr *expr)
{
    IrStmt holder = {IR_EVALUATE, .value = expr};
    const IrStmtList list = {(IrStmt *[]){&holder}, 1, 0};
    if (ir_only_reads(expr))
        return true;
    const IrEffects *effects = ir_effects(list);
    VEC_EACH (group, effects->groups)
        if ((*group)->writes.count)
            return false;
    return !effects->kinds && !ir_is_wall(list, effects);
}

// The variable that the statement assigns, in whole or an element.
static IrVariable *assigned_by(const IrStmt *statement)
{
    if (statement->kind == IR_DECLARE)
        return statement->variable;
    if (statement->kind != IR_EVALUATE || statement->value->kind != IR_ASSIGN)
        return NULL;
    const IrExpr *target = ir_operand(statement->value, 0);
    return ir_plain_variable(target->kind == IR_ELEMENT ? ir_operand(target, 0) : target);
}

static bool is_removable(const IrTrial *trial, const IrVariable *variable)
{
    return variable->rank ? ir_is_plain_array(trial, variable) : ir_is_own_number(trial, variable);
}

// Takes out of `dead` what the statements read, but for an update of a variable from itself.
static void note_reads(IrStmtList list, GHashTable *dead)
{
    VEC_EACH (each, list) {
        const IrStmt *statement = *each;
        const IrVariable *target = assigned_by(statement);
        IrExpr *value =
            statement->kind == IR_DECLARE ? statement->variable->initial : statement->value;
        if (target && value && statement->kind == IR_EVALUATE &&
            !(is_pure(ir_operand(value, 0)) && is_pure(ir_operand(value, 1))))
            target = NULL;
        if (statement->kind == IR_DO || (statement->kind == IR_DECLARE && value && !is_pure(value)))
            g_hash_table_remove(dead, statement->variable);
        IrExprList parts = ir_all_own_expressions(statement);
        VEC_EACH (part, parts)
            if (ir_plain_variable(*part) != target)
                g_hash_table_remove(dead, ir_plain_variable(*part));
        note_reads(statement->body, dead);
        note_reads(statement->otherwise, dead);
    }
}

// Drops what is dead within the statement, and returns whether all of it is.
static bool is_dead(IrStmt *statement, GHashTable *dead, const IrVariable *level, bool *has_changed)
{
    IrStmtList *lists[] = {&statement->body, &statement->otherwise};
    for (int k = 0; k < 2; k++) {
        IrStmtList kept = {0};
        VEC_EACH (inner, *lists[k])
            if (!is_dead(*inner, dead, level, has_changed))
                VEC_PUSH(kept, *inner);
        *has_changed |= kept.count < lists[k]->count;
        *lists[k] = kept;
    }
    if (assigned_by(statement))
        return g_hash_table_contains(dead, assigned_by(statement));
    return !statement->body.count && !statement->otherwise.count &&
           (statement->kind == IR_BLOCK ||
            (statement->kind == IR_IF && is_pure(statement->value)) ||
            (statement->kind == IR_DO && statement->variable == level));
}

void ir_drop_dead_assignments(IrStages *stages)
{
    for (bool has_changed = true; has_changed;) {
        const IrStmtList list = ir_stage_statements(stages, 0, stages->all.count - 1);
        GHashTable *dead = arena_table_passing();
        IrStmtList all = {0};
        ir_flatten_statements(list, &all);
        VEC_EACH (statement, all)
            if ((*statement)->kind == IR_DECLARE &&
                is_removable(stages->trial, (*statement)->variable))
                g_hash_table_add(dead, (*statement)->variable);
        VEC_EACH (scalar, stages->scalars)
            if (is_removable(stages->trial, *scalar))
                g_hash_table_add(dead, *scalar);
        note_reads(list, dead);
        VEC_EACH (stage, stages->all) {
            IrStmt holder = {IR_DO, .first = stage->span.first, .last = stage->span.last};
            note_reads((IrStmtList){(IrStmt *[]){&holder}, 1, 0}, dead);
        }
        int kept = 0;
        has_changed = false;
        VEC_EACH (stage, stages->all)
            if (!is_dead(stage->statement, dead, stages->level, &has_changed))
                stages->all.items[kept++] = *stage;
        has_changed |= kept < stages->all.count;
        stages->all.count = kept;
    }
}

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
    IrVariable *variable = assigned_by(statement);
    bool declares = statement->kind == IR_DECLARE;
    IrExpr *place = declares ? ir_use(variable) : ir_operand(statement->value, 0);
    IrExpr *value = declares ? variable->initial : ir_operand(statement->value, 1);
    bool is_followed =
        value && (declares || !statement->value->op) && is_pure(value) &&
        (variable->rank
             ? !declares && variable->rank == 1 && ir_swept_axis(stages, variable) == 0 &&
                   ir_differ_by(ir_operand(place, 1), ir_use(stages->level), &(int64_t){0})
             : ir_is_own_number(stages->trial, variable));
    value = is_followed ? evaluated(formulas, ir_cast(variable->type, value)) : NULL;
    value = value && variable->rank ? ir_rounded(value) : value;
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
        if (assigned_by(statement))
            run_assignment(stages, formulas, statement);
        else if (statement->kind == IR_BLOCK)
            run(stages, formulas, statement->body);
        else if (statement->kind == IR_IF && is_pure(statement->value))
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
        cost =
            strstr(" cufc::rounded cufc::square cufc::abs cufc::sign fabs fmin fmax ", expr->text)
                ? 1
                : FUNCTION_COST;
    VEC_EACH (operand, expr->operands)
        cost += cost_of(*operand);
    return cost;
}

// ---- Substitution ----

typedef struct {
    const IrStages *stages;
    const IrVariable *array;
    IrExpr *formula;
    int64_t offset;        // of the element that it gives, from the level
    IrExprList subscripts; // the different ones of the stage in hand
} Substitution;

static IrExpr *recomputed(IrRewriter *rewriter, IrExpr *expr)
{
    Substitution *substitution = rewriter->context;
    if (expr->kind != IR_ELEMENT || ir_plain_variable(ir_operand(expr, 0)) != substitution->array)
        return NULL;
    IrExpr *subscript = ir_rewritten(rewriter, ir_operand(expr, 1));
    bool is_new = true;
    VEC_EACH (earlier, substitution->subscripts)
        is_new &= !ir_same_expression(*earlier, subscript);
    if (is_new)
        VEC_PUSH_PASSING(substitution->subscripts, subscript);
    subscript = ir_simplified(&(IrKnowledge){0}, minus(subscript, number(substitution->offset)));
    return ir_with_value(substitution->formula, substitution->stages->level, subscript);
}

// Whether the stage only reads the array's elements as values, and each about once.
static bool reads_plainly(const IrStage *stage, const IrAccessGroup *group)
{
    VEC_EACH (each, group->all) {
        const IrAccess *access = *each;
        int loops = 0;
        for (const IrContext *outer = access->context; outer; outer = outer->outer)
            loops += ir_is_loop(outer->statement);
        if (access->flow.how & ~(unsigned)(IR_READS | IR_IN_PART) || !access->place ||
            access->place->kind != IR_ELEMENT || !ir_only_reads(access->place) ||
            (loops > 1 &&
             !(stage->is_sweep && ir_count_uses(access->place, stage->statement->variable))) ||
            (loops && stage->statement->kind != IR_DO))
            return false;
    }
    IrExprList parts = ir_expressions_within((IrStmtList){(IrStmt *[]){stage->statement}, 1, 0});
    VEC_EACH (part, parts)
        for (int k = 0; (*part)->kind == IR_CALL && k < (*part)->operands.count; k++)
            if ((*part)->function->parameters.items[k]->by_reference &&
                ir_locate(ir_operand(*part, k)).root == group->root)
                return false;
    return stage->statement->kind != IR_DECLARE;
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

// Whether the formula has its value, and its names, until the stage `last` has run.
static bool lasts(const IrStages *stages, IrExpr *formula, int first, int last)
{
    Change change = {ir_effects(ir_stage_statements(stages, first, last)), .level = stages->level};
    const IrStmt holder = {IR_EVALUATE, .value = formula};
    ir_visit_accesses(&holder, NULL, note_change, &change);
    IrExprList parts = ir_all_own_expressions(&holder);
    VEC_EACH (part, parts)
        change.may_change |=
            g_hash_table_contains(change.effects->declared, ir_plain_variable(*part));
    return !change.may_change && !ir_moves_pointer(ir_stage_statements(stages, first, last)) &&
           !(change.effects->kinds & ~(unsigned)IR_EFFECT_ATOMIC);
}

int ir_recompute(IrStages *stages, IrVariable *array)
{
    int definer = -1, last = -1;
    for (int k = 0; array->rank == 1 && k < stages->all.count; k++) {
        const IrStage *stage = &stages->all.items[k];
        if (!ir_mentions(stage->statement, array))
            continue;
        const IrAccessGroup *group =
            ir_accesses_to(ir_effects(ir_stage_statements(stages, k, k)), array);
        if (definer < 0 ? !stage->is_sweep || stage->condition : !reads_plainly(stage, group))
            return -1;
        definer = definer < 0 ? k : definer;
        last = k;
    }
    if (last == definer)
        return -1;
    const IrStmt *sweep = stages->all.items[definer].statement;
    const IrEffects *own = ir_effects(sweep->body);
    const IrAccessGroup *assigned = ir_accesses_to(own, array);
    Substitution substitution = {stages, .array = array};
    Formulas formulas = {0};
    if (own->has_jumps || !assigned->writes.count)
        return -1;
    IrExpr *element = assigned->writes.items[0]->place;
    VEC_EACH (write, assigned->writes)
        if (!element || !(*write)->place || !ir_same_expression((*write)->place, element))
            return -1;
    run(stages, &formulas, sweep->body);
    substitution.formula =
        formula_for(&formulas, element) ? formula_for(&formulas, element)->value : NULL;
    // An element that was never assigned may be read harmlessly, but its operands may not exist.
    const IrStmtList users = ir_stage_statements(stages, definer, last);
    if (!substitution.formula || !lasts(stages, substitution.formula, definer, last) ||
        ir_sections(&(IrKnowledge){stages->trial->known.fixed, .effects = ir_effects(users)}, array,
                    users)
            .exposed.count)
        return -1;
    int copies = -1;
    ir_differ_by(ir_operand(element, 1), ir_use(stages->level), &substitution.offset);
    for (int k = definer + 1; k <= last; k++) {
        IrStage *stage = &stages->all.items[k];
        substitution.subscripts = (IrExprList){0};
        if (ir_mentions(stage->statement, array))
            ir_rewrite_statements(&(IrRewriter){NULL, recomputed, .context = &substitution},
                                  (IrStmtList){&stage->statement, 1, 0});
        copies +=
            stage->is_sweep || stage->statement->kind == IR_DO ? substitution.subscripts.count : 0;
    }
    return MAX(copies, 0) * cost_of(substitution.formula);
}
