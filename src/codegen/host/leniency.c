// The table of forgiven expressions.
#include "codegen/host/leniency.h"

#include "codegen/host/mismatches.h"
#include "codegen/host/storage.h"

#include <inttypes.h>
#include <string.h>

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
        return text_format("real(%s, %d)", text_of(patcher, value), kind);
    if (!value_integer(value, &number))
        return NULL;
    // The most negative integer has no literal.
    if (number < 0)
        return text_format("(%" PRId64 "_%d - 1_%d)", number + 1, kind, kind);
    return text_format("%" PRId64 "_%d", number, kind);
}

// == and /= compare logicals, and bind more tightly than .eqv. would.
static const char *logical_comparison(Patcher *patcher, const Value *value)
{
    if (value->kind != VALUE_BINARY || (value->op != OP_EQ && value->op != OP_NE))
        return NULL;
    const Value *left = value->operands.items[0];
    const Value *right = value->operands.items[1];
    if (left->type.class != TYPE_LOGICAL || right->type.class != TYPE_LOGICAL)
        return NULL;
    return text_format("(%s %s %s)", text_of(patcher, left),
                       value->op == OP_EQ ? ".eqv." : ".neqv.", text_of(patcher, right));
}

// The logical operators and the bit intrinsics each take the other's operands.
static const struct {
    IntrinsicId intrinsic;
    Operator op;
} bit_operations[] = {
    {INTRINSIC_NOT, OP_NOT},
    {INTRINSIC_IAND, OP_AND},
    {INTRINSIC_IOR, OP_OR},
    {INTRINSIC_IEOR, OP_NEQV},
};

static bool has_operands_of(const Value *value, TypeClass class)
{
    VEC_EACH (operand, value->operands)
        if (!*operand || (*operand)->type.class != class)
            return false;
    return true;
}

static const char *bits_of_logicals(Patcher *patcher, const Value *value)
{
    if (value->kind != VALUE_INTRINSIC || !has_operands_of(value, TYPE_LOGICAL))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(bit_operations); i++) {
        if (value->intrinsic != bit_operations[i].intrinsic)
            continue;
        const char *left = value->operands.count > 1
                               ? text_format("(%s) ", text_of(patcher, value->operands.items[0]))
                               : "";
        return text_format("(%s%s (%s))", left, operator_spelling(bit_operations[i].op),
                           text_of(patcher, VEC_LAST(value->operands)));
    }
    return NULL;
}

static const char *logic_of_integers(Patcher *patcher, const Value *value)
{
    const Expr *syntax = value->syntax;
    if ((syntax->kind != EXPR_UNARY && syntax->kind != EXPR_BINARY) || value->kind == VALUE_CALL ||
        !value->operands.count || !has_operands_of(value, TYPE_INTEGER))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(bit_operations); i++) {
        if (syntax->operation.op != bit_operations[i].op)
            continue;
        StringList operands = {0};
        VEC_EACH (operand, value->operands)
            VEC_PUSH(operands, text_of(patcher, *operand));
        return text_format("%s(%s)", intrinsic_row(bit_operations[i].intrinsic)->name,
                           comma_list(operands));
    }
    return NULL;
}

static const char *pointer_kind(Patcher *patcher, const Value *value)
{
    (void)patcher;
    return value->kind == VALUE_INTRINSIC && value->intrinsic == INTRINSIC_INT_PTR_KIND ? "8"
                                                                                        : NULL;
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
    return text_format("cmplx(%s, %s, %d)", text_of(patcher, value->operands.items[0]),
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
    return is_mixed ? text_format("[%s :: %s]", type_text(patcher, NULL, type, value->at),
                                  comma_list(items))
                    : NULL;
}

// The intrinsics whose first two or more arguments may differ in kind or in class. gfortran allows
// the difference in kind for some of them.
static const struct {
    IntrinsicId intrinsic;
    bool kinds_may_differ;
} mixed_intrinsics[] = {
    {INTRINSIC_ATAN2, false}, {INTRINSIC_ATAN2D, false}, {INTRINSIC_HYPOT, false},
    {INTRINSIC_IAND, false},  {INTRINSIC_IEOR, false},   {INTRINSIC_IOR, false},
    {INTRINSIC_MERGE, false}, {INTRINSIC_SIGN, false},   {INTRINSIC_DIM, true},
    {INTRINSIC_MAX, true},    {INTRINSIC_MIN, true},     {INTRINSIC_MOD, true},
    {INTRINSIC_MODULO, true},
};

static bool is_integer_or_real(Type type)
{
    return type_is_known(type) && (type.class == TYPE_INTEGER || type.class == TYPE_REAL);
}

static void convert_arguments(Patcher *patcher, const Value *call, bool kinds_may_differ)
{
    Type type = call->type;
    VEC_EACH (argument, call->operands) {
        Value *operand = *argument;
        if (!operand || operand->is_boz || !is_integer_or_real(operand->type) ||
            type_equal(operand->type, type) ||
            (kinds_may_differ && operand->type.class == type.class))
            continue;
        rewrite(patcher, operand, converted(text_of(patcher, operand), type));
    }
}

static const char *spelt_name(const Value *call)
{
    const Expr *callee = call->syntax->kind == EXPR_APPLY ? call->syntax->apply.base : NULL;
    return callee && callee->kind == EXPR_NAME ? callee->name : "";
}

static const char *mixed_arguments(Patcher *patcher, const Value *value)
{
    // amax0 and max1 have a result of another class than their arguments.
    if (value->kind != VALUE_INTRINSIC || !is_integer_or_real(value->type) ||
        !value->operands.count || !value->operands.items[0] ||
        (strpbrk(spelt_name(value), "01") &&
         value->operands.items[0]->type.class != value->type.class))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(mixed_intrinsics); i++)
        if (value->intrinsic == mixed_intrinsics[i].intrinsic)
            convert_arguments(patcher, value, mixed_intrinsics[i].kinds_may_differ);
    return NULL;
}

// A specific name such as dsqrt or alog takes any kind, as the generic does.
static const char *specific_as_generic(Patcher *patcher, const Value *value)
{
    const char *spelt = value->kind == VALUE_INTRINSIC ? spelt_name(value) : "";
    const Intrinsic *row = *spelt ? intrinsic_row(value->intrinsic) : NULL;
    if (!row || row->class != CLASS_ELEMENTAL || text_equal(spelt, row->name) ||
        !strchr("acdim", spelt[0]) ||
        (row->result != GIVES_SAME && row->result != GIVES_COMMON &&
         value->intrinsic != INTRINSIC_ABS) ||
        scope_find(patcher->frame->scope, intern(row->name)))
        return NULL;
    DefaultKinds kinds = scope_unit(patcher->frame->scope)->kinds;
    bool is_double = spelt[0] == 'd' || g_str_has_prefix(spelt, "cd");
    VEC_EACH (operand, value->operands) {
        Type type = *operand ? (*operand)->type : (Type){0};
        int expected = type.class == TYPE_INTEGER ? kinds.integer
                       : is_double                ? kinds.double_precision
                                                  : kinds.real;
        if (type_is_known(type) && type.class == value->type.class && type.kind != expected)
            edit_expr(patcher->edits, value->syntax->apply.base, row->name);
    }
    return NULL;
}

void forgive_real_number(Patcher *patcher, const Value *number)
{
    if (number && number->type.class == TYPE_REAL)
        rewrite(patcher, number, text_format("int(%s)", text_of(patcher, number)));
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

static Rewrite *const rewrites[] = {
    real_limits,       boz_as_number,       long_literal,     complex_of_variables,
    mixed_constructor, logical_comparison,  bits_of_logicals, logic_of_integers,
    mixed_arguments,   specific_as_generic, pointer_kind,
};

void forgive_value(Patcher *patcher, Value *value)
{
    for (size_t i = 0; value->syntax && i < G_N_ELEMENTS(rewrites); i++) {
        const char *text = rewrites[i](patcher, value);
        if (text)
            rewrite(patcher, value, text);
    }
}

void forgive_condition(Patcher *patcher, const Value *condition)
{
    if (condition && condition->type.class == TYPE_INTEGER)
        rewrite(patcher, condition, text_format("(%s) /= 0", text_of(patcher, condition)));
}

// The function with an interface that a name means, or the first of a generic's; or NULL.
static const Symbol *function_named(Scope *scope, const Expr *name)
{
    const Symbol *symbol = name->kind == EXPR_NAME ? scope_find(scope, name->name) : NULL;
    if (symbol && symbol->kind == SYMBOL_GENERIC && symbol->specifics.count > 0)
        symbol = symbol->specifics.items[0];
    return symbol && symbol->kind == SYMBOL_PROCEDURE && symbol->is_function &&
                   symbol->has_interface
               ? symbol
               : NULL;
}

void forgive_bare_function(Patcher *patcher, const Expr *value)
{
    Scope *scope = patcher->frame->scope;
    const Symbol *function = function_named(scope, value);
    if (function && !(function->unit && scope_contains(function->unit->info->scope, scope)))
        edit_expr(patcher->edits, value, text_format("%s()", expr_text(value)));
}

void forgive_called_function(Patcher *patcher, const Stmt *call)
{
    const Expr *name = call->call.procedure;
    if (!is_runtime_procedure(function_named(patcher->frame->scope, name)))
        return;
    const char *reference =
        edited_span(patcher->edits, call->source, (Span){name->span.begin, call->span.end});
    bool has_parentheses = call->call.arguments_span.end > call->call.arguments_span.begin;
    use_runtime(patcher);
    edit_replace(patcher->edits, call,
                 text_format("block\ninteger :: cufc_status\ncufc_status = %s%s\nend block",
                             reference, has_parentheses ? "" : "()"));
}

bool forgive_redundant_interface(Patcher *patcher, const Unit *body)
{
    const Stmt *block = body->interface;
    if (block->interface.abstract || (body->heading->prefixes.set & ATTR_BIT(ATTR_MODULE)))
        return false;
    VEC_EACH (definition, body->parent->contained) {
        if ((*definition)->name != body->name)
            continue;
        edit_remove_unit(patcher->edits, body);
        if (block->interface.name.name)
            edit_enclose(patcher->edits, block->end, text_format("procedure %s", body->name), NULL);
        return true;
    }
    return false;
}

void forgive_missing_blank(Patcher *patcher, const Stmt *stmt)
{
    const Expr *code = stmt->action.items.count > 0 ? stmt->action.items.items[0] : NULL;
    if (code && !patcher->edits->tree->source->fixed_form &&
        g_ascii_isalpha(stmt->source->text[code->span.begin - 1]))
        edit_expr(patcher->edits, code, text_format(" %s", edited_expr(patcher->edits, code)));
}

void forgive_subscript(Patcher *patcher, const Value *index)
{
    if (!index || index->type.class != TYPE_LOGICAL)
        return;
    warning_at(index->at, "this subscript is logical, so it is 0 or -1");
    rewrite(patcher, index, text_format("merge(-1, 0, %s)", text_of(patcher, index)));
}
