// Lowers assignments: plain, compound and atomic.
#include "lower/c/lowering.h"

static const char *const ATOMIC_UPDATES[] = {
    [C_OP_ADD] = "cufc_atomic_fetch_add",     [C_OP_SUBTRACT] = "cufc_atomic_fetch_sub",
    [C_OP_BIT_AND] = "cufc_atomic_fetch_and", [C_OP_BIT_XOR] = "cufc_atomic_fetch_xor",
    [C_OP_BIT_OR] = "cufc_atomic_fetch_or",
};

enum { RELAXED = 0, SEQUENTIALLY_CONSISTENT = 5 };

// `target = target op operand`, or with the two sides of `op` exchanged.
typedef struct {
    const CExpr *target, *operand;
    COperator op;
    const CType *computed_in;
    bool is_exchanged, yields_old;
} Update;

static IrExpr *updated_value(CBody *body, const Update *update, IrExpr *old, IrExpr *operand)
{
    const CType *type = update->target->type, *wide = update->computed_in;
    IrExpr *own =
        c_convert_value(body, old, type->kind == C_TYPE_COMPLEX ? wide : c_real_type(wide));
    IrExpr *value = update->is_exchanged ? c_operate(body, update->op, operand, own, wide)
                                         : c_operate(body, update->op, own, operand, wide);
    return c_convert_value(body, value, type);
}

// ---- Atomic updates ----

static bool has_instruction(const Update *update)
{
    const CType *type = update->target->type;
    bool is_exact = type->kind == C_TYPE_INTEGER
                        ? c_is_integer(update->computed_in)
                        : type->kind == C_TYPE_REAL && update->computed_in->rank == type->rank &&
                              update->computed_in->kind == C_TYPE_REAL;
    return is_exact && ATOMIC_UPDATES[update->op] &&
           !(update->is_exchanged && update->op == C_OP_SUBTRACT);
}

static IrExpr *lower_atomic(CBody *body, const Update *update, bool is_used)
{
    const IrType *type = c_ir_type(body, update->target->type);
    const CField *field = c_ungrouped(update->target)->field;
    if (type->bytes > 8 || type->kind == IR_COMPLEX || (field && field->is_bit_field))
        c_reject(body->lowering, body->at, "an atomic update of '%s' is not supported",
                 c_span_text(update->target->span));
    IrExpr *place = c_lower_address(body, update->target), *old = NULL;
    IrExpr *operand = c_lower_value(body, update->operand);
    if (is_used || !has_instruction(update))
        operand = c_temporary(body, "operand", operand->type, operand);
    if (has_instruction(update)) {
        int order =
            update->target->type->qualifiers & C_SPEC_ATOMIC ? SEQUENTIALLY_CONSISTENT : RELAXED;
        old = ir_library_call(ATOMIC_UPDATES[update->op], type,
                              IR_LIST(place, ir_cast(type, operand), number(order)));
    } else {
        place = c_temporary(body, "place", place->type, place);
        old = c_temporary(body, "old", type, ir_dereference(place));
        IrExpr *value = updated_value(body, update, old, operand);
        IrExpr *stored = ir_library_call("cufc_atomic_replace", ir_bool_type(),
                                         IR_LIST(place, ir_address(old), value));
        ir_append(body->out, IR_WHILE, body->at)->value = ir_unary(IR_OP_NOT, stored);
    }
    if (!is_used)
        return old->kind == IR_VARIABLE ? NULL : old;
    return update->yields_old ? old : updated_value(body, update, old, operand);
}

// Under an atomic directive, `x = x op v` and `x = v op x` are updates too.
static bool read_spelled_update(const CExpr *assignment, Update *update)
{
    const CExpr *value = c_bare(update->operand);
    if ((update->target->type->qualifiers & C_SPEC_ATOMIC) || assignment->op ||
        value->kind != C_EXPR_BINARY || value->op >= C_OP_LESS)
        return false;
    update->is_exchanged = !c_same_expr(update->target, c_operand(value, 0));
    update->operand = c_operand(value, !update->is_exchanged);
    update->op = value->op;
    update->computed_in = value->type;
    return true;
}

// ---- Others ----

// Whether the IR's compound assignment, which is C++'s, means the same.
static bool is_direct(const Update *update)
{
    const CType *type = update->target->type, *wide = update->computed_in;
    if ((type->qualifiers & C_SPEC_VOLATILE) ||
        (update->yields_old && (type->kind == C_TYPE_BOOL || type->kind == C_TYPE_COMPLEX)))
        return false;
    if (type->kind == C_TYPE_POINTER)
        return type->target->kind != C_TYPE_VOID && type->target->kind != C_TYPE_ARRAY;
    return wide->kind != C_TYPE_COMPLEX || c_compatible(c_unqualified(type), wide);
}

// The IR's store to a volatile object has no value.
static IrExpr *store(CBody *body, const CExpr *target, IrExpr *place, IrExpr *value, bool is_used)
{
    if (!is_used || !(target->type->qualifiers & (C_SPEC_VOLATILE | C_SPEC_ATOMIC)))
        return ir_assign(place, value);
    value = c_temporary(body, "stored", value->type, value);
    c_evaluate(body, ir_assign(place, value));
    return value;
}

// The object, in a form that may be evaluated twice.
static IrExpr *settled_place(CBody *body, const CExpr *target)
{
    IrExpr *place = c_lower_object(body, target);
    const CField *field = c_ungrouped(target)->field;
    if (place->kind == IR_VARIABLE || !c_has_effects(target))
        return place;
    bool is_bit_field = field && field->is_bit_field;
    IrExpr *whole = is_bit_field ? place->operands.items[0] : place, *address = ir_address(whole);
    if (!is_bit_field)
        address = c_convert_value(body, address, c_pointer_to(target->type));
    whole = ir_dereference(c_temporary(body, "place", address->type, address));
    return is_bit_field ? ir_member(whole, place->text, place->type) : whole;
}

IrExpr *c_lower_assignment(CBody *body, const CExpr *assignment, bool is_used)
{
    Update update = {c_operand(assignment, 0), c_operand(assignment, 1), assignment->op,
                     assignment->operand_type,
                     .yields_old = is_used && assignment->kind == C_EXPR_POST_ASSIGN};
    bool is_atomic = c_ungrouped(update.target)->access == C_ACCESS_ATOMIC;
    if (is_atomic && (update.op || read_spelled_update(assignment, &update)))
        return lower_atomic(body, &update, is_used);
    bool is_spelled_out = update.op && !is_direct(&update);
    IrExpr *place =
        is_spelled_out ? settled_place(body, update.target) : c_lower_object(body, update.target);
    IrExpr *operand = c_lower_value(body, update.operand);
    if (!update.op)
        return store(body, update.target, place, operand, is_used);
    if (!is_spelled_out) {
        IrExpr *direct = ir_assign(place, operand);
        if (update.yields_old) {
            direct->kind = IR_POST_ASSIGN;
            direct->operands.items[1] = number(update.op == C_OP_ADD ? 1 : -1);
        } else {
            direct->op = c_ir_operator(update.op);
        }
        return direct;
    }
    if (!update.yields_old)
        return store(body, update.target, place, updated_value(body, &update, place, operand),
                     is_used);
    IrExpr *old = c_temporary(body, "old", place->type, place);
    c_evaluate(body, ir_assign(place, updated_value(body, &update, old, operand)));
    return old;
}
