// Intrinsic assignment of scalars and arrays.
#include "ir/region.h"
#include "lower/fortran/data/allocation.h"
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/procedures.h"
#include "lower/fortran/statements/statements.h"
#include "lower/fortran/usage.h"
#include "sema/fortran/host/host.h"

void assign_scalar(Routine *r, Operand *target, Operand *value)
{
    if (target->type.class == TYPE_CHARACTER)
        assign_string(r, target, value);
    else
        emit_assign(r, target->scalar, convert(r, value->scalar, value->type, target->type));
}

static void assign_directed(Routine *r, Operand *target, Operand *value, Dependence order)
{
    Operand *shape = common_shape(r, (OperandList){(Operand *[]){target, value}, 2, 2});
    Sweep sweep = order.forward_axes | order.backward_axes
                      ? begin_directed_sweep(r, shape, order.backward_axes)
                      : begin_elementwise_sweep(r, shape);
    Operand *element = operand_at(r, value, sweep.position);
    assign_scalar(r, operand_at(r, target, sweep.position), element);
    r->out = sweep.outer;
}

void assign_elements(Routine *r, Operand *target, Operand *value)
{
    assign_directed(r, target, value, (Dependence){0});
}

Operand *lower_target(Routine *r, const Value *target)
{
    for (const Value *part = target; part; part = part->base) {
        VEC_EACH (subscript, part->subscripts) {
            if (subscript->kind == SUBSCRIPT_VECTOR &&
                reads_storage_of(r, subscript->index, target))
                return lower_frozen(r, target);
        }
    }
    return lower_value(r, target);
}

// `v = [x, y, z]` needs neither a loop nor a temporary.
static bool is_listed(const Routine *r, const Value *target, const Value *value)
{
    if (value->kind != VALUE_ARRAY || value->constant || value->type.class == TYPE_CHARACTER ||
        value_has(target, ATTR_ALLOCATABLE) || value_has_side_effect(value))
        return false;
    VEC_EACH (item, value->operands) {
        if ((*item)->rank > 0 || (*item)->kind == VALUE_IMPLIED_DO)
            return false;
    }
    return !reads_storage_of(r, value, target);
}

bool has_destination(const Routine *r, const Value *call)
{
    const Value *target = r->destination ? r->destination->target : NULL;
    return target && r->destination->value == call && type_equal(target->type, call->type) &&
           is_in_place(target) && !reads_storage_of(r, call, target);
}

Operand *result_like(Routine *r, const Value *call, Operand *shape)
{
    if (!has_destination(r, call))
        return temporary_like(r, call->type, shape);
    return r->destination->place = r->destination->locate(r, r->destination, &shape);
}

void assign_array(Routine *r, Destination destination)
{
    Destination *outer = r->destination;
    r->destination = &destination;
    Operand *source = lower_value(r, destination.value);
    r->destination = outer;
    if (destination.place)
        return;
    Dependence dependence = dependence_of(r, destination.target, destination.value);
    const bool is_shared =
        r->captures && !r->parallel_depth && r->function->region->kind != IR_REGION_SERIAL;
    // Threads have no order, so a statement that may become a launch takes a copy instead.
    dependence.needs_copy |= is_shared && (dependence.forward_axes | dependence.backward_axes);
    if (is_shared && source->view && source->view->is_temporary &&
        !value_is_designator(destination.value))
        dependence = (Dependence){0};
    source = dependence.needs_copy ? copied(r, source) : held(r, source);
    Operand *place = destination.locate(r, &destination, &source);
    assign_directed(r, place, source, dependence.needs_copy ? (Dependence){0} : dependence);
}

static Operand *locate_target(Routine *r, const Destination *destination, Operand **source)
{
    *source = allocate_on_assignment(r, destination->target, destination->value, *source);
    return lower_target(r, destination->target);
}

void lower_assignment(Routine *r, const Stmt *stmt)
{
    if (stmt->info->call) {
        lower_call_statement(r, stmt->info->call, true);
        return;
    }
    const Value *target = stmt->assignment.target->info, *value = stmt->assignment.value->info;
    if (!is_copied_by_bits(target->type)) {
        assign_structures(r, target, value);
        return;
    }
    if (is_listed(r, target, value)) {
        Operand *vector = lower_target(r, target);
        for (int k = 0; k < value->operands.count; k++) {
            Operand *item =
                scalar_operand(value->type, lower_as(r, value->operands.items[k], value->type));
            assign_scalar(r, operand_at(r, vector, (IrExpr *[]){number(k + 1)}), item);
        }
        return;
    }
    if (target->rank) {
        assign_array(r, (Destination){target, value, locate_target, NULL});
        return;
    }
    Operand *source = allocate_on_assignment(r, target, value, lower_value(r, value));
    assign_scalar(r, lower_value(r, target), source);
}
