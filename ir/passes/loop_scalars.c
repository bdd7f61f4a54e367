// Sorts the scalars that a directive loop assigns into reductions and private temporaries, and
// refuses those whose value would have to travel between iterations or out of the loop.
#include "ir/facts.h"

#include "base/arena.h"

// How sure it is that this iteration has assigned the variable.
typedef enum {
    UNASSIGNED,
    SOMETIMES, // under a test that differs between iterations and has no alternative
    PROBABLY,  // in some arms of a construct whose tests may well cover every case
    ASSIGNED,
} Assurance;

typedef struct {
    const IrVariable *variable;
    GHashTable *varying;    // the variables that may differ between iterations
    int conditions;         // around the statement in hand
    int trusted_depth;      // a read under more conditions may follow an inner loop's assignment
    const IrStmt *carried;  // a read that takes its value from another iteration
    const IrStmt *doubtful; // one that may
} Flow;

static bool is_reference_to(const IrExpr *expr, const IrVariable *variable)
{
    if (expr->kind == IR_ADDRESS)
        return ir_enclosing_scalar(ir_operand(expr, 0)) == variable;
    return ir_enclosing_scalar(expr) == variable;
}

// An actual argument that the callee may define counts as assigned, not as read.
static bool defines_actual(const IrExpr *call, int position, const IrVariable *variable)
{
    const IrExpr *actual = ir_operand(call, position);
    if (!is_reference_to(actual, variable))
        return false;
    if (call->kind == IR_LIBRARY_CALL)
        return actual->kind == IR_ADDRESS;
    const IrVariable *parameter = call->function->parameters.items[position];
    IrMarks marks = parameter->facts->marks;
    bool by_address = parameter->by_reference || actual->kind == IR_ADDRESS;
    return by_address && (call->function->kind == IR_EXTERNAL ||
                          ((parameter->by_reference ? marks.own : marks.target) & IR_MARK_WRITTEN));
}

static void note_read(Flow *flow, const IrStmt *statement, Assurance assurance)
{
    if (flow->conditions > flow->trusted_depth)
        return;
    bool is_carried = assurance == UNASSIGNED || (assurance == SOMETIMES && flow->conditions == 0);
    if (is_carried && !flow->carried)
        flow->carried = statement;
    if (assurance != ASSIGNED && flow->conditions == 0 && !flow->doubtful)
        flow->doubtful = statement;
}

static Assurance through_expression(Flow *flow, const IrStmt *statement, const IrExpr *expr,
                                    Assurance assurance)
{
    if (expr->kind == IR_ADDRESS && is_reference_to(expr, flow->variable))
        return ASSIGNED;
    if (expr->kind == IR_ASSIGN && expr->op == IR_OP_NONE &&
        is_reference_to(ir_operand(expr, 0), flow->variable)) {
        through_expression(flow, statement, ir_operand(expr, 1), assurance);
        return ASSIGNED;
    }
    if (ir_plain_variable(expr) == flow->variable)
        note_read(flow, statement, assurance);
    bool is_call = expr->kind == IR_CALL || expr->kind == IR_LIBRARY_CALL, defined = false;
    for (int k = 0; k < expr->operands.count; k++) {
        if (is_call && defines_actual(expr, k, flow->variable))
            defined = true;
        else
            assurance = through_expression(flow, statement, ir_operand(expr, k), assurance);
    }
    return defined ? ASSIGNED : assurance;
}

static bool varies(const Flow *flow, const IrExpr *expr)
{
    if (expr->kind == IR_THREAD_INDEX || expr->kind == IR_BLOCK_INDEX || expr->kind == IR_CALL ||
        g_hash_table_contains(flow->varying, ir_plain_variable(expr)))
        return true;
    VEC_EACH (operand, expr->operands)
        if (varies(flow, *operand))
            return true;
    return false;
}

static bool ends_in_jump(IrStmtList list)
{
    const IrStmt *last = list.count ? VEC_LAST(list) : NULL;
    if (last && last->kind == IR_BLOCK)
        return ends_in_jump(last->body);
    return last && (last->kind == IR_RETURN || last->kind == IR_STOP || last->kind == IR_GOTO ||
                    last->kind == IR_CONTINUE || last->kind == IR_BREAK);
}

static Assurance through_list(Flow *flow, IrStmtList list, Assurance assurance);

static Assurance through_conditional(Flow *flow, IrStmtList list, Assurance assurance)
{
    flow->conditions++;
    assurance = through_list(flow, list, assurance);
    flow->conditions--;
    return assurance;
}

static Assurance through_if(Flow *flow, const IrStmt *statement, Assurance before)
{
    Assurance taken = through_conditional(flow, statement->body, before);
    Assurance skipped = through_conditional(flow, statement->otherwise, before);
    Assurance best = MAX(taken, skipped), worst = MIN(taken, skipped);
    if (best == worst || !varies(flow, statement->value) || ends_in_jump(statement->body) ||
        ends_in_jump(statement->otherwise))
        return best;
    return worst == UNASSIGNED ? SOMETIMES : PROBABLY;
}

static bool starts_afresh(IrStmtList list, const IrVariable *variable)
{
    IrStmtList all = {0};
    ir_flatten_statements(list, &all);
    VEC_EACH (statement, all) {
        const IrExpr *expr = (*statement)->kind == IR_EVALUATE ? (*statement)->value : NULL;
        if (expr && expr->kind == IR_ASSIGN && expr->op == IR_OP_NONE &&
            is_reference_to(ir_operand(expr, 0), variable) && ir_count_uses(expr, variable) == 1)
            return true;
    }
    return false;
}

// `if (j > 1) use(previous); previous = ...` hands a value from trip to trip of an inner loop.
static Assurance through_inner_loop(Flow *flow, const IrStmt *loop, Assurance assurance)
{
    int outside = flow->trusted_depth;
    if (starts_afresh(loop->body, flow->variable))
        flow->trusted_depth = MIN(outside, flow->conditions + 1);
    assurance = through_conditional(flow, loop->body, assurance);
    flow->trusted_depth = outside;
    return assurance;
}

// Inner loops are taken to run, and a switch to cover its cases.
static Assurance through_list(Flow *flow, IrStmtList list, Assurance assurance)
{
    VEC_EACH (each, list) {
        const IrStmt *statement = *each;
        IrExprList own = ir_own_expressions(statement);
        if (statement->kind == IR_DO_WHILE)
            assurance = through_list(flow, statement->body, assurance);
        VEC_EACH (expr, own)
            if (statement->kind != IR_WHILE || *expr != statement->step)
                assurance = through_expression(flow, statement, *expr, assurance);
        if (statement->variable == flow->variable)
            assurance = ASSIGNED;
        if (statement->kind == IR_IF)
            assurance = through_if(flow, statement, assurance);
        else if (statement->kind == IR_BLOCK)
            assurance = through_list(flow, statement->body, assurance);
        else if (ir_is_loop(statement))
            assurance = through_inner_loop(flow, statement, assurance);
        else
            assurance = through_conditional(flow, statement->body, assurance);
    }
    return assurance;
}

static GHashTable *varying_variables(const IrFunction *loop)
{
    GHashTable *varying = arena_table();
    VEC_EACH (variable, loop->facts->variables)
        if ((*variable)->facts->assignments || (*variable)->facts->changed_unseen)
            g_hash_table_add(varying, *variable);
    VEC_EACH (mapped, loop->mapped)
        g_hash_table_add(varying, mapped->variable);
    return varying;
}

static Location first_assignment(const IrFunction *loop, const IrVariable *variable)
{
    VEC_EACH (statement, loop->facts->statements) {
        IrExprList own = ir_own_expressions(*statement);
        VEC_EACH (expr, own)
            if ((*statement)->kind == IR_EVALUATE && ir_count_uses(*expr, variable))
                return (*statement)->at;
    }
    return loop->at;
}

static void check_temporary(const IrFunction *loop, const IrVariable *variable, GHashTable *varying)
{
    Flow flow = {.variable = variable, .varying = varying, .trusted_depth = G_MAXINT};
    through_list(&flow, loop->body, UNASSIGNED);
    if (flow.carried)
        error_at(flow.carried->at,
                 "'%s' carries a value from one iteration to another, and is not a reduction; "
                 "assign it first in each iteration, or name it in 'private' or 'reduce'",
                 variable->name);
    else if (variable->read_after_loop)
        error_at(first_assignment(loop, variable),
                 "'%s' is assigned in the loop and used after it, but each iteration has its own "
                 "copy; make it a reduction or device data, or name it in 'private'",
                 variable->name);
    else if (flow.doubtful)
        warning_at(flow.doubtful->at,
                   "'%s' is private to each iteration: where no branch assigns it, it has its "
                   "value from before the loop",
                   variable->name);
}

static bool is_host_scalar(const IrVariable *input)
{
    return !input->by_reference && !input->source.exporter;
}

void ir_classify_scalars(IrFunction *loop)
{
    GHashTable *varying = varying_variables(loop);
    VEC_EACH (use, loop->facts->inputs) {
        IrVariable *input = use->variable;
        bool is_assigned = use->is_direct && (use->marks.own & IR_MARK_WRITTEN);
        if (!is_assigned)
            continue;
        ReductionKind reduction = input->reduction;
        if (!reduction && !input->is_private && !use->used_by_callee)
            reduction = ir_infer_reduction(loop, input);
        if (reduction) {
            VEC_PUSH(loop->facts->reductions, (IrReductionUse){input, reduction});
            info_at(loop->at, "%s reduction of '%s'", ir_reduction_name(reduction), input->name);
        } else if (input->is_private || is_host_scalar(input)) {
            input->facts->is_per_iteration = true;
            if (!input->is_private)
                check_temporary(loop, input, varying);
        }
    }
}

ReductionKind ir_reduction_of(const IrFunction *loop, const IrVariable *variable)
{
    VEC_EACH (reduction, loop->facts->reductions)
        if (reduction->variable == variable)
            return reduction->operation;
    return REDUCE_NONE;
}
