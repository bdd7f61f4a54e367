// Puts statements in the form that the analysis of sweeps reads. Integers that are known in terms
// of loop indices and fixed scalars are written so, as are the bounds of arrays. A subscript that
// is clamped at the end of a loop becomes a choice of elements, a chain of assignments becomes
// several, and `continue` becomes a branch.
#include "ir/passes/arrays/arrays.h"

enum { LARGEST_VALUE = 24, LONGEST_OVERSHOOT = 4 };

typedef struct {
    const IrTrial *trial;
    GHashTable *values;      // of scalars, here
    IrVariableList assigned; // those that have got one in the constructs round here
    GHashTable *fixed_axes;  // the arrays whose declared bounds still mean what they did
    const IrContext *loops;
} Propagation;

// `x < y ? p : q` is a minimum if p - q is x - y or one more, and a maximum if q - p is.
static IrExpr *as_extreme(IrExpr *choice)
{
    const IrExpr *test = ir_operand(choice, 0);
    IrExpr *p = ir_operand(choice, 1), *q = ir_operand(choice, 2);
    if (test->kind != IR_BINARY || test->op < IR_OP_LESS || test->op > IR_OP_GREATER_EQUAL ||
        (ir_operand(test, 0)->type->kind != IR_INT && ir_operand(test, 0)->type->kind != IR_INDEX))
        return choice;
    int side = test->op >= IR_OP_GREATER;
    IrExpr *gap = minus(ir_operand(test, side), ir_operand(test, 1 - side));
    if (test->op == IR_OP_LESS_EQUAL || test->op == IR_OP_GREATER_EQUAL)
        gap = minus(gap, number(1));
    for (int is_max = 0; is_max < 2; is_max++) {
        int64_t excess = 0;
        if (ir_differ_by(is_max ? minus(q, p) : minus(p, q), gap, &excess) && excess >= 0 &&
            excess <= 1)
            return ir_cast(choice->type, combine(is_max ? IR_OP_MAX : IR_OP_MIN, p, q));
    }
    return choice;
}

// `a(min(k + 1, n))` is `k + 1 <= n ? a(k + 1) : a(k)` where k goes up to n.
static IrExpr *unclamped(const Propagation *propagation, IrExpr *element)
{
    for (int axis = 1; axis < element->operands.count; axis++) {
        const IrSum sum = ir_sum_of(NULL, ir_operand(element, axis));
        const IrExpr *clamp =
            sum.count == 1 && sum.terms[0].coefficient == 1 ? sum.terms[0].factor : element;
        int sign = clamp->op == IR_OP_MIN ? 1 : clamp->op == IR_OP_MAX ? -1 : 0;
        for (const IrContext *outer = propagation->loops; sign && outer; outer = outer->outer) {
            const IrStmt *loop = outer->statement;
            int side = ir_multiple_of(loop->variable, ir_operand(clamp, 1)) == 1;
            IrExpr *moving = ir_operand(clamp, side), *limit = ir_operand(clamp, 1 - side);
            IrExpr *end = (loop->step->integer > 0) == (sign > 0) ? loop->last : loop->first;
            if (ir_multiple_of(loop->variable, moving) != 1 ||
                !ir_is_fixed(&propagation->trial->known, (IrExpr *)clamp))
                continue;
            IrExpr *excess =
                times(number(sign), minus(ir_with_value(moving, loop->variable, end), limit));
            int64_t overshoot = 0;
            while (overshoot <= LONGEST_OVERSHOOT &&
                   !ir_proves_at_most(&propagation->trial->known, excess, number(overshoot)))
                overshoot++;
            if (overshoot > LONGEST_OVERSHOOT)
                continue;
            IrExpr *chosen = NULL;
            for (int64_t back = overshoot; back >= 0; back--) {
                IrExpr *subscript = minus(moving, number(sign * back)),
                       *one = ir_copy_node(element);
                one->operands.items[axis] = plus(subscript, number(sum.constant));
                IrExpr *fits =
                    combine(sign > 0 ? IR_OP_LESS_EQUAL : IR_OP_GREATER_EQUAL, subscript, limit);
                chosen = chosen ? choose(fits, one, chosen) : one;
            }
            return chosen;
        }
    }
    return element;
}

static IrExpr *propagated(IrRewriter *rewriter, IrExpr *expr)
{
    const Propagation *propagation = rewriter->context;
    const IrKnowledge *known = &propagation->trial->known;
    const IrVariable *array = expr->operands.count ? ir_plain_variable(ir_operand(expr, 0)) : NULL;
    if (expr->kind == IR_VARIABLE)
        return g_hash_table_lookup(propagation->values, expr->variable);
    if ((expr->kind == IR_LOWER || expr->kind == IR_EXTENT) && array && array->rank &&
        g_hash_table_contains(propagation->fixed_axes, &array->dimensions[expr->integer])) {
        const IrDimension *declared = &array->dimensions[expr->integer];
        return ir_cast(expr->type, expr->kind == IR_LOWER
                                       ? declared->lower
                                       : ir_extreme(known, IR_OP_MAX, declared->extent, number(0)));
    }
    bool is_choice = expr->kind == IR_CONDITIONAL && expr->type->kind == IR_INT;
    if (!is_choice && !(expr->kind == IR_ELEMENT && ir_is_long_local(array)))
        return NULL;
    IrExpr *copy = ir_copy_node(expr);
    bool is_fixed = true;
    for (int k = !is_choice; k < copy->operands.count; k++) {
        IrExpr *operand = copy->operands.items[k] = ir_rewritten(rewriter, ir_operand(copy, k));
        is_fixed &= k ? ir_is_fixed(known, operand)
                      : operand->kind == IR_BINARY && ir_is_fixed(known, ir_operand(operand, 0)) &&
                            ir_is_fixed(known, ir_operand(operand, 1));
    }
    return !is_fixed ? copy : is_choice ? as_extreme(copy) : unclamped(propagation, copy);
}

// Sums see through conversions, so one that may wrap round must stay behind its variable's name.
static bool may_wrap(const Propagation *propagation, const IrExpr *expr)
{
    if (expr->kind != IR_CAST || expr->type->bytes != 4)
        return false;
    const IrExpr *wide = ir_operand(expr, 0);
    for (const IrContext *outer = propagation->loops; outer; outer = outer->outer)
        if (ir_count_uses(wide, outer->statement->variable))
            return false;
    return wide->type->bytes == 8 && wide->type->kind != IR_INDEX;
}

static void remember(Propagation *propagation, IrVariable *variable, IrExpr *value)
{
    const IrTrial *trial = propagation->trial;
    if (!ir_is_own_number(trial, variable) || !ir_is_integer(variable->type) ||
        variable->type->bytes < 4)
        return;
    IrExprList parts = ir_all_own_expressions(&(IrStmt){IR_EVALUATE, .value = value});
    VEC_EACH (part, parts)
        if (may_wrap(propagation, *part))
            return;
    bool is_stride = true;
    VEC_EACH (part, parts)
        is_stride &= (*part)->kind == IR_VARIABLE
                         ? (*part)->variable->rank > 0
                         : (*part)->kind == IR_STRIDE || (*part)->op == IR_OP_MULTIPLY ||
                               (*part)->op == IR_OP_NEGATE || (*part)->kind == IR_CAST ||
                               ir_constant(*part, NULL);
    if (parts.count > LARGEST_VALUE || !(is_stride || ir_is_fixed(&trial->known, value)))
        return;
    g_hash_table_insert(propagation->values, variable, ir_cast(variable->type, value));
    VEC_PUSH_PASSING(propagation->assigned, variable);
}

static void forget_written(Propagation *propagation, IrStmt *statement)
{
    if (!g_hash_table_size(propagation->values))
        return;
    const IrFlows *flows = ir_flows((IrStmtList){&statement, 1, 0});
    VEC_EACH (flow, flows->all)
        if ((*flow)->own.how & IR_WRITES)
            g_hash_table_remove(propagation->values, (*flow)->root);
}

// `a = b = v` becomes `t = v; b = t; a = t`, unless `b` is a member, and so may be a bit field.
static IrStmtList without_chains(IrStmtList list)
{
    IrStmtList out = {0};
    VEC_EACH (each, list) {
        IrExprList targets = {0};
        IrExpr *value = (*each)->kind == IR_EVALUATE ? (*each)->value : NULL;
        for (; value && value->kind == IR_ASSIGN && !value->op && value->type->kind <= IR_COMPLEX &&
               value->type == (*each)->value->type && ir_operand(value, 0)->kind != IR_MEMBER;
             value = ir_operand(value, 1))
            VEC_PUSH_PASSING(targets, ir_operand(value, 0));
        if (targets.count < 2) {
            VEC_PUSH(out, *each);
            continue;
        }
        IrStmtList *block = &ir_append(&out, IR_BLOCK, (*each)->at)->body;
        IrVariable *held = ir_new_local("value", (*each)->at, (*each)->value->type);
        held->initial = ir_cast(held->type, value);
        held->facts->assignments = 1;
        ir_append_declare(block, held);
        while (targets.count)
            ir_append_evaluate(block, (*each)->at,
                               ir_assign(targets.items[--targets.count], ir_use(held)));
    }
    return out;
}

static void propagate_list(Propagation *propagation, IrStmtList *list);

// Whether each trip assigns an element of an array that has this extent.
static bool needs_extent(const Propagation *propagation, const IrStmt *loop, IrExpr *extent)
{
    const IrStmt *first = loop->body.count ? loop->body.items[0] : loop;
    const IrExpr *target = first->kind == IR_EVALUATE && first->value->kind == IR_ASSIGN
                               ? ir_operand(first->value, 0)
                               : extent;
    const IrVariable *array =
        target->kind == IR_ELEMENT ? ir_plain_variable(ir_operand(target, 0)) : NULL;
    int64_t gap = 0;
    for (int axis = 0; array && axis < array->rank; axis++)
        if (g_hash_table_contains(propagation->fixed_axes, &array->dimensions[axis]) &&
            ir_differ_by(array->dimensions[axis].extent, extent, &gap) && !gap)
            return true;
    return false;
}

// The end of a rising loop, with `n` for `max(n, 0)` where the loop cannot run if they differ.
static IrExpr *unclamped_end(const Propagation *propagation, const IrStmt *loop)
{
    const IrKnowledge *known = &propagation->trial->known;
    const IrSum sum = ir_sum_of(NULL, loop->last);
    for (int k = 0; is_literal(loop->step, 1) && k < sum.count && sum.count <= IR_MOST_TERMS; k++) {
        IrExpr *clamp = sum.terms[k].factor;
        if (sum.terms[k].coefficient != 1 || clamp->op != IR_OP_MAX ||
            !is_literal(ir_operand(clamp, 1), 0) || !ir_only_reads(loop->last))
            continue;
        IrExpr *rest = ir_simplified(known, minus(loop->last, clamp));
        if (ir_proves_below(known, rest, loop->first) ||
            needs_extent(propagation, loop, ir_operand(clamp, 0)))
            return ir_cast(loop->last->type,
                           ir_simplified(known, plus(rest, ir_operand(clamp, 0))));
    }
    return loop->last;
}

static void propagate_loop(Propagation *propagation, IrStmt *loop)
{
    const IrKnowledge *known = &propagation->trial->known;
    const IrContext *outer = propagation->loops, context = {outer, loop};
    loop->first = ir_simplified(known, loop->first);
    loop->last = ir_simplified(known, loop->last);
    loop->step = loop->step ? loop->step : ir_integer(loop->variable->type, 1);
    loop->last = unclamped_end(propagation, loop);
    if (ir_constant(loop->step, NULL) && ir_is_fixed(known, loop->first) &&
        ir_is_fixed(known, loop->last))
        propagation->loops = &context;
    bool is_added = g_hash_table_add(known->fixed, loop->variable->facts);
    propagate_list(propagation, &loop->body);
    if (is_added)
        g_hash_table_remove(known->fixed, loop->variable->facts);
    propagation->loops = outer;
    // Its variables' facts are the originals', so a copy that fails can be thrown away.
    if (ir_effects(loop->body)->escapes.count) {
        IrStmtList structured = ir_fresh_copy(NULL, loop->body);
        if (ir_remove_jumps(&structured, IR_CONTINUE, NULL))
            loop->body = structured;
    }
}

static void propagate_list(Propagation *propagation, IrStmtList *list)
{
    IrRewriter rewriter = {NULL, propagated, .context = propagation};
    const IrKnowledge *known = &propagation->trial->known;
    int outside = propagation->assigned.count;
    *list = without_chains(*list);
    VEC_EACH (each, *list) {
        IrStmt *statement = *each;
        if (statement->kind == IR_LABEL || statement->kind == IR_CASE)
            g_hash_table_remove_all(propagation->values);
        forget_written(propagation, statement);
        ir_rewrite_own(&rewriter, statement);
        IrVariable *declared = statement->kind == IR_DECLARE ? statement->variable : NULL;
        IrExpr *value = NULL;
        IrVariable *assigned = ir_assigned_scalar(statement, &value);
        if (assigned)
            remember(propagation, assigned, value);
        for (int axis = 0; declared && axis < declared->rank; axis++) {
            IrDimension *bounds = &declared->dimensions[axis];
            if (!ir_is_fixed(known, bounds->lower) || !ir_is_fixed(known, bounds->extent))
                continue;
            bounds->lower = ir_simplified(known, bounds->lower);
            bounds->extent = ir_simplified(known, bounds->extent);
            g_hash_table_add(propagation->fixed_axes, bounds);
        }
        if (statement->kind == IR_DO)
            propagate_loop(propagation, statement);
        else
            propagate_list(propagation, &statement->body);
        propagate_list(propagation, &statement->otherwise);
    }
    while (propagation->assigned.count > outside)
        g_hash_table_remove(propagation->values,
                            propagation->assigned.items[--propagation->assigned.count]);
}

void ir_propagate_integers(const IrTrial *trial)
{
    Propagation propagation = {trial, arena_table_passing(), .fixed_axes = arena_table_passing()};
    if (trial->has_unstructured_jumps)
        return;
    VEC_EACH (statement, trial->function->prologue) {
        const IrVariable *view = (*statement)->kind == IR_DECLARE ? (*statement)->variable : NULL;
        for (int axis = 0; view && axis < view->rank; axis++)
            if (ir_is_fixed(&trial->known, view->dimensions[axis].lower) &&
                ir_is_fixed(&trial->known, view->dimensions[axis].extent))
                g_hash_table_add(propagation.fixed_axes, &view->dimensions[axis]);
    }
    propagate_list(&propagation, &trial->function->body);
}
