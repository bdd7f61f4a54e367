// Intrinsic and defined operators.
#include "sema/fortran/extensions/extensions.h"
#include "sema/fortran/host/host.h"

static bool both(Type left, Type right, TypeClass class)
{
    return left.class == class && right.class == class;
}

// TYPE_UNKNOWN where the operator has no intrinsic meaning. A unary one is given its operand twice.
static Type intrinsic_result(const Context *context, Operator op, Type left, Type right)
{
    const Type none = {0}, logical = type_make(TYPE_LOGICAL, context->scope->kinds.integer);
    bool are_numbers = type_is_numeric(left) && type_is_numeric(right);
    switch (op) {
    case OP_POWER:
    case OP_MULTIPLY:
    case OP_DIVIDE:
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_PLUS:
    case OP_NEGATE:
        return are_numbers ? type_common(left, right) : none;
    case OP_CONCATENATE:
        left.length = left.length < 0 || right.length < 0
                          ? NOT_CONSTANT
                          : type_character((int64_t)left.length + right.length).length;
        return both(left, right, TYPE_CHARACTER) ? left : none;
    case OP_LT:
    case OP_LE:
    case OP_GT:
    case OP_GE:
        if (left.class == TYPE_COMPLEX || right.class == TYPE_COMPLEX)
            return none;
        // fall through
    case OP_EQ:
    case OP_NE:
        return are_numbers || both(left, right, TYPE_CHARACTER) ? logical : none;
    case OP_DEFINED:
        return none;
    default:
        return both(left, right, TYPE_LOGICAL) ? type_common(left, right) : none;
    }
}

static Value *resolve_bound_operation(const Call *operation, Value *operand)
{
    if (!operand || operand->type.class != TYPE_DERIVED)
        return NULL;
    Symbol *generic = find_member(operand->type.derived, operation->name);
    if (!generic)
        return NULL;
    // The passed object is among the actuals already, so only its type is taken from here.
    Call call = *operation;
    call.object = operand;
    return resolve_generic(&call, generic, false);
}

Value *resolve_defined_operation(const Context *context, const char *name, Location at, Value *left,
                                 Value *right)
{
    Call call = {.context = *context, .at = at, .name = name, .is_operation = true};
    call.wants_function = !text_equal(name, "assignment(=)");
    VEC_PUSH(call.actuals, (Actual){.value = left});
    if (right)
        VEC_PUSH(call.actuals, (Actual){.value = right});
    Symbol *generic = scope_find(context->scope, name);
    Value *value = NULL;
    if (generic && generic->kind == SYMBOL_GENERIC)
        value = resolve_generic(&call, generic, false);
    if (!value)
        value = resolve_bound_operation(&call, left);
    return value ? value : resolve_bound_operation(&call, right);
}

static Value *with_operands(Value *value, Value *left, Value *right)
{
    VEC_PUSH(value->operands, left);
    if (right)
        VEC_PUSH(value->operands, right);
    return value;
}

Value *resolve_device_operation(const Context *context, const char *name, Location at, Value *left,
                                Value *right)
{
    if (context->code != CODE_HOST)
        return NULL;
    Value *call = resolve_defined_operation(context, name, at, left, right);
    return call && call->symbol && shadows_intrinsic(value_generic(call), call->symbol) ? call
                                                                                        : NULL;
}

Value *analyse_operation(const Context *context, Expr *expr)
{
    Operator op = expr->operation.op;
    Location at = expr_location(expr);
    Value *left = analyse_expr(context, expr->operation.left);
    Value *right = expr->kind == EXPR_BINARY ? analyse_expr(context, expr->operation.right) : NULL;
    const Value *last = right ? right : left;
    if (left->type.class == TYPE_UNKNOWN || last->type.class == TYPE_UNKNOWN)
        return with_operands(value_unknown(at), left, right);
    if (right && left->is_boz != right->is_boz)
        adapt_boz(left->is_boz ? left : right, left->is_boz ? right->type : left->type);

    Type type = intrinsic_result(context, op, left->type, last->type);
    bool ranks_differ = left->rank > 0 && last->rank > 0 && left->rank != last->rank;
    if (type.class == TYPE_UNKNOWN || ranks_differ) {
        Value *call = resolve_defined_operation(context, operation_name(expr), at, left, right);
        if (!call && type.class == TYPE_UNKNOWN)
            call = extend_operation(context, expr, left, right);
        if (call)
            return call;
        type = intrinsic_result(context, op, left->type, last->type);
    } else if (left->space >= SPACE_MANAGED || last->space >= SPACE_MANAGED) {
        Value *call = resolve_device_operation(context, operation_name(expr), at, left, right);
        if (call)
            return call;
    }
    bool compares_logicals =
        (op == OP_EQ || op == OP_NE) && both(left->type, last->type, TYPE_LOGICAL);
    if (compares_logicals)
        type = type_common(left->type, last->type);
    if (type.class == TYPE_UNKNOWN && right)
        complain(context, at, "%s is not defined between %s and %s", operation_name(expr),
                 describe_type(left->type, left->rank), describe_type(right->type, right->rank));
    else if (type.class == TYPE_UNKNOWN)
        complain(context, at, "%s is not defined for %s", operation_name(expr),
                 describe_type(left->type, left->rank));

    Value *value = with_operands(value_new(right ? VALUE_BINARY : VALUE_UNARY, at), left, right);
    if (type.class == TYPE_UNKNOWN || !value_conform(context, value))
        return with_operands(value_unknown(at), left, right);
    value->op = op;
    value->type = type;
    value->is_extension = compares_logicals;
    value_finish(context, value);
    // The most negative integer can only be written as the negation of one that is too large.
    int64_t integer;
    if (op == OP_NEGATE && value_integer(value, &integer) && integer == INT32_MIN &&
        left->kind == VALUE_LITERAL && left->syntax->kind == EXPR_INTEGER &&
        !left->syntax->literal.kind) {
        value->type.kind = context->scope->kinds.integer;
        value->constant = constant_convert(value->constant, value->type);
    }
    return value;
}
