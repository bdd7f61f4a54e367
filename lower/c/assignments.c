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

static void check_atomic(CBody *body, const CExpr *object)
{
    const IrType *type = c_ir_type(body, object->type);
    const CField *field = c_ungrouped(object)->field;
    if (type->bytes > 8 || type->kind == IR_COMPLEX || (field && field->is_bit_field))
        c_reject(body->lowering, body->at, "an atomic update of '%s' is not supported",
                 c_span_text(object->span));
}

static IrExpr *lower_atomic(CBody *body, const Update *update, bool is_used)
{
    const IrType *type = c_ir_type(body, update->target->type);
    check_atomic(body, update->target);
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
    if (assignment->op || value->kind != C_EXPR_BINARY || value->op >= C_OP_LESS ||
        (!c_same_expr(update->target, c_operand(value, 0)) &&
         !c_same_expr(update->target, c_operand(value, 1))))
        return false;
    update->is_exchanged = !c_same_expr(update->target, c_operand(value, 0));
    update->operand = c_operand(value, !update->is_exchanged);
    update->op = value->op;
    update->computed_in = value->type;
    return true;
}

static bool mentions(const CExpr *expr, const CExpr *object)
{
    bool found = c_same_expr(expr, object);
    VEC_EACH (operand, expr->operands)
        found = found || mentions(*operand, object);
    return found;
}

// Any other formula of the old value is tried until no other thread has interfered.
static IrExpr *lower_retried(CBody *body, CAtomic atomic)
{
    const IrType *type = c_ir_type(body, atomic.object->type);
    IrExpr *place = c_lower_address(body, atomic.object);
    place = c_temporary(body, "place", place->type, place);
    IrExpr *old = c_temporary(body, "old", type, ir_dereference(place));
    IrExpr *fresh = c_temporary(body, "fresh", type, NULL);
    IrStmtList *out = c_redirect(body, &ir_append(body->out, IR_WHILE, body->at)->body);
    body->atomic_object = atomic.object;
    body->atomic_value = old;
    if (atomic.condition) {
        c_evaluate(body, ir_assign(fresh, old));
        IrExpr *holds = c_lower_condition(body, atomic.condition);
        ir_append(ir_append_if(body->out, body->at, negation(holds)), IR_BREAK, body->at);
    }
    c_evaluate(body, ir_assign(fresh, c_lower_value(body, c_operand(atomic.change, 1))));
    body->atomic_object = NULL;
    IrExpr *stored = ir_library_call("cufc_atomic_replace", ir_bool_type(),
                                     IR_LIST(place, ir_address(old), fresh));
    ir_append(ir_append_if(body->out, body->at, stored), IR_BREAK, body->at);
    c_redirect(body, out);
    return !atomic.capture ? NULL : atomic.captures_old ? old : fresh;
}

// The two parts of a sum are added apart, which comes to the same once all have been.
static bool add_complex(CBody *body, const Update *update)
{
    const CType *part = c_real_type(update->target->type);
    if (update->target->type->kind != C_TYPE_COMPLEX || c_is_extended(part) ||
        (update->op != C_OP_ADD && (update->op != C_OP_SUBTRACT || update->is_exchanged)))
        return false;
    IrExpr *place =
        c_convert_value(body, c_lower_address(body, update->target), c_pointer_to(part));
    IrExpr *term =
        c_convert_value(body, c_lower_value(body, update->operand), update->target->type);
    const IrType *type = c_ir_type(body, part);
    place = c_temporary(body, "place", place->type, place);
    term = c_temporary(body, "term", term->type, term);
    for (int k = 0; k < 2; k++)
        c_evaluate(body, ir_library_call(ATOMIC_UPDATES[update->op], type,
                                         IR_LIST(ir_binary(IR_OP_ADD, place, number(k)),
                                                 ir_library_call(k ? "cufc::imag" : "cufc::real",
                                                                 type, IR_LIST(term)),
                                                 number(RELAXED))));
    return true;
}

// The value that the directive captures; without one, what is left to evaluate, or NULL.
static IrExpr *lower_atomic_change(CBody *body, CAtomic atomic)
{
    const IrType *type = c_ir_type(body, atomic.object->type);
    if (atomic.change) {
        Update update = {atomic.object, c_operand(atomic.change, 1), atomic.change->op,
                         atomic.change->operand_type, .yields_old = atomic.captures_old};
        if (!atomic.condition && (update.op || read_spelled_update(atomic.change, &update)))
            return !atomic.capture && add_complex(body, &update)
                       ? NULL
                       : lower_atomic(body, &update, atomic.capture);
    }
    check_atomic(body, atomic.object);
    if (!atomic.change)
        return ir_library_call("cufc_fence_load", type,
                               IR_LIST(c_lower_address(body, atomic.object), number(RELAXED)));
    if (atomic.change->op)
        c_reject(body->lowering, body->at,
                 "a conditional atomic update must be a plain assignment");
    if (atomic.condition || (atomic.capture && !atomic.captures_old) ||
        mentions(c_operand(atomic.change, 1), atomic.object))
        return lower_retried(body, atomic);
    IrExpr *place = c_lower_address(body, atomic.object);
    return ir_library_call(
        "cufc_atomic_exchange", type,
        IR_LIST(place, c_lower_value(body, c_operand(atomic.change, 1)), number(RELAXED)));
}

IrExpr *c_fence(void)
{
    return ir_library_call("cufc_fence_device", ir_scalar_type(IR_VOID, 0), (IrExprList){0});
}

void c_lower_atomic_directive(CBody *body, const CStmt *directive)
{
    const CAtomic atomic = c_atomic_form(directive);
    IrExpr *fence = c_find_clause(directive, CLAUSE_MEMORY_ORDER) ? c_fence() : NULL;
    body->at = directive->body->span.first->at;
    c_evaluate(body, fence);
    IrExpr *value = lower_atomic_change(body, atomic);
    if (atomic.capture)
        value = ir_assign(c_lower_object(body, atomic.capture),
                          c_convert_value(body, value, atomic.capture->type));
    c_evaluate(body, value);
    c_evaluate(body, fence);
}

// ---- Others ----

// Whether the IR's compound assignment, which is C++'s, means the same.
static bool is_direct(const Update *update)
{
    const CType *type = update->target->type, *wide = update->computed_in;
    if ((type->qualifiers & C_SPEC_VOLATILE) ||
        (update->yields_old && (type->kind == C_TYPE_BOOL || type->kind == C_TYPE_COMPLEX)))
        return false;
    if (c_is_extended(wide)) // which may be a class
        return !update->yields_old && c_compatible(c_unqualified(type), wide);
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
    if (is_atomic && update.op)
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
