// Allocatables and pointers whose memory comes from the device's heap.
#include "lower/fortran/data/allocation.h"
#include "lower/fortran/data/variables.h"
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/statements/statements.h"

// The host would free what a kernel's own dummies and module data hold, and cannot free the heap's.
bool uses_heap(Routine *r, const Value *object)
{
    const Symbol *root = value_root(object);
    bool is_pointer = value_has(object, ATTR_POINTER);
    if (object->type.polymorphic || root->selector || (!is_pointer && object->kind != VALUE_SYMBOL))
        return false;
    if (root->is_dummy)
        return root->scope->procedure->runs != RUNS_AS_KERNEL;
    return is_pointer ? object->space == SPACE_THREAD
                      : allocation_plan(r->lowering, root).is_on_heap;
}

void free_at_exit(Routine *r, const Operand *variable)
{
    static const IrType owner = {
        .kind = IR_NAMED, .bytes = 8, .alignment = 8, .name = "cufc::heap_owner"};
    temporary(r, "owner", &owner,
              ir_library_call("cufc_heap_owner", &owner, IR_LIST(ir_address(memory_of(variable)))));
}

void heap_allocate(Routine *r, const Value *object, const IrDimension *bounds, IrExpr *status)
{
    const char *name = value_last_symbol(object)->name;
    if (is_first_report(r, object->at, "heap"))
        info_at(object->at, "'%s' is allocated on the device's heap", name);
    Operand *target = lower_frozen(r, object);
    IrExpr *count = ir_integer(long_type(), 1);
    IrDimension axes[MAX_RANK];
    for (int k = 0; k < target->rank; k++) {
        axes[k] = (IrDimension){bounds[k].lower, hold(r, at_least_zero(bounds[k].extent)), count};
        count = times(count, axes[k].extent);
    }
    const IrType *type = memory_of(target)->type;
    IrExpr *bytes = ir_cast(long_type(), times(count, number(type->element->bytes)));
    IrExprList arguments = IR_LIST(bytes, truth(value_has(object, ATTR_POINTER)));
    if (!status) { // it then stops the program itself
        VEC_PUSH(arguments, text_literal(text_format("%s:%d", r->at.file, r->at.line)));
        VEC_PUSH(arguments, text_literal(name));
    }
    IrExpr *memory =
        temporary(r, "memory", type,
                  ir_library_call("cufc_heap_allocate", ir_pointer_type(byte_type()), arguments));
    if (status)
        emit_assign(r, status, either(status, negation(is_not_null(memory))));
    describe(r, target, memory, axes);
    IrStmtList *outer = r->out;
    if (default_value(r, target->type))
        enter_if(r, is_not_null(memory));
    give_default_value(r, target);
    r->out = outer;
}

void heap_free(Routine *r, Operand *object)
{
    emit_evaluate(r, ir_library_call("cufc_heap_free", ir_scalar_type(IR_VOID, 0),
                                     IR_LIST(memory_of(object))));
    nullify(r, object);
}

void lower_move_alloc(Routine *r, const Value *call)
{
    const Value *from = value_argument(call, "from"), *to = value_argument(call, "to");
    if (!value_has(from, ATTR_ALLOCATABLE) || !value_has(to, ATTR_ALLOCATABLE) ||
        !type_equal(from->type, to->type) || from->rank != to->rank)
        refuse(r, call->at, "'move_alloc' needs two allocatables of one type and rank");
    if (!uses_heap(r, from) || !uses_heap(r, to))
        refuse(r, call->at,
               "'move_alloc' is supported in device code only between local variables");
    Operand *source = lower_value(r, from), *target = lower_value(r, to);
    heap_free(r, target);
    emit_assign(r, target->holder, source->holder);
    nullify(r, source);
    if (value_argument(call, "stat"))
        emit_assign(r, lower_scalar(r, value_argument(call, "stat")), number(0));
}
