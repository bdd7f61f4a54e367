// Makes a survey count the work of one item, from which the runtime estimates what each way of
// keeping its arrays would cost (runtime/launch/model.c).
#include "ir/survey/survey.h"

#include "base/text.h"
#include "ir/analysis/effects.h"
#include "ir/arithmetic.h"

enum {
    SLOW_OPERATION = 20, // a division or a function, in plain ones
    MOST_REMEMBERED = 64,
    FEW_TRIPS = 8, // of a loop in a procedure that is not followed
};

typedef struct {
    int64_t operations, accesses, bytes, barriers, waits, reused;
    Trip *trip;
} Work;

bool survey_counts_work(const IrFunction *function)
{
    return function->facts->scratch.count > 0;
}

static bool is_loaded_again(Work *work, IrExpr *place)
{
    VEC_EACH (earlier, work->trip->loaded)
        if (ir_same_expression(*earlier, place))
            return true;
    if (work->trip->loaded.count < MOST_REMEMBERED)
        VEC_PUSH_PASSING(work->trip->loaded, place);
    return false;
}

// Whether each trip must wait for the element to come from memory.
static bool is_awaited(const Trip *trip, const IrExpr *element)
{
    for (int k = 0; trip->pipeline && k < trip->pipeline->loads.count; k++)
        if (ir_same_expression(trip->pipeline->loads.items[k].element, element))
            return false;
    return trip->loop && !trip->loop->held_store &&
           (trip->loop->kind != IR_DO || ir_count_uses(element, trip->loop->variable));
}

static int64_t operations_of(const IrFunction *callee)
{
    bool has_loop = false;
    VEC_EACH (statement, callee->facts->statements)
        has_loop |= ir_is_loop(*statement);
    int64_t nodes = callee->facts->expressions.count;
    VEC_EACH (further, callee->facts->reachable)
        nodes += (*further)->facts->expressions.count;
    return nodes / 2 * (has_loop ? FEW_TRIPS : 1);
}

static void count_access(const IrAccess *access, void *context)
{
    Work *work = context;
    const IrVariable *root = access->is_indirect ? NULL : access->root;
    if (!access->place || access->place->kind == IR_VARIABLE || ir_is_scalar(root))
        return;
    const bool reads = access->flow.how & IR_READS && !is_loaded_again(work, access->place);
    const int times = reads + !!(access->flow.how & IR_WRITES);
    work->operations += times;
    const bool is_scratch = root && root->facts && root->facts->reaches;
    const IrStmt *strip = work->trip->strip;
    work->accesses += is_scratch ? times : 0;
    work->reused += is_scratch && reads && strip && !ir_count_uses(access->place, strip->variable);
    if (is_scratch || (root && (root->storage == IR_LOCAL || root->storage == IR_TABLE)))
        return;
    work->bytes += times * access->place->type->bytes;
    if (reads && !work->trip->has_waited && is_awaited(work->trip, access->place))
        work->waits++, work->trip->has_waited = true;
}

static void count_own(const IrStmt *statement, Work *work)
{
    IrExprList own = ir_all_own_expressions(statement);
    VEC_EACH (each, own) {
        const IrExpr *expr = *each;
        bool is_real = expr->type->kind == IR_REAL || expr->type->kind == IR_COMPLEX;
        if (text_equal(expr->text, IR_LANES_BARRIER))
            work->barriers++;
        else if (expr->kind == IR_CALL)
            work->operations +=
                survey_counts_work(expr->function) ? 0 : operations_of(expr->function);
        else if (is_real && (expr->op == IR_OP_DIVIDE || expr->kind == IR_LIBRARY_CALL))
            work->operations += ir_is_quick_function(expr->text) ? 1 : SLOW_OPERATION;
        else if (expr->kind == IR_BINARY && !ir_is_integer(ir_operand(expr, 0)->type))
            work->operations++;
    }
    work->barriers += statement->results.count > 0;
    ir_visit_accesses(statement, NULL, count_access, work);
}

IrExpr *survey_charge(const Surveyor *surveyor, IrStmtList list)
{
    static const char *const WHO[] = {"CUFC_BY_EACH_LANE", "CUFC_BY_FIRST_LANE", "CUFC_DIVIDED"};
    Work work = {.trip = surveyor->trip};
    VEC_EACH (statement, list)
        count_own(*statement, &work);
    if (!work.operations && !work.barriers)
        return NULL;
    return survey_call(text_format("cufc_survey.charge<%s>", WHO[surveyor->by]),
                       IR_LIST(number(work.operations), number(work.accesses), number(work.bytes),
                               number(work.barriers), number(work.waits), number(work.reused)));
}
