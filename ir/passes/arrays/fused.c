// Writes a group of stages as one loop. Each stage runs in the trips that its bounds and its lag
// give it, so the loop is right for any sizes; the trips in which all sweeps run are a loop of
// their own, without those tests.
#include "ir/passes/arrays/fusion.h"

#include "base/text.h"

// How far the loop's index is past the stage's level.
static int64_t shift_of(const Fusion *fusion, int stage)
{
    return (int64_t)fusion->direction * fusion->grouping->lag[stage];
}

// ---- Rounding ----

static bool may_be_product(const IrExpr *value)
{
    if (value->kind == IR_CONDITIONAL)
        return may_be_product(ir_operand(value, 1)) || may_be_product(ir_operand(value, 2));
    if (value->kind == IR_UNARY)
        return may_be_product(ir_operand(value, 0));
    if (value->kind == IR_LIBRARY_CALL)
        return !text_equal(value->text, "cufc::rounded");
    return value->kind == IR_VARIABLE || value->kind == IR_CALL || value->op == IR_OP_MULTIPLY ||
           value->op == IR_OP_DIVIDE; // by a power of two
}

IrExpr *ir_rounded(IrExpr *value)
{
    const IrType *type = value->type;
    bool is_real = (type->kind == IR_REAL && type->bytes >= 4) || type->kind == IR_COMPLEX;
    return is_real && may_be_product(value) ? ir_library_call("cufc::rounded", type, IR_LIST(value))
                                            : value;
}

// ---- Slots ----

// The slot that is `age` trips old.
static IrVariable **slot_at(const Fusion *fusion, const Window *window, int64_t age)
{
    return &window->slots[fusion->direction > 0 ? window->ends[1] - window->ends[0] - age : age];
}

static void append_copy(IrStmtList *out, Location at, IrVariable *to, IrVariable *from)
{
    IrExprList subscripts = {0};
    out = ir_append_element_loops(out, at, to, &subscripts);
    ir_append_evaluate(out, at,
                       to->rank ? ir_assign(ir_element(ir_use(to), subscripts),
                                            ir_element(ir_use(from), subscripts))
                                : ir_assign(ir_use(to), ir_use(from)));
}

// ---- A trip ----

// The level at which the two sides of a comparison are equal, or NULL if it is not one of the
// level.
static IrExpr *turning_point(const Fusion *fusion, const IrExpr *test)
{
    if (test->kind != IR_BINARY || test->op < IR_OP_EQUAL || test->op > IR_OP_GREATER_EQUAL ||
        !ir_count_uses(test, fusion->level) || !ir_only_reads(test))
        return NULL;
    VEC_EACH (side, test->operands)
        if (((*side)->type->kind != IR_INT && (*side)->type->kind != IR_INDEX) ||
            !ir_is_fixed(&fusion->known, ir_with_value(*side, fusion->level, number(0))))
            return NULL;
    IrExpr *gap = minus(ir_operand(test, 0), ir_operand(test, 1));
    int64_t multiple = ir_multiple_of(fusion->level, gap);
    return multiple == 1 || multiple == -1
               ? times(number(-multiple), ir_with_value(gap, fusion->level, number(0)))
               : NULL;
}

// A comparison, or its result if that is known.
static IrExpr *decided(const IrKnowledge *known, IrOperator op, IrExpr *left, IrExpr *right)
{
    bool is_strict = op != IR_OP_LESS_EQUAL && op != IR_OP_GREATER_EQUAL;
    if (ir_proves_below(known, left, right))
        return combine(op, number(0), number(1));
    if (ir_proves_below(known, right, left))
        return combine(op, number(1), number(0));
    if ((op == IR_OP_LESS_EQUAL || op == IR_OP_GREATER) && ir_proves_at_most(known, left, right))
        return truth(!is_strict);
    if ((op == IR_OP_GREATER_EQUAL || op == IR_OP_LESS) && ir_proves_at_most(known, right, left))
        return truth(!is_strict);
    return combine(op, left, right);
}

// Tests such as `k == 1`, with what they choose, where the loop in hand decides them.
static IrExpr *without_ends(IrRewriter *rewriter, IrExpr *expr)
{
    const Fusion *fusion = rewriter->context;
    bool is_choice = expr->kind == IR_CONDITIONAL;
    if (!turning_point(fusion, expr) && !is_choice && expr->op != IR_OP_AND)
        return NULL;
    IrExpr *copy = ir_copy_node(expr), **operands = copy->operands.items;
    VEC_EACH (operand, copy->operands)
        *operand = ir_rewritten(rewriter, *operand);
    if (is_choice)
        return ir_constant(operands[0], NULL)
                   ? ir_cast(expr->type, operands[operands[0]->integer ? 1 : 2])
                   : copy;
    if (expr->op == IR_OP_AND)
        return ir_constant(operands[0], NULL) && operands[1]->type == expr->type
                   ? both(operands[0], operands[1])
                   : copy;
    return ir_cast(expr->type, decided(&fusion->trips, expr->op, operands[0], operands[1]));
}

// A product that another stage or trip reads used to pass through memory, and must still be rounded
// first. A scalar is rounded when its stage ends.
static IrExpr *assigned_product(IrRewriter *rewriter, IrExpr *assignment)
{
    Fusion *fusion = rewriter->context;
    IrExpr *copy = ir_copy_node(assignment), **sides = copy->operands.items;
    const IrStream *stream = ir_stream_use_at(fusion, sides[0])->stream;
    bool is_passed_on = false;
    VEC_EACH (side, copy->operands)
        *side = ir_rewritten(rewriter, *side);
    VEC_EACH (stage, stream->stages)
        is_passed_on |= *stage != fusion->stage && fusion->grouping->group[*stage] == fusion->group;
    if (ir_plain_variable(sides[0])) {
        VEC_EACH (earlier, fusion->products)
            if (ir_same_expression(*earlier, sides[0]))
                return copy;
        VEC_PUSH_PASSING(fusion->products, sides[0]);
    } else if (is_passed_on && !copy->op) {
        sides[1] = ir_rounded(sides[1]);
    }
    return copy;
}

static IrExpr *in_fused_loop(IrRewriter *rewriter, IrExpr *expr)
{
    const Fusion *fusion = rewriter->context;
    const int64_t shift = shift_of(fusion, fusion->stage);
    const IrStreamUse *use = ir_stream_use_at(fusion, expr);
    if (ir_plain_variable(expr) == fusion->level)
        return minus(expr, number(shift));
    if (expr->kind == IR_ASSIGN &&
        (expr->op ? expr->op == IR_OP_MULTIPLY : may_be_product(ir_operand(expr, 1))) &&
        ir_stream_use_at(fusion, ir_operand(expr, 0)))
        return assigned_product(rewriter, expr);
    VEC_EACH (window, fusion->windows) {
        if (!use || window->stream != use->stream)
            continue;
        IrVariable *slot = window->slots[use->offset - shift - window->ends[0]];
        IrExprList others = {0};
        for (int axis = 0; slot->rank && axis <= slot->rank; axis++)
            if (axis != ir_swept_axis(&fusion->graph->stages, window->stream->array))
                VEC_PUSH(others, ir_rewritten(rewriter, ir_operand(expr, axis + 1)));
        return slot->rank ? ir_element(ir_use(slot), others) : ir_use(slot);
    }
    if (expr->kind != IR_ELEMENT || !ir_count_uses(expr, fusion->level))
        return without_ends(rewriter, expr);
    IrExpr *copy = ir_copy_node(expr);
    VEC_EACH (operand, copy->operands) {
        *operand = ir_rewritten(rewriter, *operand);
        if (operand != copy->operands.items)
            *operand = ir_simplified(&(IrKnowledge){0}, *operand);
    }
    return copy;
}

// Where to put statements that run under the test: with the last, if that has the same one.
// Statements that never run go nowhere.
static IrStmtList *guarded(IrStmtList *out, Location at, IrExpr *test)
{
    IrStmt *last = out->count ? VEC_LAST(*out) : NULL;
    if (ir_constant(test, NULL))
        return is_literal(test, 0) ? NEW(IrStmtList) : out;
    if (last && last->kind == IR_IF && ir_same_expression(last->value, test))
        return &last->body;
    return ir_append_if(out, at, test);
}

static int64_t last_offset(const Fusion *fusion, const Window *window)
{
    return window->ends[fusion->direction < 0];
}

static IrStmtList trip(Fusion *fusion, const IrKnowledge *known)
{
    IrStmtList out = {0};
    fusion->trips = *known;
    VEC_EACH (window, fusion->windows) {
        *slot_at(fusion, window, 0) = ir_new_slot(fusion, window);
        ir_append_declare(&out, *slot_at(fusion, window, 0));
    }
    VEC_EACH (member, fusion->members) {
        const IrStage *stage = stage_of(fusion, fusion->stage = *member);
        const Location at = stage->statement->at;
        IrExpr *test = ir_is_within(
            known, minus(ir_use(fusion->level), number(shift_of(fusion, *member))), stage->span);
        if (is_literal(test, 0))
            continue;
        IrStmtList *place = guarded(&out, at, test);
        place = stage->condition ? guarded(place, at, stage->condition) : place;
        IrStmtList own = stage->is_sweep ? stage->statement->body
                                         : (IrStmtList){(IrStmt *[]){stage->statement}, 1, 0};
        IrStmt *block =
            ir_block(at, ir_fresh_copy(&(IrRewriter){NULL, in_fused_loop, fusion, true}, own));
        VEC_EACH (slot, fusion->products)
            if (ir_rounded(*slot) != *slot)
                ir_append_evaluate(&block->body, at, ir_assign(*slot, ir_rounded(*slot)));
        fusion->products.count = 0;
        VEC_PUSH(*place, block);
    }
    VEC_EACH (window, fusion->windows) {
        const int64_t oldest = window->ends[1] - window->ends[0],
                      offset = last_offset(fusion, window);
        if (window->store.element) {
            IrExpr *level = plus(ir_use(fusion->level), number(offset - window->store.offset));
            IrExpr *test =
                ir_is_within(known, plus(ir_use(fusion->level), number(offset)), window->stored);
            IrExpr *target = ir_with_value(window->store.element, fusion->level, level);
            ir_append_evaluate(guarded(&out, fusion->at, test),
                               stage_of(fusion, window->store_stage)->statement->at,
                               ir_assign(target, ir_use(*slot_at(fusion, window, oldest))));
        }
    }
    VEC_EACH (window, fusion->windows)
        for (int64_t age = window->ends[1] - window->ends[0]; age > 0; age--)
            append_copy(&out, fusion->at, *slot_at(fusion, window, age),
                        *slot_at(fusion, window, age - 1));
    return out;
}

// ---- The loops ----

static void append_loop(IrStmtList *out, Fusion *fusion, IrExpr *low, IrExpr *high)
{
    IrKnowledge known = fusion->known;
    if (ir_proves_below(&known, high, low))
        return;
    ir_assume_at_most(&known, low, ir_use(fusion->level));
    ir_assume_at_most(&known, ir_use(fusion->level), high);
    IrStmt *loop = ir_append(out, IR_DO, fusion->at);
    const IrType *type = fusion->level->type;
    loop->variable = fusion->level;
    loop->first = ir_cast(type, ir_simplified(&fusion->known, fusion->direction > 0 ? low : high));
    loop->last = ir_cast(type, ir_simplified(&fusion->known, fusion->direction > 0 ? high : low));
    loop->step = ir_integer(type, fusion->direction);
    loop->body = trip(fusion, &known);
}

typedef VEC(IrSpan) Spans;

// In 64 bits, since a bound from data may be `huge`.
static void add_span(Spans *spans, IrSpan span, int64_t shift)
{
    VEC_PUSH_PASSING(*spans, (IrSpan){plus(ir_cast(long_type(), span.first), number(shift)),
                                      plus(ir_cast(long_type(), span.last), number(shift))});
}

// Narrows `steady` so that it has no end of a span that lies close to one of its own.
static void avoid_ends(IrSpan *steady, const IrSpan reference, IrSpan span)
{
    // Where something starts or stops.
    IrExpr *cuts[] = {ir_usual_value(span.first), plus(ir_usual_value(span.last), number(1))};
    for (int k = 0; k < 2; k++) {
        int64_t above = 0, below = 0;
        bool is_low = ir_differ_by(cuts[k], reference.first, &above);
        bool is_high = ir_differ_by(reference.last, cuts[k], &below);
        if (is_low && above <= 4L * IR_LONGEST_LAG && (!is_high || above <= below))
            steady->first = ir_extreme(&(IrKnowledge){0}, IR_OP_MAX, steady->first, cuts[k]);
        else if (is_high && below <= 4L * IR_LONGEST_LAG)
            steady->last =
                ir_extreme(&(IrKnowledge){0}, IR_OP_MIN, steady->last, minus(cuts[k], number(1)));
    }
}

// Likewise for a test of the level that changes its answer close to an end.
static void avoid_turn(const Fusion *fusion, IrSpan *steady, IrSpan reference, int member,
                       const IrExpr *test)
{
    IrExpr *turn = turning_point(fusion, test), *level = ir_use(fusion->level);
    IrKnowledge known = fusion->known;
    const int64_t shift = shift_of(fusion, member);
    if (!turn)
        return;
    ir_assume_at_most(&known, minus(steady->first, number(shift)), level);
    ir_assume_at_most(&known, level, minus(steady->last, number(shift)));
    turn = plus(ir_cast(long_type(), turn), number(shift));
    if (!ir_constant(decided(&known, test->op, ir_operand(test, 0), ir_operand(test, 1)), NULL))
        avoid_ends(steady, reference, (IrSpan){turn, turn});
}

// The greatest or the least of the ends, leaving out each that is known to lose to another.
static IrExpr *outermost(const Fusion *fusion, Spans spans, bool is_last)
{
    IrExprList ends = {0};
    IrExpr *result = NULL;
    VEC_EACH (span, spans) {
        IrExpr *end = is_last ? span->last : span->first;
        VEC_EACH (other, ends) {
            IrExpr *winner =
                ir_extreme(&fusion->known, is_last ? IR_OP_MAX : IR_OP_MIN, *other, end);
            if (winner == end || winner == *other) {
                *other = winner;
                end = NULL;
                break;
            }
        }
        if (end)
            VEC_PUSH_PASSING(ends, end);
    }
    VEC_EACH (end, ends)
        result = result ? combine(is_last ? IR_OP_MAX : IR_OP_MIN, result, *end) : *end;
    return result;
}

static void append_loops(IrStmtList *out, Fusion *fusion)
{
    Spans spans = {0};
    int reference = -1;
    bool has_loops = false;
    VEC_EACH (member, fusion->members) {
        const IrStage *stage = stage_of(fusion, *member);
        if (reference < 0 && stage->is_sweep &&
            ir_is_near_end(&fusion->graph->stages, stage->span.first) &&
            ir_is_near_end(&fusion->graph->stages, stage->span.last))
            reference = spans.count;
        add_span(&spans, stage->span, shift_of(fusion, *member));

        has_loops |= fusion->graph->facts[*member].has_loops;
    }
    VEC_EACH (window, fusion->windows)
        if (window->store.element)
            add_span(&spans, window->stored, -last_offset(fusion, window));
    const IrSpan all = {outermost(fusion, spans, false), outermost(fusion, spans, true)};
    int forced = ir_forced(fusion->graph->stages.trial->unit, "peel");
    if (reference < 0 || forced < 0 || (!forced && (fusion->size > LARGEST_BODY || has_loops))) {
        append_loop(out, fusion, all.first, all.last);
        return;
    }
    const IrSpan usual = {ir_usual_value(spans.items[reference].first),
                          ir_usual_value(spans.items[reference].last)};
    IrSpan steady = usual;
    VEC_EACH (span, spans)
        avoid_ends(&steady, usual, *span);
    VEC_EACH (member, fusion->members) {
        IrExprList parts =
            ir_expressions_within(ir_stage_statements(&fusion->graph->stages, *member, *member));
        VEC_EACH (part, parts)
            avoid_turn(fusion, &steady, usual, *member, *part);
    }
    // The parts must not overlap, even where there are no steady trips.
    IrSpan parts[] = {{all.first, minus(steady.first, number(1))},
                      steady,
                      {plus(steady.last, number(1)), all.last}};
    if (fusion->direction > 0)
        parts[2].first = ir_extreme(&fusion->known, IR_OP_MAX, parts[2].first, steady.first);
    else
        parts[0].last = ir_extreme(&fusion->known, IR_OP_MIN, parts[0].last, steady.last);
    for (int k = 0; k < 3; k++) {
        const IrSpan part = parts[fusion->direction > 0 ? k : 2 - k];
        append_loop(out, fusion, part.first, part.last);
    }
}

void ir_append_group(IrStmtList *out, const IrGrouping *grouping, int group, IrExprList *merged)
{
    const IrStageGraph *graph = &grouping->graph;
    Fusion fusion = {grouping,
                     graph,
                     graph->stages.level,
                     group,
                     grouping->direction[group],
                     .known = graph->known};
    int sweeps = 0;
    for (int k = group; k < graph->stages.all.count; k++) {
        if (grouping->group[k] != group)
            continue;
        VEC_PUSH_PASSING(fusion.members, k);
        ir_assume_elements_exist(graph, k, &fusion.known);
        fusion.size += ir_expressions_within(ir_stage_statements(&graph->stages, k, k)).count;
        if (stage_of(&fusion, k)->is_sweep && !sweeps++)
            fusion.at = stage_of(&fusion, k)->statement->at;
    }
    if (sweeps && !graph->facts[group].is_immovable)
        ir_choose_windows(&fusion, merged);
    if (!sweeps || (fusion.members.count == 1 && !fusion.windows.count)) {
        VEC_EACH (member, fusion.members)
            ir_append_all(out, ir_stage_statements(&graph->stages, *member, *member));
        return;
    }
    IrStmtList *block = &ir_append(out, IR_BLOCK, fusion.at)->body;
    VEC_EACH (window, fusion.windows)
        for (int64_t age = window->ends[1] - window->ends[0]; age > 0; age--)
            ir_append_declare(block, *slot_at(&fusion, window, age));
    append_loops(block, &fusion);
}
