// Spells constants so that they have exactly their IR type and value.
#include "codegen/device/printer.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

// The most negative values have no literal of their own type.
const char *cuda_integer(int64_t value)
{
    if (value == INT64_MIN)
        return "(-9223372036854775807LL - 1)";
    if (value == INT32_MIN)
        return "(-2147483647 - 1)";
    return text_format("%" PRId64 "%s", value, value < INT32_MIN || value > INT32_MAX ? "LL" : "");
}

// The fewest digits that read back as the same number.
static const char *real_literal(double value, bool is_single)
{
    const char *suffix = is_single ? "f" : "", *sign = signbit(value) ? "-" : "";
    if (isnan(value))
        return text_format("%s__builtin_nan%s(\"\")", sign, suffix);
    if (isinf(value))
        return text_format("%s__builtin_huge_val%s()", sign, suffix);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    for (int precision = is_single ? FLT_DIG : DBL_DIG;; precision++) {
        g_ascii_formatd(digits, sizeof digits, text_format("%%.%dg", precision), value);
        double read_back = is_single ? strtof(digits, NULL) : g_ascii_strtod(digits, NULL);
        if (read_back == value || precision == DBL_DECIMAL_DIG)
            break;
    }
    return text_format("%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0", suffix);
}

const char *cuda_literal(const Printer *printer, const IrExpr *literal)
{
    if (literal->kind == IR_REAL_LITERAL && literal->type->bytes > 8)
        return text_format("cufc::long_double(%s)", real_literal(literal->real, false));
    if (literal->kind == IR_REAL_LITERAL)
        return real_literal(literal->real, literal->type->bytes == 4);
    if (literal->kind == IR_STRING_LITERAL)
        return text_format("(%s *)%s", cuda_type(printer, literal->type->element),
                           cuda_quoted(literal->text, (size_t)literal->integer));
    const IrType *type = literal->type;
    int64_t value = literal->integer;
    if (type->kind == IR_BOOL)
        return value ? "true" : "false";
    if (type->kind == IR_INDEX || (type->kind == IR_INT && type->bytes == 4))
        return cuda_integer(value);
    if (type->kind == IR_INT && type->bytes == 8 && value != INT64_MIN)
        return text_format("%" PRId64 "LL", value);
    if (type->kind == IR_UNSIGNED && (type->bytes == 4 || type->bytes == 8))
        return text_format("%" PRIu64 "U%s", (uint64_t)value, type->bytes == 8 ? "LL" : "");
    return text_format("(%s)%s", cuda_type(printer, type), cuda_integer(value));
}
