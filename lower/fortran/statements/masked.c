// The where construct. If each element depends on no other, it is one loop around an if; otherwise
// each statement has its own loop, under masks that are stored.
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/procedures.h"
#include "lower/fortran/statements/statements.h"
#include "lower/fortran/usage.h"
#include "parser/fortran/walk.h"

typedef struct {
    ValueList values; // masks, targets and right sides, in order
    ValueList targets;
    GHashTable *operands;
    Sweep sweep;
} Fusion;

// The two sides, as the operands of a defined assignment if it is one.
static Value *side_of(const Stmt *assignment, int side)
{
    if (assignment->info->call)
        return assignment->info->call->operands.items[side];
    return (side == 0 ? assignment->assignment.target : assignment->assignment.value)->info;
}

static void assign_one(Routine *r, const Stmt *assignment, Operand *target, Operand *value,
                       IrExpr *const *position)
{
    Operand *sides[2] = {NULL, operand_at(r, value, position)};
    sides[0] = operand_at(r, target, position);
    if (assignment->info->call)
        call_with(r, assignment->info->call, (OperandList){sides, 2, 2});
    else if (is_copied_by_bits(target->type))
        assign_scalar(r, sides[0], sides[1]);
    else
        refuse(r, r->at, "a masked assignment of %s is not supported in device code",
               type_spelling(target->type));
}

static void collect(Stmt *stmt, void *context)
{
    Fusion *fusion = context;
    if (stmt->kind == STMT_ASSIGNMENT) {
        VEC_PUSH(fusion->targets, side_of(stmt, 0));
        VEC_PUSH(fusion->values, side_of(stmt, 1));
        VEC_PUSH(fusion->values, side_of(stmt, 0));
    } else if (stmt->condition) {
        VEC_PUSH(fusion->values, stmt->condition->info);
    }
}

// Whether each element of the value needs only the same element of the target. What is evaluated
// before the loop must not need the target at all, unless nothing has been assigned yet.
static bool is_pointwise(Routine *r, const Value *value, const Value *target, bool is_first)
{
    bool is_elemental = value->kind == VALUE_INTRINSIC
                            ? intrinsic_row(value->intrinsic)->class == CLASS_ELEMENTAL
                            : value->kind >= VALUE_PARENTHESES && value->kind <= VALUE_BINARY;
    if (is_first || (value->rank > 0 && value_is_designator(value))) {
        Dependence found = dependence_of(r, target, value);
        return !found.needs_copy && !found.forward_axes && !found.backward_axes;
    }
    if (value->rank == 0 || !is_elemental)
        return !reads_storage_of(r, value, target) && !value_has_side_effect(value);
    VEC_EACH (operand, value->operands) {
        if (*operand && !is_pointwise(r, *operand, target, false))
            return false;
    }
    return true;
}

static bool is_fusible(Routine *r, const Fusion *fusion)
{
    VEC_EACH (target, fusion->targets) {
        for (int k = 0; k < fusion->values.count; k++) {
            const Value *value = fusion->values.items[k];
            bool is_itself = value == *target && !value_has_vector_subscript(value);
            if (!is_itself && !is_pointwise(r, value, *target, k < 2))
                return false;
        }
    }
    return true;
}

static void emit_fused(Routine *r, const Fusion *fusion, const Stmt *stmt)
{
    r->at = stmt_location(stmt);
    if (stmt->kind == STMT_ASSIGNMENT) {
        assign_one(r, stmt, g_hash_table_lookup(fusion->operands, side_of(stmt, 0)),
                   g_hash_table_lookup(fusion->operands, side_of(stmt, 1)), fusion->sweep.position);
        return;
    }
    IrStmtList *outer = r->out;
    for (int k = 0; k <= stmt->branches.count; k++) {
        const Stmt *branch = k == 0 ? stmt : stmt->branches.items[k - 1];
        IrStmtList *otherwise = r->out;
        if (branch->condition) {
            const Operand *mask = g_hash_table_lookup(fusion->operands, branch->condition->info);
            otherwise = enter_then(r, element_at(r, mask, fusion->sweep.position));
        }
        VEC_EACH (inner, branch->body)
            emit_fused(r, fusion, *inner);
        r->out = otherwise;
    }
    r->out = outer;
}

// The state of each element: the number of the branch that has taken it, or 0 while none has.
typedef struct {
    Operand *states;
    int branch;
} Control;

enum { EXCLUDED = -1 };

static IrExpr *is_in_state(Routine *r, const Operand *states, IrExpr *const *position, int state)
{
    return combine(IR_OP_EQUAL, element_at(r, states, position), number(state));
}

static Sweep begin_controlled(Routine *r, Control control)
{
    Sweep sweep = begin_elementwise_sweep(r, control.states);
    enter_if(r, is_in_state(r, control.states, sweep.position, control.branch));
    return sweep;
}

static void assign_controlled(Routine *r, const Stmt *stmt, Control control)
{
    Operand *value = held(r, lower_value(r, side_of(stmt, 1)));
    if (!is_pointwise(r, side_of(stmt, 1), side_of(stmt, 0), true)) {
        Operand *copy = temporary_like(r, value->type, control.states);
        Sweep sweep = begin_controlled(r, control);
        Operand *element = operand_at(r, value, sweep.position);
        assign_scalar(r, operand_at(r, copy, sweep.position), element);
        r->out = sweep.outer;
        value = copy;
    }
    Operand *target = lower_target(r, side_of(stmt, 0));
    Sweep sweep = begin_controlled(r, control);
    assign_one(r, stmt, target, value, sweep.position);
    r->out = sweep.outer;
}

static Operand *new_states(Routine *r, const Operand *shape, const Control *outer)
{
    Operand *states = temporary_like(r, type_make(TYPE_INTEGER, 2), shape);
    Sweep sweep = begin_elementwise_sweep(r, states);
    IrExpr *is_open =
        outer ? is_in_state(r, outer->states, sweep.position, outer->branch) : truth(true);
    emit_assign(r, element_at(r, states, sweep.position),
                choose(is_open, number(0), number(EXCLUDED)));
    r->out = sweep.outer;
    return states;
}

static void lower_stored(Routine *r, const Stmt *stmt, const Control *outer)
{
    Operand *states = NULL;
    for (int k = 0; k <= stmt->branches.count; k++) {
        const Stmt *branch = k == 0 ? stmt : stmt->branches.items[k - 1];
        r->at = stmt_location(branch);
        Operand *mask = branch->condition ? lower_value(r, branch->condition->info) : NULL;
        states = states ? states : new_states(r, mask, outer);
        Control control = {states, mask ? k + 1 : 0};
        if (mask) {
            Sweep sweep = begin_controlled(r, (Control){states, 0});
            enter_if(r, element_at(r, mask, sweep.position));
            emit_assign(r, element_at(r, states, sweep.position), number(control.branch));
            r->out = sweep.outer;
        }
        VEC_EACH (inner, branch->body) {
            r->at = stmt_location(*inner);
            if ((*inner)->kind == STMT_WHERE)
                lower_stored(r, *inner, &control);
            else
                assign_controlled(r, *inner, control);
        }
    }
}

void lower_where(Routine *r, const Stmt *stmt)
{
    Fusion fusion = {0};
    stmt_walk((Stmt *)stmt, collect, &fusion);
    if (!is_fusible(r, &fusion)) {
        lower_stored(r, stmt, NULL);
        return;
    }
    OperandList operands = {0};
    fusion.operands = arena_table_passing();
    VEC_EACH (value, fusion.values) {
        VEC_PUSH(operands, held(r, lower_value(r, *value)));
        g_hash_table_insert(fusion.operands, *value, VEC_LAST(operands));
    }
    fusion.sweep = begin_elementwise_sweep(r, common_shape(r, operands));
    emit_fused(r, &fusion, stmt);
    r->out = fusion.sweep.outer;
}
