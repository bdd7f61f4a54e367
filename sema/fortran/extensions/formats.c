// A format that gfortran would refuse becomes a character expression in each statement that uses
// it. An item that would stop gfortran's library is converted to the type of its descriptor.
#include "lexer/fortran/characters.h"
#include "sema/fortran/extensions/extensions.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WANTED = 256 };

#define NUMBER "(?:\\d[\\d ]*|<[^>]*> *)" // nvfortran takes an expression between angle brackets
#define STRING "'(?:[^']|'')*'|\"(?:[^\"]|\"\")*\""

// One item or parenthesis, and the commas before it. The groups are numbered below.
static const char ITEM[] =
    "([\\s,]*)(\\)|\\\\|" STRING "|(\\* *(?=\\()|[-+]?" NUMBER ")?"
    "(?:([(h]|dt *(?:" STRING ")? *(?:\\([^)]*\\))?|b[nz]|d[cp]|r[cdnpuz]|s[ps]?|[px/:$])"
    "|(t[lr]?|e[nsx]?|[fdilabgoz]) *(" NUMBER ")?(\\. *" NUMBER "(?:e *" NUMBER ")?)?))";

enum { WHOLE, COMMAS, TEXT, COUNT, PLAIN_NAME, NAME, WIDTH, DIGITS, GROUP_COUNT };

typedef struct {
    int first; // its position in Format.wanted
    long count;
} OpenGroup;

// A format is copied item by item, without its stray commas.
typedef struct {
    GString *copy;    // the inside of a string between apostrophes
    bool is_mended;   // gfortran needs the copy
    bool is_variable; // it has expressions
    bool lacks_width;
    bool misleads;   // valid, but gfortran misreads it under DEFAULT_WIDTHS
    bool is_garbled; // beyond mending
    // What its data descriptors ask for, in order and as far as that is known. TYPE_ANY stands for
    // one that takes several types.
    VEC(TypeClass) wanted;
    bool is_complete; // `wanted` covers all that has been read
} Format;

// 1 if there is none, and -1 for one that only the running program knows.
static long count_of(const char *text)
{
    return !*text ? 1 : strpbrk(text, "*<") ? -1 : labs(strtol(text, NULL, 10));
}

// Repeats what is wanted from the group's position on.
static void repeat(Format *format, OpenGroup group)
{
    int length = format->wanted.count - group.first;
    if (group.count < 0 || group.count > MOST_WANTED / MAX(length, 1))
        format->is_complete = false;
    for (int i = 0; format->is_complete && i < (group.count - 1) * length; i++) {
        TypeClass class = format->wanted.items[group.first + i];
        VEC_PUSH(format->wanted, class);
    }
}

static void read_descriptor(Format *format, const char *const *parts)
{
    char letter = g_ascii_tolower(*parts[NAME]);
    bool is_real = strchr("def", letter), is_text = strchr("at", letter);
    bool is_zero = count_of(parts[WIDTH]) == 0;
    format->is_garbled |= (is_text && is_zero) || (is_real && *parts[WIDTH] && !*parts[DIGITS]);
    format->lacks_width |= !is_text && !*parts[WIDTH];
    format->misleads |= is_zero && strchr("de", letter);
    if (letter == 't' || !format->is_complete)
        return;
    VEC_PUSH(format->wanted, is_real         ? TYPE_REAL
                             : letter == 'i' ? TYPE_INTEGER
                             : letter == 'l' ? TYPE_LOGICAL
                                             : TYPE_ANY);
    repeat(format, (OpenGroup){format->wanted.count - 1, count_of(parts[COUNT])});
}

static void copy_item(Format *format, const char *text, bool may_have_expressions)
{
    for (bool in_expression = false; *text; text++)
        if (may_have_expressions && (*text == '<' || *text == '>')) {
            in_expression = *text == '<';
            format->is_variable = true;
            g_string_append(format->copy, in_expression ? "'//cufc_digits(" : ")//'");
        } else {
            g_string_append_len(format->copy, *text == '\'' ? "''" : text,
                                1 + (*text == '\'' && !in_expression));
        }
}

static Format read_format(const char *text)
{
    static GRegex *item;
    if (!item)
        item = g_regex_new(ITEM, G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
    Format format = {text_buffer(), .is_garbled = *skip_blanks(text) != '(', .is_complete = true};
    VEC(OpenGroup) groups = {0};
    for (bool is_first = true; !format.is_garbled && (is_first || groups.count > 0);) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(item, text, 0, &match))
            return (Format){.is_garbled = true};
        const char *parts[GROUP_COUNT];
        for (int i = 0; i < GROUP_COUNT; i++)
            parts[i] = i < g_match_info_get_match_count(match)
                           ? arena_adopt(g_match_info_fetch(match, i), g_free)
                           : "";
        text += strlen(parts[WHOLE]);
        char plain = g_ascii_tolower(*parts[PLAIN_NAME]);
        long count = count_of(parts[COUNT]);
        const char *comma = strchr(parts[COMMAS], ',');
        bool takes_comma = !is_first && *parts[TEXT] != ')';
        format.is_mended |=
            *parts[TEXT] == '\\' || (comma && (!takes_comma || strchr(comma + 1, ',')));
        format.is_garbled |= (count == 0 && plain != 'p') ||
                             (plain == 'h' && (count < 0 || count > (long)strlen(text)));
        format.is_complete &= !skip_words(parts[PLAIN_NAME], "dt");
        g_string_append(format.copy, takes_comma ? "," : "");
        copy_item(&format, *parts[TEXT] == '\\' ? "$" : parts[TEXT], !is_quote(*parts[TEXT]));
        is_first = plain == '(';
        if (plain == '(') {
            VEC_PUSH(groups, (OpenGroup){format.wanted.count, count});
        } else if (*parts[TEXT] == ')') {
            repeat(&format, groups.items[--groups.count]);
        } else if (plain == 'h' && !format.is_garbled) {
            copy_item(&format, text_copy(text, (size_t)count), false);
            text += count;
        } else if (*parts[NAME]) {
            read_descriptor(&format, parts);
        }
    }
    format.is_mended =
        (format.is_mended || format.is_variable || format.misleads) && !format.is_garbled;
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
        TypeClass class = item->type.class;
        if (wanted == TYPE_INTEGER && class == TYPE_LOGICAL) {
            as_number(context, item);
        } else if (class == TYPE_INTEGER ? wanted == TYPE_REAL || wanted == TYPE_LOGICAL
                                         : class == TYPE_REAL && wanted == TYPE_INTEGER) {
            warning_at(item->at, "this item is converted to the type that the format asks for");
            convert_in_place(context, item, type_make(wanted, 8));
        }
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
