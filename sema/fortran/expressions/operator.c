// Intrinsic and defined operators.
#include "sema/fortran/extensions/extensions.h"

static bool both(Type left, Type right, TypeClass class)
{
    return left.class == class && right.class == class;
}

static bool is_equality(Operator op)
{
    return op == OP_EQ || op == OP_NE;
}

static bool are_comparable(Operator op, Type left, Type right)
{
    if (type_is_numeric(left) && type_is_numeric(right))
        return is_equality(op) || (left.class != TYPE_COMPLEX && right.class != TYPE_COMPLEX);
    return both(left, right, TYPE_CHARACTER);
}

static Type concatenation_type(Type left, Type right)
{
    left.length = left.length < 0 || right.length < 0 ? NOT_CONSTANT : left.length + right.length;
    return left;
}

// TYPE_UNKNOWN where the operator has no intrinsic meaning. A unary one is given its operand twice.
static Type intrinsic_result(const Context *context, Operator op, Type left, Type right)
{
    Type none = {0};
    switch (op) {
    case OP_POWER:
    case OP_MULTIPLY:
    case OP_DIVIDE:
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_PLUS:
    case OP_NEGATE:
        return type_is_numeric(left) && type_is_numeric(right) ? type_common(left, right) : none;
    case OP_CONCATENATE:
        return both(left, right, TYPE_CHARACTER) ? concatenation_type(left, right) : none;
    case OP_EQ:
    case OP_NE:
    case OP_LT:
    case OP_LE:
    case OP_GT:
    case OP_GE:
        return are_comparable(op, left, right)
                   ? type_make(TYPE_LOGICAL, context->scope->kinds.integer)
                   : none;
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

static Value *intrinsic_operation(const Context *context, const Expr *expr, Type type, Value *left,
                                  Value *right)
{
    Value *value = value_new(right ? VALUE_BINARY : VALUE_UNARY, expr_location(expr));
    value->op = expr->operation.op;
    value->type = type;
    if (!value_conform(context, with_operands(value, left, right)))
        return with_operands(value_unknown(value->at), left, right);
    return value_finish(context, value);
}

static Value *undefined_operation(const Context *context, const Expr *expr, Value *left,
                                  Value *right)
{
    Location at = expr_location(expr);
    const char *first = describe_type(left->type, left->rank);
    Value *value =
        right ? complain(context, at, "%s is not defined between %s and %s", operation_name(expr),
                         first, describe_type(right->type, right->rank))
              : complain(context, at, "%s is not defined for %s", operation_name(expr), first);
    return with_operands(value, left, right);
}

// The most negative integer can only be written as the negation of one that is too large.
static void narrow_most_negative(const Context *context, Value *negation)
{
    const Value *operand = negation->operands.items[0];
    int64_t integer;
    if (operand->kind == VALUE_LITERAL && operand->syntax->kind == EXPR_INTEGER &&
        !operand->syntax->literal.kind && value_integer(negation, &integer) &&
        integer == INT32_MIN) {
        negation->type.kind = context->scope->kinds.integer;
        negation->constant = constant_convert(negation->constant, negation->type);
    }
}

Value *analyse_operation(const Context *context, Expr *expr)
{
    Operator op = expr->operation.op;
    Value *left = analyse_expr(context, expr->operation.left);
    Value *right = expr->kind == EXPR_BINARY ? analyse_expr(context, expr->operation.right) : NULL;
    const Value *last = right ? right : left;
    if (left->type.class == TYPE_UNKNOWN || last->type.class == TYPE_UNKNOWN)
        return with_operands(value_unknown(expr_location(expr)), left, right);
    if (right && left->is_boz != right->is_boz)
        adapt_boz(left->is_boz ? left : right, left->is_boz ? right->type : left->type);

    Type type = intrinsic_result(context, op, left->type, last->type);
    bool ranks_differ = left->rank > 0 && last->rank > 0 && left->rank != last->rank;
    if (type.class == TYPE_UNKNOWN || ranks_differ) {
        Value *call = resolve_defined_operation(context, operation_name(expr), expr_location(expr),
                                                left, right);
        if (!call && type.class == TYPE_UNKNOWN)
            call = extend_operation(context, expr, left, right);
        if (call)
            return call;
        type = intrinsic_result(context, op, left->type, last->type);
    }
    bool compares_logicals = is_equality(op) && both(left->type, last->type, TYPE_LOGICAL);
    if (compares_logicals)
        type = type_common(left->type, last->type);
    if (type.class == TYPE_UNKNOWN)
        return undefined_operation(context, expr, left, right);
    Value *value = intrinsic_operation(context, expr, type, left, right);
    value->is_extension = compares_logicals && value->kind == VALUE_BINARY;
    if (op == OP_NEGATE && value->constant)
        narrow_most_negative(context, value);
    return value;
}
