// Macro expansion with C's rules for arguments, `#`, `##` and rescanning, over Fortran's words.
//
// Expansion reads from a stack of texts: the line at the bottom, and above it the replacement of
// each macro being expanded. A macro's name met inside its own replacement is marked with PAINT,
// so that no later rescan expands it.
#include "base/text.h"
#include "lexer/fortran/characters.h"
#include "lexer/fortran/limits.h"
#include "lexer/fortran/macro.h"

#include <string.h>

enum { PAINT = '\001' };

typedef struct {
    const char *next;
    Macro *macro; // NULL at the bottom
} Input;

// What the expansions of one line and of the arguments in it share.
typedef struct {
    Macros *macros;
    const SourceLine *line;
    bool in_directive;
    Expansion outcome;
    bool changed;
    Location at; // of the outermost macro being expanded
    int depth;
    size_t bytes;
} Job;

typedef struct {
    Job *job;
    VEC(Input) above;
    Input bottom;
    GString *argument; // the output, unless this is the expansion of the line itself
} Expander;

static void expand(Expander *expander);

static Input *top(Expander *expander)
{
    return expander->above.count ? &VEC_LAST(expander->above) : &expander->bottom;
}

static void pop(Expander *expander)
{
    top(expander)->macro->expanding = false;
    expander->above.count--;
    expander->job->depth--;
}

// The next character, after dropping the replacements that are used up.
static char peek(Expander *expander)
{
    while (!*top(expander)->next && expander->above.count)
        pop(expander);
    return *top(expander)->next;
}

static bool reading_line(const Expander *expander)
{
    return !expander->argument && !expander->above.count;
}

static bool at_end(Expander *expander)
{
    char next = peek(expander);
    return !next || (next == '!' && reading_line(expander) && !expander->job->in_directive);
}

static const char *skip_painted_word(const char *text)
{
    return *text == PAINT ? skip_name(text + 1) : skip_macro_word(text);
}

static void G_GNUC_PRINTF(2, 3) fail(Job *job, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (job->outcome != EXPANSION_FAILED)
        error_at(job->at, "%s", cause);
    job->outcome = EXPANSION_FAILED;
}

static bool within_limits(Job *job, size_t more_bytes)
{
    job->bytes += more_bytes + 1;
    job->macros->expanded_bytes += more_bytes + 1;
    if (job->bytes > MOST_LINE_EXPANSION_BYTES)
        fail(job, "macro expansion of this line exceeds the limit of %d MB",
             MOST_LINE_EXPANSION_BYTES / MEGABYTE);
    else if (job->macros->expanded_bytes >
             MOST_EXPANSION_BYTES + EXPANSION_ALLOWANCE * job->macros->line_bytes)
        fail(job, "macro expansion exceeds the limit of %d MB plus %d times the size of the source",
             MOST_EXPANSION_BYTES / MEGABYTE, EXPANSION_ALLOWANCE);
    else if (job->depth > DEEPEST_MACRO)
        fail(job, "macros are nested beyond the limit of %d levels", DEEPEST_MACRO);
    return job->outcome == EXPANSION_DONE;
}

static void emit_made(Expander *expander, const char *text, const char *end)
{
    if (expander->argument) {
        g_string_append_len(expander->argument, text, end - text);
        return;
    }
    text += *text == PAINT;
    mapped_add(&expander->job->macros->result, text, (int)(end - text), expander->job->at, true);
}

static void emit_read(Expander *expander, const char *text, const char *end)
{
    const SourceLine *line = expander->job->line;
    if (reading_line(expander))
        mapped_copy(&expander->job->macros->result, line, (int)(text - line->text),
                    (int)(end - line->text));
    else
        emit_made(expander, text, end);
}

// The first character after blanks, without consuming anything.
static const char *look_ahead(const Expander *expander)
{
    for (int i = expander->above.count - 1; i >= 0; i--)
        if (*skip_blanks(expander->above.items[i].next))
            return skip_blanks(expander->above.items[i].next);
    return skip_blanks(expander->bottom.next);
}

// Reads `(a, b)`. Returns false if the text ends first.
static bool read_arguments(Expander *expander, const Macro *macro, StringList *arguments)
{
    g_autoptr(GString) text = g_string_new(NULL);
    while (peek(expander) != '(')
        top(expander)->next++;
    top(expander)->next++;
    for (int depth = 0; !at_end(expander);) {
        const char *word = top(expander)->next, *end = skip_painted_word(word);
        top(expander)->next = end;
        depth += (*word == '(' || *word == '[') - (*word == ')' || (*word == ']' && depth));
        bool takes_rest = macro->variadic && arguments->count == macro->parameters.count - 1;
        if (depth < 0 || (*word == ',' && !depth && !takes_rest)) {
            VEC_PUSH(*arguments, g_strstrip(text_copy(text->str, text->len)));
            g_string_truncate(text, 0);
        } else {
            g_string_append_len(text, word, end - word);
        }
        if (!within_limits(expander->job, (size_t)(end - word) - 1) || depth < 0)
            return true;
    }
    return false;
}

// The argument that the word at `text` names, or NULL.
static const char *argument_named(const Macro *macro, StringList arguments, const char *text)
{
    if (!arguments.count || !is_name_start(*text))
        return NULL;
    const char *name = intern_span(text, (size_t)(skip_name(text) - text));
    for (int i = 0; i < arguments.count; i++)
        if (macro->parameters.items[i] == name)
            return arguments.items[i];
    return NULL;
}

static void append_quoted(GString *out, const char *text)
{
    g_string_append_c(out, '"');
    for (; *text; text++) {
        if (*text == '"')
            g_string_append_c(out, '"');
        if (*text != PAINT)
            g_string_append_c(out, *text);
    }
    g_string_append_c(out, '"');
}

// Appends what follows `##`, and returns the rest of the body.
static const char *paste(GString *out, const Macro *macro, StringList arguments, const char *word)
{
    while (out->len && is_blank(out->str[out->len - 1]))
        g_string_truncate(out, out->len - 1);
    const char *argument = argument_named(macro, arguments, word);
    if (!argument)
        return word;
    bool no_rest = macro->variadic && argument == VEC_LAST(arguments) && !*argument;
    if (no_rest && out->len && out->str[out->len - 1] == ',')
        g_string_truncate(out, out->len - 1);
    g_string_append(out, argument + (*argument == PAINT));
    return skip_macro_word(word);
}

// Appends the replacement of the body's next word, and returns the rest of the body.
static const char *substitute_word(Job *job, GString *out, const Macro *macro, StringList arguments,
                                   const char *word)
{
    const char *end = skip_macro_word(word), *next = skip_blanks(end);
    if (g_str_has_prefix(word, "##"))
        return paste(out, macro, arguments, skip_blanks(word + 2));
    if (is_quote(*word) && macro->fills_strings) {
        for (const char *part; word < end; word = part) {
            part = MAX(skip_name(skip_digits(word)), word + 1);
            const char *filling = argument_named(macro, arguments, word);
            g_string_append_len(out, filling ? filling + (*filling == PAINT) : word,
                                filling ? -1 : part - word);
        }
        return end;
    }
    const char *argument = argument_named(macro, arguments, *word == '#' ? next : word);
    if (argument && *word == '#') {
        append_quoted(out, argument);
        return skip_macro_word(next);
    }
    if (!argument) {
        g_string_append_len(out, word, end - word);
    } else if (g_str_has_prefix(next, "##")) {
        g_string_append(out, argument + (*argument == PAINT));
    } else {
        job->depth++;
        if (within_limits(job, strlen(argument)))
            expand(&(Expander){.job = job, .bottom.next = argument, .argument = out});
        job->depth--;
    }
    return end;
}

static const char *replacement(Job *job, const Macro *macro, StringList arguments)
{
    if (macro->kind == MACRO_OBJECT && !strstr(macro->body, "##"))
        return within_limits(job, strlen(macro->body)) ? macro->body : "";
    g_autoptr(GString) out = g_string_new(NULL);
    if (macro->kind == MACRO_LINE)
        g_string_printf(out, "%d", job->at.line);
    if (macro->kind == MACRO_FILE)
        append_quoted(out, job->at.file);
    for (const char *word = macro->body; word && *word;) {
        size_t before = out->len;
        word = substitute_word(job, out, macro, arguments, word);
        if (!within_limits(job, out->len > before ? out->len - before - 1 : 0))
            return "";
    }
    return text_copy(out->str, out->len);
}

// Starts reading the replacement of a macro whose name was just read. Returns false if the name
// stands for itself here.
static bool invoke(Expander *expander, Macro *macro)
{
    Job *job = expander->job;
    StringList arguments = {0};
    if (macro->kind == MACRO_FUNCTION) {
        const char *next = look_ahead(expander);
        bool may_continue = !expander->argument && !job->in_directive;
        bool continued = *next == '&' && may_continue;
        if (*next != '(' && !continued)
            return false;
        bool is_open = continued || !read_arguments(expander, macro, &arguments);
        if (is_open && may_continue)
            job->outcome = EXPANSION_UNFINISHED;
        else if (is_open)
            fail(job, "the arguments of the macro '%s' are never closed", macro->origin.macro);
        if (job->outcome != EXPANSION_DONE)
            return true;
        int wanted = macro->parameters.count;
        if (!wanted && arguments.count == 1 && !*arguments.items[0])
            arguments.count = 0;
        if (macro->variadic && arguments.count == wanted - 1)
            VEC_PUSH(arguments, "");
        if (arguments.count != wanted) {
            fail(job, "the macro '%s' takes %d argument%s, not %d", macro->origin.macro, wanted,
                 wanted == 1 ? "" : "s", arguments.count);
            return true;
        }
    }
    Input input = {replacement(job, macro, arguments), macro};
    VEC_PUSH(expander->above, input);
    macro->expanding = job->changed = true;
    job->depth++;
    return true;
}

static void expand_defined(Expander *expander)
{
    const char *name = skip_blanks(top(expander)->next);
    bool parenthesised = *name == '(';
    name = skip_blanks(name + parenthesised);
    const char *end = skip_name(name), *rest = skip_blanks(end);
    if (end == name || (parenthesised && *rest != ')')) {
        fail(expander->job, "'defined' needs the name of a macro");
        return;
    }
    top(expander)->next = rest + parenthesised;
    const char *truth =
        macros_find(expander->job->macros, name, (size_t)(end - name)) ? "1 " : "0 ";
    emit_made(expander, truth, truth + 2);
}

static void expand_name(Expander *expander, const char *name, const char *end)
{
    Job *job = expander->job;
    if (job->in_directive && intern_span(name, (size_t)(end - name)) == intern("defined")) {
        expand_defined(expander);
        return;
    }
    Macro *macro = macros_find(job->macros, name, (size_t)(end - name));
    if (macro && reading_line(expander) && !job->in_directive) {
        job->at = line_location(job->line, (int)(name - job->line->text));
        if (macro->origin.at.file && !macro->origin_number)
            macro->origin_number = origin_number(macro->origin);
        if (macro->origin_number)
            job->at.origin = macro->origin_number;
    }
    if (macro && macro->expanding && expander->argument)
        g_string_append_c(expander->argument, PAINT);
    if (!macro || macro->expanding || !invoke(expander, macro))
        emit_read(expander, name, end);
}

static void expand(Expander *expander)
{
    while (expander->job->outcome == EXPANSION_DONE && !at_end(expander)) {
        const char *word = top(expander)->next, *end = skip_painted_word(word);
        top(expander)->next = end;
        if (is_name_start(*word))
            expand_name(expander, word, end);
        else
            emit_read(expander, word, end);
    }
    while (expander->above.count)
        pop(expander);
}

// Most lines name no macro, and need no copy.
static bool names_macro(const Macros *macros, const char *text)
{
    for (const char *end; *text && *text != '!'; text = end) {
        end = skip_macro_word(text);
        if (is_name_start(*text) && macros_find(macros, text, (size_t)(end - text)))
            return true;
    }
    return false;
}

static void expand_whole(Job *job, int start)
{
    const SourceLine *line = job->line;
    Expander expander = {.job = job, .bottom.next = line->text + start};
    mapped_clear(&job->macros->result);
    mapped_copy(&job->macros->result, line, 0, start);
    expand(&expander);
    emit_read(&expander, expander.bottom.next, line->text + line->length);
}

Expansion macros_expand_line(Macros *macros, SourceLine *line, int start)
{
    macros->line_bytes += line->pieces.count ? 0 : (size_t)line->length; // joined lines count once
    if (!names_macro(macros, line->text + start))
        return EXPANSION_DONE;
    Job job = {.macros = macros, .line = line, .at = line->at};
    expand_whole(&job, start);
    if (job.outcome == EXPANSION_DONE && job.changed) {
        SourceLine expanded = mapped_take(&macros->result);
        expanded.at = line->at;
        *line = expanded;
    }
    return job.outcome;
}

const char *macros_expand_directive(Macros *macros, const char *text, Location at)
{
    SourceLine line = {.text = text, .length = (int)strlen(text), .at = at};
    Job job = {.macros = macros, .line = &line, .in_directive = true, .at = at};
    expand_whole(&job, 0);
    return job.outcome == EXPANSION_DONE ? mapped_take(&macros->result).text : NULL;
}
