// Argument association: splits each actual into the parts that its dummy travels as. Sections are
// packed only where no step or strides can describe them.
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/procedures.h"
#include "lower/fortran/statements/statements.h"
#include "lower/fortran/usage.h"

// A copy of this many elements costs less than finding out at launch that it is not needed.
enum { SMALL_ARRAY = 64 };

typedef struct {
    Call *call;
    const Symbol *dummy;
    const Value *value;
    Operand *actual;
    const IrType *type; // of the dummy's elements, or the actual's if any will do
} Association;

// `room` is the extent of the copy's last axis, which is zero when it is not needed.
static Operand *packed_copy(Routine *r, const Association *a, IrExpr *condition, IrExpr *room)
{
    Operand *shape = array_like(a->actual->type, a->actual, NULL, NULL);
    shape->axes[shape->rank - 1].extent = room;
    Operand *copy = temporary_like(r, a->actual->type, shape);
    condition = both(a->actual->present ? a->actual->present : truth(true), condition);
    IrStmtList *outer = enter_if(r, condition);
    assign_elements(r, copy, a->actual);
    r->out = outer;
    const Symbol *procedure = a->call->procedure;
    if (value_is_variable(a->value) && !value_has_vector_subscript(a->value) &&
        may_define(r->lowering, procedure, a->dummy))
        VEC_PUSH(a->call->copies, (CopyBack){condition, a->actual, copy});
    return copy;
}

static Operand *with_base(Routine *r, const Association *a)
{
    const Operand *actual = a->actual;
    return actual->base ? a->actual
                        : packed_copy(r, a, truth(true), actual->axes[actual->rank - 1].extent);
}

static IrExpr *typed_address(const Association *a, IrExpr *address)
{
    bool is_same = ir_same_type(address->type->element, a->type);
    return is_same ? address : ir_cast(ir_pointer_type(a->type), address);
}

static IrExpr *scalar_address(Routine *r, const Association *a)
{
    Operand *actual = a->actual;
    if (!actual->is_stored && !actual->present)
        return ir_address(temporary(r, "argument", actual->scalar->type, actual->scalar));
    IrExpr *address = ir_address(actual->scalar);
    return actual->scalar->kind == IR_DEREFERENCE ? address : zero_if_absent(actual, address);
}

// An element as the start of a sequence.
static IrExprList element_sequence(Routine *r, const Association *a, bool is_adjacent)
{
    Operand *actual = a->actual;
    IrExpr *step = actual->step ? actual->step : number(1);
    if (is_adjacent && actual->view)
        actual->view->needs_adjacent = true;
    if (is_adjacent && !actual->is_contiguous)
        emit_stop_if(r, combine(IR_OP_NOT_EQUAL, step, number(1)),
                     text_format("the elements passed to '%s' are not adjacent", a->dummy->name));
    return IR_LIST(scalar_address(r, a), step);
}

// The first element and the step.
static IrExprList sequence_parts(Routine *r, const Association *a, bool is_adjacent)
{
    if (a->actual->rank == 0)
        return element_sequence(r, a, is_adjacent);
    Operand *array = with_base(r, a);
    if (is_adjacent)
        raw_address(r, array);
    if (is_adjacent ? array->is_contiguous : array->is_sequence)
        return IR_LIST(array->base, array->axes[0].stride);
    // Whether a strided actual happens to be a sequence is known only at run time.
    Operand *actual = a->actual;
    IrExpr *gaps = gaps_of(actual, is_adjacent), *room = actual->axes[actual->rank - 1].extent;
    int64_t size = 0;
    if (is_literal(gaps, 0))
        return IR_LIST(actual->base, actual->axes[0].stride);
    gaps = hold(r, combine(IR_OP_MIN, gaps, number(1)));
    if (!ir_constant(size_of(actual), &size) || size > SMALL_ARRAY)
        room = times(room, gaps);
    IrExpr *is_scattered = combine(IR_OP_GREATER, gaps, number(0));
    Operand *copy = packed_copy(r, a, is_scattered, room);
    copy->view->needs_adjacent = is_adjacent;
    return IR_LIST(choose(is_scattered, copy->base, actual->base),
                   choose(is_scattered, copy->axes[0].stride, actual->axes[0].stride));
}

static IrExprList pass_sequence(Routine *r, const Association *a)
{
    const bool *needs = a->call->instance ? a->call->instance->needs_adjacent : NULL;
    bool is_adjacent = !needs || (!a->dummy->is_result && needs[a->dummy->index]) ||
                       !ir_same_type(lower_type(r, a->actual->type, r->at), a->type);
    IrExprList parts = sequence_parts(r, a, is_adjacent);
    return IR_LIST(typed_address(a, parts.items[0]), is_adjacent ? number(1) : parts.items[1]);
}

static IrExprList pass_section(Routine *r, const Association *a)
{
    Operand *array = with_base(r, a);
    IrExprList parts = IR_LIST(typed_address(a, array->base));
    for (int k = 0; k < array->rank; k++) {
        VEC_PUSH(parts, extent_of(array, k));
        VEC_PUSH(parts, array->axes[k].stride);
    }
    if (array->holder && array->present) {
        VEC_EACH (part, parts)
            *part = zero_if_absent(array, *part);
    }
    return parts;
}

static IrExpr *pass_holder(Routine *r, const Association *a)
{
    if (a->actual && a->actual->holder)
        return ir_address(a->actual->holder);
    const Symbol *procedure = a->call->procedure;
    if (a->actual && a->dummy->intent != INTENT_IN && procedure->definition &&
        r->lowering != r->lowering->drafts && may_repoint(r->lowering, procedure, a->dummy))
        refuse(r, a->value->at,
               "passing data that the host holds to a procedure that may change its association "
               "or allocation is not supported in device code");
    const IrType *type = holder_type(a->type, a->dummy->rank);
    Operand *pointer = holder_operand(a->dummy, temporary(r, "pointer", type, zero_of(type)));
    IrStmtList *outer =
        enter_if(r, a->actual && a->actual->allocated ? a->actual->allocated : truth(true));
    if (a->actual)
        point_at_operand(r, pointer, a->actual);
    r->out = outer;
    return ir_address(pointer->holder);
}

static IrExprList absent_parts(const Association *a, Convention convention)
{
    const IrType *type = convention == AS_HOLDER   ? holder_type(a->type, a->dummy->rank)
                         : convention == AS_STRING ? byte_type()
                                                   : a->type;
    IrExprList parts = IR_LIST(zero_of(ir_pointer_type(type)));
    int count = convention == AS_SECTION ? 2 * a->dummy->rank
                                         : convention == AS_STRING || convention == AS_SEQUENCE;
    for (int k = 0; k < count; k++)
        VEC_PUSH(parts, number(0));
    return parts;
}

static IrExprList split_actual(Routine *r, const Association *a, Convention convention)
{
    Operand *actual = a->actual;
    if (convention == AS_HOLDER && a->value)
        return IR_LIST(pass_holder(r, a));
    if (!actual)
        return absent_parts(a, convention);
    switch (convention) {
    case BY_VALUE:
        return IR_LIST(a->dummy->ignored & (IGNORE_TYPE | IGNORE_KIND)
                           ? actual->scalar
                           : convert(r, actual->scalar, actual->type, a->dummy->type));
    case BY_REFERENCE:
        return IR_LIST(ir_dereference(typed_address(a, scalar_address(r, a))));
    case AS_STRING:
        return IR_LIST(zero_if_absent(actual, string_address(r, actual)), actual->length);
    case AS_SEQUENCE:
        return pass_sequence(r, a);
    case AS_SECTION:
        return pass_section(r, a);
    default:
        return IR_LIST(typed_address(a, a->dummy->rank == 0 && actual->rank == 0
                                            ? scalar_address(r, a)
                                            : sequence_parts(r, a, true).items[0]));
    }
}

IrExprList pass_argument(Routine *r, Call *call, const Symbol *dummy, const Value *value,
                         Operand *actual)
{
    Convention convention = convention_of(r, call->procedure, dummy);
    if (convention == AS_PROCEDURE)
        return (IrExprList){0};
    bool is_generic = is_library_procedure(call->procedure) && actual &&
                      (dummy->ignored || dummy->type.class == TYPE_ANY);
    Association a = {call, dummy, value, actual ? as_ancestor(r, actual, dummy->type) : NULL, NULL};
    a.type = is_generic                      ? lower_type(r, actual->type, r->at)
             : dummy->type.class == TYPE_ANY ? byte_type()
                                             : lower_type(r, dummy->type, dummy->at);
    bool takes_any = convention == AS_SEQUENCE || convention == BY_ADDRESS;
    if (a.actual && !takes_any && a.actual->rank != a.dummy->rank)
        refuse(r, a.value->at, "dummy argument '%s' has rank %d, but its actual has rank %d",
               a.dummy->name, a.dummy->rank, a.actual->rank);
    IrExprList parts = split_actual(r, &a, convention);
    for (int k = 1; k < parts.count; k++)
        parts.items[k] = ir_cast(part_type(call->procedure), parts.items[k]);
    return parts;
}
