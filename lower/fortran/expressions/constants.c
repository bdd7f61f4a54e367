// Literals, constant tables and default values.
#include "ir/arithmetic.h"
#include "lower/fortran/data/types.h"

static IrExpr *string_aggregate(const IrType *type, const char *text, int64_t length)
{
    if (length <= 1)
        return ir_integer(type, length == 1 ? text[0] : ' ');
    IrExpr *characters = ir_expr(IR_AGGREGATE, type->fields.items[0].type);
    for (int64_t k = 0; k < length; k++)
        VEC_PUSH(characters->operands, ir_integer(byte_type(), text[k]));
    IrExpr *string = ir_expr(IR_AGGREGATE, type);
    string->operands = IR_LIST(characters);
    return string;
}

// All its elements, as the value of a fixed array.
static IrExpr *constant_aggregate(Routine *r, const Constant *constant)
{
    const IrType *element = lower_type(r, constant->type, r->at);
    IrExpr *array = ir_expr(IR_AGGREGATE, ir_fixed_array_type(element, MAX(constant->count, 1)));
    for (int64_t k = 0; k < constant->count; k++)
        VEC_PUSH(array->operands, lower_constant(r, constant, k));
    return array;
}

// `given` may be NULL.
static IrExpr *field_value(Routine *r, const Symbol *component, const IrType *type,
                           const Constant *given)
{
    if (component->kind == SYMBOL_PROCEDURE || type->kind == IR_POINTER ||
        type->kind == IR_DESCRIPTOR || component->type.polymorphic)
        return zero_of(type);
    if (given && given->rank > 0)
        return constant_aggregate(r, given);
    IrExpr *element = given ? lower_constant(r, given, 0) : default_value(r, component->type);
    if (!element || type->kind != IR_FIXED_ARRAY)
        return element ? element : zero_of(type);
    IrExpr *array = ir_expr(IR_AGGREGATE, type);
    for (int64_t k = 0; k < type->count; k++)
        VEC_PUSH(array->operands, element);
    return array;
}

// Without `components`, the default values.
static IrExpr *structure_constant(Routine *r, Type type, const Constant **components)
{
    IrExpr *structure = ir_expr(IR_AGGREGATE, lower_type(r, type, r->at));
    for (int k = 0; k < type.derived->components.count; k++) {
        const Symbol *component = type.derived->components.items[k];
        const IrType *field = field_type(r, component);
        const Constant *given = components ? components[k] : component->constant;
        if (field)
            VEC_PUSH(structure->operands, field_value(r, component, field, given));
    }
    return structure;
}

IrExpr *default_value(Routine *r, Type type)
{
    if (type.class != TYPE_DERIVED ||
        !type_has(type, HAS_DEFAULT_VALUE | HAS_ALLOCATABLE_COMPONENT))
        return NULL;
    return structure_constant(r, type, NULL);
}

IrExpr *lower_constant(Routine *r, const Constant *constant, int64_t index)
{
    const IrType *type = lower_type(r, constant->type, r->at);
    const Scalar *scalar = &constant->elements[index];
    switch (constant->type.class) {
    case TYPE_REAL:
        return ir_real(type, (double)scalar->real);
    case TYPE_COMPLEX: {
        const IrType *part = ir_scalar_type(IR_REAL, constant->type.kind);
        return complex_of(type, ir_real(part, (double)scalar->real),
                          ir_real(part, (double)scalar->imaginary));
    }
    case TYPE_CHARACTER:
        return string_aggregate(type, scalar->text, constant->type.length);
    case TYPE_DERIVED:
        return structure_constant(r, constant->type, scalar->components);
    default:
        return ir_integer(type, scalar->integer);
    }
}

IrVariable *constant_table(Routine *r, const Constant *constant, const char *name)
{
    IrVariable *table = g_hash_table_lookup(r->lowering->tables, constant);
    if (table)
        return table;
    IrExpr *values = constant_aggregate(r, constant);
    table = ir_array(name, r->at, IR_TABLE, values->type->element, 1);
    table->dimensions[0] = (IrDimension){number(1), number(values->type->count), NULL};
    table->initial = values;
    g_hash_table_insert(r->lowering->tables, (void *)constant, table);
    return table;
}
