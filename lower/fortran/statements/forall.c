// The forall construct. Plain loops serve unless one iteration reads what another assigns; then
// each statement runs over all iterations, and its right sides are stored first.
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/statements/statements.h"
#include "lower/fortran/usage.h"

// A forall and those around it.
typedef struct Level Level;
struct Level {
    const Stmt *stmt;
    const Level *outer;
    Operand *masks; // in the order of the iterations; NULL without a mask
};

typedef struct {
    ValueList definitions;
    bool is_found;
} Hazard;

static void check_value(Value *value, void *context)
{
    Hazard *hazard = context;
    ValueList references = references_of(value);
    VEC_EACH (definition, hazard->definitions) {
        VEC_EACH (reference, references)
            hazard->is_found |=
                may_share_storage(*definition, *reference) && !same_value(*definition, *reference);
        hazard->is_found |= calls_may_read(value, *definition);
    }
}

static bool crosses_iterations(Routine *r, const Stmt *stmt)
{
    Hazard hazard = {effects_of(r->lowering, (StmtList){(Stmt **)&stmt, 1, 1})->definitions, false};
    each_nested_value(stmt, check_value, &hazard);
    return hazard.is_found;
}

static IrExpr *new_cursor(Routine *r)
{
    return temporary(r, "count", int_type(), number(0));
}

static Operand *next_of(Routine *r, const Operand *vector, IrExpr *cursor)
{
    emit_assign(r, cursor, plus(cursor, number(1)));
    return operand_at(r, vector, &cursor);
}

// Opens the loops and the stored masks of a level and those around it.
static void enter_levels(Routine *r, const Level *level)
{
    if (!level)
        return;
    IrExpr *cursor = level->masks ? new_cursor(r) : NULL;
    enter_levels(r, level->outer);
    enter_concurrent_loops(r, level->stmt);
    if (cursor)
        enter_if(r, next_of(r, level->masks, cursor)->scalar);
}

// Room for the value in every iteration. A single forall over scalars needs no counting.
static IrExpr *room_for(Routine *r, const Level *level, const Value *value)
{
    if (!level->outer && value_size(value) != NOT_CONSTANT) {
        IrExpr *room = number(value_size(value));
        VEC_EACH (control, level->stmt->loop->controls) {
            IrExpr *first = lower_index(r, control->first->info, 1);
            IrExpr *last = lower_index(r, control->last->info, 1);
            IrExpr *step = lower_index(r, control->step ? control->step->info : NULL, 1);
            room = times(room, at_least_zero(trip_count(first, last, step)));
        }
        return room;
    }
    IrExpr *room = new_cursor(r);
    IrStmtList *outer = r->out;
    enter_levels(r, level);
    IrExpr *size = value->rank > 0 ? size_of(lower_value(r, value)) : number(1);
    emit_assign(r, room, plus(room, size));
    r->out = outer;
    return room;
}

static Operand *stored_values(Routine *r, const Level *level, const Value *value)
{
    Operand *stored = temporary_vector(r, value->type, room_for(r, level, value));
    IrExpr *cursor = new_cursor(r);
    IrStmtList *outer = r->out;
    enter_levels(r, level);
    Operand *operand = lower_value(r, value);
    Sweep sweep = begin_sweep(r, operand);
    Operand *element = operand_at(r, operand, sweep.position);
    assign_scalar(r, next_of(r, stored, cursor), element);
    r->out = outer;
    return stored;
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
    Operand *stored = stored_values(r, level, value);
    IrExpr *cursor = new_cursor(r);
    enter_levels(r, level);
    Operand *target = lower_value(r, stmt->assignment.target->info);
    Operand *scalar = value->rank == 0 ? next_of(r, stored, cursor) : NULL;
    Sweep sweep = begin_sweep(r, target);
    Operand *element = scalar ? scalar : next_of(r, stored, cursor);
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
    Level level = {stmt, outer, NULL};
    if (stmt->loop->condition)
        level.masks = stored_values(r, &level, stmt->loop->condition->info);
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
