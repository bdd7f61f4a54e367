// Strings and their intrinsics.
#include "lower/fortran/expressions/expressions.h"

Operand *string_at(Routine *r, IrExpr *address, IrExpr *length)
{
    int64_t known = NOT_CONSTANT;
    ir_constant(length, &known);
    Type type = type_character(known == 0 ? NOT_CONSTANT : known);
    const IrType *pointer = ir_pointer_type(lower_type(r, type, r->at));
    Operand *string = place_operand(type, ir_dereference(ir_cast(pointer, address)));
    string->length = length;
    return string;
}

Operand *string_literal(Routine *r, const Constant *constant)
{
    lower_type(r, constant->type, r->at);
    int64_t length = constant->type.length;
    if (length == 1)
        return scalar_operand(constant->type, lower_constant(r, constant, 0));
    return string_at(r, ir_string(constant->elements[0].text, length), number(length));
}

IrExpr *string_address(Routine *r, Operand *string)
{
    IrExpr *address = address_of(r, string->scalar);
    if (address->kind == IR_CAST && address->operands.items[0]->type->kind == IR_POINTER)
        address = address->operands.items[0];
    return ir_cast(ir_pointer_type(byte_type()), address);
}

Operand *substring_of(Routine *r, Operand *string, IrExpr *first, IrExpr *length)
{
    IrExpr *address = string_address(r, string);
    IrExpr *offset = minus(first, number(1));
    return string_at(r, is_literal(offset, 0) ? address : ir_address(ir_subscript(address, offset)),
                     length);
}

// The address and the length of each string.
static IrExprList string_parts(Routine *r, Operand *first, Operand *second)
{
    IrExprList parts = IR_LIST(string_address(r, first), ir_cast(int_type(), first->length));
    if (second) {
        VEC_PUSH(parts, string_address(r, second));
        VEC_PUSH(parts, ir_cast(int_type(), second->length));
    }
    return parts;
}

static bool is_one_character(const Operand *string)
{
    return is_literal(string->length, 1);
}

void assign_string(Routine *r, Operand *target, Operand *value)
{
    if (is_one_character(target) && is_one_character(value))
        emit_assign(r, target->scalar, value->scalar);
    else
        emit_evaluate(r, header_call("copy_string", ir_scalar_type(IR_VOID, 0),
                                     string_parts(r, target, value)));
}

static IrExpr *character_code(Routine *r, Operand *string)
{
    IrExpr *first =
        is_one_character(string) ? string->scalar : ir_dereference(string_address(r, string));
    return ir_cast(int_type(), ir_cast(ir_scalar_type(IR_UNSIGNED, 1), first));
}

void order_strings(Routine *r, Operand *left, Operand *right, IrExpr *order[2])
{
    bool are_single = is_one_character(left) && is_one_character(right);
    order[0] = are_single
                   ? character_code(r, left)
                   : header_call("compare_strings", int_type(), string_parts(r, left, right));
    order[1] = are_single ? character_code(r, right) : number(0);
}

static Operand *new_string(Routine *r, IrExpr *length)
{
    int64_t known = 0;
    if (ir_constant(length, &known))
        return temporary_like(r, type_character(known), scalar_operand(type_character(0), NULL));
    Operand *room = temporary_vector(r, type_make(TYPE_INTEGER, 1), length);
    return string_at(r, raw_address(r, room), length);
}

// Copies `piece` into `string` after `offset` characters.
static void place(Routine *r, Operand *string, IrExpr *offset, Operand *piece)
{
    assign_string(r, substring_of(r, string, plus(offset, number(1)), piece->length), piece);
}

static Operand *concatenated(Routine *r, OperandList pieces)
{
    Operand *left = pieces.items[0], *right = pieces.items[1];
    Operand *string = new_string(r, plus(left->length, right->length));
    place(r, string, number(0), left);
    place(r, string, left->length, right);
    return string;
}

static IrExpr *concatenation_rule(Routine *r, const Value *operation, OperandList pieces)
{
    (void)operation;
    return concatenated(r, pieces)->scalar;
}

Operand *lower_concatenation(Routine *r, const Value *operation)
{
    OperandList pieces = lower_values(r, operation->operands);
    return operation->rank == 0 ? concatenated(r, pieces)
                                : map_elements(r, operation, pieces, concatenation_rule);
}

// The minimum changes nothing, but shows the launcher how long the result can be.
static IrExpr *measured(Routine *r, const char *function, Operand *string)
{
    IrExpr *count = hold(r, header_call(function, int_type(), string_parts(r, string, NULL)));
    return at_least_zero(combine(IR_OP_MIN, count, string->length));
}

static Operand *adjusted(Routine *r, const Value *call, Operand *string)
{
    string = in_memory(r, string);
    Operand *result = new_string(r, string->length);
    if (call->intrinsic == INTRINSIC_ADJUSTL) {
        IrExpr *blanks = measured(r, "leading_blanks", string);
        assign_string(
            r, result,
            substring_of(r, string, plus(blanks, number(1)), minus(string->length, blanks)));
        return result;
    }
    Operand *text = substring_of(r, string, number(1), measured(r, "len_trim", string));
    assign_string(r, result, substring_of(r, string, number(1), number(0)));
    place(r, result, minus(string->length, text->length), text);
    return result;
}

static Operand *repeated(Routine *r, const Value *call)
{
    Operand *piece = in_memory(r, lower_value(r, call->operands.items[0]));
    IrExpr *copies = at_least_zero(hold(r, lower_index(r, call->operands.items[1], 1)));
    Operand *string = new_string(r, times(piece->length, copies));
    IrStmtList *outer = r->out;
    IrExpr *copy = enter_count(r, copies, false);
    place(r, string, times(minus(copy, number(1)), piece->length), piece);
    r->out = outer;
    return string;
}

static IrExpr *character_rule(Routine *r, const Value *call, OperandList arguments)
{
    const IrType *type = lower_type(r, call->type, call->at);
    Operand *first = arguments.items[0];
    switch (call->intrinsic) {
    case INTRINSIC_ACHAR:
        return ir_cast(type, first->scalar);
    case INTRINSIC_IACHAR:
        return ir_cast(type, character_code(r, first));
    case INTRINSIC_LEN_TRIM:
        return ir_cast(type, header_call("len_trim", int_type(), string_parts(r, first, NULL)));
    case INTRINSIC_ADJUSTL:
    case INTRINSIC_ADJUSTR:
        return adjusted(r, call, first)->scalar;
    case INTRINSIC_LGE:
        return lower_operation(r, OP_GE, first, arguments.items[1]);
    case INTRINSIC_LGT:
        return lower_operation(r, OP_GT, first, arguments.items[1]);
    case INTRINSIC_LLE:
        return lower_operation(r, OP_LE, first, arguments.items[1]);
    case INTRINSIC_LLT:
        return lower_operation(r, OP_LT, first, arguments.items[1]);
    default: // index, scan and verify
        break;
    }
    IrExprList parts = string_parts(r, arguments.items[0], arguments.items[1]);
    const Operand *back = arguments.items[2];
    VEC_PUSH(parts, back ? zero_if_absent(back, back->scalar) : truth(false));
    const char *name =
        call->intrinsic == INTRINSIC_INDEX ? "index_of" : intrinsic_row(call->intrinsic)->name;
    return ir_cast(type, header_call(name, int_type(), parts));
}

Operand *trimmed_copy(Routine *r, const Value *trim, Operand *view)
{
    int64_t untrimmed = trim->operands.items[0]->type.length;
    Operand *room = new_string(r, untrimmed == NOT_CONSTANT ? view->length : number(untrimmed));
    Operand *copy = substring_of(r, room, number(1), view->length);
    assign_string(r, copy, view);
    return copy;
}

Operand *lower_character_intrinsic(Routine *r, const Value *call)
{
    switch (call->intrinsic) {
    case INTRINSIC_REPEAT:
        return repeated(r, call);
    case INTRINSIC_TRIM: {
        Operand *string = in_memory(r, lower_value(r, call->operands.items[0]));
        return substring_of(r, string, number(1), measured(r, "len_trim", string));
    }
    case INTRINSIC_ADJUSTL:
    case INTRINSIC_ADJUSTR:
        if (call->rank == 0)
            return adjusted(r, call, lower_value(r, call->operands.items[0]));
        break;
    case INTRINSIC_ACHAR:
    case INTRINSIC_IACHAR:
    case INTRINSIC_INDEX:
    case INTRINSIC_LEN_TRIM:
    case INTRINSIC_LGE:
    case INTRINSIC_LGT:
    case INTRINSIC_LLE:
    case INTRINSIC_LLT:
    case INTRINSIC_SCAN:
    case INTRINSIC_VERIFY:
        break;
    default:
        return NULL;
    }
    return map_elements(r, call, lower_values(r, call->operands), character_rule);
}
