// The shapes of the results of intrinsic procedures.
#include "sema/fortran/expressions/expression.h"

#include <inttypes.h>

static bool fault(const Context *context, const Value *call, const char *cause)
{
    complain(context, call->at, "in this call of '%s', %s", intrinsic_row(call->intrinsic)->name,
             cause);
    return false;
}

// From 0; -1 unless `dim` is a constant.
static int constant_dimension(const Value *call)
{
    int64_t dim;
    return value_integer(value_argument(call, "dim"), &dim) ? (int)dim - 1 : -1;
}

static bool check_array(const Context *context, const Value *call)
{
    const Value *array = call->operands.items[0], *mask = value_argument(call, "mask");
    int64_t dim, last = array->rank + (call->intrinsic == INTRINSIC_SPREAD);
    if (array->rank >= 0 && value_integer(value_argument(call, "dim"), &dim) &&
        (dim < 1 || dim > last))
        return fault(
            context, call,
            text_format("dim is %" PRId64 ", but must lie between 1 and %" PRId64, dim, last));
    const char *mismatch =
        mask && call->intrinsic != INTRINSIC_UNPACK ? shape_mismatch(array, mask) : NULL;
    if (mismatch)
        return fault(context, call, text_format("the array and the mask have %s", mismatch));
    bool needs_last = call->intrinsic == INTRINSIC_SIZE || call->intrinsic == INTRINSIC_UBOUND ||
                      call->intrinsic == INTRINSIC_SHAPE;
    if (needs_last && has_assumed_size(array) &&
        (!value_argument(call, "dim") || constant_dimension(call) == array->rank - 1))
        return fault(
            context, call,
            text_format("%s has assumed size, so its last extent is not known", quote(array)));
    return true;
}

static void shape_vector(Value *call, int64_t extent)
{
    value_set_shape(call, 1, &(int64_t){extent < 0 ? NOT_CONSTANT : extent});
}

static bool shape_matmul(const Context *context, Value *call)
{
    const Value *left = call->operands.items[0], *right = call->operands.items[1];
    if (left->rank < 0 || right->rank < 0) {
        call->rank = RANK_UNKNOWN;
        return true;
    }
    if (left->rank > 2 || right->rank > 2 || left->rank + right->rank < 3)
        return fault(context, call,
                     "one argument must be a matrix, and the other a matrix or vector");
    int64_t columns = left->extents[left->rank - 1], rows = right->extents[0];
    if (columns >= 0 && rows >= 0 && columns != rows)
        return fault(
            context, call,
            text_format("the inner extents differ: %" PRId64 " and %" PRId64, columns, rows));
    if (left->rank == 2 && right->rank == 2)
        value_set_shape(call, 2, (int64_t[]){left->extents[0], right->extents[1]});
    else
        shape_vector(call, left->rank == 2 ? left->extents[0] : right->extents[1]);
    return true;
}

// `[3, n]` still gives one constant extent.
static int64_t listed_extent(const Value *shape, int position)
{
    int64_t extent = NOT_CONSTANT;
    if (shape->constant)
        extent = shape->constant->elements[position].integer;
    else if (shape->kind == VALUE_ARRAY && shape->operands.count == value_size(shape))
        value_integer(shape->operands.items[position], &extent);
    return MAX(extent, NOT_CONSTANT);
}

static bool shape_reshape(const Context *context, Value *call)
{
    const Value *source = call->operands.items[0], *shape = call->operands.items[1];
    int64_t rank = shape->type.class == TYPE_INTEGER ? value_size(shape) : NOT_CONSTANT;
    if (rank < 1 || rank > MAX_RANK) {
        call->rank = RANK_UNKNOWN;
        return context->code == CODE_HOST || shape->type.class == TYPE_UNKNOWN ||
               fault(context, call, "the shape must have a constant number of extents");
    }
    int64_t *extents = value_set_shape(call, (int)rank, NULL);
    for (int d = 0; d < rank; d++)
        extents[d] = listed_extent(shape, d);
    bool is_short = value_size(source) >= 0 && value_size(source) < value_size(call);
    return !is_short || call->operands.items[2] ||
           fault(context, call, "the source has fewer elements than the shape asks for");
}

static void shape_spread(Value *call)
{
    const Value *source = call->operands.items[0];
    int dimension = constant_dimension(call);
    int64_t *extents =
        value_set_shape(call, source->rank < 0 ? RANK_UNKNOWN : source->rank + 1, NULL);
    int64_t copies = NOT_CONSTANT;
    if (value_integer(call->operands.items[2], &copies))
        copies = MAX(copies, 0);
    for (int d = 0; dimension >= 0 && d < call->rank; d++)
        extents[d] = d == dimension ? copies : source->extents[d < dimension ? d : d - 1];
}

static void shape_transfer(Value *call)
{
    const Value *source = call->operands.items[0], *mold = call->operands.items[1];
    const Value *size = call->operands.items[2];
    int64_t extent = NOT_CONSTANT, bytes, unit = type_bytes(mold->type);
    if (size)
        value_integer(size, &extent);
    else if (unit > 0 && value_size(source) >= 0 && type_bytes(source->type) >= 0 &&
             !__builtin_mul_overflow(value_size(source), type_bytes(source->type), &bytes))
        extent = bytes / unit + (bytes % unit != 0);
    if (size || mold->rank > 0)
        shape_vector(call, extent);
    else
        call->rank = mold->rank;
}

bool shape_intrinsic(const Context *context, Value *call)
{
    IntrinsicForm form = intrinsic_row(call->intrinsic)->form;
    if (form == FORM_ELEMENTAL)
        return value_conform(context, call);
    const Value *first = call->operands.count > 0 ? call->operands.items[0] : NULL;
    if (!first)
        return true;
    if (!check_array(context, call))
        return false;
    bool has_dim = value_argument(call, "dim");
    if (form == FORM_MATMUL)
        return shape_matmul(context, call);
    if (form == FORM_RESHAPE)
        return shape_reshape(context, call);
    if (form == FORM_SAME || form == FORM_SECOND) {
        const Value *model = call->operands.items[form == FORM_SECOND];
        value_set_shape(call, model->rank, model->extents);
    } else if (form == FORM_SPREAD) {
        shape_spread(call);
    } else if (form == FORM_TRANSFER) {
        shape_transfer(call);
    } else if (form == FORM_TRANSPOSE) {
        if (first->rank > 0 && first->rank != 2)
            return fault(context, call, "the argument must have rank 2");
        value_set_shape(
            call, 2, first->rank == 2 ? (int64_t[]){first->extents[1], first->extents[0]} : NULL);
    } else if (call->intrinsic == INTRINSIC_PACK) {
        const Value *vector = call->operands.items[2];
        shape_vector(call, vector ? value_size(vector) : NOT_CONSTANT);
    } else if (form == FORM_VECTOR) { // a range of Bessel functions
        int64_t low, high;
        bool is_known =
            value_integer(first, &low) && value_integer(call->operands.items[1], &high) && low >= 0;
        shape_vector(call, !is_known ? NOT_CONSTANT : high < low ? 0 : high - low + 1);
    } else if (!has_dim && (form == FORM_BOUNDS || form == FORM_LOCATION)) {
        shape_vector(call, first->rank);
    } else if (has_dim && (form == FORM_REDUCED || form == FORM_LOCATION)) {
        int dimension = constant_dimension(call);
        int64_t *extents =
            value_set_shape(call, first->rank > 0 ? first->rank - 1 : RANK_UNKNOWN, NULL);
        for (int d = 0; dimension >= 0 && d < call->rank; d++)
            extents[d] = first->extents[d < dimension ? d : d + 1];
    } else if (call->intrinsic == INTRINSIC_DOT_PRODUCT) {
        const Value *other = call->operands.items[1];
        if (first->rank > 1 || other->rank > 1)
            return fault(context, call, "both arguments must have rank 1");
        const char *mismatch = shape_mismatch(first, other);
        return !mismatch || fault(context, call, text_format("the vectors have %s", mismatch));
    }
    return true;
}
