// A format with expressions between angle brackets, such as (<n>f8.3), becomes a character
// expression in each statement that uses it. Old specifiers of `open` become standard ones.
#include "codegen/host/formats.h"

#include "lexer/characters.h"
#include "parser/walk.h"

#include <string.h>

// The format as a character expression, or NULL if it has no expressions in it.
static const char *variable_format(const char *format)
{
    GString *text = text_buffer();
    bool is_variable = false;
    char quote = 0;
    for (const char *next = format; *next; next++) {
        const char *close = !quote && *next == '<' ? strchr(next, '>') : NULL;
        if (close) {
            g_string_append_printf(text, "'//cufc_digits(%.*s)//'", (int)(close - next - 1),
                                   next + 1);
            is_variable = true;
            next = close;
            continue;
        }
        if (quote ? *next == quote : *next == '"' || *next == '\'')
            quote = (char)(quote ? 0 : *next);
        g_string_append_len(text, "''", *next == '\'' ? 1 : 0);
        g_string_append_c(text, *next);
    }
    return is_variable ? text_format("'%s'", text->str) : NULL;
}

typedef struct {
    Patcher *patcher;
    int label;
    const char *text;
} VariableFormat;

static bool is_format(const Stmt *stmt, const Argument *specifier)
{
    return specifier->keyword ? text_equal(specifier->keyword, "fmt")
                              : specifier == &stmt->action.specifiers.items[1];
}

static void replace_label(Stmt *stmt, void *context)
{
    const VariableFormat *format = context;
    if (stmt->kind != STMT_IO)
        return;
    VEC_EACH (specifier, stmt->action.specifiers) {
        const Expr *value = specifier->value;
        if (is_format(stmt, specifier) && value->kind == EXPR_INTEGER &&
            g_ascii_strtoll(value->literal.text, NULL, 10) == format->label)
            edit_expr(format->patcher->edits, value, format->text);
    }
}

void forgive_format(Patcher *patcher, const Stmt *stmt)
{
    VariableFormat format = {patcher, stmt->label,
                             variable_format(source_text(stmt->source, stmt->format))};
    if (!format.text)
        return;
    add_use(patcher, "cufc_legacy");
    edit_replace(patcher->edits, stmt, "format ()");
    VEC_EACH (user, stmt->info->scope->unit->body)
        stmt_walk(*user, replace_label, &format);
}

// Finds only gross faults; gfortran reports the others.
static bool is_garbled(const char *format)
{
    int depth = 0;
    for (const char *next = skip_blanks(format); *next;) {
        if (g_ascii_isdigit(*next) && g_ascii_tolower(next[1]) == 'h')
            return false;
        if (*next == '*' && *skip_blanks(next + 1) != '(')
            return true;
        if (!g_ascii_isalnum(*next) && !is_quote(*next) && !strchr("(),/:.$*+-\\ \t", *next))
            return true;
        depth += (*next == '(') - (*next == ')');
        if (depth <= 0)
            return *next != ')';
        next = is_quote(*next) ? skip_string(next) : next + 1;
    }
    return true;
}

void forgive_format_string(Patcher *patcher, const Stmt *stmt)
{
    VEC_EACH (specifier, stmt->action.specifiers) {
        const Expr *format = specifier->value;
        if (!is_format(stmt, specifier) || format->kind != EXPR_STRING ||
            !is_garbled(format->literal.text))
            continue;
        warning_at(expr_location(format),
                   "this format is not valid; the program stops if it gets here");
        add_use(patcher, "cufc_legacy");
        edit_expr(patcher->edits, format, text_format("cufc_unchecked(%s)", expr_text(format)));
    }
}

static bool is_binary_form(const Argument *specifier)
{
    const Expr *value = specifier->value;
    return specifier->keyword && text_equal(specifier->keyword, "form") &&
           value->kind == EXPR_STRING && g_ascii_strcasecmp(value->literal.text, "binary") == 0;
}

static void open_as_stream(Patcher *patcher, const Stmt *stmt, const Argument *form)
{
    const char *access = ", access='stream'";
    VEC_EACH (specifier, stmt->action.specifiers) {
        const Expr *value = specifier->value;
        if (!specifier->keyword || !text_equal(specifier->keyword, "access"))
            continue;
        access = "";
        if (value->kind == EXPR_STRING &&
            g_ascii_strcasecmp(value->literal.text, "sequential") == 0)
            edit_expr(patcher->edits, value, "'stream'");
        if (value->kind == EXPR_STRING && g_ascii_strcasecmp(value->literal.text, "append") == 0)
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

void forgive_open(Patcher *patcher, const Stmt *stmt)
{
    VEC_EACH (specifier, stmt->action.specifiers)
        if (is_binary_form(specifier))
            open_as_stream(patcher, stmt, specifier);
        else if (specifier != stmt->action.specifiers.items)
            modernise(patcher, stmt, specifier);
}
