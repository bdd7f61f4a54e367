// pack and unpack in a host statement. One loop stores the mask, the runtime numbers the elements
// that it selects, and then each element can find its place by itself.
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/statements/statements.h"

// As in cufc/selection.h.
enum { FLAGS_IN_WORD = 32, FLAGS_IN_GROUP = 32 * 256 };

typedef struct {
    const Operand *shape;
    Operand *words, *starts;
    IrExpr *count;           // of the selected elements, where it is asked for
    Operand *vector, *field; // of unpack
} Selection;

static Selection *select_by(Routine *r, const Operand *shape, const Operand *mask, bool counts)
{
    const Type wide = type_make(TYPE_INTEGER, 8);
    IrExpr *size = ir_cast(long_type(), size_of(shape));
    Operand *flags =
        temporary_like(r, type_make(TYPE_INTEGER, 1), array_like(wide, shape, NULL, NULL));
    Selection *selection = NEW(Selection);
    selection->shape = shape;
    selection->words = temporary_vector(
        r, wide, plus(combine(IR_OP_DIVIDE, size, number(FLAGS_IN_WORD)), number(1)));
    selection->starts = temporary_vector(
        r, wide, plus(combine(IR_OP_DIVIDE, size, number(FLAGS_IN_GROUP)), number(1)));
    Sweep sweep = begin_elementwise_sweep(r, shape);
    IrExpr *is_selected = ir_cast(ir_bool_type(), element_at(r, mask, sweep.position));
    emit_assign(r, element_at(r, flags, sweep.position), is_selected);
    r->out = sweep.outer;
    selection->count = temporary(r, "count", ir_index_type(), number(0));
    emit_assign(r, selection->count,
                header_call("plan::select", long_type(),
                            IR_LIST(flags->base, selection->words->base, selection->starts->base,
                                    size, truth(counts))));
    return selection;
}

// From 1, or 0 for an element that is not selected.
static IrExpr *place_of(Routine *r, const Selection *selection, IrExpr *const *position)
{
    IrExpr *offset = temporary(r, "offset", ir_index_type(), offset_in(selection->shape, position));
    IrExpr *word = plus(combine(IR_OP_DIVIDE, offset, number(FLAGS_IN_WORD)), number(1));
    IrExpr *group = plus(combine(IR_OP_DIVIDE, offset, number(FLAGS_IN_GROUP)), number(1));
    return temporary(r, "place", ir_index_type(),
                     header_call("place_in_selection", long_type(),
                                 IR_LIST(element_at(r, selection->words, &word),
                                         element_at(r, selection->starts, &group), offset)));
}

Operand *lower_shared_pack(Routine *r, const Value *call, Operand *source, Operand *mask,
                           Operand *rest)
{
    const Selection *selection = select_by(r, source, mask, !rest);
    Operand *shape = array_operand(call->type, 1, NULL, NULL);
    shape->axes[0].extent = rest ? extent_of(rest, 0) : selection->count;
    Operand *result = result_like(r, call, shape);
    if (rest)
        assign_elements(r, result, rest);
    Sweep sweep = begin_elementwise_sweep(r, source);
    IrExpr *place = place_of(r, selection, sweep.position);
    enter_if(r, both(is_not_null(place), combine(IR_OP_LESS_EQUAL, place, result->axes[0].extent)));
    Operand *element = operand_at(r, source, sweep.position);
    assign_scalar(r, operand_at(r, result, &place), element);
    r->out = sweep.outer;
    return result;
}

static IrExpr *unpacked_element(Routine *r, const Operand *array, IrExpr *const *position)
{
    const Selection *selection = array->data;
    IrExpr *place = place_of(r, selection, position);
    Operand *result = temporary_like(r, array->type, scalar_operand(array->type, NULL));
    IrStmtList *outer = r->out, *otherwise = enter_then(r, is_not_null(place));
    assign_scalar(r, result, operand_at(r, selection->vector, &place));
    r->out = otherwise;
    assign_scalar(r, result, operand_at(r, selection->field, position));
    r->out = outer;
    return result->scalar;
}

Operand *lower_shared_unpack(Routine *r, Operand *vector, Operand *mask, Operand *field)
{
    Selection *selection = select_by(r, mask, mask, false);
    selection->vector = vector;
    selection->field = field;
    return array_like(vector->type, mask, unpacked_element, selection);
}
