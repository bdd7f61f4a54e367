// Conversions that nvfortran makes without being asked. To it a logical is an integer: true is -1,
// and the logical operators work on bits.
#include "sema/fortran/extensions/extensions.h"
#include "sema/fortran/fold/fold.h"

#include <math.h>
#include <string.h>

static bool has_class(const Value *value, TypeClass class)
{
    return value && value->type.class == class;
}

static Type default_type(const Context *context, TypeClass class)
{
    return type_make(class, context->scope->kinds.integer);
}

void convert_in_place(const Context *context, Value *value, Type type)
{
    Value *inner = NEW(Value);
    *inner = *value;
    *value = *value_converted(context, inner, type);
    value->syntax = inner->syntax;
    value->is_extension = true;
}

// A module without a summary may overload it, and -fdec asks for gfortran's own operators.
bool may_mean_more(const Context *context, const char *name)
{
    if (context->code != CODE_HOST || context->scope->is_imported)
        return false;
    const Symbol *generic = scope_find(context->scope, intern(name));
    return (generic && generic->opaque_module) || scope_find_opaque(context->scope, intern(name)) ||
           (flag_value(context, "-fdec") && strchr(name, '(')) ||
           has_unparsed(context->scope->unit);
}

Value *as_number(const Context *context, Value *value)
{
    if (!has_class(value, TYPE_LOGICAL))
        return value;
    int true_value = context->scope->names->analysis->program->true_value;
    if (!context->scope->is_imported)
        warning_at(value->at, "%s is a logical, which counts as %d if it is true", quote(value),
                   true_value);
    convert_in_place(context, value, default_type(context, TYPE_INTEGER));
    value->constant = true_value < 0 ? value->constant : NULL; // folding knows only the default
    return value;
}

Value *as_integer(const Context *context, Value *value)
{
    if (!has_class(value, TYPE_REAL))
        return as_number(context, value);
    const Scalar *number = value->constant && !value->rank ? value->constant->elements : NULL;
    if (!context->scope->is_imported && !(number && number->real == truncl(number->real)))
        warning_at(value->at, "%s is a real, and is truncated to an integer", quote(value));
    convert_in_place(context, value, default_type(context, TYPE_INTEGER));
    return value;
}

Value *implied_integer(int integer, Location at)
{
    Value *literal = value_new(VALUE_LITERAL, at);
    literal->constant = constant_integer(integer, 4);
    literal->type = literal->constant->type;
    return literal;
}

Value *implied_call(const Context *context, const char *name, Value *first, Value *second)
{
    Call call = {.context = *context, .at = first->at, .name = name, .wants_function = true};
    VEC_PUSH(call.actuals, (Actual){.value = first});
    if (second)
        VEC_PUSH(call.actuals, (Actual){.value = second});
    Value *value = call_intrinsic(&call, name);
    value->is_extension = value->kind != VALUE_UNKNOWN;
    return value;
}

static bool has_inverted_bits(const Value *value)
{
    if (!value || !(value->is_extension || value->kind == VALUE_PARENTHESES))
        return false;
    VEC_EACH (operand, value->operands)
        if (has_inverted_bits(*operand))
            return true;
    return value->intrinsic == INTRINSIC_NOT;
}

// `.not. 1` is -2, of which only the lowest bit is false.
Value *as_truth(const Context *context, Value *value)
{
    if (has_class(value, TYPE_INTEGER) && has_inverted_bits(value)) {
        Value *bits = NEW(Value);
        *bits = *value;
        *value = *implied_call(context, "btest", bits, implied_integer(0, bits->at));
        value->syntax = bits->syntax;
    } else if (has_class(value, TYPE_INTEGER) || has_class(value, TYPE_REAL)) {
        convert_in_place(context, value, default_type(context, TYPE_LOGICAL));
    }
    return value;
}

// gfortran itself assigns an integer to a logical.
void convert_for_assignment(const Context *context, Value *value, Type type)
{
    int64_t integer = 0;
    if (context->code == CODE_HOST && !context->scope->is_imported && type.class == TYPE_INTEGER &&
        type.kind && !value->is_boz && value_integer(value, &integer) &&
        (!integer_fits(integer, type.kind) ||
         (value->constant->elements[0].excess && type.kind <= value->type.kind)))
        warning_at(value->at, "%s does not fit in %s, and wraps round", quote(value),
                   type_spelling(type));
    bool is_number = has_class(value, TYPE_LOGICAL) && type_is_numeric(type);
    bool is_truth = has_class(value, TYPE_REAL) && type.class == TYPE_LOGICAL;
    if ((is_number || is_truth) && !may_mean_more(context, "assignment(=)"))
        (is_number ? as_number : as_truth)(context, value);
}

static bool is_address(const Value *value)
{
    return value && value->rank == 0 &&
           (type_is_named(value->type, "c_devptr") || type_is_named(value->type, "c_ptr"));
}

static void as_address_bits(const Context *context, Value *value)
{
    Value *address = NEW(Value), *mold = implied_integer(0, value->at);
    *address = *value;
    mold->constant = constant_integer(0, sizeof(void *));
    mold->type = mold->constant->type;
    *value = *implied_call(context, "transfer", address, mold);
    value->syntax = address->syntax;
}

Value *extend_operation(const Context *context, const Expr *expr, Value *left, Value *right)
{
    static const char *const bit_functions[OP_DEFINED] = {[OP_NOT] = "not",
                                                          [OP_AND] = "iand",
                                                          [OP_OR] = "ior",
                                                          [OP_EQV] = "ieor",
                                                          [OP_NEQV] = "ieor"};
    Operator op = expr->operation.op;
    Type types[] = {left->type, right ? right->type : left->type};
    int integers = 0, logicals = 0, numbers = 0;
    for (int i = 0; i < 2; i++) {
        integers += types[i].class == TYPE_INTEGER;
        logicals += types[i].class == TYPE_LOGICAL;
        numbers += type_is_numeric(types[i]);
    }
    if ((op == OP_EQ || op == OP_NE) && is_address(left) && is_address(right) &&
        !may_mean_more(context, operation_name(expr))) {
        as_address_bits(context, left);
        as_address_bits(context, right);
    }
    if (op == OP_DEFINED || op == OP_CONCATENATE || numbers + logicals < 2 ||
        (bit_functions[op] && integers < numbers) || may_mean_more(context, operation_name(expr)))
        return NULL;
    if (integers == 2 && bit_functions[op]) {
        Value *bits = implied_call(context, bit_functions[op], left, right);
        return op == OP_EQV ? implied_call(context, "not", bits, NULL) : bits;
    }
    bool is_test = bit_functions[op] ||
                   ((op == OP_EQ || op == OP_NE) && logicals > 0 && integers + logicals == 2);
    (is_test ? as_truth : as_number)(context, left);
    (is_test ? as_truth : as_number)(context, right);
    return NULL;
}
