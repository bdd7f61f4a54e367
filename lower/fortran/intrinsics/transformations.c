// The intrinsics that rearrange arrays. Most only redirect subscripts, and copy nothing.
#include "ir/region.h"
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/regions/regions.h"
#include "lower/fortran/statements/statements.h"

typedef struct {
    const Value *call;
    Operand *source, *second, *third; // the first three arguments, or NULL
    IrExpr *dim;
    IrExpr *order[MAX_RANK]; // of reshape: the axes, from 1, from the fastest to the slowest
} Transformation;

static Transformation *transformation_of(Routine *r, const Value *call)
{
    Transformation *t = NEW(Transformation);
    Operand **arguments[] = {&t->source, &t->second, &t->third};
    t->call = call;
    for (int k = 0; k < MIN(call->operands.count, 3); k++)
        *arguments[k] =
            call->operands.items[k] ? held(r, lower_value(r, call->operands.items[k])) : NULL;
    return t;
}

static IrExpr *is_axis(const Transformation *t, int axis)
{
    return combine(IR_OP_EQUAL, t->dim, number(axis + 1));
}

static IrExpr *position_along(IrExpr *dim, int rank, IrExpr *const *position)
{
    IrExpr *along = position[0];
    for (int k = 1; k < rank; k++)
        along = choose(combine(IR_OP_EQUAL, dim, number(k + 1)), position[k], along);
    return along;
}

// The position without its subscript on axis `dim`.
static void drop_axis(const Transformation *t, int rank, IrExpr *const *position, IrExpr **rest)
{
    for (int k = 0; k < rank - 1; k++)
        rest[k] =
            choose(combine(IR_OP_GREATER, t->dim, number(k + 1)), position[k], position[k + 1]);
}

// ---- transpose, spread and matmul ----

static IrExpr *transposed_element(Routine *r, const Operand *array, IrExpr *const *position)
{
    return element_at(r, array->data, (IrExpr *[]){position[1], position[0]});
}

static Operand *transpose(Operand *matrix)
{
    Operand *result = array_operand(matrix->type, 2, transposed_element, matrix);
    for (int k = 0; k < 2; k++)
        result->axes[k].extent = matrix->axes[1 - k].extent;
    return result;
}

static IrExpr *spread_element(Routine *r, const Operand *array, IrExpr *const *position)
{
    const Transformation *t = array->data;
    IrExpr *rest[MAX_RANK];
    drop_axis(t, array->rank, position, rest);
    return element_at(r, t->source, rest);
}

// Whether each of its elements takes a loop.
static bool is_costly(const Value *value)
{
    const IntrinsicForm form = intrinsic_row(value->intrinsic)->form;
    return value->kind == VALUE_INTRINSIC && value->rank > 0 && !value->constant &&
           (form == FORM_REDUCED || form == FORM_LOCATION || form == FORM_MATMUL);
}

static Operand *spread(Routine *r, Transformation *t)
{
    if (may_share_sweeps(r, false) && t->source->rank && !t->source->is_stored &&
        value_any(t->call->operands.items[0], is_costly))
        t->source = copied(r, t->source);
    int rank = t->source->rank;
    t->dim = t->second->scalar;
    Operand *result = array_operand(t->source->type, rank + 1, spread_element, t);
    for (int k = 0; k <= rank; k++) {
        IrExpr *kept = t->third->scalar;
        if (rank > 0)
            kept = choose(combine(IR_OP_GREATER, t->dim, number(k + 1)),
                          t->source->axes[MIN(k, rank - 1)].extent,
                          t->source->axes[MAX(k - 1, 0)].extent);
        result->axes[k].extent = choose(is_axis(t, k), t->third->scalar, kept);
    }
    return result;
}

static IrExpr *product_element(Routine *r, const Operand *array, IrExpr *const *position)
{
    const Transformation *t = array->data;
    const IrType *type = lower_type(r, array->type, r->at);
    bool is_logical = array->type.class == TYPE_LOGICAL;
    IrExpr *total = temporary(r, "total", type, zero_of(type));
    IrStmtList *outer = r->out;
    IrExpr *k = enter_count(r, t->second->axes[0].extent, false);
    IrExpr *row[] = {position[0], k}, *column[] = {k, position[array->rank - 1]};
    Operand *left = operand_at(r, t->source, t->source->rank == 2 ? row : row + 1);
    IrExpr *term = lower_operation(r, is_logical ? OP_AND : OP_MULTIPLY, left,
                                   operand_at(r, t->second, column));
    emit_assign(r, total, ir_binary(is_logical ? IR_OP_OR : IR_OP_ADD, total, term));
    r->out = outer;
    return total;
}

// An operand whose elements cost no more than a load, since each is read many times.
static Operand *reusable(Routine *r, Operand *array)
{
    const Operand *source = array->element == transposed_element ? array->data : array;
    return source->is_stored ? array : copied(r, array);
}

// Adds the first element and the strides of a matrix, if it has those and the type.
static bool describe_matrix(IrExprList *parts, const Operand *matrix, Type type)
{
    const bool is_turned = matrix->element == transposed_element;
    const Operand *stored = is_turned ? matrix->data : matrix;
    if (!stored->base || !type_equal(stored->type, type))
        return false;
    VEC_PUSH(*parts, stored->base);
    VEC_PUSH(*parts, stored->axes[is_turned].stride);
    VEC_PUSH(*parts, stored->axes[!is_turned].stride);
    return true;
}

// Whether a product of two matrices may be large, and is no small part of a loop's work.
static bool may_suit_library(const Routine *r, const Transformation *t)
{
    enum { FEW_ELEMENTS = 256 };
    const Value *call = t->call;
    bool is_in_loop = false;
    for (const Construct *outer = r->construct; outer; outer = outer->outer)
        is_in_loop |= outer->stmt->kind == STMT_DO;
    return may_share_sweeps(r, false) && call->rank == 2 &&
           (call->type.class == TYPE_REAL || call->type.class == TYPE_COMPLEX) &&
           (value_size(call) == NOT_CONSTANT || value_size(call) > FEW_ELEMENTS) &&
           (!is_in_loop || has_destination(r, call));
}

// Stores the product by a nest of its own, which a library may take over.
static Operand *stored_product(Routine *r, Transformation *t, Operand *product)
{
    Operand **factors[] = {&t->source, &t->second};
    IrExprList of_factors = {0};
    for (int k = 0; k < 2; k++) {
        if (describe_matrix(&of_factors, *factors[k], product->type))
            continue;
        Operand *copy = temporary_like(r, product->type, *factors[k]);
        assign_elements(r, copy, *factors[k]);
        describe_matrix(&of_factors, *factors[k] = copy, product->type);
    }
    Operand *result = result_like(r, t->call, product);
    IrClaims *claims = NEW(IrClaims);
    claims->order = IR_ORDER_ELEMENTWISE;
    const bool is_described = describe_matrix(&claims->product, result, product->type);
    for (int k = 0; is_described && k < of_factors.count; k++)
        VEC_PUSH(claims->product, of_factors.items[k]);
    IrExpr *counts[] = {result->axes[0].extent, result->axes[1].extent, t->second->axes[0].extent};
    for (int k = 0; is_described && k < 3; k++)
        VEC_PUSH(claims->product, counts[k]);
    Sweep sweep = begin_elementwise_sweep(r, result);
    claim_sweep(&sweep, 1, claims);
    Operand *element = operand_at(r, product, sweep.position);
    assign_scalar(r, operand_at(r, result, sweep.position), element);
    r->out = sweep.outer;
    return result;
}

static Operand *matmul(Routine *r, Transformation *t)
{
    if (t->second->rank == 2)
        t->source = reusable(r, t->source);
    if (t->source->rank == 2)
        t->second = reusable(r, t->second);
    Operand *result = array_operand(t->call->type, t->call->rank, product_element, t);
    if (t->source->rank == 2)
        result->axes[0].extent = t->source->axes[0].extent;
    if (t->second->rank == 2)
        result->axes[result->rank - 1].extent = t->second->axes[1].extent;
    return may_suit_library(r, t) ? stored_product(r, t, result) : result;
}

// ---- cshift and eoshift ----

static IrExpr *shifted_element(Routine *r, const Operand *array, IrExpr *const *position)
{
    const Transformation *t = array->data;
    IrExpr *rest[MAX_RANK], *moved[MAX_RANK],
        *along = position_along(t->dim, array->rank, position);
    drop_axis(t, array->rank, position, rest);
    const IrType *counter = t->second->type.kind > 4 ? long_type() : ir_index_type();
    IrExpr *extent = ir_cast(counter, extent_along(array, t->dim));
    along = plus(along, once(r, element_at(r, t->second, rest)));
    bool is_circular = t->call->intrinsic == INTRINSIC_CSHIFT;
    if (is_circular) {
        IrExprList arguments = IR_LIST(ir_cast(counter, minus(along, number(1))), extent);
        along = plus(hold(r, header_call("integer_modulo", counter, arguments)), number(1));
    }
    for (int k = 0; k < array->rank; k++)
        moved[k] = choose(is_axis(t, k), along, position[k]);
    if (is_circular)
        return element_at(r, t->source, moved);

    IrExpr *is_inside = both(combine(IR_OP_GREATER_EQUAL, along, number(1)),
                             combine(IR_OP_LESS_EQUAL, along, extent));
    const IrType *type = lower_type(r, array->type, r->at);
    Operand *result = scalar_operand(array->type, temporary(r, "value", type, NULL));
    IrStmtList *outer = r->out, *otherwise = enter_then(r, is_inside);
    assign_scalar(r, result, operand_at(r, t->source, moved));
    r->out = otherwise;
    Operand *boundary = t->third ? operand_at(r, t->third, rest)
                        : array->type.class == TYPE_CHARACTER
                            ? string_at(r, text_literal(""), number(0))
                            : scalar_operand(array->type, zero_of(type));
    assign_scalar(r, result, boundary);
    r->out = outer;
    return result->scalar;
}

static Operand *shift(Routine *r, Transformation *t)
{
    if (t->call->intrinsic == INTRINSIC_CSHIFT)
        t->dim = t->third ? t->third->scalar : number(1);
    else
        t->dim = hold(r, lower_index(r, value_argument(t->call, "dim"), 1));
    return array_like(t->source->type, t->source, shifted_element, t);
}

// ---- reshape ----

Operand *element_in_order(Routine *r, const Operand *array, IrExpr *offset)
{
    IrExpr *position[MAX_RANK];
    for (int k = 0; k < array->rank; k++) {
        IrExpr *extent = array->axes[k].extent;
        bool is_last = k == array->rank - 1;
        position[k] = plus(is_last ? offset : combine(IR_OP_REMAINDER, offset, extent), number(1));
        offset = combine(IR_OP_DIVIDE, offset, extent);
    }
    return operand_at(r, array, position);
}

static IrExpr *reshaped_element(Routine *r, const Operand *array, IrExpr *const *position)
{
    const Transformation *t = array->data;
    IrExpr *offset = number(0);
    for (int k = array->rank - 1; k >= 0; k--) {
        IrExpr *along = position_along(t->order[k], array->rank, position);
        offset = plus(times(offset, extent_along(array, t->order[k])), minus(along, number(1)));
    }
    if (!t->third)
        return element_in_order(r, t->source, offset)->scalar;

    IrExpr *size = size_of(t->source);
    IrExpr *result = temporary(r, "value", lower_type(r, array->type, r->at), NULL);
    IrStmtList *outer = r->out, *otherwise = enter_then(r, combine(IR_OP_LESS, offset, size));
    assign_scalar(r, scalar_operand(array->type, result), element_in_order(r, t->source, offset));
    r->out = otherwise;
    offset = combine(IR_OP_REMAINDER, minus(offset, size), size_of(t->third));
    assign_scalar(r, scalar_operand(array->type, result), element_in_order(r, t->third, offset));
    r->out = outer;
    return result;
}

// Reads the extents from the source text where it can, so that the launcher can follow them.
static void read_shape(Routine *r, const Value *shape, Operand *result)
{
    bool is_listed = shape->kind == VALUE_ARRAY && shape->operands.count == result->rank;
    for (int k = 0; is_listed && k < result->rank; k++)
        is_listed = shape->operands.items[k]->rank == 0 &&
                    shape->operands.items[k]->kind != VALUE_IMPLIED_DO;
    bool is_inquiry = shape->kind == VALUE_INTRINSIC && shape->intrinsic == INTRINSIC_SHAPE;
    is_inquiry &= !is_given(r, shape);
    Operand *given = shape->constant || is_listed
                         ? NULL
                         : lower_value(r, is_inquiry ? shape->operands.items[0] : shape);
    for (int k = 0; k < result->rank; k++)
        result->axes[k].extent =
            hold(r, shape->constant ? number(shape->constant->elements[k].integer)
                    : is_listed     ? lower_index(r, shape->operands.items[k], 0)
                    : is_inquiry    ? given->axes[k].extent
                                    : element_at(r, given, (IrExpr *[]){number(k + 1)}));
}

static Operand *reshape(Routine *r, const Value *call)
{
    Transformation *t = NEW(Transformation);
    t->source = lower_value(r, call->operands.items[0]);
    t->third = lower_optional(r, value_argument(call, "pad"));
    const Value *order = value_argument(call, "order");
    Operand *axes = order && !order->constant ? lower_value(r, order) : NULL;
    for (int k = 0; k < call->rank; k++)
        t->order[k] = axes ? hold(r, element_at(r, axes, (IrExpr *[]){number(k + 1)}))
                           : number(order ? order->constant->elements[k].integer : k + 1);
    Operand *result = array_operand(call->type, call->rank, reshaped_element, t);
    read_shape(r, call->operands.items[1], result);
    return result;
}

// ---- pack, unpack and transfer, which are evaluated at once ----

static IrExpr *first_elements(Routine *r, const Operand *array, IrExpr *const *position)
{
    return element_at(r, array->data, position);
}

static Operand *pack(Routine *r, Transformation *t)
{
    if (may_share_sweeps(r, true))
        return lower_shared_pack(r, t->call, t->source, t->second, t->third);
    IrExpr *room = size_of(t->third ? t->third : t->source);
    Operand *packed = t->third ? copied(r, t->third) : temporary_vector(r, t->call->type, room);
    IrExpr *count = temporary(r, "count", ir_index_type(), number(0));
    Sweep sweep = begin_sweep(r, t->source);
    enter_if(r, element_at(r, t->second, sweep.position));
    emit_assign(r, count, plus(count, number(1)));
    assign_scalar(r, operand_at(r, packed, &count), operand_at(r, t->source, sweep.position));
    r->out = sweep.outer;
    Operand *result = array_operand(t->call->type, 1, first_elements, packed);
    result->axes[0].extent = t->third ? room : combine(IR_OP_MIN, count, room);
    return result;
}

static Operand *unpack(Routine *r, Transformation *t)
{
    if (may_share_sweeps(r, true))
        return lower_shared_unpack(r, t->source, t->second, t->third);
    Operand *result =
        temporary_like(r, t->call->type, array_like(t->call->type, t->second, NULL, NULL));
    assign_elements(r, result, t->third);
    IrExpr *count = temporary(r, "count", ir_index_type(), number(0));
    Sweep sweep = begin_sweep(r, result);
    enter_if(r, element_at(r, t->second, sweep.position));
    emit_assign(r, count, plus(count, number(1)));
    assign_scalar(r, operand_at(r, result, sweep.position), operand_at(r, t->source, &count));
    r->out = sweep.outer;
    return result;
}

static Operand *transfer(Routine *r, const Value *call)
{
    Operand *source = lower_value(r, call->operands.items[0]);
    if (source->rank > 0 ? !source->is_contiguous : !source->length)
        source = copied(r, source);
    IrExpr *each =
        source->length ? source->length : number(lower_type(r, source->type, call->at)->bytes);
    IrExpr *bytes = times(size_of(source), each), *count = number(1);
    IrExpr *width = number(MAX(lower_type(r, call->type, call->at)->bytes, 1));
    if (call->operands.items[2])
        count = at_least_zero(hold(r, lower_index(r, call->operands.items[2], 0)));
    else if (call->rank > 0)
        count = combine(IR_OP_DIVIDE, plus(bytes, minus(width, number(1))), width);
    Operand *result = call->rank > 0
                          ? temporary_vector(r, call->type, count)
                          : temporary_like(r, call->type, scalar_operand(call->type, NULL));
    IrExprList arguments = IR_LIST(raw_address(r, result), raw_address(r, source),
                                   combine(IR_OP_MIN, bytes, times(count, width)));
    emit_evaluate(r, header_call("copy_bytes", ir_scalar_type(IR_VOID, 0), arguments));
    return result;
}

static IrExpr *bessel_element(Routine *r, const Operand *array, IrExpr *const *position)
{
    (void)r;
    const Transformation *t = array->data;
    IrExpr *order = ir_cast(int_type(), plus(t->source->scalar, minus(*position, number(1))));
    return header_call(intrinsic_row(t->call->intrinsic)->name, t->third->scalar->type,
                       IR_LIST(order, t->third->scalar));
}

static Operand *bessel_range(Transformation *t)
{
    Operand *result = array_operand(t->call->type, 1, bessel_element, t);
    result->axes[0].extent = trip_count(t->source->scalar, t->second->scalar, number(1));
    return result;
}

Operand *lower_transformation(Routine *r, const Value *call)
{
    if (call->type.class == TYPE_CHARACTER && call->type.length == NOT_CONSTANT)
        return NULL;
    switch (call->intrinsic) {
    case INTRINSIC_TRANSPOSE:
        return transpose(lower_value(r, call->operands.items[0]));
    case INTRINSIC_SPREAD:
        return spread(r, transformation_of(r, call));
    case INTRINSIC_MATMUL:
        return matmul(r, transformation_of(r, call));
    case INTRINSIC_CSHIFT:
    case INTRINSIC_EOSHIFT:
        return shift(r, transformation_of(r, call));
    case INTRINSIC_RESHAPE:
        return reshape(r, call);
    case INTRINSIC_PACK:
        return pack(r, transformation_of(r, call));
    case INTRINSIC_UNPACK:
        return unpack(r, transformation_of(r, call));
    case INTRINSIC_TRANSFER:
        return transfer(r, call);
    case INTRINSIC_BESSEL_JN_RANGE:
    case INTRINSIC_BESSEL_YN_RANGE:
        return bessel_range(transformation_of(r, call));
    default:
        return NULL;
    }
}
