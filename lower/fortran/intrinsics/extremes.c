// maxval, maxloc, findloc and their kin where threads may share the elements. Each is put as a
// plain reduction of integers, which keeps Fortran's rules for NaNs, ties and empty arrays.
#include "ir/region.h"
#include "lower/fortran/intrinsics/reductions.h"

static bool seeks_greatest(const Reduction *reduction)
{
    return reduction->call->intrinsic == INTRINSIC_MAXVAL ||
           reduction->call->intrinsic == INTRINSIC_MAXLOC;
}

// See cufc/loops/arrays.cuh.
static IrExpr *merit_at(Routine *r, const Reduction *reduction, IrExpr *const *position)
{
    return header_call(
        "merit_of", long_type(),
        IR_LIST(element_at(r, reduction->array, position), truth(seeks_greatest(reduction))));
}

static IrExpr *greatest_merit(Routine *r, const Reduction *reduction, IrExpr *const *outer)
{
    IrExpr *best = temporary(r, "best", long_type(), ir_integer(long_type(), INT64_MIN)),
           *along = NULL;
    Sweep sweep = begin_reduced(r, reduction, outer, &along);
    emit_assign(r, best, ir_binary(IR_OP_MAX, best, merit_at(r, reduction, sweep.position)));
    r->out = sweep.outer;
    return best;
}

IrExpr *shared_extreme(Routine *r, const Reduction *reduction, IrExpr *const *outer)
{
    const IrType *type = lower_type(r, reduction->call->type, r->at);
    return header_call("with_merit", type,
                       IR_LIST(greatest_merit(r, reduction, outer),
                               truth(seeks_greatest(reduction)), huge_of(type)));
}

// Turns a position, from 1, into a number that is greatest for the one that wins a tie, and back.
static IrExpr *precedence(const Reduction *reduction, IrExpr *count, IrExpr *position)
{
    return ir_cast(long_type(),
                   choose(reduction->back, position, minus(plus(count, number(1)), position)));
}

// From 1, among the elements that are searched together.
static IrExpr *place_in_search(const Reduction *reduction, const Sweep *sweep, IrExpr *along)
{
    return reduction->dim ? along : plus(offset_in(reduction->array, sweep->position), number(1));
}

// The merit and the precedence of the best element are reduced together, in one pass.
static IrExpr *best_precedence(Routine *r, const Reduction *reduction, IrExpr *const *outer,
                               IrExpr *count)
{
    IrType *type = ir_struct_type("candidate");
    VEC_PUSH(type->fields, (IrField){.name = "merit", .type = long_type()});
    VEC_PUSH(type->fields, (IrField){.name = "precedence", .type = long_type()});
    ir_finish_struct(type);
    IrExpr *best = temporary(r, "best", type, zero_of(type)), *offer = zero_of(type), *along = NULL;
    IrClaims *claims = NEW(IrClaims);
    VEC_PUSH(claims->reductions, (IrReductionUse){best->variable, REDUCE_BEST});
    Sweep sweep = begin_reduced(r, reduction, outer, &along);
    claim_sweep(&sweep, reduction->dim ? 1 : reduction->array->rank, claims);
    IrExpr *position = place_in_search(reduction, &sweep, along);
    offer->operands =
        IR_LIST(merit_at(r, reduction, sweep.position), precedence(reduction, count, position));
    emit_assign(r, best, header_call("combined<cufc::reduce_best>", type, IR_LIST(best, offer)));
    r->out = sweep.outer;
    return ir_member(best, "precedence", long_type());
}

// Of the elements that findloc seeks.
static IrExpr *matching_precedence(Routine *r, const Reduction *reduction, IrExpr *const *outer,
                                   IrExpr *count)
{
    IrExpr *along = NULL;
    IrExpr *found = temporary(r, "found", long_type(), number(0));
    Sweep sweep = begin_reduced(r, reduction, outer, &along);
    enter_if(r, lower_operation(r, OP_EQ, operand_at(r, reduction->array, sweep.position),
                                reduction->other));
    IrExpr *position = place_in_search(reduction, &sweep, along);
    emit_assign(r, found, ir_binary(IR_OP_MAX, found, precedence(reduction, count, position)));
    r->out = sweep.outer;
    return found;
}

IrExprList shared_search(Routine *r, const Reduction *reduction, IrExpr *const *outer)
{
    const Operand *array = reduction->array;
    IrExpr *count =
        ir_cast(long_type(), reduction->dim ? extent_along(array, reduction->dim) : size_of(array));
    IrExpr *found = reduction->other ? matching_precedence(r, reduction, outer, count)
                                     : best_precedence(r, reduction, outer, count);
    IrExpr *offset = minus(precedence(reduction, count, found), number(1));
    IrExprList subscripts = {0};
    const int rank = reduction->dim ? 1 : array->rank;
    for (int k = 0; k < rank; k++) {
        IrExpr *extent = array->axes[k].extent;
        IrExpr *subscript =
            plus(k + 1 < rank ? combine(IR_OP_REMAINDER, offset, extent) : offset, number(1));
        VEC_PUSH(subscripts,
                 ir_cast(lower_type(r, reduction->call->type, r->at),
                         choose(is_not_null(found), subscript, zero_of(subscript->type))));
        offset = combine(IR_OP_DIVIDE, offset, extent);
    }
    return subscripts;
}
