// Classifies variables and designators, and spells their types and bounds.
#include "codegen/host_fortran/data/storage.h"

#include "codegen/host_fortran/lenient/names.h"

#include <inttypes.h>

bool type_needs_host_access(Type type)
{
    return type.polymorphic || type_has(type, HAS_ALLOCATABLE_COMPONENT | HAS_POINTER_COMPONENT |
                                                  HAS_DEFAULT_VALUE | HAS_FINALIZER);
}

static bool has_own_address(const Symbol *symbol)
{
    return symbol->is_dummy || symbol->is_result || symbol->selector || symbol->cray_pointer ||
           symbol_has(symbol, ATTR_ALLOCATABLE) || symbol_has(symbol, ATTR_POINTER);
}

Storage storage_of(const Symbol *symbol)
{
    if (!symbol || symbol->kind != SYMBOL_VARIABLE || has_own_address(symbol))
        return STORAGE_DIRECT;
    if (symbol->space == SPACE_CONSTANT)
        return STORAGE_DEVICE_STATIC;
    if (symbol->space != SPACE_DEVICE && symbol->space != SPACE_MANAGED)
        return STORAGE_DIRECT;
    if (!symbol_is_saved(symbol))
        return STORAGE_LOCAL;
    bool is_managed = symbol->space == SPACE_MANAGED || type_needs_host_access(symbol->type);
    return is_managed ? STORAGE_MANAGED_STATIC : STORAGE_DEVICE_STATIC;
}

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
    const Symbol *root = value_root(value);
    return !patcher->is_dual && !(root && root->kind == SYMBOL_CONSTANT) &&
           (value->space == SPACE_DEVICE || value->space == SPACE_CONSTANT);
}

bool is_declared_managed(const Value *value)
{
    if (value->space != SPACE_MANAGED)
        return false;
    for (; value; value = value->base)
        if (value->symbol && value->symbol->implicitly_managed)
            return false;
    return true;
}

bool loses_contiguous(const Patcher *patcher, const Symbol *symbol)
{
    return symbol && !patcher->is_dual && symbol->is_dummy && !symbol_has(symbol, ATTR_POINTER) &&
           (symbol->space > SPACE_PINNED || (symbol->ignored & IGNORE_DEVICE));
}

bool is_in_place(const Value *value)
{
    return value_is_variable(value) && !value_has_vector_subscript(value);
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

Value *array_of_parts(Value *value)
{
    Value *array = NULL;
    for (; value_is_designator(value) && value->base; value = value->base)
        if (value->kind != VALUE_ELEMENT && value->base->rank > 0)
            array = value->base;
    return array;
}

static const char *derived_type_name(Patcher *patcher, Scope *scope, const DerivedType *type,
                                     Location at)
{
    const Symbol *symbol = scope_find(type->scope, type->name);
    if (symbol && symbol->kind == SYMBOL_GENERIC)
        symbol = symbol->homonym;
    const char *name = symbol ? scope_name_of(scope, symbol) : NULL;
    if (name && !(text_equal(name, "dim3") && type->scope->is_intrinsic))
        return name;
    if (text_equal(type->name, "dim3")) {
        use_runtime(patcher);
        return "cufc_dim3";
    }
    if (!symbol || !symbol_is_module_entity(symbol) || !symbol_is_public(symbol)) {
        error_at(at, "this use of CUDA data is supported only where its type '%s' is accessible",
                 type->name);
        return type->name;
    }
    name = text_format("cufc_%.28s_%.28s", type->scope->name, type->name);
    add_use(patcher,
            text_format("%s, only: %s => %s", module_spelling(type->scope), name, type->name));
    return name;
}

const char *type_text(Patcher *patcher, Scope *scope, Type type, Location at)
{
    if (type.class == TYPE_ANY)
        return type.polymorphic ? "class(*)" : "type(*)";
    if (type.class == TYPE_DERIVED && type.derived)
        return text_format("%s(%s)", type.polymorphic ? "class" : "type",
                           derived_type_name(patcher, scope, type.derived, at));
    if (!type_is_known(type)) {
        error_at(at, "the type or kind of this CUDA data is not known; "
                     "rebuild the module that defines it with cufc");
        return "real";
    }
    if (type.class == TYPE_CHARACTER && type.length != NOT_CONSTANT)
        return text_format("character(len=%" PRId64 ")", type.length);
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
    const char *type = has_free_length
                           ? "character(len=:)"
                           : type_text(patcher, patcher->frame->scope, value->type, value->at);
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
        if (!symbol_lower_bound(symbol, axis, &lower) || symbol->extents[axis] == NOT_CONSTANT)
            error_at(symbol->at, "the bounds of '%s' are not constants that cufc knows",
                     symbol->name);
        int64_t upper = lower + symbol->extents[axis] - 1;
        VEC_PUSH(bounds, text_format("%s:%s", bound_text(lower), bound_text(upper)));
    }
    return symbol->rank > 0 ? text_format("(%s)", comma_list(bounds)) : "";
}
