// Decides whether designators overlap, so that array assignments make temporaries only when they
// must.
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/usage.h"

// One name of a designator, with its subscripts if it has any.
typedef struct {
    const Symbol *symbol;
    const Subscript *subscripts;
} Link;

enum { MOST_LINKS = 16 };

typedef struct {
    struct {
        Link items[MOST_LINKS];
        int count;
    } links;
    bool is_partial; // it ends in a substring or a complex part
    bool has_more;   // it has more links, which may include a pointer
} Path;

typedef struct {
    const Value *target;
    bool is_aligned; // the visited value's elements correspond to the target's
    Dependence *dependence;
} Comparison;

bool same_value(const Value *left, const Value *right)
{
    int64_t a = 0, b = 0;
    if (left == right || !left || !right)
        return left == right;
    if (value_integer(left, &a) && value_integer(right, &b))
        return a == b;
    if (left->kind != right->kind || left->kind == VALUE_LITERAL || left->symbol != right->symbol ||
        left->op != right->op || left->intrinsic != right->intrinsic ||
        left->is_imaginary != right->is_imaginary || !same_value(left->base, right->base) ||
        left->operands.count != right->operands.count ||
        left->subscripts.count != right->subscripts.count ||
        (left->kind == VALUE_CALL && value_has_side_effect(left)))
        return false;
    for (int k = 0; k < left->operands.count; k++) {
        if (!same_value(left->operands.items[k], right->operands.items[k]))
            return false;
    }
    for (int k = 0; k < left->subscripts.count; k++) {
        const Subscript *x = &left->subscripts.items[k], *y = &right->subscripts.items[k];
        if (x->kind != y->kind || !same_value(x->index, y->index) ||
            !same_value(x->lower, y->lower) || !same_value(x->upper, y->upper) ||
            !same_value(x->stride, y->stride))
            return false;
    }
    return true;
}

static void trace(Path *path, const Value *value, bool follows_associates)
{
    const Value *selector = value->kind == VALUE_SYMBOL ? value->symbol->selector : NULL;
    if (follows_associates && selector && value_is_variable(selector)) {
        trace(path, selector, true);
        return;
    }
    if (value->base && value_is_designator(value->base))
        trace(path, value->base, follows_associates);
    bool is_name = value->kind == VALUE_SYMBOL || value->kind == VALUE_COMPONENT;
    if (path->links.count == MOST_LINKS)
        path->is_partial = path->has_more = true;
    else if (is_name)
        path->links.items[path->links.count++] = (Link){value->symbol, NULL};
    else if (value->kind == VALUE_ELEMENT && path->links.count > 0)
        VEC_LAST(path->links).subscripts = value->subscripts.items;
    else
        path->is_partial = true;
}

static Path path_of(const Value *value, bool follows_associates)
{
    Path path = {0};
    trace(&path, value, follows_associates);
    return path;
}

static bool has_pointer_from(const Path *path, int first)
{
    for (int k = first; k < path->links.count; k++) {
        if (symbol_has(path->links.items[k].symbol, ATTR_POINTER))
            return true;
    }
    return path->has_more;
}

static bool is_overlaid(const Symbol *root)
{
    return root->cray_pointer || root->is_equivalenced ||
           (root->space == SPACE_SHARED && root->shape == SHAPE_ASSUMED_SIZE);
}

// Whether `path` may be another name for `other`.
static bool may_reach(const Path *path, const Path *other, bool types_agree)
{
    const Symbol *root = path->links.items[0].symbol, *other_root = other->links.items[0].symbol;
    bool is_target = symbol_has(other_root, ATTR_TARGET) || has_pointer_from(other, 0);
    if (is_overlaid(root) && root != other_root)
        return is_target || is_overlaid(other_root) || other_root->space == SPACE_SHARED;
    bool is_target_dummy = root->is_dummy && symbol_has(root, ATTR_TARGET) && root != other_root;
    return (has_pointer_from(path, 0) || is_target_dummy) && is_target && types_agree;
}

static int common_links(const Path *left, const Path *right)
{
    int count = 0;
    while (count < left->links.count && count < right->links.count &&
           left->links.items[count].symbol == right->links.items[count].symbol)
        count++;
    return count;
}

static bool may_hold(Type whole, Type part)
{
    return whole.class == TYPE_DERIVED || whole.class == part.class ||
           (whole.class == TYPE_COMPLEX && part.class == TYPE_REAL);
}

static bool is_plain_variable(const Value *value)
{
    const Symbol *symbol = value->symbol;
    return value->kind == VALUE_SYMBOL && !symbol->selector && !is_overlaid(symbol) &&
           !(symbol->attributes & (ATTR_BIT(ATTR_POINTER) | ATTR_BIT(ATTR_TARGET)));
}

bool may_share_storage(const Value *left, const Value *right)
{
    if (is_plain_variable(left) && is_plain_variable(right))
        return left->symbol == right->symbol;
    Path a = path_of(left, true), b = path_of(right, true);
    if (a.links.count == 0 || b.links.count == 0)
        return false;
    int common = common_links(&a, &b);
    if (common == a.links.count || common == b.links.count)
        return true;
    if (common > 0 && !has_pointer_from(&a, common) && !has_pointer_from(&b, common))
        return false;
    bool types_agree = may_hold(left->type, right->type) || may_hold(right->type, left->type);
    return may_reach(&a, &b, types_agree) || may_reach(&b, &a, types_agree);
}

enum { DEEPEST_CALL = 3 };

typedef struct {
    const Scope *scope;
    int depth;
    bool holds;
} Containment;

static bool is_self_contained(const Symbol *callee, int depth);

static void check_contained(Value *value, void *context)
{
    Containment *check = context;
    const Symbol *symbol = value->symbol;
    if (!symbol || !check->holds)
        return;
    if (value->kind == VALUE_CALL)
        check->holds = !value->binding && is_self_contained(symbol, check->depth + 1);
    else if (symbol_has(symbol, ATTR_POINTER) || symbol->cray_pointer)
        check->holds = false;
    else if (symbol->kind == SYMBOL_VARIABLE && symbol->space != SPACE_CONSTANT && !symbol->builtin)
        check->holds = scope_contains(check->scope, symbol->scope);
}

static void check_tree(Value *value, void *context)
{
    value_walk(value, check_contained, context);
}

// Whether it can see no variables but its arguments and its own.
static bool is_self_contained(const Symbol *callee, int depth)
{
    if (is_library_procedure(callee))
        return true;
    if (!callee->definition || callee->is_dummy || depth > DEEPEST_CALL)
        return false;
    const Unit *unit = callee->definition->unit;
    Containment check = {unit->info->scope, depth, true};
    VEC_EACH (stmt, unit->body)
        each_nested_value(*stmt, check_tree, &check);
    return check.holds;
}

static bool callee_may_read(const Value *call, const Value *designator)
{
    const Symbol *callee = call->symbol;
    Path path = path_of(designator, true);
    if (!callee || path.links.count == 0 || is_library_procedure(callee))
        return false;
    if (callee->kind == SYMBOL_STATEMENT_FUNCTION)
        return calls_may_read(callee->body, designator);
    if (callee->runs == RUNS_ON_HOST)
        return false;
    const Symbol *root = path.links.items[0].symbol;
    bool is_exposed = is_internal_procedure(callee) || variable_has_exporter(root) ||
                      root->common || has_pointer_from(&path, 0) || symbol_has(root, ATTR_TARGET);
    return is_exposed && (call->binding || !is_self_contained(callee, 0));
}

static void note_reading_call(Value *value, void *context)
{
    Comparison *comparison = context;
    comparison->dependence->needs_copy |=
        value->kind == VALUE_CALL && callee_may_read(value, comparison->target);
}

bool calls_may_read(const Value *value, const Value *designator)
{
    Dependence dependence = {0};
    value_walk((Value *)value, note_reading_call, &(Comparison){designator, false, &dependence});
    return dependence.needs_copy;
}

bool reads_storage_of(const Value *value, const Value *designator)
{
    ValueList references = references_of(value);
    VEC_EACH (reference, references)
        if (may_share_storage(designator, *reference))
            return true;
    return calls_may_read(value, designator);
}

// Splits a subscript into a constant and the rest, which is NULL if there is none.
static const Value *without_offset(const Value *value, int64_t *offset)
{
    int64_t known = 0;
    if (value_integer(value, &known)) {
        *offset += known;
        return NULL;
    }
    if (value->kind == VALUE_PARENTHESES)
        return without_offset(value->operands.items[0], offset);
    if (value->kind != VALUE_BINARY || (value->op != OP_ADD && value->op != OP_SUBTRACT))
        return value;
    Value **terms = value->operands.items;
    bool is_last = value_integer(terms[1], &known);
    if (!is_last && (value->op == OP_SUBTRACT || !value_integer(terms[0], &known)))
        return value;
    *offset += value->op == OP_ADD ? known : -known;
    return without_offset(terms[is_last ? 0 : 1], offset);
}

// Whether `to - from` is a constant. NULL stands for the lower bound of the axis.
static bool constant_distance(const Value *from, const Value *to, const Symbol *array, int axis,
                              int64_t *distance)
{
    int64_t start = 0, end = 0;
    if ((!from != !to) && !symbol_lower_bound(array, axis, from ? &end : &start))
        return false;
    from = from ? without_offset(from, &start) : NULL;
    to = to ? without_offset(to, &end) : NULL;
    *distance = end - start;
    return same_value(from, to);
}

static bool lies_beyond(const Subscript *range, const Subscript *other, const Symbol *array, int k)
{
    int64_t gap = 0;
    const Value *first = range->kind == SUBSCRIPT_SCALAR ? range->index : range->lower;
    const Value *last = other->kind == SUBSCRIPT_SCALAR ? other->index : other->upper;
    return !range->stride && !other->stride && last &&
           constant_distance(last, first, array, k, &gap) && gap > 0;
}

// Adds what one pair of subscripts demands; returns false if they never meet.
static bool relate(const Subscript *written, const Subscript *read, const Symbol *array, int k,
                   unsigned axis_bit, Dependence *dependence)
{
    int64_t distance = 0, stride = 1;
    bool has_vector = written->kind == SUBSCRIPT_VECTOR || read->kind == SUBSCRIPT_VECTOR;
    if (!has_vector &&
        (lies_beyond(written, read, array, k) || lies_beyond(read, written, array, k)))
        return false;
    if (written->kind == SUBSCRIPT_SCALAR && read->kind == SUBSCRIPT_SCALAR)
        return true;
    if (has_vector || written->kind != read->kind || !same_value(written->stride, read->stride) ||
        !constant_distance(written->lower, read->lower, array, k, &distance) ||
        (distance != 0 && read->stride && (!value_integer(read->stride, &stride) || stride == 0))) {
        dependence->needs_copy = true;
        return true;
    }
    if (distance / stride > 0)
        dependence->forward_axes |= axis_bit;
    if (distance / stride < 0)
        dependence->backward_axes |= axis_bit;
    return distance % stride == 0;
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
            else if (!relate(left, right, written->symbol, k, axis_bit, &found))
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
                    compare(subscript->index, &(Comparison){inner.target, false, dependence});
        if (value_is_variable(value) && may_share_storage(inner.target, value))
            compare_designators(&inner, value);
    } else if (value->kind == VALUE_ARRAY) {
        dependence->needs_copy |=
            constructor_is_lazy(value) && reads_storage_of(value, inner.target);
    } else if (value->kind != VALUE_CALL || symbol_is_elemental(value->symbol)) {
        dependence->needs_copy |= value->kind == VALUE_CALL && callee_may_read(value, inner.target);
        inner.is_aligned &= value->kind != VALUE_INTRINSIC ||
                            intrinsic_row(value->intrinsic)->class == CLASS_ELEMENTAL;
        value_each_child(value, compare, &inner);
    }
}

Dependence dependence_of(const Value *target, const Value *value)
{
    Dependence dependence = {0};
    compare((Value *)value, &(Comparison){target, true, &dependence});
    dependence.needs_copy |= (dependence.forward_axes & dependence.backward_axes) != 0;
    return dependence;
}
