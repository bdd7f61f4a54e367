// Spells the memory spaces, types and bounds of data in generated code.
#include "codegen/host_fortran/data/data.h"

#include <inttypes.h>

const char *runtime_space(MemorySpace space, Type type)
{
    switch (space) {
    case SPACE_DEVICE:
        return type_needs_host_access(type) ? "cufc_managed" : "cufc_device";
    case SPACE_MANAGED:
        return "cufc_managed";
    case SPACE_PINNED:
        return "cufc_pinned";
    case SPACE_CONSTANT:
        return "cufc_constant";
    default:
        return NULL;
    }
}

bool on_device(const Patcher *patcher, const Value *value)
{
    return !patcher->is_dual && value_on_device(value);
}

Value *root_of(Value *value)
{
    while (value && value->kind != VALUE_SYMBOL)
        value = value_is_designator(value) ? value->base : NULL;
    return value;
}

Value *shadow_of(const Patcher *patcher, Value *value)
{
    Value *root = patcher->is_dual ? NULL : root_of(value);
    return root && storage_of(root->symbol) == STORAGE_DEVICE_STATIC ? root : NULL;
}

static const char *derived_type_name(Patcher *patcher, Scope *scope, const DerivedType *type)
{
    const char *name = type_local_name(scope, type);
    if (name && !(text_equal(name, "dim3") && type->scope->is_intrinsic))
        return name;
    if (text_equal(type->name, "dim3")) {
        use_runtime(patcher);
        return "cufc_dim3";
    }
    name = text_format("cufc_%.28s_%.28s", type->scope->name, type->name);
    add_use(patcher,
            text_format("%s, only: %s => %s", module_spelling(type->scope), name, type->name));
    return name;
}

const char *type_text(Patcher *patcher, Scope *scope, Type type)
{
    if (type.class == TYPE_ANY)
        return type.polymorphic ? "class(*)" : "type(*)";
    if (type.class == TYPE_DERIVED && type.derived)
        return text_format("%s(%s)", type.polymorphic ? "class" : "type",
                           derived_type_name(patcher, scope, type.derived));
    return type_spelling(type);
}

bool needs_numeric_conversion(Type to, Type from)
{
    return type_is_known(to) && type_is_known(from) && type_is_numeric(to) &&
           type_is_numeric(from) && !type_equal(to, from);
}

const char *converted(Patcher *patcher, const char *expression, Type type)
{
    const char *name = type.class == TYPE_COMPLEX ? "cmplx"
                       : type.class == TYPE_REAL  ? "real"
                                                  : "int";
    return text_format("%s(%s, kind=%d)", intrinsic_name(patcher, name), expression, type.kind);
}

const char *sequence_shape(int rank, const char *last)
{
    return text_format("(%s%s%s)", repeated("1", rank - 1), rank > 1 ? ", " : "", last);
}

const char *deferred_shape(int rank)
{
    return rank > 0 ? text_format("(%s)", repeated(":", rank)) : "";
}

const char *declare_allocatable_like(Patcher *patcher, const Value *value, const char *name)
{
    bool has_free_length = value->type.class == TYPE_CHARACTER && value->type.length < 0;
    const char *type = has_free_length ? "character(len=:)"
                                       : type_text(patcher, patcher->frame->scope, value->type);
    return text_format("%s, allocatable :: %s%s", type, name, deferred_shape(value->rank));
}

const char *release_saved(const char *name)
{
    return text_format("if (cufc_allocated(%s)) deallocate (%s)", name, name);
}

const char *declare_empty_like(Patcher *patcher, const Value *value, const char *name)
{
    return join_lines(declare_allocatable_like(patcher, value, name), release_saved(name));
}

const char *bounds_like(const Value *value, const char *text)
{
    StringList bounds = {0};
    for (int axis = 1; axis <= value->rank; axis++)
        VEC_PUSH(bounds, value_is_whole_array(value)
                             ? text_format("cufc_lbound(%s, %d, 8):cufc_ubound(%s, %d, 8)", text,
                                           axis, text, axis)
                             : text_format("cufc_size(%s, %d, 8)", text, axis));
    return value->rank > 0 ? text_format("(%s)", comma_list(bounds)) : "";
}

static const char *bound_text(int64_t bound)
{
    return text_format("%" PRId64 "%s", bound, bound == (int32_t)bound ? "" : "_8");
}

const char *constant_bounds(const Symbol *symbol)
{
    StringList bounds = {0};
    for (int axis = 0; axis < symbol->rank; axis++) {
        int64_t lower = 1;
        symbol_lower_bound(symbol, axis, &lower);
        int64_t upper = lower + symbol->extents[axis] - 1;
        VEC_PUSH(bounds, text_format("%s:%s", bound_text(lower), bound_text(upper)));
    }
    return symbol->rank > 0 ? text_format("(%s)", comma_list(bounds)) : "";
}
