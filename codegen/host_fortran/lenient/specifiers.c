// Old specifiers and item lists of input and output statements become standard ones.
#include "codegen/host_fortran/lenient/lenient.h"

#include <string.h>

static bool is_word(const Expr *value, const char *word)
{
    size_t length = strlen(word);
    const char *text = value->kind == EXPR_STRING ? value->literal.text : "";
    return g_ascii_strncasecmp(text, word, length) == 0 &&
           !text[length + strspn(text + length, " ")];
}

static void open_as_stream(Patcher *patcher, const Stmt *stmt, const Argument *form)
{
    const char *access = ", access='stream'";
    VEC_EACH (specifier, stmt->action.specifiers) {
        const Expr *value = specifier->value;
        if (!specifier->keyword || !text_equal(specifier->keyword, "access"))
            continue;
        access = "";
        if (is_word(value, "sequential"))
            edit_expr(patcher->edits, value, "'stream'");
        if (is_word(value, "append"))
            edit_expr(patcher->edits, value, "'stream', position='append'");
    }
    edit_expr(patcher->edits, form->value, text_format("'unformatted'%s", access));
}

// DEC's specifiers, with the standard keyword or the whole standard specifier for each. Those with
// neither have no effect.
static const struct {
    const char *old, *keyword, *specifier;
} old_specifiers[] = {
    {"name", "file", NULL},          {"type", "status", NULL},
    {"recordsize", "recl", NULL},    {"readonly", NULL, "action='read'"},
    {"buffered", NULL, NULL},        {"blocksize", NULL, NULL},
    {"carriagecontrol", NULL, NULL}, {"shared", NULL, NULL},
    {"dispose", NULL, NULL},         {"disp", NULL, NULL},
};

static void modernise(Patcher *patcher, const Stmt *stmt, const Argument *specifier)
{
    const Expr *value = specifier->value;
    const char *name = specifier->keyword         ? specifier->keyword
                       : value->kind == EXPR_NAME ? value->name
                                                  : "";
    Span with_comma = {specifier[-1].span.end, specifier->span.end};
    for (size_t i = 0; i < G_N_ELEMENTS(old_specifiers); i++) {
        if (!text_equal(name, old_specifiers[i].old))
            continue;
        const char *text = old_specifiers[i].keyword
                               ? text_format("%s=%s", old_specifiers[i].keyword,
                                             edited_expr(patcher->edits, value))
                               : old_specifiers[i].specifier;
        edit_span(patcher->edits, stmt->source, with_comma, text ? text_format(", %s", text) : "");
    }
}

static void forgive_specifier(Patcher *patcher, const Stmt *stmt, const Argument *specifier)
{
    const char *keyword = specifier->keyword ? specifier->keyword : "";
    const char *value = edited_expr(patcher->edits, specifier->value);
    if (text_equal(stmt->keyword, "open") && text_equal(keyword, "form")) {
        if (is_word(specifier->value, "binary"))
            open_as_stream(patcher, stmt, specifier);
    } else if (text_equal(stmt->keyword, "open")) {
        modernise(patcher, stmt, specifier);
    } else if (text_equal(keyword, "disp") || text_equal(keyword, "dispose")) {
        edit_span(patcher->edits, stmt->source, specifier->span, text_format("status=%s", value));
    } else if (text_equal(keyword, "advance") && format_specifier(stmt) &&
               format_specifier(stmt)->value->kind == EXPR_STAR) {
        warning_at(span_location(stmt, specifier->span), "list-directed transfers always advance");
        edit_span(patcher->edits, stmt->source, (Span){specifier[-1].span.end, specifier->span.end},
                  "");
    } else if (!*keyword && specifier[-1].keyword && specifier == format_specifier(stmt)) {
        const Symbol *group = specifier->value->kind == EXPR_NAME
                                  ? scope_find(patcher->frame->scope, specifier->value->name)
                                  : NULL;
        edit_span(
            patcher->edits, stmt->source, specifier->span,
            text_format("%s=%s", group && group->kind == SYMBOL_NAMELIST ? "nml" : "fmt", value));
    }
}

void forgive_specifiers(Patcher *patcher, const Stmt *stmt)
{
    for (int i = 1; i < stmt->action.specifiers.count; i++)
        forgive_specifier(patcher, stmt, &stmt->action.specifiers.items[i]);
}

// A pair of constants is a complex number, and an output item in parentheses an expression.
static bool is_group(const Stmt *stmt, const Expr *item)
{
    if (item->kind == EXPR_LIST)
        return true;
    if (item->kind == EXPR_PARENTHESES)
        return text_equal(stmt->keyword, "read");
    return item->kind == EXPR_COMPLEX && item->operation.left->info &&
           item->operation.right->info &&
           !(item->operation.left->info->constant && item->operation.right->info->constant &&
             type_is_numeric(item->operation.left->info->type));
}

static void add_ungrouped(Patcher *patcher, const Stmt *stmt, Expr *item, ExprList *plain)
{
    if (!is_group(stmt, item)) {
        VEC_PUSH(*plain, item);
        return;
    }
    edit_span(patcher->edits, stmt->source, (Span){item->span.begin, item->span.begin + 1}, " ");
    edit_span(patcher->edits, stmt->source, (Span){item->span.end - 1, item->span.end}, " ");
    if (item->kind == EXPR_LIST)
        VEC_EACH (inner, item->array.items)
            add_ungrouped(patcher, stmt, *inner, plain);
    else
        add_ungrouped(patcher, stmt, item->operation.left, plain);
    if (item->kind == EXPR_COMPLEX)
        add_ungrouped(patcher, stmt, item->operation.right, plain);
}

ExprList ungroup_items(Patcher *patcher, const Stmt *stmt, ExprList items)
{
    bool has_group = false;
    VEC_EACH (item, items)
        has_group |= is_group(stmt, *item);
    ExprList plain = {0};
    for (int i = 0; has_group && i < items.count; i++)
        add_ungrouped(patcher, stmt, items.items[i], &plain);
    return has_group ? plain : items;
}
