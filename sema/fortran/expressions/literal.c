// Literal constants and kind parameters.
#include "sema/fortran/expressions/expression.h"
#include "sema/fortran/fold/fold.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool kind_exists(TypeClass class, int64_t kind)
{
    if (class == TYPE_REAL || class == TYPE_COMPLEX)
        return kind <= 16 && real_model((int)kind);
    if (class == TYPE_CHARACTER)
        return kind == 1 || kind == 4;
    return kind == 1 || kind == 2 || kind == 4 || kind == 8 || kind == 16;
}

int kind_from_value(const Context *context, TypeClass class, Value *value)
{
    int64_t kind;
    if (value_integer(value, &kind)) {
        if (kind_exists(class, kind))
            return (int)kind;
        if (kind == 2 && class != TYPE_CHARACTER)
            complain(context, value->at, "half precision is not supported");
        else
            complain(context, value->at, "%" PRId64 " is not a kind of %s", kind,
                     class == TYPE_CHARACTER ? "character" : type_spelling(type_make(class, 0)));
        return 0;
    }
    const char *module = value_opaque_module(value);
    if (module && context->code != CODE_HOST)
        report_opaque(context, value->at, text_format("the kind %s", quote(value)), module);
    else if (value->kind != VALUE_UNKNOWN)
        complain(context, value->at, "the kind %s is not an integer constant", quote(value));
    return 0;
}

static Type literal_type(const Context *context, Expr *expr, TypeClass class, int default_kind)
{
    Value *kind = analyse_expr(context, expr->literal.kind);
    return type_make(class, kind ? kind_from_value(context, class, kind) : default_kind);
}

static uint64_t boz_bits(const Expr *expr)
{
    const char *text = expr->literal.text;
    return strtoull(text + 1, NULL, text[0] == 'b' ? 2 : text[0] == 'o' ? 8 : 16);
}

static void set_boz_type(Value *value, uint64_t bits, Type type)
{
    Constant *constant = constant_new(type, 0, NULL);
    value->type = type;
    value->constant = constant_load(constant, (const unsigned char *)&bits) ? constant : NULL;
}

void adapt_boz(Value *value, Type type)
{
    if (!value || !value->is_boz || type.class > TYPE_REAL)
        return;
    if (type.kind > 0 && type.kind <= 8)
        set_boz_type(value, boz_bits(value->syntax), type);
    else
        value->is_extension = false; // only gfortran can give it that type
}

// A few numbers make up most of a program's, so they share their constants.
static void read_number(const Context *context, Expr *expr, Value *value)
{
    const DefaultKinds *kinds = &context->scope->kinds;
    const char *text = expr->literal.text, *exponent = strpbrk(text, "dq");
    int real_kind = !exponent ? kinds->real : *exponent == 'd' ? kinds->double_precision : 16;
    value->type = expr->kind == EXPR_INTEGER
                      ? literal_type(context, expr, TYPE_INTEGER, kinds->integer)
                      : literal_type(context, expr, TYPE_REAL, real_kind);
    GHashTable **known = &context->scope->names->analysis->literals;
    const Constant *earlier = table_get(*known, text);
    if (earlier && type_equal(earlier->type, value->type)) {
        value->constant = earlier;
        return;
    }
    if (expr->kind == EXPR_INTEGER) {
        errno = 0;
        int64_t integer = strtoll(text, NULL, 10);
        bool readable = errno == 0;
        // As in nvfortran, a literal without a kind that is too large for the default has kind 8.
        if (!expr->literal.kind && !integer_fits(integer, value->type.kind))
            value->type.kind = 8;
        value->constant = readable ? constant_integer(integer, value->type.kind) : NULL;
        if (!value->constant && value->type.kind)
            complain(context, value->at, "%s is too large for %s", text,
                     type_spelling(value->type));
    } else {
        g_autofree char *digits = g_strdelimit(g_strdup(text), "dq", 'e');
        long double real = value->type.kind == 4   ? strtof(digits, NULL)
                           : value->type.kind == 8 ? strtod(digits, NULL)
                                                   : strtold(digits, NULL);
        if (isinf(real) && !context->scope->is_imported)
            warning_at(value->at, "%s is too large for %s, and counts as infinite", text,
                       type_spelling(value->type));
        if (value->type.kind)
            value->constant = constant_scalar(value->type, (Scalar){.real = real});
    }
    table_put(known, text, value->constant);
}

// How many hexadecimal digits follow the letter of \x, \u or \U; 0 for any other escape.
static size_t digits_of_code(const char *escape)
{
    const size_t digits = *escape == 'x' ? 2 : *escape == 'u' ? 4 : *escape == 'U' ? 8 : 0;
    return digits && strspn(escape + 1, "0123456789abcdefABCDEF") >= digits ? digits : 0;
}

// As gfortran reads a string under -fbackslash: an unknown escape stays as it is written.
static const char *with_escapes_read(const char *text, int64_t *length)
{
    static const char LETTERS[] = "abfnrtv0\\", MEANINGS[] = "\a\b\f\n\r\t\v\0\\";
    char *read = arena_alloc(strlen(text) + 1), *next = read;
    for (; *text; text++) {
        const char *letter = *text == '\\' && text[1] ? strchr(LETTERS, text[1]) : NULL;
        const size_t digits = *text == '\\' ? digits_of_code(text + 1) : 0;
        if (letter) {
            *next++ = MEANINGS[letter - LETTERS];
            text++;
        } else if (digits) {
            *next++ = (char)strtoul(text_copy(text + 2, digits), NULL, 16);
            text += 1 + digits;
        } else {
            *next++ = *text;
        }
    }
    *length = next - read;
    return read;
}

Value *analyse_literal(const Context *context, Expr *expr)
{
    Value *value = value_new(VALUE_LITERAL, expr_location(expr));
    int default_kind = context->scope->kinds.integer;
    if (expr->kind == EXPR_LOGICAL) {
        value->type = literal_type(context, expr, TYPE_LOGICAL, default_kind);
        if (value->type.kind)
            value->constant =
                constant_scalar(value->type, (Scalar){.integer = expr->literal.text[0] == 't'});
    } else if (expr->kind == EXPR_STRING) {
        value->type = literal_type(context, expr, TYPE_CHARACTER, 1);
        value->type.length = expr->literal.length;
        const char *text = expr->literal.text;
        if (context->scope->names->has_escapes) {
            int64_t length = 0;
            text = with_escapes_read(text, &length);
            value->type.length = length;
        }
        if (value->type.kind == 1)
            value->constant = constant_scalar(value->type, (Scalar){.text = text});
    } else if (expr->kind == EXPR_BOZ) {
        value->is_boz = true;
        errno = 0;
        uint64_t bits = boz_bits(expr);
        value->is_extension = errno == 0; // a longer one is left to gfortran
        set_boz_type(value, bits, type_make(TYPE_INTEGER, bits > UINT32_MAX ? 8 : default_kind));
    } else {
        read_number(context, expr, value);
    }
    return value;
}

static bool is_complex_part(const Value *part)
{
    return part->rank == 0 && (part->type.class == TYPE_INTEGER || part->type.class == TYPE_REAL);
}

// nvfortran lets the parts be variables, so this is a call of cmplx until it is folded.
Value *analyse_complex_literal(const Context *context, Expr *expr)
{
    Value *real = analyse_expr(context, expr->operation.left);
    Value *imaginary = analyse_expr(context, expr->operation.right);
    Location at = expr_location(expr);
    if (real->type.class == TYPE_UNKNOWN || imaginary->type.class == TYPE_UNKNOWN)
        return value_unknown(at);
    if (!is_complex_part(real) || !is_complex_part(imaginary))
        return complain(context, at, "the parts of a complex constant must be integer or real");
    Type common = type_common(real->type, imaginary->type);
    Value *value = value_new(VALUE_INTRINSIC, at);
    value->intrinsic = INTRINSIC_CMPLX;
    value->type = type_make(TYPE_COMPLEX,
                            common.class == TYPE_REAL ? common.kind : context->scope->kinds.real);
    VEC_PUSH(value->operands, real);
    VEC_PUSH(value->operands, imaginary);
    VEC_PUSH(value->operands, NULL);
    if (value_finish(context, value)->constant) {
        value->kind = VALUE_LITERAL;
        value->operands.count = 0;
    }
    value->is_extension = !value->constant && type_is_known(value->type) &&
                          (value_is_variable(real) || value_is_variable(imaginary) ||
                           real->operands.count || imaginary->operands.count);
    return value;
}
