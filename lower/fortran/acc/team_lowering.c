// Lowers the statements that a team shares.
//
// Whatever may write memory stands between two barriers, so the statements that every lane repeats
// see the same values in each.
#include "lower/fortran/acc/elements.h"
#include "lower/fortran/acc/steering.h"
#include "lower/fortran/data/variables.h"
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/statements/statements.h"

enum { LIGHT_BODY = 4, LOADS_IN_FLIGHT = 4 };

static void emit_barrier(Routine *r)
{
    emit_evaluate(
        r, ir_library_call("cufc_barrier_team", ir_scalar_type(IR_VOID, 0), (IrExprList){0}));
}

static IrExpr *lane(void)
{
    return header_call("team_lane", int_type(), (IrExprList){0});
}

// Opens a block for the work of one lane, and returns the list to come back to.
static IrStmtList *enter_block(Routine *r, IrRole role)
{
    IrStmt *block = emit(r, IR_BLOCK);
    g_hash_table_insert(steersman_of(r)->teams->roles, block, GINT_TO_POINTER(role));
    return enter(r, &block->body);
}

// Runs `work` with each lane on its own.
static void within_lane(Routine *r, AccumulationList accumulations, Work *work, void *subject)
{
    Steering *shared = r->steering;
    IrStmtList *outer = enter_block(r, ROLE_ONE_LANE);
    r->steering = new_steering((Steersman){.accumulations = accumulations});
    work(r, subject);
    r->steering = shared;
    r->out = outer;
}

// ---- Dividing iterations ----

// Opens this lane's share of the loop over all positions, counted from 0, in a box. The first axis
// varies fastest.
static IrStmt *enter_share(Routine *r, IrExprList counts, IrExpr **positions)
{
    IrExpr *total = number(1);
    VEC_EACH (count, counts)
        total = times(total, *count);
    total = temporary(r, "total", total->type, total);
    IrExpr *turn = temporary(r, "turn", total->type, lane());
    IrStmt *loop = emit(r, IR_WHILE);
    loop->value = combine(IR_OP_LESS, turn, total);
    loop->step = ir_assign(turn, plus(turn, header_call("team_size", int_type(), (IrExprList){0})));
    r->out = &loop->body;
    IrExpr *rest = turn;
    for (int axis = 0; axis < counts.count - 1; axis++) {
        IrExpr *count = counts.items[axis];
        IrExpr *row = temporary(r, "row", rest->type, combine(IR_OP_DIVIDE, rest, count));
        positions[axis] = minus(rest, times(row, count));
        rest = row;
    }
    positions[counts.count - 1] = rest;
    return loop;
}

// The same for the elements of an array, counted from 1.
static Sweep begin_shared_sweep(Routine *r, const Operand *shape)
{
    Sweep sweep = {.outer = r->out};
    IrExprList counts = {0};
    for (int axis = 0; axis < shape->rank; axis++) {
        IrExpr *count = hold(r, extent_of(shape, axis));
        VEC_PUSH(counts, count);
    }
    enter_share(r, counts, sweep.position)->unroll = LOADS_IN_FLIGHT;
    for (int axis = 0; axis < shape->rank; axis++)
        sweep.position[axis] = plus(sweep.position[axis], number(1));
    return sweep;
}

typedef struct {
    const Symbol *index;
    IrExpr *first, *step;
    Operand *outside; // the name's binding
} Axis;

typedef struct {
    const Nest *nest;
    int level;
} Descent;

static void lower_level(Routine *r, void *subject);

static void lower_level_body(Routine *r, void *subject)
{
    const Descent *descent = subject;
    const StmtList levels = descent->nest->levels;
    const Stmt *level = levels.items[descent->level];
    if (descent->level == levels.count - 1) {
        lower_loop_body(r, level);
        return;
    }
    int before = 0;
    while (loop_of(level->body.items[before]) != levels.items[descent->level + 1])
        before++;
    lower_statements(r, (StmtList){level->body.items, before, 0});
    lower_level(r, &(Descent){descent->nest, descent->level + 1});
}

static void lower_level(Routine *r, void *subject)
{
    const Descent *descent = subject;
    const Stmt *level = descent->nest->levels.items[descent->level];
    Construct construct = {.stmt = level, .outer = r->construct};
    r->construct = &construct;
    if (level->loop->condition)
        enter_if(r, lower_scalar(r, level->loop->condition->info));
    ClauseList clauses = {0};
    VEC_EACH (clause, level->loop->locality)
        VEC_PUSH(clauses, *clause);
    if (directive_of(level))
        VEC_EACH (clause, level->parent->acc.clauses)
            VEC_PUSH(clauses, *clause);
    with_private_variables(r, clauses, lower_level_body, subject);
    r->construct = construct.outer;
}

static Axis evaluate_control(Routine *r, const LoopControl *control, IrExprList *counts)
{
    const Value *index = control->variable->info;
    const IrType *type = lower_type(r, index->type, index->at);
    IrExpr *first = temporary(r, "first", type, lower_as(r, control->first->info, index->type));
    IrExpr *last = once(r, lower_as(r, control->last->info, index->type));
    IrExpr *step = control->step ? lower_as(r, control->step->info, index->type) : number(1);
    step = ir_constant(step, NULL) ? step : temporary(r, "step", type, step);
    IrExpr *count = at_least_zero(trip_count(first, last, step));
    count = temporary(r, "count", count->type, count);
    VEC_PUSH(*counts, count);
    return (Axis){index->symbol, first, step, NULL};
}

static bool is_light(const Stmt *loop)
{
    VEC_EACH (stmt, loop->body)
        if ((*stmt)->kind != STMT_ASSIGNMENT && (*stmt)->kind != STMT_CONTINUE)
            return false;
    return loop->body.count <= LIGHT_BODY;
}

static void lower_shared_nest(Routine *r, void *subject)
{
    const Nest *nest = subject;
    Axis axes[MAX_RANK];
    IrExpr *positions[MAX_RANK];
    IrExprList counts = {0};
    for (int level = nest->levels.count - 1, axis = 0; level >= 0; level--) {
        const Loop *loop = nest->levels.items[level]->loop;
        const int count = loop->controls.count;
        const bool is_forward = fastest_control(nest->levels.items[level]) == loop->controls.items;
        for (int k = 0; k < count; k++)
            axes[axis++] =
                evaluate_control(r, &loop->controls.items[is_forward ? k : count - 1 - k], &counts);
    }
    emit_barrier(r);
    IrStmt *loop = enter_share(r, counts, positions);
    loop->unroll = is_light(VEC_LAST(nest->levels)) ? LOADS_IN_FLIGHT : 0;
    for (int k = 0; k < counts.count; k++) {
        axes[k].outside = g_hash_table_lookup(r->bindings, axes[k].index);
        IrVariable *index = declare_scalar(r, axes[k].index)->scalar->variable;
        index->initial =
            ir_cast(index->type, plus(axes[k].first, times(positions[k], axes[k].step)));
    }
    lower_level(r, &(Descent){nest, 0});
    for (int k = 0; k < counts.count; k++)
        bind_symbol(r, axes[k].index, axes[k].outside);
}

// ---- Reductions over the lanes ----

static void start_partial(IrExpr *partial, ReductionKind operation)
{
    partial->variable->initial =
        reducing("cufc::identity_like", operation, partial->type, IR_LIST(zero_of(partial->type)));
}

static IrExpr *over_team(Routine *r, IrExpr *partial, ReductionKind operation)
{
    return temporary(
        r, "total", partial->type,
        reducing("cufc_barrier_team_total", operation, partial->type, IR_LIST(partial)));
}

static void lower_shared_loop(Routine *r, const Task *task)
{
    OperandList targets = {0};
    VEC_EACH (reduction, task->reductions) {
        Operand *target = lower_value(r, reduction->variable);
        VEC_PUSH(targets, target);
        start_partial(declare_scalar(r, reduction->variable->symbol)->scalar, reduction->operation);
    }
    within_lane(r, task->nest->accumulations, lower_shared_nest, task->nest);
    for (int k = 0; k < targets.count; k++) {
        const ReductionKind operation = task->reductions.items[k].operation;
        const Symbol *name = task->reductions.items[k].variable->symbol;
        IrExpr *target = targets.items[k]->scalar;
        IrExpr *total = over_team(r, bind_symbol(r, name, targets.items[k])->scalar, operation);
        emit_assign(r, total,
                    reducing("cufc::combined", operation, total->type, IR_LIST(target, total)));
        emit_barrier(r);
        emit_assign(r, target, total);
    }
    emit_barrier(r);
}

static IrExpr *term_of(Routine *r, const Value *call, OperandList arrays, const Sweep *sweep)
{
    Operand *term = operand_at(r, arrays.items[0], sweep->position);
    if (call->intrinsic == INTRINSIC_COUNT)
        return choose(term->scalar, number(1), number(0));
    if (arrays.count == 1)
        return convert(r, term->scalar, term->type, call->type);
    return lower_operation(r, OP_MULTIPLY, term, operand_at(r, arrays.items[1], sweep->position));
}

// Evaluates a whole_reduction() with all lanes, and returns a name for the result.
static Value *divide_total(Routine *r, const Value *call)
{
    const WholeReduction *form = whole_reduction(call);
    Symbol *name = NEW(Symbol);
    *name = (Symbol){.name = "partial", .at = call->at, .type = call->type, .space = SPACE_THREAD};
    name->scope = NEW(Scope);
    name->scope->kind = SCOPE_CONSTRUCT;
    IrExpr *partial = declare_scalar(r, name)->scalar;
    start_partial(partial, form->operation);
    if (call->type.class == TYPE_REAL && form->operation == REDUCE_MIN) // of no elements
        partial->variable->initial = huge_of(partial->type);
    if (call->type.class == TYPE_REAL && form->operation == REDUCE_MAX)
        partial->variable->initial = ir_unary(IR_OP_NEGATE, huge_of(partial->type));
    IrStmtList *outer = enter_block(r, ROLE_ONE_LANE);
    const OperandList arrays = lower_values(r, (ValueList){call->operands.items, form->arrays, 0});
    const Sweep sweep = begin_shared_sweep(r, common_shape(r, arrays));
    IrExpr *term = ir_cast(partial->type, term_of(r, call, arrays, &sweep));
    emit_assign(r, partial,
                reducing("cufc::combined", form->operation, partial->type, IR_LIST(partial, term)));
    r->out = outer;
    emit_assign(r, partial, over_team(r, partial, form->operation));
    Value *total = NEW(Value);
    *total = (Value){.kind = VALUE_SYMBOL,
                     .space = SPACE_THREAD,
                     .type = call->type,
                     .at = call->at,
                     .symbol = name};
    return total;
}

static Value *with_totals(Routine *r, Value *value, ValueList totals)
{
    VEC_EACH (total, totals)
        if (*total == value)
            return divide_total(r, value);
    if (!value || value_is_designator(value) || !value->operands.count)
        return value;
    Value *copy = NEW(Value);
    *copy = *value;
    copy->operands = (ValueList){0};
    VEC_EACH (operand, value->operands) {
        Value *own = with_totals(r, *operand, totals);
        VEC_PUSH(copy->operands, own);
    }
    return copy;
}

// A copy of the assignment in which the totals have been evaluated.
static Stmt *after_totals(Routine *r, const Stmt *stmt, ValueList totals)
{
    Stmt *copy = NEW(Stmt);
    *copy = *stmt;
    copy->assignment.value = NEW(Expr);
    *copy->assignment.value = *stmt->assignment.value;
    copy->assignment.value->info = with_totals(r, stmt->assignment.value->info, totals);
    return copy;
}

// ---- Other statements ----

static void lower_shared_elements(Routine *r, void *subject)
{
    const Stmt *stmt = subject;
    Operand *sides[] = {held(r, lower_value(r, stmt->assignment.value->info)),
                        lower_target(r, stmt->assignment.target->info)};
    const Operand *shape = common_shape(r, (OperandList){sides, 2, 2});
    emit_barrier(r);
    const Sweep sweep = begin_shared_sweep(r, shape);
    Operand *element = operand_at(r, sides[0], sweep.position);
    assign_scalar(r, operand_at(r, sides[1], sweep.position), element);
    r->out = sweep.outer;
    emit_barrier(r);
}

static void lower_alone(Routine *r, void *stmt)
{
    (r->steering ? r->steering->lower : lower_statement)(r, stmt);
}

static void lower_in_first_lane(Routine *r, Stmt *stmt, ValueList results)
{
    emit_barrier(r);
    IrStmtList *outer = enter_if(r, combine(IR_OP_EQUAL, lane(), number(0)));
    within_lane(r, steersman_of(r)->accumulations, lower_alone, stmt);
    r->out = outer;
    emit_barrier(r);
    VEC_EACH (result, results) {
        const Operand *scalar = lower_value(r, *result);
        enter_if(r, scalar->present ? scalar->present : truth(true));
        emit_assign(r, scalar->scalar,
                    ir_library_call("cufc_barrier_team_first", scalar->scalar->type,
                                    IR_LIST(scalar->scalar)));
        r->out = outer;
    }
}

static void lower_shared_call(Routine *r, Stmt *stmt, Team *callee)
{
    Steersman calling = *steersman_of(r);
    Steering *outside = r->steering;
    if (!callee->steering)
        callee->steering = new_steering((Steersman){.teams = calling.teams, .team = callee});
    calling.steering.callee = stmt->info->call->symbol->definition;
    calling.steering.of_callee = callee->steering;
    emit_barrier(r);
    IrStmtList *outer = enter_block(r, ROLE_CALL);
    r->steering = &calling.steering;
    lower_statement(r, stmt);
    r->steering = outside;
    r->out = outer;
    emit_barrier(r);
}

void lower_task(Routine *r, Stmt *stmt, const Task *task)
{
    g_hash_table_add(steersman_of(r)->teams->roles, r->function);
    IrStmtList *outer = enter(r, &emit(r, IR_BLOCK)->body);
    if (task->totals.count)
        stmt = after_totals(r, stmt, task->totals);
    switch (task->share) {
    case SHARE_REPEATED:
        within_lane(r, (AccumulationList){0}, lower_statement, stmt);
        break;
    case SHARE_FIRST_LANE:
        lower_in_first_lane(r, stmt, task->results);
        break;
    case SHARE_CONTROL:
        lower_statement(r, stmt);
        if (stmt->kind == STMT_BLOCK) // whose arrays' memory may be used again
            emit_barrier(r);
        break;
    case SHARE_LOOP:
        lower_shared_loop(r, task);
        break;
    case SHARE_ELEMENTS:
        within_lane(r, (AccumulationList){0}, lower_shared_elements, stmt);
        break;
    case SHARE_CALL:
        lower_shared_call(r, stmt, task->callee);
        break;
    }
    r->out = outer;
}
