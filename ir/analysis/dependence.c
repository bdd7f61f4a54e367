// Compares the subscripts of accesses in a loop. Each is read as a multiple of the index plus terms
// that do not vary; what cannot be read so is taken to be dependent.
#include "ir/analysis/effects.h"

#include "base/text.h"
#include "ir/analysis/sections.h"

enum {
    DEEPEST_DEFINITION = 8,
    LARGEST_FACTOR = 1 << 20,
    LONGEST_NEAR_STEP = 4,
    MOST_FLAT_AXES = 3
};

typedef struct {
    const IrStmt *loop;
    const IrEffects *effects;
    int64_t step; // 0 if it is not constant
} Test;

IrExpr *ir_assigned_value(const IrAccess *write)
{
    const IrStmt *statement = write->context->statement;
    if (!(write->flow.how & IR_WRITES) || write->flow.how & IR_IN_CALLEE)
        return NULL;
    if (statement->kind == IR_DECLARE)
        return statement->variable == write->root ? write->root->initial : NULL;
    const IrExpr *assignment = statement->kind == IR_EVALUATE ? statement->value : NULL;
    const bool assigns = assignment && assignment->kind == IR_ASSIGN && !assignment->op &&
                         ir_operand(assignment, 0) == write->place;
    return assigns ? ir_operand(assignment, 1) : NULL;
}

IrExpr *ir_definition_of(const IrEffects *effects, const IrExpr *expr)
{
    const IrVariable *variable = ir_plain_variable(expr);
    const IrAccessGroup *group = variable && effects ? ir_accesses_to(effects, variable) : NULL;
    if (!group || group->writes.count != 1 || group->all.items[0] != group->writes.items[0] ||
        variable->by_reference)
        return NULL;
    const IrAccess *write = group->writes.items[0];
    const bool is_whole = write->context->statement->kind == IR_DECLARE ||
                          (write->place && ir_plain_variable(write->place) == variable);
    return is_whole ? ir_assigned_value(write) : NULL;
}

static void add_scaled(const IrEffects *effects, IrSum *sum, IrExpr *expr, int64_t scale, int depth)
{
    IrExpr **operands = expr->operands.items;
    IrExpr *definition = depth < DEEPEST_DEFINITION ? ir_definition_of(effects, expr) : NULL;
    bool opens = ir_is_integer(expr->type) && expr->type->bytes >= 4 && ABS(scale) < LARGEST_FACTOR;
    int side = expr->op == IR_OP_MULTIPLY && ir_constant(operands[0], NULL);
    int64_t known = 0;
    if (opens && ir_constant(expr, &known) && known > INT32_MIN && known < INT32_MAX) {
        sum->constant += known * scale;
    } else if (opens && definition) {
        add_scaled(effects, sum, definition, scale, depth + 1);
    } else if (opens && ((expr->kind == IR_CAST && ir_is_integer(operands[0]->type)) ||
                         expr->op == IR_OP_NEGATE)) {
        add_scaled(effects, sum, operands[0], expr->kind == IR_CAST ? scale : -scale, depth);
    } else if (opens && expr->kind == IR_BINARY &&
               (expr->op == IR_OP_ADD || expr->op == IR_OP_SUBTRACT)) {
        add_scaled(effects, sum, operands[0], scale, depth);
        add_scaled(effects, sum, operands[1], expr->op == IR_OP_ADD ? scale : -scale, depth);
    } else if (opens && expr->kind == IR_BINARY && expr->op == IR_OP_MULTIPLY &&
               ir_constant(operands[1 - side], &known) && known > -LARGEST_FACTOR &&
               known < LARGEST_FACTOR) {
        add_scaled(effects, sum, operands[side], scale * known, depth);
    } else {
        ir_add_term(sum, expr, scale);
    }
}

IrSum ir_sum_of(const IrEffects *effects, IrExpr *expr)
{
    IrSum sum = {0};
    add_scaled(effects, &sum, expr, 1, 0);
    return sum;
}

// Adds the subscript without its multiple of the index, which it stores. Fails if the rest varies.
static bool add_subscript(const Test *test, IrSum *sum, IrExpr *subscript, int64_t scale,
                          int64_t *multiple)
{
    IrSum own = {0};
    add_scaled(test->effects, &own, subscript, 1, 0);
    *multiple = 0;
    sum->constant += scale * own.constant;
    for (const IrTerm *term = own.terms; term < own.terms + MIN(own.count, IR_MOST_TERMS); term++) {
        if (ir_plain_variable(term->factor) == test->loop->variable)
            *multiple = term->coefficient;
        else if (term->coefficient && !ir_is_invariant(test->effects, term->factor))
            return false;
        else
            ir_add_term(sum, term->factor, scale * term->coefficient);
    }
    return own.count <= IR_MOST_TERMS;
}

static bool is_constant(const IrSum *sum)
{
    for (int k = 0; k < MIN(sum->count, IR_MOST_TERMS); k++)
        if (sum->terms[k].coefficient)
            return false;
    return sum->count <= IR_MOST_TERMS;
}

// Whether `multiple * index + rest` is never zero, because the loop starts past that or ends short.
static bool misses_zero(const Test *test, const IrSum *rest, int64_t multiple)
{
    IrExpr *ends[] = {test->loop->first, test->loop->last};
    int64_t direction = (multiple > 0) == (test->step > 0) ? 1 : -1, own = 0;
    for (int k = 0; k < 2 && test->step && ABS(multiple) < LARGEST_FACTOR; k++) {
        IrSum at_end = *rest;
        if (add_subscript(test, &at_end, ends[k], multiple, &own) && !own && is_constant(&at_end) &&
            at_end.constant * direction * (k ? -1 : 1) > 0)
            return true;
    }
    return false;
}

typedef enum {
    MAY_MEET,
    APART,
    ALIKE, // and different in each iteration, which holds for all that are alike
} Relation;

static Relation relate(const Test *test, IrExpr *left, IrExpr *right)
{
    IrSum rest = {0};
    int64_t one = 0, other = 0;
    if (!add_subscript(test, &rest, left, 1, &one) ||
        !add_subscript(test, &rest, right, -1, &other))
        return MAY_MEET;
    if (one != other)
        return (!one || !other) && misses_zero(test, &rest, one - other) ? APART : MAY_MEET;
    if (!is_constant(&rest) || (!one && !rest.constant))
        return MAY_MEET;
    if (!rest.constant)
        return ALIKE;
    int64_t stride = one * (test->step && ABS(test->step) < LARGEST_FACTOR ? test->step : 1);
    return !one || rest.constant % stride ? APART : MAY_MEET;
}

// ---- Several axes in one subscript ----

// The definition of a scalar, if the access lies in the same trips of the loops round that.
static IrExpr *definition_at(IrSubscript subscript, const IrExpr *scalar)
{
    IrExpr *value = ir_definition_of(subscript.effects, scalar);
    if (!value)
        return NULL;
    const IrContext *home = ir_accesses_to(subscript.effects, ir_plain_variable(scalar))
                                ->writes.items[0]
                                ->context->outer;
    const IrContext *outer = subscript.access->context;
    while (outer && (!home || outer->statement != home->statement))
        outer = outer->outer;
    return outer || !home ? value : NULL;
}

static IrExpr *written_out(IrSubscript subscript, IrExpr *value, int depth)
{
    const IrSum sum = ir_sum_of(NULL, value);
    IrExpr *whole = number(sum.constant);
    for (const IrTerm *term = sum.terms; term < sum.terms + MIN(sum.count, IR_MOST_TERMS); term++) {
        IrExpr *own = depth < DEEPEST_DEFINITION ? definition_at(subscript, term->factor) : NULL;
        whole = plus(whole, times(number(term->coefficient),
                                  own ? written_out(subscript, own, depth + 1) : term->factor));
    }
    return sum.count > IR_MOST_TERMS ? value : whole;
}

// Whatever multiplies a part of the subscript, and does not vary.
static void find_strides(const Test *test, IrExpr *value, IrExprList *strides)
{
    const IrSum sum = ir_sum_of(NULL, value);
    for (const IrTerm *term = sum.terms; term < sum.terms + MIN(sum.count, IR_MOST_TERMS); term++) {
        if (ABS(term->coefficient) > 1)
            VEC_PUSH_PASSING(*strides, number(ABS(term->coefficient)));
        for (int side = 1; term->factor->op == IR_OP_MULTIPLY && side >= 0; side--) {
            IrExpr *factor = ir_operand(term->factor, side);
            if (ir_is_invariant(test->effects, factor) &&
                !ir_count_uses(factor, test->loop->variable))
                VEC_PUSH_PASSING(*strides, factor);
            find_strides(test, factor, strides);
        }
    }
}

// `row*m + column` is two subscripts, if no two columns are `m` or more apart.
static bool differ_in_an_axis(const Test *test, IrSubscript left, IrSubscript right, int depth)
{
    IrExprList strides = {0};
    if (depth && relate(test, left.value, right.value) != MAY_MEET)
        return true;
    if (depth < MOST_FLAT_AXES)
        find_strides(test, left.value, &strides);
    for (int k = 0; k < MIN(strides.count, 2 * MOST_FLAT_AXES); k++) {
        IrSubscript rows[] = {left, right}, columns[] = {left, right};
        for (int side = 0; side < 2; side++)
            rows[side].value = ir_divided(rows[side].value, strides.items[k], &columns[side].value);
        if (ir_lie_within(columns[0], columns[1], strides.items[k]) &&
            (differ_in_an_axis(test, rows[0], rows[1], depth + 1) ||
             differ_in_an_axis(test, columns[0], columns[1], depth + 1)))
            return true;
    }
    return false;
}

static bool are_apart_when_flat(const Test *test, IrSubscript left, IrSubscript right)
{
    left.value = written_out(left, left.value, 0);
    right.value = written_out(right, right.value, 0);
    return differ_in_an_axis(test, left, right, 0);
}

// ---- Accesses ----

// Returns whether some subscript keeps them apart, and sets a bit for each in which they are alike.
static bool are_apart(const Test *test, const IrAccess *left, const IrAccess *right,
                      uint64_t *alike)
{
    const IrStep *ours[IR_MOST_STEPS], *theirs[IR_MOST_STEPS];
    int count = ir_path_steps(left, ours), other_count = ir_path_steps(right, theirs), bit = 0;
    bool found = false;
    *alike = 0;
    if (left->pointer != right->pointer &&
        (!left->pointer || !right->pointer || !ir_same_expression(left->pointer, right->pointer)))
        return false;
    if (!ir_is_invariant(test->effects, (IrExpr *)left->pointer))
        return false;
    for (int k = 0; k < MIN(count, other_count) && ir_steps_match(ours[k], theirs[k]); k++) {
        const IrExpr *one = ours[k]->part, *other = theirs[k]->part;
        if (one->kind == IR_MEMBER && !text_equal(one->text, other->text))
            return true;
        for (int axis = 1; axis < one->operands.count; axis++, bit++) {
            if (!((ours[k]->axes & theirs[k]->axes) >> (axis - 1) & 1))
                continue;
            const IrSubscript subscripts[] = {
                {ir_operand(one, axis), left, test->effects, test->loop},
                {ir_operand(other, axis), right, test->effects, test->loop}};
            Relation relation = relate(test, subscripts[0].value, subscripts[1].value);
            if (relation == MAY_MEET && one == left->place && other == right->place &&
                (ir_are_separated(subscripts[0], subscripts[1]) ||
                 are_apart_when_flat(test, subscripts[0], subscripts[1])))
                relation = APART;
            found |= relation != MAY_MEET;
            *alike |= (uint64_t)(relation == ALIKE && bit < 64) << bit % 64;
        }
    }
    return found;
}

const char *ir_access_text(const IrAccess *access)
{
    const IrContext *outer = access->context; // the user wrote no subscripts for a whole array
    while (outer && ir_claims(outer->statement)->order != IR_ORDER_ELEMENTWISE)
        outer = outer->outer;
    if (outer && access->place && access->place->kind == IR_ELEMENT)
        return text_format("'%s'", ir_expression_text(ir_operand(access->place, 0)));
    if (access->place && !(access->flow.how & IR_IN_CALLEE && access->root && !access->path))
        return text_format("'%s'", ir_expression_text(access->place));
    if (access->path && access->path->part->kind != IR_MEMBER)
        return text_format("'%s'", ir_expression_text(access->path->part));
    return access->root && !access->pointer ? text_format("'%s'", access->root->name)
                                            : "what a pointer or a procedure reaches";
}

static const char *conflict(const IrAccess *write, const IrAccess *other)
{
    const char *written = ir_access_text(write), *met = ir_access_text(other);
    if (text_equal(written, met) && !(other->flow.how & IR_WRITES))
        return text_format("one iteration may read what another writes of %s", written);
    return text_equal(written, met)
               ? text_format("several iterations may write the same %s", written)
               : text_format("one iteration writes %s, which may be another's %s", written, met);
}

static bool commutes(const IrAccess *access, bool atomics_commute)
{
    return access->flow.how & IR_IN_ANY_ORDER ||
           (atomics_commute && access->flow.how & IR_ATOMICALLY);
}

const char *ir_find_dependence(const IrStmt *loop, const IrEffects *effects,
                               const IrAccessGroup *group, bool atomics_commute)
{
    Test test = {loop, effects, 0};
    ir_constant(loop->step, &test.step);
    const IrAccess *first = group->writes.items[0];
    VEC_EACH (other, effects->exposed)
        if (*other != group && ir_may_alias(first, (*other)->all.items[0]))
            return conflict(first, (*other)->all.items[0]);
    if (!group->root)
        VEC_EACH (other, effects->groups)
            if (*other != group && ir_may_alias(first, (*other)->all.items[0]))
                return conflict(first, (*other)->all.items[0]);
    // The usual case, that all follow the index in one subscript, needs no pairs.
    uint64_t common = UINT64_MAX, alike = 0;
    for (int k = 0; common && k < group->all.count; k++) {
        are_apart(&test, first, group->all.items[k], &alike);
        common &= alike;
    }
    for (int k = 0; !common && k < group->writes.count; k++) {
        const IrAccess *write = group->writes.items[k];
        VEC_EACH (other, group->all)
            if (ir_may_alias(write, *other) && !are_apart(&test, write, *other, &alike) &&
                !(commutes(write, atomics_commute) && commutes(*other, atomics_commute)))
                return conflict(write, *other);
    }
    return NULL;
}

// ---- Distances ----

// What multiplies the index where several axes are flattened into one, as in `a[k*rows + i]`.
static IrExpr *stride_of(const IrKnowledge *known, IrExpr *subscript)
{
    const IrSum sum = ir_sum_of(NULL, subscript);
    for (int k = 0; k < MIN(sum.count, IR_MOST_TERMS); k++) {
        const IrExpr *product = sum.terms[k].factor;
        for (int side = 0; product->op == IR_OP_MULTIPLY && side < 2; side++) {
            const IrSum other = ir_sum_of(NULL, ir_operand(product, 1 - side));
            if (ir_count_uses(ir_operand(product, side), known->index) && other.count == 1 &&
                !other.constant && ir_is_fixed(known, other.terms[0].factor))
                return other.terms[0].factor;
        }
    }
    return NULL;
}

IrExpr *ir_divided(IrExpr *subscript, IrExpr *stride, IrExpr **rest)
{
    const IrSum sum = ir_sum_of(NULL, subscript);
    int64_t known = 0, gap = 0;
    bool is_known = ir_constant(stride, &known) && known > 0;
    IrExpr *quotient = number(is_known ? sum.constant / known : 0);
    *rest = number(is_known ? sum.constant % known : sum.constant);
    if (sum.count > IR_MOST_TERMS || (ir_differ_by(subscript, stride, &gap) && !gap)) {
        *rest = sum.count > IR_MOST_TERMS ? subscript : number(0);
        return number(sum.count <= IR_MOST_TERMS);
    }
    for (int k = 0; k < sum.count; k++) {
        IrExpr *factor = sum.terms[k].factor, *left = NULL;
        IrExpr *part = ir_differ_by(factor, stride, &gap) && !gap ? number(1) : NULL;
        if (is_known && sum.terms[k].coefficient % known == 0) {
            quotient = plus(quotient, times(number(sum.terms[k].coefficient / known), factor));
            continue;
        }
        for (int side = 0; !part && factor->op == IR_OP_MULTIPLY && side < 2; side++) {
            IrExpr *inner = ir_divided(ir_operand(factor, side), stride, &left);
            part = is_literal(left, 0) ? times(inner, ir_operand(factor, 1 - side)) : NULL;
        }
        IrExpr **total = part ? &quotient : rest;
        *total = plus(*total, times(number(sum.terms[k].coefficient), part ? part : factor));
    }
    return quotient;
}

// The subscript as `multiple * index + rest`; NULL if the rest varies.
static IrExpr *steady_part(const IrKnowledge *known, IrExpr *subscript, int64_t *multiple)
{
    IrSum sum = ir_sum_of(NULL, subscript);
    *multiple = 0;
    for (IrTerm *term = sum.terms; term < sum.terms + MIN(sum.count, IR_MOST_TERMS); term++) {
        if (ir_plain_variable(term->factor) == known->index) {
            *multiple = term->coefficient;
            term->coefficient = 0;
        } else if (ir_count_uses(term->factor, known->index) ||
                   !(ir_is_fixed(known, term->factor) ||
                     (known->effects && ir_is_invariant(known->effects, term->factor)))) {
            return NULL;
        }
    }
    return sum.count <= IR_MOST_TERMS && ABS(*multiple) < LARGEST_FACTOR
               ? ir_spell_sum(&sum, long_type())
               : NULL;
}

// Whether two subscripts take no value in common, over all trips.
static bool ranges_miss(const IrKnowledge *known, IrExpr *const rests[2],
                        const int64_t multiples[2], const IrSpan spans[2])
{
    IrSpan values[2];
    IrKnowledge running = *known; // a loop without trips meets nothing
    for (int k = 0; k < 2; k++) {
        values[k] = (IrSpan){rests[k], rests[k]};
        if (!multiples[k])
            continue;
        if (!ir_is_fixed(known, spans[k].first) || !ir_is_fixed(known, spans[k].last))
            return false;
        ir_assume_at_most(&running, spans[k].first, spans[k].last);
        IrExpr *one = plus(rests[k], times(number(multiples[k]), spans[k].first));
        IrExpr *other = plus(rests[k], times(number(multiples[k]), spans[k].last));
        values[k] = multiples[k] > 0 ? (IrSpan){one, other} : (IrSpan){other, one};
    }
    return ir_proves_below(&running, values[0].last, values[1].first) ||
           ir_proves_below(&running, values[1].last, values[0].first);
}

// Adds what one pair of subscripts says, and returns whether it says all about its axis.
static bool measure(const IrKnowledge *known, IrExpr *left, IrExpr *right, const IrSpan spans[2],
                    IrDistance *found)
{
    IrExpr *rests[] = {left, right}, *stride = stride_of(known, left), *beside[2];
    int64_t multiples[2], gap = 0;
    stride = stride ? stride : stride_of(known, right);
    if (stride) {
        for (int k = 0; k < 2; k++)
            rests[k] = ir_divided(rests[k], stride, &beside[k]);
        if (found->stride || !steady_part(known, beside[0], multiples) || multiples[0] ||
            !ir_differ_by(beside[0], beside[1], &gap) || gap)
            return false;
        found->stride = stride;
    }
    for (int k = 0; k < 2; k++)
        if (!(rests[k] = steady_part(known, rests[k], &multiples[k])))
            return false;
    found->are_apart |= ranges_miss(known, rests, multiples, spans);
    if (!multiples[0] && !multiples[1] && ir_differ_by(rests[0], rests[1], &gap) && !gap)
        return true;
    // In a statement that stands for one trip, any subscript may be said to follow the index.
    int64_t multiple = multiples[0] ? multiples[0] : multiples[1] ? multiples[1] : 1;
    for (int k = 0; k < 2; k++) {
        if (multiples[k] || spans[k].first != spans[k].last || !ir_is_fixed(known, spans[k].first))
            continue;
        multiples[k] = multiple;
        rests[k] = minus(rests[k], times(number(multiple), spans[k].first));
    }
    if (multiples[0] != multiple || multiples[1] != multiple ||
        !ir_differ_by(rests[0], rests[1], &gap))
        return false;
    if (gap % multiple || (found->is_known && found->distance != gap / multiple)) {
        found->are_apart = true;
        return false;
    }
    found->is_known = true;
    found->distance = gap / multiple;
    return true;
}

IrDistance ir_subscript_distance(const IrVariable *index, IrExpr *const *subscripts,
                                 const IrSpan *spans)
{
    const IrKnowledge known = {.index = index, .only_index_varies = true};
    IrDistance found = {0};
    measure(&known, subscripts[0], subscripts[1], spans, &found);
    return found;
}

IrDistance ir_find_distance(const IrKnowledge *known, IrSweptAccess left, IrSweptAccess right)
{
    const IrStep *ours[IR_MOST_STEPS], *theirs[IR_MOST_STEPS];
    const IrSpan spans[] = {left.span, right.span};
    int count = ir_path_steps(left.access, ours), other_count = ir_path_steps(right.access, theirs);
    IrDistance found = {.are_apart = !ir_may_alias(left.access, right.access)};
    IrExpr *pointer = (IrExpr *)left.access->pointer;
    const bool share_base = pointer ? right.access->pointer && known->effects &&
                                          ir_same_expression(pointer, right.access->pointer) &&
                                          ir_is_invariant(known->effects, pointer)
                                    : !right.access->pointer;
    if (found.are_apart || !share_base || left.access->root != right.access->root)
        return found;
    int k = 0;
    bool is_exact = count == other_count;
    for (; k < MIN(count, other_count) && ir_steps_match(ours[k], theirs[k]); k++)
        for (int axis = 1; axis < ours[k]->part->operands.count; axis++)
            is_exact &= (ours[k]->axes & theirs[k]->axes) >> (axis - 1) & 1 &&
                        measure(known, ir_operand(ours[k]->part, axis),
                                ir_operand(theirs[k]->part, axis), spans, &found);
    found.is_exact = is_exact && found.is_known && k == count;
    return found;
}

// ---- Work arrays ----

// Whether every iteration gives it the same values: it is made of invariants, and of the indices of
// inner loops whose bounds are.
static bool repeats(const IrEffects *effects, const IrContext *context, IrExpr *expr)
{
    for (const IrContext *outer = context; outer && expr->kind == IR_VARIABLE; outer = outer->outer)
        if (outer->statement->kind == IR_DO && outer->statement->variable == expr->variable)
            return ir_is_invariant(effects, outer->statement->first) &&
                   ir_is_invariant(effects, outer->statement->last);
    if (expr->kind != IR_BINARY && expr->kind != IR_UNARY && expr->kind != IR_CAST)
        return ir_is_invariant(effects, expr);
    VEC_EACH (operand, expr->operands)
        if (!repeats(effects, context, *operand))
            return false;
    return true;
}

bool ir_has_fixed_subscripts(const IrEffects *effects, const IrAccess *access)
{
    for (const IrStep *step = access->path; step; step = step->outer) {
        const IrExpr *part = step->part; // C's pointer to a row is a subscript too
        const bool has_pointer =
            part->kind == IR_SUBSCRIPT &&
            g_hash_table_contains(effects->declared, ir_plain_variable(ir_operand(part, 0)));
        for (int k = !has_pointer; k < part->operands.count; k++)
            if (!repeats(effects, access->context, ir_operand(part, k)))
                return false;
    }
    const IrExpr *whole = access->place; // and so is a local pointer that is followed
    while (whole && whole->kind != IR_DEREFERENCE && whole->operands.count)
        whole = ir_operand(whole, 0);
    if (whole && whole->kind == IR_DEREFERENCE &&
        !repeats(effects, access->context, ir_operand(whole, 0)))
        return false;
    return access->place && !access->pointer && !(access->flow.how & IR_IN_CALLEE) &&
           (!access->path || access->path->part == access->place);
}

const IrAccess *ir_find_work_array(const IrEffects *effects, const IrAccessGroup *group)
{
    VEC_EACH (each, group->writes) {
        const IrAccess *write = *each;
        const IrExpr *assignment = write->context->statement->value;
        bool is_sure = assignment && assignment->kind == IR_ASSIGN &&
                       ir_operand(assignment, 0) == write->place;
        for (const IrContext *outer = write->context; outer; outer = outer->outer)
            is_sure &= outer->statement->kind != IR_IF && outer->statement->kind != IR_SWITCH;
        if (!is_sure || effects->escapes.count || !ir_has_fixed_subscripts(effects, write) ||
            repeats(effects, write->context, ir_operand(assignment, 1)))
            continue;
        VEC_EACH (other, group->all)
            if ((*other)->flow.how & IR_READS && ir_may_alias(write, *other) &&
                !((*other)->flow.how & IR_ESCAPES))
                return write;
    }
    return NULL;
}

// ---- Locality ----

// 0 if the subscript does not follow the index, 1 if it moves a few elements at most, else 2.
static int movement(const IrEffects *effects, IrExpr *expr, const IrVariable *index, int depth)
{
    IrExpr *definition = depth < 2 ? ir_definition_of(effects, expr) : NULL;
    int most = definition ? movement(effects, definition, index, depth + 1)
                          : ir_plain_variable(expr) == index;
    for (int k = 0; k < expr->operands.count; k++) {
        int own = movement(effects, ir_operand(expr, k), index, depth);
        int64_t factor = 0;
        if (own && expr->kind == IR_BINARY && expr->op == IR_OP_MULTIPLY &&
            (!ir_constant(ir_operand(expr, 1 - k), &factor) || ABS(factor) > LONGEST_NEAR_STEP))
            own = 2;
        most = MAX(most, own);
    }
    return most;
}

IrLocality ir_locality(const IrEffects *effects, const IrAccess *access, const IrVariable *index)
{
    int most = 0;
    bool is_first = true;
    for (const IrStep *step = access->path; step; step = step->outer)
        for (int k = 1; k < step->part->operands.count; k++, is_first = false) {
            int own = movement(effects, ir_operand(step->part, k), index, 0);
            most = MAX(most, own && !is_first ? 2 : own);
        }
    return (IrLocality){most == 1, most == 2};
}

bool ir_runs_along_columns(const IrStmt *loop)
{
    const IrEffects *effects = ir_loop_effects(loop);
    VEC_EACH (access, effects->all)
        if (ir_locality(effects, *access, loop->variable).near)
            return true;
    return false;
}
