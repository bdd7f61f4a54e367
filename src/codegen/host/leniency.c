// The table of forgiven expressions.
#include "codegen/host/leniency.h"

#include <inttypes.h>

// Returns the new text of a value, or NULL if it does not apply.
typedef const char *Rewrite(Patcher *patcher, const Value *value);

// A BOZ constant may stand wherever a number may.
static const char *boz_as_number(Patcher *patcher, const Value *value)
{
    int64_t number = 0;
    int kind = value->type.kind;
    if (!value->is_boz)
        return NULL;
    if (value->type.class == TYPE_REAL)
        return text_format("real(%s, %d)", text_of(patcher, value), kind);
    if (!value_integer(value, &number))
        return NULL;
    // The most negative integer has no literal.
    if (number < 0)
        return text_format("(%" PRId64 "_%d - 1_%d)", number + 1, kind, kind);
    return text_format("%" PRId64 "_%d", number, kind);
}

// == and /= compare logicals, and bind more tightly than .eqv. would.
static const char *logical_comparison(Patcher *patcher, const Value *value)
{
    if (value->kind != VALUE_BINARY || (value->op != OP_EQ && value->op != OP_NE))
        return NULL;
    const Value *left = value->operands.items[0];
    const Value *right = value->operands.items[1];
    if (left->type.class != TYPE_LOGICAL || right->type.class != TYPE_LOGICAL)
        return NULL;
    return text_format("(%s %s %s)", text_of(patcher, left),
                       value->op == OP_EQ ? ".eqv." : ".neqv.", text_of(patcher, right));
}

// The logical operators and the bit intrinsics each take the other's operands.
static const struct {
    IntrinsicId intrinsic;
    Operator op;
} bit_operations[] = {
    {INTRINSIC_NOT, OP_NOT},
    {INTRINSIC_IAND, OP_AND},
    {INTRINSIC_IOR, OP_OR},
    {INTRINSIC_IEOR, OP_NEQV},
};

static bool has_operands_of(const Value *value, TypeClass class)
{
    VEC_EACH (operand, value->operands)
        if (!*operand || (*operand)->type.class != class)
            return false;
    return true;
}

static const char *bits_of_logicals(Patcher *patcher, const Value *value)
{
    if (value->kind != VALUE_INTRINSIC || !has_operands_of(value, TYPE_LOGICAL))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(bit_operations); i++) {
        if (value->intrinsic != bit_operations[i].intrinsic)
            continue;
        const char *left = value->operands.count > 1
                               ? text_format("(%s) ", text_of(patcher, value->operands.items[0]))
                               : "";
        return text_format("(%s%s (%s))", left, operator_spelling(bit_operations[i].op),
                           text_of(patcher, VEC_LAST(value->operands)));
    }
    return NULL;
}

static const char *logic_of_integers(Patcher *patcher, const Value *value)
{
    if ((value->kind != VALUE_UNARY && value->kind != VALUE_BINARY) ||
        !has_operands_of(value, TYPE_INTEGER))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(bit_operations); i++) {
        if (value->op != bit_operations[i].op)
            continue;
        StringList operands = {0};
        VEC_EACH (operand, value->operands)
            VEC_PUSH(operands, text_of(patcher, *operand));
        return text_format("%s(%s)", intrinsic_row(bit_operations[i].intrinsic)->name,
                           comma_list(operands));
    }
    return NULL;
}

static const char *pointer_kind(Patcher *patcher, const Value *value)
{
    (void)patcher;
    return value->kind == VALUE_INTRINSIC && value->intrinsic == INTRINSIC_INT_PTR_KIND ? "8"
                                                                                        : NULL;
}

static Rewrite *const rewrites[] = {boz_as_number, logical_comparison, bits_of_logicals,
                                    logic_of_integers, pointer_kind};

void forgive_value(Patcher *patcher, Value *value)
{
    for (size_t i = 0; value->syntax && i < G_N_ELEMENTS(rewrites); i++) {
        const char *text = rewrites[i](patcher, value);
        if (text)
            rewrite(patcher, value, text);
    }
}

void forgive_condition(Patcher *patcher, const Value *condition)
{
    if (condition && condition->type.class == TYPE_INTEGER)
        rewrite(patcher, condition, text_format("(%s) /= 0", text_of(patcher, condition)));
}
