// Reads a format specification, writing out its repeat counts.
#include "lower/fortran/statements/format.h"

#include "lower/fortran/data/types.h"

enum { ABSENT = -1, MOST_EDITS = 4096, DEEPEST_GROUP = 32 };

typedef struct {
    int code, width, digits, exponent_digits;
} Edit;

typedef struct {
    Routine *routine;
    Location at;
    const char *next;
    VEC(Edit) edits;
    int reversion;
    bool is_unlimited, keeps_line;
} Reader;

static _Noreturn void reject(Reader *reader, const char *cause)
{
    refuse(reader->routine, reader->at, "%s", cause);
}

static char peek(Reader *reader)
{
    while (g_ascii_isspace(*reader->next))
        reader->next++;
    return g_ascii_toupper(*reader->next);
}

static bool skips(Reader *reader, char character)
{
    bool is_there = peek(reader) == character;
    reader->next += is_there;
    return is_there;
}

static int read_number(Reader *reader)
{
    int value = ABSENT;
    for (; g_ascii_isdigit(peek(reader)); reader->next++) {
        value = 10 * MAX(value, 0) + g_ascii_digit_value(*reader->next);
        if (value > INT16_MAX)
            reject(reader, "a number in the format is too large");
    }
    return value;
}

static void add(Reader *reader, Edit edit)
{
    if (reader->edits.count == MOST_EDITS)
        reject(reader, "a format this long is not supported in device code");
    VEC_PUSH(reader->edits, edit);
}

static void add_control(Reader *reader, int code, int value)
{
    add(reader, (Edit){code, value, 0, 0});
}

static void read_string(Reader *reader, char quote)
{
    for (; *reader->next != quote || *++reader->next == quote; reader->next++) {
        if (!*reader->next)
            reject(reader, "a string in the format is not closed");
        add_control(reader, '"', (unsigned char)*reader->next);
    }
}

static void read_data_edit(Reader *reader, int code)
{
    if (code == 'E' && (peek(reader) == 'S' || peek(reader) == 'N'))
        code = (unsigned char)g_ascii_toupper(*reader->next++);
    Edit edit = {code, read_number(reader), ABSENT, ABSENT};
    if (skips(reader, '.'))
        edit.digits = read_number(reader);
    if (edit.digits != ABSENT && strchr("ESNG", code) && skips(reader, 'E'))
        edit.exponent_digits = read_number(reader);
    add(reader, edit);
}

static void read_items(Reader *reader, int depth);

// Returns how many more copies of what it added the repeat count asks for.
static int read_item(Reader *reader, int count, int depth)
{
    char code = peek(reader);
    if (!code)
        reject(reader, "the format lacks a closing parenthesis");
    reader->next++;
    if (code == '(') {
        reader->reversion = depth == 1 ? reader->edits.count : reader->reversion;
        read_items(reader, depth + 1);
    } else if (code == '\'' || code == '"') {
        read_string(reader, code);
    } else if (code == 'X' || code == 'P') {
        add_control(reader, code, count);
        return 0;
    } else if (code == '/' || code == ':') {
        add_control(reader, code, 0);
    } else if (code == 'H') {
        for (; count > 0 && *reader->next; count--)
            add_control(reader, '"', (unsigned char)*reader->next++);
        return 0;
    } else if (code == '$' || code == '\\') {
        reader->keeps_line = true;
    } else if (code == 'B' && (skips(reader, 'N') || skips(reader, 'Z'))) {
        return 0; // these matter only to input
    } else if (code == 'T') {
        int direction = skips(reader, 'L') ? -1 : skips(reader, 'R');
        int position = read_number(reader);
        if (position < 1)
            reject(reader, "a tab in the format needs a positive position");
        add_control(reader, direction ? 'X' : 'T', direction ? direction * position : position);
    } else if (code == 'S') {
        add_control(reader, '+', !skips(reader, 'S') && skips(reader, 'P'));
    } else if (strchr("IBOZFEDGLA", code) && !(code == 'D' && g_ascii_isalpha(peek(reader)))) {
        read_data_edit(reader, code);
    } else {
        reject(reader, text_format("'%c' in a format is not supported in device code", code));
    }
    return count - 1;
}

static void read_items(Reader *reader, int depth)
{
    if (depth > DEEPEST_GROUP)
        reject(reader, "the groups of the format are nested too deeply");
    while (!skips(reader, ')')) {
        if (skips(reader, ','))
            continue;
        reader->is_unlimited |= skips(reader, '*');
        int sign = skips(reader, '-') ? -1 : 1, count = read_number(reader);
        int first = reader->edits.count;
        int copies = read_item(reader, count == ABSENT ? 1 : sign * count, depth);
        for (int k = first, end = first + (reader->edits.count - first) * copies; k < end; k++)
            add(reader, reader->edits.items[k]);
    }
}

static bool has_data_edit(const Reader *reader)
{
    for (int k = reader->reversion; k < reader->edits.count; k++) {
        if (strchr("IBOZFEDGLASN", reader->edits.items[k].code))
            return true;
    }
    return false;
}

IrVariable *format_table(Routine *r, Location at, const char *format, bool has_items,
                         bool *advances)
{
    Reader reader = {.routine = r, .at = at, .next = format};
    if (!skips(&reader, '('))
        reject(&reader, "a format must start with a parenthesis");
    read_items(&reader, 1);
    *advances &= !reader.keeps_line;
    if (!has_data_edit(&reader))
        reader.reversion = 0;
    if (has_items && !has_data_edit(&reader))
        reject(&reader, "the format has no edit descriptor for the items");
    add(&reader, (Edit){0, reader.reversion, !reader.is_unlimited, 0});

    Constant *numbers =
        constant_new(type_make(TYPE_INTEGER, 4), 1, &(int64_t){4L * reader.edits.count});
    Scalar *element = numbers->elements;
    VEC_EACH (edit, reader.edits) {
        const int fields[] = {edit->code, edit->width, edit->digits, edit->exponent_digits};
        for (size_t k = 0; k < G_N_ELEMENTS(fields); k++)
            element++->integer = fields[k];
    }
    return constant_table(r, numbers, "format");
}
