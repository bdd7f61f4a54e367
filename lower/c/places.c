// Lowers expressions that designate objects. A subscripted local array stays an element of its
// view, which the passes may interleave or keep in registers unless its address escapes.
#include "base/text.h"
#include "lower/c/lowering.h"

static const IrExprKind AXES[] = {[C_THREAD_INDEX] = IR_THREAD_INDEX,
                                  [C_BLOCK_INDEX] = IR_BLOCK_INDEX,
                                  [C_BLOCK_SIZE] = IR_BLOCK_SIZE,
                                  [C_GRID_SIZE] = IR_GRID_SIZE};

// Somewhere in a flat array. With a view, `subscripts` are in C's order; otherwise `base` is a
// pointer or an array member, and `offset` counts innermost elements.
typedef struct {
    IrExpr *base, *offset;
    IrExprList subscripts;
} Position;

static Position locate_array(CBody *body, const CExpr *array);

static bool is_view(const IrExpr *expr)
{
    return expr->kind == IR_VARIABLE && expr->variable->rank > 0;
}

IrExpr *c_scaled(CBody *body, IrExpr *count, const CType *type)
{
    if (type->kind != C_TYPE_ARRAY)
        return count;
    return ir_binary(IR_OP_MULTIPLY, ir_cast(long_type(), count), c_leaf_count(body, type));
}

// The place that a subscript or dereference designates.
static Position locate_element(CBody *body, const CExpr *expr)
{
    const CExpr *pointer = c_ungrouped(c_operand(expr, 0));
    bool is_decay = pointer->kind == C_EXPR_CAST && !c_details(pointer)->type_name &&
                    c_operand(pointer, 0)->type->kind == C_TYPE_ARRAY;
    IrVariable *own = g_hash_table_lookup(body->variables, pointer->symbol);
    Position position = is_decay           ? locate_array(body, c_operand(pointer, 0))
                        : own && own->rank ? (Position){.base = ir_use(own)}
                                           : (Position){.base = c_lower_value(body, pointer)};
    if (position.base->kind == IR_VARIABLE && (pointer->kind == C_EXPR_NAME || pointer->field)) {
        IrVariable *view = g_hash_table_lookup(body->views, position.base->variable);
        position.base = view ? ir_use(view) : position.base;
    }
    IrExpr *index = expr->kind == C_EXPR_INDEX ? c_lower_value(body, c_operand(expr, 1)) : NULL;
    if (is_view(position.base) && index) {
        bool fits_int = index->type->bytes < 4 || index->type == int_type();
        VEC_PUSH(position.subscripts, ir_cast(fits_int ? int_type() : long_type(), index));
    } else if (is_view(position.base)) {
        VEC_PUSH(position.subscripts, ir_index(0));
    } else if (index) {
        index = c_scaled(body, index, expr->type);
        position.offset = position.offset ? ir_binary(IR_OP_ADD, position.offset,
                                                      ir_cast(position.offset->type, index))
                                          : index;
    }
    return position;
}

static IrExpr *element_at(Position position)
{
    if (!is_view(position.base)) {
        if (!position.offset && position.base->type->kind == IR_POINTER)
            return ir_dereference(position.base);
        return ir_subscript(position.base, position.offset ? position.offset : ir_index(0));
    }
    IrExprList reversed = {0};
    for (int i = position.base->variable->rank - 1; i >= 0; i--)
        VEC_PUSH(reversed,
                 i < position.subscripts.count ? position.subscripts.items[i] : ir_index(0));
    return ir_element(position.base, reversed);
}

static IrExpr *address_at(Position position)
{
    if (is_view(position.base)) {
        // A pointer may run over the whole array, and end one past it.
        IrVariable *array = position.base->variable;
        array->needs_adjacent = true;
        return position.subscripts.count > 0 ? ir_address(element_at(position)) : ir_base(array);
    }
    if (position.base->type->kind != IR_POINTER)
        return ir_address(element_at(position));
    return position.offset ? ir_binary(IR_OP_ADD, position.base, position.offset) : position.base;
}

static IrExpr *lower_axis(CBody *body, const CSymbol *axes, int axis)
{
    IrExpr *value = ir_expr(AXES[axes->value], ir_scalar_type(IR_INT, 4));
    value->integer = axis;
    body->uses_cuda = true;
    return ir_cast(ir_scalar_type(IR_UNSIGNED, 4), value);
}

// The IR marks whole objects as volatile, so a volatile member is reached through its address.
static IrExpr *lower_member(CBody *body, const CExpr *expr)
{
    const CExpr *object = c_operand(expr, 0);
    const CSymbol *symbol = c_named_symbol(object);
    if (symbol && symbol->kind == C_SYMBOL_AXES)
        return lower_axis(body, symbol, expr->field->position);
    IrExpr *captured = c_capture_member(body, expr);
    if (captured)
        return captured;
    if (expr->type->kind == C_TYPE_POINTER && expr->access == C_ACCESS_READ)
        VEC_PUSH(body->pointers_read, expr->field);
    IrExpr *member = ir_member(c_lower_value(body, object), c_field_name(expr->field),
                               c_ir_type(body, expr->type));
    if (!(expr->field->type->qualifiers & (C_SPEC_VOLATILE | C_SPEC_ATOMIC)) || !expr->is_lvalue ||
        expr->field->is_bit_field || expr->type->kind == C_TYPE_RECORD)
        return member;
    if (expr->type->kind == C_TYPE_ARRAY)
        return c_convert_value(body, address_at((Position){.base = member}),
                               c_pointer_to(expr->type));
    return ir_dereference(c_convert_value(body, ir_address(member), c_pointer_to(expr->type)));
}

static IrExpr *lower_whole(CBody *body, const CExpr *expr)
{
    switch (expr->kind) {
    case C_EXPR_MEMBER:
        return lower_member(body, expr);
    case C_EXPR_COMPOUND_LITERAL:
        return c_lower_compound_literal(body, expr);
    case C_EXPR_STRING:
        return c_convert_value(body, ir_string(c_details(expr)->bytes, expr->type->count - 1),
                               c_pointer_to(expr->type));
    case C_EXPR_UNARY:
        return ir_member(c_lower_value(body, c_operand(expr, 0)),
                         intern(expr->op == C_OP_REAL_PART ? "re" : "im"),
                         c_ir_type(body, expr->type));
    default:
        if (expr->symbol->kind != C_SYMBOL_AXES)
            return c_lower_name(body, expr);
        IrExpr *axes = ir_expr(IR_AGGREGATE, c_ir_type(body, expr->type));
        for (int axis = 0; axis < 3; axis++)
            VEC_PUSH(axes->operands, lower_axis(body, expr->symbol, axis));
        return axes;
    }
}

static bool is_element(const CExpr *expr)
{
    return expr->kind == C_EXPR_INDEX || expr->kind == C_EXPR_DEREFERENCE;
}

static Position locate_array(CBody *body, const CExpr *array)
{
    array = c_ungrouped(array);
    return is_element(array) ? locate_element(body, array)
                             : (Position){.base = lower_whole(body, array)};
}

IrExpr *c_lower_object(CBody *body, const CExpr *expr)
{
    expr = c_ungrouped(expr);
    c_ir_type(body, expr->type);
    if (body->atomic_object && c_same_expr(expr, body->atomic_object))
        return body->atomic_value;
    IrExpr *place = c_capture_place(body, expr);
    if (place)
        return place;
    return is_element(expr) ? element_at(locate_element(body, expr)) : lower_whole(body, expr);
}

IrExpr *c_lower_address(CBody *body, const CExpr *lvalue)
{
    lvalue = c_ungrouped(lvalue);
    if (lvalue->type->kind == C_TYPE_FUNCTION)
        return lvalue->kind == C_EXPR_NAME ? c_function_pointer(body, lvalue)
                                           : c_lower_value(body, c_operand(lvalue, 0));
    IrExpr *address = is_element(lvalue) || lvalue->type->kind == C_TYPE_ARRAY
                          ? address_at(locate_array(body, lvalue))
                          : ir_address(c_lower_object(body, lvalue));
    return c_convert_value(body, address, c_pointer_to(lvalue->type));
}
