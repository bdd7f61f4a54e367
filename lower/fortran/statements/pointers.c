// Pointer assignment and its relatives.
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/regions/regions.h"
#include "lower/fortran/statements/statements.h"

static Operand *lower_pointer(Routine *r, const Value *value)
{
    if (value->kind == VALUE_PROCEDURE)
        refuse(r, value->at, "procedure pointers are not supported in device code");
    Operand *pointer = lower_value(r, value);
    if (!pointer->holder)
        refuse(r, value->at,
               "changing the association of '%s', which the host holds, is not supported in device "
               "code; use a pointer that is local to the device code",
               value_last_symbol(value)->name);
    return pointer;
}

void describe(Routine *r, Operand *pointer, IrExpr *first, const IrDimension *axes)
{
    if (pointer->rank == 0) {
        emit_assign(r, pointer->holder, first);
        return;
    }
    IrExprList arguments =
        IR_LIST(ir_address(pointer->holder), number(type_code(pointer->type)), first);
    for (int k = 0; k < pointer->rank; k++) {
        VEC_PUSH(arguments, axes[k].lower);
        VEC_PUSH(arguments, axes[k].extent);
        VEC_PUSH(arguments, axes[k].stride);
    }
    emit_evaluate(r, header_call("point_at", ir_scalar_type(IR_VOID, 0), arguments));
}

static IrExpr *target_address(Routine *r, const Operand *target)
{
    if (target->rank > 0 && !target->base)
        refuse(r, r->at,
               "a pointer to a component that does not divide its structure evenly is not "
               "supported in device code");
    return target->rank > 0 ? target->base : address_of(r, target->scalar);
}

void point_at_operand(Routine *r, Operand *pointer, Operand *target)
{
    target = as_ancestor(r, target, pointer->type);
    describe(r, pointer, target_address(r, target), target->axes);
}

void nullify(Routine *r, Operand *pointer)
{
    emit_assign(r, memory_of(pointer), zero_of(memory_of(pointer)->type));
}

void point_to(Routine *r, Operand *pointer, const Value *target)
{
    if (target->kind == VALUE_INTRINSIC && target->intrinsic == INTRINSIC_NULL)
        nullify(r, pointer);
    else
        point_at_operand(r, pointer, lower_value(r, target));
}

// `p(0:) => t` renumbers the target's axes; `p(1:m, 1:n) => t` folds its sequence.
static void point_with_bounds(Routine *r, Operand *pointer, Operand *target, ArgumentList bounds)
{
    IrExpr *first = target_address(r, target);
    IrDimension axes[MAX_RANK];
    for (int k = 0; k < pointer->rank; k++) {
        const Expr *range = bounds.items[k].value;
        axes[k] = target->axes[range->range.upper ? 0 : k];
        axes[k].lower = lower_index(r, range->range.lower->info, 1);
        if (!range->range.upper)
            continue;
        axes[k].extent =
            trip_count(axes[k].lower, lower_index(r, range->range.upper->info, 1), number(1));
        if (k > 0)
            axes[k].stride = times(axes[k - 1].stride, axes[k - 1].extent);
    }
    describe(r, pointer, first, axes);
}

void lower_pointer_assignment(Routine *r, const Stmt *stmt)
{
    const Expr *left = stmt->assignment.target;
    const Value *target = stmt->assignment.value->info;
    bool is_sure = value_root(target) != value_root(left->info);
    for (const Stmt *outer = stmt->parent; r->captures && outer && outer != r->captures->stmt;
         outer = outer->parent)
        is_sure &= outer->kind == STMT_DO || outer->kind == STMT_ACC || outer->kind == STMT_BLOCK;
    own_repointed(r, left->info, !is_sure);
    Operand *pointer = lower_pointer(r, left->info);
    if (left->kind == EXPR_APPLY && pointer->rank > 0)
        point_with_bounds(r, pointer, lower_value(r, target), left->apply.arguments);
    else
        point_to(r, pointer, target);
}

void lower_nullify(Routine *r, const Stmt *stmt)
{
    VEC_EACH (object, stmt->allocation.objects)
        nullify(r, lower_pointer(r, (*object)->info));
}

IrExpr *c_address(Routine *r, const Value *pointer)
{
    IrExpr *address = lower_scalar(r, pointer);
    while (address->type->kind == IR_STRUCT) {
        const IrField *field = &address->type->fields.items[0];
        address = ir_member(address, field->name, field->type);
    }
    return address;
}

void lower_c_f_pointer(Routine *r, const Value *call)
{
    Operand *pointer = lower_pointer(r, value_argument(call, "fptr"));
    Operand *shape = lower_optional(r, value_argument(call, "shape"));
    if (pointer->rank > 0 && !shape)
        refuse(r, call->at, "c_f_pointer needs a shape for an array pointer");
    IrDimension axes[MAX_RANK];
    for (int k = 0; k < pointer->rank; k++) {
        IrExpr *extent = hold(r, element_at(r, shape, (IrExpr *[]){number(k + 1)}));
        axes[k] = (IrDimension){number(1), ir_cast(long_type(), extent),
                                k ? times(axes[k - 1].stride, axes[k - 1].extent) : number(1)};
    }
    const IrType *type = ir_pointer_type(lower_type(r, pointer->type, call->at));
    describe(r, pointer, ir_cast(type, c_address(r, value_argument(call, "cptr"))), axes);
}
