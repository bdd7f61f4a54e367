// Pairs the subscripts of an array assignment's target with those of the designators on its right,
// and asks the IR's dependence test in which order the elements may be assigned.
#include "ir/analysis/sections.h"
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/statements/statements.h"
#include "lower/fortran/usage.h"

typedef struct {
    Routine *routine;
    const Value *target;
    bool is_aligned; // the visited value's elements correspond to the target's
    Dependence *dependence;
} Comparison;

static IrExpr *unknown(void)
{
    return ir_use(ir_variable("unknown", (Location){0}, IR_LOCAL, long_type()));
}

// Of the two subscripts of one axis, as the sweep counts their elements from 0.
static IrDistance distance_between(Routine *r, const Subscript *const pair[2], const Symbol *array,
                                   int axis)
{
    int64_t known = 0;
    IrExpr *lowest = symbol_lower_bound(array, axis, &known) ? number(known) : unknown();
    IrExpr *position = unknown(), *values[2];
    IrSpan spans[2] = {0};
    IrStmtList unused = {0}, *outer = enter(r, &unused);
    for (int k = 0; k < 2; k++) {
        const Subscript *own = pair[k];
        const Value *first = own->kind == SUBSCRIPT_SCALAR ? own->index : own->lower;
        values[k] = first ? lower_index(r, first, 1) : lowest;
        if (own->kind == SUBSCRIPT_SCALAR)
            continue;
        const bool has_last = own->upper && !own->stride;
        spans[k] = (IrSpan){number(0),
                            has_last ? minus(lower_index(r, own->upper, 1), values[k]) : unknown()};
        values[k] = plus(values[k], times(position, lower_index(r, own->stride, 1)));
    }
    r->out = outer;
    return ir_subscript_distance(position->variable, values, spans);
}

// Adds what the written and the read subscript demand; returns false if they never meet.
static bool relate(Routine *r, const Subscript *const pair[2], const Symbol *array, int axis,
                   unsigned axis_bit, Dependence *dependence)
{
    const Subscript *written = pair[0], *read = pair[1];
    if (written->kind == SUBSCRIPT_VECTOR || read->kind == SUBSCRIPT_VECTOR) {
        dependence->needs_copy = true;
        return true;
    }
    if (same_value(written->index, read->index) && same_value(written->lower, read->lower) &&
        same_value(written->stride, read->stride))
        return true;
    const IrDistance found = distance_between(r, pair, array, axis);
    if (written->kind == SUBSCRIPT_TRIPLET || read->kind == SUBSCRIPT_TRIPLET) {
        dependence->needs_copy |= !found.is_known || written->kind != read->kind;
        dependence->forward_axes |= found.distance < 0 ? axis_bit : 0;
        dependence->backward_axes |= found.distance > 0 ? axis_bit : 0;
    }
    return !found.are_apart;
}

static void compare_designators(const Comparison *comparison, const Value *source)
{
    static const Subscript whole = {.kind = SUBSCRIPT_TRIPLET};
    Path a = path_of(comparison->target, false), b = path_of(source, false);
    Dependence found = *comparison->dependence;
    found.needs_copy |= !comparison->is_aligned || a.is_partial || b.is_partial;
    int common = common_links(&a, &b);
    found.needs_copy |= common != a.links.count || common != b.links.count;
    unsigned axis_bit = 1;
    for (int link = 0; link < common; link++) {
        const Link *written = &a.links.items[link], *read = &b.links.items[link];
        bool is_final = !has_pointer_from(&a, link + 1) && !has_pointer_from(&b, link + 1);
        for (int k = 0; k < written->symbol->rank; k++) {
            const Subscript *left = written->subscripts ? &written->subscripts[k] : &whole;
            const Subscript *right = read->subscripts ? &read->subscripts[k] : &whole;
            if (!is_final)
                found.needs_copy |= !same_value(left->index, right->index);
            else if (!relate(comparison->routine, (const Subscript *[]){left, right},
                             written->symbol, k, axis_bit, &found))
                return;
            axis_bit <<= left->kind != SUBSCRIPT_SCALAR;
        }
    }
    *comparison->dependence = found;
}

// Scalars, function results and most constructors are evaluated before any element is assigned.
static void compare(Value *value, void *context)
{
    Comparison inner = *(Comparison *)context;
    Dependence *dependence = inner.dependence;
    if (value->rank == 0 || value->constant)
        return;
    if (value_is_designator(value)) {
        for (const Value *part = value; part; part = part->base)
            VEC_EACH (subscript, part->subscripts)
                if (subscript->kind == SUBSCRIPT_VECTOR)
                    compare(subscript->index,
                            &(Comparison){inner.routine, inner.target, false, dependence});
        if (value_is_variable(value) && may_share_storage(inner.target, value))
            compare_designators(&inner, value);
    } else if (value->kind == VALUE_ARRAY) {
        dependence->needs_copy |=
            constructor_is_lazy(value) && reads_storage_of(inner.routine, value, inner.target);
    } else if (value->kind != VALUE_CALL || symbol_is_elemental(value->symbol)) {
        dependence->needs_copy |= value->kind == VALUE_CALL &&
                                  callee_may_read(inner.routine->lowering, value, inner.target);
        inner.is_aligned &= value->kind != VALUE_INTRINSIC ||
                            intrinsic_row(value->intrinsic)->class == CLASS_ELEMENTAL;
        value_each_child(value, compare, &inner);
    }
}

Dependence dependence_of(Routine *r, const Value *target, const Value *value)
{
    Dependence dependence = {0};
    compare((Value *)value, &(Comparison){r, target, true, &dependence});
    dependence.needs_copy |= (dependence.forward_axes & dependence.backward_axes) != 0;
    return dependence;
}
