// Folds inquiries about types and shapes, and the choice of kinds.
#include "sema/fortran/fold/fold.h"

#include "base/text.h"

#include <math.h>

static const RealModel real_models[] = {
    {4, 24, 6, 37, -125, 128},
    {8, 53, 15, 307, -1021, 1024},
    {10, 64, 18, 4931, -16381, 16384},
    {16, 113, 33, 4931, -16381, 16384},
};

// The decimal range of each integer kind; 0 where there is no such kind.
static const int integer_ranges[] = {[1] = 2, [2] = 4, [4] = 9, [8] = 18, [16] = 38};

const RealModel *real_model(int kind)
{
    for (size_t i = 0; i < G_N_ELEMENTS(real_models); i++)
        if (real_models[i].kind == kind)
            return &real_models[i];
    return NULL;
}

// ---- Kinds ----

int selected_kind(const Value *call)
{
    int64_t wanted[] = {0, 0, 2};
    for (int i = 0; i < call->operands.count; i++)
        value_integer(call->operands.items[i], &wanted[i]);
    if (call->intrinsic == INTRINSIC_SELECTED_INT_KIND) {
        for (int kind = 1; kind <= 16; kind *= 2)
            if (integer_ranges[kind] >= wanted[0])
                return kind;
        return -1;
    }
    if (call->intrinsic == INTRINSIC_SELECTED_CHAR_KIND) {
        const Constant *name = call->operands.items[0]->constant;
        const char *text = name->elements[0].text;
        text = text_copy(text, trimmed_length(text, name->type.length));
        if (!g_ascii_strcasecmp(text, "ascii") || !g_ascii_strcasecmp(text, "default"))
            return 1;
        return g_ascii_strcasecmp(text, "iso_10646") ? -1 : 4;
    }
    int64_t precision = wanted[0], range = wanted[1], radix = wanted[2];
    if (radix != 2)
        return -5;
    const RealModel *widest = &real_models[G_N_ELEMENTS(real_models) - 1];
    for (const RealModel *model = real_models; model <= widest; model++)
        if (model->precision >= precision && model->range >= range)
            return model->kind;
    return -((precision > widest->precision) + 2 * (range > widest->range));
}

// ---- Shapes ----

bool value_lower_bound(const Value *array, int dimension, int64_t *bound)
{
    *bound = 1;
    return !value_is_whole_array(array) || symbol_lower_bound(array->symbol, dimension, bound);
}

// A dimension without elements has the bounds 1 and 0.
static bool bound_of(IntrinsicId id, const Value *array, int dimension, int64_t *bound)
{
    const int64_t *extents = array->constant ? array->constant->extents : array->extents;
    int64_t extent = extents[dimension], lower = 1;
    if (id == INTRINSIC_SIZE || id == INTRINSIC_SHAPE) {
        *bound = extent;
        return extent >= 0;
    }
    if (extent != 0 && !value_lower_bound(array, dimension, &lower))
        return false;
    if (id == INTRINSIC_UBOUND)
        return extent >= 0 && !__builtin_add_overflow(lower, extent - 1, bound);
    *bound = lower;
    return extent >= 0 || lower == 1 ||
           (array->symbol->shape == SHAPE_ASSUMED_SIZE && dimension == array->rank - 1);
}

static int64_t size_of(const Value *value)
{
    return value->constant ? value->constant->count : value_size(value);
}

static const Constant *fold_bounds(const Value *call, const Value *array)
{
    const Value *dim = value_argument(call, "dim");
    int64_t dimension, bound;
    if (array->rank < 0)
        return NULL;
    if (dim)
        return value_integer(dim, &dimension) && dimension >= 1 && dimension <= array->rank &&
                       bound_of(call->intrinsic, array, (int)dimension - 1, &bound)
                   ? constant_integer(bound, call->type.kind)
                   : NULL;
    if (call->intrinsic == INTRINSIC_SIZE)
        return size_of(array) < 0 ? NULL : constant_integer(size_of(array), call->type.kind);
    Constant *bounds = constant_new(call->type, 1, &(int64_t){array->rank});
    for (int d = 0; d < array->rank; d++)
        if (!bound_of(call->intrinsic, array, d, &bounds->elements[d].integer) ||
            !integer_fits(bounds->elements[d].integer, call->type.kind))
            return NULL;
    return bounds;
}

// ---- Types ----

// NULL for a negative count, which stands for one that is not known.
static const Constant *known_count(int64_t count, int kind)
{
    return count < 0 ? NULL : constant_integer(count, kind);
}

static const Constant *integer_property(IntrinsicId id, const Value *operand, Type type, int kind)
{
    const RealModel *model =
        type.class == TYPE_REAL || type.class == TYPE_COMPLEX ? real_model(type.kind) : NULL;
    switch (id) {
    case INTRINSIC_KIND:
        return constant_integer(type.kind, kind);
    case INTRINSIC_LEN:
        return known_count(type.length, kind);
    case INTRINSIC_BIT_SIZE:
    case INTRINSIC_STORAGE_SIZE:
        return known_count(8 * type_bytes(type), kind);
    case INTRINSIC_SIZEOF:
    case INTRINSIC_C_SIZEOF:
        return known_count(extents_size(2, (int64_t[]){type_bytes(type), size_of(operand)}), kind);
    case INTRINSIC_DIGITS:
        return constant_integer(model ? model->digits : 8 * type.kind - 1, kind);
    case INTRINSIC_HUGE:
        return type.kind <= 8 ? constant_integer(integer_bits(-1, type.kind) >> 1, kind) : NULL;
    case INTRINSIC_RADIX:
        return constant_integer(2, kind);
    case INTRINSIC_RANGE:
        return constant_integer(model ? model->range : integer_ranges[type.kind], kind);
    case INTRINSIC_RANK:
        return known_count(operand->rank, kind);
    case INTRINSIC_PRECISION:
        return constant_integer(model ? model->precision : 0, kind);
    case INTRINSIC_MAXEXPONENT:
        return constant_integer(model ? model->max_exponent : 0, kind);
    case INTRINSIC_MINEXPONENT:
        return constant_integer(model ? model->min_exponent : 0, kind);
    default:
        return NULL;
    }
}

const Constant *fold_inquiry(const Value *call)
{
    IntrinsicId id = call->intrinsic;
    const Value *operand = call->operands.items[0];
    if (id == INTRINSIC_SIZE || intrinsic_row(id)->form == FORM_BOUNDS)
        return fold_bounds(call, operand);
    if (id == INTRINSIC_IEEE_SUPPORT) // on the host and the device, for every kind
        return constant_scalar(call->type, (Scalar){.integer = 1});
    if (!operand || !type_is_known(operand->type))
        return NULL;
    Type type = operand->constant ? operand->constant->type : operand->type;
    if (id == INTRINSIC_NEW_LINE)
        return constant_scalar(call->type, (Scalar){.text = "\n"});
    if (id == INTRINSIC_EPSILON || id == INTRINSIC_TINY ||
        (id == INTRINSIC_HUGE && type.class == TYPE_REAL)) {
        const RealModel *model = real_model(type.kind);
        long double largest_fraction = 1 - ldexpl(1, -MIN(model->digits, __LDBL_MANT_DIG__));
        long double limit = id == INTRINSIC_EPSILON ? ldexpl(1, 1 - model->digits)
                            : id == INTRINSIC_TINY  ? ldexpl(1, model->min_exponent - 1)
                                                    : ldexpl(largest_fraction, model->max_exponent);
        return constant_scalar(type, (Scalar){.real = limit});
    }
    return integer_property(id, operand, type, call->type.kind);
}
