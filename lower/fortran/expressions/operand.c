// Operands over memory: views, packed storage, descriptors and temporaries.
#include "lower/fortran/expressions/operand.h"

#include "lower/fortran/statements/statements.h"

Operand *scalar_operand(Type type, IrExpr *value)
{
    Operand *operand = arena_alloc_passing(sizeof(Operand));
    operand->type = type;
    operand->scalar = value;
    if (type.class == TYPE_CHARACTER && type.length != NOT_CONSTANT)
        operand->length = number(type.length);
    return operand;
}

Operand *place_operand(Type type, IrExpr *lvalue)
{
    Operand *place = scalar_operand(type, lvalue);
    place->is_stored = true;
    return place;
}

Operand *array_operand(Type type, int rank, ElementRecipe *element, const void *data)
{
    Operand *array = scalar_operand(type, NULL);
    array->rank = rank;
    array->element = element;
    array->data = data;
    array->axes = arena_alloc_passing(sizeof(IrDimension) * (size_t)rank);
    for (int k = 0; k < rank; k++)
        array->axes[k].lower = number(1);
    return array;
}

Operand *array_like(Type type, const Operand *shape, ElementRecipe *element, const void *data)
{
    Operand *array = array_operand(type, shape->rank, element, data);
    for (int k = 0; k < shape->rank; k++)
        array->axes[k].extent = shape->axes[k].extent;
    return array;
}

Operand *copy_operand(const Operand *operand)
{
    Operand *copy = arena_alloc_passing(sizeof(Operand));
    *copy = *operand;
    return copy;
}

// `data` is the view or descriptor.
static IrExpr *indexed_element(Routine *r, const Operand *array, IrExpr *const *subscripts)
{
    (void)r;
    return ir_element((IrExpr *)array->data,
                      (IrExprList){(IrExpr **)subscripts, array->rank, array->rank});
}

Operand *view_operand(Type type, IrVariable *view)
{
    Operand *array = array_operand(type, view->rank, indexed_element, ir_use(view));
    array->is_stored = array->is_sequence = true;
    array->base = ir_base(view);
    array->view = view;
    for (int k = 0; k < view->rank; k++) {
        const IrDimension *declared = &view->dimensions[k];
        array->axes[k] = (IrDimension){ir_bound(IR_LOWER, view, k),
                                       declared->extent ? ir_bound(IR_EXTENT, view, k) : NULL,
                                       ir_bound(IR_STRIDE, view, k)};
        array->is_sequence &= k == 0 || !declared->stride;
    }
    array->is_contiguous = array->is_sequence && !view->dimensions[0].stride;
    bool is_scratch = view->storage == IR_LOCAL && !view->base;
    if (array->is_contiguous && !is_scratch)
        array->axes[0].stride = number(1);
    return array;
}

static IrExpr *packed_element(Routine *r, const Operand *array, IrExpr *const *subscripts)
{
    (void)r;
    IrExpr *offset = number(0);
    for (int k = 0; k < array->rank; k++)
        offset =
            plus(offset, times(minus(subscripts[k], array->axes[k].lower), array->axes[k].stride));
    return ir_subscript((IrExpr *)array->data, offset);
}

Operand *packed_operand(Type type, IrExpr *storage, int rank, const IrDimension *bounds)
{
    Operand *array = array_operand(type, rank, packed_element, storage);
    array->is_stored = array->is_sequence = array->is_contiguous = true;
    array->base =
        storage->type->kind == IR_POINTER ? storage : ir_address(ir_subscript(storage, number(0)));
    for (int k = 0; k < rank; k++) {
        IrExpr *stride = k ? times(array->axes[k - 1].stride, bounds[k - 1].extent) : number(1);
        array->axes[k] = (IrDimension){bounds[k].lower, bounds[k].extent, stride};
    }
    return array;
}

static IrExpr *target_element(Routine *r, const Operand *array, IrExpr *const *subscripts)
{
    (void)r;
    IrExprList arguments = IR_LIST(array->holder);
    for (int k = 0; k < array->rank; k++)
        VEC_PUSH(arguments, subscripts[k]);
    return ir_dereference(ir_library_call("cufc::target_element", array->base->type, arguments));
}

static IrExpr *described(const char *function, IrExpr *descriptor, int axis)
{
    return ir_library_call(function, long_type(), IR_LIST(descriptor, number(axis)));
}

Operand *holder_operand(const Symbol *symbol, IrExpr *holder)
{
    if (symbol->rank == 0) {
        Operand *target = place_operand(symbol->type, ir_dereference(holder));
        target->holder = holder;
        return target;
    }
    bool is_contiguous =
        symbol_has(symbol, ATTR_ALLOCATABLE) || symbol_has(symbol, ATTR_CONTIGUOUS);
    // Only the host makes pointers whose strides are not counted in elements.
    bool has_span = !is_contiguous && (symbol->kind == SYMBOL_COMPONENT || symbol->is_dummy);
    Operand *array = array_operand(symbol->type, symbol->rank,
                                   has_span ? target_element : indexed_element, holder);
    array->is_stored = true;
    array->holder = holder;
    array->name = has_span ? symbol->name : NULL;
    array->base = ir_member(holder, "data", ir_pointer_type(holder->type->element));
    array->is_contiguous = is_contiguous && symbol->kind == SYMBOL_COMPONENT;
    array->is_sequence = is_contiguous || symbol->rank == 1;
    for (int k = 0; k < symbol->rank; k++)
        array->axes[k] = (IrDimension){
            described("cufc::lower_of", holder, k), described("cufc::extent_of", holder, k),
            described(has_span ? "cufc::target_stride_of" : "cufc::stride_of", holder, k)};
    if (array->is_contiguous)
        array->axes[0].stride = number(1);
    return array;
}

IrExpr *memory_of(const Operand *object)
{
    return object->rank > 0 ? object->base : object->holder;
}

IrExpr *has_memory(const Operand *object)
{
    return is_not_null(memory_of(object));
}

Operand *temporary_like(Routine *r, Type type, const Operand *shape)
{
    if (type.class == TYPE_CHARACTER && type.length == NOT_CONSTANT)
        refuse(r, r->at,
               "a copy of character data whose length is not constant is not supported in device "
               "code");
    const IrType *element = lower_type(r, type, r->at);
    if (shape->rank == 0)
        return place_operand(type, temporary(r, "value", element, NULL));
    IrVariable *scratch = ir_array("temporary", r->at, IR_LOCAL, element, shape->rank);
    scratch->is_temporary = true;
    for (int k = 0; k < shape->rank; k++)
        scratch->dimensions[k] = (IrDimension){shape->axes[k].lower, shape->axes[k].extent, NULL};
    ir_append_declare(r->out, scratch);
    return view_operand(type, scratch);
}

Operand *temporary_vector(Routine *r, Type type, IrExpr *count)
{
    Operand *shape = array_operand(type, 1, NULL, NULL);
    shape->axes[0].extent = count;
    return temporary_like(r, type, shape);
}

Operand *copied(Routine *r, Operand *operand)
{
    Operand *copy = temporary_like(r, operand->type, operand);
    assign_elements(r, copy, operand);
    return copy;
}

Operand *in_memory(Routine *r, Operand *operand)
{
    bool has_address = operand->rank > 0 ? operand->base != NULL : is_lvalue(operand->scalar);
    return has_address ? operand : copied(r, operand);
}

Operand *held(Routine *r, Operand *operand)
{
    bool is_unsized = operand->length && operand->type.length == NOT_CONSTANT;
    if (operand->rank > 0 || operand->present || is_unsized)
        return operand;
    return scalar_operand(operand->type, hold(r, operand->scalar));
}

IrExpr *raw_address(Routine *r, Operand *operand)
{
    operand = in_memory(r, operand);
    if (operand->view)
        operand->view->needs_adjacent = true;
    return operand->rank > 0 ? operand->base : ir_address(operand->scalar);
}

IrExpr *extent_of(const Operand *array, int axis)
{
    return at_least_zero(array->axes[axis].extent);
}

IrExpr *upper_of(const Operand *array, int axis)
{
    return plus(minus(array->axes[axis].lower, number(1)), array->axes[axis].extent);
}

IrExpr *size_of(const Operand *operand)
{
    IrExpr *size = number(1);
    for (int k = 0; k < operand->rank; k++)
        size = times(size, extent_of(operand, k));
    return size;
}

// Written with min and max alone, so that a launcher can evaluate it.
IrExpr *gaps_of(const Operand *array, bool is_adjacent)
{
    IrExpr *gaps = number(0), *expected = is_adjacent ? number(1) : array->axes[0].stride;
    for (int k = 0; k < array->rank && array->axes[k].extent; k++) {
        IrExpr *stride = array->axes[k].stride;
        IrExpr *distance = combine(IR_OP_MAX, minus(stride, expected), minus(expected, stride));
        IrExpr *steps = at_least_zero(minus(array->axes[k].extent, number(1)));
        gaps = plus(gaps, is_literal(distance, 0) ? distance : combine(IR_OP_MIN, distance, steps));
        expected = times(expected, array->axes[k].extent);
    }
    return gaps;
}

IrExpr *zero_if_absent(const Operand *operand, IrExpr *value)
{
    return operand->present ? choose(operand->present, value, zero_of(value->type)) : value;
}
