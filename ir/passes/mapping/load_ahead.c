// A sweep across rows, as through the levels of a column, would wait for memory on every trip: its
// loads stand behind the last trip's stores. This runs it in strips of a few trips, each of which
// first loads all that it can.
//
//     for each strip: v0 = b(k); v1 = b(k + 1); ...; the trip k, on v0; the trip k + 1, on v1; ...
//
// Only elements that a trip is sure to read, and would find unchanged, are loaded early.
#include "ir/passes/mapping/mapping.h"

#include "base/arena.h"
#include "ir/analysis/sums.h"

enum { BYTES_IN_FLIGHT = 128, MOST_TRIPS = 16, MOST_NODES = 800 };

typedef struct {
    const IrFunction *kernel;
    const IrEffects *iteration, *effects;
    IrStmt *loop;
    IrExprList streams;
    IrExprList values; // of the streams, on the trip in hand
    const IrStmt *reader;
} Strip;

// Whether no two trips name the same element.
static bool is_each_trips_own(const Strip *strip, const IrExpr *element)
{
    for (int k = 1; k < element->operands.count; k++) {
        const IrSum sum = ir_sum_of(NULL, ir_operand(element, k));
        int uses = 0;
        for (int term = 0; term < MIN(sum.count, IR_MOST_TERMS); term++)
            uses += ir_plain_variable(sum.terms[term].factor) == strip->loop->variable &&
                    sum.terms[term].coefficient;
        if (uses && ir_count_uses(ir_operand(element, k), strip->loop->variable) == 1)
            return true;
    }
    return false;
}

// An element that is updated in place keeps its value until its own trip stores to it.
static bool is_unchanged(const Strip *strip, const IrExpr *element, const IrAccess *read)
{
    bool has_been_read = false;
    VEC_EACH (each, strip->effects->all) {
        const IrAccess *access = *each;
        has_been_read |= access->context->statement == strip->reader;
        if (access->flow.how & IR_WRITES && ir_may_alias(access, read) &&
            (!has_been_read || !access->place || !ir_same_expression(access->place, element) ||
             !is_each_trips_own(strip, element)))
            return false;
    }
    return true;
}

static bool is_stream(const Strip *strip, IrExpr *expr)
{
    if (expr->type->kind > IR_COMPLEX || !ir_has_fixed_base(strip->effects, expr))
        return false;
    const IrEffects *steady = ir_effects(strip->loop->body); // to which the index is invariant
    for (int k = 1; k < expr->operands.count; k++)
        if (!ir_is_invariant(steady, ir_operand(expr, k)))
            return false;
    const IrAccess read = ir_locate(expr);
    return read.path && ir_is_to_array(strip->iteration, &read) &&
           ir_differs(strip->kernel, strip->iteration, &read) &&
           ir_locality(strip->effects, &read, strip->loop->variable).far &&
           is_unchanged(strip, expr, &read);
}

// Notes the streams; or, once they have values, puts those in their place.
static IrExpr *at_stream(IrRewriter *rewriter, IrExpr *expr)
{
    Strip *strip = rewriter->context;
    if (ir_is_conditional(expr))
        return expr;
    if (!is_stream(strip, expr))
        return NULL;
    if (ir_position_of(strip->streams, expr) < 0)
        VEC_PUSH(strip->streams, expr);
    return strip->values.count ? strip->values.items[ir_position_of(strip->streams, expr)] : expr;
}

// Returns a copy of the statements that every trip runs, as at_stream() leaves them.
static IrStmtList with_values(Strip *strip, IrStmtList list)
{
    IrStmtList out = {0};
    VEC_EACH (each, list) {
        IrStmt *copy = ir_append(&out, (*each)->kind, (*each)->at);
        *copy = **each;
        strip->reader = *each;
        if (copy->kind == IR_BLOCK)
            copy->body = with_values(strip, copy->body);
        const IrExpr *value = copy->kind == IR_EVALUATE ? copy->value : NULL;
        IrRewriter rewriter = {.replace = at_stream, .context = strip};
        if (value && value->kind == IR_ASSIGN && ir_has_no_effect(ir_operand(value, 0)) &&
            ir_has_no_effect(ir_operand(value, 1)))
            copy->value = ir_rewritten(&rewriter, copy->value);
    }
    return out;
}

static void append_trips(Strip *strip, int length, IrExpr *start, IrExpr *left, IrStmtList *out)
{
    const Location at = strip->loop->at;
    IrVariable *index = strip->loop->variable;
    IrRewriter trips[MOST_TRIPS];
    IrExprList values[MOST_TRIPS] = {0};
    for (int trip = 0; trip < length; trip++) {
        IrExpr *exists = trip ? combine(IR_OP_GREATER_EQUAL, left, number(trip)) : truth(true);
        IrExpr *ahead = number(strip->loop->step ? trip * strip->loop->step->integer : trip);
        trips[trip] = (IrRewriter){.variables = arena_table_passing()};
        g_hash_table_insert(trips[trip].variables, index,
                            ir_append_local(out, at, index->name, index->type,
                                            ir_cast(index->type, plus(start, ahead)))
                                ->variable);
        VEC_EACH (stream, strip->streams)
            VEC_PUSH(values[trip],
                     ir_append_local(out, at, "early", (*stream)->type,
                                     choose(exists, ir_rewritten(&trips[trip], *stream),
                                            zero_of((*stream)->type))));
    }
    for (int trip = 0; trip < length; trip++) {
        if (trip)
            ir_append(ir_append_if(out, at, combine(IR_OP_LESS, left, number(trip))), IR_BREAK, at);
        strip->values = values[trip];
        VEC_PUSH(*out, ir_block(at, ir_copy_statements(&trips[trip],
                                                       with_values(strip, strip->loop->body))));
    }
}

static bool is_light_sweep(const IrStmt *loop, const IrEffects *effects)
{
    bool stores = false;
    VEC_EACH (access, effects->all)
        stores |= (*access)->flow.how & IR_WRITES && (*access)->path;
    IrStmtList all = {0};
    ir_flatten_statements(loop->body, &all);
    VEC_EACH (statement, all)
        if ((*statement)->kind >= IR_LABEL)
            return false;
    const int64_t trips = ir_constant_trips(loop);
    return stores && !loop->unroll && !effects->kinds && !effects->has_jumps &&
           (trips < 0 || trips > IR_FEW_TRIPS) && ir_has_trips(loop) &&
           (!loop->step || ABS(loop->step->integer) == 1) && !loop->variable->by_reference &&
           loop->variable->type->bytes >= 4 && loop->variable->type->kind != IR_UNSIGNED;
}

// Returns what takes the loop's place, or NULL.
static IrStmt *in_strips(const IrFunction *kernel, const IrEffects *iteration, IrStmt *loop)
{
    const int weight = ir_weight(loop->body) + 1;
    if (weight > MOST_NODES / 2)
        return NULL;
    Strip strip = {kernel, iteration, ir_loop_effects(loop), .loop = loop};
    if (!is_light_sweep(loop, strip.effects))
        return NULL;
    with_values(&strip, loop->body);
    int64_t bytes = 0;
    VEC_EACH (stream, strip.streams)
        bytes += (*stream)->type->bytes;
    const int length =
        bytes ? (int)MIN(MIN(BYTES_IN_FLIGHT / bytes, MOST_TRIPS), MOST_NODES / weight) : 0;
    if (length < 2)
        return NULL;
    const Location at = loop->at;
    const IrType *type = loop->variable->type;
    IrExpr *step = loop->step ? loop->step : number(1);
    IrStmtList out = {0};
    IrExpr *first = ir_append_local(&out, at, "first", type, loop->first),
           *last = ir_append_local(&out, at, "last", type, loop->last),
           *start = ir_append_local(&out, at, "start", type, NULL);
    IrStmt *strips = ir_append(&out, IR_DO, at);
    *strips =
        (IrStmt){IR_DO,          at,           start->variable,
                 .first = first, .last = last, .step = ir_integer(type, length * step->integer),
                 .unroll = 1};
    append_trips(&strip, length, start, times(step, minus(last, start)), &strips->body);
    ir_append_evaluate(&out, at,
                       ir_assign(ir_use(loop->variable),
                                 ir_cast(type, combine(step->integer > 0 ? IR_OP_MAX : IR_OP_MIN,
                                                       first, plus(last, step)))));
    info_at(at, "the sweep loads %d trips ahead", length);
    return ir_block(at, out);
}

static bool cut_within(const IrFunction *kernel, const IrEffects *iteration, IrStmtList list)
{
    bool has_changed = false;
    VEC_EACH (statement, list) {
        IrStmt *replacement =
            (*statement)->kind == IR_DO ? in_strips(kernel, iteration, *statement) : NULL;
        if (replacement) {
            *statement = replacement;
            has_changed = true;
        } else {
            has_changed |= cut_within(kernel, iteration, (*statement)->body);
            has_changed |= cut_within(kernel, iteration, (*statement)->otherwise);
        }
    }
    return has_changed;
}

// A large kernel has no registers to spare, and one with scratch has its own way to load early.
static bool cut_kernel(IrFunction *kernel, const IrUnit *unit)
{
    return ir_has_threads(unit) && !ir_needs_own_launch(kernel) && !ir_declares_scratch(kernel) &&
           !kernel->allows_lanes && kernel->facts->expressions.count <= MOST_NODES &&
           cut_within(kernel, ir_iteration_effects(kernel), kernel->body);
}

void ir_load_ahead(IrUnit *unit)
{
    ir_change_loops(unit, cut_kernel);
}
