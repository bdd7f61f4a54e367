// Do loops and do concurrent.
#include "lower/fortran/data/variables.h"
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/regions/regions.h"
#include "lower/fortran/statements/statements.h"
#include "lower/fortran/usage.h"

// For a variable that is reached through an address. It takes its next value at the
// top of each pass, where a cycle statement cannot skip that.
static IrStmtList *enter_stepped_loop(Routine *r, IrExpr *variable, IrExpr *first, IrExpr *last,
                                      IrExpr *step)
{
    const IrType *type = variable->type;
    step = temporary(r, "step", type, step);
    IrExpr *next = temporary(r, "next", type, first);
    IrExpr *span = ir_binary(IR_OP_ADD, ir_binary(IR_OP_SUBTRACT, ir_cast(type, last), next), step);
    IrExpr *trips = temporary(r, "trips", long_type(), ir_binary(IR_OP_DIVIDE, span, step));
    IrStmt *loop = emit(r, IR_WHILE);
    IrStmtList *outer = enter(r, &loop->body);
    emit_assign(r, variable, next);
    emit_assign(r, next, ir_binary(IR_OP_ADD, next, step));
    emit_assign(r, trips, minus(trips, number(1)));
    enter_if(r, combine(IR_OP_LESS, trips, number(0)));
    emit(r, IR_BREAK);
    r->out = &loop->body;
    return outer;
}

// For a variable that is real, or that the body assigns: each step starts from its latest value.
static void enter_loose_loop(Routine *r, IrExpr *variable, IrExpr *first, IrExpr *last,
                             IrExpr *step)
{
    step = temporary(r, "step", variable->type, step);
    IrExpr *span = ir_binary(IR_OP_ADD, ir_binary(IR_OP_SUBTRACT, last, first), step);
    IrExpr *trips = temporary(r, "trips", long_type(), ir_binary(IR_OP_DIVIDE, span, step));
    emit_assign(r, variable, first);
    IrStmt *loop = emit(r, IR_WHILE);
    loop->value = combine(IR_OP_GREATER, trips, number(0));
    loop->step = ir_binary(IR_OP_COMMA, ir_assign(variable, ir_binary(IR_OP_ADD, variable, step)),
                           ir_assign(trips, minus(trips, number(1))));
    r->out = &loop->body;
}

IrStmtList *enter_counted_loop(Routine *r, Operand *variable, IrExpr *first, IrExpr *last,
                               IrExpr *step)
{
    if (is_literal(step, 0))
        refuse(r, r->at, "the step of a loop cannot be zero");
    if (variable->scalar->kind == IR_VARIABLE)
        return enter_do(r, variable->scalar->variable, first, last, step);
    return enter_stepped_loop(r, variable->scalar, first, last, step);
}

static void lower_loop_body(Routine *r, const Stmt *loop)
{
    Construct *construct = r->construct;
    IrStmtList statements = {0}, *outer = enter(r, &statements);
    lower_statements(r, loop->body);
    r->out = outer;
    if (construct->cycle_label) // the jump may pass an allocation
        emit(r, IR_BLOCK)->body = statements;
    else
        emit_all(r, statements);
    emit_label(r, loop->end);
    emit_named_label(r, construct->cycle_label);
}

static void enter_while(Routine *r, const Expr *condition)
{
    IrStmt *loop = emit(r, IR_WHILE);
    r->out = &loop->body;
    if (!condition)
        return;
    IrExpr *holds = lower_scalar(r, condition->info);
    if (loop->body.count == 0) {
        loop->value = holds;
        return;
    }
    enter_if(r, negation(holds));
    emit(r, IR_BREAK);
    r->out = &loop->body;
}

static int unroll_factor(const Loop *loop)
{
    int64_t count = -1;
    if (loop->unroll_count)
        value_integer(loop->unroll_count->info, &count);
    return loop->unroll ? (int)CLAMP(count, -1, INT16_MAX) : 0;
}

// First, last and step.
static IrExprList control_values(Routine *r, const Stmt *loop, const LoopControl *control)
{
    IrExprList given = captured_bounds(r, loop, control);
    if (given.count)
        return given;
    Type type = control->variable->info->type;
    IrExpr *first = once(r, lower_as(r, control->first->info, type));
    IrExpr *last = once(r, lower_as(r, control->last->info, type));
    return IR_LIST(first, last,
                   control->step ? once(r, lower_as(r, control->step->info, type)) : number(1));
}

// The body, with the private variables of the loop's directive and of its own clauses.
static void lower_iteration(Routine *r, const Stmt *stmt, const IrStmt *loop, Privates *privates)
{
    if (has_private_iterations(r, stmt) && !has_threads_privates(r, stmt->parent))
        begin_privates(r, stmt->parent, privates);
    if (stmt->kind == STMT_CONCURRENT && stmt->loop->condition)
        enter_if(r, lower_scalar(r, stmt->loop->condition->info));
    begin_privates(r, stmt, privates);
    const int depth = r->parallel_depth;
    r->parallel_depth += may_become_threads(stmt);
    lower_loop_body(r, stmt);
    r->parallel_depth = depth;
    keep_last_values(r, privates, loop);
    end_privates(r, privates);
}

void lower_do(Routine *r, const Stmt *stmt)
{
    const Loop *loop = stmt->loop;
    Privates privates = {0};
    const Stmt *directive = directive_of(stmt) == stmt->parent ? stmt->parent : NULL;
    if (!has_private_iterations(r, stmt) && !has_threads_privates(r, directive))
        begin_privates(r, directive, &privates);
    const IrExprList starts = begin_linear_variables(r, directive);
    IrStmtList *outer = r->out;
    if (stmt->kind == STMT_CONCURRENT) {
        enter_concurrent_loops(r, stmt);
    } else if (loop->controls.count > 0) {
        const LoopControl *control = &loop->controls.items[0];
        IrExpr **values = control_values(r, stmt, control).items;
        Operand *counter = lower_value(r, control->variable->info);
        IrClaims *claims = claims_for(r, stmt, true);
        const bool is_independent = claims && claims->order == IR_ORDER_INDEPENDENT;
        if (counter->type.class == TYPE_REAL && stmt->parent &&
            stmt->parent->kind == STMT_KERNEL_DO)
            refuse(r, r->at, "a device loop needs an integer loop variable and bounds");
        if (counter->type.class == TYPE_REAL || (stmt->info->changes_counter && !is_independent))
            enter_loose_loop(r, counter->scalar, values[0], values[1], values[2]);
        else
            enter_counted_loop(r, counter, values[0], values[1], values[2]);
        VEC_LAST(*outer)->claims = VEC_LAST(*outer)->kind == IR_DO ? claims : NULL;
    } else {
        enter_while(r, loop->condition);
    }
    if (stmt->kind == STMT_DO)
        VEC_LAST(*outer)->unroll = unroll_factor(loop);
    if (starts.count && VEC_LAST(*outer)->kind != IR_DO)
        refuse(r, r->at, "'linear' needs a counted loop with an integer variable");
    if (starts.count)
        set_linear_variables(r, directive, VEC_LAST(*outer), starts);
    lower_iteration(r, stmt, VEC_LAST(*outer), &privates);
}

// The first index varies fastest, as the first subscript usually does. Where they may become
// threads, the subscripts decide; a grid that is given axis by axis starts with the last.
void enter_concurrent_loops(Routine *r, const Stmt *stmt)
{
    const Loop *loop = stmt->loop;
    const int count = loop->controls.count;
    const bool is_forward =
        !r->captures || (fastest_control(stmt) == loop->controls.items &&
                         !(directive_of(stmt) && r->function->region->gives_axes));
    IrExprList *ranges = NEW_ARRAY(IrExprList, count);
    Operand **indices = NEW_ARRAY(Operand *, count);
    r->is_freezing = count > 1;
    for (int k = 0; k < count; k++) {
        const LoopControl *control = &loop->controls.items[k];
        ranges[k] = control_values(r, stmt, control);
        if (!r->captures || !has_invariant_bounds(r, control))
            VEC_EACH (value, ranges[k])
                *value = hold(r, *value);
    }
    r->is_freezing = false;
    for (int k = 0; k < count; k++)
        indices[k] = declare_scalar(r, loop->controls.items[k].variable->info->symbol);
    for (int level = 0; level < count; level++) {
        const int k = is_forward ? count - 1 - level : level;
        IrClaims *claims = claims_for(r, stmt, level == 0);
        IrStmtList *outer = enter_counted_loop(r, indices[k], ranges[k].items[0],
                                               ranges[k].items[1], ranges[k].items[2]);
        VEC_LAST(*outer)->claims = claims;
    }
}
