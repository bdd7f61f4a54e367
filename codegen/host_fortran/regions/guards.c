// The host evaluates a region's arguments before it starts, and so outside the conditions that
// protect them in the source. It skips one whose objects are absent, unallocated or out of bounds.
#include "codegen/host_fortran/regions/calls.h"

typedef struct {
    const Patcher *patcher;
    StringList tests; // each may be evaluated once those before it hold
} Conditions;

static void guard_operand(Value *value, void *guard);

static void guard_subscripts(Conditions *guard, const Value *element)
{
    const Symbol *array = value_is_whole_array(element->base) ? element->base->symbol : NULL;
    for (int k = 0; array && !element->rank && k < element->subscripts.count; k++) {
        Value *index = element->subscripts.items[k].index;
        if (!index->syntax || (index->constant && array->shape == SHAPE_EXPLICIT))
            continue;
        guard_operand(index, guard);
        const char *at = text_of(guard->patcher, index),
                   *name = text_of(guard->patcher, element->base);
        // Old programs go past the end of a dummy that they declare as `a(1)`.
        if (array->shape != SHAPE_ASSUMED_SIZE &&
            (array->shape != SHAPE_EXPLICIT || !array->is_dummy))
            VEC_PUSH(
                guard->tests,
                text_format("(%s) >= cufc_lbound(%s, %d, 8) .and. (%s) <= cufc_ubound(%s, %d, 8)",
                            at, name, k + 1, at, name, k + 1));
    }
}

static void guard_bases(Conditions *guard, const Value *designator)
{
    if (!designator->base)
        return;
    guard_operand(designator->base, guard);
    if (designator->kind == VALUE_ELEMENT)
        guard_subscripts(guard, designator);
}

// For a scalar on the host, which the host is about to read.
static void guard_target(Conditions *guard, const Value *value)
{
    const Value *whole = value->kind == VALUE_ELEMENT ? value->base : value;
    if (!value->rank && value->space <= SPACE_PINNED && whole->symbol &&
        symbol_has(whole->symbol, ATTR_POINTER))
        VEC_PUSH(guard->tests,
                 text_format("cufc_has_target(cufc_loc(%s))", text_of(guard->patcher, value)));
}

static void guard_itself(Conditions *guard, const Value *value, bool may_be_empty)
{
    const Symbol *symbol =
        value->kind == VALUE_SYMBOL || value->kind == VALUE_COMPONENT ? value->symbol : NULL;
    if (!value->syntax)
        return;
    const char *text = text_of(guard->patcher, value);
    if (symbol && symbol_has(symbol, ATTR_OPTIONAL))
        VEC_PUSH(guard->tests, text_format("cufc_present(%s)", text));
    if (may_be_empty)
        return;
    if (symbol && symbol_is_indirect(symbol))
        VEC_PUSH(guard->tests,
                 text_format("cufc_%s(%s)",
                             symbol_has(symbol, ATTR_POINTER) ? "associated" : "allocated", text));
    guard_target(guard, value);
}

static void guard_operand(Value *value, void *guard)
{
    const IntrinsicId asked = value->kind == VALUE_INTRINSIC ? value->intrinsic : INTRINSIC_NONE;
    const bool asks_status = asked == INTRINSIC_ALLOCATED || asked == INTRINSIC_ASSOCIATED;
    if (value->constant || asked == INTRINSIC_PRESENT || value->kind == VALUE_CALL)
        return;
    const Value *subject = asks_status ? value->operands.items[0] : value;
    if (!value_is_variable(subject)) {
        value_each_child(value, guard_operand, guard);
        return;
    }
    guard_bases(guard, subject);
    guard_itself(guard, subject, asks_status);
}

StringList guards_of_inquiry(const Patcher *patcher, Value *inquiry)
{
    Conditions guard = {patcher, {0}};
    guard_operand(inquiry, &guard);
    return guard.tests;
}

StringList guards_of_variable(const Patcher *patcher, const Value *variable)
{
    Conditions guard = {patcher, {0}};
    guard_bases(&guard, variable);
    if (!value_has(variable, ATTR_OPTIONAL))
        guard_target(&guard, variable);
    return guard.tests;
}

const char *guarded(StringList tests, const char *lines, const char *otherwise)
{
    for (int k = tests.count - 1; k >= 0; k--)
        lines = text_format("if (%s) then\n%s\nend if", tests.items[k], lines);
    return tests.count ? join_lines(otherwise, lines) : lines;
}
