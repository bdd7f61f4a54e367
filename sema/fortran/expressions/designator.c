// Names, components, array elements, sections and substrings.
#include "sema/directives/openacc.h"
#include "sema/fortran/extensions/extensions.h"
#include "sema/fortran/fold/fold.h"

// ---- Names ----

static Symbol *declare_implicitly(const Context *context, const Expr *name)
{
    return complete(scope_declare(scope_unit(context->scope), name->name, expr_location(name)));
}

void declare_if_implicit(const Context *context, const Expr *target)
{
    if (context->code != CODE_HOST && target->kind == EXPR_NAME &&
        !scope_find(context->scope, target->name) &&
        scope_find_opaque(context->scope, target->name) &&
        has_implicit_type(context->scope, target->name))
        declare_implicitly(context, target);
}

Symbol *index_new(Scope *scope, const char *name, Location at)
{
    Symbol *index = symbol_new(SYMBOL_VARIABLE, name, at, scope);
    index->pending = NULL;
    index->is_index = true;
    index->space = scope->names->code == CODE_HOST ? SPACE_HOST : SPACE_THREAD;
    return index;
}

Symbol *declare_index(const Context *context, Scope *scope, Expr *variable, const TypeSpec *type)
{
    const Symbol *outer = scope_find(context->scope, variable->name);
    Symbol *index = index_new(scope, variable->name, expr_location(variable));
    if (type)
        index->type = resolve_type(context, type, NULL);
    else if (outer && outer->kind == SYMBOL_VARIABLE)
        index->type = outer->type;
    else
        index->type = scope_implicit_type(context->scope, variable->name);
    if (index->type.class == TYPE_UNKNOWN && !outer)
        complain(context, index->at, "'%s' is not declared", index->name);
    scope_add(scope, index);
    variable->info = value_of_symbol(context, index, index->at);
    variable->info->syntax = variable;
    return index;
}

static Value *value_of_procedure(const Context *context, Symbol *symbol, Location at)
{
    Value *value = value_new(VALUE_PROCEDURE, at);
    note_kernel(context, symbol);
    value->symbol = symbol;
    value->type = symbol->type.class == TYPE_UNKNOWN ? type_make(TYPE_NONE, 0) : symbol->type;
    return value;
}

Value *value_of_symbol(const Context *context, Symbol *symbol, Location at)
{
    SymbolKind kind = symbol->kind;
    if (kind == SYMBOL_PROCEDURE || kind == SYMBOL_INTRINSIC)
        return value_of_procedure(context, symbol, at);
    if (kind == SYMBOL_GENERIC && symbol->homonym && symbol->homonym->kind == SYMBOL_PROCEDURE)
        return value_of_procedure(context, complete(symbol->homonym), at);
    if (kind != SYMBOL_VARIABLE && kind != SYMBOL_CONSTANT && kind != SYMBOL_OPAQUE &&
        kind != SYMBOL_NAMELIST)
        return complain(context, at, "'%s' is %s, not a value", symbol->name,
                        kind == SYMBOL_TYPE ? "a type" : "a procedure");
    Value *value = value_new(VALUE_SYMBOL, at);
    value->symbol = symbol;
    value->type = symbol->type;
    value->space = symbol->space;
    value->rank = symbol->rank;
    value->extents = symbol->extents;
    if (kind == SYMBOL_CONSTANT)
        value->constant = symbol->constant;
    else if (means_device_copy(context, value))
        value->space = SPACE_DEVICE;
    return value;
}

Value *analyse_name(const Context *context, Expr *expr)
{
    Analysis *analysis = context->scope->names->analysis;
    Symbol *symbol = scope_find(context->scope, expr->name);
    if (!symbol && context->code != CODE_HOST)
        symbol = find_cuda_builtin(analysis, expr->name);
    if (!symbol && context->code != CODE_HOST) {
        Symbol *offered = find_device_library(analysis, expr->name);
        symbol = offered && offered->kind == SYMBOL_CONSTANT ? offered : NULL;
    }
    if (!symbol)
        symbol = scope_find_opaque(context->scope, expr->name);
    if (!symbol && has_implicit_type(context->scope, expr->name))
        symbol = declare_implicitly(context, expr);
    if (!symbol)
        return complain(context, expr_location(expr), "'%s' is not declared", expr->name);
    return value_of_symbol(context, symbol, expr_location(expr));
}

// ---- Components ----

static Value *derive(ValueKind kind, Value *base)
{
    Value *value = value_new(kind, base->at);
    value->base = base;
    value->type = base->type;
    value->space = base->space;
    value->rank = base->rank;
    value->extents = base->extents;
    return value;
}

// A part of something that is not understood still lies where that does.
static Value *unknown_part(Value *value, Value *base)
{
    value->space = base->space;
    VEC_PUSH(value->operands, base);
    return value;
}

static Value *direct_component(const Context *context, Value *base, Symbol *component)
{
    Value *value = derive(VALUE_COMPONENT, base);
    value->symbol = complete(component);
    value->type = component->type;
    if (component->space == SPACE_HOST) {
        if (symbol_is_indirect(component) && base->space == SPACE_CONSTANT)
            value->space = SPACE_DEVICE;
    } else if (!component->implicitly_managed || base->space != SPACE_DEVICE) {
        value->space = component->space;
    }
    if (component->rank != 0) {
        value->rank = component->rank;
        value->extents = component->extents;
    }
    if (means_device_copy(context, value))
        value->space = SPACE_DEVICE;
    return value_finish(context, value);
}

Value *select_component(const Context *context, Value *base, const char *name)
{
    Type type = base->type;
    Symbol *member = type.class == TYPE_DERIVED ? find_member(type.derived, name) : NULL;
    if (member && member->kind != SYMBOL_COMPONENT) {
        Value *procedure = value_of_procedure(context, complete(member), base->at);
        procedure->base = base;
        return procedure;
    }
    if (member) {
        while (base->type.derived != member->owner)
            base = direct_component(context, base, base->type.derived->components.items[0]);
        return direct_component(context, base, member);
    }
    if (type.class == TYPE_UNKNOWN || (type.class == TYPE_DERIVED && type.derived->is_partial))
        return unknown_part(value_unknown(base->at), base);
    if (type.class == TYPE_DERIVED)
        return unknown_part(complain(context, base->at, "type '%s' has no component '%s'",
                                     type.derived->name, name),
                            base);
    if (type.class == TYPE_COMPLEX && (text_equal(name, "re") || text_equal(name, "im"))) {
        Value *part = derive(VALUE_PART, base);
        part->type.class = TYPE_REAL;
        part->is_imaginary = name[0] == 'i';
        return value_finish(context, part);
    }
    if (text_equal(name, "kind") || (text_equal(name, "len") && type.class == TYPE_CHARACTER)) {
        Call call = {.context = *context, .at = base->at, .name = name, .wants_function = true};
        VEC_PUSH(call.actuals, (Actual){.value = base});
        return call_intrinsic(&call, name);
    }
    return unknown_part(complain(context, base->at, "%s is %s, which has no component '%s'",
                                 quote(base), type_spelling(type), name),
                        base);
}

// ---- Subscripts ----

static Value *analyse_limit(const Context *context, Expr *expr)
{
    Value *value = as_integer(context, analyse_expr(context, expr));
    expect_scalar(context, value, TYPE_INTEGER, "a bound or stride of a section");
    return value;
}

static Subscript analyse_subscript(const Context *context, Expr *expr)
{
    if (expr->kind == EXPR_RANGE) {
        Subscript triplet = {.kind = SUBSCRIPT_TRIPLET};
        triplet.lower = analyse_limit(context, expr->range.lower);
        triplet.upper = analyse_limit(context, expr->range.upper);
        triplet.stride = analyse_limit(context, expr->range.stride);
        return triplet;
    }
    Value *index = as_integer(context, analyse_expr(context, expr));
    if (index->type.class != TYPE_UNKNOWN && (index->type.class != TYPE_INTEGER || index->rank > 1))
        complain(context, index->at,
                 "a subscript must be an integer or a vector of them, but %s is %s", quote(index),
                 describe_type(index->type, index->rank));
    return (Subscript){.kind = index->rank > 0 ? SUBSCRIPT_VECTOR : SUBSCRIPT_SCALAR,
                       .index = index};
}

// An integer expression as a variable, or none, plus a constant.
typedef struct {
    const Symbol *variable;
    int64_t offset;
} Affine;

static bool as_affine(const Value *value, Affine *affine)
{
    *affine = (Affine){0};
    if (value_integer(value, &affine->offset))
        return true;
    if (value->kind == VALUE_SYMBOL && value->rank == 0) {
        affine->variable = value->symbol;
        return true;
    }
    if (value->kind == VALUE_PARENTHESES)
        return as_affine(value->operands.items[0], affine);
    int64_t step;
    if (value->kind != VALUE_BINARY || (value->op != OP_ADD && value->op != OP_SUBTRACT) ||
        !value_integer(value->operands.items[1], &step) ||
        !as_affine(value->operands.items[0], affine))
        return false;
    return value->op == OP_ADD ? !__builtin_add_overflow(affine->offset, step, &affine->offset)
                               : !__builtin_sub_overflow(affine->offset, step, &affine->offset);
}

// The length of `i:i+2` is a constant as well. Absent limits stand for `first` and `last`, which
// are NULL where they are not known.
static int64_t triplet_extent(const Subscript *triplet, const int64_t *first, const int64_t *last)
{
    Affine lower = {NULL, first ? *first : 0}, upper = {NULL, last ? *last : 0};
    int64_t stride = 1;
    if (!(triplet->lower ? as_affine(triplet->lower, &lower) : first != NULL) ||
        !(triplet->upper ? as_affine(triplet->upper, &upper) : last != NULL) ||
        (triplet->stride && !value_integer(triplet->stride, &stride)) ||
        lower.variable != upper.variable)
        return NOT_CONSTANT;
    return constant_trips(lower.offset, upper.offset, stride);
}

static void shape_section(const Context *context, Value *section)
{
    const Value *array = section->base;
    int64_t extents[MAX_RANK];
    int rank = 0;
    bool uncertain = false;
    for (int d = 0; d < section->subscripts.count; d++) {
        const Subscript *subscript = &section->subscripts.items[d];
        if (subscript->kind == SUBSCRIPT_SCALAR) {
            uncertain |= subscript->index->rank < 0;
        } else if (subscript->kind == SUBSCRIPT_VECTOR) {
            extents[rank++] = subscript->index->extents[0];
        } else {
            int64_t first = 0, last = 0, extent = array->extents[d];
            bool has_first = value_lower_bound(array, d, &first);
            bool has_last =
                has_first && extent >= 0 && !__builtin_add_overflow(first, extent - 1, &last);
            extents[rank++] =
                triplet_extent(subscript, has_first ? &first : NULL, has_last ? &last : NULL);
        }
    }
    // In `a(:)%b(2)` the shape is that of `a(:)`.
    const Value *parent = array->kind == VALUE_COMPONENT ? array->base : NULL;
    if (parent && parent->rank > 0 && rank > 0)
        complain(context, section->at, "only one part of a designator may be an array");
    if (parent && parent->rank != 0 && rank == 0)
        value_set_shape(section, parent->rank, parent->extents);
    else
        value_set_shape(section, uncertain ? RANK_UNKNOWN : rank, extents);
}

static Value *unknown_application(const Context *context, Value *value, Value *base,
                                  const ArgumentList *arguments)
{
    unknown_part(value, base);
    VEC_EACH (argument, *arguments)
        analyse_parts(context, argument->value, &value->operands);
    return value;
}

static Value *select_elements(const Context *context, Value *array, const ArgumentList *arguments)
{
    if (arguments->count != array->rank) {
        Value *fault =
            complain(context, array->at, "%s has rank %d, but %d subscript%s given", quote(array),
                     array->rank, arguments->count, arguments->count == 1 ? " is" : "s are");
        return unknown_application(context, fault, array, arguments);
    }
    Value *section = derive(VALUE_ELEMENT, array);
    VEC_EACH (argument, *arguments) {
        if (argument->keyword)
            complain(context, array->at, "%s is an array, and its subscripts have no keywords",
                     quote(array));
        Subscript subscript = analyse_subscript(context, argument->value);
        VEC_PUSH(section->subscripts, subscript);
    }
    shape_section(context, section);
    return value_finish(context, section);
}

static bool is_substring_range(const ArgumentList *arguments)
{
    return arguments->count == 1 && arguments->items[0].value->kind == EXPR_RANGE;
}

static Value *apply_to_data(const Context *context, Value *base, const ArgumentList *arguments)
{
    if (value_is_whole_array(base) && base->rank > 0)
        return select_elements(context, base, arguments);
    if (base->type.class == TYPE_CHARACTER && is_substring_range(arguments)) {
        Expr *range = arguments->items[0].value;
        Value *substring = derive(VALUE_SUBSTRING, base);
        Subscript limits = analyse_subscript(context, range);
        VEC_PUSH(substring->subscripts, limits);
        const int64_t whole = base->type.length;
        substring->type.length =
            type_character(triplet_extent(&limits, &(int64_t){1}, whole >= 0 ? &whole : NULL))
                .length;
        return value_finish(context, substring);
    }
    Value *value = base->type.class == TYPE_UNKNOWN
                       ? value_unknown(base->at)
                       : complain(context, base->at, "%s is not an array", quote(base));
    return unknown_application(context, value, base, arguments);
}

// ---- Telling elements from calls ----

// A scalar that has only been given a type turns out to be a function when it is called.
static bool may_be_function(const Symbol *symbol, const ArgumentList *arguments)
{
    if (symbol->kind != SYMBOL_VARIABLE && symbol->kind != SYMBOL_CONSTANT)
        return true;
    return symbol->kind == SYMBOL_VARIABLE && symbol->rank == 0 && !symbol->is_result &&
           symbol->scope->kind != SCOPE_CONSTRUCT && !symbol->initial && !symbol->common &&
           symbol->intent == INTENT_NONE && !symbol_has(symbol, ATTR_VALUE) &&
           !is_substring_range(arguments);
}

static Value *call_function(const Context *context, Expr *expr, Value *object)
{
    Call call = {.context = *context, .at = expr_location(expr), .wants_function = true};
    call.object = object;
    call.actuals = analyse_actuals(context, &expr->apply.arguments);
    return resolve_call(&call, expr->apply.base);
}

Value *analyse_apply(const Context *context, Expr *expr)
{
    Expr *base = expr->apply.base;
    if (base->kind == EXPR_COMPONENT) {
        Value *object = analyse_expr(context, base->component.base);
        const Symbol *member = object->type.class == TYPE_DERIVED
                                   ? find_member(object->type.derived, base->component.name)
                                   : NULL;
        if (member && member->kind != SYMBOL_COMPONENT)
            return call_function(context, expr, object);
        base->info = select_component(context, object, base->component.name);
        base->info->syntax = base;
        return apply_to_data(context, base->info, &expr->apply.arguments);
    }
    if (base->kind == EXPR_NAME) {
        const Symbol *symbol = scope_find(context->scope, base->name);
        if (symbol ? may_be_function(symbol, &expr->apply.arguments)
                   : !is_substring_range(&expr->apply.arguments))
            return call_function(context, expr, NULL);
    }
    return apply_to_data(context, analyse_expr(context, base), &expr->apply.arguments);
}
