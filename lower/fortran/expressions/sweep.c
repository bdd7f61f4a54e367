// Loops over the elements of operands, and applies scalar operations to them.
#include "lower/fortran/expressions/operand.h"

#include "ir/region.h"
#include "lower/fortran/statements/statements.h"

typedef struct {
    const Value *operation;
    OperandList arguments;
    ScalarRule *rule;
} Mapping;

IrExpr *element_at(Routine *r, const Operand *operand, IrExpr *const *position)
{
    if (operand->rank == 0)
        return operand->scalar;
    IrExpr *subscripts[MAX_RANK];
    for (int k = 0; k < operand->rank; k++)
        subscripts[k] = plus(position[k], minus(operand->axes[k].lower, number(1)));
    return operand->element(r, operand, subscripts);
}

Operand *operand_at(Routine *r, const Operand *operand, IrExpr *const *position)
{
    if (operand->rank == 0)
        return copy_operand(operand);
    Operand *element = scalar_operand(operand->type, element_at(r, operand, position));
    element->length = operand->length;
    element->is_stored = operand->is_stored;
    element->present = operand->present;
    return element;
}

OperandList operands_at(Routine *r, OperandList operands, IrExpr *const *position)
{
    OperandList elements = {0};
    VEC_EACH (operand, operands)
        VEC_PUSH(elements, *operand ? operand_at(r, *operand, position) : NULL);
    return elements;
}

IrExpr *enter_count(Routine *r, IrExpr *count, bool is_backward)
{
    IrExpr *one = number(1), *last = plus(count, number(0));
    IrExpr *counter = temporary(r, "k", last->type, NULL);
    enter_do(r, counter->variable, is_backward ? last : one, is_backward ? one : last,
             number(is_backward ? -1 : 1));
    return counter;
}

Sweep begin_directed_sweep(Routine *r, const Operand *shape, unsigned backward_axes)
{
    Sweep sweep = {.outer = r->out};
    for (int k = shape->rank - 1; k >= 0; k--)
        sweep.position[k] = enter_count(r, shape->axes[k].extent, backward_axes >> k & 1);
    return sweep;
}

Sweep begin_sweep(Routine *r, const Operand *shape)
{
    return begin_directed_sweep(r, shape, 0);
}

Sweep begin_elementwise_sweep(Routine *r, const Operand *shape)
{
    static IrClaims elementwise = {.order = IR_ORDER_ELEMENTWISE};
    Sweep sweep = begin_sweep(r, shape);
    if (r->captures)
        claim_sweep(&sweep, shape->rank, &elementwise);
    return sweep;
}

void claim_sweep(const Sweep *sweep, int rank, IrClaims *claims)
{
    const IrStmtList *list = sweep->outer;
    for (int k = 0; k < rank; k++, list = &VEC_LAST(*list)->body)
        VEC_LAST(*list)->claims = claims;
}

bool may_share_sweeps(const Routine *r, bool surely)
{
    if (!r->captures || r->parallel_depth || r->function->region->kind == IR_REGION_SERIAL)
        return false;
    for (const Construct *outer = r->construct; outer; outer = outer->outer)
        if (outer->stmt->kind == STMT_FORALL)
            return false;
    return !surely || r->function->region->is_implicit;
}

IrExpr *offset_in(const Operand *array, IrExpr *const *position)
{
    IrExpr *offset = ir_integer(long_type(), 0);
    for (int k = array->rank - 1; k >= 0; k--)
        offset = plus(times(offset, array->axes[k].extent), minus(position[k], number(1)));
    return offset;
}

IrExpr *shapes_differ(const Operand *left, const Operand *right)
{
    IrExpr *differs = truth(false);
    for (int k = 0; k < left->rank; k++)
        differs =
            either(differs, combine(IR_OP_NOT_EQUAL, extent_of(left, k), extent_of(right, k)));
    return differs;
}

Operand *common_shape(Routine *r, OperandList operands)
{
    const Operand *model = NULL;
    VEC_EACH (operand, operands) {
        if (*operand && (*operand)->rank > 0 && (!model || model->present))
            model = *operand;
    }
    if (!model)
        return scalar_operand(type_make(TYPE_NONE, 0), NULL);
    if (r->lowering->checks_bounds) {
        VEC_EACH (operand, operands) {
            if (*operand && (*operand)->rank > 0 && !(*operand)->present)
                emit_stop_if(r, shapes_differ(model, *operand),
                             "the shapes of the arrays in this statement differ");
        }
    }
    Operand *shape = array_like(model->type, model, NULL, NULL);
    VEC_EACH (operand, operands) {
        for (int k = 0; *operand && !(*operand)->present && k < (*operand)->rank; k++) {
            if (ir_constant((*operand)->axes[k].extent, NULL))
                shape->axes[k].extent = (*operand)->axes[k].extent;
        }
    }
    return shape;
}

static IrExpr *mapped_element(Routine *r, const Operand *array, IrExpr *const *position)
{
    const Mapping *mapping = array->data;
    return mapping->rule(r, mapping->operation, operands_at(r, mapping->arguments, position));
}

Operand *map_elements(Routine *r, const Value *operation, OperandList arguments, ScalarRule *rule)
{
    Type type = operation->type;
    if (type.class == TYPE_CHARACTER && type.length == NOT_CONSTANT)
        refuse(r, operation->at,
               "a character result whose length is not constant is not supported here in device "
               "code");
    Operand *shape = common_shape(r, arguments);
    if (shape->rank == 0)
        return scalar_operand(type, rule(r, operation, arguments));
    Mapping *mapping = NEW(Mapping);
    *mapping = (Mapping){.operation = operation, .rule = rule};
    VEC_EACH (argument, arguments)
        VEC_PUSH(mapping->arguments, *argument ? held(r, *argument) : NULL);
    return array_like(type, shape, mapped_element, mapping);
}
