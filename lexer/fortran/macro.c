// The table of macros, and the syntax of their definitions.
#include "lexer/fortran/macro.h"

#include "base/arena.h"
#include "base/text.h"
#include "lexer/fortran/characters.h"

#include <string.h>
#include <time.h>

static void add(Macros *macros, Macro definition)
{
    Macro *macro = NEW(Macro);
    *macro = definition;
    g_hash_table_insert(macros->by_name, (void *)macro->origin.macro, macro);
}

Macros *macros_new(void)
{
    Macros *macros = NEW(Macros);
    macros->by_name = arena_table();
    macros->result.text = text_buffer();
    add(macros, (Macro){.kind = MACRO_FILE, .origin.macro = intern("__FILE__")});
    add(macros, (Macro){.kind = MACRO_LINE, .origin.macro = intern("__LINE__")});
    const char *fixed = g_getenv("SOURCE_DATE_EPOCH");
    time_t now = fixed ? (time_t)g_ascii_strtoll(fixed, NULL, 10) : time(NULL);
    struct tm parts = {0};
    (fixed ? gmtime_r : localtime_r)(&now, &parts);
    char day[32], hour[32];
    strftime(day, sizeof day, "__DATE__ \"%b %e %Y\"", &parts);
    strftime(hour, sizeof hour, "__TIME__ \"%T\"", &parts);
    macros_define(macros, day, (Location){0}, false);
    macros_define(macros, hour, (Location){0}, false);
    return macros;
}

Macro *macros_find(const Macros *macros, const char *name, size_t length)
{
    return g_hash_table_lookup(macros->by_name, intern_span(name, length));
}

void macros_undefine(Macros *macros, const char *name, size_t length)
{
    g_hash_table_remove(macros->by_name, intern_span(name, length));
}

// Returns `text` itself unless something like `.and.` starts there.
static const char *skip_dotted_word(const char *text)
{
    if (*text != '.')
        return text;
    const char *end = text + 1;
    while (g_ascii_isalpha(*end))
        end++;
    return end > text + 1 && *end == '.' ? end + 1 : text;
}

static const char *skip_number(const char *text)
{
    text = skip_digits(text);
    if (*text == '.' && skip_dotted_word(text) == text)
        text = skip_digits(text + 1);
    while (g_ascii_isalnum(*text)) // the digits after an exponent's sign are a number of their own
        text++;
    return text + (*text == '_');
}

const char *skip_macro_word(const char *text)
{
    if (*text && strchr("bBoOzZ", *text) && is_quote(text[1]))
        return skip_string(text + 1);
    if (is_name_start(*text))
        return skip_name(text);
    if (g_ascii_isdigit(*text))
        return skip_number(text);
    if (is_quote(*text))
        return skip_string(text);
    const char *end = skip_dotted_word(text);
    if (end == text)
        return text + 1;
    bool logical = skip_words(text, ".true._") || skip_words(text, ".false._");
    return end + logical;
}

// Reads from just after the opening parenthesis. Returns what follows the list, or NULL.
static const char *read_parameters(Macro *macro, const char *text)
{
    text = skip_blanks(text);
    if (*text == ')')
        return text + 1;
    for (;;) {
        const char *end = skip_name(text), *after = skip_blanks(end);
        macro->variadic = g_str_has_prefix(after, "...");
        if (end == text && !macro->variadic)
            return NULL;
        VEC_PUSH(macro->parameters,
                 end == text ? intern("__VA_ARGS__") : intern_span(text, (size_t)(end - text)));
        after = macro->variadic ? skip_blanks(after + strlen("...")) : after;
        if (*after == ')')
            return after + 1;
        if (*after != ',' || macro->variadic)
            return NULL;
        text = skip_blanks(after + 1);
    }
}

// A `!` after an operand starts a Fortran comment. Elsewhere it is C's negation or a sentinel.
static const char *body_without_comment(const char *body)
{
    const char *end = body;
    for (const char *word = body; *word; word = skip_macro_word(word)) {
        bool after_operand = end > body && !strchr("&|!(", end[-1]);
        if (*word == '!' && after_operand && word[1] != '=' && word[1] != '$')
            break;
        if (!is_blank(*word))
            end = skip_macro_word(word);
    }
    return text_copy(body, (size_t)(end - body));
}

void macros_define(Macros *macros, const char *definition, Location at, bool is_for_gfortran)
{
    const char *name = skip_blanks(definition), *rest = skip_name(name);
    if (rest == name) {
        error_at(at, "a macro definition needs a name");
        return;
    }
    Macro macro = {.origin = {intern_span(name, (size_t)(rest - name)), at}};
    if (*rest == '(') {
        macro.kind = MACRO_FUNCTION;
        rest = read_parameters(&macro, rest + 1);
    }
    if (!rest) {
        error_at(at, "the parameter list of the macro '%s' is malformed", macro.origin.macro);
        return;
    }
    macro.body = body_without_comment(skip_blanks(rest));
    macro.fills_strings = is_for_gfortran || (is_quote(*macro.body) && !*skip_string(macro.body));
    add(macros, macro);
}
