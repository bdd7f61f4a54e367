// The forall construct. Plain loops serve unless one iteration reads what another assigns; then
// each statement runs over all iterations, and its right sides are stored first.
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/statements/statements.h"
#include "lower/fortran/usage.h"

// What one statement stores for all iterations. Where threads may share them, each works out its
// own place from its indices; otherwise a cursor counts.
typedef struct {
    Operand *vector;
    IrExpr *each; // the number of elements in an iteration, or NULL with a cursor
} Store;

// A forall and those around it.
typedef struct Level Level;
struct Level {
    const Stmt *stmt;
    const Level *outer;
    Store masks; // without a vector if it has no mask
};

typedef struct {
    const Effects *effects;
    bool is_found;
} Hazard;

static void check_value(Value *value, void *context)
{
    Hazard *hazard = context;
    ValueList references = references_of(value);
    VEC_EACH (definition, hazard->effects->definitions) {
        VEC_EACH (reference, references)
            hazard->is_found |=
                may_share_storage(*definition, *reference) && !same_value(*definition, *reference);
        hazard->is_found |= calls_may_read(hazard->effects->lowering, value, *definition);
    }
}

static bool crosses_iterations(Routine *r, const Stmt *stmt)
{
    Hazard hazard = {effects_of(r->lowering, (StmtList){(Stmt **)&stmt, 1, 1}), false};
    each_nested_value(stmt, check_value, &hazard);
    return hazard.is_found;
}

static IrExpr *new_cursor(Routine *r)
{
    return temporary(r, "count", int_type(), number(0));
}

static IrExpr *cursor_for(Routine *r, const Store *store)
{
    return store->vector && !store->each ? new_cursor(r) : NULL;
}

// The first value of an index, its step and its number of values.
static IrExprList range_of(Routine *r, const LoopControl *control)
{
    IrExpr *first = lower_index(r, control->first->info, 1);
    IrExpr *last = lower_index(r, control->last->info, 1);
    IrExpr *step = lower_index(r, control->step ? control->step->info : NULL, 1);
    return IR_LIST(first, step, at_least_zero(trip_count(first, last, step)));
}

// The number of iterations before the present one, in an order that follows the threads'.
static IrExpr *iterations_before(Routine *r, const Level *level)
{
    if (!level)
        return ir_index(0);
    const Loop *loop = level->stmt->loop;
    const bool is_forward = fastest_control(level->stmt) == loop->controls.items;
    IrExpr *before = iterations_before(r, level->outer);
    for (int k = 0; k < loop->controls.count; k++) {
        const LoopControl *control =
            &loop->controls.items[is_forward ? loop->controls.count - 1 - k : k];
        IrExpr **range = range_of(r, control).items;
        IrExpr *distance = minus(lower_scalar(r, control->variable->info), range[0]);
        before = plus(times(before, range[2]), combine(IR_OP_DIVIDE, distance, range[1]));
    }
    return before;
}

// The next place in a store. `offset` counts the iteration's earlier elements.
static Operand *next_of(Routine *r, const Level *level, const Store *store, IrExpr *cursor,
                        IrExpr *offset)
{
    if (cursor)
        emit_assign(r, cursor, plus(cursor, number(1)));
    IrExpr *place =
        cursor ? cursor
               : plus(plus(times(iterations_before(r, level), store->each), offset), number(1));
    return operand_at(r, store->vector, &place);
}

// Opens the loops and the stored masks of a level and those around it.
static void enter_levels(Routine *r, const Level *level)
{
    if (!level)
        return;
    IrExpr *cursor = cursor_for(r, &level->masks);
    enter_levels(r, level->outer);
    enter_concurrent_loops(r, level->stmt);
    if (level->masks.vector)
        enter_if(r, next_of(r, level, &level->masks, cursor, number(0))->scalar);
}

static bool mentions_index(const Value *value, const Level *level)
{
    for (; level; level = level->outer)
        VEC_EACH (control, level->stmt->loop->controls)
            if (value_mentions(value, control->variable->info->symbol))
                return true;
    return false;
}

// The number of elements that a designator has in every iteration, or NULL if that may vary.
static IrExpr *steady_size(Routine *r, const Level *level, const Value *designator)
{
    if (value_size(designator) != NOT_CONSTANT)
        return number(value_size(designator));
    if (designator->kind != VALUE_ELEMENT ||
        designator->base->rank != designator->subscripts.count ||
        mentions_index(designator->base, level))
        return NULL;
    Value same_shape = *designator;
    same_shape.subscripts = (SubscriptList){0};
    VEC_EACH (subscript, designator->subscripts) {
        if (subscript->kind == SUBSCRIPT_VECTOR || mentions_index(subscript->lower, level) ||
            mentions_index(subscript->upper, level) || mentions_index(subscript->stride, level))
            return NULL;
        VEC_PUSH(same_shape.subscripts, (Subscript){subscript->kind, NULL, subscript->lower,
                                                    subscript->upper, subscript->stride});
    }
    return size_of(lower_value(r, &same_shape));
}

// The number of iterations, masks aside, or NULL if the bounds of one level follow another.
static IrExpr *all_iterations(Routine *r, const Level *level)
{
    IrExpr *count = level->outer ? all_iterations(r, level->outer) : number(1);
    VEC_EACH (control, level->stmt->loop->controls) {
        if (!count || mentions_index(control->first->info, level->outer) ||
            mentions_index(control->last->info, level->outer) ||
            (control->step && mentions_index(control->step->info, level->outer)))
            return NULL;
        count = times(count, range_of(r, control).items[2]);
    }
    return count;
}

// Makes room for a value in every iteration. It has the shape of `model`, or is a scalar.
static Store new_store(Routine *r, const Level *level, const Value *value, const Value *model)
{
    const bool is_shared = r->captures && !r->parallel_depth;
    IrExpr *each = value_size(value) != NOT_CONSTANT ? number(value_size(value))
                   : is_shared                       ? steady_size(r, level, model)
                                                     : NULL;
    IrExpr *count = each && (is_shared || !level->outer) ? all_iterations(r, level) : NULL;
    if (count)
        return (Store){temporary_vector(r, value->type, times(each, count)),
                       is_shared ? each : NULL};
    IrExpr *room = new_cursor(r);
    IrStmtList *outer = r->out;
    enter_levels(r, level);
    IrExpr *size = value->rank > 0 ? size_of(lower_value(r, value)) : number(1);
    emit_assign(r, room, plus(room, size));
    r->out = outer;
    return (Store){temporary_vector(r, value->type, room), NULL};
}

static Sweep begin_stored_sweep(Routine *r, const Store *store, const Operand *shape)
{
    return store->each ? begin_elementwise_sweep(r, shape) : begin_sweep(r, shape);
}

static Store stored_values(Routine *r, const Level *level, const Value *value, const Value *model)
{
    Store store = new_store(r, level, value, model);
    IrExpr *cursor = cursor_for(r, &store);
    IrStmtList *outer = r->out;
    enter_levels(r, level);
    Operand *operand = lower_value(r, value);
    Sweep sweep = begin_stored_sweep(r, &store, operand);
    Operand *element = operand_at(r, operand, sweep.position);
    assign_scalar(r, next_of(r, level, &store, cursor, offset_in(operand, sweep.position)),
                  element);
    r->out = outer;
    return store;
}

// Whether a designator's subscripts read the array that it is part of.
static bool subscripts_read_itself(const Value *target)
{
    ValueList references = references_of(target);
    int mentions = 0;
    VEC_EACH (reference, references)
        mentions += may_share_storage(target, *reference);
    return mentions > 1;
}

static void assign_through_store(Routine *r, const Level *level, const Stmt *stmt)
{
    if (stmt->kind != STMT_ASSIGNMENT || stmt->info->call ||
        !is_copied_by_bits(stmt->assignment.target->info->type) ||
        subscripts_read_itself(stmt->assignment.target->info))
        refuse(r, r->at,
               "this statement reads what other iterations of the forall define, which is "
               "supported in device code only on the right of an intrinsic assignment");
    const Value *value = stmt->assignment.value->info;
    const Store store = stored_values(r, level, value, stmt->assignment.target->info);
    IrExpr *cursor = cursor_for(r, &store);
    enter_levels(r, level);
    Operand *target = lower_value(r, stmt->assignment.target->info);
    Operand *scalar = value->rank == 0 ? next_of(r, level, &store, cursor, number(0)) : NULL;
    Sweep sweep = begin_stored_sweep(r, &store, target);
    Operand *element =
        scalar ? scalar : next_of(r, level, &store, cursor, offset_in(target, sweep.position));
    assign_scalar(r, operand_at(r, target, sweep.position), element);
}

static void lower_level(Routine *r, const Stmt *stmt, const Level *outer)
{
    const Effects *effects = effects_of(r->lowering, stmt->body);
    VEC_EACH (control, stmt->loop->controls) {
        if (effects_change(effects, control->first->info) ||
            effects_change(effects, control->last->info) ||
            (control->step && effects_change(effects, control->step->info)))
            refuse(r, r->at,
                   "a forall that changes its own bounds is not supported in device code");
    }
    Level level = {stmt, outer, {0}};
    if (stmt->loop->condition)
        level.masks = stored_values(r, &level, stmt->loop->condition->info, NULL);
    VEC_EACH (inner, stmt->body) {
        r->at = stmt_location(*inner);
        IrStmtList *before = enter(r, &emit(r, IR_BLOCK)->body);
        if ((*inner)->kind == STMT_FORALL) {
            lower_level(r, *inner, &level);
        } else if (crosses_iterations(r, *inner)) {
            assign_through_store(r, &level, *inner);
        } else {
            enter_levels(r, &level);
            lower_statements(r, (StmtList){inner, 1, 1});
        }
        r->out = before;
    }
}

void lower_forall(Routine *r, const Stmt *stmt)
{
    if (crosses_iterations(r, stmt)) {
        lower_level(r, stmt, NULL);
        return;
    }
    enter_concurrent_loops(r, stmt);
    if (stmt->loop->condition)
        enter_if(r, lower_scalar(r, stmt->loop->condition->info));
    lower_statements(r, stmt->body);
}
