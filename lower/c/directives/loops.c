// Lowers the loops of compute constructs, and those under loop directives, to counted loops that
// carry what their directives claim. A directive vouches that the bounds do not change.
#include "base/text.h"
#include "lower/c/lowering.h"

// A variable that has `first + trip * step` in each iteration.
typedef struct {
    const CExpr *name;
    IrExpr *first, *step;
} Stepped;

typedef struct {
    CCountedLoop counted;
    const CStmt *directive; // NULL for a loop that has none
    bool is_outermost, is_innermost;
    IrStmt *loop;
    CBindingList bindings;
    VEC(Stepped) stepped;
} Loop;

static IrClaims *claims_of(CBody *body, const Loop *own)
{
    const IrRegion *region = body->function->region;
    if (body->blocks)
        return NULL;
    const DirectiveConstruct construct =
        own->directive ? c_construct(body, own->directive) : (DirectiveConstruct){0};
    IrClaims *claims =
        own->directive ? construct_claims(&construct, region, !own->is_outermost) : NULL;
    if (region && region->kind != IR_REGION_SERIAL &&
        (!claims || claims->order == IR_ORDER_UNKNOWN))
        VEC_PUSH(body->unproved, own->counted.loop->body->span);
    if (!claims)
        return NULL;
    body->function->has_vector_loops |= claims->order != IR_ORDER_SEQUENTIAL && !region;
    return claims;
}

// ---- Bounds ----

static bool reads_device_memory(CBody *body, const CExpr *expr)
{
    if (expr->kind == C_EXPR_MEMBER && c_is_construct(body->region) &&
        c_is_passed_apart(body, expr))
        return c_usage_of(body->region, expr).escape || c_usage_of(body->region, expr).atomic;
    if (expr->kind != C_EXPR_GROUP && expr->kind != C_EXPR_CAST && expr->kind != C_EXPR_UNARY &&
        expr->kind != C_EXPR_BINARY)
        return c_reads_memory(expr);
    VEC_EACH (operand, expr->operands)
        if (reads_device_memory(body, *operand))
            return true;
    return false;
}

// `for (i = first; i < limit; i += step)`, on integers.
static bool is_plain(const CCountedLoop *counted)
{
    return counted->counter.variable->type->kind == C_TYPE_INTEGER && !counted->followers.count &&
           counted->limit && c_named_symbol(counted->tested) == counted->counter.variable &&
           c_starts_only_counter(counted) &&
           (counted->relation != C_OP_NOT_EQUAL || ABS(c_constant_step(counted)) == 1);
}

// How far the limit lies beyond the last value that the test lets through.
static int overshoot_of(const CCountedLoop *counted)
{
    return counted->relation == C_OP_LESS        ? 1
           : counted->relation == C_OP_GREATER   ? -1
           : counted->relation == C_OP_NOT_EQUAL ? c_constant_step(counted) > 0 ? 1 : -1
                                                 : 0;
}

static const char *why_uncounted(CBody *body, Loop *own, const CStmt *loop)
{
    CCountedLoop *counted = &own->counted;
    const char *reason = c_recognise_counted((CStmt *)loop, counted);
    if (reason)
        return reason;
    const int64_t step = c_constant_step(counted);
    const CSymbol *counter = counted->counter.variable;
    if (loop->has_entry)
        return "a jump enters it";
    if (c_is_floating(counted->tested->type))
        return "its limit is not an integer";
    if (counted->relation == C_OP_NOT_EQUAL
            ? !step
            : step < 0 && (counted->relation == C_OP_LESS || counted->relation == C_OP_LESS_EQUAL))
        return "its step does not lead to its limit";
    if (!own->directive &&
        (!is_plain(counted) || !step || counter->has_address_taken || counter->type->qualifiers ||
         counter->type->bytes < 4 || counter->declared || c_may_have_huge_limit(counted) ||
         counter->flags & (C_SPEC_SHARED | C_SPEC_DEVICE_DATA) || c_has_effects(counted->limit) ||
         reads_device_memory(body, counted->limit) ||
         (counted->tested->type->is_unsigned && !counter->type->is_unsigned &&
          !(counted->counter.first->is_constant && counted->counter.first->integer >= 0 &&
            step > 0))))
        return "it has no directive";
    return NULL;
}

static IrExpr *step_of(CBody *body, const CInduction *induction, const IrType *type)
{
    IrExpr *step = c_lower_value(body, induction->step);
    const CType *stepped = induction->variable->type;
    if (stepped->kind == C_TYPE_INTEGER && stepped->bytes <= 4) // where -1u is a step down
        step = ir_cast(int_type(), step);
    step = ir_cast(type, step);
    return induction->subtracts ? ir_unary(IR_OP_NEGATE, step) : step;
}

static const CExpr *name_in(const CStmt *loop, const CSymbol *variable)
{
    return c_references_in(variable, (CSpan){loop->value->span.first, loop->span.last}).items[0];
}

// Whether the variable from outside gets the value that the serial loop would leave. A directive
// makes its loops' variables private, but for those of OpenMP's simd.
static bool keeps_value(const Loop *own, const CSymbol *variable)
{
    const CStmt *loop = own->counted.loop, *directive = own->directive;
    if (c_span_holds(loop->span, variable->token))
        return false;
    return !directive || variable != own->counted.counter.variable ||
           directive->pragma->directive.leaves & LEAF_SIMD ||
           c_find_item(directive, CLAUSE_LAST_PRIVATE, name_in(loop, variable));
}

static IrStmt *open_loop(CBody *body, IrExpr *index, IrExpr *first, IrExpr *last, IrExpr *step)
{
    IrStmt *loop = ir_append(body->out, IR_DO, body->at);
    loop->variable = index->variable;
    loop->first = ir_cast(index->type, first);
    loop->last = ir_cast(index->type, last);
    loop->step = ir_cast(index->type, step);
    return loop;
}

// As `for (unsigned i = n - 1; i != -1; i--)` does. One that rises from 0 or falls to it cannot.
static bool may_wrap_to_limit(const CCountedLoop *counted)
{
    const CType *type = counted->counter.variable->type;
    const CExpr *lowest = c_constant_step(counted) > 0 ? counted->counter.first : counted->limit;
    return counted->relation == C_OP_NOT_EQUAL && type->kind == C_TYPE_INTEGER && type->bytes < 8 &&
           !(is_plain(counted) && lowest->is_constant && lowest->integer == 0);
}

// The difference between the limit and the start, as a counter that wraps round covers it.
static IrExpr *distance_round(const CCountedLoop *counted, IrExpr *difference)
{
    const IrType *bits = ir_scalar_type(IR_UNSIGNED, (int)counted->counter.variable->type->bytes);
    IrExpr *direction = number(overshoot_of(counted));
    return times(direction, ir_cast(long_type(), ir_cast(bits, times(direction, difference))));
}

// A narrow or unsigned variable is a copy of a signed index, whose last value may be below zero.
static void open_plain(CBody *body, Loop *own)
{
    const CCountedLoop *counted = &own->counted;
    const CSymbol *counter = counted->counter.variable;
    const bool is_copy = counter->type->is_unsigned || counter->type->bytes < 4;
    const bool keeps = keeps_value(own, counter);
    const IrType *type = is_copy ? long_type() : c_ir_type(body, counter->type);
    IrExpr *first = ir_cast(type, c_lower_value(body, counted->counter.first));
    IrExpr *limit = ir_cast(type, c_lower_value(body, counted->limit));
    if (is_copy && may_wrap_to_limit(counted)) {
        first = c_repeatable(body, "first", first);
        limit = plus(first, distance_round(counted, minus(limit, first)));
    }
    IrExpr *last = minus(limit, number(overshoot_of(counted)));
    IrExpr *step = step_of(body, &counted->counter, type);
    c_skip_if_wrapped(body, counted, &first, &last);
    IrExpr *outer = keeps ? c_lower_object(body, name_in(counted->loop, counter)) : NULL;
    const bool is_direct =
        keeps && !is_copy && outer->kind == IR_VARIABLE && !outer->variable->by_reference;
    IrVariable *variable = is_direct ? outer->variable : c_rebind(body, counter, &own->bindings);
    if (!is_direct && !is_copy)
        ir_append_declare(body->out, variable);
    IrExpr *index = is_copy ? c_temporary(body, "counter", type, NULL) : ir_use(variable);
    own->loop = open_loop(body, index, first, last, step);
    if (keeps && !is_direct)
        c_evaluate(body, ir_assign(outer, ir_cast(outer->type, index)));
    if (is_copy) {
        variable->initial = ir_cast(variable->type, index);
        ir_append_declare(&own->loop->body, variable);
    }
}

static void add_stepped(CBody *body, Loop *own, const CExpr *name, IrExpr *step)
{
    IrExpr *first = c_lower_object(body, name);
    first = c_temporary(body, text_format("%s_first", name->symbol->name), first->type, first);
    if (!ir_constant(step, NULL))
        step = c_temporary(body, text_format("%s_step", name->symbol->name), step->type, step);
    VEC_PUSH(own->stepped, (Stepped){name, first, step});
}

static IrExpr *value_on_trip(CBody *body, const Stepped *stepped, IrExpr *trip)
{
    const CType *type = stepped->name->type;
    IrExpr *first =
        type->kind == C_TYPE_POINTER ? stepped->first : ir_cast(long_type(), stepped->first);
    return ir_cast(stepped->first->type,
                   c_operate(body, C_OP_ADD, first, times(trip, stepped->step), type));
}

// Any other form counts its trips, and works its variables out from the number of the trip.
static void open_numbered(CBody *body, Loop *own)
{
    const CCountedLoop *counted = &own->counted;
    const CStmt *loop = counted->loop;
    const CSymbol *counter = counted->counter.variable;
    if (!keeps_value(own, counter) && counted->counter.first && !loop->start->declaration &&
        !c_is_used_in(counter, counted->counter.first->span))
        ir_append_declare(body->out, c_rebind(body, counter, &own->bindings));
    c_lower_statement(body, loop->start);
    IrExpr *limit = counted->limit ? c_lower_value(body, counted->limit) : number(0);
    IrExpr *tested = c_lower_value(body, counted->tested);
    if (c_may_start_wrapped(counted)) {
        limit = c_temporary(body, "limit", limit->type, limit);
        tested = c_temporary(body, "tested", tested->type, tested);
    }
    IrExpr *distance =
        tested->type->kind == IR_POINTER
            ? c_operate(body, C_OP_SUBTRACT, limit, tested, counted->tested->type)
            : ir_binary(IR_OP_SUBTRACT, ir_cast(long_type(), limit), ir_cast(long_type(), tested));
    if (may_wrap_to_limit(counted))
        distance = distance_round(counted, distance);
    if (c_may_start_wrapped(counted))
        distance = choose(ir_binary(IR_OP_GREATER, tested, limit), number(-1), distance);
    distance = c_temporary(body, "distance", long_type(), distance);
    add_stepped(body, own, name_in(loop, counter), step_of(body, &counted->counter, long_type()));
    VEC_EACH (follower, counted->followers)
        add_stepped(body, own, name_in(loop, follower->variable),
                    step_of(body, follower, long_type()));
    VEC_EACH (item, own->directive->pragma->items) {
        const DirectiveArgument *last = &VEC_LAST(item->clause->arguments);
        if (item->clause->kind == CLAUSE_LINEAR && c_named_symbol(item->object) != counter)
            add_stepped(body, own, c_bare(item->object),
                        last->keyword ? c_lower_clause_value(body, own->directive, last->expr)
                                      : number(1));
    }
    IrExpr *trips = c_temporary(
        body, "trips", long_type(),
        ir_cast(long_type(),
                at_least_zero(trip_count(number(0), minus(distance, number(overshoot_of(counted))),
                                         own->stepped.items[0].step))));
    IrExpr *trip = c_temporary(body, "trip", long_type(), NULL);
    own->loop = open_loop(body, trip, number(0), minus(trips, number(1)), number(1));
    VEC_EACH (stepped, own->stepped) {
        const CSymbol *symbol = stepped->name->symbol;
        if (keeps_value(own, symbol))
            c_evaluate(body, ir_assign(c_lower_object(body, stepped->name),
                                       value_on_trip(body, stepped, trips)));
        IrVariable *copy = c_rebind(body, symbol, &own->bindings);
        copy->initial = value_on_trip(body, stepped, trip);
        ir_append_declare(&own->loop->body, copy);
    }
}

// ---- The loop ----

static bool has_linear_variable(const Loop *own)
{
    VEC_EACH (item, own->directive->pragma->items)
        if (item->clause->kind == CLAUSE_LINEAR &&
            c_named_symbol(item->object) != own->counted.counter.variable)
            return true;
    return false;
}

static void note_last_iteration(const Loop *own, CNest *nest)
{
    IrExpr *is_last = minus(own->loop->last, ir_use(own->loop->variable));
    is_last = combine(IR_OP_EQUAL, combine(IR_OP_DIVIDE, is_last, own->loop->step), number(0));
    nest->is_last = own->is_outermost ? is_last : both(nest->is_last, is_last);
}

static void lower_own_statements(CBody *body, const CStmt *contents)
{
    IrStmtList statements = {0}, *outer_start = body->iteration_start;
    body->iteration_start = c_redirect(body, &statements);
    c_lower_contents(body, contents);
    c_redirect(body, body->iteration_start);
    ir_append_all(body->out, statements);
    body->iteration_start = outer_start;
}

// Where one thread runs all iterations, they share its private variables.
static void lower_iterations(CBody *body, Loop *own, CNest *nest)
{
    const CStmt *loop = own->counted.loop;
    const bool is_serial =
        own->directive && (c_find_clause(own->directive, CLAUSE_SEQ) ||
                           (c_roles(body->region ? body->region->statement : NULL) & ACC_SERIAL));
    const bool has_linear = own->directive && has_linear_variable(own);
    if (has_linear && nest->loops.count > 1)
        c_reject(body->lowering, body->at, "'linear' is not supported together with 'collapse'");
    const bool has_privates = own->is_outermost && !nest->has_privates;
    if (has_privates && is_serial)
        nest->privates = c_begin_privates(body, own->directive);
    IrClaims *claims = claims_of(body, own);
    (is_plain(&own->counted) && !has_linear ? open_plain : open_numbered)(body, own);
    own->loop->claims = claims;
    if (body->blocks && own->is_outermost)
        c_share_iterations(body, own->directive, own->loop);
    own->loop->unroll = loop->unroll;
    IrStmtList *out = c_redirect(body, &own->loop->body);
    if (has_privates && !is_serial)
        nest->privates = c_begin_privates(body, own->directive);
    const bool has_last = own->directive && c_find_clause(own->directive, CLAUSE_LAST_PRIVATE);
    if (has_last)
        note_last_iteration(own, nest);
    lower_own_statements(body, loop->body);
    IrStmtList copies = {0};
    c_redirect(body, &copies);
    if (has_last && own->is_innermost)
        c_copy_last_values(body, own->directive, nest->privates);
    if (copies.count && loop->jumps.count)
        c_reject(body->lowering, loop->jumps.items[0]->span.first->at,
                 "this jump is not supported in a loop with a 'lastprivate' array");
    if (copies.count)
        *ir_append_if(&own->loop->body, body->at, nest->is_last) = copies;
    c_redirect(body, out);
    c_restore_names(body, own->bindings);
}

bool c_lower_counted_loop(CBody *body, const CStmt *loop)
{
    CNest none = {0}, *nest = body->nest ? body->nest : &none;
    Loop own = {0};
    for (int k = 0; k < nest->loops.count; k++)
        if (nest->loops.items[k] == loop)
            own = (Loop){.directive = nest->directive,
                         .is_outermost = k == 0,
                         .is_innermost = k == nest->loops.count - 1};
    if (!own.directive && !c_is_construct(body->region))
        return false;
    const char *reason = why_uncounted(body, &own, loop);
    if (!reason) {
        lower_iterations(body, &own, nest);
        return true;
    }
    if (own.is_outermost && body->blocks && own.directive->pragma->directive.leaves != LEAF_SIMD)
        c_reject(body->lowering, loop->span.first->at,
                 "threads cannot share a loop that is not counted: %s", reason);
    else if (own.directive && !c_find_clause(own.directive, CLAUSE_SEQ))
        warning_at(loop->span.first->at, "the loop runs in order, since it is not counted: %s",
                   reason);
    if (own.is_outermost && !nest->has_privates)
        nest->privates = c_begin_privates(body, own.directive);
    return false;
}
