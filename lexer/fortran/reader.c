// Joins continuation lines, splits at semicolons, lifts labels and drops comments, in both source
// forms. Fixed form also loses its blanks, which mean nothing outside strings and Hollerith text.
#include "lexer/fortran/input.h"

#include "base/arena.h"
#include "base/text.h"
#include "lexer/fortran/characters.h"
#include "lexer/fortran/limits.h"
#include "lexer/fortran/line.h"
#include "lexer/fortran/mapped_text.h"

#include <string.h>

enum { LARGEST_LABEL = 99999, MOST_HOLLERITH_DIGITS = 4 };

typedef struct {
    Source *source;
    const SourceOptions *options;
    int line; // the one being read
    bool stopped;

    // The statement so far.
    MappedText text;
    int label, first_line, last_line;
    char quote;
    int hollerith; // characters still to come
    bool continued;
} Reader;

static SourceLine *current_line(const Reader *reader)
{
    return &reader->source->lines.items[reader->line];
}

static bool is_empty(const Reader *reader)
{
    return !reader->text.text->len && !reader->label;
}

static void note_line(Reader *reader)
{
    if (is_empty(reader))
        reader->first_line = reader->line;
    reader->last_line = reader->line;
}

static void append(Reader *reader, int begin, int end)
{
    note_line(reader);
    mapped_copy(&reader->text, current_line(reader), begin, end);
}

static void add_statement(Reader *reader, SourceLine text)
{
    Source *source = reader->source;
    if (text.length > MOST_STATEMENT_BYTES)
        error_at(text.at, "this statement exceeds the limit of %d MB",
                 MOST_STATEMENT_BYTES / MEGABYTE);
    else if (source->statements.count >= MOST_STATEMENTS)
        error_at(text.at, "the source exceeds the limit of %d statements", MOST_STATEMENTS);
    else {
        SourceStatement *statement = NEW(SourceStatement);
        *statement = (SourceStatement){
            text.text,          text.length,       reader->label, source->statements.count,
            reader->first_line, reader->last_line, text.pieces};
        VEC_PUSH(source->statements, statement);
        return;
    }
    reader->stopped = true;
}

static void finish_statement(Reader *reader)
{
    GString *text = reader->text.text;
    while (text->len && is_blank(text->str[text->len - 1]) && !reader->source->fixed_form)
        g_string_truncate(text, text->len - 1);
    if (text->len && !reader->stopped)
        add_statement(reader, mapped_take(&reader->text));
    mapped_clear(&reader->text);
    reader->label = reader->hollerith = 0;
    reader->quote = 0;
    reader->continued = false;
}

// Takes the digits among the bytes [begin, end) as the statement's label.
static void read_label(Reader *reader, int begin, int end)
{
    const SourceLine *line = current_line(reader);
    int label = 0;
    for (int at = begin; at < end; at++) {
        if (g_ascii_isdigit(line->text[at]) && label <= LARGEST_LABEL / 10) {
            label = 10 * label + g_ascii_digit_value(line->text[at]);
        } else if (!is_blank(line->text[at])) {
            error_at(line_location(line, at), "a label has only digits, and at most five%s",
                     reader->source->fixed_form ? "; fixed-form code starts in column 7" : "");
            return;
        }
    }
    note_line(reader);
    reader->label = label;
}

static void follow_quotes(Reader *reader, char c)
{
    if (is_quote(c) && (!reader->quote || reader->quote == c))
        reader->quote = reader->quote ? 0 : c;
}

// Skips the blanks and label before a free-form statement.
static int begin_free_statement(Reader *reader, int at)
{
    const char *text = current_line(reader)->text;
    const char *first = skip_blanks(text + at), *end = skip_digits(first);
    if (reader->label || end == first || !is_blank(*end))
        return (int)(first - text);
    read_label(reader, (int)(first - text), (int)(end - text));
    return (int)(skip_blanks(end) - text);
}

static bool ends_free_code(const Reader *reader, const char *text)
{
    if (*text == '&')
        return reader->quote ? !*skip_blanks(text + 1) : line_ends_at(text + 1);
    return !*text || (!reader->quote && (*text == '!' || *text == ';'));
}

// Without a leading ampersand, a continuation starts a new token.
static int resume_free_statement(Reader *reader, int start)
{
    const char *text = current_line(reader)->text, *first = skip_blanks(text + start);
    if (*first == '&' && !ends_free_code(reader, first))
        return (int)(first + 1 - text);
    if (!reader->quote && reader->text.text->len)
        mapped_insert(&reader->text, " ");
    return (int)(first - text);
}

static void read_free_code(Reader *reader, int start)
{
    const char *text = current_line(reader)->text;
    for (int at = reader->continued ? resume_free_statement(reader, start) : start;; at++) {
        int begin = at = reader->text.text->len ? at : begin_free_statement(reader, at);
        for (; !ends_free_code(reader, text + at); at++)
            follow_quotes(reader, text[at]);
        append(reader, begin, at);
        reader->continued = text[at] == '&';
        if (text[at] != ';')
            return;
        finish_statement(reader);
    }
}

// The length of the Hollerith text that an `h` after the statement so far would start, or 0.
static int hollerith_length(const GString *statement)
{
    const char *end = statement->str + statement->len, *digits = end;
    while (digits > statement->str && g_ascii_isdigit(digits[-1]))
        digits--;
    if (digits == end || digits == statement->str || end - digits > MOST_HOLLERITH_DIGITS)
        return 0;
    bool expected = strchr("(,/=", digits[-1]) || skip_words(statement->str, "format(") ||
                    (digits[-1] == '*' && skip_words(statement->str, "data"));
    if (digits[-1] == '/' && skip_words(statement->str, "common"))
        return 0;
    return expected ? (int)g_ascii_strtoull(digits, NULL, 10) : 0;
}

static void read_fixed_code(Reader *reader, int start)
{
    const char *text = current_line(reader)->text;
    for (int at = start; text[at]; at++) {
        if (reader->hollerith) {
            reader->hollerith--;
        } else if (reader->quote || is_quote(text[at])) {
            follow_quotes(reader, text[at]);
        } else if (text[at] == '!') {
            return;
        } else if (text[at] == ';') {
            finish_statement(reader);
            continue;
        } else if (is_blank(text[at])) {
            continue;
        } else if (g_ascii_tolower(text[at]) == 'h') {
            reader->hollerith = hollerith_length(reader->text.text);
        }
        append(reader, at, at + 1);
    }
}

// Text that is open at the end of a short fixed-form line runs on to the margin.
static void pad_to_margin(Reader *reader, LineShape shape)
{
    SourceLine *line = current_line(reader);
    int margin = line_margin(shape, reader->options), length = line->length;
    if ((!reader->quote && !reader->hollerith) || margin == G_MAXINT || length >= margin ||
        reader->options->no_padding)
        return;
    line->text = text_format("%-*s", margin, line->text);
    line->length = margin;
    read_fixed_code(reader, length);
}

static void read_code_line(Reader *reader, LineShape shape)
{
    if (!reader->source->fixed_form) {
        read_free_code(reader, 0);
        if (!reader->continued)
            finish_statement(reader);
        return;
    }
    if (!shape.continuation) {
        finish_statement(reader);
        read_label(reader, 0, shape.label_end);
    }
    note_line(reader);
    read_fixed_code(reader, shape.start);
    pad_to_margin(reader, shape);
}

static LineShape shape_of(const Reader *reader, int line)
{
    return line_shape(reader->source->lines.items[line].text, reader->source->fixed_form);
}

static bool is_recognised(const Reader *reader, LineShape shape)
{
    const SourceOptions *options = reader->options;
    const char *text = current_line(reader)->text + shape.start;
    if (text_equal(shape.sentinel, "$cuf")) // the loop needs no `!$cuf end kernel do`
        return options->cuda && !skip_words(text, " end");
    if (text_equal(shape.sentinel, "$acc"))
        return options->openacc;
    if (text_equal(shape.sentinel, "cufc$"))
        return options->cuda || options->openacc || options->openmp_on_gpu;
    if (text_equal(shape.sentinel, "$omp"))
        return options->openmp || options->openmp_on_gpu;
    if (text_equal(shape.sentinel, "gcc$"))
        return false;
    return skip_words(text, " ignore_tkr") || skip_words(text, " unroll") ||
           skip_words(text, " nounroll");
}

// The next line that is no comment, or 0.
static int next_line(const Reader *reader)
{
    for (int line = reader->line + 1; line < reader->source->lines.count; line++)
        if (shape_of(reader, line).kind != LINE_COMMENT)
            return line;
    return 0;
}

static void read_directive(Reader *reader, LineShape shape)
{
    finish_statement(reader);
    note_line(reader);
    Source *source = reader->source;
    const int first = source->statements.count;
    const bool is_openmp = text_equal(shape.sentinel, "$omp"),
               is_statement = !is_openmp || reader->options->openmp_on_gpu;
    const char *sentinel = text_format("!%s ", shape.sentinel);
    mapped_add(&reader->text, sentinel, (int)strlen(sentinel),
               line_location(current_line(reader), shape.sentinel_at), false);
    const char *text = current_line(reader)->text;
    read_free_code(reader, (int)(skip_blanks(text + shape.start) - text));
    for (int next; (next = next_line(reader));) {
        LineShape more = shape_of(reader, next);
        if (more.sentinel != shape.sentinel || !(reader->continued || more.continuation))
            break;
        reader->line = next;
        read_free_code(reader, more.start);
    }
    if (reader->continued && is_statement)
        error_at(current_line(reader)->at, "a line starting with !%s must follow this '&'",
                 shape.sentinel);
    finish_statement(reader);
    if (is_openmp && source->statements.count > first)
        VEC_PUSH(source->openmp, source->statements.items[first]);
    if (!is_statement)
        source->statements.count = first;
}

// Among the lines of a statement, a directive is only a comment.
static bool inside_statement(const Reader *reader)
{
    if (!reader->source->fixed_form || is_empty(reader))
        return reader->continued;
    int next = next_line(reader);
    return next && shape_of(reader, next).kind == LINE_CODE && shape_of(reader, next).continuation;
}

void read_statements(Source *source, const SourceOptions *options)
{
    Reader reader = {.source = source, .options = options, .text.text = text_buffer()};
    for (; reader.line < source->lines.count && !reader.stopped; reader.line++) {
        LineShape shape = shape_of(&reader, reader.line);
        if (shape.kind == LINE_CODE)
            read_code_line(&reader, shape);
        else if (shape.kind == LINE_DIRECTIVE && is_recognised(&reader, shape) &&
                 !inside_statement(&reader))
            read_directive(&reader, shape);
    }
    if (reader.continued && !reader.stopped)
        error_at(source->lines.items[reader.last_line].at,
                 "the file ends where this statement should continue");
    finish_statement(&reader);
}
