// Spellings of constants, constructors and operators that gfortran refuses.
#include "sema/fortran/extensions/extensions.h"

#include <inttypes.h>
#include <string.h>

void review_type_spec(const Review *review, const TypeSpec *type)
{
    static const char *const names[] = {[SPEC_INTEGER] = "integer",
                                        [SPEC_REAL] = "real",
                                        [SPEC_COMPLEX] = "complex",
                                        [SPEC_LOGICAL] = "logical"};
    // Outside a declaration, gfortran lacks `real*8`.
    if (type && type->bytes && type->kind <= SPEC_LOGICAL && names[type->kind])
        fix_span(review, review->context.stmt, type->span,
                 text_format("%s(%d)", names[type->kind],
                             type->bytes / (type->kind == SPEC_COMPLEX ? 2 : 1)));
}

bool has_sure_length(const Value *string)
{
    return string->type.class == TYPE_CHARACTER && string->type.length >= 0 &&
           string->type.kind == 1;
}

// Whether the items differ from the type. Clears `is_sure` if a value might not fit in it.
static bool are_mixed(ValueList items, Type type, bool *is_sure)
{
    bool found = false;
    VEC_EACH (each, items) {
        const Value *item = *each;
        if (item->kind == VALUE_IMPLIED_DO) {
            found |= are_mixed(item->operands, type, is_sure);
            continue;
        }
        if (value_size(item) == 0)
            continue;
        found |= !type_equal(item->type, type) ||
                 (type.class == TYPE_CHARACTER && item->type.length != type.length);
        *is_sure &= type.class == TYPE_CHARACTER
                        ? has_sure_length(item)
                        : type_is_numeric(type) && type_is_known(item->type);
    }
    return found;
}

// A constructor whose items differ in type, kind or length is given the widest.
static void review_constructor(const Review *review, const Expr *array)
{
    const Value *value = unconverted(array);
    bool is_sure = true;
    review_type_spec(review, array->array.type);
    if (!value || value->kind != VALUE_ARRAY || array->array.type ||
        !are_mixed(value->operands, value->type, &is_sure) || !is_sure)
        return;
    const char *opening = array->source->text[array->span.begin] == '[' ? "[" : "(/";
    fix_span(review, review->context.stmt,
             (Span){array->span.begin, array->span.begin + (int)strlen(opening)},
             value->type.class == TYPE_CHARACTER
                 ? text_format("%scharacter(len=%d) :: ", opening, value->type.length)
                 : text_format("%s%s :: ", opening, type_spelling(value->type)));
}

// An integer literal that is too large for the default kind has kind 8. The most negative integer
// can only be written as the negation of such a one.
static void review_integer(const Review *review, const Expr *literal)
{
    const char *digits = literal->literal.text;
    if (literal->literal.kind || g_hash_table_contains(review->noted, literal) ||
        g_ascii_strtoull(digits, NULL, 10) <= INT32_MAX ||
        review->context.scope->kinds.integer == 8 ||
        flag_value(&review->context, "-fno-range-check"))
        return;
    if (g_ascii_strtoull(digits, NULL, 10) > (guint64)INT64_MAX + 1)
        error_at(expr_location(literal), "%s is too large for integer(8)", digits);
    fix_expr(review, literal, text_format("%s_8", digits));
}

void review_constant(const Review *review, const Expr *expr)
{
    const Expr *operand = expr->kind == EXPR_UNARY ? expr->operation.left : NULL;
    Value *value = unconverted(expr);
    if (expr->kind == EXPR_BINARY && (expr->operation.op == OP_AND || expr->operation.op == OP_OR))
        review_short_circuit(review, expr);
    if (expr->kind == EXPR_INTEGER)
        review_integer(review, expr);
    else if (expr->kind == EXPR_ARRAY)
        review_constructor(review, expr);
    else if (expr->kind == EXPR_LOGICAL && !expr->literal.text[1])
        fix_expr(review, expr, *expr->literal.text == 't' ? ".true." : ".false.");
    else if (expr->kind == EXPR_BINARY && expr->operation.op == OP_NE &&
             expr->source->text[expr->operation.offset] == '<')
        fix_span(review, review->context.stmt,
                 (Span){expr->operation.offset, expr->operation.offset + 2}, "/=");
    else if (operand && expr->operation.op == OP_NEGATE && operand->kind == EXPR_INTEGER &&
             text_equal(operand->literal.text, "2147483648"))
        g_hash_table_add(review->noted, (void *)operand);
    else if (operand && expr->operation.op == OP_NOT && operand->kind == EXPR_UNARY &&
             operand->operation.op == OP_NOT && value && value->kind == VALUE_UNARY)
        value->is_extension = true; // gfortran takes the second `.not.` for a defined operator
}

// ---- Data statements ----

// TYPE_UNKNOWN unless all the objects are of one class.
static TypeClass class_of_objects(ExprList objects)
{
    TypeClass common = TYPE_NONE;
    VEC_EACH (object, objects) {
        TypeClass class = (*object)->kind == EXPR_IMPLIED_DO
                              ? class_of_objects((*object)->implied_do.items)
                              : (*object)->info->type.class;
        common = common == TYPE_NONE || common == class ? class : TYPE_UNKNOWN;
    }
    return common;
}

// NULL if the constant suits the class as it is.
static const char *data_constant(Scope *scope, const Expr *constant, TypeClass class)
{
    int true_value = scope->names->analysis->program->true_value;
    if (constant->kind == EXPR_LOGICAL && (class == TYPE_INTEGER || class == TYPE_REAL))
        return text_format("%d", *constant->literal.text == 't' ? true_value : 0);
    if (class != TYPE_LOGICAL)
        return NULL;
    if (constant->kind == EXPR_INTEGER)
        return g_ascii_strtoll(constant->literal.text, NULL, 10) ? ".true." : ".false.";
    if (constant->kind != EXPR_NAME || constant->name[1] || !strchr("tf", *constant->name))
        return NULL;
    const Symbol *named = scope_find(scope, constant->name);
    if (named ? named->kind != SYMBOL_VARIABLE : scope_find_opaque(scope, constant->name) != NULL)
        return NULL;
    return *constant->name == 't' ? ".true." : ".false.";
}

void review_data(const Review *review)
{
    VEC_EACH (group, review->context.stmt->groups) {
        TypeClass class = class_of_objects(group->objects);
        VEC_EACH (value, group->values) {
            const Expr *constant =
                (*value)->kind == EXPR_BINARY ? (*value)->operation.right : *value;
            const char *text = data_constant(review->context.scope, constant, class);
            if (text)
                fix_expr(review, constant, text);
        }
    }
}
