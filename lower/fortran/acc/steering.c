// Lowers the updates of array reductions and the loops that an interchange has hoisted, and hands a
// team its tasks.
#include "lower/fortran/acc/steering.h"

#include "ir/facts.h"
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/statements/statements.h"

const Steersman *steersman_of(const Routine *r)
{
    return (const Steersman *)r->steering;
}

IrExpr *reducing(const char *function, ReductionKind operation, const IrType *result,
                 IrExprList arguments)
{
    return ir_library_call(
        text_format("%s<cufc::reduce_%s>", function, ir_reduction_name(operation)), result,
        arguments);
}

static void lower_accumulation(Routine *r, const Stmt *stmt, ReductionKind operation)
{
    IrStmtList *outer = enter(r, &emit(r, IR_BLOCK)->body);
    Operand *term = held(r, lower_value(r, contribution_of(stmt)));
    Operand *target = lower_target(r, stmt->assignment.target->info);
    const Sweep sweep = begin_sweep(r, target);
    term = operand_at(r, term, sweep.position);
    IrExprList arguments = IR_LIST(ir_address(element_at(r, target, sweep.position)),
                                   convert(r, term->scalar, term->type, target->type));
    emit_evaluate(
        r, reducing("cufc_atomic_accumulate", operation, ir_scalar_type(IR_VOID, 0), arguments));
    r->out = outer;
}

static bool is_hoisted(const Steersman *steersman, const Stmt *stmt)
{
    VEC_EACH (loop, steersman->hoisted)
        if (*loop == stmt)
            return true;
    return false;
}

// It is still a loop, so that a cycle can end it.
static void lower_one_iteration(Routine *r, const Stmt *loop)
{
    Construct construct = {.stmt = loop, .outer = r->construct};
    IrStmt *once = emit(r, IR_DO_WHILE);
    once->value = truth(false);
    IrStmtList *outer = enter(r, &once->body);
    r->construct = &construct;
    lower_loop_body(r, loop);
    r->construct = construct.outer;
    r->out = outer;
}

static void lower_steered(Routine *r, void *subject)
{
    Stmt *stmt = subject;
    const Steersman *steersman = steersman_of(r);
    const Task *task = steersman->team ? g_hash_table_lookup(steersman->team->tasks, stmt) : NULL;
    const ReductionKind operation = accumulation_by(steersman->accumulations, stmt);
    r->at = stmt_location(stmt);
    if (task)
        lower_task(r, stmt, task);
    else if (operation)
        lower_accumulation(r, stmt, operation);
    else if (is_hoisted(steersman, stmt))
        lower_one_iteration(r, stmt);
    else
        lower_statement(r, stmt);
}

Steering *new_steering(Steersman orders)
{
    if (!orders.team && !orders.accumulations.count && !orders.hoisted.count)
        return NULL;
    Steersman *steersman = NEW(Steersman);
    *steersman = orders;
    steersman->steering.lower = lower_steered;
    return &steersman->steering;
}
