// Maps Fortran's types to the IR's, and converts values between them.
#include "lower/fortran/data/types.h"

#include "ir/arithmetic.h"

typedef VEC(DerivedType *) DerivedTypeList;

enum { WORD_BYTES = 8 };

static const IrType *string_type(Lowering *lowering, int64_t length)
{
    if (length <= 1)
        return byte_type();
    const char *name = intern(text_format("character_%" G_GINT64_FORMAT, length));
    IrType *type = g_hash_table_lookup(lowering->strings, name);
    if (!type) {
        type = ir_struct_type(name);
        VEC_PUSH(type->fields,
                 (IrField){.name = "text", .type = ir_fixed_array_type(byte_type(), length)});
        ir_finish_struct(type);
        g_hash_table_insert(lowering->strings, (void *)name, type);
    }
    return type;
}

// NULL for a kind that the GPU lacks.
static const IrType *intrinsic_type(Lowering *lowering, Type type)
{
    switch (type.class) {
    case TYPE_INTEGER:
    case TYPE_LOGICAL:
        return type.kind > 0 && type.kind <= WORD_BYTES ? ir_scalar_type(IR_INT, type.kind) : NULL;
    case TYPE_REAL:
    case TYPE_COMPLEX:
        if (type.kind != 4 && type.kind != 8)
            return NULL;
        return type.class == TYPE_REAL ? ir_scalar_type(IR_REAL, type.kind)
                                       : ir_scalar_type(IR_COMPLEX, 2 * type.kind);
    case TYPE_CHARACTER:
        return type.kind == 1 ? string_type(lowering, type.length) : NULL;
    default:
        return NULL;
    }
}

const IrType *holder_type(const IrType *element, int rank)
{
    return rank > 0 ? ir_descriptor_type(element, rank) : ir_pointer_type(element);
}

static bool has_deferred_length(const Symbol *component)
{
    return component->type.class == TYPE_CHARACTER && component->type.length == NOT_CONSTANT;
}

// Device code cannot name such a component, but must leave room for it.
static bool is_opaque(Lowering *lowering, const Symbol *component)
{
    Type type = component->type;
    if (component->kind == SYMBOL_PROCEDURE || type.polymorphic || has_deferred_length(component))
        return true;
    return type.class == TYPE_DERIVED ? type.derived->is_partial : !intrinsic_type(lowering, type);
}

static IrField opaque_field(const Symbol *component)
{
    Type type = component->type;
    int64_t bytes = WORD_BYTES, alignment = WORD_BYTES;
    if (component->kind != SYMBOL_PROCEDURE && symbol_is_indirect(component)) {
        // A polymorphic one adds its virtual table and, if unlimited, a length.
        int words = type.polymorphic ? 1 + (type.class == TYPE_ANY) : 0;
        bytes = holder_type(byte_type(), component->rank)->bytes + (int64_t)words * WORD_BYTES;
    } else if (component->kind != SYMBOL_PROCEDURE) {
        bytes = MAX(type_bytes(type), 1) * symbol_size(component);
        alignment = type_alignment(type);
    }
    return (IrField){component->name, ir_fixed_array_type(byte_type(), bytes),
                     .alignment = alignment};
}

// A structure without fields yet. `unfinished` collects those that still need them.
static IrType *declared_struct(Lowering *lowering, DerivedType *derived,
                               DerivedTypeList *unfinished)
{
    IrType *type = g_hash_table_lookup(lowering->structs, derived->canonical);
    if (!type) {
        type = ir_struct_type(derived->name);
        g_hash_table_insert(lowering->structs, derived->canonical, type);
        VEC_PUSH(*unfinished, derived);
    }
    return type;
}

static IrType *finished_struct(Lowering *lowering, DerivedType *derived,
                               DerivedTypeList *unfinished);

// A pointer may lead back to a type that holds this one, so its target is finished later.
static IrField field_for(Lowering *lowering, const Symbol *component, DerivedTypeList *unfinished)
{
    if (is_opaque(lowering, component))
        return opaque_field(component);
    DerivedType *derived = component->type.derived;
    const IrType *type =
        component->type.class != TYPE_DERIVED ? intrinsic_type(lowering, component->type)
        : symbol_is_indirect(component)       ? declared_struct(lowering, derived, unfinished)
                                              : finished_struct(lowering, derived, unfinished);
    if (symbol_is_indirect(component))
        type = holder_type(type, component->rank);
    else if (component->rank > 0)
        type = ir_fixed_array_type(type, symbol_size(component));
    return (IrField){component->name, type, .owns_target = symbol_has(component, ATTR_ALLOCATABLE)};
}

static IrType *finished_struct(Lowering *lowering, DerivedType *derived,
                               DerivedTypeList *unfinished)
{
    IrType *type = declared_struct(lowering, derived, unfinished);
    if (type->fields.count > 0)
        return type;
    VEC_EACH (component, derived->components) {
        IrField field = field_for(lowering, *component, unfinished);
        if (field.type->bytes > 0) // nothing in C++ has size zero
            VEC_PUSH(type->fields, field);
    }
    VEC_EACH (component, derived->components) {
        if ((*component)->kind != SYMBOL_PROCEDURE && has_deferred_length(*component))
            VEC_PUSH(type->fields,
                     (IrField){.name = text_format("length_of_%s", (*component)->name),
                               .type = long_type()});
    }
    ir_finish_struct(type);
    return type;
}

static const IrType *struct_type(Routine *r, DerivedType *derived, Location at)
{
    if (derived->is_partial)
        refuse(r, at,
               "type '%s' is not supported in device code: it has type parameters, or parts from "
               "a module that cufc did not compile",
               derived->name);
    DerivedTypeList unfinished = {0};
    const IrType *type = finished_struct(r->lowering, derived, &unfinished);
    for (int k = 0; k < unfinished.count; k++)
        finished_struct(r->lowering, unfinished.items[k], &unfinished);
    return type;
}

const IrType *lower_type(Routine *r, Type type, Location at)
{
    if (type.class == TYPE_NONE)
        return ir_scalar_type(IR_VOID, 0);
    if (type.class == TYPE_DERIVED)
        return struct_type(r, type.derived, at);
    const IrType *lowered = intrinsic_type(r->lowering, type);
    if (!lowered)
        refuse(r, at, "%s is not supported in device code", type_spelling(type));
    return lowered;
}

const IrType *field_type(Routine *r, const Symbol *component)
{
    VEC_EACH (field, struct_type(r, component->owner, r->at)->fields) {
        if (field->name == component->name)
            return field->type;
    }
    return NULL;
}

IrExpr *select_field(Routine *r, IrExpr *object, const Symbol *component)
{
    if (is_opaque(r->lowering, component))
        refuse(r, r->at, "component '%s' is not supported in device code, because it is %s",
               component->name,
               component->kind == SYMBOL_PROCEDURE ? "a procedure pointer"
                                                   : type_spelling(component->type));
    const IrType *type = field_type(r, component);
    if (!type) {
        type = lower_type(r, component->type, r->at);
        type = component->rank > 0 ? ir_fixed_array_type(type, 1) : type;
        return ir_dereference(ir_cast(ir_pointer_type(type), address_of(r, object)));
    }
    for (int k = 0; object->kind == IR_AGGREGATE && k < object->operands.count; k++) {
        if (object->type->fields.items[k].name == component->name && component->rank == 0)
            return object->operands.items[k];
    }
    return ir_member(object, component->name, type);
}

IrExpr *complex_part(IrExpr *value, bool is_imaginary)
{
    const IrType *part = ir_scalar_type(IR_REAL, (int)value->type->bytes / 2);
    return ir_member(value, is_imaginary ? "im" : "re", part);
}

IrExpr *complex_of(const IrType *type, IrExpr *real, IrExpr *imaginary)
{
    const IrType *part = ir_scalar_type(IR_REAL, (int)type->bytes / 2);
    IrExpr *value = ir_expr(IR_AGGREGATE, type);
    value->operands = IR_LIST(ir_cast(part, real), ir_cast(part, imaginary));
    return value;
}

IrExpr *convert(Routine *r, IrExpr *value, Type from, Type to)
{
    if (to.class == TYPE_DERIVED || to.class == TYPE_CHARACTER)
        return value;
    const IrType *type = lower_type(r, to, r->at);
    if (from.class == TYPE_COMPLEX && to.class != TYPE_COMPLEX)
        value = complex_part(value, false);
    if (from.class != TYPE_COMPLEX && to.class == TYPE_COMPLEX)
        return complex_of(type, value, number(0));
    if (from.class == TYPE_INTEGER && to.class == TYPE_LOGICAL)
        value = combine(IR_OP_NOT_EQUAL, value, number(0));
    if (from.class == TYPE_LOGICAL && to.class == TYPE_INTEGER)
        return choose(value, ir_integer(type, r->lowering->program->true_value),
                      ir_integer(type, 0));
    if (value->kind == IR_REAL_LITERAL && to.class == TYPE_REAL)
        return ir_real(type, value->real);
    return ir_cast(type, value);
}
