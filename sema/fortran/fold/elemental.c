// Folds elemental intrinsics. Mathematical functions are computed in long double and rounded.
#include "sema/fortran/fold/fold.h"

#include "base/text.h"

#include <complex.h>
#include <math.h>
#include <string.h>

static bool real_result(const Operands *call, long double real, Scalar *result)
{
    return isfinite(real) &&
           scalar_convert((Scalar){.real = real}, type_make(TYPE_REAL, 16), call->result, result);
}

static bool integer_result(const Operands *call, int64_t integer, Scalar *result)
{
    result->integer = integer;
    return integer_fits(integer, call->result.kind);
}

static bool is_given(const Operands *call, int position)
{
    return position < call->count && call->types[position].class != TYPE_NONE;
}

static long double as_real(const Operands *call, int position)
{
    Scalar scalar = call->scalars[position];
    return call->types[position].class == TYPE_INTEGER ? (long double)exact_integer(scalar)
                                                       : scalar.real;
}

// ---- Mathematics ----

static const long double DEGREE = M_PIl / 180;

// Exact at multiples of 90 degrees.
static long double sine_degrees(long double x)
{
    return fmodl(x, 180) == 0 ? 0 : sinl(fmodl(x, 360) * DEGREE);
}

static const struct {
    long double (*real)(long double);
    long double complex (*of_complex)(long double complex);
} functions[INTRINSIC_COUNT_OF] = {
    [INTRINSIC_ACOS] = {acosl, cacosl},  [INTRINSIC_ACOSH] = {acoshl, cacoshl},
    [INTRINSIC_ASIN] = {asinl, casinl},  [INTRINSIC_ASINH] = {asinhl, casinhl},
    [INTRINSIC_ATAN] = {atanl, catanl},  [INTRINSIC_ATANH] = {atanhl, catanhl},
    [INTRINSIC_COS] = {cosl, ccosl},     [INTRINSIC_COSH] = {coshl, ccoshl},
    [INTRINSIC_SIN] = {sinl, csinl},     [INTRINSIC_SINH] = {sinhl, csinhl},
    [INTRINSIC_TAN] = {tanl, ctanl},     [INTRINSIC_TANH] = {tanhl, ctanhl},
    [INTRINSIC_EXP] = {expl, cexpl},     [INTRINSIC_LOG] = {logl, clogl},
    [INTRINSIC_SQRT] = {sqrtl, csqrtl},  [INTRINSIC_LOG10] = {log10l, NULL},
    [INTRINSIC_ERF] = {erfl, NULL},      [INTRINSIC_ERFC] = {erfcl, NULL},
    [INTRINSIC_GAMMA] = {tgammal, NULL}, [INTRINSIC_LOG_GAMMA] = {lgammal, NULL},
    [INTRINSIC_BESSEL_J0] = {j0l, NULL}, [INTRINSIC_BESSEL_J1] = {j1l, NULL},
    [INTRINSIC_BESSEL_Y0] = {y0l, NULL}, [INTRINSIC_BESSEL_Y1] = {y1l, NULL},
    [INTRINSIC_AINT] = {truncl, NULL},   [INTRINSIC_ANINT] = {roundl, NULL},
    [INTRINSIC_CEILING] = {ceill, NULL}, [INTRINSIC_FLOOR] = {floorl, NULL},
    [INTRINSIC_NINT] = {roundl, NULL},   [INTRINSIC_SIND] = {sine_degrees, NULL},
};

static bool fold_function(const Operands *call, Scalar *result)
{
    IntrinsicId id = call->value->intrinsic;
    Scalar x = call->scalars[0];
    if (id == INTRINSIC_SQRT && call->result.class == TYPE_REAL && call->result.kind <= 8)
        return real_result(call, sqrt((double)x.real), result); // avoids rounding twice
    if (call->types[0].class == TYPE_REAL)
        return real_result(call, functions[id].real(x.real), result);
    long double complex z = functions[id].of_complex(__builtin_complex(x.real, x.imaginary));
    Scalar exact = {.real = creall(z), .imaginary = cimagl(z)};
    return isfinite(exact.real) && isfinite(exact.imaginary) &&
           scalar_convert(exact, type_make(TYPE_COMPLEX, 16), call->result, result);
}

static int exponent_of(long double x)
{
    int exponent;
    frexpl(x, &exponent);
    return exponent;
}

static long double next_real(long double x, int kind, long double direction)
{
    if (kind == 4)
        return nexttowardf((float)x, direction);
    return kind == 8    ? nexttoward((double)x, direction)
           : kind == 10 ? nextafterl(x, direction)
                        : NAN;
}

static int as_exponent(const Operands *call, int position)
{
    return (int)CLAMP(call->scalars[position].integer, INT16_MIN, INT16_MAX);
}

// NaN for a call that is none of these.
static long double real_function(const Operands *call)
{
    int last = call->count > 1 && is_given(call, 1);
    long double x = as_real(call, 0), y = as_real(call, last);
    const RealModel *model = real_model(call->result.kind);
    switch (call->value->intrinsic) {
    case INTRINSIC_ABS:
        return hypotl(x, call->scalars[0].imaginary);
    case INTRINSIC_AIMAG:
        return call->scalars[0].imaginary;
    case INTRINSIC_DIM:
        return x > y ? x - y : 0;
    case INTRINSIC_DPROD:
        return x * y;
    case INTRINSIC_MOD:
        return fmodl(x, y);
    case INTRINSIC_MODULO:
        x = fmodl(x, y);
        return x == 0 ? copysignl(0, y) : (x < 0) != (y < 0) ? x + y : x;
    case INTRINSIC_SIGN:
    case INTRINSIC_IEEE_COPY_SIGN:
        return copysignl(x, y);
    case INTRINSIC_ATAN2:
        return atan2l(x, y);
    case INTRINSIC_HYPOT:
        return hypotl(x, y);
    case INTRINSIC_COTAN:
        return 1 / tanl(x);
    case INTRINSIC_COSD:
        return sine_degrees(90 - fmodl(x, 360));
    case INTRINSIC_TAND:
        return sine_degrees(x) / sine_degrees(90 - fmodl(x, 360));
    case INTRINSIC_ACOSD:
        return acosl(x) / DEGREE;
    case INTRINSIC_ASIND:
        return asinl(x) / DEGREE;
    case INTRINSIC_ATAND:
        return atanl(x) / DEGREE;
    case INTRINSIC_ATAN2D:
        return atan2l(x, y) / DEGREE;
    case INTRINSIC_ERFC_SCALED:
        return expl(x * x) * erfcl(x);
    case INTRINSIC_BESSEL_JN:
        return jnl(as_exponent(call, 0), y);
    case INTRINSIC_BESSEL_YN:
        return ynl(as_exponent(call, 0), y);
    case INTRINSIC_FRACTION:
        return ldexpl(x, -exponent_of(x));
    case INTRINSIC_NEAREST:
        return next_real(x, call->result.kind, copysignl(INFINITY, y));
    case INTRINSIC_RRSPACING:
        return ldexpl(fabsl(x), model->digits - exponent_of(x));
    case INTRINSIC_SCALE:
        return ldexpl(x, as_exponent(call, 1));
    case INTRINSIC_SET_EXPONENT:
        return ldexpl(x, as_exponent(call, 1) - exponent_of(x));
    case INTRINSIC_SPACING:
        return ldexpl(1, x == 0 ? model->min_exponent - 1
                                : MAX(exponent_of(x) - model->digits, model->min_exponent - 1));
    default:
        return NAN;
    }
}

// ---- Integers and bits ----

static uint64_t low_bits(int64_t count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

// Left for a positive count, right for a negative one.
static uint64_t shifted(uint64_t bits, int64_t count)
{
    return count <= -64 || count >= 64 ? 0 : count >= 0 ? bits << count : bits >> -count;
}

static uint64_t rotated(uint64_t bits, int64_t shift, int64_t size)
{
    uint64_t mask = low_bits(size), field = bits & mask;
    shift = (shift % size + size) % size;
    return (bits & ~mask) | ((shifted(field, shift) | shifted(field, shift - size)) & mask);
}

static bool bits_result(const Operands *call, uint64_t bits, Scalar *result)
{
    return integer_result(call, integer_from_bits(bits, call->result.kind), result);
}

static bool fold_shift(const Operands *call, Scalar *result)
{
    IntrinsicId id = call->value->intrinsic;
    int width = 8 * call->result.kind;
    int least = id == INTRINSIC_ISHFT || id == INTRINSIC_ISHFTC ? -width : 0;
    // The arguments that count bits must lie within the word.
    for (int k = id == INTRINSIC_DSHIFTL || id == INTRINSIC_DSHIFTR ? 2 : 1; k < call->count; k++)
        if (is_given(call, k) &&
            (call->scalars[k].integer < least || call->scalars[k].integer > width))
            return false;
    int64_t first = call->scalars[0].integer, second = call->scalars[1].integer;
    int64_t third = is_given(call, 2) ? call->scalars[2].integer : width;
    uint64_t i = integer_bits(first, call->result.kind),
             j = integer_bits(second, call->result.kind);
    switch (id) {
    case INTRINSIC_DSHIFTL:
        return bits_result(call, shifted(i, third) | shifted(j, third - width), result);
    case INTRINSIC_DSHIFTR:
        return bits_result(call, shifted(i, width - third) | shifted(j, -third), result);
    case INTRINSIC_IBCLR:
        return bits_result(call, i & ~shifted(1, second), result);
    case INTRINSIC_IBSET:
        return bits_result(call, i | shifted(1, second), result);
    case INTRINSIC_IBITS:
        return bits_result(call, shifted(i, -second) & low_bits(third), result);
    case INTRINSIC_ISHFTC:
        return third > 0 && bits_result(call, rotated(i, second, third), result);
    case INTRINSIC_SHIFTA:
        return bits_result(call, first >> MIN(second, 63), result);
    default:
        return bits_result(call, shifted(i, id == INTRINSIC_SHIFTR ? -second : second), result);
    }
}

static bool fold_bits(const Operands *call, Scalar *result)
{
    int width = 8 * call->types[0].kind, result_width = 8 * call->result.kind;
    int64_t first = call->scalars[0].integer, second = call->scalars[1].integer;
    int64_t mask = is_given(call, 2) ? call->scalars[2].integer : 0;
    uint64_t i = integer_bits(first, call->types[0].kind);
    switch (call->value->intrinsic) {
    case INTRINSIC_IAND:
        return bits_result(call, first & second, result);
    case INTRINSIC_IOR:
        return bits_result(call, first | second, result);
    case INTRINSIC_IEOR:
        return bits_result(call, first ^ second, result);
    case INTRINSIC_NOT:
        return bits_result(call, ~i, result);
    case INTRINSIC_MERGE_BITS:
        return bits_result(call, (first & mask) | (second & ~mask), result);
    case INTRINSIC_LEADZ:
        return width <= 64 &&
               bits_result(call, i ? __builtin_clzll(i) - (64 - width) : width, result);
    case INTRINSIC_TRAILZ:
        return width <= 64 && bits_result(call, i ? __builtin_ctzll(i) : width, result);
    case INTRINSIC_POPCNT:
        return width <= 64 && bits_result(call, __builtin_popcountll(i), result);
    case INTRINSIC_POPPAR:
        return bits_result(call, __builtin_parityll(i), result);
    case INTRINSIC_MASKL:
        return first >= 0 && first <= result_width &&
               bits_result(call, shifted(low_bits(first), result_width - first), result);
    case INTRINSIC_MASKR:
        return first >= 0 && first <= result_width && bits_result(call, low_bits(first), result);
    default:
        return fold_shift(call, result);
    }
}

static bool fold_integer(const Operands *call, Scalar *result)
{
    int64_t a = exact_integer(call->scalars[0]), b = exact_integer(call->scalars[1]), difference;
    switch (call->value->intrinsic) {
    case INTRINSIC_ABS:
        return a != INT64_MIN && integer_result(call, ABS(a), result);
    case INTRINSIC_SIGN:
        return a != INT64_MIN && integer_result(call, b < 0 ? -ABS(a) : ABS(a), result);
    case INTRINSIC_DIM:
        return !__builtin_sub_overflow(a, b, &difference) &&
               integer_result(call, MAX(difference, 0), result);
    case INTRINSIC_MOD:
    case INTRINSIC_MODULO:
        if (b == 0)
            return false;
        a = b == -1 ? 0 : a % b;
        if (call->value->intrinsic == INTRINSIC_MODULO && a != 0 && (a < 0) != (b < 0))
            a += b;
        return integer_result(call, a, result);
    default:
        return call->result.kind <= 8 && fold_bits(call, result);
    }
}

// ---- Characters ----

static int64_t search_string(const Operands *call)
{
    IntrinsicId id = call->value->intrinsic;
    const char *string = call->scalars[0].text, *other = call->scalars[1].text;
    int64_t length = call->types[1].length;
    int64_t last = call->types[0].length - (id == INTRINSIC_INDEX ? length : 1);
    for (int64_t i = 0; i <= last; i++) {
        int64_t at = is_given(call, 2) && call->scalars[2].integer ? last - i : i;
        if (id == INTRINSIC_INDEX
                ? memcmp(string + at, other, length) == 0
                : (memchr(other, string[at], length) != NULL) == (id == INTRINSIC_SCAN))
            return at + 1;
    }
    return 0;
}

int64_t trimmed_length(const char *text, int64_t length)
{
    while (length > 0 && text[length - 1] == ' ')
        length--;
    return length;
}

static const char *adjusted(const char *text, int64_t length, bool to_left)
{
    char *moved = memset(text_copy(text, length), ' ', length);
    int64_t kept = to_left ? length - (int64_t)MIN(strspn(text, " "), (size_t)length)
                           : trimmed_length(text, length);
    memcpy(to_left ? moved : moved + length - kept, to_left ? text + length - kept : text, kept);
    return moved;
}

static bool fold_character(const Operands *call, Scalar *result)
{
    const char *text = call->scalars[0].text;
    int64_t length = call->types[0].length;
    switch (call->value->intrinsic) {
    case INTRINSIC_ADJUSTL:
    case INTRINSIC_ADJUSTR:
        result->text = adjusted(text, length, call->value->intrinsic == INTRINSIC_ADJUSTL);
        return true;
    case INTRINSIC_IACHAR:
        return length > 0 && integer_result(call, (unsigned char)text[0], result);
    case INTRINSIC_LEN_TRIM:
        return integer_result(call, trimmed_length(text, length), result);
    default:
        return integer_result(call, search_string(call), result);
    }
}

// ---- The rest ----

static bool fold_extreme(const Operands *call, Scalar *result)
{
    int wanted = call->value->intrinsic == INTRINSIC_MAX ? 1 : -1, best = 0;
    for (int i = 1; i < call->count; i++)
        if (is_given(call, i) && wanted * scalar_compare(call->scalars[i], call->types[i],
                                                         call->scalars[best], call->types[best]) >
                                     0)
            best = i;
    return scalar_convert(call->scalars[best], call->types[best], call->result, result);
}

static bool fold_predicate(const Operands *call, int64_t *truth)
{
    const Scalar *scalars = call->scalars;
    const Type *types = call->types;
    IntrinsicId id = call->value->intrinsic;
    int order = 0;
    if (types[0].class == TYPE_CHARACTER) {
        order = scalar_compare(scalars[0], types[0], scalars[1], types[1]);
    } else if (types[0].class == TYPE_INTEGER) {
        uint64_t i = integer_bits(scalars[0].integer, types[0].kind);
        uint64_t j = integer_bits(scalars[1].integer, types[1].kind);
        order = (i > j) - (i < j);
    }
    if (id == INTRINSIC_BTEST)
        *truth = shifted((uint64_t)scalars[0].integer, -scalars[1].integer) & 1;
    else if (id == INTRINSIC_ISNAN || id == INTRINSIC_IEEE_IS_NAN)
        *truth = isnan(scalars[0].real) != 0;
    else if (id == INTRINSIC_BGE || id == INTRINSIC_LGE)
        *truth = order >= 0;
    else if (id == INTRINSIC_BGT || id == INTRINSIC_LGT)
        *truth = order > 0;
    else if (id == INTRINSIC_BLE || id == INTRINSIC_LLE)
        *truth = order <= 0;
    else if (id == INTRINSIC_BLT || id == INTRINSIC_LLT)
        *truth = order < 0;
    else
        return false;
    return true;
}

static bool fold_element(const Operands *call, Scalar *result)
{
    const Scalar *scalars = call->scalars;
    int chosen;
    switch (call->value->intrinsic) {
    case INTRINSIC_INT:
    case INTRINSIC_REAL:
    case INTRINSIC_LOGICAL:
        return scalar_convert(scalars[0], call->types[0], call->result, result);
    case INTRINSIC_CMPLX:
        *result = scalars[0];
        if (call->types[0].class != TYPE_COMPLEX)
            *result = (Scalar){.real = as_real(call, 0),
                               .imaginary = is_given(call, 1) ? as_real(call, 1) : 0};
        return scalar_convert(*result, type_make(TYPE_COMPLEX, 16), call->result, result);
    case INTRINSIC_CONJG:
        *result = (Scalar){.real = scalars[0].real, .imaginary = -scalars[0].imaginary};
        return true;
    case INTRINSIC_MAX:
    case INTRINSIC_MIN:
        return fold_extreme(call, result);
    case INTRINSIC_MERGE:
        chosen = scalars[2].integer ? 0 : 1;
        return scalar_convert(scalars[chosen], call->types[chosen], call->result, result);
    case INTRINSIC_EXPONENT:
        return integer_result(call, exponent_of(scalars[0].real), result);
    case INTRINSIC_ACHAR:
        result->text = text_copy(&(char){(char)scalars[0].integer}, 1);
        return call->result.kind == 1 && scalars[0].integer >= 0 && scalars[0].integer <= UINT8_MAX;
    default:
        break;
    }
    if (functions[call->value->intrinsic].real)
        return fold_function(call, result);
    if (call->result.class == TYPE_LOGICAL)
        return fold_predicate(call, &result->integer);
    if (call->types[0].class == TYPE_CHARACTER)
        return fold_character(call, result);
    if (call->result.class == TYPE_INTEGER)
        return fold_integer(call, result);
    return real_result(call, real_function(call), result);
}

const Constant *fold_elemental(const Value *call)
{
    const Constant *first = call->operands.items[0]->constant;
    if (!first)
        return NULL;
    Type type = call->type;
    if (type.length == NOT_CONSTANT && intrinsic_row(call->intrinsic)->result == GIVES_SAME)
        type.length = first->type.length;
    return fold_elementwise(call, type, fold_element);
}
