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

static void retry_until_stored(CBody *body, const Update *update, IrExpr *place, IrExpr *old,
                               IrExpr *operand)
{
    IrExpr *value = updated_value(body, update, old, operand);
    IrExpr *stored = ir_library_call("cufc_atomic_replace", ir_bool_type(),
                                     IR_LIST(place, ir_address(old), value));
    ir_append(body->out, IR_WHILE, body->at)->value = ir_unary(IR_OP_NOT, stored);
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
        old = ir_library_call(
            ATOMIC_UPDATES[update->op], type,
            IR_LIST(place, ir_cast(type, operand), ir_integer(ir_scalar_type(IR_INT, 4), order)));
    } else {
        place = c_temporary(body, "place", place->type, place);
        old = c_temporary(body, "old", type, ir_dereference(place));
        retry_until_stored(body, update, place, old, operand);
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
    if (type->kind == C_TYPE_POINTER)
        return type->target->kind != C_TYPE_VOID && type->target->kind != C_TYPE_ARRAY;
    if (type->kind == C_TYPE_BOOL || (type->qualifiers & C_SPEC_VOLATILE))
        return false;
    return wide->kind != C_TYPE_COMPLEX || c_compatible(c_unqualified(type), wide);
}

static IrExpr *lower_update(CBody *body, const Update *update)
{
    const CExpr *target = update->target;
    if (is_direct(update)) {
        IrExpr *place = c_lower_object(body, target),
               *operand = c_lower_value(body, update->operand);
        IrExpr *assignment = ir_assign(place, operand);
        assignment->op = c_ir_operator(update->op);
        if (update->yields_old && place->type->kind != IR_COMPLEX) {
            IrExpr *one = ir_integer(ir_scalar_type(IR_INT, 4), update->op == C_OP_ADD ? 1 : -1);
            *assignment =
                (IrExpr){IR_POST_ASSIGN, .type = place->type, .operands = IR_LIST(place, one)};
        }
        return assignment;
    }
    IrExpr *place = c_lower_object(body, target);
    if (place->kind != IR_VARIABLE && c_has_effects(target) &&
        !(c_ungrouped(target)->field && c_ungrouped(target)->field->is_bit_field)) {
        IrExpr *address = c_convert_value(body, ir_address(place), c_pointer_to(target->type));
        place = ir_dereference(c_temporary(body, "place", address->type, address));
    }
    IrExpr *operand = c_lower_value(body, update->operand);
    IrExpr *old = update->yields_old ? c_temporary(body, "old", place->type, place) : place;
    IrExpr *assignment = ir_assign(place, updated_value(body, update, old, operand));
    return update->yields_old ? ir_binary(IR_OP_COMMA, assignment, old) : assignment;
}

static bool is_host_scalar(const CBody *body, const CExpr *target)
{
    const CExpr *root = c_root_name(target);
    return body->region && root && !root->symbol->is_device_local &&
           target->type->kind == C_TYPE_REAL && !c_reads_memory(target);
}

// A variable that the loop assigns nowhere else cannot be a temporary, so it is being reduced.
static bool is_only_assignment(const CBody *body, const CExpr *target)
{
    const CExpr *own = c_root_name(target);
    VEC_EACH (name, own->symbol->references)
        if (*name != own && (*name)->access == C_ACCESS_WRITE && own == c_ungrouped(target) &&
            c_span_holds(body->region->statement->span, (*name)->token))
            return false;
    return true;
}

// `m = x > m ? x : m` becomes `if (x > m) m = x`, in which the passes see a reduction. Where the
// alternatives are the other way round, a NaN is passed over too, as in any reduction.
static bool lower_extreme(CBody *body, const CExpr *target, const CExpr *value)
{
    static const COperator OPPOSITES[] = {[C_OP_LESS] = C_OP_GREATER_EQUAL,
                                          [C_OP_GREATER] = C_OP_LESS_EQUAL,
                                          [C_OP_LESS_EQUAL] = C_OP_GREATER,
                                          [C_OP_GREATER_EQUAL] = C_OP_LESS};
    value = c_bare(value);
    if (value->kind != C_EXPR_CONDITIONAL || value->operands.count != 3 || c_has_effects(value))
        return false;
    CExpr test = *c_ungrouped(c_operand(value, 0));
    bool keeps_first = c_same_expr(target, c_operand(value, 1));
    if (test.kind != C_EXPR_BINARY || test.op < C_OP_LESS || test.op > C_OP_GREATER_EQUAL ||
        (!keeps_first && !c_same_expr(target, c_operand(value, 2))) ||
        (keeps_first && !is_only_assignment(body, target)))
        return false;
    test.op = keeps_first ? OPPOSITES[test.op] : test.op;
    IrExpr *condition = c_lower_condition(body, &test);
    IrStmt *choice = ir_append(body->out, IR_IF, body->at);
    choice->value = condition;
    IrStmtList *out = c_redirect(body, &choice->body);
    IrExpr *candidate = c_lower_value(body, c_operand(value, keeps_first ? 2 : 1));
    c_evaluate(body, ir_assign(c_lower_object(body, target),
                               c_convert_value(body, candidate, target->type)));
    c_redirect(body, out);
    return true;
}

IrExpr *c_lower_assignment(CBody *body, const CExpr *assignment, bool is_used)
{
    Update update = {c_operand(assignment, 0), c_operand(assignment, 1), assignment->op,
                     assignment->operand_type,
                     .yields_old = is_used && assignment->kind == C_EXPR_POST_ASSIGN};
    bool is_atomic = c_ungrouped(update.target)->access == C_ACCESS_ATOMIC;
    if (is_atomic && (update.op || read_spelled_update(assignment, &update)))
        return lower_atomic(body, &update, is_used);
    if (update.op)
        return lower_update(body, &update);
    if (!is_used && is_host_scalar(body, update.target) &&
        lower_extreme(body, update.target, update.operand))
        return NULL;
    IrExpr *place = c_lower_object(body, update.target);
    return ir_assign(place, c_lower_value(body, update.operand));
}
