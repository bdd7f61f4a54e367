// Answers questions about analysed trees: what an expression names, and where a symbol is used.
// The answers decide which `for` loops are counted and what a region captures, and so the IR.
#include "base/text.h"
#include "sema/c/library.h"
#include "sema/c/program.h"

#include <string.h>

CExpr *c_operand(const CExpr *expr, int position)
{
    return expr->operands.items[position];
}

CExpr *c_ungrouped(const CExpr *expr)
{
    while (expr->kind == C_EXPR_GROUP)
        expr = c_operand(expr, 0);
    return (CExpr *)expr;
}

CExpr *c_bare(const CExpr *expr)
{
    while (expr->kind == C_EXPR_GROUP || (expr->kind == C_EXPR_CAST && !c_details(expr)->type_name))
        expr = c_operand(expr, 0);
    return (CExpr *)expr;
}

CSymbol *c_named_symbol(const CExpr *expr)
{
    expr = c_bare(expr);
    return expr->kind == C_EXPR_NAME ? expr->symbol : NULL;
}

CSymbol *c_passed_symbol(const CExpr *argument)
{
    while (argument->kind == C_EXPR_GROUP || argument->kind == C_EXPR_CAST ||
           argument->kind == C_EXPR_ADDRESS)
        argument = c_operand(argument, 0);
    return c_named_symbol(argument);
}

CExpr *c_root_name(const CExpr *expr)
{
    expr = c_bare(expr);
    while (expr->kind == C_EXPR_MEMBER || expr->kind == C_EXPR_DEREFERENCE ||
           expr->kind == C_EXPR_INDEX)
        expr = c_bare(c_operand(expr, 0));
    return expr->kind == C_EXPR_NAME && expr->symbol ? (CExpr *)expr : NULL;
}

bool c_same_expr(const CExpr *left, const CExpr *right)
{
    left = c_bare(left);
    right = c_bare(right);
    if (left->kind != right->kind || left->op != right->op || left->symbol != right->symbol ||
        left->field != right->field || c_details(left)->builtin != c_details(right)->builtin ||
        c_details(left)->body || c_details(left)->bytes ||
        left->operands.count != right->operands.count || left->integer != right->integer ||
        c_details(left)->real != c_details(right)->real ||
        c_details(left)->imaginary != c_details(right)->imaginary ||
        !c_compatible(left->type, right->type))
        return false;
    for (int i = 0; i < left->operands.count; i++)
        if (!c_same_expr(c_operand(left, i), c_operand(right, i)))
            return false;
    return true;
}

bool c_needs_space(const CToken *left, const CToken *right)
{
    static const char *const TIGHT[] = {"(", "[", ".", "->", "!", "~", NULL};
    if (left->length > 0 && right->length > 0)
        return left->offset + left->length < right->offset;
    // The tokens of a pragma have no place in the text.
    if (left->kind == C_TOKEN_NUMBER || right->kind == C_TOKEN_NUMBER)
        return !strchr("([", left->text[0]) && !strchr(")],;", right->text[0]);
    return !g_strv_contains(TIGHT, left->text) && !strchr("([.)],;", right->text[0]) &&
           !c_token_is(right, "->");
}

const char *c_span_text(CSpan span)
{
    GString *text = g_string_new(NULL);
    const CToken *previous = NULL;
    for (const CToken *token = span.first; token <= span.last; token++) {
        if (c_is_whole_line(token))
            continue;
        if (previous && c_needs_space(previous, token))
            g_string_append_c(text, ' ');
        g_string_append(text, token->text);
        previous = token;
    }
    return text_finish(text);
}

// ---- Symbols ----

bool c_is_static(const CSymbol *symbol)
{
    return symbol->at_file_scope || (symbol->flags & C_SPEC_STATIC);
}

bool c_is_device_only(const CSymbol *function)
{
    return (function->flags & (C_SPEC_DEVICE | C_SPEC_HOST)) == C_SPEC_DEVICE;
}

bool c_modifies(CAccess access)
{
    return access != C_ACCESS_READ && access != C_ACCESS_NONE && access != C_ACCESS_CONST_ADDRESS;
}

// The position of its first reference at or after the token.
static int reference_from(const CSymbol *symbol, const CToken *token)
{
    int low = 0, high = symbol->references.count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (symbol->references.items[middle]->token < token)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

CExprList c_references_in(const CSymbol *symbol, CSpan span)
{
    if (!span.first || !symbol->references.count)
        return (CExprList){0};
    int first = reference_from(symbol, span.first), end = reference_from(symbol, span.last + 1);
    return (CExprList){symbol->references.items + first, MAX(end - first, 0), 0};
}

const CExpr *c_find_change(const CSymbol *symbol, CSpan span)
{
    if (symbol->type->qualifiers & C_SPEC_CONST)
        return NULL;
    CExprList names = c_references_in(symbol, span);
    VEC_EACH (name, names)
        if (c_modifies((*name)->access))
            return *name;
    return NULL;
}

bool c_is_used_in(const CSymbol *symbol, CSpan span)
{
    return c_references_in(symbol, span).count > 0;
}

// ---- Expressions ----

bool c_is_pure_call(const CExpr *call)
{
    const CBuiltin *builtin = c_details(call)->builtin;
    CBuiltinKind kind = builtin ? builtin->kind : C_BUILTIN_EFFECT;
    return kind == C_BUILTIN_PURE || kind == C_BUILTIN_MIN || kind == C_BUILTIN_MAX ||
           kind == C_BUILTIN_FIRST || kind == C_BUILTIN_COMPLEX;
}

bool c_has_effects(const CExpr *expr)
{
    if (expr->kind == C_EXPR_ASSIGN || expr->kind == C_EXPR_POST_ASSIGN ||
        expr->kind == C_EXPR_STATEMENTS || expr->kind == C_EXPR_COMPOUND_LITERAL ||
        (expr->kind == C_EXPR_CALL && !c_is_pure_call(expr)) ||
        (expr->is_lvalue && (expr->type->qualifiers & C_SPEC_VOLATILE)))
        return true;
    for (int i = expr->kind == C_EXPR_CALL; i < expr->operands.count; i++)
        if (c_has_effects(c_operand(expr, i)))
            return true;
    return false;
}

bool c_reads_memory(const CExpr *expr)
{
    if (expr->is_constant || expr->kind == C_EXPR_SIZEOF)
        return false;
    const CSymbol *symbol = expr->kind == C_EXPR_NAME ? expr->symbol : NULL;
    if (expr->kind == C_EXPR_INDEX || expr->kind == C_EXPR_DEREFERENCE ||
        (c_details(expr)->builtin && strpbrk(c_details(expr)->builtin->signature, "sP")))
        return true;
    if (symbol && symbol->kind == C_SYMBOL_VARIABLE)
        return (symbol->flags & (C_SPEC_SHARED | C_SPEC_DEVICE_DATA)) || symbol->has_address_taken;
    VEC_EACH (operand, expr->operands)
        if (c_reads_memory(*operand))
            return true;
    return false;
}

bool c_is_stored_through(const CExpr *pointer, CSpan span)
{
    const CExpr *root = c_root_name(pointer);
    CExprList names = root ? c_references_in(root->symbol, span) : (CExprList){0};
    VEC_EACH (name, names) {
        for (const CExpr *path = *name; path && c_span_holds(span, path->token);
             path = path->parent)
            if (path->writes_target && c_same_expr(path, pointer))
                return true;
    }
    return false;
}

// Whether `expr` is a name with members and dereferences, and no union on the way.
static bool is_plain_path(const CExpr *expr)
{
    expr = c_ungrouped(expr);
    if (expr->kind != C_EXPR_MEMBER && expr->kind != C_EXPR_DEREFERENCE)
        return expr->kind == C_EXPR_NAME && expr->symbol;
    const CExpr *object = c_operand(expr, 0);
    return !(object->type->record && object->type->record->is_union) && is_plain_path(object);
}

static bool starts_with(const CExpr *path, const CExpr *start)
{
    return c_same_expr(path, start) ||
           (path->operands.count > 0 && starts_with(c_operand(path, 0), start));
}

// A change to one member leaves the others as they were.
static bool is_path_changed(const CExpr *path, CSpan span)
{
    CExprList names = c_references_in(c_root_name(path)->symbol, span);
    VEC_EACH (name, names) {
        for (const CExpr *use = *name; use && starts_with(path, use); use = use->parent)
            if (c_modifies(use->access) && (!use->parent || c_same_expr(use, path)))
                return true;
    }
    return false;
}

const CExpr *c_find_varying(const CExpr *expr, CSpan span, const CSymbol *ignored)
{
    if (expr->is_constant || expr->access == C_ACCESS_NONE)
        return NULL;
    if (expr->kind == C_EXPR_NAME)
        return expr->type->kind != C_TYPE_ARRAY && expr->symbol && expr->symbol != ignored &&
                       expr->symbol->kind == C_SYMBOL_VARIABLE && c_find_change(expr->symbol, span)
                   ? expr
                   : NULL;
    if (expr->kind == C_EXPR_MEMBER && is_plain_path(expr))
        return is_path_changed(expr, span) ? expr : NULL;
    if (expr->kind == C_EXPR_INDEX || expr->kind == C_EXPR_DEREFERENCE) {
        const CExpr *base = c_bare(c_operand(expr, 0));
        bool is_array = base->type->kind == C_TYPE_ARRAY && is_plain_path(base);
        if (is_array ? is_path_changed(base, span) : c_is_stored_through(base, span))
            return expr;
    }
    VEC_EACH (operand, expr->operands) {
        const CExpr *part = c_find_varying(*operand, span, ignored);
        if (part)
            return part;
    }
    return NULL;
}
