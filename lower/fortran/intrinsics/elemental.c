// The elemental numeric, mathematical and bit intrinsics.
#include "lower/fortran/expressions/expressions.h"

#include <float.h>
#include <math.h>

// An intrinsic that is one function of the device header. `arguments` has a letter for each one
// that is passed: `r` converts it to the result's type, `i` to int, and `-` leaves it alone.
typedef struct {
    const char *arguments;
    const char *function;     // NULL for the intrinsic's own name
    const char *for_integers; // where they have a function of their own
} HeaderFunction;

#define SAME_NAME(ID, letters) [INTRINSIC_##ID] = {letters, NULL, NULL}
#define RENAMED(ID, letters, ...) [INTRINSIC_##ID] = {.arguments = letters, __VA_ARGS__}

// clang-format off
static const HeaderFunction header_functions[INTRINSIC_COUNT_OF] = {
    SAME_NAME(ACOS, "r"),      SAME_NAME(ACOSD, "r"),     SAME_NAME(ACOSH, "r"),
    SAME_NAME(ASIN, "r"),      SAME_NAME(ASIND, "r"),     SAME_NAME(ASINH, "r"),
    SAME_NAME(ATAN, "r"),      SAME_NAME(ATAND, "r"),     SAME_NAME(ATANH, "r"),
    SAME_NAME(COS, "r"),       SAME_NAME(COSD, "r"),      SAME_NAME(COSH, "r"),
    SAME_NAME(SIN, "r"),       SAME_NAME(SIND, "r"),      SAME_NAME(SINH, "r"),
    SAME_NAME(TAN, "r"),       SAME_NAME(TAND, "r"),      SAME_NAME(TANH, "r"),
    SAME_NAME(ATAN2, "rr"),    SAME_NAME(ATAN2D, "rr"),   SAME_NAME(COTAN, "r"),
    SAME_NAME(BESSEL_J0, "r"), SAME_NAME(BESSEL_J1, "r"), SAME_NAME(BESSEL_JN, "ir"),
    SAME_NAME(BESSEL_Y0, "r"), SAME_NAME(BESSEL_Y1, "r"), SAME_NAME(BESSEL_YN, "ir"),
    SAME_NAME(ERF, "r"),       SAME_NAME(ERFC, "r"),      SAME_NAME(ERFC_SCALED, "r"),
    SAME_NAME(EXP, "r"),       SAME_NAME(LOG, "r"),       SAME_NAME(LOG10, "r"),
    SAME_NAME(GAMMA, "r"),     SAME_NAME(LOG_GAMMA, "r"), SAME_NAME(HYPOT, "rr"),
    SAME_NAME(SQRT, "r"),      SAME_NAME(FRACTION, "r"),  SAME_NAME(NEAREST, "r-"),
    SAME_NAME(RRSPACING, "r"), SAME_NAME(SCALE, "ri"),    SAME_NAME(SET_EXPONENT, "ri"),
    SAME_NAME(SPACING, "r"),   SAME_NAME(BTEST, "-i"),    SAME_NAME(DSHIFTL, "rri"),
    SAME_NAME(DSHIFTR, "rri"), SAME_NAME(IBCLR, "ri"),    SAME_NAME(IBITS, "rii"),
    SAME_NAME(IBSET, "ri"),    SAME_NAME(ISHFT, "ri"),    SAME_NAME(ISHFTC, "rii"),
    SAME_NAME(MASKL, "r"),     SAME_NAME(MASKR, "r"),     SAME_NAME(MERGE_BITS, "rrr"),
    SAME_NAME(SHIFTA, "ri"),   SAME_NAME(SHIFTL, "ri"),   SAME_NAME(SHIFTR, "ri"),
    SAME_NAME(LEADZ, "-"),     SAME_NAME(POPCNT, "-"),    SAME_NAME(POPPAR, "-"),
    SAME_NAME(TRAILZ, "-"),    SAME_NAME(EXPONENT, "-"),  SAME_NAME(MOD, "rr"),
    RENAMED(ABS, "-", "abs", "integer_abs"),
    RENAMED(MODULO, "rr", "modulo", "integer_modulo"),
    RENAMED(SIGN, "rr", "sign", "integer_sign"),
    RENAMED(CONJG, "r", "conj"),
    RENAMED(DIM, "rr", "positive_difference"),
    RENAMED(ISNAN, "-", "is_nan"),
    RENAMED(IEEE_COPY_SIGN, "rr", "sign"),
    RENAMED(IEEE_IS_FINITE, "-", "is_finite"),
    RENAMED(IEEE_IS_NAN, "-", "is_nan"),
    RENAMED(IEEE_IS_NEGATIVE, "-", "is_negative"),
    RENAMED(IEEE_IS_NORMAL, "-", "is_normal"),
};
// clang-format on

// Those that apply an operator to their arguments from left to right.
static const IrOperator operators[INTRINSIC_COUNT_OF] = {
    [INTRINSIC_MAX] = IR_OP_MAX,       [INTRINSIC_MIN] = IR_OP_MIN,
    [INTRINSIC_MOD] = IR_OP_REMAINDER, [INTRINSIC_DPROD] = IR_OP_MULTIPLY,
    [INTRINSIC_IAND] = IR_OP_BIT_AND,  [INTRINSIC_IOR] = IR_OP_BIT_OR,
    [INTRINSIC_IEOR] = IR_OP_BIT_XOR,  [INTRINSIC_BGE] = IR_OP_GREATER_EQUAL,
    [INTRINSIC_BGT] = IR_OP_GREATER,   [INTRINSIC_BLE] = IR_OP_LESS_EQUAL,
    [INTRINSIC_BLT] = IR_OP_LESS,
};

// Those that round a real and then convert it.
static const char *const roundings[INTRINSIC_COUNT_OF] = {
    [INTRINSIC_AINT] = "aint",   [INTRINSIC_ANINT] = "anint",     [INTRINSIC_NINT] = "anint",
    [INTRINSIC_FLOOR] = "floor", [INTRINSIC_CEILING] = "ceiling",
};

IrExpr *huge_of(const IrType *type)
{
    if (type->kind == IR_REAL)
        return ir_real(type, type->bytes == 4 ? FLT_MAX : DBL_MAX);
    return ir_integer(type, INT64_MAX >> (64 - 8 * type->bytes));
}

static IrExpr *as_type(Routine *r, const Operand *operand, Type type)
{
    return convert(r, operand->scalar, operand->type, type);
}

static IrExpr *call_header_function(Routine *r, const Value *call, OperandList arguments)
{
    const HeaderFunction *row = &header_functions[call->intrinsic];
    IrExprList passed = {0};
    for (int k = 0; row->arguments[k] && arguments.items[k]; k++) {
        Operand *argument = arguments.items[k];
        Type type = row->arguments[k] == 'r'   ? call->type
                    : row->arguments[k] == 'i' ? type_make(TYPE_INTEGER, 4)
                                               : argument->type;
        IrExpr *value = as_type(r, argument, type);
        if (call->intrinsic == INTRINSIC_ISHFTC && k == 2 && argument->present)
            value = choose(argument->present, value, ir_integer(int_type(), 8LL * call->type.kind));
        VEC_PUSH(passed, value);
    }
    const char *name = row->function ? row->function : intrinsic_row(call->intrinsic)->name;
    if (row->for_integers && call->type.class == TYPE_INTEGER)
        name = row->for_integers;
    const IrType *type = lower_type(r, call->type, call->at);
    if (intrinsic_row(call->intrinsic)->result == GIVES_INTEGER && row->arguments[0] == '-')
        return ir_cast(type, header_call(name, int_type(), passed));
    return header_call(name, call->type.class == TYPE_LOGICAL ? ir_bool_type() : type, passed);
}

// Specific names such as max1 and amax0 convert the result after they have compared.
static IrExpr *apply_operator(Routine *r, const Value *call, OperandList arguments)
{
    Type type = call->intrinsic == INTRINSIC_DPROD ? call->type : arguments.items[0]->type;
    if (type.class == TYPE_CHARACTER)
        refuse(r, call->at, "'%s' of character data is not supported in device code",
               intrinsic_row(call->intrinsic)->name);
    VEC_EACH (argument, arguments)
        type = *argument ? type_common(type, (*argument)->type) : type;
    IrExpr *result = as_type(r, arguments.items[0], type);
    for (int k = 1; k < arguments.count; k++) {
        Operand *argument = arguments.items[k];
        if (!argument)
            continue;
        IrExpr *next = as_type(r, argument, type);
        if (argument->present) {
            result = once(r, result);
            next = choose(argument->present, next, result);
        }
        result = ir_binary(operators[call->intrinsic], result, next);
    }
    return convert(r, result, type, call->type);
}

static IrExpr *as_bits(const Operand *operand)
{
    IrExpr *bits = ir_cast(ir_scalar_type(IR_UNSIGNED, operand->type.kind), operand->scalar);
    return ir_cast(ir_scalar_type(IR_UNSIGNED, 8), bits);
}

static IrExpr *complex_rule(Routine *r, const Value *call, OperandList arguments)
{
    if (!arguments.items[1])
        return as_type(r, arguments.items[0], call->type);
    Type part = type_make(TYPE_REAL, call->type.kind);
    IrExpr *imaginary = as_type(r, arguments.items[1], part);
    return complex_of(lower_type(r, call->type, call->at), as_type(r, arguments.items[0], part),
                      zero_if_absent(arguments.items[1], imaginary));
}

// The classes are numbered as gfortran numbers them.
static IrExpr *ieee_value(Routine *r, const Value *call)
{
    const IrType *type = lower_type(r, call->type, call->at);
    double subnormal = (type->bytes == 4 ? FLT_MIN : DBL_MIN) / 2;
    const double values[] = {0,    NAN, NAN,       -INFINITY, -42,     -subnormal,
                             -0.0, 0,   subnormal, 42,        INFINITY};
    const Constant *class = call->operands.items[1]->constant;
    if (!class || class->rank > 0)
        refuse(r, call->at, "ieee_value with a variable class is not supported in device code");
    int64_t code = class->elements[0].components[0]->elements[0].integer;
    return ir_real(type, values[CLAMP(code, 0, (int64_t)G_N_ELEMENTS(values) - 1)]);
}

static IrExpr *is_nan(const Operand *operand)
{
    return header_call("is_nan", ir_bool_type(), IR_LIST(operand->scalar));
}

static IrExpr *elemental_rule(Routine *r, const Value *call, OperandList arguments)
{
    IntrinsicId id = call->intrinsic;
    Operand **argument = arguments.items;
    IrExpr *first = argument[0]->scalar;
    switch (id) {
    case INTRINSIC_INT:
    case INTRINSIC_REAL:
    case INTRINSIC_LOGICAL:
        return as_type(r, argument[0], call->type);
    case INTRINSIC_CMPLX:
        return complex_rule(r, call, arguments);
    case INTRINSIC_AIMAG:
        return complex_part(first, true);
    case INTRINSIC_NOT:
        return ir_unary(IR_OP_COMPLEMENT, first);
    case INTRINSIC_MERGE:
        return choose(argument[2]->scalar, unconditional(r, as_type(r, argument[0], call->type)),
                      unconditional(r, as_type(r, argument[1], call->type)));
    case INTRINSIC_BGE:
    case INTRINSIC_BGT:
    case INTRINSIC_BLE:
    case INTRINSIC_BLT:
        return ir_binary(operators[id], as_bits(argument[0]), as_bits(argument[1]));
    case INTRINSIC_IEEE_UNORDERED:
        return either(is_nan(argument[0]), is_nan(argument[1]));
    case INTRINSIC_IEEE_VALUE:
        return ieee_value(r, call);
    default:
        break;
    }
    if (roundings[id])
        return convert(r, header_call(roundings[id], first->type, IR_LIST(first)),
                       argument[0]->type, call->type);
    if (operators[id] && (id != INTRINSIC_MOD || call->type.class == TYPE_INTEGER))
        return apply_operator(r, call, arguments);
    if (!header_functions[id].arguments)
        refuse(r, call->at, "the intrinsic '%s' is not supported in device code",
               intrinsic_row(id)->name);
    return call_header_function(r, call, arguments);
}

Operand *lower_elemental_intrinsic(Routine *r, const Value *call)
{
    if (intrinsic_row(call->intrinsic)->class != CLASS_ELEMENTAL)
        return NULL;
    return map_elements(r, call, lower_values(r, call->operands), elemental_rule);
}
