// The entry point for analysing an expression, and what all kinds of expression share.
#include "sema/fortran/expressions/expression.h"

#include "parser/fortran/walk.h"
#include "sema/fortran/fold/fold.h"

#include <inttypes.h>

Value *value_new(ValueKind kind, Location at)
{
    Value *value = NEW(Value);
    value->kind = kind;
    value->at = at;
    return value;
}

Value *value_unknown(Location at)
{
    Value *value = value_new(VALUE_UNKNOWN, at);
    value->rank = RANK_UNKNOWN;
    return value;
}

int64_t *value_set_shape(Value *value, int rank, const int64_t *extents)
{
    value->rank = rank > MAX_RANK ? RANK_UNKNOWN : rank;
    int64_t *copy = value->rank > 0 ? NEW_ARRAY(int64_t, rank) : NULL;
    for (int d = 0; d < value->rank; d++)
        copy[d] = extents ? extents[d] : NOT_CONSTANT;
    value->extents = copy;
    return copy;
}

Value *value_finish(const Context *context, Value *value)
{
    value->constant =
        fold_value(value, context->wants_constant ? CONSTANT_LIMIT : OPTIONAL_CONSTANT_LIMIT);
    if (value->constant) {
        value->type.length = value->constant->type.length;
        value->rank = value->constant->rank;
        value->extents = value->constant->extents;
    }
    return value;
}

// ---- Messages ----

Value *complain(const Context *context, Location at, const char *format, ...)
{
    if (context->code != CODE_HOST) {
        va_list arguments;
        va_start(arguments, format);
        g_autofree char *message = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        error_at(at, "%s", message);
    }
    return value_unknown(at);
}

const char *describe_type(Type type, int rank)
{
    if (rank == 0 || rank == RANK_UNKNOWN)
        return type_spelling(type);
    if (rank == RANK_ASSUMED)
        return text_format("an assumed-rank array of %s", type_spelling(type));
    return text_format("a rank-%d array of %s", rank, type_spelling(type));
}

const char *quote(const Value *value)
{
    if (value->syntax)
        return text_format("'%s'", expr_text(value->syntax));
    return value->symbol ? text_format("'%s'", value->symbol->name) : "the value";
}

bool expect_scalar(const Context *context, const Value *value, TypeClass class, const char *what)
{
    if (!value || value->type.class == TYPE_UNKNOWN ||
        (value->type.class == class && (value->rank == 0 || value->rank == RANK_UNKNOWN)))
        return true;
    complain(context, value->at, "%s must be a scalar %s, but %s is %s", what,
             type_spelling(type_make(class, 0)), quote(value),
             describe_type(value->type, value->rank));
    return false;
}

// ---- Shapes and types that must agree ----

const char *shape_mismatch(const Value *left, const Value *right)
{
    if (left->rank <= 0 || right->rank <= 0)
        return NULL;
    if (left->rank != right->rank)
        return text_format("ranks %d and %d", left->rank, right->rank);
    for (int d = 0; d < left->rank; d++)
        if (left->extents[d] >= 0 && right->extents[d] >= 0 &&
            left->extents[d] != right->extents[d])
            return text_format("extents %" PRId64 " and %" PRId64 " in dimension %d",
                               left->extents[d], right->extents[d], d + 1);
    return NULL;
}

bool value_conform(const Context *context, Value *value)
{
    int64_t *extents = NULL;
    bool uncertain = false;
    value->rank = 0;
    VEC_EACH (cursor, value->operands) {
        const Value *operand = *cursor;
        uncertain |= operand && operand->rank < 0;
        if (!operand || operand->rank <= 0)
            continue;
        const char *mismatch = shape_mismatch(value, operand);
        if (mismatch) {
            complain(context, operand->at, "the arrays of this operation do not conform: %s",
                     mismatch);
            return false;
        }
        if (!extents)
            extents = value_set_shape(value, operand->rank, NULL);
        for (int d = 0; d < operand->rank; d++)
            extents[d] = MAX(extents[d], operand->extents[d]);
    }
    if (uncertain && !extents)
        value->rank = RANK_UNKNOWN;
    return true;
}

bool is_assignable(Type target, Type source)
{
    if (target.class == TYPE_UNKNOWN || source.class == TYPE_UNKNOWN || target.class == TYPE_ANY)
        return true;
    if (target.class == TYPE_DERIVED && source.class == TYPE_DERIVED)
        return target.polymorphic ? type_extends(source.derived, target.derived)
                                  : type_equal(target, source);
    return target.class == source.class || (type_is_numeric(target) && type_is_numeric(source)) ||
           (target.class == TYPE_INTEGER && source.class == TYPE_LOGICAL) ||
           (target.class == TYPE_LOGICAL && source.class == TYPE_INTEGER);
}

// ---- Dispatch ----

typedef struct {
    const Context *context;
    ValueList *parts;
} Parts;

static void analyse_part(Expr *expr, void *parts)
{
    analyse_parts(((Parts *)parts)->context, expr, ((Parts *)parts)->parts);
}

void analyse_parts(const Context *context, Expr *expr, ValueList *parts)
{
    if (!expr || expr->kind == EXPR_STAR || expr->kind == EXPR_ANY_RANK)
        return;
    if (expr->kind == EXPR_RANGE || expr->kind == EXPR_LIST) {
        expr_each_child(expr, analyse_part, &(Parts){context, parts});
        return;
    }
    Value *value = analyse_expr(context, expr);
    if (parts)
        VEC_PUSH(*parts, value);
}

static Value *analyse_parentheses(const Context *context, Expr *expr)
{
    Value *inner = analyse_expr(context, expr->operation.left);
    Value *value = value_new(VALUE_PARENTHESES, expr_location(expr));
    value->type = inner->type;
    value->rank = inner->rank;
    value->extents = inner->extents;
    value->constant = inner->constant;
    VEC_PUSH(value->operands, inner);
    return value;
}

static Value *dispatch(const Context *context, Expr *expr)
{
    switch (expr->kind) {
    case EXPR_INTEGER:
    case EXPR_REAL:
    case EXPR_LOGICAL:
    case EXPR_STRING:
    case EXPR_BOZ:
        return analyse_literal(context, expr);
    case EXPR_COMPLEX:
        return analyse_complex_literal(context, expr);
    case EXPR_NAME:
        return analyse_name(context, expr);
    case EXPR_APPLY:
        return analyse_apply(context, expr);
    case EXPR_COMPONENT:
        return select_component(context, analyse_expr(context, expr->component.base),
                                expr->component.name);
    case EXPR_PARENTHESES:
        return analyse_parentheses(context, expr);
    case EXPR_UNARY:
    case EXPR_BINARY:
        return analyse_operation(context, expr);
    case EXPR_ARRAY:
        return analyse_array(context, expr);
    case EXPR_IMPLIED_DO:
        return analyse_implied_do(context, expr, false);
    default:
        break;
    }
    const char *fault = expr->kind == EXPR_COINDEX ? "coarrays are not supported in device code"
                        : expr->kind == EXPR_LABEL
                            ? "alternate returns are not supported in device code"
                            : "a value is needed here";
    Value *value = complain(context, expr_location(expr), "%s", fault);
    expr_each_child(expr, analyse_part, &(Parts){context, &value->operands});
    return value;
}

Value *analyse_expr(const Context *context, Expr *expr)
{
    if (!expr)
        return NULL;
    expr->info = dispatch(context, expr);
    expr->info->syntax = expr;
    return expr->info;
}

Value *analyse_outermost(const Context *context, Expr *expr)
{
    Value *value = analyse_expr(context, expr);
    check_device_value(context, value);
    return value;
}

bool analyse_integer_constant(const Context *context, Expr *expr, int64_t *integer)
{
    Value *value = analyse_expr(context, expr);
    if (value_integer(value, integer))
        return true;
    const char *module = value_opaque_module(value);
    if (module && context->code != CODE_HOST)
        report_opaque(context, value->at, quote(value), module);
    else if (value->kind != VALUE_UNKNOWN)
        complain(context, value->at, "%s must be an integer constant", quote(value));
    return false;
}
