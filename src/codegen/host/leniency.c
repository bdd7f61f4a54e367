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

static Rewrite *const rewrites[] = {boz_as_number, logical_comparison};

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
