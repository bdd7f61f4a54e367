// Names each element by its own array, in place of a view or a pointer into that: what an inlined
// dummy, an `associate` or a row pointer leaves. Those that are then unused are dropped.
#include "ir/passes/arrays/arrays.h"

typedef struct {
    IrVariable *array;
    IrExprList starts;   // the subscripts of the view's first element
    unsigned fixed_axes; // the array's, that the view does not run along
    int *axes;           // for each of the view's
    int64_t *steps;
} Alias;

typedef struct {
    IrKnowledge known; // with the indices and the constants that are in scope
    GHashTable *aliases, *pointers;
    bool has_changed;
} Resolver;

IrVariable *ir_array_pointed_into(const IrExpr *address, IrExprList *subscripts)
{
    const IrExpr *place = address->kind == IR_ADDRESS ? ir_operand(address, 0) : address;
    IrVariable *array = place->kind == IR_ELEMENT || place->kind == IR_BASE
                            ? ir_plain_variable(ir_operand(place, 0))
                            : NULL;
    if (!array || !array->rank || (place == address) != (place->kind == IR_BASE))
        return NULL;
    for (int axis = 0; axis < array->rank; axis++)
        VEC_PUSH(*subscripts,
                 place == address ? array->dimensions[axis].lower : ir_operand(place, axis + 1));
    return array;
}

static Alias element_at(const IrExpr *address)
{
    Alias alias = {0};
    alias.array = ir_array_pointed_into(address, &alias.starts);
    return alias;
}

static bool has_fixed_start(const Resolver *resolver, const Alias *alias)
{
    VEC_EACH (start, alias->starts)
        if (!ir_is_fixed(&resolver->known, *start))
            return false;
    return alias->array;
}

static bool starts_adjacent(const IrVariable *array)
{
    return !array->dimensions[0].stride || is_literal(array->dimensions[0].stride, 1);
}

// Whether the subscripts from `first` to `last` stay on the axis; all of it, if they must fill it.
static bool stays_on_axis(const Resolver *resolver, const IrVariable *array, int axis, IrSpan used,
                          bool fills)
{
    IrKnowledge known = resolver->known;
    if (!ir_is_fixed(&known, array->dimensions[axis].lower) ||
        !ir_is_fixed(&known, ir_reachable_extent(array, axis)))
        return false;
    const IrSpan whole = ir_axis_span(array, axis);
    ir_assume_at_most(&known, whole.first, whole.last);
    return ir_proves_at_most(&known, whole.first, used.first) &&
           ir_proves_at_most(&known, used.last, whole.last) &&
           (!fills || (ir_proves_at_most(&known, used.first, whole.first) &&
                       ir_proves_at_most(&known, whole.last, used.last)));
}

// ---- Views ----

// Finds the array's axis that one of the view's runs along.
static bool follow_axis(const Resolver *resolver, const IrVariable *view, int k, Alias *alias)
{
    const IrVariable *array = alias->array;
    IrExpr *stride = view->dimensions[k].stride;
    alias->steps[k] = 1;
    if (!k && (!stride || is_literal(stride, 1)))
        return starts_adjacent(array);
    if (stride) {
        const IrSum sum = ir_sum_of(NULL, stride);
        const IrExpr *factor = sum.terms[0].factor;
        if (sum.count != 1 || sum.constant || factor->kind != IR_STRIDE ||
            ir_plain_variable(ir_operand(factor, 0)) != array)
            return false;
        alias->axes[k] = (int)factor->integer;
        alias->steps[k] = sum.terms[0].coefficient;
        return true;
    }
    int before = alias->axes[k - 1];
    IrExpr *start = alias->starts.items[before], *extent = view->dimensions[k - 1].extent;
    alias->axes[k] = before + 1;
    return before + 1 < array->rank && !array->dimensions[before + 1].stride &&
           alias->steps[k - 1] == 1 && ir_is_fixed(&resolver->known, extent) &&
           stays_on_axis(resolver, array, before,
                         (IrSpan){start, plus(start, minus(extent, number(1)))}, true);
}

static Alias *alias_of(const Resolver *resolver, const IrVariable *view)
{
    Alias alias = element_at(view->base);
    const IrVariable *array = alias.array;
    if (!has_fixed_start(resolver, &alias) || !ir_same_type(array->type, view->type) ||
        view->is_volatile != array->is_volatile)
        return NULL;
    alias.axes = NEW_ARRAY(int, view->rank);
    alias.steps = NEW_ARRAY(int64_t, view->rank);
    alias.fixed_axes = (1U << array->rank) - 1;
    for (int k = 0; k < view->rank; k++) {
        if (!ir_is_fixed(&resolver->known, view->dimensions[k].lower) ||
            !follow_axis(resolver, view, k, &alias) || !(alias.fixed_axes >> alias.axes[k] & 1))
            return NULL;
        alias.fixed_axes &= ~(1U << alias.axes[k]);
    }
    // A section stays on its axes, but a sequence of elements may run on into the next column.
    int last = alias.axes[view->rank - 1];
    IrExpr *start = alias.starts.items[last], *extent = ir_reachable_extent(view, view->rank - 1);
    bool is_section = view->base->kind == IR_ADDRESS && view->base->integer == alias.fixed_axes;
    if (last < array->rank - 1 && !is_section &&
        !(alias.steps[view->rank - 1] == 1 && ir_is_fixed(&resolver->known, extent) &&
          stays_on_axis(resolver, array, last,
                        (IrSpan){start, plus(start, minus(extent, number(1)))}, false)))
        return NULL;
    Alias *kept = NEW(Alias);
    *kept = alias;
    return kept;
}

static IrExpr *aliased_element(IrRewriter *rewriter, const Alias *alias, const IrExpr *element)
{
    const IrVariable *view = ir_operand(element, 0)->variable;
    IrExpr *own = ir_element(ir_use(alias->array), alias->starts);
    for (int k = 0; element->kind == IR_ELEMENT && k < view->rank; k++) {
        IrExpr **subscript = &own->operands.items[alias->axes[k] + 1];
        IrExpr *offset =
            minus(ir_rewritten(rewriter, ir_operand(element, k + 1)), view->dimensions[k].lower);
        *subscript = plus(*subscript, times(number(alias->steps[k]), offset));
    }
    return own;
}

// ---- Pointers ----

static bool is_given_pointer(const IrExpr *pointer)
{
    const IrVariable *given = ir_plain_variable(pointer);
    return given && given->type->kind == IR_POINTER && !given->rank && !ir_is_scalar(given) &&
           !given->facts->assignments && !given->facts->changed_unseen;
}

// The element `offset` past a pointer. Over several axes, the offset must fall apart by the
// extents.
static IrExpr *pointed_element(const Resolver *resolver, IrExpr *pointer, IrExpr *offset)
{
    IrExpr *far = ir_cast(long_type(), offset);
    bool is_moved = false;
    for (; pointer->kind == IR_BINARY && pointer->op == IR_OP_ADD;
         pointer = ir_operand(pointer, 0)) {
        offset = plus(offset, ir_operand(pointer, 1));
        far = plus(far, ir_cast(long_type(), ir_operand(pointer, 1)));
        is_moved = true;
    }
    if (is_moved && is_given_pointer(pointer) && ir_only_reads(far))
        return ir_subscript(pointer, far);
    const Alias alias = element_at(pointer);
    const IrVariable *array = alias.array;
    if (!array || !alias.starts.items || !starts_adjacent(array) || pointer->type->is_volatile)
        return NULL;
    IrExprList subscripts = {0};
    for (int axis = 0; axis < array->rank - 1; axis++) {
        IrExpr *extent = array->dimensions[axis].extent, *rest = offset;
        if (array->dimensions[axis + 1].stride || !ir_is_fixed(&resolver->known, offset))
            return NULL;
        offset = ir_divided(offset, ir_simplified(&resolver->known, extent), &rest);
        rest = plus(alias.starts.items[axis], rest);
        if (!stays_on_axis(resolver, array, axis, (IrSpan){rest, rest}, false))
            return NULL;
        VEC_PUSH(subscripts, rest);
    }
    IrExpr *start = VEC_LAST(alias.starts);
    VEC_PUSH(subscripts, is_literal(start, 0) ? offset : plus(start, offset));
    return ir_element(ir_use(alias.array), subscripts);
}

static bool is_fixed_pointer(const Resolver *resolver, IrExpr *pointer)
{
    if (pointer->kind == IR_BINARY && pointer->op == IR_OP_ADD)
        return ir_is_fixed(&resolver->known, ir_operand(pointer, 1)) &&
               is_fixed_pointer(resolver, ir_operand(pointer, 0));
    const Alias alias = element_at(pointer);
    return is_given_pointer(pointer) || has_fixed_start(resolver, &alias);
}

// ---- Statements ----

static IrExpr *resolved(IrRewriter *rewriter, IrExpr *expr)
{
    Resolver *resolver = rewriter->context;
    IrExpr *first = expr->operands.count ? ir_operand(expr, 0) : NULL, *result = NULL;
    bool is_address = first && expr->kind == IR_ADDRESS && first->kind == IR_ELEMENT;
    const Alias *alias = g_hash_table_lookup(
        resolver->aliases, ir_plain_variable(is_address ? ir_operand(first, 0) : first));
    if (expr->kind == IR_VARIABLE) {
        result = g_hash_table_lookup(resolver->pointers, expr->variable);
    } else if (alias && expr->kind == IR_ELEMENT) {
        result = aliased_element(rewriter, alias, expr);
    } else if (alias && (is_address || expr->kind == IR_BASE)) {
        result = ir_address(aliased_element(rewriter, alias, is_address ? first : expr));
        result->integer = alias->fixed_axes;
        for (int k = 0; is_address && k < first->operands.count - 1; k++)
            result->integer |= (expr->integer >> k & 1) << alias->axes[k];
    } else if (alias && expr->kind == IR_STRIDE) {
        result = ir_cast(expr->type,
                         times(number(alias->steps[expr->integer]),
                               ir_bound(IR_STRIDE, alias->array, alias->axes[expr->integer])));
    } else if (first && (expr->kind == IR_SUBSCRIPT || expr->kind == IR_DEREFERENCE)) {
        IrExpr *pointer = first->type->kind == IR_POINTER ? ir_rewritten(rewriter, first) : NULL;
        IrExpr *offset = pointer && expr->kind == IR_SUBSCRIPT
                             ? ir_rewritten(rewriter, ir_operand(expr, 1))
                             : number(0);
        result = pointer ? pointed_element(resolver, pointer, offset) : NULL;
        if (pointer && !result)
            return expr->kind == IR_SUBSCRIPT ? ir_subscript(pointer, offset)
                                              : ir_dereference(pointer);
    }
    resolver->has_changed |= result != NULL;
    return result;
}

static void resolve_list(Resolver *resolver, IrStmtList list)
{
    IrRewriter rewriter = {NULL, resolved, resolver, true};
    IrVariableList constants = {0};
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        ir_rewrite_own(&rewriter, statement);
        IrVariable *variable = statement->variable;
        const IrInequality *outside = resolver->known.inequalities;
        int64_t step = 1;
        bool is_constant = statement->kind == IR_DECLARE && variable->initial && !variable->rank &&
                           !variable->by_reference && variable->facts->assignments == 1 &&
                           !variable->facts->changed_unseen;
        Alias *alias =
            statement->kind == IR_DECLARE && variable->base ? alias_of(resolver, variable) : NULL;
        if (alias)
            g_hash_table_insert(resolver->aliases, variable, alias);
        if (is_constant && variable->type->kind == IR_POINTER &&
            ir_same_type(variable->type, variable->initial->type) &&
            is_fixed_pointer(resolver, variable->initial))
            g_hash_table_insert(resolver->pointers, variable, variable->initial);
        bool is_added = (is_constant || statement->kind == IR_DO) &&
                        g_hash_table_add(resolver->known.fixed, variable->facts);
        if (is_added && is_constant)
            VEC_PUSH_PASSING(constants, variable);
        if (statement->kind == IR_DO && (!statement->step || ir_constant(statement->step, &step))) {
            IrExpr *ends[] = {statement->first, statement->last}, *index = ir_use(variable);
            for (int k = 0; k < 2; k++)
                if (ir_is_fixed(&resolver->known, ends[k]) && !ir_count_uses(ends[k], variable))
                    ir_assume_at_most(&resolver->known, (step > 0) == k ? index : ends[k],
                                      (step > 0) == k ? ends[k] : index);
        }
        resolve_list(resolver, statement->body);
        resolve_list(resolver, statement->otherwise);
        resolver->known.inequalities = outside;
        if (is_added && !is_constant)
            g_hash_table_remove(resolver->known.fixed, variable->facts);
    }
    VEC_EACH (variable, constants)
        g_hash_table_remove(resolver->known.fixed, (*variable)->facts);
}

// Backwards, so that a declaration comes after all its uses.
static void drop_unused(IrStmtList *list, GHashTable *used)
{
    IrStmtList kept = {0};
    for (int k = list->count - 1; k >= 0; k--) {
        IrStmt *statement = list->items[k];
        const IrVariable *variable = statement->variable;
        IrExprList parts = ir_all_own_expressions(statement);
        bool is_needed = statement->kind != IR_DECLARE || g_hash_table_contains(used, variable) ||
                         variable->storage != IR_LOCAL || (variable->rank && !variable->base);
        for (int part = 0; !is_needed && part < parts.count; part++)
            is_needed = !ir_only_reads(parts.items[part]);
        if (!is_needed)
            continue;
        drop_unused(&statement->body, used);
        drop_unused(&statement->otherwise, used);
        g_hash_table_add(used, (void *)variable);
        VEC_EACH (part, parts)
            g_hash_table_add(used, ir_plain_variable(*part));
        VEC_PUSH_PASSING(kept, statement);
    }
    *list = (IrStmtList){0};
    while (kept.count)
        VEC_PUSH(*list, kept.items[--kept.count]);
}

void ir_drop_unused_declarations(IrFunction *function)
{
    drop_unused(&function->body, arena_table_passing());
}

bool ir_resolve_views(const IrTrial *trial)
{
    Resolver resolver = {trial->known, arena_table_passing(), .pointers = arena_table_passing()};
    if (!trial->has_unstructured_jumps)
        resolve_list(&resolver, trial->function->body);
    ir_drop_unused_declarations(trial->function);
    return resolver.has_changed;
}
