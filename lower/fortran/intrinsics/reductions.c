// The intrinsics that reduce an array, whole or along one dimension, and those that search it.
#include "lower/fortran/intrinsics/reductions.h"

#include "ir/region.h"

#include <math.h>

static const IrOperator accumulators[INTRINSIC_COUNT_OF] = {
    [INTRINSIC_SUM] = IR_OP_ADD,          [INTRINSIC_COUNT] = IR_OP_ADD,
    [INTRINSIC_DOT_PRODUCT] = IR_OP_ADD,  [INTRINSIC_NORM2] = IR_OP_ADD,
    [INTRINSIC_PRODUCT] = IR_OP_MULTIPLY, [INTRINSIC_MAXVAL] = IR_OP_MAX,
    [INTRINSIC_MINVAL] = IR_OP_MIN,       [INTRINSIC_ALL] = IR_OP_AND,
    [INTRINSIC_ANY] = IR_OP_OR,           [INTRINSIC_PARITY] = IR_OP_NEQV,
    [INTRINSIC_IALL] = IR_OP_BIT_AND,     [INTRINSIC_IANY] = IR_OP_BIT_OR,
    [INTRINSIC_IPARITY] = IR_OP_BIT_XOR,
};

Sweep begin_reduced(Routine *r, const Reduction *reduction, IrExpr *const *outer, IrExpr **along)
{
    const Operand *array = reduction->array;
    Sweep sweep = {.outer = r->out};
    if (!reduction->dim) {
        sweep = begin_sweep(r, array);
        static IrClaims whole = {.reduces_array = true};
        if (reduction->is_shared)
            claim_sweep(&sweep, array->rank, &whole);
        *along = sweep.position[0];
    } else {
        *along = enter_count(r, extent_along(array, reduction->dim), false);
    }
    for (int k = 0; reduction->dim && k < array->rank; k++) {
        IrExpr *before = outer[MIN(k, array->rank - 2)], *after = outer[MAX(k - 1, 0)];
        IrExpr *other =
            choose(combine(IR_OP_GREATER, reduction->dim, number(k + 1)), before, after);
        sweep.position[k] =
            choose(combine(IR_OP_EQUAL, reduction->dim, number(k + 1)), *along, other);
    }
    const Operand *mask = reduction->mask;
    if (mask)
        enter_if(r, either(mask->present ? negation(mask->present) : truth(false),
                           element_at(r, mask, sweep.position)));
    return sweep;
}

// An empty array gives the greatest finite number, but a full one may hold only infinities.
static IrExpr *extreme_start(const Reduction *reduction, const IrType *type, bool is_lowest)
{
    IrExpr *huge = huge_of(type);
    if (type->kind != IR_REAL)
        return is_lowest ? ir_integer(type, -huge->integer - 1) : huge;
    double sign = is_lowest ? -1 : 1;
    IrExpr *count =
        reduction->dim ? extent_along(reduction->array, reduction->dim) : size_of(reduction->array);
    return choose(reduction->mask ? truth(false) : combine(IR_OP_GREATER, count, number(0)),
                  ir_real(type, sign * INFINITY), ir_real(type, sign * huge->real));
}

static IrExpr *contribution(Routine *r, const Reduction *reduction, IrExpr *const *position)
{
    Operand *element = operand_at(r, reduction->array, position);
    IrExpr *value = element->scalar;
    switch (reduction->call->intrinsic) {
    case INTRINSIC_NORM2:
        return header_call("square", value->type, IR_LIST(value));
    case INTRINSIC_COUNT:
        return ir_cast(ir_bool_type(), value);
    case INTRINSIC_DOT_PRODUCT:
        if (element->type.class == TYPE_COMPLEX)
            element->scalar = header_call("conj", value->type, IR_LIST(value));
        return lower_operation(r, element->type.class == TYPE_LOGICAL ? OP_AND : OP_MULTIPLY,
                               element, operand_at(r, reduction->other, position));
    default:
        return value;
    }
}

// The slow way round is taken only if the sum of squares has left the range of normal numbers.
static void finish_norm(Routine *r, const Reduction *reduction, IrExpr *const *outer, IrExpr *total)
{
    const IrType *type = total->type;
    emit_assign(r, total, header_call("sqrt", type, IR_LIST(total)));
    IrExpr *least = ir_real(type, type->bytes == 4 ? 1e-15 : 1e-145), *along = NULL;
    IrStmtList *before = enter_if(r, either(ir_binary(IR_OP_LESS, total, least),
                                            ir_binary(IR_OP_GREATER, total, huge_of(type))));
    IrStmtList *slow = r->out;
    IrExpr *scale = temporary(r, "scale", type, zero_of(type));
    Sweep sweep = begin_reduced(r, reduction, outer, &along);
    IrExpr *size =
        header_call("abs", type, IR_LIST(element_at(r, reduction->array, sweep.position)));
    emit_assign(r, scale, ir_binary(IR_OP_MAX, scale, size));
    r->out = slow;
    emit_assign(r, total, scale);
    enter_if(r, both(ir_binary(IR_OP_GREATER, scale, zero_of(type)),
                     ir_binary(IR_OP_LESS_EQUAL, scale, huge_of(type))));
    IrExpr *squares = temporary(r, "squares", type, zero_of(type));
    sweep = begin_reduced(r, reduction, outer, &along);
    IrExpr *scaled =
        ir_binary(IR_OP_DIVIDE, element_at(r, reduction->array, sweep.position), scale);
    emit_assign(r, squares,
                ir_binary(IR_OP_ADD, squares, header_call("square", type, IR_LIST(scaled))));
    r->out = sweep.outer;
    emit_assign(r, total,
                ir_binary(IR_OP_MULTIPLY, scale, header_call("sqrt", type, IR_LIST(squares))));
    r->out = before;
}

static IrExpr *accumulate(Routine *r, const Reduction *reduction, IrExpr *const *outer)
{
    const Value *call = reduction->call;
    IrOperator op = accumulators[call->intrinsic];
    if (op == IR_OP_ADD && call->type.class == TYPE_LOGICAL)
        op = IR_OP_OR;
    const IrType *type = lower_type(r, call->type, call->at);
    if (reduction->is_shared && (op == IR_OP_MAX || op == IR_OP_MIN) && type->kind == IR_REAL)
        return shared_extreme(r, reduction, outer);
    int identity = op == IR_OP_BIT_AND ? -1 : op == IR_OP_MULTIPLY || op == IR_OP_AND;
    IrExpr *start =
        op == IR_OP_MAX || op == IR_OP_MIN ? extreme_start(reduction, type, op == IR_OP_MAX)
        : !identity                        ? zero_of(type)
                    : convert(r, number(identity), type_make(TYPE_INTEGER, 4), call->type);
    IrExpr *total = temporary(r, "total", type, start), *along = NULL;
    Sweep sweep = begin_reduced(r, reduction, outer, &along);
    IrExpr *term = ir_cast(type, contribution(r, reduction, sweep.position));
    emit_assign(r, total, ir_binary(op, total, term));
    r->out = sweep.outer;
    if (call->intrinsic == INTRINSIC_NORM2)
        finish_norm(r, reduction, outer, total);
    return total;
}

// Whether `element` replaces `best`, which it then does. A number beats a NaN.
static IrExpr *improves(Routine *r, const Reduction *reduction, Operand *element, Operand *best)
{
    bool seeks_greatest = reduction->call->intrinsic == INTRINSIC_MAXLOC;
    IrExpr *better =
        choose(reduction->back, lower_operation(r, seeks_greatest ? OP_GE : OP_LE, element, best),
               lower_operation(r, seeks_greatest ? OP_GT : OP_LT, element, best));
    if (element->type.class != TYPE_REAL)
        return better;
    return either(better, both(lower_operation(r, OP_NE, best, best),
                               lower_operation(r, OP_EQ, element, element)));
}

// Returns the position that is found: one subscript with `dim`, otherwise one for each axis.
static IrExprList search(Routine *r, const Reduction *reduction, IrExpr *const *outer)
{
    if (reduction->is_shared)
        return shared_search(r, reduction, outer);
    const IrType *type = lower_type(r, reduction->call->type, r->at);
    const Operand *array = reduction->array;
    IrExprList found = IR_LIST(temporary(r, "found", type, number(0)));
    for (int k = 1; !reduction->dim && k < array->rank; k++)
        VEC_PUSH(found, temporary(r, "found", type, number(0)));
    Operand *best = NULL;
    if (!reduction->other) {
        best = temporary_like(r, array->type, scalar_operand(array->type, NULL));
        best->scalar->variable->initial = zero_of(best->scalar->type);
    }

    IrExpr *along = NULL, *is_first = combine(IR_OP_EQUAL, found.items[0], number(0));
    Sweep sweep = begin_reduced(r, reduction, outer, &along);
    Operand *element = held(r, operand_at(r, array, sweep.position));
    if (best) {
        enter_if(r, either(is_first, improves(r, reduction, element, best)));
        emit_assign(r, best->scalar, element->scalar);
    } else {
        enter_if(r, both(either(reduction->back, is_first),
                         lower_operation(r, OP_EQ, element, reduction->other)));
    }
    for (int k = 0; k < found.count; k++)
        emit_assign(r, found.items[k], k == 0 ? along : sweep.position[k]);
    r->out = sweep.outer;
    return found;
}

static bool is_search(const Value *call)
{
    return intrinsic_row(call->intrinsic)->form == FORM_LOCATION;
}

static IrExpr *reduced_element(Routine *r, const Operand *result, IrExpr *const *position)
{
    const Reduction *reduction = result->data;
    return is_search(reduction->call) ? search(r, reduction, position).items[0]
                                      : accumulate(r, reduction, position);
}

static Operand *optional_argument(Routine *r, const Value *call, const char *keyword)
{
    int index = intrinsic_dummy_index(call->intrinsic, keyword);
    return index > 0 && call->operands.items[index]
               ? held(r, lower_value(r, call->operands.items[index]))
               : NULL;
}

Operand *lower_reduction(Routine *r, const Value *call)
{
    if (!accumulators[call->intrinsic] && !is_search(call))
        return NULL;
    if (call->type.class == TYPE_CHARACTER)
        refuse(r, call->at, "'%s' of character data is not supported in device code",
               intrinsic_row(call->intrinsic)->name);
    Reduction *reduction = NEW(Reduction);
    reduction->call = call;
    reduction->array = lower_value(r, call->operands.items[0]);
    const bool suits_team = r->captures && is_search(call) && reduction->array->rank == 1 &&
                            !ir_constant(reduction->array->axes[0].extent, NULL);
    reduction->is_shared = (may_share_sweeps(r, false) || suits_team) &&
                           reduction->array->type.class != TYPE_CHARACTER;
    reduction->mask = optional_argument(r, call, "mask");
    reduction->other =
        optional_argument(r, call, call->intrinsic == INTRINSIC_FINDLOC ? "value" : "vector_b");
    Operand *dim = optional_argument(r, call, "dim"), *back = optional_argument(r, call, "back");
    reduction->dim = dim && reduction->array->rank > 1 ? dim->scalar : NULL;
    reduction->back = back ? zero_if_absent(back, back->scalar) : truth(false);
    Operand *result = array_operand(call->type, call->rank, reduced_element, reduction);
    IrExpr *nowhere[MAX_RANK] = {0};
    if (call->rank == 0)
        return scalar_operand(call->type, reduced_element(r, result, nowhere));
    if (!reduction->dim)
        return vector_of(r, call->type, search(r, reduction, nowhere));
    const IrDimension *axes = reduction->array->axes;
    for (int k = 0; k < call->rank; k++)
        result->axes[k].extent = choose(combine(IR_OP_GREATER, reduction->dim, number(k + 1)),
                                        axes[k].extent, axes[k + 1].extent);
    return result;
}
