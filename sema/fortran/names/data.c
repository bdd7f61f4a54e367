// Data statements. Their values are worked out only for device code, where they become tables.
#include "sema/fortran/expressions/expression.h"
#include "sema/fortran/fold/fold.h"

// The values of one group, in order and with repeat counts applied.
typedef struct {
    const Context *context;
    const ExprList *values;
    int next;
    Value *current;
    int64_t repeats_left;
} ValueStream;

static Value *next_value(ValueStream *stream)
{
    while (stream->repeats_left <= 0) {
        if (stream->next == stream->values->count)
            return NULL;
        Expr *expr = stream->values->items[stream->next++];
        stream->repeats_left = 1;
        if (expr->kind == EXPR_BINARY && expr->operation.op == OP_MULTIPLY) {
            analyse_integer_constant(stream->context, expr->operation.left, &stream->repeats_left);
            expr = expr->operation.right;
        }
        stream->current = analyse_expr(stream->context, expr);
    }
    stream->repeats_left--;
    return stream->current;
}

// Elements that no statement mentions are zero, or blank.
static bool prepare_table(Symbol *symbol)
{
    if (symbol->constant)
        return true;
    int64_t size = symbol_size(symbol);
    if (size < 0 || size > CONSTANT_LIMIT || type_bytes(symbol->type) < 0) {
        error_at(symbol->at, "'%s' is in a data statement, so it needs a constant size",
                 symbol->name);
        return false;
    }
    Constant *table = constant_new(symbol->type, symbol->rank, symbol->extents);
    for (int64_t i = 0; i < size && symbol->type.class == TYPE_CHARACTER; i++)
        scalar_convert((Scalar){.text = ""}, type_character(0), symbol->type, &table->elements[i]);
    symbol->constant = table;
    return true;
}

// The elements at `positions`, or all of them if that is NULL.
static bool fill(ValueStream *stream, Symbol *symbol, const Constant *positions)
{
    if (!prepare_table(symbol))
        return false;
    for (int64_t i = 0; i < (positions ? positions : symbol->constant)->count; i++) {
        Value *value = next_value(stream);
        if (!value) {
            error_at(symbol->at, "the data statement has too few values for '%s'", symbol->name);
            return false;
        }
        adapt_boz(value, symbol->type);
        const Constant *constant = value->constant;
        int64_t position = positions ? positions->elements[i].integer : i;
        if (!constant || constant->rank != 0 ||
            !scalar_convert(constant->elements[0], constant->type, symbol->type,
                            &symbol->constant->elements[position])) {
            error_at(value->at, "%s is not a constant that suits '%s'", quote(value), symbol->name);
            return false;
        }
    }
    return true;
}

static bool fill_object(Value *object, void *stream)
{
    if (object->kind == VALUE_IMPLIED_DO)
        return each_implied_item(object, fill_object, stream);
    if (object->kind == VALUE_SYMBOL)
        return fill(stream, object->symbol, NULL);
    bool is_element = object->kind == VALUE_ELEMENT && object->base->kind == VALUE_SYMBOL &&
                      object->type.class != TYPE_DERIVED;
    if (!is_element) {
        error_at(object->at, "a data statement for part of a string or structure is not supported "
                             "in device code");
        return false;
    }
    const Constant *positions = selected_positions(object);
    if (!positions)
        error_at(object->at, "the subscripts of %s must be constants within its bounds",
                 quote(object));
    return positions && fill(stream, object->base->symbol, positions);
}

static void mark_object(const Value *object)
{
    Symbol *root = value_root(object);
    if (root)
        root->in_data = true;
    if (object->kind == VALUE_IMPLIED_DO)
        VEC_EACH (item, object->operands)
            mark_object(*item);
}

void analyse_data(const Context *context, const Stmt *stmt)
{
    VEC_EACH (group, stmt->groups) {
        ValueStream stream = {.context = context, .values = &group->values};
        bool filling = context->code != CODE_HOST;
        VEC_EACH (cursor, group->objects) {
            Expr *expr = *cursor;
            Value *object = expr->kind == EXPR_IMPLIED_DO ? analyse_implied_do(context, expr, true)
                                                          : analyse_expr(context, expr);
            mark_object(object);
            filling = filling && object->kind != VALUE_UNKNOWN && fill_object(object, &stream);
        }
        const Value *extra = filling ? next_value(&stream) : NULL;
        if (extra)
            warning_at(extra->at, "the data statement has more values than variables");
    }
}

void analyse_old_style_values(const Context *context, Symbol *symbol, const ExprList *values)
{
    symbol->in_data = true;
    if (context->code != CODE_HOST)
        fill(&(ValueStream){.context = context, .values = values}, symbol, NULL);
}
