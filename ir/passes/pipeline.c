// Finds the loads that a long loop can make several trips early, into registers: software
// pipelining. Where scratch on the chip leaves few threads running, that is what keeps memory busy.
// A load moves only if the loop is sure to make it, under a test that can be made early too, and
// would read the same value.
#include "ir/analysis/sections.h"

#include "base/arena.h"
#include "ir/arithmetic.h"

enum { FEWEST_TRIPS = 16, MOST_INNER_TRIPS = 8, MOST_BYTES = 256, MOST_NODES = 3000 };

typedef struct {
    const IrStmt *loop, *inner;
    const IrEffects *effects;
    IrEarlyLoadList loads;
    IrExprList doubtful; // elements that are also read where that is not sure
    GHashTable *written; // the variables that the trip may have stored to so far
} Search;

// Whether it can be evaluated for another trip, without failing.
static bool is_predictable(const Search *search, IrExpr *expr)
{
    const IrVariable *variable = ir_plain_variable(expr);
    if (variable && (variable == search->loop->variable ||
                     (search->inner && variable == search->inner->variable)))
        return true;
    if (expr->kind != IR_CAST && expr->kind != IR_UNARY && expr->kind != IR_BINARY)
        return expr->kind != IR_CALL && expr->kind != IR_LIBRARY_CALL && expr->kind != IR_ELEMENT &&
               expr->kind != IR_SUBSCRIPT && expr->kind != IR_DEREFERENCE &&
               ir_is_invariant(search->effects, expr);
    VEC_EACH (operand, expr->operands)
        if (!is_predictable(search, *operand))
            return false;
    return true;
}

// Whether the store reaches the element only in a later trip than the load, or later in the same.
static bool stores_after(const Search *search, const IrAccess *write, const IrExpr *element)
{
    const IrExpr *place = write->place;
    if (!place || place->kind != element->kind || write->flow.how & IR_IN_CALLEE ||
        !ir_same_expression(ir_operand(place, 0), ir_operand(element, 0)))
        return false;
    const int64_t step = search->loop->step ? search->loop->step->integer : 1;
    for (int axis = 1; axis < element->operands.count; axis++) {
        int64_t lead = 0;
        const int64_t multiple = ir_multiple_of(search->loop->variable, ir_operand(element, axis));
        if ((search->inner && ir_count_uses(ir_operand(element, axis), search->inner->variable)) ||
            !ir_differ_by(ir_operand(element, axis), ir_operand(place, axis), &lead))
            continue;
        if (!multiple && lead)
            return true;
        if (multiple && multiple != INT64_MAX)
            return lead ? (lead > 0) == ((multiple > 0) == (step > 0))
                        : !search->inner && !g_hash_table_contains(search->written, write->root);
    }
    return false;
}

static bool is_stream(const Search *search, IrExpr *expr)
{
    if ((expr->kind != IR_ELEMENT && expr->kind != IR_SUBSCRIPT) || expr->type->kind > IR_COMPLEX ||
        !ir_count_uses(expr, search->loop->variable))
        return false;
    const IrVariable *view = ir_plain_variable(ir_operand(expr, 0));
    const IrAccess access = ir_locate(expr);
    if (!view || view->is_volatile || !access.root || access.is_indirect ||
        (access.root->storage != IR_INPUT && access.root->storage != IR_PARAMETER &&
         !(access.root->facts->scratch && !access.root->facts->scratch->is_busy)) ||
        (view != access.root && view->facts->reaches) ||
        g_hash_table_contains(search->effects->declared, view) ||
        (!view->rank && (view != access.root || view->facts->assignments)))
        return false;
    for (int k = 1; k < expr->operands.count; k++)
        if (!is_predictable(search, ir_operand(expr, k)))
            return false;
    VEC_EACH (other, search->effects->all)
        if ((*other)->flow.how & IR_WRITES && ir_may_alias(*other, &access) &&
            !stores_after(search, *other, expr))
            return false;
    return true;
}

// `guard` says when the expression is evaluated; NULL if that cannot be told early.
static void find_in_expression(Search *search, IrExpr *expr, IrExpr *guard)
{
    bool is_element = expr->kind == IR_ELEMENT || expr->kind == IR_SUBSCRIPT;
    if (is_element && guard && is_stream(search, expr)) {
        IrEarlyLoad *same = NULL;
        VEC_EACH (load, search->loads)
            same = ir_same_expression(load->element, expr) ? load : same;
        const IrStmt *inner =
            search->inner && ir_count_uses(expr, search->inner->variable) ? search->inner : NULL;
        if ((search->inner && !inner && ir_count_uses(guard, search->inner->variable)) ||
            (same && same->inner != inner))
            VEC_PUSH_PASSING(search->doubtful, expr);
        else if (same && !ir_same_expression(same->guard, guard))
            same->guard = either(same->guard, guard);
        else if (!same)
            VEC_PUSH_PASSING(search->loads,
                             (IrEarlyLoad){expr, guard, inner,
                                           ir_operand(expr, 0)->variable->facts->reaches != 0});
    } else if (is_element) {
        VEC_PUSH_PASSING(search->doubtful, expr);
    }
    bool may_skip = expr->kind == IR_CONDITIONAL || expr->op == IR_OP_AND || expr->op == IR_OP_OR;
    bool names_place = expr->kind == IR_ASSIGN || expr->kind == IR_POST_ASSIGN ||
                       expr->kind == IR_ADDRESS || expr->kind == IR_MEMBER;
    for (int k = 0; k < expr->operands.count; k++) {
        IrExpr *operand = ir_operand(expr, k);
        bool is_named = expr->kind == IR_CALL ? expr->function->parameters.items[k]->by_reference
                                              : names_place && k == 0;
        for (int part = 0; is_named && part < operand->operands.count; part++)
            find_in_expression(search, ir_operand(operand, part), NULL);
        if (!is_named)
            find_in_expression(search, operand, may_skip && k ? NULL : guard);
    }
}

static void note_write(const IrAccess *access, void *written)
{
    if (access->flow.how & IR_WRITES)
        g_hash_table_add(written, access->root);
}

// A statement's own reads come before its store, unless it has more effects than that one.
static void find_in_list(Search *search, IrStmtList list, IrExpr *guard)
{
    VEC_EACH (each, list) {
        const IrStmt *statement = *each, *inner = search->inner;
        IrExprList own = ir_own_expressions(statement), parts = ir_all_own_expressions(statement);
        for (int k = 1; k < parts.count; k++)
            if (parts.items[k]->kind == IR_ASSIGN || parts.items[k]->kind == IR_POST_ASSIGN ||
                parts.items[k]->kind == IR_CALL)
                ir_visit_accesses(statement, NULL, note_write, search->written);
        bool is_binding = statement->kind == IR_DECLARE && statement->variable->by_reference;
        VEC_EACH (expr, own)
            find_in_expression(search, *expr, is_binding || ir_is_loop(statement) ? NULL : guard);
        ir_visit_accesses(statement, NULL, note_write, search->written);
        IrExpr *inside = statement->kind == IR_BLOCK ? guard : NULL, *otherwise = NULL;
        if (guard && statement->kind == IR_IF && is_predictable(search, statement->value)) {
            IrExpr *test = ir_cast(ir_bool_type(), statement->value);
            inside = both(guard, test), otherwise = both(guard, negation(test));
        } else if (!inner && statement->kind == IR_DO && ir_constant_trips(statement) > 0 &&
                   (!statement->step || is_literal(statement->step, 1))) {
            search->inner = statement, inside = guard;
        }
        find_in_list(search, statement->body, inside);
        find_in_list(search, statement->otherwise, otherwise);
        search->inner = inner;
    }
}

// Whether all trips run, and run through, and only short loops lie within.
static bool is_sweep(const IrStmt *loop, int *nodes)
{
    int64_t trips = ir_constant_trips(loop);
    if (loop->unroll || (trips >= 0 && trips < FEWEST_TRIPS) || loop->variable->type->bytes < 4 ||
        loop->variable->type->kind == IR_UNSIGNED ||
        (loop->step && loop->step->kind != IR_INTEGER_LITERAL))
        return false;
    IrStmtList inside = {0};
    ir_flatten_statements(loop->body, &inside);
    VEC_EACH (statement, inside) {
        IrStmtKind kind = (*statement)->kind;
        if ((kind >= IR_BREAK && kind <= IR_STOP) ||
            (ir_is_loop(*statement) &&
             !ir_has_few_trips((IrStmtList){statement, 1, 0}, MOST_INNER_TRIPS)))
            return false;
        *nodes += ir_all_own_expressions(*statement).count;
        if (kind == IR_DO)
            *nodes +=
                ir_all_expressions((*statement)->body).count * (int)ir_constant_trips(*statement);
    }
    return true;
}

static void find_pipeline(IrStmt *loop, bool is_alone)
{
    int nodes = 1;
    if (!is_sweep(loop, &nodes))
        return;
    Search search = {loop, .effects = ir_loop_effects(loop), .written = arena_table_passing()};
    if (search.effects->kinds & ~(unsigned)IR_EFFECT_WIDE_ACTUAL)
        return;
    find_in_list(&search, loop->body, truth(true));
    IrPipeline found = {.most_trips = MAX(MOST_NODES / nodes, 1), .is_alone = is_alone};
    VEC_EACH (load, search.loads) {
        const bool is_sure = is_literal(load->guard, 1) && !load->inner &&
                             !g_hash_table_contains(search.written, ir_locate(load->element).root);
        bool is_doubtful = false;
        VEC_EACH (other, search.doubtful)
            is_doubtful |= ir_same_expression(*other, load->element);
        const int64_t bytes =
            load->element->type->bytes * (load->inner ? ir_constant_trips(load->inner) : 1);
        if ((is_doubtful && !is_sure) || found.bytes + bytes > MOST_BYTES)
            continue;
        found.bytes += (int)bytes;
        VEC_PUSH(found.loads, *load);
    }
    if (found.loads.count)
        *(loop->pipeline = NEW(IrPipeline)) = found;
}

static void find_pipelines_in(IrStmtList list, bool is_alone)
{
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        if (statement->kind == IR_DO)
            find_pipeline(statement, is_alone);
        if (!statement->pipeline)
            find_pipelines_in(statement->body, is_alone || statement->lanes == IR_FIRST_LANE);
        find_pipelines_in(statement->otherwise, is_alone);
    }
}

void ir_find_pipelines(IrFunction *function)
{
    if (function->may_regroup && function->facts->scratch.count)
        find_pipelines_in(function->body, false);
}
