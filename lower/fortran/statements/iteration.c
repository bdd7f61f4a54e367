// Loops that run in order within one thread, and the variables that they make private.
#include "lower/fortran/data/variables.h"
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/regions/captures.h"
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

void lower_loop_body(Routine *r, const Stmt *loop)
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
static IrExprList control_values(Routine *r, const LoopControl *control)
{
    Type type = control->variable->info->type;
    IrExpr *first = once(r, lower_as(r, control->first->info, type));
    IrExpr *last = once(r, lower_as(r, control->last->info, type));
    return IR_LIST(first, last,
                   control->step ? once(r, lower_as(r, control->step->info, type)) : number(1));
}

void lower_do(Routine *r, const Stmt *stmt)
{
    const Loop *loop = stmt->loop;
    IrStmtList *outer = r->out;
    if (loop->controls.count > 0) {
        const LoopControl *control = &loop->controls.items[0];
        IrExpr **values = control_values(r, control).items;
        Operand *counter = lower_value(r, control->variable->info);
        if (counter->type.class == TYPE_REAL || stmt->info->changes_counter)
            enter_loose_loop(r, counter->scalar, values[0], values[1], values[2]);
        else
            enter_counted_loop(r, counter, values[0], values[1], values[2]);
    } else {
        enter_while(r, loop->condition);
    }
    VEC_LAST(*outer)->unroll = unroll_factor(loop);
    lower_loop_body(r, stmt);
}

// The first index varies fastest, as the first subscript usually does.
void enter_concurrent_loops(Routine *r, const Loop *loop)
{
    IrExprList *ranges = NEW_ARRAY(IrExprList, loop->controls.count);
    r->is_freezing = loop->controls.count > 1;
    for (int k = 0; k < loop->controls.count; k++) {
        ranges[k] = control_values(r, &loop->controls.items[k]);
        VEC_EACH (value, ranges[k])
            *value = hold(r, *value);
    }
    r->is_freezing = false;
    for (int k = loop->controls.count - 1; k >= 0; k--) {
        Operand *index = declare_scalar(r, loop->controls.items[k].variable->info->symbol);
        enter_counted_loop(r, index, ranges[k].items[0], ranges[k].items[1], ranges[k].items[2]);
    }
}

static void lower_concurrent_body(Routine *r, void *subject)
{
    lower_loop_body(r, subject);
}

void lower_concurrent(Routine *r, const Stmt *stmt)
{
    enter_concurrent_loops(r, stmt->loop);
    if (stmt->loop->condition)
        enter_if(r, lower_scalar(r, stmt->loop->condition->info));
    with_private_variables(r, stmt->loop->locality, lower_concurrent_body, (void *)stmt);
}

Operand *privatise(Routine *r, const Value *variable, bool copies)
{
    const Symbol *symbol = variable->symbol;
    if (variable->kind != VALUE_SYMBOL)
        refuse(r, variable->at, "only a whole variable can be private");
    if (g_hash_table_contains(r->effects->repointed, symbol))
        return bind_symbol(r, symbol, pointer_operand(r, symbol));
    if (symbol->type.class == TYPE_CHARACTER && symbol->type.length == NOT_CONSTANT)
        refuse(r, variable->at, "private '%s' is not supported without a constant length",
               symbol->name);
    if (symbol->shape == SHAPE_ASSUMED_SIZE)
        refuse(r, variable->at, "assumed-size array '%s' cannot be private", symbol->name);
    Operand *original = copies             ? lower_value(r, variable)
                        : symbol->rank > 0 ? shape_operand(r, variable)
                                           : NULL;
    Operand *previous = g_hash_table_lookup(r->bindings, symbol);
    Operand *own =
        symbol->rank > 0 ? declare_array(r, symbol, original->axes) : declare_scalar(r, symbol);
    if (symbol->rank == 0)
        own->scalar->variable->initial = copies ? original->scalar : default_value(r, symbol->type);
    else if (copies)
        assign_elements(r, own, original);
    return previous;
}

void with_private_variables(Routine *r, ClauseList clauses, Work *work, void *subject)
{
    SymbolList symbols = {0};
    OperandList previous = {0};
    VEC_EACH (clause, clauses) {
        bool copies = clause->kind == CLAUSE_FIRST_PRIVATE;
        if (!copies && clause->kind != CLAUSE_PRIVATE)
            continue;
        VEC_EACH (argument, clause->arguments) {
            const Value *named = argument->value->info;
            const Value *whole = named->kind == VALUE_ELEMENT ? named->base : named;
            VEC_PUSH(previous, privatise(r, whole, copies));
            VEC_PUSH(symbols, whole->symbol);
        }
    }
    work(r, subject);
    for (int k = symbols.count - 1; k >= 0; k--)
        bind_symbol(r, symbols.items[k], previous.items[k]);
}
