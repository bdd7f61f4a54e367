// A format that gfortran would refuse becomes a character expression in each statement that uses
// it. An item that would stop gfortran's library is converted to the type of its descriptor.
#include "lexer/fortran/characters.h"
#include "sema/fortran/extensions/extensions.h"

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

// A format is copied item by item, without its stray commas.
typedef struct {
    const char *next;
    GString *copy;    // the inside of a string between apostrophes
    bool is_mended;   // gfortran needs the copy
    bool is_variable; // it has expressions between angle brackets
    bool lacks_width;
    bool misleads;   // valid, but gfortran misreads it under DEFAULT_WIDTHS
    bool is_garbled; // beyond mending
    // What its data descriptors ask for, in order and as far as that is known. TYPE_ANY stands for
    // one that takes several types.
    VEC(TypeClass) wanted;
    bool is_complete; // `wanted` covers all that has been read
} Format;

static char peek(Format *format)
{
    format->next = skip_blanks(format->next);
    return g_ascii_tolower(*format->next);
}

static void take(Format *format, long count)
{
    for (; count > 0 && *format->next; count--, format->next++)
        g_string_append_len(format->copy, *format->next == '\'' ? "''" : format->next,
                            1 + (*format->next == '\''));
}

static int read_number(Format *format)
{
    const char *close = peek(format) == '<' ? strchr(format->next, '>') : NULL;
    if (close) {
        g_string_append_printf(format->copy, "'//cufc_digits(%.*s)//'",
                               (int)(close - format->next - 1), format->next + 1);
        format->next = close + 1;
        format->is_mended = format->is_variable = true;
        return VARIABLE;
    }
    int number = ABSENT;
    for (; g_ascii_isdigit(peek(format)); take(format, 1))
        number = MIN(MAX(number, 0), INT16_MAX) * 10 + g_ascii_digit_value(*format->next);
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

static void read_widths(Format *format, Widths widths, char letter)
{
    bool is_text = letter == 'a' || letter == 't';
    int width = read_number(format);
    bool has_digits = peek(format) == '.';
    format->lacks_width |= width == ABSENT && !is_text;
    format->is_mended |= format->misleads |= width == 0 && (letter == 'e' || letter == 'd');
    take(format, has_digits);
    if ((has_digits && read_number(format) == ABSENT) || (is_text && width == 0) ||
        (widths == WIDTH_AND_DIGITS && width != ABSENT && !has_digits))
        format->is_garbled = true;
    if (has_digits && peek(format) == 'e' && g_ascii_isdigit(*skip_blanks(format->next + 1))) {
        take(format, 1);
        read_number(format);
    }
}

// dt'name'(1, 2)
static void read_derived_options(Format *format)
{
    if (is_quote(peek(format)))
        take(format, skip_string(format->next) - format->next);
    if (peek(format) == '(')
        take(format, (long)strcspn(format->next, ")") + 1);
}

static int matched_length(const char *names, const char *text)
{
    for (; *names; names = skip_blanks(names + strcspn(names, " ")))
        if (g_ascii_strncasecmp(names, text, strcspn(names, " ")) == 0)
            return (int)strcspn(names, " ");
    return 0;
}

static void read_descriptor(Format *format, int count)
{
    char letter = peek(format);
    for (size_t i = 0; i < G_N_ELEMENTS(descriptors); i++) {
        int length = matched_length(descriptors[i].names, format->next);
        if (length == 0)
            continue;
        take(format, length);
        format->is_garbled |= count == 0 && letter != 'p';
        format->is_complete &= descriptors[i].class != TYPE_DERIVED;
        if (descriptors[i].widths != NO_WIDTH)
            read_widths(format, descriptors[i].widths, letter);
        if (descriptors[i].class == TYPE_DERIVED)
            read_derived_options(format);
        if (descriptors[i].class != TYPE_NONE && format->is_complete) {
            VEC_PUSH(format->wanted, descriptors[i].class);
            repeat(format, format->wanted.count - 1, count);
        }
        return;
    }
    format->is_garbled = true;
}

static void read_group(Format *format, int depth);

static void read_item(Format *format, int depth)
{
    bool is_unlimited = peek(format) == '*';
    take(format, is_unlimited || peek(format) == '-' || peek(format) == '+');
    int count = is_unlimited ? VARIABLE : read_number(format);
    int first = format->wanted.count;
    if (peek(format) == '(') {
        read_group(format, depth + 1);
        repeat(format, first, count);
    } else if (is_unlimited) {
        format->is_garbled = true;
    } else if (is_quote(peek(format))) {
        take(format, skip_string(format->next) - format->next);
    } else if (peek(format) == 'h' && count > 0) {
        take(format, count + 1);
    } else if (peek(format) == '\\') {
        g_string_append_c(format->copy, '$');
        format->next++;
        format->is_mended = true;
    } else {
        read_descriptor(format, count);
    }
}

static void read_group(Format *format, int depth)
{
    take(format, 1);
    format->is_garbled |= depth > DEEPEST_GROUP;
    for (bool is_first = true; !format->is_garbled; is_first = false) {
        int commas = 0;
        for (; peek(format) == ','; format->next++)
            commas++;
        bool is_last = peek(format) == ')';
        format->is_mended |= commas > (is_first || is_last ? 0 : 1);
        if (is_last)
            break;
        g_string_append(format->copy, is_first ? "" : ",");
        read_item(format, depth);
    }
    take(format, 1);
}

static Format read_format(const char *text)
{
    Format format = {text, text_buffer(), .is_complete = true};
    if (peek(&format) == '(')
        read_group(&format, 0);
    else
        format.is_garbled = true;
    format.is_mended &= !format.is_garbled;
    return format;
}

// ---- Statements ----

// It also lets input leave out an exponent's digits, so only files that may need it get it.
static const char DEFAULT_WIDTHS[] = "-fdec-format-defaults";

void review_format_statement(const Review *review)
{
    const Stmt *stmt = review->context.stmt;
    Format format = read_format(source_text(stmt->source, stmt->format));
    if (format.lacks_width)
        fix(review, FIX_FLAG, NULL, DEFAULT_WIDTHS);
    if (format.is_mended)
        fix_span(review, stmt, stmt->format, "()");
}

static void fit_item(const Context *context, Value *item, TypeClass wanted)
{
    TypeClass class = item->type.class;
    if (wanted == TYPE_INTEGER && class == TYPE_LOGICAL) {
        as_number(context, item);
    } else if (class == TYPE_INTEGER ? wanted == TYPE_REAL || wanted == TYPE_LOGICAL
                                     : class == TYPE_REAL && wanted == TYPE_INTEGER) {
        warning_at(item->at, "this item is converted to the type that the format asks for");
        convert_in_place(context, item, type_make(wanted, 8));
    }
}

// Items are followed for as long as their sizes are known.
static void fit_items(const Context *context, const Format *format)
{
    int64_t position = 0;
    VEC_EACH (each, context->stmt->action.items) {
        Value *item = (*each)->info;
        if (!item || (*each)->kind == EXPR_IMPLIED_DO || !type_is_known(item->type) ||
            item->type.class >= TYPE_DERIVED || item->rank < 0 || value_size(item) <= 0)
            return;
        int64_t past = position + value_size(item) * (item->type.class == TYPE_COMPLEX ? 2 : 1);
        if (past > format->wanted.count)
            return;
        TypeClass wanted = format->wanted.items[position];
        for (; position < past; position++)
            wanted = format->wanted.items[position] == wanted ? wanted : TYPE_ANY;
        fit_item(context, item, wanted);
    }
}

void review_format(const Review *review, const Expr *given, bool converts_items)
{
    const Stmt *labelled =
        given->kind == EXPR_INTEGER
            ? g_hash_table_lookup(review->formats,
                                  GINT_TO_POINTER(g_ascii_strtoll(given->literal.text, NULL, 10)))
            : NULL;
    if (!labelled && given->kind != EXPR_STRING) {
        if (given->info && !(given->info->symbol && given->info->symbol->kind == SYMBOL_NAMELIST))
            fix(review, FIX_FLAG, NULL, DEFAULT_WIDTHS);
        return;
    }
    Format format = read_format(labelled ? source_text(labelled->source, labelled->format)
                                         : given->literal.text);
    if (format.lacks_width)
        fix(review, FIX_FLAG, NULL, DEFAULT_WIDTHS);
    if (format.is_variable || format.misleads || (format.is_garbled && !labelled))
        fix(review, FIX_USE, NULL, "cufc_legacy");
    if (format.is_mended) {
        fix_expr(
            review, given,
            text_format(format.misleads ? " cufc_unchecked('%s')" : " '%s'", format.copy->str));
    } else if (format.is_garbled && !labelled) {
        warning_at(expr_location(given),
                   "this format is not valid; the program may stop if it gets here");
        fix_expr(review, given, text_format(" cufc_unchecked(%s)", expr_text(given)));
    }
    if (!format.is_garbled && converts_items)
        fit_items(&review->context, &format);
}
