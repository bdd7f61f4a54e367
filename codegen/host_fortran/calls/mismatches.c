// Finds the actual arguments that nvfortran accepts for a dummy and gfortran does not.
#include "codegen/host_fortran/calls/mismatches.h"

#include "codegen/host_fortran/calls/c_interfaces.h"
#include "codegen/host_fortran/data/storage.h"
#include "codegen/host_fortran/data/twins.h"

bool is_runtime_procedure(const Symbol *procedure)
{
    const Scope *module = procedure ? scope_module(procedure->scope) : NULL;
    return module && g_str_has_prefix(module->name, "cudafor");
}

bool is_sequence(const Symbol *dummy)
{
    return dummy->shape == SHAPE_EXPLICIT || dummy->shape == SHAPE_ASSUMED_SIZE ||
           takes_bare_address(dummy, dummy->scope->procedure);
}

bool is_unchecked(const Symbol *dummy, const Symbol *procedure)
{
    const Unit *unit = procedure->unit;
    return (dummy->ignored & (IGNORE_TYPE | IGNORE_KIND | IGNORE_RANK)) && unit &&
           unit->interface && !symbol_has(procedure, ATTR_MODULE) &&
           procedure->runs == RUNS_ON_HOST && dummy->type.class != TYPE_CHARACTER &&
           (dummy->shape == SHAPE_SCALAR || dummy->shape == SHAPE_ASSUMED_SIZE ||
            takes_bare_address(dummy, procedure)) &&
           dummy->intent != INTENT_OUT && !symbol_has(dummy, ATTR_VALUE) &&
           !symbol_has(dummy, ATTR_POINTER) && !symbol_has(dummy, ATTR_ALLOCATABLE);
}

static bool differs_from_dummy(const Value *actual, const Symbol *dummy)
{
    if (!type_is_known(actual->type) || actual->rank < 0 || dummy->rank < 0)
        return false;
    return (dummy->type.class != TYPE_ANY && !dummy->type.polymorphic &&
            !type_equal(actual->type, dummy->type)) ||
           actual->rank != dummy->rank;
}

// nvfortran lets an element of any array start a sequence; gfortran wants to know it contiguous.
static bool is_doubtful_start(const Patcher *patcher, const Value *actual, const Symbol *dummy)
{
    if (actual->kind != VALUE_ELEMENT || actual->rank != 0 || !is_sequence(dummy) ||
        dummy->type.class == TYPE_ANY || dummy->type.class == TYPE_CHARACTER ||
        !type_equal(actual->type, dummy->type))
        return false;
    for (const Value *part = actual->base; part; part = part->base) {
        const Symbol *symbol = part->symbol;
        if (!symbol)
            continue;
        if (symbol->shape == SHAPE_ASSUMED ||
            (symbol->rank > 0 && symbol_has(symbol, ATTR_POINTER)))
            return true;
        if (storage_of(symbol) >= STORAGE_DEVICE_STATIC && twin_is_pointer(patcher, symbol))
            return true;
    }
    return false;
}

static bool is_scalar_for_array(const Value *actual, const Symbol *dummy)
{
    return actual->rank == 0 && actual->kind != VALUE_ELEMENT && dummy->rank > 0 &&
           is_sequence(dummy) && actual->type.class != TYPE_CHARACTER && !dummy->type.polymorphic &&
           type_is_known(actual->type) && type_equal(actual->type, dummy->type);
}

// The number of elements from an actual argument to the end of its array, or NOT_CONSTANT.
static int64_t sequence_length(const Value *actual)
{
    if (actual->rank != 0)
        return value_size(actual);
    if (actual->kind != VALUE_ELEMENT)
        return NOT_CONSTANT;
    const Symbol *array = actual->base->symbol;
    int64_t length = array ? symbol_size(array) : NOT_CONSTANT;
    int64_t stride = 1;
    for (int axis = 0; length >= 0 && axis < actual->subscripts.count; axis++) {
        int64_t index = 0;
        int64_t lower = 0;
        if (!value_integer(actual->subscripts.items[axis].index, &index) ||
            !symbol_lower_bound(array, axis, &lower) || index < lower ||
            index - lower >= array->extents[axis])
            return NOT_CONSTANT;
        length -= (index - lower) * stride;
        stride *= array->extents[axis];
    }
    return length;
}

// gfortran refuses this, though the procedure may use only the elements that are there.
static bool is_too_short(const Value *actual, const Symbol *dummy)
{
    int64_t length = dummy->shape == SHAPE_EXPLICIT ? sequence_length(actual) : NOT_CONSTANT;
    return length >= 0 && length < symbol_size(dummy) && type_equal(actual->type, dummy->type) &&
           !dummy->type.polymorphic &&
           (actual->type.class != TYPE_CHARACTER || actual->type.length == dummy->type.length);
}

bool needs_reinterpreting(const Patcher *patcher, const Value *actual, const Symbol *dummy,
                          const Symbol *procedure)
{
    if (is_unchecked(dummy, procedure))
        return false;
    if (dummy->ignored & (IGNORE_TYPE | IGNORE_KIND | IGNORE_RANK))
        return differs_from_dummy(actual, dummy) && !symbol_is_elemental(procedure);
    if (procedure->runs != RUNS_AS_KERNEL && is_too_short(actual, dummy)) {
        warning_at(actual->at, "'%s' has fewer elements than the dummy '%s'",
                   expr_text(actual->syntax), dummy->name);
        return true;
    }
    return is_doubtful_start(patcher, actual, dummy) || is_scalar_for_array(actual, dummy);
}

bool needs_converted_value(const Value *actual, const Symbol *dummy, const Symbol *procedure)
{
    // Under -i8 a program's integers are wider than the runtime's.
    if (is_runtime_procedure(procedure) && dummy->type.class == TYPE_INTEGER &&
        actual->type.class == TYPE_INTEGER &&
        (dummy->intent == INTENT_IN || symbol_has(dummy, ATTR_VALUE)))
        return dummy->type.kind != actual->type.kind;
    if (!symbol_has(dummy, ATTR_VALUE) || !(dummy->ignored & (IGNORE_TYPE | IGNORE_KIND)))
        return false;
    return actual->kind == VALUE_PROCEDURE || differs_from_dummy(actual, dummy);
}
