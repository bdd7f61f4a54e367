// Constants, constructors and operators in forms that gfortran refuses.
#include "codegen/host_fortran/lenient/lenient.h"

#include "codegen/host_fortran/data/data.h"

#include <inttypes.h>

// Returns the new text of a value, or NULL if it leaves the value alone or edits only its parts.
typedef const char *Rewrite(Patcher *patcher, const Value *value);

// A BOZ constant may stand wherever a number may.
static const char *boz_as_number(Patcher *patcher, const Value *value)
{
    int64_t number = 0;
    int kind = value->type.kind;
    if (!value->is_boz)
        return NULL;
    if (value->type.class == TYPE_REAL)
        return converted(patcher, text_of(patcher, value), type_make(TYPE_REAL, kind));
    if (!value_integer(value, &number))
        return NULL;
    // The most negative integer has no literal.
    if (number < 0)
        return text_format("(%" PRId64 "_%d - 1_%d)", number + 1, kind, kind);
    return text_format("%" PRId64 "_%d", number, kind);
}

// An integer literal that is too large for the default kind has kind 8.
static const char *long_literal(Patcher *patcher, const Value *value)
{
    int64_t number = 0;
    if (value->syntax->kind != EXPR_INTEGER || value->syntax->literal.kind ||
        !value_integer(value, &number) || number <= (int64_t)INT32_MAX + 1)
        return NULL;
    return text_format("%s_8", text_of(patcher, value));
}

// The parts of a complex literal may be any expressions.
static const char *complex_of_variables(Patcher *patcher, const Value *value)
{
    if (value->syntax->kind != EXPR_COMPLEX || value->kind != VALUE_INTRINSIC || value->constant)
        return NULL;
    return text_format("%s(%s, %s, %d)", intrinsic_name(patcher, "cmplx"),
                       text_of(patcher, value->operands.items[0]),
                       text_of(patcher, value->operands.items[1]), value->type.kind);
}

static bool has_other_type(const Value *item, Type type)
{
    if (item->kind != VALUE_IMPLIED_DO)
        return type_is_known(item->type) &&
               (!type_equal(item->type, type) ||
                (type.class == TYPE_CHARACTER && item->type.length >= 0 &&
                 item->type.length != type.length));
    VEC_EACH (inner, item->operands)
        if (has_other_type(*inner, type))
            return true;
    return false;
}

// The items of an array constructor may differ in type, kind and length.
static const char *mixed_constructor(Patcher *patcher, const Value *value)
{
    Type type = value->type;
    if (value->kind != VALUE_ARRAY || value->syntax->array.type ||
        !(type_is_numeric(type) || (type.class == TYPE_CHARACTER && type.length >= 0)))
        return NULL;
    StringList items = {0};
    bool is_mixed = false;
    VEC_EACH (item, value->operands)
        is_mixed |= has_other_type(*item, type);
    for (int i = 0; is_mixed && i < value->operands.count; i++)
        VEC_PUSH(items, text_of(patcher, value->operands.items[i]));
    return is_mixed ? text_format("[%s :: %s]", type_text(patcher, NULL, type), comma_list(items))
                    : NULL;
}

void forgive_type_spec(Patcher *patcher, const TypeSpec *type)
{
    static const char *const names[] = {[SPEC_INTEGER] = "integer",
                                        [SPEC_REAL] = "real",
                                        [SPEC_COMPLEX] = "complex",
                                        [SPEC_LOGICAL] = "logical"};
    if (type && type->bytes && type->kind <= SPEC_LOGICAL && names[type->kind])
        edit_span(patcher->edits, patcher->frame->stmt->source, type->span,
                  text_format("%s(%d)", names[type->kind],
                              type->bytes / (type->kind == SPEC_COMPLEX ? 2 : 1)));
}

void forgive_real_number(Patcher *patcher, const Value *number)
{
    if (number && number->type.class == TYPE_REAL)
        rewrite(patcher, number,
                text_format("%s(%s)", intrinsic_name(patcher, "int"), text_of(patcher, number)));
}

static const char *real_limits(Patcher *patcher, const Value *value)
{
    if (value->kind != VALUE_IMPLIED_DO || !value->symbol ||
        value->symbol->type.class != TYPE_INTEGER)
        return NULL;
    const Subscript *limits = &value->subscripts.items[0];
    forgive_real_number(patcher, limits->lower);
    forgive_real_number(patcher, limits->upper);
    forgive_real_number(patcher, limits->stride);
    return NULL;
}

static bool is_negation(const Expr *expr)
{
    return expr->kind == EXPR_UNARY && expr->operation.op == OP_NOT;
}

// gfortran takes the second `.not.` for a defined operator.
static const char *double_negation(Patcher *patcher, const Value *value)
{
    const Expr *syntax = value->syntax;
    if (!is_negation(syntax) || !is_negation(syntax->operation.left) ||
        value->type.class != TYPE_LOGICAL)
        return NULL;
    return text_format(".not. (%s)", edited_expr(patcher->edits, syntax->operation.left));
}

static const char *old_spelling(Patcher *patcher, const Value *value)
{
    const Expr *syntax = value->syntax;
    if (syntax->kind == EXPR_LOGICAL && !syntax->literal.text[1])
        return *syntax->literal.text == 't' ? ".true." : ".false.";
    if (syntax->kind == EXPR_APPLY && syntax->apply.base->kind == EXPR_NAME &&
        text_equal(syntax->apply.base->name, "%loc") && patcher->frame->stmt->kind != STMT_CALL)
        edit_expr(patcher->edits, syntax->apply.base, "loc");
    if (syntax->kind == EXPR_ARRAY)
        forgive_type_spec(patcher, syntax->array.type);
    int at = syntax->kind == EXPR_BINARY ? syntax->operation.offset : 0;
    if (syntax->kind == EXPR_BINARY && syntax->operation.op == OP_NE &&
        syntax->source->text[at] == '<')
        edit_span(patcher->edits, syntax->source, (Span){at, at + 2}, "/=");
    return NULL;
}

// `[1:9:2]`. The index only lends its type, so one variable of a module serves them all.
static const char *triplet_item(Patcher *patcher, const Value *value)
{
    if (value->kind != VALUE_IMPLIED_DO || value->syntax->kind != EXPR_RANGE)
        return NULL;
    const Subscript *limits = &value->subscripts.items[0];
    add_use(patcher, "cufc_legacy");
    return text_format("(cufc_item, cufc_item = %s, %s, %s)", text_of(patcher, limits->lower),
                       text_of(patcher, limits->upper),
                       limits->stride ? text_of(patcher, limits->stride) : "1");
}

static Rewrite *const rewrites[] = {
    real_limits,  old_spelling,         triplet_item,      boz_as_number,
    long_literal, complex_of_variables, mixed_constructor, double_negation,
};

void forgive_value(Patcher *patcher, Value *value)
{
    if (!value->syntax || spell_conversion(patcher, value))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(rewrites); i++) {
        const char *text = rewrites[i](patcher, value);
        if (text)
            rewrite(patcher, value, text);
    }
    forgive_operands(patcher, value);
    if (value->syntax->kind == EXPR_APPLY)
        forgive_library_call(patcher, value);
}
