// Compares designators by their names.
#include "sema/fortran/expressions/association.h"

static bool is_impure_call(const Value *value)
{
    if (value->kind != VALUE_CALL)
        return false;
    const Symbol *callee = value->symbol;
    return callee->kind == SYMBOL_STATEMENT_FUNCTION ? value_has_side_effect(callee->body)
                                                     : !symbol_is_pure(callee);
}

bool value_has_side_effect(const Value *value)
{
    return value_any(value, is_impure_call);
}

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

Path path_of(const Value *designator, bool follows_associates)
{
    Path path = {0};
    trace(&path, designator, follows_associates);
    return path;
}

bool has_pointer_from(const Path *path, int first)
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

int common_links(const Path *left, const Path *right)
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
