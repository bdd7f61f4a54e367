// An array can live in registers only if all its subscripts are constants. This pass follows each
// subscript of a scratch array back to the loops that steer it. If it meets only such loops,
// literals and keys, then compiling for the keys and unrolling the loops makes it constant.
#include "ir/facts.h"

#include "ir/build.h"

typedef struct {
    const IrUnit *unit;
    uint64_t computed; // the arrays with a subscript that stays a run-time value
    bool changed;
    int conditions; // around the statement in hand, apart from counted loops
} Steering;

static void add(Steering *steering, uint64_t *set, uint64_t arrays)
{
    steering->changed |= (arrays & ~*set) != 0;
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

static void steer_variable(Steering *steering, const IrVariable *variable, uint64_t arrays)
{
    IrVariableFacts *facts = variable->facts;
    if (facts->current_loop) {
        add(steering, &facts->current_loop->indexed_scratch, arrays);
        return;
    }
    bool has_source = variable->storage == IR_INPUT
                          ? facts->key >= 0
                          : variable->storage == IR_PARAMETER || facts->assignments > 0;
    add(steering, has_source && !facts->changed_unseen ? &facts->steers : &steering->computed,
        arrays);
}

static void steer_bound(Steering *steering, const IrExpr *bound, uint64_t arrays);

static void steer(Steering *steering, const IrExpr *expr, uint64_t arrays)
{
    if (!expr || !arrays)
        return;
    switch (expr->kind) {
    case IR_VARIABLE:
        steer_variable(steering, expr->variable, arrays);
        return;
    case IR_LOWER:
    case IR_EXTENT:
    case IR_STRIDE:
        steer_bound(steering, expr, arrays);
        return;
    case IR_BLOCK_SIZE:
        if (steering->unit->facts->block_size_keys[expr->integer] >= 0)
            return;
        break;
    case IR_INTEGER_LITERAL:
    case IR_CAST:
    case IR_UNARY:
    case IR_BINARY:
    case IR_CONDITIONAL:
    case IR_LIBRARY_CALL:
        VEC_EACH (operand, expr->operands)
            steer(steering, *operand, arrays);
        return;
    default:
        break;
    }
    add(steering, &steering->computed, arrays);
}

// A view's bounds were evaluated at its declaration, so a loop's variable among them is taken to
// be the one in force here.
static void steer_bound(Steering *steering, const IrExpr *bound, uint64_t arrays)
{
    const IrVariable *view = ir_operand(bound, 0)->variable;
    // A procedure may also be called on other memory, whose strides never index scratch.
    if (bound->kind != IR_STRIDE || view->facts->reaches)
        steer(steering, ir_declared_bound(view, bound->kind, (int)bound->integer), arrays);
}

// A procedure may have other callers: this call steers only the arrays that it hands over or makes.
static void follow_call(Steering *steering, const IrExpr *call)
{
    uint64_t involved = 0;
    VEC_EACH (own, call->function->facts->scratch)
        involved |= ir_scratch_bit(*own);
    for (int k = 0; k < call->function->parameters.count; k++) {
        const IrVariable *parameter = call->function->parameters.items[k];
        uint64_t handed = parameter->type->kind == IR_POINTER ? reached_by(ir_operand(call, k)) : 0;
        add(steering, &parameter->facts->reaches, handed);
        involved |= handed;
    }
    for (int k = 0; k < call->function->parameters.count; k++)
        steer(steering, ir_operand(call, k),
              call->function->parameters.items[k]->facts->steers & involved);
}

// A value that depends on the path taken is not constant.
static void follow_assignment(Steering *steering, const IrExpr *assignment)
{
    const IrVariable *variable = ir_plain_variable(ir_operand(assignment, 0));
    if (!variable)
        return;
    bool is_update = assignment->op != IR_OP_NONE || assignment->kind == IR_POST_ASSIGN ||
                     ir_count_uses(ir_operand(assignment, 1), variable);
    if (is_update || (steering->conditions && variable->facts->assignments > 1))
        add(steering, &steering->computed, variable->facts->steers);
    steer(steering, ir_operand(assignment, 1), variable->facts->steers);
}

static void follow_expression(Steering *steering, const IrExpr *expr)
{
    bool is_offset = expr->kind == IR_BINARY && expr->type->kind == IR_POINTER;
    if (expr->kind == IR_ELEMENT || expr->kind == IR_SUBSCRIPT || is_offset)
        for (int k = 1; k < expr->operands.count; k++)
            steer(steering, ir_operand(expr, k), reached_by(expr));
    else if (expr->kind == IR_CALL)
        follow_call(steering, expr);
    else if (expr->kind == IR_ASSIGN || expr->kind == IR_POST_ASSIGN)
        follow_assignment(steering, expr);
}

static void follow_declaration(Steering *steering, const IrVariable *variable)
{
    IrVariableFacts *facts = variable->facts;
    if (facts->scratch)
        add(steering, &facts->reaches, ir_scratch_bit(facts->scratch));
    else if (variable->base)
        add(steering, &facts->reaches, reached_by(variable->base));
    else if (variable->initial && variable->type->kind == IR_POINTER)
        add(steering, &facts->reaches, reached_by(variable->initial));
    else
        steer(steering, variable->initial, facts->steers);
    for (int k = 0; k < variable->rank; k++) {
        steer(steering, variable->dimensions[k].lower, facts->reaches);
        steer(steering, variable->dimensions[k].stride, facts->reaches);
        if (k + 1 < variable->rank)
            steer(steering, variable->dimensions[k].extent, facts->reaches);
    }
}

static void follow_list(Steering *steering, IrStmtList list);

static void follow_counted_loop(Steering *steering, IrStmt *loop)
{
    IrVariableFacts *variable = loop->variable->facts;
    IrStmt *outer = variable->current_loop;
    variable->current_loop = loop;
    follow_list(steering, loop->body);
    variable->current_loop = outer;
    steer(steering, loop->first, loop->indexed_scratch);
    steer(steering, loop->last, loop->indexed_scratch);
    steer(steering, loop->step, loop->indexed_scratch);
    add(steering, &steering->computed, variable->steers);
}

static void follow_list(Steering *steering, IrStmtList list)
{
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        IrExprList own = ir_all_own_expressions(statement);
        VEC_EACH (expr, own)
            follow_expression(steering, *expr);
        if (statement->kind == IR_DECLARE) {
            follow_declaration(steering, statement->variable);
        } else if (statement->kind == IR_DO) {
            follow_counted_loop(steering, statement);
        } else {
            int is_conditional = statement->kind != IR_BLOCK;
            steering->conditions += is_conditional;
            follow_list(steering, statement->body);
            follow_list(steering, statement->otherwise);
            steering->conditions -= is_conditional;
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
    Steering steering = {.unit = unit, .changed = unit->facts->scratch.count > 0};
    while (steering.changed) {
        steering.changed = false;
        VEC_EACH (function, unit->facts->functions)
            follow_list(&steering, (*function)->body);
    }
    uint64_t unrollable = 0;
    VEC_EACH (each, unit->facts->scratch) {
        IrScratch *scratch = *each;
        scratch->is_unrollable = !(steering.computed & ir_scratch_bit(scratch)) &&
                                 !(scratch->array->facts->marks.own & IR_MARK_ESCAPES) &&
                                 !scratch->is_recursive;
        unrollable |= scratch->is_unrollable ? ir_scratch_bit(scratch) : 0;
    }
    keep_useful_loops(unit, unrollable);
}
