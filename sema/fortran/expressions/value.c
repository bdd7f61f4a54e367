// Questions about analysed expressions, and walks over them.
#include "sema/fortran/expressions/value.h"

#include "sema/fortran/fold/fold.h"

struct Resolution {
    Symbol *generic, *binding;
};

Symbol *value_generic(const Value *value)
{
    return !value->subscripts.count && value->resolution ? value->resolution->generic : NULL;
}

Symbol *value_binding(const Value *value)
{
    return !value->subscripts.count && value->resolution ? value->resolution->binding : NULL;
}

void value_resolve(Value *call, Symbol *generic, Symbol *binding)
{
    g_assert(!call->subscripts.count);
    call->resolution = generic || binding ? NEW(struct Resolution) : NULL;
    if (call->resolution)
        *call->resolution = (struct Resolution){generic, binding};
}

bool value_integer(const Value *value, int64_t *integer)
{
    const Constant *constant = value ? value->constant : NULL;
    if (!constant || constant->rank != 0 || constant->type.class != TYPE_INTEGER)
        return false;
    *integer = constant->elements[0].integer;
    return true;
}

Symbol *value_root(const Value *value)
{
    while (value->kind >= VALUE_COMPONENT && value->kind <= VALUE_PART)
        value = value->base;
    return value->kind == VALUE_SYMBOL ? value->symbol : NULL;
}

bool value_is_designator(const Value *value)
{
    return value->kind >= VALUE_SYMBOL && value->kind <= VALUE_PART;
}

bool value_is_variable(const Value *value)
{
    const Symbol *root = value_root(value);
    return root && root->kind != SYMBOL_CONSTANT;
}

Symbol *value_last_symbol(const Value *value)
{
    while (value->kind >= VALUE_ELEMENT && value->kind <= VALUE_PART)
        value = value->base;
    return value_is_designator(value) ? value->symbol : NULL;
}

static bool is_whole(const Value *value)
{
    return value->kind == VALUE_SYMBOL || value->kind == VALUE_COMPONENT;
}

bool value_has(const Value *value, AttrKind attribute)
{
    return is_whole(value) && symbol_has(value->symbol, attribute);
}

bool value_is_target(const Value *value)
{
    for (; value && value_is_designator(value); value = value->base) {
        if (value_has(value, ATTR_POINTER) || value_has(value, ATTR_TARGET))
            return true;
        if (value->kind == VALUE_SYMBOL && value->symbol->selector)
            return value_is_target(value->symbol->selector);
    }
    return false;
}

bool value_is_whole_array(const Value *value)
{
    return is_whole(value) && value->symbol->rank != 0 && value->symbol->rank != RANK_UNKNOWN;
}

// Whole dimensions, then at most one range, then scalars.
static bool section_is_contiguous(const Value *section)
{
    bool whole_so_far = true;
    int result_dimension = 0;
    for (int d = 0; d < section->subscripts.count; d++) {
        const Subscript *subscript = &section->subscripts.items[d];
        if (subscript->kind == SUBSCRIPT_SCALAR) {
            whole_so_far = false;
            continue;
        }
        int64_t stride = 1,
                whole = section->base->rank > d ? section->base->extents[d] : NOT_CONSTANT;
        if (!whole_so_far || subscript->kind != SUBSCRIPT_TRIPLET ||
            (subscript->stride && !value_integer(subscript->stride, &stride)) || stride != 1)
            return false;
        whole_so_far = (!subscript->lower && !subscript->upper) ||
                       (whole >= 0 && whole == section->extents[result_dimension]);
        result_dimension++;
    }
    return result_dimension > 0 && value_is_contiguous(section->base);
}

bool value_is_contiguous(const Value *value)
{
    if (value->rank == 0)
        return true;
    switch (value->kind) {
    case VALUE_SYMBOL:
        return value->rank != RANK_UNKNOWN && symbol_is_contiguous(value->symbol);
    case VALUE_COMPONENT:
        return value->base->rank == 0 && symbol_is_contiguous(value->symbol);
    case VALUE_ELEMENT:
        return value->rank > 0 && section_is_contiguous(value);
    case VALUE_CALL:
        return !value->symbol->result || symbol_is_contiguous(value->symbol->result);
    case VALUE_SUBSTRING:
    case VALUE_PART:
    case VALUE_UNKNOWN:
        return false;
    default:
        return true;
    }
}

bool value_has_vector_subscript(const Value *value)
{
    for (; value && value_is_designator(value); value = value->base)
        VEC_EACH (subscript, value->subscripts)
            if (subscript->kind == SUBSCRIPT_VECTOR)
                return true;
    return false;
}

int64_t value_size(const Value *value)
{
    return extents_size(value->rank, value->extents);
}

Value *value_argument(const Value *call, const char *keyword)
{
    int index = intrinsic_dummy_index(call->intrinsic, keyword);
    return index >= 0 && index < call->operands.count ? call->operands.items[index] : NULL;
}

void value_each_child(const Value *value, ValueVisitor *visit, void *context)
{
    // A passed object is both the base of a call and an operand, and is visited once.
    Value *base = value->base;
    VEC_EACH (operand, value->operands)
        if (*operand == base)
            base = NULL;
    if (base)
        visit(base, context);
    VEC_EACH (subscript, value->subscripts) {
        Value *parts[] = {subscript->index, subscript->lower, subscript->upper, subscript->stride};
        for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
            if (parts[i])
                visit(parts[i], context);
    }
    VEC_EACH (operand, value->operands)
        if (*operand)
            visit(*operand, context);
}

typedef struct {
    ValueVisitor *visit;
    void *context;
} Walk;

static void walk_below(Value *value, void *context)
{
    const Walk *walk = context;
    walk->visit(value, walk->context);
    value_each_child(value, walk_below, context);
}

void value_walk(Value *value, ValueVisitor *visit, void *context)
{
    walk_below(value, &(Walk){visit, context});
}

typedef struct {
    ValueTest *test; // or NULL, to look for `symbol`
    const Symbol *symbol;
    bool is_found;
} Search;

static void search_at(Value *value, void *context)
{
    Search *search = context;
    search->is_found |= search->test
                            ? search->test(value)
                            : value->kind == VALUE_SYMBOL && value->symbol == search->symbol;
}

bool value_any(const Value *value, ValueTest *test)
{
    Search search = {.test = test};
    if (value)
        value_walk((Value *)value, search_at, &search);
    return search.is_found;
}

bool value_mentions(const Value *value, const Symbol *symbol)
{
    Search search = {.symbol = symbol};
    if (value)
        value_walk((Value *)value, search_at, &search);
    return search.is_found;
}
