// Old specifiers and item lists of input and output statements.
#include "parser/fortran/walk.h"
#include "sema/fortran/extensions/extensions.h"

#include <string.h>

const Argument *specifier_of(const Stmt *stmt, const char *keyword, int position)
{
    VEC_EACH (specifier, stmt->action.specifiers)
        if (specifier->keyword ? text_equal(specifier->keyword, keyword)
                               : specifier - stmt->action.specifiers.items == position)
            return specifier;
    return NULL;
}

static bool is_word(const Argument *specifier, const char *word)
{
    const Expr *value = specifier ? specifier->value : NULL;
    const char *text = value && value->kind == EXPR_STRING ? value->literal.text : "";
    return g_ascii_strncasecmp(text, word, strlen(word)) == 0 &&
           !text[strlen(word) + strspn(text + strlen(word), " ")];
}

static void respell_keyword(const Review *review, const Argument *specifier, const char *keyword)
{
    fix_span(review, review->context.stmt,
             (Span){specifier->span.begin, specifier->value->span.begin},
             text_format("%s=", keyword));
}

static void review_open(const Review *review, const Stmt *stmt)
{
    // DEC's specifiers, with the standard keyword for each. Those without one have no effect.
    static const struct {
        const char *old, *keyword;
    } old_specifiers[] = {
        {"name", "file"},    {"type", "status"},        {"recordsize", "recl"}, {"buffered", NULL},
        {"blocksize", NULL}, {"dispose", NULL},         {"disp", NULL},         {"readonly", NULL},
        {"shared", NULL},    {"carriagecontrol", NULL},
    };
    enum { KNOWN_UNDER_DEC = 7 }; // the position from which gfortran has them under -fdec
    const Argument *form = specifier_of(stmt, "form", -1),
                   *access = specifier_of(stmt, "access", -1);
    if (is_word(form, "binary")) {
        fix_expr(review, form->value, access ? "'unformatted'" : "'unformatted', access='stream'");
        if (is_word(access, "sequential") || is_word(access, "append"))
            fix_expr(review, access->value,
                     is_word(access, "append") ? "'stream', position='append'" : "'stream'");
    }
    size_t count =
        flag_value(&review->context, "-fdec") ? KNOWN_UNDER_DEC : G_N_ELEMENTS(old_specifiers);
    for (int i = 1; i < stmt->action.specifiers.count; i++) {
        const Argument *given = &stmt->action.specifiers.items[i];
        const char *name = given->keyword                    ? given->keyword
                           : given->value->kind == EXPR_NAME ? given->value->name
                                                             : "";
        for (size_t k = 0; k < count; k++) {
            if (!text_equal(name, old_specifiers[k].old))
                continue;
            if (old_specifiers[k].keyword)
                respell_keyword(review, given, old_specifiers[k].keyword);
            else if (text_equal(name, "readonly") && !specifier_of(stmt, "action", -1))
                fix_expr(review, given->value, "action='read'");
            else
                fix_remove_item(review, given->span, given[-1].span.end, NULL);
        }
        if (g_str_has_prefix(name, "disp") && !is_word(given, "keep") && !is_word(given, "save"))
            warning_at(span_location(stmt, given->span), "'%s' has an effect only on close", name);
    }
}

// ---- Items ----

// A pair of constants is a complex number, and an output item in parentheses an expression.
static bool is_group(const Stmt *stmt, const Expr *item)
{
    if (item->kind != EXPR_COMPLEX)
        return item->kind == EXPR_LIST ||
               (item->kind == EXPR_PARENTHESES && text_equal(stmt->keyword, "read"));
    const Value *parts[] = {item->operation.left->info, item->operation.right->info};
    for (int i = 0; i < 2; i++)
        if (parts[i]->type.class != TYPE_UNKNOWN &&
            (!type_is_numeric(parts[i]->type) ||
             (!parts[i]->constant &&
              (!parts[i]->symbol || parts[i]->symbol->kind != SYMBOL_CONSTANT))))
            return true;
    return false;
}

typedef struct {
    const Review *review;
    ExprList items;
} Flattening;

static ExprList without_groups(const Review *review, ExprList items);

static void flatten(Expr *item, void *context)
{
    Flattening *flat = context;
    const Stmt *stmt = flat->review->context.stmt;
    if (item->kind == EXPR_IMPLIED_DO)
        item->implied_do.items = without_groups(flat->review, item->implied_do.items);
    if (!is_group(stmt, item)) {
        VEC_PUSH(flat->items, item);
        return;
    }
    fix_span(flat->review, stmt, (Span){item->span.begin, item->span.begin + 1}, " ");
    fix_span(flat->review, stmt, (Span){item->span.end - 1, item->span.end}, " ");
    expr_each_child(item, flatten, flat);
}

// Takes the parentheses off items such as `(x, y)`.
static ExprList without_groups(const Review *review, ExprList items)
{
    Flattening flat = {review, {0}};
    VEC_EACH (item, items)
        flatten(*item, &flat);
    return flat.items;
}

static void find_standard_output(Stmt *stmt, void *found)
{
    const Argument *unit = stmt->kind == STMT_IO && text_equal(stmt->keyword, "write")
                               ? specifier_of(stmt, "unit", 0)
                               : NULL;
    int64_t number = 0;
    *(bool *)found |= unit ? unit->value->kind == EXPR_STAR ||
                                 (value_integer(unit->value->info, &number) && number == 6)
                           : stmt->kind == STMT_IO && text_equal(stmt->keyword, "print");
}

// gfortran's library waits for ever if a function in an output list writes to the same unit, so
// such a call is made ahead of the statement.
static void mark_writing_calls(Value *value, void *context)
{
    const Symbol *definition = value->kind == VALUE_CALL ? value->symbol->definition : NULL;
    bool writes = false;
    for (int i = 0; definition && definition->unit && i < definition->unit->body.count; i++)
        stmt_walk(definition->unit->body.items[i], find_standard_output, &writes);
    if (writes && type_is_known(value->type) && value->rank >= 0)
        value->is_extension = true;
    else if (value->kind != VALUE_IMPLIED_DO)
        value_each_child(value, mark_writing_calls, context);
}

void review_io(const Review *review, Stmt *stmt)
{
    const char *keyword = stmt->keyword;
    if (text_equal(keyword, "open"))
        review_open(review, stmt);
    if (text_equal(keyword, "close"))
        VEC_EACH (given, stmt->action.specifiers)
            if (given->keyword && g_str_has_prefix(given->keyword, "disp"))
                respell_keyword(review, given, "status");
    if (!text_equal(keyword, "read") && !text_equal(keyword, "write") &&
        !text_equal(keyword, "print"))
        return;

    stmt->action.items = without_groups(review, stmt->action.items);
    bool is_standard_output = false;
    find_standard_output(stmt, &is_standard_output);
    VEC_EACH (item, stmt->action.items)
        if (is_standard_output && (*item)->info)
            mark_writing_calls((*item)->info, NULL);

    const Argument *format = specifier_of(stmt, "fmt", 1),
                   *advance = specifier_of(stmt, "advance", -1);
    if (!format)
        return;
    if (!format->keyword && format[-1].keyword) { // `write (unit=6, *)`
        const Value *value = format->value->info;
        bool is_namelist = value && value->symbol && value->symbol->kind == SYMBOL_NAMELIST;
        fix_span(review, stmt, (Span){format[-1].span.end, format->span.begin},
                 is_namelist ? ", nml=" : ", fmt=");
    }
    if (advance && format->value->kind == EXPR_STAR && advance > stmt->action.specifiers.items) {
        warning_at(span_location(stmt, advance->span), "list-directed transfers always advance");
        fix_remove_item(review, advance->span, advance[-1].span.end, NULL);
    }
    // A statement that looks for errors itself gets them.
    review_format(review, format->value,
                  !text_equal(keyword, "read") && !specifier_of(stmt, "iostat", -1) &&
                      !specifier_of(stmt, "err", -1));
}
