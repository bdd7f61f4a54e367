// Copies a format item by item, leaving out stray commas and noting what each descriptor takes.
#include "codegen/host_fortran/lenient/format_text.h"

#include "base/text.h"
#include "lexer/fortran/characters.h"

#include <string.h>

enum { ABSENT = -1, VARIABLE = -2, MOST_WANTED = 256, DEEPEST_GROUP = 64 };

typedef enum { NO_WIDTH, ANY_WIDTH, WIDTH_AND_DIGITS } Widths;

// Longer names come first.
static const struct {
    const char *names;
    TypeClass class; // TYPE_NONE for those that take no item
    Widths widths;
} descriptors[] = {
    {"bn bz dc dp rc rd rn rp ru rz sp ss", TYPE_NONE, NO_WIDTH},
    {"tl tr", TYPE_NONE, ANY_WIDTH},
    {"dt", TYPE_DERIVED, NO_WIDTH},
    {"en es ex f e d", TYPE_REAL, WIDTH_AND_DIGITS},
    {"i", TYPE_INTEGER, ANY_WIDTH},
    {"l", TYPE_LOGICAL, ANY_WIDTH},
    {"a b g o z", TYPE_ANY, ANY_WIDTH},
    {"t", TYPE_NONE, ANY_WIDTH},
    {"p s x / : $", TYPE_NONE, NO_WIDTH},
};

typedef struct {
    const char *next;
    GString *copy; // the inside of a string between apostrophes
    Format format;
    bool is_mended;
} Reader;

static char peek(Reader *reader)
{
    reader->next = skip_blanks(reader->next);
    return g_ascii_tolower(*reader->next);
}

static void take(Reader *reader, long count)
{
    for (; count > 0 && *reader->next; count--, reader->next++)
        g_string_append_len(reader->copy, *reader->next == '\'' ? "''" : reader->next,
                            1 + (*reader->next == '\''));
}

static int read_number(Reader *reader)
{
    const char *close = peek(reader) == '<' ? strchr(reader->next, '>') : NULL;
    if (close) {
        g_string_append_printf(reader->copy, "'//cufc_digits(%.*s)//'",
                               (int)(close - reader->next - 1), reader->next + 1);
        reader->next = close + 1;
        reader->format.is_variable = true;
        return VARIABLE;
    }
    int number = ABSENT;
    for (; g_ascii_isdigit(peek(reader)); take(reader, 1))
        number = MIN(MAX(number, 0), INT16_MAX) * 10 + g_ascii_digit_value(*reader->next);
    return number;
}

// Repeats what is wanted from position `first` on.
static void repeat(Format *format, int first, int count)
{
    int length = format->wanted.count - first;
    if (count == VARIABLE || (int64_t)count * length > MOST_WANTED)
        format->is_complete = false;
    for (int i = 0; format->is_complete && i < (count - 1) * length; i++) {
        TypeClass class = format->wanted.items[first + i];
        VEC_PUSH(format->wanted, class);
    }
}

static void read_widths(Reader *reader, Widths widths, bool is_text)
{
    int width = read_number(reader);
    bool has_digits = peek(reader) == '.';
    take(reader, has_digits);
    if ((has_digits && read_number(reader) == ABSENT) || (is_text && width == 0) ||
        (widths == WIDTH_AND_DIGITS && width != ABSENT && !has_digits))
        reader->format.is_garbled = true;
    if (has_digits && peek(reader) == 'e' && g_ascii_isdigit(reader->next[1])) {
        take(reader, 1);
        read_number(reader);
    }
}

// dt'name'(1, 2)
static void read_derived_options(Reader *reader)
{
    if (is_quote(peek(reader)))
        take(reader, skip_string(reader->next) - reader->next);
    if (peek(reader) == '(')
        take(reader, (long)strcspn(reader->next, ")") + 1);
}

static int matched_length(const char *names, const char *text)
{
    for (; *names; names = skip_blanks(names + strcspn(names, " ")))
        if (g_ascii_strncasecmp(names, text, strcspn(names, " ")) == 0)
            return (int)strcspn(names, " ");
    return 0;
}

static void read_descriptor(Reader *reader, int count)
{
    char letter = peek(reader);
    for (size_t i = 0; i < G_N_ELEMENTS(descriptors); i++) {
        int length = matched_length(descriptors[i].names, reader->next);
        if (length == 0)
            continue;
        take(reader, length);
        reader->format.is_garbled |= count == 0 && letter != 'p';
        reader->format.is_complete &= descriptors[i].class != TYPE_DERIVED;
        if (descriptors[i].widths != NO_WIDTH)
            read_widths(reader, descriptors[i].widths, letter == 'a' || letter == 't');
        if (descriptors[i].class == TYPE_DERIVED)
            read_derived_options(reader);
        if (descriptors[i].class != TYPE_NONE && reader->format.is_complete) {
            VEC_PUSH(reader->format.wanted, descriptors[i].class);
            repeat(&reader->format, reader->format.wanted.count - 1, count);
        }
        return;
    }
    reader->format.is_garbled = true;
}

static void read_group(Reader *reader, int depth);

static void read_item(Reader *reader, int depth)
{
    bool is_unlimited = peek(reader) == '*';
    take(reader, is_unlimited || peek(reader) == '-' || peek(reader) == '+');
    int count = is_unlimited ? VARIABLE : read_number(reader);
    int first = reader->format.wanted.count;
    if (peek(reader) == '(') {
        read_group(reader, depth + 1);
        repeat(&reader->format, first, count);
    } else if (is_unlimited) {
        reader->format.is_garbled = true;
    } else if (is_quote(peek(reader))) {
        take(reader, skip_string(reader->next) - reader->next);
    } else if (peek(reader) == 'h' && count > 0) {
        take(reader, count + 1);
    } else if (peek(reader) == '\\') {
        g_string_append_c(reader->copy, '$');
        reader->next++;
        reader->is_mended = true;
    } else {
        read_descriptor(reader, count);
    }
}

static void read_group(Reader *reader, int depth)
{
    take(reader, 1);
    reader->format.is_garbled |= depth > DEEPEST_GROUP;
    for (bool is_first = true; !reader->format.is_garbled; is_first = false) {
        int commas = 0;
        for (; peek(reader) == ','; reader->next++)
            commas++;
        bool is_last = peek(reader) == ')';
        reader->is_mended |= commas > (is_first || is_last ? 0 : 1);
        if (is_last)
            break;
        g_string_append(reader->copy, is_first ? "" : ",");
        read_item(reader, depth);
    }
    take(reader, 1);
}

Format read_format(const char *text)
{
    Reader reader = {text, g_string_new(NULL), {.is_complete = true}, false};
    if (peek(&reader) == '(')
        read_group(&reader, 0);
    else
        reader.format.is_garbled = true;
    if ((reader.is_mended || reader.format.is_variable) && !reader.format.is_garbled)
        reader.format.mended = text_format("'%s'", reader.copy->str);
    g_string_free(reader.copy, TRUE);
    return reader.format;
}
