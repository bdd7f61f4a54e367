// Recognises comment lines, sentinels, and the columns of fixed form.
#include "lexer/fortran/line.h"

#include "lexer/fortran/characters.h"

#include <string.h>

static const char *const SENTINELS[] = {"$cuf", "$acc", "$omp", "cufc$",
                                        "dir$", "pgi$", "dec$", "gcc$"};

bool line_ends_at(const char *text)
{
    text = skip_blanks(text);
    return !*text || *text == '!';
}

// The character that makes the whole line a comment, or NULL.
static const char *comment_mark(const char *text, bool fixed_form)
{
    if (fixed_form && *text && strchr("cCdD*", *text))
        return text;
    const char *first = skip_blanks(text);
    bool in_column_six = strspn(text, " ") == FIXED_FORM_CODE_OFFSET - 1 &&
                         first == text + FIXED_FORM_CODE_OFFSET - 1;
    return *first == '!' && !(fixed_form && in_column_six) ? first : NULL;
}

static bool marks_continuation(char c)
{
    return c && !is_blank(c) && c != '0';
}

static LineShape comment_shape(const char *text, const char *mark, bool fixed_form)
{
    for (size_t i = 0; i < G_N_ELEMENTS(SENTINELS); i++) {
        const char *end = skip_words(mark + 1, SENTINELS[i]);
        if (!end)
            continue;
        LineShape shape = {.kind = LINE_DIRECTIVE,
                           .start = (int)(end - text),
                           .sentinel = SENTINELS[i],
                           .sentinel_at = (int)(mark - text)};
        if (fixed_form && *end && (shape.start == FIXED_FORM_CODE_OFFSET - 1 || *end == '&')) {
            shape.continuation = marks_continuation(*end);
            shape.start++;
        } else if (is_name_character(*end) && end[-1] != '$') {
            break; // a longer word, as in `!$accuracy`
        }
        return shape;
    }
    return (LineShape){.kind = LINE_COMMENT};
}

// A tab ends the label field, and a digit straight after it marks a continuation.
static LineShape fixed_code_shape(const char *text)
{
    int column = 0;
    while (column < FIXED_FORM_CODE_OFFSET - 1 && text[column] && text[column] != '\t')
        column++;
    LineShape shape = {.kind = LINE_CODE, .label_end = column, .start = column + !!text[column]};
    if (text[column] == '\t') {
        shape.continuation = text[column + 1] >= '1' && text[column + 1] <= '9';
        shape.start += shape.continuation;
    } else {
        shape.continuation = marks_continuation(text[column]);
    }
    return shape;
}

LineShape line_shape(const char *text, bool fixed_form)
{
    const char *mark = comment_mark(text, fixed_form);
    if (mark)
        return comment_shape(text, mark, fixed_form);
    if (!*skip_blanks(text))
        return (LineShape){.kind = LINE_COMMENT};
    return fixed_form ? fixed_code_shape(text) : (LineShape){.kind = LINE_CODE};
}

void line_activate(char *text, const SourceOptions *options)
{
    const char *mark = comment_mark(text, options->fixed_form);
    if (!mark)
        return;
    const char *end = options->cuda ? skip_words(mark + 1, "@cuf") : NULL;
    if (!end && options->openacc)
        end = skip_words(mark + 1, "@acc");
    if (!end && options->openmp)
        end = skip_words(mark + 1, "$");
    if (!end) {
        if (g_ascii_toupper(*mark) == 'D') // the host compiler would refuse a debug line
            *text = options->debug_lines ? ' ' : 'C';
        return;
    }
    bool in_label_field = options->fixed_form && mark == text &&
                          end - text + strspn(end, " 0123456789") >= FIXED_FORM_CODE_OFFSET - 1;
    if (in_label_field || !*end || is_blank(*end) || *end == '&')
        memset(text + (mark - text), ' ', (size_t)(end - mark));
}

int line_margin(LineShape shape, const SourceOptions *options)
{
    if (options->fixed_margin < 0)
        return G_MAXINT;
    int margin = options->fixed_margin ? options->fixed_margin : STANDARD_MARGIN;
    return shape.start + MAX(margin - FIXED_FORM_CODE_OFFSET, 0);
}
