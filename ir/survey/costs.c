// Makes a survey count the work of one item, from which the runtime estimates what each way of
// keeping its arrays would cost (runtime/launch/model.c).
#include "ir/survey/survey.h"

#include "base/text.h"
#include "ir/analysis/effects.h"
#include "ir/arithmetic.h"

enum { SLOW_OPERATION = 10 }; // a division or a function, in plain ones

typedef struct {
    int64_t operations, accesses, bytes, meetings;
} Work;

bool survey_counts_work(const IrFunction *function)
{
    return function->facts->scratch.count > 0;
}

static void count_access(const IrAccess *access, void *context)
{
    Work *work = context;
    const IrVariable *root = access->is_indirect ? NULL : access->root;
    if (!access->place || access->place->kind == IR_VARIABLE || ir_is_scalar(root))
        return;
    int times = !!(access->flow.how & IR_READS) + !!(access->flow.how & IR_WRITES);
    work->operations += times;
    if (root && root->facts && root->facts->reaches)
        work->accesses += times;
    else if (!root || (root->storage != IR_LOCAL && root->storage != IR_TABLE))
        work->bytes += times * access->place->type->bytes;
}

static void count_own(const IrStmt *statement, Work *work)
{
    IrExprList own = ir_all_own_expressions(statement);
    VEC_EACH (each, own) {
        const IrExpr *expr = *each;
        bool is_real = expr->type->kind == IR_REAL || expr->type->kind == IR_COMPLEX;
        if (text_equal(expr->text, IR_LANES_MEET))
            work->meetings++;
        else if (expr->kind == IR_CALL)
            work->operations += expr->function->facts->expressions.count / 4;
        else if (is_real && (expr->op == IR_OP_DIVIDE || expr->kind == IR_LIBRARY_CALL))
            work->operations += text_equal(expr->text, "cufc::abs") ? 0 : SLOW_OPERATION;
        else if (expr->kind == IR_BINARY && !ir_is_integer(ir_operand(expr, 0)->type))
            work->operations++;
    }
    work->meetings += statement->results.count > 0;
    ir_visit_accesses(statement, NULL, count_access, work);
}

IrExpr *survey_charge(IrStmtList list, IrLanes by)
{
    static const char *const WHO[] = {"CUFC_BY_EACH_LANE", "CUFC_BY_FIRST_LANE", "CUFC_DIVIDED"};
    Work work = {0};
    VEC_EACH (statement, list)
        count_own(*statement, &work);
    if (!work.operations && !work.meetings)
        return NULL;
    return survey_call(text_format("cufc_survey.charge<%s>", WHO[by]),
                       IR_LIST(number(work.operations), number(work.accesses), number(work.bytes),
                               number(work.meetings)));
}
