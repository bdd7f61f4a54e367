// Writes C's ways of clearing a long array as loops, which can be fused like any others.
#include "ir/passes/arrays/arrays.h"

#include "base/text.h"

#include <math.h>

IrStmtList *ir_append_element_loops(IrStmtList *out, Location at, const IrVariable *array,
                                    IrExprList *subscripts)
{
    for (int axis = 0; axis < array->rank; axis++) {
        IrVariable *index = ir_new_local("element", at, int_type());
        ir_append_declare(out, index);
        IrStmt *loop = ir_append(out, IR_DO, at);
        loop->variable = index;
        loop->first = ir_cast(int_type(), ir_axis_span(array, axis).first);
        loop->last = ir_cast(int_type(), ir_axis_span(array, axis).last);
        loop->step = number(1);
        VEC_PUSH(*subscripts, ir_use(index));
        out = &loop->body;
    }
    return out;
}

static bool is_zero(const IrExpr *value)
{
    VEC_EACH (part, value->operands)
        if (!is_zero(*part))
            return false;
    return value->kind == IR_AGGREGATE || value->kind == IR_CAST || is_literal(value, 0) ||
           (value->kind == IR_REAL_LITERAL && value->real == 0 && !signbit(value->real));
}

static IrExpr *without_casts(IrExpr *expr)
{
    return expr->kind == IR_CAST ? without_casts(ir_operand(expr, 0)) : expr;
}

// The vector that a call of `memset` clears in whole, or NULL.
static IrVariable *cleared_by(const IrStmt *statement)
{
    const IrExpr *call = statement->kind == IR_EVALUATE ? without_casts(statement->value) : NULL;
    if (!call || call->kind != IR_LIBRARY_CALL || !text_equal(call->text, "memset"))
        return NULL;
    const IrExpr *address = without_casts(ir_operand(call, 0));
    IrVariable *array = address->kind == IR_BASE ? ir_operand(address, 0)->variable : NULL;
    int64_t excess = 0;
    return ir_is_long_local(array) && array->rank == 1 && is_zero(ir_operand(call, 1)) &&
                   ir_differ_by(ir_operand(call, 2),
                                times(number(array->type->bytes), array->dimensions[0].extent),
                                &excess) &&
                   !excess
               ? array
               : NULL;
}

void ir_spell_out_clearing(const IrTrial *trial, IrStmtList *list)
{
    IrStmtList out = {0};
    VEC_EACH (each, *list) {
        IrVariable *array = (*each)->kind == IR_DECLARE ? (*each)->variable : cleared_by(*each);
        bool declares = (*each)->kind == IR_DECLARE;
        bool clears = ir_is_long_local(array) &&
                      ir_is_fixed(&trial->known, array->dimensions[0].extent) &&
                      array->type->kind <= IR_COMPLEX &&
                      (!declares || (array->initial && is_zero(array->initial)));
        ir_spell_out_clearing(trial, &(*each)->body);
        ir_spell_out_clearing(trial, &(*each)->otherwise);
        if (declares || !clears)
            VEC_PUSH(out, *each);
        if (!clears)
            continue;
        IrExprList subscripts = {0};
        IrStmtList *body = ir_append_element_loops(&ir_append(&out, IR_BLOCK, (*each)->at)->body,
                                                   (*each)->at, array, &subscripts);
        ir_append_evaluate(body, (*each)->at,
                           ir_assign(ir_element(ir_use(array), subscripts), zero_of(array->type)));
        array->initial = declares ? NULL : array->initial;
    }
    *list = out;
}
