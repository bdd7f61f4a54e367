// Dispatches on the kind of an expression, and lowers the intrinsic operators.
#include "lower/fortran/expressions/expressions.h"

#include "lower/fortran/procedures.h"
#include "lower/fortran/regions/regions.h"

#include <math.h>

// Up to this power, multiplying is as accurate as pow.
enum { LARGEST_MULTIPLIED_POWER = 4 };

static const IrOperator ir_operators[OP_DEFINED] = {
    [OP_MULTIPLY] = IR_OP_MULTIPLY, [OP_DIVIDE] = IR_OP_DIVIDE,
    [OP_ADD] = IR_OP_ADD,           [OP_SUBTRACT] = IR_OP_SUBTRACT,
    [OP_NEGATE] = IR_OP_NEGATE,     [OP_EQ] = IR_OP_EQUAL,
    [OP_NE] = IR_OP_NOT_EQUAL,      [OP_LT] = IR_OP_LESS,
    [OP_LE] = IR_OP_LESS_EQUAL,     [OP_GT] = IR_OP_GREATER,
    [OP_GE] = IR_OP_GREATER_EQUAL,  [OP_NOT] = IR_OP_NOT,
    [OP_AND] = IR_OP_AND,           [OP_OR] = IR_OP_OR,
    [OP_EQV] = IR_OP_EQV,           [OP_NEQV] = IR_OP_NEQV,
};

IrExpr *header_call(const char *name, const IrType *result, IrExprList arguments)
{
    return ir_library_call(text_format("cufc::%s", name), result, arguments);
}

static IrExpr *whole_power(IrExpr *base, IrExpr *exponent)
{
    const IrType *type = base->type;
    if (is_literal(exponent, 1))
        return base;
    if (is_literal(exponent, 2) && base->kind == IR_VARIABLE)
        return ir_unary(IR_OP_GROUP, ir_binary(IR_OP_MULTIPLY, base, base));
    if (is_literal(exponent, 2))
        return header_call("square", type, IR_LIST(base));
    if (ir_is_integer(type))
        return header_call("integer_power", type, IR_LIST(base, ir_cast(type, exponent)));
    return header_call("power", type, IR_LIST(base, exponent));
}

static IrExpr *power(Routine *r, Operand *left, Operand *right)
{
    Type type = type_common(left->type, right->type);
    IrExpr *base = convert(r, left->scalar, left->type, type), *exponent = right->scalar;
    if (right->type.class == TYPE_INTEGER)
        return whole_power(base, exponent);
    double halves = 2 * exponent->real;
    if (exponent->kind == IR_REAL_LITERAL && halves == floor(halves) &&
        fabs(exponent->real) <= LARGEST_MULTIPLIED_POWER)
        return (int)halves % 2 == 0 ? whole_power(base, number((int)halves / 2))
               : halves == 1
                   ? header_call("sqrt", base->type, IR_LIST(base))
                   : header_call("half_power", base->type, IR_LIST(base, number((int)halves)));
    exponent = convert(r, exponent, right->type, type);
    const IrExpr *literal = base->kind == IR_CAST ? ir_operand(base, 0) : base;
    if (type.class == TYPE_REAL &&
        (literal->kind == IR_REAL_LITERAL ? literal->real == 10 : is_literal(literal, 10)))
        return header_call("power_of_ten", base->type, IR_LIST(exponent));
    return header_call("pow", base->type, IR_LIST(base, exponent));
}

// A real stays real beside a complex number, which saves the products with its zero part.
static IrExpr *numeric_operand(Routine *r, Operand *operand, Type type, bool may_stay_real)
{
    if (may_stay_real && type.class == TYPE_COMPLEX && operand->type.class != TYPE_COMPLEX)
        type.class = TYPE_REAL;
    return convert(r, operand->scalar, operand->type, type);
}

IrExpr *lower_operation(Routine *r, Operator op, Operand *left, Operand *right)
{
    if (op == OP_POWER)
        return power(r, left, right);
    if (left->type.class == TYPE_CHARACTER) {
        IrExpr *order[2];
        order_strings(r, left, right, order);
        return ir_binary(ir_operators[op], order[0], order[1]);
    }
    if (left->type.class == TYPE_LOGICAL && right->type.class == TYPE_LOGICAL) {
        op = op == OP_EQ ? OP_EQV : op == OP_NE ? OP_NEQV : op;
        return ir_binary(ir_operators[op], left->scalar, right->scalar);
    }
    Type type = type_common(left->type, right->type);
    bool is_arithmetic = op == OP_ADD || op == OP_SUBTRACT || op == OP_MULTIPLY || op == OP_DIVIDE;
    IrExpr *a = numeric_operand(r, left, type, is_arithmetic && op != OP_DIVIDE);
    IrExpr *result = ir_binary(ir_operators[op], a, numeric_operand(r, right, type, is_arithmetic));
    if (is_arithmetic && type.class == TYPE_COMPLEX)
        result->type = lower_type(r, type, r->at);
    return result;
}

static IrExpr *operator_rule(Routine *r, const Value *operation, OperandList arguments)
{
    IrExpr *first = arguments.items[0]->scalar;
    if (operation->kind == VALUE_BINARY)
        return lower_operation(r, operation->op, arguments.items[0], arguments.items[1]);
    if (operation->kind == VALUE_UNARY && operation->op != OP_PLUS)
        return ir_unary(ir_operators[operation->op], first);
    bool is_rounded = first->type->kind == IR_REAL || first->type->kind == IR_COMPLEX;
    return is_rounded && first->kind == IR_BINARY ? ir_unary(IR_OP_GROUP, first) : first;
}

// Fortran promises no short circuit, but programs guard subscripts with one all the same.
static IrExpr *short_circuit(Routine *r, const Value *operation)
{
    IrExpr *left = lower_scalar(r, operation->operands.items[0]);
    IrStmtList prelude = {0}, *outer = enter(r, &prelude);
    IrExpr *right = lower_scalar(r, operation->operands.items[1]);
    r->out = outer;
    if (prelude.count == 0)
        return ir_binary(ir_operators[operation->op], left, unconditional(r, right));

    IrExpr *result = temporary(r, "holds", ir_bool_type(), left);
    enter_if(r, operation->op == OP_AND ? result : negation(result));
    emit_all(r, prelude);
    emit_assign(r, result, right);
    r->out = outer;
    return result;
}

static Operand *lower_operator(Routine *r, const Value *operation)
{
    bool is_binary = operation->kind == VALUE_BINARY;
    if (is_binary && operation->op == OP_CONCATENATE)
        return lower_concatenation(r, operation);
    if (is_binary && operation->rank == 0 && (operation->op == OP_AND || operation->op == OP_OR))
        return scalar_operand(operation->type, short_circuit(r, operation));
    if (operation->type.class == TYPE_CHARACTER && operation->rank == 0)
        return lower_value(r, operation->operands.items[0]);
    return map_elements(r, operation, lower_values(r, operation->operands), operator_rule);
}

static Operand *lower_intrinsic(Routine *r, const Value *call)
{
    static Operand *(*const families[])(Routine *, const Value *) = {
        lower_character_intrinsic, lower_elemental_intrinsic, lower_inquiry, lower_reduction,
        lower_transformation};
    for (size_t k = 0; k < G_N_ELEMENTS(families); k++) {
        Operand *result = families[k](r, call);
        if (result)
            return result;
    }
    refuse(r, call->at, "the intrinsic '%s' is not supported in device code",
           intrinsic_row(call->intrinsic)->name);
}

Operand *lower_value(Routine *r, const Value *value)
{
    // A constant array that has a name keeps its bounds, and its one table.
    if (value->constant && !(value->rank > 0 && value_is_designator(value)))
        return constant_operand(r, value->constant, "list");
    if (is_given(r, value))
        return captured_operand(r, value);
    if (value_is_designator(value))
        return lower_designator(r, value);
    switch (value->kind) {
    case VALUE_PARENTHESES:
    case VALUE_UNARY:
        return lower_operator(r, value);
    case VALUE_BINARY:
    case VALUE_CALL:
    case VALUE_INTRINSIC: {
        Operand *answered = captured_operand(r, value);
        if (answered)
            return answered;
        if (value->kind == VALUE_BINARY)
            return lower_operator(r, value);
        return value->kind == VALUE_CALL ? lower_call(r, value) : lower_intrinsic(r, value);
    }
    case VALUE_ARRAY:
        return lower_array_constructor(r, value);
    case VALUE_STRUCTURE:
        return lower_structure_constructor(r, value);
    case VALUE_PROCEDURE:
        refuse(r, value->at, "procedure pointers are not supported in device code");
    default:
        refuse(r, value->at, "this expression is not supported in device code");
    }
}

Operand *lower_optional(Routine *r, const Value *value)
{
    return value ? lower_value(r, value) : NULL;
}

OperandList lower_values(Routine *r, ValueList values)
{
    OperandList operands = {.capacity = values.count};
    operands.items = (Operand **)arena_alloc_passing(sizeof(Operand *) * (size_t)values.count);
    VEC_EACH (value, values)
        VEC_PUSH(operands, lower_optional(r, *value));
    return operands;
}

IrExpr *lower_scalar(Routine *r, const Value *value)
{
    return lower_value(r, value)->scalar;
}

IrExpr *lower_as(Routine *r, const Value *value, Type type)
{
    return convert(r, lower_scalar(r, value), value->type, type);
}

IrExpr *lower_index(Routine *r, const Value *value, int64_t absent)
{
    if (!value)
        return number(absent);
    bool is_integer = value->type.class == TYPE_INTEGER;
    return once(r, lower_as(r, value, is_integer ? value->type : type_make(TYPE_INTEGER, 4)));
}

Operand *lower_frozen(Routine *r, const Value *value)
{
    bool was_freezing = r->is_freezing;
    r->is_freezing = true;
    Operand *operand = lower_value(r, value);
    r->is_freezing = was_freezing;
    return operand;
}
