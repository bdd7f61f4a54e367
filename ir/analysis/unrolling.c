// An array can live in registers only if all its subscripts are constants. This pass follows each
// subscript of a scratch array back to the loops that it depends on. If it meets only such loops,
// literals and keys, then compiling for the keys and unrolling the loops makes it constant.
#include "ir/facts.h"

#include "ir/build.h"

typedef struct {
    const IrUnit *unit;
    uint64_t computed; // the arrays with a subscript that stays a run-time value
    bool changed;
    int conditions; // around the statement in hand, apart from counted loops
} Tracer;

static void add(Tracer *tracer, uint64_t *set, uint64_t arrays)
{
    tracer->changed |= (arrays & ~*set) != 0;
    *set |= arrays;
}

// The scratch arrays that a pointer points into, or that a place lies in.
static uint64_t reached_by(const IrExpr *expr)
{
    if (expr->kind == IR_VARIABLE)
        return expr->variable->facts->reaches;
    if (expr->kind == IR_ELEMENT || expr->kind == IR_SUBSCRIPT || expr->kind == IR_MEMBER ||
        expr->kind == IR_BASE || expr->kind == IR_ADDRESS || expr->kind == IR_DEREFERENCE)
        return reached_by(ir_operand(expr, 0));
    uint64_t arrays = 0;
    VEC_EACH (operand, expr->operands)
        if ((*operand)->type->kind == IR_POINTER)
            arrays |= reached_by(*operand);
    return arrays;
}

static void trace_variable(Tracer *tracer, const IrVariable *variable, uint64_t arrays)
{
    IrVariableFacts *facts = variable->facts;
    if (facts->current_loop) {
        add(tracer, &facts->current_loop->indexed_scratch, arrays);
        return;
    }
    bool has_source = variable->storage == IR_INPUT
                          ? facts->key >= 0
                          : variable->storage == IR_PARAMETER || facts->assignments > 0;
    add(tracer, has_source && !facts->changed_unseen ? &facts->indexes : &tracer->computed, arrays);
}

static void trace_bound(Tracer *tracer, const IrExpr *bound, uint64_t arrays);

static void trace(Tracer *tracer, const IrExpr *expr, uint64_t arrays)
{
    if (!expr || !arrays)
        return;
    switch (expr->kind) {
    case IR_VARIABLE:
        trace_variable(tracer, expr->variable, arrays);
        return;
    case IR_LOWER:
    case IR_EXTENT:
    case IR_STRIDE:
        trace_bound(tracer, expr, arrays);
        return;
    case IR_BLOCK_SIZE:
        if (tracer->unit->facts->block_size_keys[expr->integer] >= 0)
            return;
        break;
    case IR_INTEGER_LITERAL:
    case IR_CAST:
    case IR_UNARY:
    case IR_BINARY:
    case IR_CONDITIONAL:
    case IR_LIBRARY_CALL:
        VEC_EACH (operand, expr->operands)
            trace(tracer, *operand, arrays);
        return;
    default:
        break;
    }
    add(tracer, &tracer->computed, arrays);
}

// A view's bounds were evaluated at its declaration, so a loop's variable among them is taken to
// be the one in force here.
static void trace_bound(Tracer *tracer, const IrExpr *bound, uint64_t arrays)
{
    const IrVariable *view = ir_operand(bound, 0)->variable;
    // A procedure may also be called on other memory, whose strides never index scratch.
    if (bound->kind != IR_STRIDE || view->facts->reaches)
        trace(tracer, ir_declared_bound(view, bound->kind, (int)bound->integer), arrays);
}

// A procedure may have other callers: this call concerns only the arrays that it hands over or
// makes.
static void follow_call(Tracer *tracer, const IrExpr *call)
{
    uint64_t involved = 0;
    VEC_EACH (own, call->function->facts->scratch)
        involved |= ir_scratch_bit(*own);
    for (int k = 0; k < call->function->parameters.count; k++) {
        const IrVariable *parameter = call->function->parameters.items[k];
        uint64_t handed = parameter->type->kind == IR_POINTER ? reached_by(ir_operand(call, k)) : 0;
        add(tracer, &parameter->facts->reaches, handed);
        involved |= handed;
    }
    for (int k = 0; k < call->function->parameters.count; k++)
        trace(tracer, ir_operand(call, k),
              call->function->parameters.items[k]->facts->indexes & involved);
}

// A value that depends on the path taken is not constant.
static void follow_assignment(Tracer *tracer, const IrExpr *assignment)
{
    const IrVariable *variable = ir_plain_variable(ir_operand(assignment, 0));
    if (!variable)
        return;
    bool is_update = assignment->op != IR_OP_NONE || assignment->kind == IR_POST_ASSIGN ||
                     ir_count_uses(ir_operand(assignment, 1), variable);
    if (is_update || (tracer->conditions && variable->facts->assignments > 1))
        add(tracer, &tracer->computed, variable->facts->indexes);
    trace(tracer, ir_operand(assignment, 1), variable->facts->indexes);
}

static void follow_expression(Tracer *tracer, const IrExpr *expr)
{
    bool is_offset = expr->kind == IR_BINARY && expr->type->kind == IR_POINTER;
    if (expr->kind == IR_ELEMENT || expr->kind == IR_SUBSCRIPT || is_offset)
        for (int k = 1; k < expr->operands.count; k++)
            trace(tracer, ir_operand(expr, k), reached_by(expr));
    else if (expr->kind == IR_CALL)
        follow_call(tracer, expr);
    else if (expr->kind == IR_ASSIGN || expr->kind == IR_POST_ASSIGN)
        follow_assignment(tracer, expr);
}

static void follow_declaration(Tracer *tracer, const IrVariable *variable)
{
    IrVariableFacts *facts = variable->facts;
    if (facts->scratch)
        add(tracer, &facts->reaches, ir_scratch_bit(facts->scratch));
    else if (variable->base)
        add(tracer, &facts->reaches, reached_by(variable->base));
    else if (variable->initial && variable->type->kind == IR_POINTER)
        add(tracer, &facts->reaches, reached_by(variable->initial));
    else
        trace(tracer, variable->initial, facts->indexes);
    for (int k = 0; k < variable->rank; k++) {
        trace(tracer, variable->dimensions[k].lower, facts->reaches);
        trace(tracer, variable->dimensions[k].stride, facts->reaches);
        if (k + 1 < variable->rank)
            trace(tracer, variable->dimensions[k].extent, facts->reaches);
    }
}

static void follow_list(Tracer *tracer, IrStmtList list);

static void follow_counted_loop(Tracer *tracer, IrStmt *loop)
{
    IrVariableFacts *variable = loop->variable->facts;
    IrStmt *outer = variable->current_loop;
    variable->current_loop = loop;
    follow_list(tracer, loop->body);
    variable->current_loop = outer;
    trace(tracer, loop->first, loop->indexed_scratch);
    trace(tracer, loop->last, loop->indexed_scratch);
    trace(tracer, loop->step, loop->indexed_scratch);
    add(tracer, &tracer->computed, variable->indexes);
}

static void follow_list(Tracer *tracer, IrStmtList list)
{
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        IrExprList own = ir_all_own_expressions(statement);
        VEC_EACH (expr, own)
            follow_expression(tracer, *expr);
        if (statement->kind == IR_DECLARE) {
            follow_declaration(tracer, statement->variable);
        } else if (statement->kind == IR_DO) {
            follow_counted_loop(tracer, statement);
        } else {
            int is_conditional = statement->kind != IR_BLOCK;
            tracer->conditions += is_conditional;
            follow_list(tracer, statement->body);
            follow_list(tracer, statement->otherwise);
            tracer->conditions -= is_conditional;
        }
    }
}

// The other lanes wait for the first, so its loops are worth unrolling where their bounds allow.
static void find_loops_run_alone(IrStmtList list, bool is_alone)
{
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        statement->unrolls_in_lanes = is_alone && statement->indexed_scratch;
        if (!is_alone && ir_is_loop(statement))
            continue;
        find_loops_run_alone(statement->body, is_alone || statement->lanes == IR_FIRST_LANE);
        find_loops_run_alone(statement->otherwise, is_alone);
    }
}

static void keep_useful_loops(const IrUnit *unit, uint64_t unrollable)
{
    VEC_EACH (function, unit->facts->functions) {
        find_loops_run_alone((*function)->body, false);
        VEC_EACH (statement, (*function)->facts->statements)
            (*statement)->indexed_scratch &= unrollable;
    }
}

void ir_find_unrolling(IrUnit *unit)
{
    Tracer tracer = {.unit = unit, .changed = unit->facts->scratch.count > 0};
    while (tracer.changed) {
        tracer.changed = false;
        VEC_EACH (function, unit->facts->functions)
            follow_list(&tracer, (*function)->body);
    }
    uint64_t unrollable = 0;
    VEC_EACH (each, unit->facts->scratch) {
        IrScratch *scratch = *each;
        scratch->is_unrollable =
            !(tracer.computed & ir_scratch_bit(scratch)) &&
            !(scratch->array->facts->marks.own & (IR_MARK_ESCAPES | IR_MARK_ADDRESSED)) &&
            !scratch->is_recursive;
        unrollable |= scratch->is_unrollable ? ir_scratch_bit(scratch) : 0;
    }
    keep_useful_loops(unit, unrollable);
}
