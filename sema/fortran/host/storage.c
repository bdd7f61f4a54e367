// Classifies variables and designators by where their data lives once the CUDA attributes are gone.
#include "sema/fortran/analysis.h"
#include "sema/fortran/host/host.h"

bool type_needs_host_access(Type type)
{
    return type.polymorphic || type_has(type, HAS_ALLOCATABLE_COMPONENT | HAS_POINTER_COMPONENT |
                                                  HAS_DEFAULT_VALUE | HAS_FINALIZER);
}

static bool has_own_address(const Symbol *symbol)
{
    return symbol->is_dummy || symbol->is_result || symbol->selector || symbol->cray_pointer ||
           symbol_is_indirect(symbol);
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

bool is_declared_managed(const Value *value)
{
    if (value->space != SPACE_MANAGED)
        return false;
    for (; value; value = value->base)
        if (value->symbol && value->symbol->implicitly_managed)
            return false;
    return true;
}

bool is_in_place(const Value *value)
{
    return value_is_variable(value) && !value_has_vector_subscript(value);
}

Value *array_of_parts(Value *value)
{
    Value *array = NULL;
    for (; value_is_designator(value) && value->base; value = value->base)
        if (value->kind != VALUE_ELEMENT && value->base->rank > 0)
            array = value->base;
    return array;
}

bool value_on_device(const Value *value)
{
    const Symbol *root = value_root(value);
    return !(root && root->kind == SYMBOL_CONSTANT) &&
           (value->space == SPACE_DEVICE || value->space == SPACE_CONSTANT);
}

bool is_out_of_reach(const Value *value)
{
    return value_on_device(value) &&
           !(value->space == SPACE_DEVICE && type_needs_host_access(value->type));
}

bool has_deferred_length(const Value *variable)
{
    return variable->type.length == NOT_CONSTANT && !variable->symbol->length &&
           !variable->symbol->assumed_length;
}

Value *staged_whole(Value *value)
{
    while (value->base && space_is_device(value->base->space) &&
           !value_has(value, ATTR_ALLOCATABLE) && !value_has(value, ATTR_POINTER))
        value = value->base;
    return value;
}

static bool is_whole_managed_array(const Value *value)
{
    return is_declared_managed(value) && value_is_whole_array(value);
}

bool is_transfer(const Value *target, const Value *source)
{
    if (!(is_in_place(target) || target->kind == VALUE_CALL) || target->type.polymorphic ||
        type_has(target->type, HAS_ALLOCATABLE_COMPONENT | HAS_FINALIZER))
        return false;
    if (value_on_device(target))
        return true;
    if (target->rank == 0 ||
        (target->type.length == NOT_CONSTANT && value_has(target, ATTR_ALLOCATABLE)))
        return false;
    if (value_on_device(source))
        return is_in_place(source);
    return (is_whole_managed_array(target) && (is_in_place(source) || source->rank == 0)) ||
           is_whole_managed_array(source);
}

bool parts_have_strides(Value *value)
{
    const Value *array = array_of_parts(value);
    int64_t whole = array ? type_bytes(array->type) : NOT_CONSTANT, part = type_bytes(value->type);
    return is_in_place(value) && part > 0 && value->type.class != TYPE_CHARACTER && array &&
           (whole > 0 ? whole % part == 0 : part == type_alignment(value->type));
}

// gfortran would initialise a pointee's components before it has an address.
bool is_reached_by_pointer(const Symbol *variable)
{
    return type_needs_host_access(variable->type) || symbol_has(variable, ATTR_TARGET) ||
           (variable->scope->names->analysis->options->openmp &&
            storage_of(variable) == STORAGE_MANAGED_STATIC);
}

const char *type_local_name(Scope *scope, const DerivedType *type)
{
    return scope_name_of(scope, type->definition->info->symbol);
}

SymbolList namelist_members(const Symbol *namelist)
{
    SymbolList members = {0};
    VEC_EACH (stmt, namelist->scope->unit->body) {
        if ((*stmt)->kind != STMT_NAMELIST)
            continue;
        VEC_EACH (group, (*stmt)->groups)
            for (int i = 0; group->name == namelist->name && i < group->entities.count; i++) {
                Symbol *member = scope_find(namelist->scope, group->entities.items[i].name);
                if (member)
                    VEC_PUSH(members, member);
            }
    }
    return members;
}
