// Turns initialisers into aggregates, or into assignments where C++ has no aggregate for them.
#include "lower/c/lowering.h"

bool c_has_constant_values(const CInitial *initial)
{
    VEC_EACH (part, initial->parts)
        if (!initial->value && *part && !c_has_constant_values(*part))
            return false;
    const CExpr *value = initial->value;
    if (!value || value->is_constant)
        return true;
    while (value->kind == C_EXPR_GROUP || value->kind == C_EXPR_ADDRESS ||
           (value->kind == C_EXPR_CAST && value->type->kind == C_TYPE_POINTER))
        value = c_operand(value, 0);
    return c_details(value)->bytes || (value->kind == C_EXPR_NAME && value->symbol &&
                                       value->symbol->kind == C_SYMBOL_FUNCTION);
}

// An aggregate can give only the first member of a union, and nothing of a flexible array.
bool c_needs_assignments(const CInitial *initial)
{
    const CRecord *record = initial->type->record;
    if (record && record->is_union && initial->parts.count > 1)
        return true;
    VEC_EACH (part, initial->parts)
        if (*part && (c_needs_assignments(*part) || !c_is_complete((*part)->type)))
            return true;
    return false;
}

static int64_t leaves_in(const CType *type)
{
    return type->kind == C_TYPE_ARRAY ? type->count * leaves_in(type->target) : 1;
}

static void add_elements(CBody *body, IrExpr *aggregate, const CInitial *initial, int64_t start)
{
    if (initial->type->kind != C_TYPE_ARRAY) {
        IrExpr *value = c_initial_value(body, initial);
        while (aggregate->operands.count < start)
            VEC_PUSH(aggregate->operands, zero_of(aggregate->type->element));
        VEC_PUSH(aggregate->operands, value);
        return;
    }
    for (int i = 0; i < initial->parts.count; i++)
        if (initial->parts.items[i])
            add_elements(body, aggregate, initial->parts.items[i],
                         start + i * leaves_in(initial->type->target));
}

IrExpr *c_initial_value(CBody *body, const CInitial *initial)
{
    if (initial->value)
        return c_lower_value(body, initial->value);
    const IrType *type = c_ir_type(body, initial->type);
    IrExpr *aggregate = zero_of(type);
    if (type->kind == IR_FIXED_ARRAY)
        add_elements(body, aggregate, initial, 0);
    for (int i = 0; i < initial->parts.count && type->kind == IR_STRUCT; i++) {
        if (!initial->parts.items[i])
            continue;
        const char *name = c_field_name(&initial->type->record->fields.items[i]);
        IrExpr *value = c_initial_value(body, initial->parts.items[i]);
        for (int k = aggregate->operands.count; type->fields.items[k].name != name; k++)
            VEC_PUSH(aggregate->operands, zero_of(type->fields.items[k].type));
        VEC_PUSH(aggregate->operands, value);
    }
    return aggregate;
}

// ---- Assignments ----

static IrExpr *element_at(IrExpr *array, IrExpr *position)
{
    if (array->kind != IR_VARIABLE)
        return ir_subscript(array, position);
    IrExprList subscripts = {0};
    for (int i = 0; i < array->variable->rank; i++) {
        IrExpr *extent = array->variable->dimensions[i].extent;
        bool is_last = i == array->variable->rank - 1;
        VEC_PUSH(subscripts, is_last ? position : ir_binary(IR_OP_REMAINDER, position, extent));
        position = ir_binary(IR_OP_DIVIDE, position, extent);
    }
    return ir_element(array, subscripts);
}

// `place` is the object, or the flattened array that holds it from element `start` on.
static void assign_parts(CBody *body, IrExpr *place, const CInitial *initial, int64_t start)
{
    const CType *type = initial->type;
    if (initial->value)
        c_evaluate(body, ir_assign(place, c_lower_value(body, initial->value)));
    for (int i = 0; i < initial->parts.count; i++) {
        const CInitial *part = initial->parts.items[i];
        if (part && type->record) {
            const char *name = c_field_name(&type->record->fields.items[i]);
            assign_parts(body, ir_member(place, name, c_ir_type(body, part->type)), part, 0);
        } else if (part) {
            int64_t position = start + i * leaves_in(type->target);
            bool is_row = part->type->kind == C_TYPE_ARRAY;
            assign_parts(body, is_row ? place : element_at(place, ir_index(position)), part,
                         is_row ? position : 0);
        }
    }
}

// An empty aggregate would leave the bytes of a union beyond its first member as they were.
static IrExpr *clearing(IrExpr *place)
{
    const IrType *type = place->type, *nothing = ir_scalar_type(IR_VOID, 0);
    if (type->kind != IR_STRUCT)
        return ir_assign(place, zero_of(type));
    IrExpr *address = ir_cast(ir_pointer_type(nothing), ir_address(place));
    return ir_library_call(
        "memset", nothing,
        IR_LIST(address, zero_of(long_type()), ir_integer(long_type(), type->bytes)));
}

static bool gives_every_part(const CInitial *initial)
{
    const CType *type = initial->type;
    if (initial->value)
        return true;
    if (!c_is_aggregate(type) || (type->record && type->record->is_union) ||
        initial->parts.count < (type->record ? type->record->fields.count : type->count))
        return false;
    VEC_EACH (part, initial->parts)
        if (!*part || !gives_every_part(*part))
            return false;
    return true;
}

void c_assign_initial(CBody *body, IrVariable *variable, const CInitial *initial)
{
    if (!gives_every_part(initial) && variable->rank > 0) {
        IrExpr *position = c_temporary(body, "position", ir_index_type(), NULL);
        IrStmt *loop = ir_append(body->out, IR_DO, body->at);
        loop->variable = position->variable;
        loop->first = ir_index(0);
        loop->last = ir_index(leaves_in(initial->type) - 1);
        loop->step = ir_index(1);
        ir_append_evaluate(&loop->body, body->at, clearing(element_at(ir_use(variable), position)));
    } else if (!gives_every_part(initial)) {
        c_evaluate(body, clearing(ir_use(variable)));
    }
    assign_parts(body, ir_use(variable), initial, 0);
}
