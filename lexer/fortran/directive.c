// The `#` directives of the preprocessor.
#include "base/text.h"
#include "lexer/fortran/characters.h"
#include "lexer/fortran/input.h"

#include <string.h>

enum { LAST_LINE_NUMBER = 1000000000 };

typedef struct {
    Input *input;
    const char *name;
    const char *operand;
    Location at;
} Directive;

bool input_is_active(const Input *input)
{
    return !input->file->conditionals.count || VEC_LAST(input->file->conditionals).active;
}

// Appends the next physical line. Returns false at the end of the file.
static bool append_line(Input *input, GString *text)
{
    Location at;
    const char *line = input_raw_line(input, &at);
    if (line)
        g_string_append(text, line);
    return line;
}

void input_splice_lines(Input *input, GString *text)
{
    for (;;) {
        size_t length = text->len;
        while (length && is_blank(text->str[length - 1]))
            length--;
        if (!length || text->str[length - 1] != '\\')
            return;
        g_string_truncate(text, length - 1);
        if (!append_line(input, text))
            return;
    }
}

// The whole directive, without line splices and C comments. An empty comment between two names
// pastes them, as it does in traditional preprocessors.
static const char *read_whole(Input *input, const char *first_line, Location at)
{
    g_autoptr(GString) text = g_string_new(first_line), out = g_string_new(NULL);
    input_splice_lines(input, text);
    for (const char *next = text->str; *next;) {
        const char *word = next;
        if (!g_str_has_prefix(word, "/*")) {
            next = skip_macro_word(word);
            g_string_append_len(out, word, next - word);
            continue;
        }
        bool pastes = g_str_has_prefix(word, "/**/") && is_name_character(word[4]) && out->len &&
                      is_name_character(out->str[out->len - 1]);
        g_string_append(out, pastes ? "##" : " ");
        // The comment may end in a later line.
        const char *end = strstr(word + 2, "*/");
        while (!end && append_line(input, g_string_truncate(text, 0))) {
            input_splice_lines(input, text);
            end = strstr(text->str, "*/");
        }
        if (!end)
            error_at(at, "this comment has no closing '*/'");
        next = end ? end + 2 : "";
    }
    return g_strstrip(text_copy(out->str, out->len));
}

static const char *expanded_operand(const Directive *directive)
{
    const char *text =
        macros_expand_directive(directive->input->macros, directive->operand, directive->at);
    if (!text)
        directive->input->file = NULL;
    return text;
}

static size_t macro_name_length(const Directive *directive)
{
    size_t length = (size_t)(skip_name(directive->operand) - directive->operand);
    if (!length)
        error_at(directive->at, "#%s needs the name of a macro", directive->name);
    return length;
}

// The test of #if, #ifdef, #ifndef and their #elif forms.
static bool test(const Directive *directive)
{
    if (g_str_has_suffix(directive->name, "def")) {
        bool defined =
            macros_find(directive->input->macros, directive->operand, macro_name_length(directive));
        return defined != g_str_has_suffix(directive->name, "ndef");
    }
    const char *text = expanded_operand(directive);
    return text && condition_holds(text, directive->at);
}

static bool is_for_gfortran(const Directive *directive)
{
    const InputFile *file = directive->input->file;
    return file && file->conditionals.count && VEC_LAST(file->conditionals).asks_for_gfortran;
}

static void obey_if(const Directive *directive)
{
    InputFile *file = directive->input->file;
    bool reached = input_is_active(directive->input), holds = reached && test(directive);
    bool asks = is_for_gfortran(directive) || strstr(directive->operand, "__GFORTRAN__");
    VEC_PUSH(file->conditionals,
             (Conditional){directive->at, holds, holds || !reached, .asks_for_gfortran = asks});
}

static Conditional *open_conditional(const Directive *directive)
{
    if (directive->input->file->conditionals.count)
        return &VEC_LAST(directive->input->file->conditionals);
    error_at(directive->at, "#%s without #if", directive->name);
    return NULL;
}

static void obey_else(const Directive *directive)
{
    Conditional *conditional = open_conditional(directive);
    if (!conditional)
        return;
    if (conditional->in_else)
        error_at(directive->at, "#%s after #else", directive->name);
    conditional->in_else = text_equal(directive->name, "else");
    conditional->active = !conditional->decided && (conditional->in_else || test(directive));
    conditional->decided |= conditional->active;
    conditional->asks_for_gfortran |= strstr(directive->operand, "__GFORTRAN__") != NULL;
}

static void obey_include(const Directive *directive)
{
    const char *text =
        is_name_start(*directive->operand) ? expanded_operand(directive) : directive->operand;
    if (!text)
        return;
    const char *end =
        *text == '<' || is_quote(*text) ? strchr(text + 1, *text == '<' ? '>' : *text) : NULL;
    if (end)
        input_include(directive->input, text_copy(text + 1, (size_t)(end - text - 1)),
                      directive->at);
    else
        error_at(directive->at, "#include needs a file name in quotes or angle brackets");
}

// `#line 12 "file"`, and the marker `# 12 "file" 1` that another preprocessor left.
static void obey_line(const Directive *directive)
{
    const char *text = *directive->name ? expanded_operand(directive) : directive->operand;
    if (!text || !*text)
        return;
    char *rest;
    guint64 line = g_ascii_strtoull(text, &rest, 10);
    if (rest == text || line > LAST_LINE_NUMBER) {
        error_at(directive->at, "a line marker needs a line number");
        return;
    }
    directive->input->file->at.line = (int)line;
    const char *open = strchr(rest, '"'), *close = strrchr(rest, '"');
    if (open != close) {
        g_autofree char *path = g_strcompress(text_copy(open + 1, (size_t)(close - open - 1)));
        directive->input->file->at.file = intern(path);
    }
}

void input_directive(Input *input, char *text, Location at)
{
    const char *whole = read_whole(input, text, at), *name_end = skip_name(whole);
    g_autofree char *name = g_ascii_strdown(whole, name_end - whole);
    Directive directive = {input, name, skip_blanks(name_end), at};
    if (!input->options->preprocess && *name && !text_equal(name, "line")) {
        warning_at(at, "#%s is ignored: this file is not preprocessed without -cpp", name);
        return;
    }
    const char *operand = directive.operand;
    if (g_strv_contains((const char *const[]){"if", "ifdef", "ifndef", NULL}, name))
        obey_if(&directive);
    else if (g_strv_contains((const char *const[]){"else", "elif", "elifdef", "elifndef", NULL},
                             name))
        obey_else(&directive);
    else if (text_equal(name, "endif"))
        input->file->conditionals.count -= open_conditional(&directive) != NULL;
    else if (!input_is_active(input))
        return;
    else if (text_equal(name, "define"))
        macros_define(input->macros, operand, at, is_for_gfortran(&directive));
    else if (text_equal(name, "undef"))
        macros_undefine(input->macros, operand, macro_name_length(&directive));
    else if (text_equal(name, "include"))
        obey_include(&directive);
    else if (!*name || text_equal(name, "line"))
        obey_line(&directive);
    else if (text_equal(name, "error") || text_equal(name, "warning"))
        (*name == 'e' ? error_at : warning_at)(at, "#%s %s", name, operand);
    else if (text_equal(name, "pragma") && text_equal(operand, "once"))
        input_include_once(input);
    else if (!text_equal(name, "pragma") && !text_equal(name, "ident"))
        error_at(at, "unknown preprocessor directive #%s", name);
}
