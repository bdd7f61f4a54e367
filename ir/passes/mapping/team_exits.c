// Lets a team look for the trip at which a loop leaves, where the trips before it only compute
// temporaries. The loop itself stays, and starts one trip before that one, so its index, its
// temporaries and whatever it does on leaving come out as in the serial order.
//
//     do i = 1, n                   in rounds of growing length, each lane tries some trips
//       if (a(i) > x) exit          do i = the trip before the first at which a(i) > x, n
//     end do                          ...
//
// Lanes try trips that the serial loop may not reach, so those must not be able to fault.
#include "ir/passes/mapping/teams.h"

#include "base/arena.h"
#include "ir/analysis/sums.h"

enum { LOADS_IN_FLIGHT = 8, LONGEST_SHARE = 16 };

struct IrExitSearch {
    IrStmtList trial;     // a trip, which lowers `hit` to `offset` where it would leave
    IrExpr *hit, *offset; // positions within a round
    IrVariableList temporaries;
    IrExprList bounded; // the elements to compare with their arrays' bounds, operands first
    IrExprList paged;   // the others, which can be read up to the end of their page
};

typedef struct {
    IrExitSearch *search;
    const IrStmt *loop;
    const IrEffects *effects; // of the loop, and then of the trial
    bool trusts_bounds;
    bool is_sure; // every trip that starts evaluates the expression in hand
    int exits;
} Reader;

static bool ends_by_leaving(const Reader *reader, IrStmtList branch)
{
    const IrStmt *last = branch.count ? VEC_LAST(branch) : NULL;
    if (!last)
        return false;
    if (last->kind == IR_BLOCK)
        return ends_by_leaving(reader, last->body);
    VEC_EACH (jump, reader->effects->escapes)
        if (*jump == last && (*jump)->kind != IR_CONTINUE)
            return true;
    return false;
}

// The statements are shallow copies, in which a branch that leaves only notes that it would.
static IrStmtList trial_of(Reader *reader, IrStmtList list, bool is_branch)
{
    const IrExitSearch *search = reader->search;
    IrStmtList trial = {0};
    if (is_branch && ends_by_leaving(reader, list)) {
        reader->exits++;
        ir_append_evaluate(&trial, reader->loop->at,
                           ir_assign(search->hit, combine(IR_OP_MIN, search->hit, search->offset)));
        return trial;
    }
    VEC_EACH (each, list) {
        IrStmt *copy = ir_append(&trial, (*each)->kind, (*each)->at);
        *copy = **each;
        copy->body = trial_of(reader, (*each)->body, copy->kind == IR_IF);
        copy->otherwise = trial_of(reader, (*each)->otherwise, true);
    }
    return trial;
}

// Whether no trip hands anything to the next, and each assigns all that any does.
static bool only_sets_temporaries(const Reader *reader)
{
    IrExitSearch *search = reader->search;
    const IrFlows *flows = ir_flows(search->trial);
    VEC_EACH (group, reader->effects->groups) {
        IrVariable *root = (*group)->root;
        if (!(*group)->writes.count || root == search->hit->variable)
            continue;
        if (!root || root->storage != IR_LOCAL || root->by_reference || root->rank ||
            root->type->kind > IR_COMPLEX || root->facts->changed_unseen)
            return false;
        if (g_hash_table_contains(reader->effects->declared, root))
            continue;
        const IrFlow flow = ir_flow_of(flows, root)->own;
        if (flow.exposed || flow.killed != flow.written)
            return false;
        VEC_PUSH(search->temporaries, root);
    }
    return !reader->effects->kinds;
}

// ---- What may be read ahead ----

// Whether the subscript is a multiple of the index, which is added to `*pace`, plus an invariant.
static bool is_linear(const Reader *reader, IrExpr *subscript, int64_t *pace)
{
    const IrSum sum = ir_sum_of(ir_effects((IrStmtList){0}), subscript);
    bool holds = sum.count <= IR_MOST_TERMS;
    for (const IrTerm *term = sum.terms; holds && term < sum.terms + sum.count; term++)
        if (ir_plain_variable(term->factor) == reader->loop->variable)
            *pace += ABS(term->coefficient);
        else
            holds = ir_is_invariant(reader->effects, term->factor);
    return holds;
}

static bool note_element(Reader *reader, IrExpr *element)
{
    const IrVariable *array =
        element->kind == IR_ELEMENT ? ir_plain_variable(ir_operand(element, 0)) : NULL;
    bool is_bounded = array && array->rank &&
                      (reader->trusts_bounds || (array->storage == IR_LOCAL && !array->base));
    int64_t paces[2] = {0}; // along the first axis, and along the others
    for (int k = 1; k < element->operands.count; k++) {
        if (!is_linear(reader, ir_operand(element, k), &paces[k > 1]))
            return false;
        is_bounded = is_bounded && array->dimensions[k - 1].extent;
    }
    if (!ir_has_fixed_base(reader->effects, element) &&
        !ir_is_invariant(reader->effects, ir_operand(element, 0)))
        return false;
    if (is_bounded)
        VEC_PUSH(reader->search->bounded, element);
    else
        VEC_PUSH(reader->search->paged, element);
    return is_bounded || (reader->is_sure && paces[0] <= IR_FEW_TRIPS && !paces[1]);
}

static bool cannot_fault(Reader *reader, IrExpr *expr)
{
    if (reader->is_sure && ir_is_invariant(reader->effects, expr))
        return true;
    const bool divides = expr->op == IR_OP_DIVIDE || expr->op == IR_OP_REMAINDER ||
                         (expr->kind == IR_LIBRARY_CALL && expr->operands.count == 2 &&
                          ir_is_integer(ir_operand(expr, 1)->type));
    if (expr->kind == IR_CALL || expr->kind == IR_DEREFERENCE || expr->kind == IR_ADDRESS ||
        (divides && ir_is_integer(expr->type) && !ir_constant(ir_operand(expr, 1), NULL)))
        return false;
    const bool was_sure = reader->is_sure;
    VEC_EACH (operand, expr->operands) {
        if (!cannot_fault(reader, *operand) ||
            (expr->kind == IR_LIBRARY_CALL && (*operand)->type->kind == IR_POINTER))
            return false;
        reader->is_sure &= !ir_is_conditional(expr);
    }
    reader->is_sure = was_sure;
    return (expr->kind != IR_ELEMENT && expr->kind != IR_SUBSCRIPT) || note_element(reader, expr);
}

static bool can_run_ahead(Reader *reader, IrStmtList list)
{
    VEC_EACH (each, list) {
        const IrStmt *statement = *each;
        if (statement->kind > IR_IF && statement->kind != IR_CONTINUE)
            return false;
        const IrVariable *declared = statement->kind == IR_DECLARE ? statement->variable : NULL;
        if (declared && (declared->rank || declared->by_reference))
            return false;
        const IrExprList parts = ir_own_expressions(statement);
        VEC_EACH (part, parts)
            if (!cannot_fault(reader, *part))
                return false;
        reader->is_sure &= statement->kind < IR_IF;
        if (!can_run_ahead(reader, statement->body) || !can_run_ahead(reader, statement->otherwise))
            return false;
    }
    return true;
}

IrExitSearch *ir_find_exit_search(const IrFunction *function, IrStmt *loop)
{
    if (loop->kind != IR_DO || ir_claims(loop)->order == IR_ORDER_SEQUENTIAL ||
        loop->variable->by_reference || loop->variable->type->kind == IR_UNSIGNED ||
        (loop->step && !ir_constant(loop->step, NULL)) || !ir_has_trips(loop) ||
        ir_has_few_trips((IrStmtList){&loop, 1, 0}, IR_MOST_UNROLLED_TRIPS))
        return NULL;
    // Under data clauses, only a section of an array may be on the device.
    const bool trusts_bounds = function->region && function->region->kind == IR_REGION_LOOP;
    Reader reader = {NEW(IrExitSearch), loop, ir_loop_effects(loop), trusts_bounds,
                     .is_sure = true};
    if (!reader.effects->escapes.count)
        return NULL;
    IrExitSearch *search = reader.search;
    search->hit = ir_use(ir_new_local("hit", loop->at, int_type()));
    search->offset = ir_use(ir_new_local("offset", loop->at, int_type()));
    search->trial = trial_of(&reader, loop->body, false);
    reader.effects = ir_effects(search->trial);
    g_hash_table_add(reader.effects->declared, loop->variable);
    return reader.exits && only_sets_temporaries(&reader) && can_run_ahead(&reader, search->trial)
               ? search
               : NULL;
}

// ---- The team's code ----

// A linear subscript that is within its bounds at both ends of the loop is so throughout.
static IrExpr *stays_in_bounds(const IrExitSearch *search, const IrVariable *index, IrExprList ends)
{
    IrExpr *holds = truth(true);
    VEC_EACH (element, search->bounded) {
        IrVariable *array = ir_operand(*element, 0)->variable;
        holds = both(holds, is_not_null(ir_base(array)));
        for (int axis = 0; axis < array->rank; axis++) {
            IrExpr *subscript = ir_operand(*element, axis + 1);
            for (int k = 0; k < (ir_count_uses(subscript, index) ? ends.count : 1); k++)
                holds = both(holds,
                             ir_library_call("cufc::is_within", ir_bool_type(),
                                             IR_LIST(ir_with_value(subscript, index, ends.items[k]),
                                                     ir_bound(IR_LOWER, array, axis),
                                                     ir_bound(IR_EXTENT, array, axis))));
        }
    }
    return holds;
}

// Leaves in `hit` the first of `span` trips from `start` that would leave, or else `span`.
static void append_round(const IrExitSearch *search, const IrStmt *loop, IrExpr *start,
                         IrExpr *span, IrStmtList *out)
{
    const Location at = loop->at;
    IrRewriter rewriter = {.variables = arena_table_passing()};
    search->hit->variable->initial = span;
    ir_append_declare(out, search->hit->variable);
    IrExpr *turns =
        ir_append_local(out, at, "turns", int_type(),
                        ir_library_call("cufc::turns_among", int_type(), IR_LIST(span)));
    IrExpr *turn = ir_append_local(out, at, "turn", int_type(), NULL);
    IrStmtList body = {0};
    search->offset->variable->initial =
        plus(ir_ask_team("cufc::first_turn"), times(turn, ir_ask_team("cufc::turn_spacing")));
    ir_append_declare(&body, search->offset->variable);
    IrExpr *index = plus(start, times(search->offset, loop->step ? loop->step : number(1)));
    g_hash_table_insert(
        rewriter.variables, loop->variable,
        ir_append_local(&body, at, loop->variable->name, start->type, ir_cast(start->type, index))
            ->variable);
    VEC_EACH (each, search->temporaries)
        g_hash_table_insert(
            rewriter.variables, *each,
            ir_append_local(&body, at, (*each)->name, (*each)->type, NULL)->variable);
    ir_append_all(&body, ir_copy_statements(&rewriter, search->trial));
    *ir_append(out, IR_DO, at) = (IrStmt){IR_DO,
                                          at,
                                          turn->variable,
                                          .first = number(0),
                                          .last = minus(turns, number(1)),
                                          .step = number(1),
                                          .body = body,
                                          .unroll = LOADS_IN_FLIGHT};
    ir_append_evaluate(out, at,
                       ir_assign(search->hit, ir_reducing("cufc_barrier_team_total", REDUCE_MIN,
                                                          int_type(), IR_LIST(search->hit))));
}

void ir_skip_to_exit(const IrExitSearch *search, IrStmt *loop, IrStmtList *out)
{
    const Location at = loop->at;
    const IrVariable *index = loop->variable;
    const IrType *type = index->type;
    IrExpr *step = loop->step ? loop->step : number(1);
    IrExpr *first = loop->first = ir_append_local(out, at, "first", type, loop->first);
    IrExpr *count = ir_append_local(
        out, at, "count", long_type(),
        trip_count(ir_cast(long_type(), first), ir_cast(long_type(), loop->last), step));
    IrExpr *lanes = ir_ask_team("cufc::lanes_that_meet");
    IrExpr *last = ir_cast(type, plus(first, times(minus(count, number(1)), step)));
    IrStmtList *shared =
        ir_append_if(out, at,
                     both(both(combine(IR_OP_GREATER, lanes, number(1)),
                               combine(IR_OP_GREATER, count, number(IR_FEW_TRIPS))),
                          stays_in_bounds(search, index, IR_LIST(first, last))));
    IrExpr *passed = ir_append_local(shared, at, "passed", long_type(), zero_of(long_type()));
    IrExpr *share = ir_append_local(shared, at, "share", int_type(), number(2));
    IrStmt *rounds = ir_append(shared, IR_WHILE, at);
    rounds->value = combine(IR_OP_LESS, passed, count);

    IrStmtList *round = &rounds->body;
    IrExpr *start =
        ir_append_local(round, at, "start", type, ir_cast(type, plus(first, times(passed, step))));
    IrExpr *span =
        ir_cast(int_type(), combine(IR_OP_MIN, minus(count, passed), times(share, lanes)));
    VEC_EACH (element, search->paged) {
        IrExpr *place = ir_address(*element), *next = ir_cast(type, plus(start, step));
        span = combine(IR_OP_MIN, span,
                       ir_library_call("cufc::trips_within_page", int_type(),
                                       IR_LIST(ir_with_value(place, index, start),
                                               ir_with_value(place, index, next))));
    }
    span = ir_append_local(round, at, "span", int_type(), span);
    append_round(search, loop, start, span, round);
    ir_append_evaluate(round, at, ir_assign(passed, plus(passed, search->hit)));
    ir_append(ir_append_if(round, at, combine(IR_OP_LESS, search->hit, span)), IR_BREAK, at);
    ir_append_evaluate(
        round, at,
        ir_assign(share, combine(IR_OP_MIN, times(share, number(2)), number(LONGEST_SHARE))));

    IrExpr *skipped = at_least_zero(minus(passed, number(1)));
    ir_append_evaluate(shared, at,
                       ir_assign(first, ir_cast(type, plus(first, times(skipped, step)))));
}
