// Questions about symbols and about how scopes nest.
#include "sema/fortran/names/symbol.h"

#include "sema/fortran/fold/fold.h"

bool symbol_has(const Symbol *symbol, AttrKind attribute)
{
    return symbol->attributes & ATTR_BIT(attribute);
}

bool symbol_is_indirect(const Symbol *symbol)
{
    return symbol_has(symbol, ATTR_ALLOCATABLE) || symbol_has(symbol, ATTR_POINTER);
}

bool symbol_is_module_entity(const Symbol *symbol)
{
    return symbol->scope->kind == SCOPE_MODULE && !symbol->owner;
}

bool symbol_is_saved(const Symbol *symbol)
{
    if (symbol->kind != SYMBOL_VARIABLE || symbol->is_dummy || symbol->is_result ||
        symbol->cray_pointer || symbol->scope->kind == SCOPE_CONSTRUCT)
        return false;
    if (symbol->scope->kind == SCOPE_MODULE || symbol->scope->kind == SCOPE_PROGRAM)
        return true;
    return symbol_has(symbol, ATTR_SAVE) || symbol_has(symbol, ATTR_STATIC) || symbol->initial ||
           symbol->in_data || symbol->common ||
           (symbol->scope->saves_all && !symbol_is_automatic(symbol));
}

bool symbol_is_automatic(const Symbol *symbol)
{
    if (symbol->kind != SYMBOL_VARIABLE || symbol->shape != SHAPE_EXPLICIT || symbol->is_dummy ||
        symbol->cray_pointer || symbol->common)
        return false;
    // Bounds in these scopes are constant even where they come from a module without a summary.
    if (symbol->scope->kind == SCOPE_MODULE || symbol->scope->kind == SCOPE_PROGRAM)
        return false;
    return symbol_size(symbol) == NOT_CONSTANT;
}

int64_t symbol_size(const Symbol *symbol)
{
    return extents_size(symbol->rank, symbol->extents);
}

bool symbol_lower_bound(const Symbol *symbol, int dimension, int64_t *bound)
{
    if (symbol->shape == SHAPE_ASSOCIATED)
        return value_lower_bound(symbol->selector, dimension, bound);
    if (symbol->shape == SHAPE_DEFERRED || dimension >= symbol->rank)
        return false;
    *bound = 1;
    const Value *lower = symbol->bounds[dimension].lower;
    return !lower || value_integer(lower, bound);
}

bool symbol_may_be_open_ended(const Symbol *symbol)
{
    if (!symbol->is_dummy || symbol->shape != SHAPE_EXPLICIT || symbol->rank < 1)
        return false;
    const Value *last = symbol->bounds[symbol->rank - 1].upper;
    int64_t bound = 0;
    return last && last->kind == VALUE_LITERAL && value_integer(last, &bound) &&
           (bound == 1 || symbol->extents[symbol->rank - 1] == 1);
}

bool symbol_is_contiguous(const Symbol *symbol)
{
    switch (symbol->shape) {
    case SHAPE_ASSOCIATED:
        return value_is_contiguous(symbol->selector);
    case SHAPE_ASSUMED:
    case SHAPE_DEFERRED:
    case SHAPE_ASSUMED_RANK:
        return symbol_has(symbol, ATTR_ALLOCATABLE) || symbol_has(symbol, ATTR_CONTIGUOUS);
    default:
        return true;
    }
}

bool symbol_is_elemental(const Symbol *procedure)
{
    return symbol_has(procedure, ATTR_ELEMENTAL);
}

bool symbol_is_pure(const Symbol *procedure)
{
    return !symbol_has(procedure, ATTR_IMPURE) &&
           (symbol_has(procedure, ATTR_PURE) || symbol_is_elemental(procedure));
}

bool symbol_is_external(const Symbol *symbol)
{
    if (!symbol || symbol->kind != SYMBOL_PROCEDURE || symbol->is_dummy || symbol->owner ||
        symbol_has(symbol, ATTR_POINTER) || symbol_has(symbol, ATTR_MODULE))
        return false;
    const Unit *unit = symbol->interface ? NULL : symbol->unit;
    return !unit || !unit->parent || (unit->interface && !unit->interface->interface.abstract);
}

bool has_fortran_linkage(const Symbol *symbol)
{
    return symbol_is_external(symbol) && !symbol->bind_name && symbol->runs != RUNS_ON_DEVICE;
}

bool kernel_is_foreign(const Symbol *kernel)
{
    return kernel->bind_name && !kernel->definition && symbol_is_external(kernel);
}

bool space_is_device(MemorySpace space)
{
    return space >= SPACE_DEVICE;
}

const char *space_spelling(MemorySpace space)
{
    static const char *const names[] = {
        [SPACE_HOST] = "host",     [SPACE_PINNED] = "pinned",     [SPACE_MANAGED] = "managed",
        [SPACE_DEVICE] = "device", [SPACE_CONSTANT] = "constant", [SPACE_SHARED] = "shared",
        [SPACE_THREAD] = "device",
    };
    return names[space];
}

Scope *scope_unit(const Scope *scope)
{
    while (scope->kind == SCOPE_BLOCK || scope->kind == SCOPE_CONSTRUCT)
        scope = scope->parent;
    return (Scope *)scope;
}

Scope *scope_module(const Scope *scope)
{
    while (scope && scope->kind != SCOPE_MODULE)
        scope = scope->parent;
    return (Scope *)scope;
}

bool scope_contains(const Scope *outer, const Scope *inner)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner != NULL;
}
