// OpenACC's atomic directive.
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/statements/statements.h"
#include "lower/fortran/usage.h"

// `variable = variable op operand`, or a plain store if `op` is IR_OP_NONE.
typedef struct {
    IrOperator op;
    const Value *operand;
    bool is_reversed; // `operand op variable`
} Update;

static const char *const atomic_functions[IR_OP_COMMA] = {
    [IR_OP_NONE] = "exch", [IR_OP_ADD] = "add",     [IR_OP_SUBTRACT] = "sub",
    [IR_OP_MAX] = "max",   [IR_OP_MIN] = "min",     [IR_OP_BIT_AND] = "and",
    [IR_OP_BIT_OR] = "or", [IR_OP_BIT_XOR] = "xor",
};

static IrOperator operator_of(const Value *value)
{
    static const IrOperator of_operator[OP_DEFINED] = {
        [OP_ADD] = IR_OP_ADD,       [OP_SUBTRACT] = IR_OP_SUBTRACT, [OP_MULTIPLY] = IR_OP_MULTIPLY,
        [OP_DIVIDE] = IR_OP_DIVIDE, [OP_AND] = IR_OP_AND,           [OP_OR] = IR_OP_OR,
        [OP_EQV] = IR_OP_EQV,       [OP_NEQV] = IR_OP_NEQV};
    static const IrOperator of_intrinsic[INTRINSIC_COUNT_OF] = {[INTRINSIC_MAX] = IR_OP_MAX,
                                                                [INTRINSIC_MIN] = IR_OP_MIN,
                                                                [INTRINSIC_IAND] = IR_OP_BIT_AND,
                                                                [INTRINSIC_IOR] = IR_OP_BIT_OR,
                                                                [INTRINSIC_IEOR] = IR_OP_BIT_XOR};
    return value->kind == VALUE_BINARY      ? of_operator[value->op]
           : value->kind == VALUE_INTRINSIC ? of_intrinsic[value->intrinsic]
                                            : IR_OP_NONE;
}

static Value *with_operand(const Value *value, int index, const Value *operand)
{
    Value *copy = NEW(Value);
    *copy = *value;
    copy->operands = (ValueList){0};
    for (int k = 0; k < value->operands.count; k++)
        VEC_PUSH(copy->operands, k == index ? (Value *)operand : value->operands.items[k]);
    return copy;
}

static bool is_sum(IrOperator op)
{
    return op == IR_OP_ADD || op == IR_OP_SUBTRACT;
}

static bool contains(const Value *value, const Value *variable)
{
    ValueList references = references_of(value);
    VEC_EACH (reference, references)
        if (same_value(*reference, variable))
            return true;
    return false;
}

static Update update_of(Routine *r, const Value *variable, const Value *value)
{
    IrOperator op = operator_of(value);
    Value **terms = value->operands.items;
    for (int k = 0; op != IR_OP_NONE && k < value->operands.count; k++) {
        if (!same_value(terms[k], variable))
            continue;
        int other = k == 0 ? 1 : 0;
        if (value->operands.count == 2 || !terms[2])
            return (Update){op, terms[other], k > 0 && value->kind == VALUE_BINARY};
        return (Update){op, with_operand(value, k, terms[other]), false};
    }
    if (terms && is_sum(op) && is_sum(operator_of(terms[0])) && contains(terms[0], variable)) {
        Update inner = update_of(r, variable, terms[0]); // (x + a) + b is x + (a + b)
        Value *rest = with_operand(value, 0, inner.operand);
        rest->op = (inner.op == op) ? OP_ADD : OP_SUBTRACT;
        if (is_sum(inner.op) && (inner.op == IR_OP_ADD || !inner.is_reversed))
            return (Update){inner.op, rest, false};
    }
    if (contains(value, variable))
        refuse(r, value->at, "an atomic update must have the form 'x = x op expression'");
    return (Update){IR_OP_NONE, value, false};
}

static IrExpr *updated(Routine *r, Update update, Type type, IrExpr *old, Operand *operand)
{
    if (update.op == IR_OP_NONE)
        return convert(r, operand->scalar, operand->type, type);
    Type common = type_common(type, operand->type);
    IrExpr *own = convert(r, old, type, common);
    IrExpr *other = convert(r, operand->scalar, operand->type, common);
    IrExpr *result =
        update.is_reversed ? ir_binary(update.op, other, own) : ir_binary(update.op, own, other);
    return convert(r, result, common, type);
}

// Returns the earlier value. What the hardware lacks is retried until no other thread interferes.
static IrExpr *apply_update(Routine *r, Update update, Operand *variable, Operand *operand)
{
    const IrType *type = variable->scalar->type;
    IrExpr *address = ir_address(variable->scalar);
    const char *name = atomic_functions[update.op];
    bool is_exact = variable->type.class != TYPE_INTEGER || operand->type.class == TYPE_INTEGER;
    if (name && is_exact && !(update.is_reversed && update.op == IR_OP_SUBTRACT)) {
        IrExprList arguments =
            IR_LIST(address, convert(r, operand->scalar, operand->type, variable->type));
        return temporary(r, "old", type,
                         ir_library_call(text_format("cufc_atomic_%s", name), type, arguments));
    }
    IrExpr *old = temporary(r, "old", type, variable->scalar);
    IrStmt *retry = emit(r, IR_WHILE);
    IrStmtList *outer = enter(r, &retry->body);
    IrExpr *expected = temporary(r, "expected", type, old);
    IrExprList arguments =
        IR_LIST(address, expected, updated(r, update, variable->type, expected, operand));
    emit_assign(r, old, ir_library_call("cufc_atomic_cas", type, arguments));
    enter_if(r, either(ir_binary(IR_OP_EQUAL, old, expected),
                       both(ir_binary(IR_OP_NOT_EQUAL, old, old),
                            ir_binary(IR_OP_NOT_EQUAL, expected, expected))));
    emit(r, IR_BREAK);
    r->out = outer;
    return old;
}

void lower_atomic(Routine *r, const Stmt *directive)
{
    StmtList body = directive->body;
    VEC_EACH (stmt, body) {
        if ((*stmt)->kind != STMT_ASSIGNMENT || (*stmt)->info->call || body.count > 2)
            refuse(r, stmt_location(*stmt), "an atomic directive governs one or two assignments");
    }
    if (directive->acc.roles & ACC_READ) {
        lower_statements(r, body);
        return;
    }
    bool reads_first = body.count == 2 && same_value(body.items[0]->assignment.value->info,
                                                     body.items[1]->assignment.target->info);
    const Stmt *change = body.items[reads_first],
               *capture = body.count == 2 ? body.items[!reads_first] : NULL;
    const Value *target = change->assignment.target->info;
    Type type = target->type;
    if (target->rank > 0 || type.class == TYPE_DERIVED || type.class == TYPE_CHARACTER)
        refuse(r, target->at, "an atomic variable must be a numeric or logical scalar");
    if (type.kind < 4)
        refuse(r, target->at, "an atomic %s is not supported", type_spelling(type));
    Update update = update_of(r, target, change->assignment.value->info);
    if (target->type.class == TYPE_COMPLEX && (update.op != IR_OP_ADD || capture))
        refuse(r, target->at,
               "of the atomic operations on complex data, only addition is supported");
    Operand *operand = held(r, lower_value(r, update.operand));
    IrExpr *old = apply_update(r, update, lower_frozen(r, target), operand);
    if (capture)
        assign_scalar(
            r, lower_value(r, capture->assignment.target->info),
            scalar_operand(target->type,
                           reads_first ? old : updated(r, update, target->type, old, operand)));
}
