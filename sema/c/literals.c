// Gives numbers, character constants and strings their values and types.
#include "base/text.h"
#include "sema/c/sema.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *suffix;
    CBasicType type;
} REAL_SUFFIXES[] = {{"", C_DOUBLE},   {"f", C_FLOAT},    {"l", C_LONG_DOUBLE}, {"d", C_DOUBLE},
                     {"f32", C_FLOAT}, {"f64", C_DOUBLE}, {"f32x", C_DOUBLE}};

// Lower-cases the suffix and takes GNU's mark of an imaginary constant off it.
static const char *plain_suffix(const char *suffix, bool *is_imaginary)
{
    if (!*suffix)
        return suffix;
    GString *plain = g_string_new(NULL);
    for (; *suffix; suffix++) {
        if (strchr("ijIJ", *suffix))
            *is_imaginary = true;
        else
            g_string_append_c(plain, g_ascii_tolower(*suffix));
    }
    return text_finish(plain);
}

static const CType *real_type(const CSema *sema, CExpr *literal, const char *text)
{
    char *end = NULL;
    long double value = strtold(text, &end);
    bool is_imaginary = false;
    const char *suffix = plain_suffix(end, &is_imaginary);
    for (size_t i = 0; i < G_N_ELEMENTS(REAL_SUFFIXES); i++) {
        if (!text_equal(suffix, REAL_SUFFIXES[i].suffix))
            continue;
        const CType *type =
            !*suffix && sema->precision ? sema->precision : c_basic(REAL_SUFFIXES[i].type);
        // Each precision is read directly, because rounding twice can give another number.
        if (type->bytes <= 8)
            value = type->bytes == 4 ? strtof(text, NULL) : strtod(text, NULL);
        CExprDetails *details = c_own_details(literal);
        *(is_imaginary ? &details->imaginary : &details->real) = value;
        literal->is_constant = true;
        return is_imaginary ? c_complex_of(type) : type;
    }
    return c_refuse(sema, literal->token, "device code has no type for the constant '%s'", text);
}

static const CType *integer_type(const CSema *sema, CExpr *literal, const char *text)
{
    static const char *const SUFFIXES[] = {"", "u", "l", "ul", "lu", "ll", "ull", "llu", NULL};
    bool is_binary = g_ascii_strncasecmp(text, "0b", 2) == 0, is_imaginary = false;
    char *end = NULL;
    errno = 0;
    uint64_t value = is_binary ? strtoull(text + 2, &end, 2) : strtoull(text, &end, 0);
    if (errno == ERANGE)
        return c_refuse(sema, literal->token, "the integer constant '%s' is too large", text);
    const char *suffix = plain_suffix(end, &is_imaginary);
    if (is_imaginary || !g_strv_contains(SUFFIXES, suffix))
        return c_refuse(sema, literal->token, "'%s' is not an integer constant", text);
    literal->integer = (int64_t)value;
    literal->is_constant = true;
    // The first type that may hold the value, by C11 6.4.4.1.
    bool is_decimal = text[0] != '0';
    bool is_unsigned = strchr(suffix, 'u');
    int type = strstr(suffix, "ll") ? C_LONG_LONG : strchr(suffix, 'l') ? C_LONG : C_INT;
    for (; type < C_UNSIGNED_LONG_LONG; type++) {
        const CType *candidate = c_basic(type);
        uint64_t largest = UINT64_MAX >> (64 - 8 * candidate->bytes + !candidate->is_unsigned);
        if (value <= largest &&
            (candidate->is_unsigned ? is_unsigned || !is_decimal : !is_unsigned))
            break;
    }
    return c_basic(type);
}

const CType *c_number_type(const CSema *sema, CExpr *literal)
{
    if (literal->token->kind == C_TOKEN_WORD) { // true, false or nullptr
        literal->is_constant = true;
        literal->integer = c_token_is(literal->token, "true");
        return c_token_is(literal->token, "nullptr") ? c_pointer_to(c_basic(C_VOID))
                                                     : c_basic(C_BOOL);
    }
    GString *digits = g_string_append(text_buffer(), literal->token->text);
    g_string_replace(digits, "'", "", 0);
    const char *text = digits->str;
    bool is_hexadecimal = g_ascii_strncasecmp(text, "0x", 2) == 0;
    return strpbrk(text, is_hexadecimal ? ".pP" : ".eE") ? real_type(sema, literal, text)
                                                         : integer_type(sema, literal, text);
}

static uint32_t read_digits(const char **cursor, int base, int most)
{
    uint32_t value = 0;
    for (int digit = 0; most-- > 0 && (digit = g_ascii_xdigit_value(**cursor)) >= 0 && digit < base;
         ++*cursor)
        value = value * (uint32_t)base + (uint32_t)digit;
    return value;
}

// Reads what follows a backslash. `is_code_point` is set for \u and \U.
static uint32_t read_escape(const char **cursor, bool *is_code_point)
{
    static const char LETTERS[] = "abefnrtvE", MEANINGS[] = "\a\b\033\f\n\r\t\v\033";
    if (**cursor >= '0' && **cursor <= '7')
        return read_digits(cursor, 8, 3);
    char letter = *(*cursor)++;
    *is_code_point = letter == 'u' || letter == 'U';
    if (*is_code_point || letter == 'x')
        return read_digits(cursor, 16, letter == 'u' ? 4 : 8);
    const char *known = strchr(LETTERS, letter);
    return (unsigned char)(known ? MEANINGS[known - LETTERS] : letter);
}

// Appends the bytes between a token's quotes.
static void decode(GString *bytes, const CToken *token)
{
    const char *cursor = strpbrk(token->text, "\"'") + 1;
    while (cursor[0] && cursor[1]) {
        bool is_code_point = false;
        uint32_t value = (unsigned char)*cursor++;
        if (value == '\\')
            value = read_escape(&cursor, &is_code_point);
        if (is_code_point)
            g_string_append_unichar(bytes, value);
        else
            g_string_append_c(bytes, (char)value);
    }
}

// NULL for ordinary characters.
static const CType *wide_type(const CToken *token)
{
    if (token->text[0] == 'L')
        return c_basic(C_INT);
    if (token->text[0] == 'U')
        return c_basic(C_UNSIGNED);
    return token->text[0] == 'u' && token->text[1] != '8' ? c_basic(C_UNSIGNED_SHORT) : NULL;
}

const CType *c_character_type(const CSema *sema, CExpr *literal)
{
    const CType *wide = wide_type(literal->token);
    literal->is_constant = true;
    if (wide) {
        const char *first = strchr(literal->token->text, '\'') + 1, *rest = first + 1;
        bool is_code_point = false;
        literal->integer = c_wrap(wide, *first == '\\' ? read_escape(&rest, &is_code_point)
                                                       : g_utf8_get_char_validated(first, -1));
        return wide;
    }
    GString *bytes = text_buffer();
    decode(bytes, literal->token);
    uint32_t value = 0;
    for (size_t i = 0; i < bytes->len; i++)
        value = value << 8 | (unsigned char)bytes->str[i];
    literal->integer = c_wrap(bytes->len == 1 ? sema->char_type : c_basic(C_INT), value);
    return c_basic(C_INT);
}

const CType *c_string_type(const CSema *sema, CExpr *literal)
{
    GString *bytes = text_buffer();
    for (const CToken *token = literal->span.first; token <= literal->span.last; token++) {
        if (token->kind != C_TOKEN_STRING)
            continue;
        if (wide_type(token))
            return c_refuse(sema, token, "wide strings are not supported in device code");
        decode(bytes, token);
    }
    c_own_details(literal)->bytes = bytes->str;
    literal->is_lvalue = true;
    return c_array_of(sema->char_type, (int64_t)bytes->len + 1);
}
