// The inquiry intrinsics whose answers are known only at run time.
#include "lower/fortran/data/allocation.h"
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/statements/statements.h"

typedef IrExpr *AxisInquiry(const Operand *array, int axis);

static IrExpr *is_empty(const Operand *array, int axis)
{
    IrExpr *extent = array->axes[axis].extent;
    return extent ? combine(IR_OP_LESS_EQUAL, extent, number(0)) : truth(false);
}

static IrExpr *lower_bound(const Operand *array, int axis)
{
    IrExpr *lower = array->axes[axis].lower;
    return is_literal(lower, 1) ? lower : choose(is_empty(array, axis), number(1), lower);
}

static IrExpr *upper_bound(const Operand *array, int axis)
{
    if (is_literal(array->axes[axis].lower, 1))
        return extent_of(array, axis);
    return choose(is_empty(array, axis), number(0), upper_of(array, axis));
}

static IrExpr *along(const Operand *array, IrExpr *dim, AxisInquiry *inquire)
{
    int last = array->rank - 1;
    if (!array->axes[last].extent && inquire != lower_bound && last > 0)
        last--;
    IrExpr *answer = inquire(array, last);
    for (int k = last - 1; k >= 0; k--)
        answer = choose(combine(IR_OP_EQUAL, dim, number(k + 1)), inquire(array, k), answer);
    return answer;
}

IrExpr *extent_along(const Operand *array, IrExpr *dim)
{
    return along(array, dim, extent_of);
}

static Operand *measured_array(Routine *r, const Value *call, IrExpr *dim)
{
    const Value *value = call->operands.items[0];
    Operand *array = lower_value(r, value);
    int last = array->rank - 1;
    if (last >= 0 && !array->axes[last].extent && call->intrinsic != INTRINSIC_LBOUND &&
        (!dim || last == 0 || is_literal(dim, array->rank)))
        refuse(r, call->at, "an assumed-size array has no size in its last dimension");
    return value_is_whole_array(value) ? array : array_like(array->type, array, NULL, NULL);
}

static Operand *bounds_inquiry(Routine *r, const Value *call, AxisInquiry *inquire)
{
    const Value *given = call->intrinsic == INTRINSIC_SHAPE ? NULL : value_argument(call, "dim");
    // An optional dummy that is absent leaves `size` without a `dim`.
    Operand *optional =
        given && call->intrinsic == INTRINSIC_SIZE && value_has(given, ATTR_OPTIONAL)
            ? lower_value(r, given)
            : NULL;
    IrExpr *present = optional ? optional->present : NULL;
    IrExpr *dim = present ? optional->scalar : given ? hold(r, lower_index(r, given, 1)) : NULL;
    Operand *array = measured_array(r, call, dim);
    const IrType *type = lower_type(r, call->type, call->at);
    if (present && array->axes[array->rank - 1].extent)
        return scalar_operand(
            call->type, ir_cast(type, choose(present, along(array, dim, inquire), size_of(array))));
    if (dim)
        return scalar_operand(call->type, ir_cast(type, along(array, dim, inquire)));
    IrExprList answers = {0};
    IrExpr *product = ir_integer(type, 1);
    for (int k = 0; k < array->rank; k++) {
        VEC_PUSH(answers, ir_cast(type, inquire(array, k)));
        product = ir_binary(IR_OP_MULTIPLY, product, VEC_LAST(answers));
    }
    return call->intrinsic == INTRINSIC_SIZE ? scalar_operand(call->type, product)
                                             : vector_of(r, call->type, answers);
}

static IrExpr *first_address(const Operand *operand)
{
    return operand->rank > 0 ? operand->base : ir_address(operand->scalar);
}

static IrExpr *same_address(IrExpr *left, IrExpr *right)
{
    return ir_binary(IR_OP_EQUAL, ir_cast(long_type(), left), ir_cast(long_type(), right));
}

static IrExpr *is_associated(Routine *r, const Value *call)
{
    Operand *pointer = lower_value(r, call->operands.items[0]);
    Operand *target = lower_optional(r, call->operands.items[1]);
    IrExpr *answer = is_not_null(first_address(pointer));
    if (!target)
        return answer;
    if (target->rank > 0 && !target->base)
        return truth(false);
    answer = both(answer, same_address(first_address(pointer), first_address(target)));
    for (int k = 0; k < pointer->rank; k++) {
        const IrDimension *own = &pointer->axes[k], *other = &target->axes[k];
        answer = both(answer, combine(IR_OP_EQUAL, own->extent, other->extent));
        answer = both(answer, negation(is_empty(pointer, k)));
        answer = both(answer, either(combine(IR_OP_EQUAL, own->stride, other->stride),
                                     combine(IR_OP_EQUAL, own->extent, number(1))));
    }
    return answer;
}

static IrExpr *is_contiguous(Routine *r, Operand *array)
{
    if (!array->base || array->is_contiguous)
        return truth(array->is_contiguous);
    raw_address(r, array);
    return combine(IR_OP_EQUAL, gaps_of(array, true), number(0));
}

static IrExpr *element_bytes(Routine *r, const Operand *operand)
{
    return operand->length ? operand->length : number(lower_type(r, operand->type, r->at)->bytes);
}

// The address as an integer, or inside the structures that c_ptr and c_devptr wrap it in.
static IrExpr *wrapped_address(const IrType *type, IrExpr *address)
{
    if (type->kind != IR_STRUCT)
        return ir_cast(type, address);
    IrExpr *wrapper = ir_expr(IR_AGGREGATE, type);
    wrapper->operands = IR_LIST(wrapped_address(type->fields.items[0].type, address));
    return wrapper;
}

static IrExpr *c_associated(Routine *r, const Value *call)
{
    IrExpr *address = once(r, c_address(r, call->operands.items[0]));
    const Value *other = call->operands.items[1];
    return both(is_not_null(address),
                other ? same_address(address, c_address(r, other)) : truth(true));
}

static IrExpr *is_present(Routine *r, const Value *value)
{
    if (value->kind == VALUE_PROCEDURE)
        return truth(g_hash_table_lookup(r->variants, value->symbol) != NULL);
    IrExpr *present = lower_value(r, value)->present;
    return present ? present : truth(true);
}

static IrExpr *scalar_inquiry(Routine *r, const Value *call)
{
    const Value *subject = call->operands.count > 0 ? call->operands.items[0] : NULL;
    if (!subject)
        return NULL;
    switch (call->intrinsic) {
    case INTRINSIC_PRESENT:
        return is_present(r, subject);
    case INTRINSIC_ALLOCATED: {
        IrExpr *flag = allocation_flag(r, subject);
        return flag ? flag : is_not_null(first_address(lower_value(r, subject)));
    }
    case INTRINSIC_ASSOCIATED:
        return is_associated(r, call);
    case INTRINSIC_C_ASSOCIATED:
        return c_associated(r, call);
    case INTRINSIC_IS_CONTIGUOUS:
        return is_contiguous(r, lower_value(r, subject));
    case INTRINSIC_LEN:
        return lower_value(r, subject)->length;
    case INTRINSIC_STORAGE_SIZE:
        return times(element_bytes(r, lower_value(r, subject)), number(8));
    case INTRINSIC_SIZEOF:
    case INTRINSIC_C_SIZEOF: {
        Operand *object = lower_value(r, subject);
        IrExpr *bytes = element_bytes(r, object);
        object = measured_array(r, call, NULL);
        return times(ir_cast(long_type(), size_of(object)), bytes);
    }
    case INTRINSIC_LOC:
    case INTRINSIC_C_LOC:
        return wrapped_address(lower_type(r, call->type, call->at),
                               raw_address(r, lower_value(r, subject)));
    default:
        return NULL;
    }
}

Operand *lower_inquiry(Routine *r, const Value *call)
{
    switch (call->intrinsic) {
    case INTRINSIC_SIZE:
    case INTRINSIC_SHAPE:
        return bounds_inquiry(r, call, extent_of);
    case INTRINSIC_LBOUND:
        return bounds_inquiry(r, call, lower_bound);
    case INTRINSIC_UBOUND:
        return bounds_inquiry(r, call, upper_bound);
    default:
        break;
    }
    IrExpr *answer = scalar_inquiry(r, call);
    if (answer && call->type.class == TYPE_INTEGER)
        answer = ir_cast(lower_type(r, call->type, call->at), answer);
    return answer ? scalar_operand(call->type, answer) : NULL;
}
