// Array constructors, implied dos and structure constructors.
#include "sema/fortran/extensions/extensions.h"
#include "sema/fortran/fold/fold.h"

// ---- Implied dos ----

static Value *analyse_loop_limit(const Context *context, Expr *expr, bool is_real)
{
    Value *value = (is_real ? as_number : as_integer)(context, analyse_expr(context, expr));
    expect_scalar(context, value, TYPE_INTEGER, "a bound of an implied do");
    return value;
}

static int64_t items_size(const ValueList *items)
{
    int64_t total = 0;
    VEC_EACH (item, *items) {
        int64_t size = value_size(*item);
        if (size < 0 || __builtin_add_overflow(total, size, &total))
            return NOT_CONSTANT;
    }
    return total;
}

// gfortran still lets the index be real.
static Subscript analyse_progression(const Context *context, Expr *first, Expr *last, Expr *step,
                                     bool is_real)
{
    Subscript range = {.kind = SUBSCRIPT_TRIPLET};
    range.lower = analyse_loop_limit(context, first, is_real);
    range.upper = analyse_loop_limit(context, last, is_real);
    range.stride = analyse_loop_limit(context, step, is_real);
    return range;
}

static Value *finish_implied_do(Value *loop)
{
    if (loop->operands.count)
        loop->type = loop->operands.items[0]->type;
    int64_t first, step, trips = triplet_trips(&loop->subscripts.items[0], &first, &step);
    int64_t size = extents_size(2, (int64_t[]){trips, items_size(&loop->operands)});
    value_set_shape(loop, 1, &size);
    return loop;
}

// nvfortran reads `[1:n]` as `[(i, i = 1, n)]`.
static Value *analyse_triplet_item(const Context *context, Expr *item)
{
    Value *loop = item->info = value_new(VALUE_IMPLIED_DO, expr_location(item));
    loop->syntax = item;
    Subscript range = analyse_progression(context, item->range.lower, item->range.upper,
                                          item->range.stride, false);
    loop->is_extension = true;
    VEC_PUSH(loop->subscripts, range);
    Scope *scope = scope_new(SCOPE_CONSTRUCT, context->scope);
    scope->names->code = context->code;
    loop->symbol = index_new(scope, intern("item"), loop->at);
    loop->symbol->type = type_make(TYPE_INTEGER, context->scope->kinds.integer);
    VEC_PUSH(loop->operands, value_of_symbol(context, loop->symbol, loop->at));
    return finish_implied_do(loop);
}

// It also lets parentheses group the items of a list.
static void analyse_items(const Context *context, ExprList items, bool has_local_index, Value *list)
{
    VEC_EACH (cursor, items) {
        Expr *item = *cursor;
        if (item->kind == EXPR_LIST) {
            analyse_items(context, item->array.items, has_local_index, list);
            continue;
        }
        Value *operand = item->kind == EXPR_IMPLIED_DO
                             ? analyse_implied_do(context, item, has_local_index)
                         : item->kind == EXPR_RANGE ? analyse_triplet_item(context, item)
                                                    : analyse_expr(context, item);
        VEC_PUSH(list->operands, operand);
    }
}

Value *analyse_implied_do(const Context *context, Expr *expr, bool has_local_index)
{
    const LoopControl *control = expr->implied_do.control;
    Value *loop = expr->info = value_new(VALUE_IMPLIED_DO, expr_location(expr));
    loop->syntax = expr;
    Context inner = *context;
    if (has_local_index && control->variable->kind == EXPR_NAME) {
        inner.scope = scope_new(SCOPE_CONSTRUCT, context->scope);
        inner.scope->names->code = context->code;
        loop->symbol = declare_index(context, inner.scope, control->variable, NULL);
    } else {
        declare_if_implicit(context, control->variable);
        loop->symbol = analyse_expr(context, control->variable)->symbol;
    }
    Subscript range = analyse_progression(context, control->first, control->last, control->step,
                                          control->variable->info->type.class != TYPE_INTEGER);
    VEC_PUSH(loop->subscripts, range);
    expect_scalar(context, control->variable->info, TYPE_INTEGER, "the index of an implied do");
    analyse_items(&inner, expr->implied_do.items, has_local_index, loop);
    return finish_implied_do(loop);
}

// ---- Arrays ----

// nvfortran accepts items of mixed types, kinds and lengths, so the widest is taken.
static void widen_to_item(Type *type, const Value *item)
{
    if (item->kind == VALUE_IMPLIED_DO) {
        VEC_EACH (inner, item->operands)
            widen_to_item(type, *inner);
    } else if (type_is_numeric(*type) && type_is_numeric(item->type) && !item->is_boz &&
               value_size(item) != 0) {
        *type = type_common(*type, item->type);
    } else if (type->class == TYPE_CHARACTER && item->type.class == TYPE_CHARACTER) {
        type->length = MAX(type->length, item->type.length);
    }
}

static bool check_item(const Context *context, Type type, bool is_stated, Value *item)
{
    if (item->kind == VALUE_IMPLIED_DO) {
        VEC_EACH (inner, item->operands)
            if (!check_item(context, type, is_stated, *inner))
                return false;
        return true;
    }
    adapt_boz(item, type);
    if (is_assignable(type, item->type) &&
        (is_stated || item->type.class != TYPE_LOGICAL || type.class == TYPE_LOGICAL))
        return true;
    complain(context, item->at, "%s is %s, but the array constructor holds %s", quote(item),
             type_spelling(item->type), type_spelling(type));
    return false;
}

Value *analyse_array(const Context *context, Expr *expr)
{
    Value *array = value_new(VALUE_ARRAY, expr_location(expr));
    array->syntax = expr;
    analyse_items(context, expr->array.items, true, array);
    const TypeSpec *spec = expr->array.type;
    if (spec) {
        array->type = resolve_type(context, spec, NULL);
    } else if (array->operands.count) {
        array->type = array->operands.items[0]->type;
        array->type.polymorphic = false;
        VEC_EACH (item, array->operands)
            widen_to_item(&array->type, *item);
    }
    value_set_shape(array, 1, &(int64_t){items_size(&array->operands)});
    VEC_EACH (item, array->operands)
        if (!check_item(context, array->type, spec != NULL, *item))
            return array;
    return value_finish(context, array);
}

// ---- Structures ----

typedef struct {
    const Call *call;
    int next_positional;
    int used;
    bool failed;
} Construction;

static Value *take_keyword(Construction *construction, const char *name)
{
    VEC_EACH (actual, construction->call->actuals)
        if (actual->keyword == name) {
            construction->used++;
            return actual->value;
        }
    return NULL;
}

static Value *next_positional(const Construction *construction)
{
    const ActualList *actuals = &construction->call->actuals;
    int next = construction->next_positional;
    return next < actuals->count && !actuals->items[next].keyword ? actuals->items[next].value
                                                                  : NULL;
}

static Value *take_positional(Construction *construction)
{
    Value *value = next_positional(construction);
    construction->next_positional += value != NULL;
    construction->used += value != NULL;
    return value;
}

static Value *component_value(Construction *construction, const Symbol *component)
{
    const Call *call = construction->call;
    Value *value = take_positional(construction);
    if (!value)
        value = take_keyword(construction, component->name);
    if (!value) {
        if (!component->initial && !symbol_has(component, ATTR_ALLOCATABLE) &&
            !construction->failed) {
            construction->failed = true;
            complain(&call->context, call->at,
                     "the constructor of '%s' has no value for component '%s'", call->name,
                     component->name);
        }
        return component->initial;
    }
    adapt_boz(value, component->type);
    const Value declared = {.rank = component->rank, .extents = component->extents};
    if (component->kind == SYMBOL_PROCEDURE || value->intrinsic == INTRINSIC_NULL ||
        (is_assignable(component->type, value->type) && !shape_mismatch(&declared, value) &&
         (component->rank != 0 || value->rank <= 0)))
        return value;
    construction->failed = true;
    complain(&call->context, value->at, "component '%s' is %s, and cannot take %s, which is %s",
             component->name, describe_type(component->type, component->rank), quote(value),
             describe_type(value->type, value->rank));
    return value;
}

static Value *build_structure(Construction *construction, DerivedType *type)
{
    Value *structure = value_new(VALUE_STRUCTURE, construction->call->at);
    structure->type = type_derived(type);
    if (type->parent) {
        Value *parent = take_keyword(construction, type->components.items[0]->name);
        // gfortran and nvfortran also take a whole parent by position.
        const Value *next = next_positional(construction);
        if (!parent && next && type_equal(next->type, type_derived(type->parent)))
            parent = take_positional(construction);
        VEC_PUSH(structure->operands,
                 parent ? parent : build_structure(construction, type->parent));
    }
    for (int i = structure->operands.count; i < type->components.count; i++)
        VEC_PUSH(structure->operands, component_value(construction, type->components.items[i]));
    return construction->failed ? structure : value_finish(&construction->call->context, structure);
}

Value *construct_structure(const Call *call, DerivedType *type)
{
    Construction construction = {.call = call};
    Value *structure = type->is_partial ? NULL : build_structure(&construction, type);
    if (structure && !construction.failed && construction.used < call->actuals.count) {
        construction.failed = true;
        complain(&call->context, call->at,
                 "a value in this constructor matches no component of '%s'", type->name);
    }
    if (structure && !construction.failed)
        return structure;
    Value *unknown = unknown_call(call);
    unknown->type = type_derived(type);
    unknown->rank = 0;
    return unknown;
}
