// Constants as operands, array constructors and structure constructors.
#include "lower/fortran/data/variables.h"
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/statements/statements.h"
#include "lower/fortran/usage.h"

// The loop of an implied do.
typedef struct {
    const Value *implied_do;
    IrExpr *first, *last, *step;
} Progression;

typedef struct {
    Operand *array;
    IrExpr *count; // of the elements so far: a literal, or a variable if there are loops
} Filling;

Operand *constant_operand(Routine *r, const Constant *constant, const char *name)
{
    if (constant->rank == 0 && constant->type.class == TYPE_CHARACTER)
        return string_literal(r, constant);
    if (constant->rank == 0)
        return scalar_operand(constant->type, lower_constant(r, constant, 0));
    IrVariable *table = constant_table(r, constant, name);
    if (constant->rank == 1 && constant->count > 0)
        return view_operand(constant->type, table);
    IrDimension bounds[MAX_RANK];
    for (int k = 0; k < constant->rank; k++)
        bounds[k] = (IrDimension){number(1), number(constant->extents[k]), NULL};
    return packed_operand(constant->type, ir_base(table), constant->rank, bounds);
}

static Progression progression_of(Routine *r, const Value *implied_do)
{
    const Subscript *range = &implied_do->subscripts.items[0];
    Progression loop = {.implied_do = implied_do};
    loop.first = lower_index(r, range->lower, 1);
    loop.last = lower_index(r, range->upper, 1);
    loop.step = lower_index(r, range->stride, 1);
    return loop;
}

// In an output list the variable is an ordinary one; in a constructor it is the loop's own.
static IrStmtList *enter_implied_do(Routine *r, const Value *implied_do)
{
    Progression loop = progression_of(r, implied_do);
    Symbol *symbol = implied_do->symbol;
    Operand *index = symbol->is_index ? declare_scalar(r, symbol) : variable_operand(r, symbol);
    return enter_counted_loop(r, index, loop.first, loop.last, loop.step);
}

static void each_element(Routine *r, const Operand *operand, ItemVisitor *visit, void *context)
{
    Sweep sweep = begin_sweep(r, operand);
    visit(r, operand_at(r, operand, sweep.position), context);
    r->out = sweep.outer;
}

void each_item(Routine *r, ValueList items, ItemVisitor *visit, void *context)
{
    VEC_EACH (item, items) {
        IrStmtList *outer = r->out;
        if ((*item)->kind == VALUE_IMPLIED_DO) {
            enter_implied_do(r, *item);
            each_item(r, (*item)->operands, visit, context);
        } else {
            each_element(r, lower_value(r, *item), visit, context);
        }
        r->out = outer;
    }
}

static IrExpr *count_items(Routine *r, ValueList items);

static bool count_depends_on(ValueList items, const Symbol *index)
{
    VEC_EACH (item, items) {
        const Value *value = *item;
        if (value->kind != VALUE_IMPLIED_DO) {
            if (value_size(value) == NOT_CONSTANT && value_mentions(value, index))
                return true;
            continue;
        }
        const Subscript *range = &value->subscripts.items[0];
        if (value_mentions(range->lower, index) || value_mentions(range->upper, index) ||
            value_mentions(range->stride, index) || count_depends_on(value->operands, index))
            return true;
    }
    return false;
}

static IrExpr *count_implied_do(Routine *r, const Value *implied_do)
{
    if (!count_depends_on(implied_do->operands, implied_do->symbol)) {
        Progression loop = progression_of(r, implied_do);
        return times(at_least_zero(trip_count(loop.first, loop.last, loop.step)),
                     count_items(r, implied_do->operands));
    }
    IrExpr *count = temporary(r, "count", ir_index_type(), number(0));
    IrStmtList *outer = enter_implied_do(r, implied_do);
    emit_assign(r, count, plus(count, count_items(r, implied_do->operands)));
    r->out = outer;
    return count;
}

static IrExpr *count_items(Routine *r, ValueList items)
{
    IrExpr *count = number(0);
    VEC_EACH (item, items) {
        if ((*item)->kind == VALUE_IMPLIED_DO)
            count = plus(count, count_implied_do(r, *item));
        else if (value_size(*item) != NOT_CONSTANT)
            count = plus(count, number(value_size(*item)));
        else if (value_has_side_effect(*item))
            refuse(r, (*item)->at,
                   "an impure function whose result has no constant size is not supported in an "
                   "implied do in device code; assign it to an array first");
        else
            count = plus(count, size_of(lower_value(r, *item)));
    }
    return count;
}

static void append_item(Routine *r, Operand *item, void *context)
{
    Filling *filling = context;
    IrExpr *next = plus(filling->count, number(1));
    if (ir_constant(next, NULL))
        filling->count = next;
    else
        emit_assign(r, filling->count, next);
    assign_scalar(r, operand_at(r, filling->array, &filling->count), item);
}

static IrExpr *progression_element(Routine *r, const Operand *array, IrExpr *const *position)
{
    const Progression *loop = array->data;
    Symbol *symbol = loop->implied_do->symbol;
    IrExpr *index = plus(times(minus(*position, number(1)), loop->step), loop->first);
    bind_symbol(r, symbol,
                scalar_operand(symbol->type, ir_cast(lower_type(r, symbol->type, r->at), index)));
    return lower_as(r, loop->implied_do->operands.items[0], array->type);
}

bool constructor_is_lazy(const Value *constructor)
{
    const Value *item = constructor->operands.count == 1 ? constructor->operands.items[0] : NULL;
    return item && item->kind == VALUE_IMPLIED_DO && item->operands.count == 1 &&
           item->operands.items[0]->kind != VALUE_IMPLIED_DO &&
           item->operands.items[0]->rank == 0 && constructor->type.class != TYPE_CHARACTER &&
           !value_has_side_effect(item);
}

static IrExpr *joined_element(Routine *r, const Operand *array, IrExpr *const *position)
{
    const OperandList *pieces = array->data;
    Operand *result = temporary_like(r, array->type, scalar_operand(array->type, NULL));
    IrStmtList *outer = r->out;
    IrExpr *offset = minus(*position, number(1));
    VEC_EACH (piece, *pieces) {
        const bool is_last = piece == &VEC_LAST(*pieces);
        IrStmtList *otherwise =
            is_last ? NULL : enter_then(r, combine(IR_OP_LESS, offset, size_of(*piece)));
        assign_scalar(r, result, element_in_order(r, *piece, offset));
        offset = minus(offset, size_of(*piece));
        r->out = is_last ? outer : otherwise;
    }
    return result->scalar;
}

// Where threads share the elements, each looks for the item that it lies in. NULL if they cannot.
static Operand *joined_items(Routine *r, const Value *constructor)
{
    enum { MOST_PIECES = 32 };
    const ValueList items = constructor->operands;
    VEC_EACH (item, items)
        if ((*item)->kind == VALUE_IMPLIED_DO)
            return NULL;
    if (!may_share_sweeps(r, true) || !items.count || items.count > MOST_PIECES)
        return NULL;
    OperandList *pieces = NEW(OperandList);
    Operand *array = array_operand(constructor->type, 1, joined_element, pieces);
    array->axes[0].extent = number(0);
    VEC_EACH (item, items) {
        Operand *piece = held(r, lower_value(r, *item));
        VEC_PUSH(*pieces, piece);
        array->axes[0].extent = plus(array->axes[0].extent, size_of(piece));
    }
    return effects_change(r->effects, constructor) ? copied(r, array) : array;
}

Operand *lower_array_constructor(Routine *r, const Value *constructor)
{
    Operand *joined = joined_items(r, constructor);
    if (joined)
        return joined;
    if (constructor_is_lazy(constructor)) {
        Progression *loop = NEW(Progression);
        *loop = progression_of(r, constructor->operands.items[0]);
        Operand *array = array_operand(constructor->type, 1, progression_element, loop);
        array->axes[0].extent = hold(r, trip_count(loop->first, loop->last, loop->step));
        return array;
    }
    ValueList items = constructor->operands;
    Operand **arrays = NEW_ARRAY(Operand *, items.count); // evaluated first, to learn their sizes
    IrExpr *size = number(0);
    for (int k = 0; k < items.count; k++) {
        if (items.items[k]->kind != VALUE_IMPLIED_DO && items.items[k]->rank > 0)
            arrays[k] = lower_value(r, items.items[k]);
        size = plus(size, arrays[k] ? size_of(arrays[k])
                                    : count_items(r, (ValueList){&items.items[k], 1, 1}));
    }
    Filling filling = {temporary_vector(r, constructor->type, size), number(0)};
    for (int k = 0; k < items.count; k++) {
        bool has_loop = arrays[k] || items.items[k]->kind == VALUE_IMPLIED_DO;
        if (has_loop && ir_constant(filling.count, NULL))
            filling.count = temporary(r, "count", ir_index_type(), filling.count);
        if (arrays[k])
            each_element(r, arrays[k], append_item, &filling);
        else
            each_item(r, (ValueList){&items.items[k], 1, 1}, append_item, &filling);
    }
    return filling.array;
}

static IrExpr *listed_element(Routine *r, const Operand *array, IrExpr *const *position)
{
    (void)r;
    const IrExprList *elements = array->data;
    IrExpr *element = VEC_LAST(*elements);
    for (int k = elements->count - 1; k > 0; k--)
        element =
            choose(combine(IR_OP_EQUAL, *position, number(k)), elements->items[k - 1], element);
    return element;
}

Operand *vector_of(Routine *r, Type type, IrExprList elements)
{
    if (may_share_sweeps(r, true)) { // the host has them, and would need a launch to store them
        IrExprList *kept = NEW(IrExprList);
        VEC_EACH (element, elements)
            VEC_PUSH(*kept, hold(r, ir_cast(lower_type(r, type, r->at), *element)));
        Operand *list = array_operand(type, 1, listed_element, kept);
        list->axes[0].extent = number(elements.count);
        return list;
    }
    Operand *vector = temporary_vector(r, type, number(elements.count));
    for (int k = 0; k < elements.count; k++)
        emit_assign(r, element_at(r, vector, (IrExpr *[]){number(k + 1)}), elements.items[k]);
    return vector;
}

static void set_component(Routine *r, IrExpr *object, const Symbol *component, const Value *value)
{
    if (!value || (value->kind == VALUE_INTRINSIC && value->intrinsic == INTRINSIC_NULL))
        return;
    if (symbol_has(component, ATTR_ALLOCATABLE))
        refuse(r, value->at, "allocating component '%s' is not supported in device code",
               component->name);
    Operand *target = component_operand(r, object, component);
    if (target->holder)
        point_to(r, target, value);
    else
        assign_elements(r, target, held(r, lower_value(r, value)));
}

Operand *lower_structure_constructor(Routine *r, const Value *constructor)
{
    SymbolList components = constructor->type.derived->components;
    IrExpr *object = zero_of(lower_type(r, constructor->type, constructor->at));
    bool is_braced = true; // each component is a plain scalar
    for (int k = 0; k < components.count; k++) {
        const Symbol *part = components.items[k];
        is_braced &= part->rank == 0 && part->kind == SYMBOL_COMPONENT &&
                     !symbol_is_indirect(part) && part->type.class != TYPE_CHARACTER &&
                     constructor->operands.items[k];
    }
    if (!is_braced)
        object = temporary(r, "structure", object->type, object);
    for (int k = 0; k < components.count; k++) {
        const Value *value = constructor->operands.items[k];
        if (!is_braced)
            set_component(r, object, components.items[k], value);
        else if (field_type(r, components.items[k]))
            VEC_PUSH(object->operands, lower_as(r, value, components.items[k]->type));
    }
    return scalar_operand(constructor->type, object);
}
