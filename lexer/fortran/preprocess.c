// Prepares each line of Fortran: sentinels, the margin, C comments, macros and include lines.
#include "lexer/fortran/input.h"

#include "base/arena.h"
#include "base/text.h"
#include "lexer/fortran/characters.h"
#include "lexer/fortran/limits.h"
#include "lexer/fortran/line.h"

#include <string.h>

// These come with the host compiler, which alone knows where they are.
static const char *const HOST_COMPILER_INCLUDES[] = {"omp_lib.h", NULL};

typedef struct {
    Input *input;
    char quote; // of a string that the previous line of code left open
    MappedText joined;
} Preprocessor;

typedef struct {
    SourceLine line;
    LineShape shape;
    int first_word; // after the rest of a continued string
    int code_end;   // before a comment, and in free form before a final `&`
} Prepared;

static void define_from_option(Macros *macros, const char *option)
{
    if (*option == 'U') {
        macros_undefine(macros, option + 1, strlen(option + 1));
        return;
    }
    char *definition = text_format(strchr(option, '=') ? "%s" : "%s=1", option + 1);
    *strchr(definition, '=') = ' ';
    macros_define(macros, definition, (Location){0}, false);
}

// Blanks a C comment, whose end may lie in a later line. Returns false if it has no end, as when
// a format has a slash before a star.
static bool blank_c_comment(Input *input, char *start)
{
    char *end = strstr(start + 2, "*/");
    if (end) {
        memset(start, ' ', (size_t)(end + 2 - start));
        return true;
    }
    if (start[2] == '(' || input->file->closes_no_comment)
        return false;
    end = strstr(input->file->next, "*/");
    input->file->closes_no_comment = !end;
    if (!end)
        return false;
    memset(start, ' ', strlen(start));
    for (char *inside = input->file->next; inside < end + 2; inside++)
        *inside = *inside == '\n' ? '\n' : ' ';
    return true;
}

// Follows strings to the end of the code, and blanks C comments on the way.
static void scan_code(Preprocessor *preprocessor, char *text, Prepared *prepared)
{
    const bool fixed_form = preprocessor->input->options->fixed_form;
    bool is_code = prepared->shape.kind == LINE_CODE, c_comments = true;
    char quote = is_code && (!fixed_form || prepared->shape.continuation) ? preprocessor->quote : 0;
    int at = prepared->shape.start;
    if (quote)
        prepared->first_word = (int)(strchrnul(text + at, quote) - text);
    prepared->first_word += quote && text[prepared->first_word];
    for (; text[at] && (quote || text[at] != '!'); at++)
        if (is_quote(text[at]) && (!quote || quote == text[at]))
            quote = quote ? 0 : text[at];
        else if (!quote && c_comments && text[at] == '/' && text[at + 1] == '*')
            c_comments = blank_c_comment(preprocessor->input, text + at);
    while (at > prepared->shape.start && is_blank(text[at - 1]))
        at--;
    bool continued = !fixed_form && at > prepared->shape.start && text[at - 1] == '&';
    prepared->code_end = at - continued;
    if (is_code)
        preprocessor->quote = fixed_form || continued ? quote : 0;
}

static bool read_line(Preprocessor *preprocessor, Prepared *prepared)
{
    const SourceOptions *options = preprocessor->input->options;
    Location at;
    char *text = input_next_line(preprocessor->input, &at);
    if (!text)
        return false;
    // A final backslash joins lines, as in C, unless it may be part of a comment.
    if (options->preprocess && g_str_has_suffix(text, "\\") && !strchr(text, '!') &&
        line_shape(text, options->fixed_form).kind == LINE_CODE) {
        GString *whole = g_string_new(text);
        input_splice_lines(preprocessor->input, whole);
        text = (char *)text_finish(whole);
    }
    if (options->fixed_form && *text == '&') // nvfortran continues from column 1 too
        text = text_format("%*s%s", FIXED_FORM_CODE_OFFSET - 1, "", text);
    line_activate(text, options);
    LineShape shape = line_shape(text, options->fixed_form);
    int length = (int)strlen(text);
    if (options->fixed_form && shape.kind == LINE_CODE && length > line_margin(shape, options)) {
        length = line_margin(shape, options);
        text[length] = '\0';
        shape = line_shape(text, true);
    }
    bool from_first_column = shape.kind == LINE_CODE && !shape.continuation;
    *prepared = (Prepared){.line = {.text = text, .length = length, .at = at},
                           .shape = shape,
                           .first_word = from_first_column ? 0 : shape.start};
    if (options->preprocess && shape.kind != LINE_COMMENT)
        scan_code(preprocessor, text, prepared);
    return true;
}

// Appends the next line of the same kind, for a macro whose arguments go on there.
static bool join_next_line(Preprocessor *preprocessor, Prepared *first)
{
    Prepared next;
    do {
        if (!read_line(preprocessor, &next))
            return false;
    } while (next.shape.kind != first->shape.kind);
    const char *mark = skip_blanks(next.line.text + next.shape.start);
    int start = *mark == '&' ? (int)(mark + 1 - next.line.text) : next.shape.start;
    mapped_copy(&preprocessor->joined, &first->line, 0, first->code_end);
    mapped_copy(&preprocessor->joined, &next.line, start, next.line.length);
    first->code_end += MAX(next.code_end - start, 0);
    first->line = mapped_take(&preprocessor->joined);
    return input_account(preprocessor->input, (size_t)first->line.length, first->line.at);
}

// The file that a Fortran include line names, or NULL for any other line.
static const char *included_name(const char *text)
{
    const char *open = skip_words(text, " include ");
    if (!open || !is_quote(*open))
        return NULL;
    const char *close = strchr(open + 1, *open);
    if (!close || !line_ends_at(close + 1))
        return NULL;
    const char *name = text_copy(open + 1, (size_t)(close - open - 1));
    return g_strv_contains(HOST_COMPILER_INCLUDES, name) ? NULL : name;
}

void preprocess(Input *input)
{
    Preprocessor preprocessor = {.input = input, .joined.text = text_buffer()};
    input->macros = macros_new();
    if (input->options->cuda)
        define_from_option(input->macros, "D_CUDA");
    VEC_EACH (option, input->options->macros)
        define_from_option(input->macros, *option);
    for (Prepared prepared; read_line(&preprocessor, &prepared);) {
        if (input->options->preprocess && prepared.shape.kind != LINE_COMMENT) {
            Expansion outcome;
            do
                outcome = macros_expand_line(input->macros, &prepared.line, prepared.first_word);
            while (outcome == EXPANSION_UNFINISHED && join_next_line(&preprocessor, &prepared));
            if (outcome == EXPANSION_UNFINISHED)
                error_at(prepared.line.at,
                         "the arguments of a macro in this line are never closed");
            if (outcome != EXPANSION_DONE)
                return;
            line_activate((char *)prepared.line.text, input->options); // a macro may be a sentinel
        }
        const char *name = included_name(prepared.line.text);
        if (name && input->file) {
            input_include(input, name, prepared.line.at);
        } else if (input->source->lines.count < MOST_LINES) {
            VEC_PUSH_PASSING(input->source->lines, prepared.line);
        } else {
            error_at(prepared.line.at, "the source exceeds the limit of %d lines", MOST_LINES);
            input->file = NULL;
        }
    }
}
