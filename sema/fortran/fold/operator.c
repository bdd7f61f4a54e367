// Folds intrinsic operators. Every operation rounds to its kind, as it would at run time.
#include "sema/fortran/fold/fold.h"

#include "base/arena.h"

#include <complex.h>
#include <math.h>
#include <string.h>

static bool integer_power(int64_t base, int64_t exponent, int64_t *result)
{
    if (exponent < 0) {
        *result = base == 1 || base == -1 ? (exponent % 2 ? base : 1) : 0;
        return base != 0;
    }
    if (base == 2 && exponent == 63) { // it wraps, so that 2_8**63 - 1 is right
        *result = INT64_MIN;
        return true;
    }
    for (*result = 1; exponent > 0; exponent /= 2)
        if ((exponent % 2 && __builtin_mul_overflow(*result, base, result)) ||
            (exponent > 1 && __builtin_mul_overflow(base, base, &base)))
            return false;
    return true;
}

static bool integer_arithmetic(Operator op, int64_t left, int64_t right, int64_t *result)
{
    switch (op) {
    case OP_ADD:
        *result = (int64_t)((uint64_t)left + (uint64_t)right);
        return true;
    case OP_SUBTRACT:
        *result = (int64_t)((uint64_t)left - (uint64_t)right);
        return true;
    case OP_MULTIPLY:
        return !__builtin_mul_overflow(left, right, result);
    case OP_DIVIDE:
        if (right == 0 || (right == -1 && left == INT64_MIN))
            return false;
        *result = left / right;
        return true;
    default:
        return integer_power(left, right, result);
    }
}

#define ARITHMETIC(op, left, right)                                                                \
    ((op) == OP_ADD        ? (left) + (right)                                                      \
     : (op) == OP_SUBTRACT ? (left) - (right)                                                      \
     : (op) == OP_MULTIPLY ? (left) * (right)                                                      \
                           : (left) / (right))

// Kind 8 is computed in double, since rounding a long double result again could change it.
static long double real_arithmetic(Operator op, int kind, long double left, long double right)
{
    if (op == OP_POWER)
        return powl(left, right);
    if (kind <= 8)
        return ARITHMETIC(op, (double)left, (double)right);
    return ARITHMETIC(op, left, right);
}

static long double complex complex_of(Scalar scalar)
{
    return scalar.real + scalar.imaginary * I;
}

static bool round_result(long double real, long double imaginary, int kind, Scalar *result)
{
    result->real = round_to_kind(real, kind);
    result->imaginary = round_to_kind(imaginary, kind);
    return isfinite(result->real) && isfinite(result->imaginary);
}

bool scalar_arithmetic(Operator op, Type type, Scalar left, Scalar right, Scalar *result)
{
    if (type.class == TYPE_INTEGER) {
        int64_t exact = 0;
        bool is_defined = integer_arithmetic(op, exact_integer(left), exact_integer(right), &exact);
        *result = wrapped_integer(exact, type.kind);
        // gfortran and nvfortran disagree about a power that overflows by more than one.
        return is_defined && (op != OP_POWER || result->excess == 0 ||
                              (exact > 0 && integer_fits(exact - 1, type.kind)));
    }
    if (type.class != TYPE_COMPLEX)
        return round_result(real_arithmetic(op, type.kind, left.real, right.real), 0, type.kind,
                            result);
    if (op == OP_ADD || op == OP_SUBTRACT)
        return round_result(real_arithmetic(op, type.kind, left.real, right.real),
                            real_arithmetic(op, type.kind, left.imaginary, right.imaginary),
                            type.kind, result);
    long double complex a = complex_of(left), b = complex_of(right);
    long double complex exact = op == OP_POWER ? cpowl(a, b) : op == OP_MULTIPLY ? a * b : a / b;
    return round_result(creall(exact), cimagl(exact), type.kind, result);
}

// An integer exponent is not converted, so a negative base is fine.
static bool raise_to_integer(Scalar base, Type type, int64_t exponent, Scalar *result)
{
    if (exponent == 2)
        return scalar_arithmetic(OP_MULTIPLY, type, base, base, result);
    if (type.class == TYPE_REAL)
        return round_result(powl(base.real, (long double)exponent), 0, type.kind, result);
    long double complex power = 1, square = complex_of(base);
    for (int64_t rest = exponent; rest != 0; rest /= 2, square *= square)
        if (rest % 2)
            power *= square;
    power = exponent < 0 ? 1 / power : power;
    return round_result(creall(power), cimagl(power), type.kind, result);
}

int scalar_compare(Scalar left, Type left_type, Scalar right, Type right_type)
{
    if (left_type.class == TYPE_CHARACTER) {
        for (int64_t i = 0; i < MAX(left_type.length, right_type.length); i++) {
            unsigned char a = i < left_type.length ? left.text[i] : ' ';
            unsigned char b = i < right_type.length ? right.text[i] : ' ';
            if (a != b)
                return a - b;
        }
        return 0;
    }
    Type common = type_common(left_type, right_type);
    scalar_convert(left, left_type, common, &left);
    scalar_convert(right, right_type, common, &right);
    if (common.class == TYPE_INTEGER || common.class == TYPE_LOGICAL)
        return (exact_integer(left) > exact_integer(right)) -
               (exact_integer(left) < exact_integer(right));
    return left.real < right.real ? -1
                                  : left.real != right.real || left.imaginary != right.imaginary;
}

static bool relation_holds(Operator op, const Scalar *scalars, const Type *types)
{
    if (isnan(scalars[0].real) || isnan(scalars[1].real))
        return op == OP_NE;
    int order = scalar_compare(scalars[0], types[0], scalars[1], types[1]);
    switch (op) {
    case OP_EQ:
    case OP_EQV:
        return order == 0;
    case OP_LT:
        return order < 0;
    case OP_LE:
        return order <= 0;
    case OP_GT:
        return order > 0;
    case OP_GE:
        return order >= 0;
    default:
        return order != 0;
    }
}

static bool fold_arithmetic(const Operands *operands, Scalar *result)
{
    Operator op = operands->value->op;
    Type type = operands->result;
    Scalar left, right;
    if (!scalar_convert(operands->scalars[0], operands->types[0], type, &left))
        return false;
    if (op == OP_POWER && operands->types[1].class == TYPE_INTEGER && type.class != TYPE_INTEGER)
        return raise_to_integer(left, type, operands->scalars[1].integer, result);
    return scalar_convert(operands->scalars[1], operands->types[1], type, &right) &&
           scalar_arithmetic(op, type, left, right, result);
}

static bool fold_operation(const Operands *operands, Scalar *result)
{
    const Scalar *scalars = operands->scalars;
    Type type = operands->result;
    switch (operands->value->op) {
    case OP_POWER:
    case OP_MULTIPLY:
    case OP_DIVIDE:
    case OP_ADD:
    case OP_SUBTRACT:
        return fold_arithmetic(operands, result);
    case OP_NEGATE:
        if (type.class == TYPE_INTEGER)
            return scalar_arithmetic(OP_SUBTRACT, type, (Scalar){.integer = 0}, scalars[0], result);
        result->real = -scalars[0].real;
        result->imaginary = type.class == TYPE_COMPLEX ? -scalars[0].imaginary : 0;
        break;
    case OP_PLUS:
        *result = scalars[0];
        break;
    case OP_CONCATENATE: {
        char *text = NEW_ARRAY(char, type.length + 1);
        memcpy(text, scalars[0].text, operands->types[0].length);
        memcpy(text + operands->types[0].length, scalars[1].text, operands->types[1].length);
        result->text = text;
        break;
    }
    case OP_NOT:
        result->integer = !scalars[0].integer;
        break;
    case OP_AND:
        result->integer = scalars[0].integer && scalars[1].integer;
        break;
    case OP_OR:
        result->integer = scalars[0].integer || scalars[1].integer;
        break;
    default:
        result->integer = relation_holds(operands->value->op, scalars, operands->types);
    }
    return true;
}

// Programs make infinities and NaNs by dividing by zero.
static bool fold_any_quotient(const Operands *operands, Scalar *result)
{
    return fold_arithmetic(operands, result) || !isfinite(result->real);
}

const Constant *fold_operator(const Value *value, bool is_required)
{
    const Constant *left = value->operands.items[0]->constant;
    const Constant *right = VEC_LAST(value->operands)->constant;
    if (!left || !right)
        return NULL;
    Type type = value->type;
    if (is_required && value->op == OP_DIVIDE && type.class == TYPE_REAL)
        return fold_elementwise(value, type, fold_any_quotient);
    if (value->op == OP_CONCATENATE)
        type.length = left->type.length + right->type.length;
    return type.length > CONSTANT_LIMIT ? NULL : fold_elementwise(value, type, fold_operation);
}
