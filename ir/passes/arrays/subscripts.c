// Rewrites a sweep's reads so that each is at a fixed distance from its level, as contraction
// needs. A subscript that can take only a few such values, as an upwind or a periodic neighbour's
// does, becomes a choice among elements. One at an end of the array is written in terms of the
// index where a test has fixed that, and is otherwise read before the loop.
#include "ir/passes/arrays/stages.h"

#include "base/text.h"

enum { MOST_VALUES = 4, LONGEST_WRAP = 3, LONGEST_OFFSET = 4 };

// All values that an integer may have, in terms of loop indices and fixed scalars; none if unknown.
typedef struct {
    const IrVariable *variable;
    IrExprList values;
} ValueSet;

typedef VEC(ValueSet) ValueSets;

typedef struct {
    const IrTrial *trial;
    const IrStmt *loop; // the innermost, if its bounds are fixed and its step is constant
    ValueSets sets;     // of the scalars, here
} Walk;

// ---- Sets of values ----

static IrExprList united(IrExprList one, IrExprList other)
{
    IrExprList all = {0};
    for (int k = 0; one.count && other.count && k < one.count + other.count; k++) {
        IrExpr *value = k < one.count ? one.items[k] : other.items[k - one.count];
        bool is_new = true;
        int64_t gap = 0;
        VEC_EACH (earlier, all)
            is_new &= !ir_differ_by(*earlier, value, &gap) || gap;
        if (is_new)
            VEC_PUSH_PASSING(all, value);
    }
    return all.count <= MOST_VALUES ? all : (IrExprList){0};
}

static IrExprList values_of_variable(ValueSets sets, const IrVariable *variable)
{
    VEC_EACH (set, sets)
        if (set->variable == variable)
            return set->values;
    return (IrExprList){0};
}

static bool is_signed(const IrExpr *expr)
{
    return (expr->type->kind == IR_INT && expr->type->bytes >= 4) || expr->type->kind == IR_INDEX;
}

// The least constant that the sum is known not to pass; more than LONGEST_WRAP if there is none.
static int excess_of(const IrKnowledge *known, IrExpr *sum)
{
    int excess = 0;
    while (excess <= LONGEST_WRAP && !ir_proves_at_most(known, sum, number(excess)))
        excess++;
    return excess;
}

// `modulo(x, n)` is x, or a few values at the other end, if x strays only a little from 0 to n - 1.
// A remainder is the same where its dividend is x + n, or where x is not negative.
static IrExprList wrapped_values(const Walk *walk, const IrExpr *expr)
{
    const bool is_remainder = expr->kind == IR_BINARY && expr->op == IR_OP_REMAINDER;
    if ((!is_remainder && !text_equal(expr->text, "cufc::integer_modulo")) || !is_signed(expr))
        return (IrExprList){0};
    IrExpr *x = ir_operand(expr, 0), *period = ir_operand(expr, 1);
    const IrStmt *loop = walk->loop;
    IrKnowledge known = walk->trial->known;
    if (!ir_is_fixed(&known, x) || !ir_is_fixed(&known, period) ||
        ir_count_uses(period, loop->variable) || ir_multiple_of(loop->variable, x) != 1)
        return (IrExprList){0};
    const bool rises = loop->step->integer > 0;
    IrExpr *low = rises ? loop->first : loop->last, *high = rises ? loop->last : loop->first;
    ir_assume_at_most(&known, low, high);
    period = ir_simplified(&known, period);
    for (int turns = 0; turns < 2 && ir_proves_below(&known, number(0), period); turns++) {
        const int below =
            excess_of(&known, minus(number(0), ir_with_value(x, loop->variable, low)));
        const int above = excess_of(
            &known, minus(ir_with_value(x, loop->variable, high), minus(period, number(1))));
        if (below + above <= LONGEST_WRAP && !(is_remainder && below && !turns)) {
            IrExprList values = IR_LIST(x);
            for (int k = -below; k < above; k++)
                VEC_PUSH(values, k < 0 ? plus(period, number(k)) : number(k));
            return values;
        }
        x = minus(x, period);
    }
    return (IrExprList){0};
}

static IrExprList values_of(const Walk *walk, IrExpr *expr)
{
    IrExpr **operands = expr->operands.items;
    if (expr->type->kind == IR_BOOL && ir_only_reads(expr))
        return IR_LIST(number(0), number(1));
    if (!is_signed(expr))
        return (IrExprList){0};
    if (expr->op == IR_OP_GROUP ||
        (expr->kind == IR_CAST && (operands[0]->type->bytes <= 4 || expr->type->bytes == 8)))
        return values_of(walk, operands[0]);
    if (expr->kind == IR_CONDITIONAL && ir_only_reads(operands[0]))
        return united(values_of(walk, operands[1]), values_of(walk, operands[2]));
    if (expr->kind == IR_BINARY && (expr->op == IR_OP_ADD || expr->op == IR_OP_SUBTRACT)) {
        const IrExprList lefts = values_of(walk, operands[0]),
                         rights = values_of(walk, operands[1]);
        IrExprList sums = {0};
        VEC_EACH (left, lefts)
            VEC_EACH (right, rights)
                VEC_PUSH_PASSING(sums, (expr->op == IR_OP_ADD ? plus : minus)(*left, *right));
        return united(sums, sums);
    }
    if (ir_is_fixed(&walk->trial->known, expr))
        return IR_LIST(expr);
    return expr->kind == IR_VARIABLE ? values_of_variable(walk->sets, expr->variable)
                                     : wrapped_values(walk, expr);
}

// ---- Reads ----

static IrVariable *vector_of(const Walk *walk, const IrExpr *expr)
{
    IrVariable *array = expr->kind == IR_ELEMENT ? ir_plain_variable(ir_operand(expr, 0)) : NULL;
    return array && array->rank == 1 && ir_is_long_local(array) &&
                   ir_is_plain_array(walk->trial, array)
               ? array
               : NULL;
}

static IrExpr *chosen_element(IrRewriter *rewriter, IrExpr *expr)
{
    const Walk *walk = rewriter->context;
    const IrExprList wrapped = wrapped_values(walk, expr);
    if (wrapped.count) { // so that the trips between the ends need no division
        const IrSpan period = {number(0), minus(ir_operand(expr, 1), number(1))};
        return choose(ir_is_within(&walk->trial->known, wrapped.items[0], period),
                      ir_cast(expr->type, wrapped.items[0]), expr);
    }
    if (!vector_of(walk, expr))
        return NULL;
    IrExpr *subscript = ir_operand(expr, 1), *chosen = NULL;
    const IrExprList values = values_of(walk, subscript);
    bool follows_loop = false;
    VEC_EACH (value, values)
        follows_loop |= ir_count_uses(*value, walk->loop->variable);
    if (values.count < 2 || !follows_loop)
        return NULL;
    subscript = ir_rewritten(rewriter, subscript);
    for (int k = values.count - 1; k >= 0; k--) {
        IrExpr *one = ir_element(ir_operand(expr, 0), IR_LIST(values.items[k]));
        chosen =
            chosen ? choose(combine(IR_OP_EQUAL, subscript, values.items[k]), one, chosen) : one;
    }
    return chosen;
}

// The one value that the loop's index has where the test has this outcome, or NULL.
static IrExpr *index_where(const Walk *walk, const IrExpr *test, bool outcome)
{
    const IrStmt *loop = walk->loop;
    if (test->kind == IR_CAST || test->op == IR_OP_GROUP)
        return index_where(walk, ir_operand(test, 0), outcome);
    if (test->kind != IR_BINARY || test->op < IR_OP_EQUAL || test->op > IR_OP_GREATER_EQUAL ||
        ir_plain_variable(ir_operand(test, 0)) != loop->variable)
        return NULL;
    IrExpr *limit = ir_operand(test, 1);
    if (!ir_is_fixed(&walk->trial->known, limit) || ir_count_uses(limit, loop->variable))
        return NULL;
    if (test->op <= IR_OP_NOT_EQUAL)
        return outcome == (test->op == IR_OP_EQUAL) ? limit : NULL;
    const bool is_below = outcome == (test->op <= IR_OP_LESS_EQUAL);
    const bool is_strict = outcome == (test->op == IR_OP_LESS || test->op == IR_OP_GREATER);
    IrExpr *end = is_below == (loop->step->integer > 0) ? loop->first : loop->last;
    int64_t gap = 0;
    return ir_differ_by(limit, end, &gap) && gap == (is_below ? is_strict : -is_strict) ? end
                                                                                        : NULL;
}

typedef struct {
    const Walk *walk;
    IrExpr *index; // its value
} Position;

static IrExpr *relative_element(IrRewriter *rewriter, IrExpr *expr)
{
    const Position *position = rewriter->context;
    int64_t offset = 0;
    if (!vector_of(position->walk, expr) ||
        !ir_differ_by(ir_operand(expr, 1), position->index, &offset) ||
        ABS(offset) > LONGEST_OFFSET)
        return NULL;
    return ir_element(ir_operand(expr, 0),
                      IR_LIST(plus(ir_use(position->walk->loop->variable), number(offset))));
}

typedef struct {
    const Walk *walk;
    const IrStmt *loop;
    const IrEffects *effects;
    IrStmtList *before;
    IrExprList elements, scalars;
} Hoisting;

// The loop may not have read it, so the element need not exist.
static IrExpr *hoisted_element(IrRewriter *rewriter, IrExpr *expr)
{
    Hoisting *hoisting = rewriter->context;
    const IrKnowledge *known = &hoisting->walk->trial->known;
    const IrVariable *array = vector_of(hoisting->walk, expr);
    if (!array || array->type->kind > IR_COMPLEX ||
        ir_accesses_to(hoisting->effects, array)->writes.count ||
        g_hash_table_contains(hoisting->effects->declared, array))
        return NULL;
    const IrSpan whole = ir_axis_span(array, 0);
    IrExpr *subscript = ir_operand(expr, 1);
    int64_t gap = 0;
    if (!ir_differ_by(subscript, whole.first, &gap) && !ir_differ_by(subscript, whole.last, &gap))
        return NULL;
    for (int k = 0; k < hoisting->elements.count; k++)
        if (ir_same_expression(hoisting->elements.items[k], expr))
            return hoisting->scalars.items[k];
    const Location at = hoisting->loop->at;
    IrVariable *scalar = ir_new_local(array->name, at, array->type);
    subscript = ir_simplified(known, subscript);
    scalar->initial =
        choose(ir_is_within(known, subscript, whole),
               ir_element(ir_operand(expr, 0), IR_LIST(subscript)), zero_of(array->type));
    ir_append_declare(hoisting->before, scalar);
    VEC_PUSH_PASSING(hoisting->elements, expr);
    VEC_PUSH_PASSING(hoisting->scalars, ir_use(scalar));
    return ir_use(scalar);
}

// ---- Statements ----

// Drops the sets of the scalars that the statement assigns, or whose values name its declarations.
static void forget(ValueSets *sets, const IrEffects *effects, bool only_out_of_scope)
{
    ValueSets kept = {0};
    VEC_EACH (set, *sets) {
        bool holds = only_out_of_scope || !ir_accesses_to(effects, set->variable)->writes.count;
        VEC_EACH (value, set->values) {
            IrExprList parts = {0};
            ir_flatten_expression(*value, &parts);
            VEC_EACH (part, parts)
                holds &= !g_hash_table_contains(effects->declared, ir_plain_variable(*part));
        }
        if (holds)
            VEC_PUSH_PASSING(kept, *set);
    }
    *sets = kept;
}

static void walk_list(Walk *walk, IrStmtList *list);

static void walk_loop(const Walk *outside, IrStmt *loop)
{
    const IrKnowledge *known = &outside->trial->known;
    Walk inside = {.trial = outside->trial};
    if (loop->kind == IR_DO && ir_constant(loop->step, NULL) && ir_is_fixed(known, loop->first) &&
        ir_is_fixed(known, loop->last))
        inside.loop = loop;
    const bool is_added = inside.loop && g_hash_table_add(known->fixed, loop->variable->facts);
    walk_list(&inside, &loop->body);
    if (is_added)
        g_hash_table_remove(known->fixed, loop->variable->facts);
}

// Within a trip of `walk->loop`.
static void walk_statement(Walk *walk, IrStmt *statement)
{
    const IrEffects *effects = ir_effects((IrStmtList){&statement, 1, 0});
    IrExpr *value = NULL;
    const IrVariable *target = ir_assigned_scalar(statement, &value);
    const IrExprList values =
        target ? values_of(walk, ir_cast(target->type, value)) : (IrExprList){0};
    const bool is_branch = statement->kind == IR_IF && ir_only_reads(statement->value);
    if (statement->kind == IR_LABEL || statement->kind == IR_CASE)
        walk->sets = (ValueSets){0};
    if (!is_branch && statement->kind != IR_BLOCK)
        forget(&walk->sets, effects, false);
    if (!ir_is_loop(statement))
        ir_rewrite_own(&(IrRewriter){NULL, chosen_element, .context = walk}, statement);
    if (values.count && ir_is_own_number(walk->trial, target))
        VEC_PUSH_PASSING(walk->sets, (ValueSet){target, values});
    if (ir_is_loop(statement))
        return;
    for (int outcome = 0; is_branch && outcome < 2; outcome++) {
        Position position = {walk, index_where(walk, statement->value, outcome)};
        if (position.index)
            ir_rewrite_statements(&(IrRewriter){NULL, relative_element, &position, true},
                                  outcome ? statement->body : statement->otherwise);
    }
    Walk taken = *walk, other = *walk;
    taken.sets.capacity = taken.sets.count, other.sets.capacity = other.sets.count;
    walk_list(&taken, &statement->body);
    walk_list(&other, &statement->otherwise);
    if (!is_branch && statement->kind != IR_BLOCK)
        return;
    walk->sets = (ValueSets){0};
    VEC_EACH (set, taken.sets) {
        const IrExprList theirs =
            is_branch ? values_of_variable(other.sets, set->variable) : set->values;
        VEC_PUSH_PASSING(walk->sets, (ValueSet){set->variable, united(theirs, set->values)});
    }
    forget(&walk->sets, effects, true);
}

static void walk_list(Walk *walk, IrStmtList *list)
{
    IrStmtList out = {0};
    VEC_EACH (each, *list) {
        IrStmt *statement = *each;
        if (walk->loop) {
            walk_statement(walk, statement);
        } else if (!ir_is_loop(statement)) {
            walk_list(walk, &statement->body);
            walk_list(walk, &statement->otherwise);
        }
        if (ir_is_loop(statement))
            walk_loop(walk, statement);
        if (statement->kind == IR_DO && !ir_has_labels(*list)) {
            Hoisting hoisting = {walk, statement, ir_effects((IrStmtList){each, 1, 0}),
                                 .before = &out};
            ir_rewrite_statements(&(IrRewriter){NULL, hoisted_element, .context = &hoisting},
                                  statement->body);
        }
        VEC_PUSH(out, statement);
    }
    *list = out;
}

void ir_regularise_subscripts(IrTrial *trial)
{
    walk_list(&(Walk){.trial = trial}, &trial->function->body);
    ir_refresh_trial(trial);
}
