// Folds transformational intrinsics: reductions, and those that rearrange arrays and strings.
#include "sema/fortran/fold/fold.h"

#include "base/arena.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

static const Constant *operand(const Value *call, int position)
{
    const Value *value = call->operands.items[position];
    return value ? value->constant : NULL;
}

static const Constant *argument(const Value *call, const char *keyword)
{
    const Value *value = value_argument(call, keyword);
    return value ? value->constant : NULL;
}

// A scalar stands for an array of its like.
static Scalar element(const Constant *constant, int64_t position)
{
    return constant->elements[constant->rank ? position : 0];
}

// The one-dimensional runs of an array along one dimension, or the whole array as one run.
typedef struct {
    int64_t length, step, count;
    int rank; // of the array without that dimension
    int64_t extents[MAX_RANK];
} Runs;

static bool runs_along(const Constant *array, int64_t dim, Runs *runs)
{
    *runs = (Runs){.length = array->count, .step = 1, .count = 1};
    if (dim == 0)
        return true;
    if (dim < 1 || dim > array->rank)
        return false;
    runs->length = array->extents[dim - 1];
    runs->step = extents_size((int)dim - 1, array->extents);
    for (int d = 0; d < array->rank; d++)
        if (d != dim - 1)
            runs->extents[runs->rank++] = array->extents[d];
    runs->count = extents_size(runs->rank, runs->extents);
    return runs->count >= 0 && runs->count <= CONSTANT_LIMIT;
}

static int64_t run_position(const Runs *runs, int64_t run, int64_t i)
{
    return run % runs->step + (run / runs->step * runs->length + i) * runs->step;
}

static int64_t dim_argument(const Value *call, int64_t otherwise)
{
    value_integer(value_argument(call, "dim"), &otherwise);
    return otherwise;
}

// ---- Reductions ----

static bool accumulate(IntrinsicId id, Type type, Scalar item, Scalar *total)
{
    switch (id) {
    case INTRINSIC_SUM:
    case INTRINSIC_COUNT:
        return scalar_arithmetic(OP_ADD, type, *total, item, total);
    case INTRINSIC_PRODUCT:
        return scalar_arithmetic(OP_MULTIPLY, type, *total, item, total);
    case INTRINSIC_NORM2:
        total->real = hypotl(total->real, item.real);
        break;
    case INTRINSIC_ALL:
    case INTRINSIC_IALL:
        total->integer &= item.integer;
        break;
    case INTRINSIC_ANY:
    case INTRINSIC_IANY:
        total->integer |= item.integer;
        break;
    default:
        total->integer ^= item.integer;
    }
    return true;
}

static const Constant *mask_argument(const Value *call)
{
    return intrinsic_dummy_index(call->intrinsic, "mask") > 0 ? argument(call, "mask") : NULL;
}

static bool reduce_run(const Value *call, const Runs *runs, int64_t run, Scalar *total)
{
    const Constant *array = operand(call, 0), *mask = mask_argument(call);
    IntrinsicId id = call->intrinsic;
    int64_t integer = id == INTRINSIC_PRODUCT || id == INTRINSIC_ALL ? 1
                      : id == INTRINSIC_IALL                         ? -1
                                                                     : 0;
    bool is_floating = call->type.class == TYPE_REAL || call->type.class == TYPE_COMPLEX;
    *total = is_floating ? (Scalar){.real = (long double)integer} : (Scalar){.integer = integer};
    for (int64_t i = 0; i < runs->length; i++) {
        int64_t position = run_position(runs, run, i);
        if ((!mask || element(mask, position).integer) &&
            !accumulate(call->intrinsic, call->type, array->elements[position], total))
            return false;
    }
    return scalar_convert(*total, call->type, call->type, total);
}

// The place in the run of its largest, smallest or sought element; -1 if it has none.
static int64_t search_run(const Value *call, const Runs *runs, int64_t run)
{
    const Constant *array = operand(call, 0), *mask = mask_argument(call);
    const Constant *sought = argument(call, "value"), *back = argument(call, "back");
    int sign = call->intrinsic == INTRINSIC_MAXVAL || call->intrinsic == INTRINSIC_MAXLOC ? 1 : -1;
    int64_t best = -1;
    for (int64_t step = 0; step < runs->length; step++) {
        int64_t i = back && back->elements[0].integer ? runs->length - 1 - step : step;
        int64_t position = run_position(runs, run, i);
        Scalar item = array->elements[position];
        if (mask && !element(mask, position).integer)
            continue;
        if (sought && scalar_compare(item, array->type, sought->elements[0], sought->type) == 0)
            return i;
        if (!sought &&
            (best < 0 ||
             sign * scalar_compare(item, array->type,
                                   array->elements[run_position(runs, run, best)], array->type) >
                 0))
            best = i;
    }
    return best;
}

static const Constant *fold_reduction(const Value *call, Type type)
{
    const Constant *array = operand(call, 0), *mask = mask_argument(call);
    bool locates = intrinsic_row(call->intrinsic)->form == FORM_LOCATION;
    bool searches =
        locates || call->intrinsic == INTRINSIC_MAXVAL || call->intrinsic == INTRINSIC_MINVAL;
    Runs runs;
    if (!runs_along(array, dim_argument(call, 0), &runs) ||
        (mask && mask->rank && mask->count != array->count))
        return NULL;
    if (locates && !argument(call, "dim")) {
        Constant *subscripts = constant_new(type, 1, &(int64_t){array->rank});
        int64_t position = search_run(call, &runs, 0);
        for (int d = 0; d < array->rank && position >= 0; position /= array->extents[d++])
            subscripts->elements[d].integer = position % array->extents[d] + 1;
        return subscripts;
    }
    Constant *result = constant_new(type, runs.rank, runs.extents);
    for (int64_t run = 0; run < runs.count; run++) {
        int64_t found = searches ? search_run(call, &runs, run) : -1;
        if (locates)
            result->elements[run].integer = found + 1;
        else if (found >= 0)
            result->elements[run] = array->elements[run_position(&runs, run, found)];
        else if (searches || !reduce_run(call, &runs, run, &result->elements[run]))
            return NULL;
    }
    return result;
}

// ---- Products ----

static const Constant *fold_product(const Value *call, int64_t limit)
{
    const Constant *left = constant_convert(operand(call, 0), call->type);
    const Constant *right = constant_convert(operand(call, 1), call->type);
    if (!left || !right || left->extents[left->rank - 1] != right->extents[0])
        return NULL;
    int64_t inner = right->extents[0], rows = left->rank == 2 ? left->extents[0] : 1;
    int64_t columns = right->rank == 2 ? right->extents[1] : 1;
    int64_t work = extents_size(3, (int64_t[]){rows, columns, MAX(inner, 1)});
    if (work < 0 || work > limit)
        return NULL;
    int rank = left->rank + right->rank - 2;
    Constant *result = constant_new(
        call->type, rank, rank == 2 ? (int64_t[]){rows, columns} : &(int64_t){rows * columns});
    for (int64_t i = 0; i < result->count; i++)
        for (int64_t k = 0; k < inner; k++) {
            Scalar a = left->elements[i % rows + k * rows],
                   b = right->elements[k + i / rows * inner];
            Scalar product, *total = &result->elements[i];
            if (call->intrinsic == INTRINSIC_DOT_PRODUCT && call->type.class == TYPE_COMPLEX)
                a.imaginary = -a.imaginary;
            if (call->type.class == TYPE_LOGICAL)
                total->integer |= a.integer && b.integer;
            else if (!scalar_arithmetic(OP_MULTIPLY, call->type, a, b, &product) ||
                     !scalar_arithmetic(OP_ADD, call->type, *total, product, total))
                return NULL;
        }
    return result;
}

// ---- Rearrangements ----

static const Constant *fold_transpose(const Constant *matrix)
{
    int64_t rows = matrix->extents[0], columns = matrix->extents[1];
    Constant *result = constant_new(matrix->type, 2, (int64_t[]){columns, rows});
    for (int64_t i = 0; i < matrix->count; i++)
        result->elements[i / rows + i % rows * columns] = matrix->elements[i];
    return result;
}

static const Constant *fold_reshape(const Value *call, int64_t limit)
{
    const Constant *source = operand(call, 0), *shape = operand(call, 1);
    const Constant *pad = constant_convert(operand(call, 2), source->type);
    const Constant *permutation = operand(call, 3);
    int64_t extents[MAX_RANK];
    int order[MAX_RANK], rank = (int)MIN(shape->count, MAX_RANK);
    unsigned seen = 0;
    for (int d = 0; d < rank; d++) {
        int64_t dimension =
            permutation && permutation->count == rank ? permutation->elements[d].integer - 1 : d;
        if (dimension < 0 || dimension >= rank || seen >> dimension & 1)
            return NULL;
        seen |= 1U << dimension;
        order[d] = (int)dimension;
        extents[d] = shape->elements[d].integer;
    }
    int64_t size = extents_size(rank, extents);
    if (size < 0 || size > limit + source->count || (size > source->count && !(pad && pad->count)))
        return NULL;
    Constant *result = constant_new(source->type, rank, extents);
    for (int64_t i = 0; i < size; i++) {
        int64_t position = 0, rest = i;
        for (int d = 0; d < rank; rest /= extents[order[d++]])
            position += rest % extents[order[d]] * extents_size(order[d], extents);
        if (i < source->count)
            result->elements[position] = source->elements[i];
        else if (pad)
            result->elements[position] = pad->elements[(i - source->count) % pad->count];
    }
    return result;
}

static const Constant *fold_spread(const Value *call, int64_t limit)
{
    const Constant *source = operand(call, 0);
    int64_t dim = dim_argument(call, 1), extents[MAX_RANK + 1];
    for (int d = 0; d <= source->rank; d++)
        extents[d] = d == dim - 1 ? MAX(operand(call, 2)->elements[0].integer, 0)
                                  : source->extents[MIN(d < dim ? d : d - 1, source->rank - 1)];
    int64_t size = extents_size(source->rank + 1, extents);
    if (size < 0 || size > limit)
        return NULL;
    Constant *result = constant_new(source->type, source->rank + 1, extents);
    Runs runs;
    if (!runs_along(result, dim, &runs))
        return NULL;
    for (int64_t run = 0; run < runs.count; run++)
        for (int64_t i = 0; i < runs.length; i++)
            result->elements[run_position(&runs, run, i)] = source->elements[run];
    return result;
}

static const Constant *fold_pack(const Value *call)
{
    const Constant *array = operand(call, 0), *mask = operand(call, 1);
    const Constant *vector = constant_convert(operand(call, 2), array->type);
    int64_t count = 0;
    if (mask->rank && mask->count != array->count)
        return NULL;
    for (int64_t i = 0; i < array->count; i++)
        count += element(mask, i).integer;
    if (vector && vector->count < count)
        return NULL;
    Constant *result = constant_new(array->type, 1, vector ? &vector->count : &count);
    if (vector)
        memcpy(result->elements, vector->elements, sizeof(Scalar) * vector->count);
    for (int64_t i = 0, next = 0; i < array->count; i++)
        if (element(mask, i).integer)
            result->elements[next++] = array->elements[i];
    return result;
}

static const Constant *fold_unpack(const Value *call)
{
    const Constant *vector = operand(call, 0), *mask = operand(call, 1);
    const Constant *field = constant_convert(operand(call, 2), vector->type);
    if (!field || (field->rank && field->count != mask->count))
        return NULL;
    Constant *result = constant_new(vector->type, mask->rank, mask->extents);
    for (int64_t i = 0, next = 0; i < mask->count; i++) {
        if (mask->elements[i].integer && next == vector->count)
            return NULL;
        result->elements[i] =
            mask->elements[i].integer ? vector->elements[next++] : element(field, i);
    }
    return result;
}

static const Constant *fold_shift(const Value *call)
{
    const Constant *array = operand(call, 0), *shift = operand(call, 1);
    bool is_circular = call->intrinsic == INTRINSIC_CSHIFT;
    const Constant *boundary = argument(call, "boundary");
    if (!is_circular && !boundary)
        boundary = array->type.class == TYPE_CHARACTER
                       ? constant_scalar(type_character(0), (Scalar){.text = ""})
                       : constant_integer(0, 4);
    boundary = constant_convert(boundary, array->type);
    Runs runs;
    if (!runs_along(array, dim_argument(call, 1), &runs) ||
        (shift->rank && shift->count != runs.count) ||
        (!is_circular && (!boundary || (boundary->rank && boundary->count != runs.count))))
        return NULL;
    Constant *result = constant_new(array->type, array->rank, array->extents);
    for (int64_t run = 0; run < runs.count; run++)
        for (int64_t i = 0; i < runs.length; i++) {
            int64_t by = element(shift, run).integer;
            int64_t from = is_circular ? (i + by % runs.length + runs.length) % runs.length
                                       : i + CLAMP(by, -runs.length, runs.length);
            if (from >= 0 && from < runs.length)
                result->elements[run_position(&runs, run, i)] =
                    array->elements[run_position(&runs, run, from)];
            else if (boundary)
                result->elements[run_position(&runs, run, i)] = element(boundary, run);
        }
    return result;
}

// The mold need not be a constant.
static const Constant *fold_transfer(const Value *call, int64_t limit)
{
    const Constant *source = operand(call, 0);
    if (!source)
        return NULL;
    int64_t wanted = extents_size(2, (int64_t[]){value_size(call), type_bytes(call->type)});
    int64_t given = extents_size(2, (int64_t[]){source->count, type_bytes(source->type)});
    if (wanted < 0 || given < wanted || value_size(call) > limit + source->count)
        return NULL;
    g_autofree unsigned char *bytes = g_malloc0(given + 1);
    Constant *result = constant_new(call->type, call->rank, call->extents);
    return constant_store(source, bytes) && constant_load(result, bytes) ? result : NULL;
}

static const Constant *fold_bessel_range(const Value *call, int64_t limit)
{
    const Constant *x = operand(call, 2);
    int64_t first = operand(call, 0)->elements[0].integer, count = value_size(call);
    if (count < 0 || count > limit || first > INT16_MAX)
        return NULL;
    Constant *result = constant_new(x->type, 1, &count);
    for (int i = 0; i < count; i++) {
        long double (*bessel)(int, long double) =
            call->intrinsic == INTRINSIC_BESSEL_JN_RANGE ? jnl : ynl;
        result->elements[i].real =
            round_to_kind(bessel((int)first + i, x->elements[0].real), x->type.kind);
    }
    return result;
}

// ---- Strings ----

static const Constant *fold_trim(const Constant *string)
{
    const char *text = string->elements[0].text;
    int64_t length = trimmed_length(text, string->type.length);
    return constant_scalar(type_character(length), (Scalar){.text = text_copy(text, length)});
}

static const Constant *fold_repeat(const Constant *string, int64_t copies, int64_t limit)
{
    int64_t length = extents_size(2, (int64_t[]){string->type.length, copies});
    if (length < 0 || length > limit)
        return NULL;
    char *text = NEW_ARRAY(char, length + 1);
    for (int64_t i = 0; i < length; i++)
        text[i] = string->elements[0].text[i % string->type.length];
    return constant_scalar(type_character(length), (Scalar){.text = text});
}

const Constant *fold_transformation(const Value *call, int64_t limit)
{
    if (call->intrinsic == INTRINSIC_TRANSFER)
        return fold_transfer(call, limit);
    if (call->intrinsic == INTRINSIC_INT_PTR_KIND)
        return constant_integer(sizeof(void *), call->type.kind);
    VEC_EACH (given, call->operands)
        if (*given && !(*given)->constant)
            return NULL;
    const Constant *first = operand(call, 0);
    switch (call->intrinsic) {
    case INTRINSIC_SELECTED_CHAR_KIND:
    case INTRINSIC_SELECTED_INT_KIND:
    case INTRINSIC_SELECTED_REAL_KIND:
        return constant_integer(selected_kind(call), call->type.kind);
    case INTRINSIC_DOT_PRODUCT:
    case INTRINSIC_MATMUL:
        return fold_product(call, limit);
    case INTRINSIC_TRANSPOSE:
        return fold_transpose(first);
    case INTRINSIC_RESHAPE:
        return fold_reshape(call, limit);
    case INTRINSIC_SPREAD:
        return fold_spread(call, limit);
    case INTRINSIC_PACK:
        return fold_pack(call);
    case INTRINSIC_UNPACK:
        return fold_unpack(call);
    case INTRINSIC_CSHIFT:
    case INTRINSIC_EOSHIFT:
        return fold_shift(call);
    case INTRINSIC_BESSEL_JN_RANGE:
    case INTRINSIC_BESSEL_YN_RANGE:
        return fold_bessel_range(call, limit);
    case INTRINSIC_TRIM:
        return fold_trim(first);
    case INTRINSIC_REPEAT:
        return fold_repeat(first, operand(call, 1)->elements[0].integer, limit);
    default:
        break;
    }
    IntrinsicForm form = intrinsic_row(call->intrinsic)->form;
    if (form != FORM_REDUCED && form != FORM_LOCATION)
        return NULL;
    return fold_reduction(call, call->type.class == TYPE_CHARACTER ? first->type : call->type);
}
