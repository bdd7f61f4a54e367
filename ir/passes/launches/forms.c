// Takes subscripts and addresses apart into forms.
#include "ir/passes/launches/forms.h"

#include "base/arena.h"

enum { DEEPEST = 24 };

// ---- Forms ----

bool ir_form_is_fixed(const IrForm *form)
{
    for (int axis = 0; axis < MOST_AXES; axis++)
        if (form->multiples[axis] && !is_literal(form->multiples[axis], 0))
            return false;
    return !form->span_count;
}

static bool add_span(IrForm *form, IrExpr *stride, IrExpr *count)
{
    if (form->span_count == MOST_SPANS)
        return false;
    form->spans[form->span_count].stride = stride;
    form->spans[form->span_count++].count = count;
    return true;
}

bool ir_add_to_form(IrForm *form, const IrForm *part, IrExpr *factor)
{
    form->offset = plus(form->offset, times(factor, part->offset));
    for (int axis = 0; axis < MOST_AXES; axis++)
        if (part->multiples[axis])
            form->multiples[axis] = plus(form->multiples[axis] ? form->multiples[axis] : number(0),
                                         times(factor, part->multiples[axis]));
    for (int k = 0; k < part->span_count; k++)
        if (!add_span(form, times(factor, part->spans[k].stride), part->spans[k].count))
            return false;
    return true;
}

// ---- Integers ----

// What the plan passes for a parameter that the kernel does not change; else NULL.
static IrExpr *argument_for(IrFormSite site, const IrVariable *variable)
{
    if (!variable || variable->storage != IR_INPUT ||
        (!variable->by_reference &&
         (variable->facts->assignments || variable->facts->changed_unseen)))
        return NULL;
    for (int k = 0; k < site.kernel->parameters.count; k++)
        if (site.kernel->parameters.items[k] == variable)
            return site.arguments.items[k];
    return NULL;
}

// The value of a local that is assigned in one place, to which the site moves; else NULL.
static IrExpr *definition_at(IrFormSite *site, const IrExpr *expr)
{
    const IrVariable *variable = ir_plain_variable(expr);
    IrExpr *value = variable && variable->storage == IR_LOCAL && !variable->facts->changed_unseen
                        ? ir_definition_of(site->effects, expr)
                        : NULL;
    if (value)
        site->context = ir_accesses_to(site->effects, variable)->writes.items[0]->context;
    return value;
}

// As an expression of the plan, if it is the same in all iterations; else NULL.
static IrExpr *fixed_value(IrFormSite site, IrExpr *expr)
{
    IrForm form;
    return expr && ir_form_of(site, expr, &form) && ir_form_is_fixed(&form) ? form.offset : NULL;
}

// A view's bounds mean what they did at its declaration, so no loop's index is known for them.
static IrExpr *view_bound(IrFormSite site, const IrVariable *view, IrExprKind kind, int axis)
{
    const IrDimension *dimension = &view->dimensions[axis];
    site.context = NULL;
    if (kind == IR_LOWER)
        return fixed_value(site, dimension->lower);
    if (kind == IR_EXTENT) {
        IrExpr *extent = fixed_value(site, dimension->extent);
        return extent ? at_least_zero(extent) : NULL;
    }
    if (dimension->stride || !axis)
        return dimension->stride ? fixed_value(site, dimension->stride) : number(1);
    IrExpr *stride = view_bound(site, view, IR_STRIDE, axis - 1);
    IrExpr *extent = fixed_value(site, dimension[-1].extent);
    return stride && extent ? times(stride, extent) : NULL;
}

// The operation itself, on the host. It must not fault where the kernel would have skipped it.
static IrExpr *evaluated(IrFormSite site, IrExpr *expr)
{
    const IrVariable *variable = ir_enclosing_scalar(expr);
    if (expr->kind == IR_VARIABLE)
        return variable->by_reference ? NULL : argument_for(site, variable);
    IrExpr *copy = ir_copy_node(expr);
    if (expr->kind == IR_MEMBER)
        return variable && (copy->operands.items[0] = evaluated(site, ir_operand(expr, 0))) ? copy
                                                                                            : NULL;
    if (expr->kind >= IR_LOWER && expr->kind <= IR_STRIDE) {
        const IrVariable *view = ir_plain_variable(ir_operand(expr, 0));
        return view && view->rank ? view_bound(site, view, expr->kind, (int)expr->integer) : NULL;
    }
    const bool divides = expr->op == IR_OP_DIVIDE || expr->op == IR_OP_REMAINDER;
    int64_t divisor = 0;
    if ((expr->kind != IR_CAST && expr->kind != IR_UNARY && expr->kind != IR_BINARY &&
         expr->kind != IR_CONDITIONAL) ||
        (divides && !(ir_constant(ir_operand(expr, 1), &divisor) && divisor > 0)))
        return NULL;
    VEC_EACH (operand, copy->operands) {
        IrExpr *value = fixed_value(site, *operand);
        if (!value)
            return NULL;
        *operand = ir_cast((*operand)->type, value);
    }
    return copy;
}

IrExpr *ir_form_of_trips(IrFormSite site, const IrStmt *loop, IrForm *first, IrExpr **step)
{
    IrForm length;
    *step = loop->step ? fixed_value(site, loop->step) : number(1);
    if (!*step || !ir_constant(*step, NULL) || is_literal(*step, 0) ||
        !ir_form_of(site, loop->first, first) || !ir_form_of(site, loop->last, &length) ||
        !ir_add_to_form(&length, first, number(-1)) || !ir_form_is_fixed(&length))
        return NULL;
    return at_least_zero(trip_count(number(0), length.offset, *step));
}

static bool form_of_index(IrFormSite site, const IrVariable *variable, IrForm *form)
{
    for (int axis = 0; axis < site.kernel->mapped.count; axis++)
        if (site.kernel->mapped.items[axis].variable == variable) {
            form->multiples[axis] = number(1);
            return !variable->facts->assignments && !variable->facts->changed_unseen;
        }
    for (const IrContext *inner = site.context; inner && inner->outer; inner = inner->outer) {
        const IrStmt *loop = inner->outer->statement;
        if (loop->kind != IR_DO || loop->variable != variable)
            continue;
        IrExpr *step = NULL;
        site.context = inner->outer;
        IrExpr *trips = ir_form_of_trips(site, loop, form, &step);
        return trips && add_span(form, step, trips);
    }
    return false;
}

// The lowest and the highest offset of a form whose spans all have a stride of 1.
static bool find_ends(const IrForm *form, IrExpr **low, IrExpr **high)
{
    *low = *high = form->offset;
    for (int k = 0; k < form->span_count; k++) {
        if (!is_literal(form->spans[k].stride, 1))
            return false;
        *high = plus(*high, minus(form->spans[k].count, number(1)));
    }
    return true;
}

static bool have_same_multiples(const IrForm *one, const IrForm *other)
{
    for (int axis = 0; axis < MOST_AXES; axis++)
        if (!ir_same_expression(one->multiples[axis] ? one->multiples[axis] : number(0),
                                other->multiples[axis] ? other->multiples[axis] : number(0)))
            return false;
    return true;
}

// A local that is assigned in a few places, as the index of an upwind neighbour is, lies somewhere
// between the least and the greatest of those values.
static bool form_of_choice(IrFormSite site, const IrVariable *variable, IrForm *form)
{
    enum { MOST_CHOICES = 4 };
    const IrAccessGroup *group = ir_accesses_to(site.effects, variable);
    if (!group || group->writes.count < 2 || group->writes.count > MOST_CHOICES ||
        variable->by_reference || variable->facts->changed_unseen ||
        !g_hash_table_contains(site.effects->declared, variable))
        return false;
    IrExpr *least = NULL, *greatest = NULL;
    site.depth += DEEPEST / 4;
    VEC_EACH (write, group->writes) {
        IrExpr *value = ir_assigned_value(*write), *low = NULL, *high = NULL;
        IrForm choice;
        site.context = (*write)->context;
        if (!value || !ir_form_of(site, value, &choice) || !find_ends(&choice, &low, &high) ||
            (least && !have_same_multiples(form, &choice)))
            return false;
        *form = choice;
        least = least ? combine(IR_OP_MIN, least, low) : low;
        greatest = greatest ? combine(IR_OP_MAX, greatest, high) : high;
    }
    form->offset = least;
    form->span_count = 0;
    return add_span(form, number(1), plus(minus(greatest, least), number(1)));
}

// Arithmetic that may wrap round is taken apart only where it has all 64 bits.
bool ir_form_of(IrFormSite site, IrExpr *expr, IrForm *form)
{
    const IrType *type = expr->type;
    *form = (IrForm){.offset = number(0)};
    if ((!ir_is_integer(type) && type->kind != IR_BOOL) || ++site.depth > DEEPEST)
        return false;
    int64_t known = 0;
    IrExpr *definition = definition_at(&site, expr);
    if (definition)
        return ir_form_of(site, definition, form);
    if (ir_constant(expr, &known)) {
        form->offset = number(known);
        return true;
    }
    if (expr->kind == IR_VARIABLE && expr->variable->storage == IR_LOCAL)
        return form_of_index(site, expr->variable, form) ||
               form_of_choice(site, expr->variable, form);
    const bool is_exact = type->kind == IR_INDEX || type->bytes >= (type->kind == IR_INT ? 4 : 8);
    const IrOperator op = expr->kind == IR_UNARY || expr->kind == IR_BINARY ? expr->op : IR_OP_NONE;
    IrForm left, right;
    if (is_exact && (expr->kind == IR_CAST || op == IR_OP_GROUP || op == IR_OP_NEGATE) &&
        ir_form_of(site, ir_operand(expr, 0), &left))
        return ir_add_to_form(form, &left, number(op == IR_OP_NEGATE ? -1 : 1));
    if (is_exact && (op == IR_OP_ADD || op == IR_OP_SUBTRACT || op == IR_OP_MULTIPLY)) {
        if (!ir_form_of(site, ir_operand(expr, 0), &left) ||
            !ir_form_of(site, ir_operand(expr, 1), &right))
            return false;
        if (op != IR_OP_MULTIPLY)
            return ir_add_to_form(form, &left, number(1)) &&
                   ir_add_to_form(form, &right, number(op == IR_OP_ADD ? 1 : -1));
        return ir_form_is_fixed(&left)
                   ? ir_add_to_form(form, &right, left.offset)
                   : ir_form_is_fixed(&right) && ir_add_to_form(form, &left, right.offset);
    }
    IrExpr *value = is_exact && expr->kind == IR_CAST ? NULL : evaluated(site, expr);
    form->offset = value ? ir_cast(long_type(), value) : form->offset;
    return value;
}

// ---- Addresses ----

static bool target_of(IrFormSite site, IrExpr *pointer, IrForm *form)
{
    const IrVariable *variable = ir_plain_variable(pointer);
    IrExpr *definition = definition_at(&site, pointer);
    int64_t bytes = 0;
    IrForm steps;
    *form = (IrForm){.offset = number(0)};
    if (pointer->type->kind == IR_FIXED_ARRAY)
        return ir_form_of_address(site, pointer, form, &bytes) && bytes == pointer->type->bytes;
    if (pointer->type->kind != IR_POINTER || ++site.depth > DEEPEST)
        return false;
    if (definition)
        return target_of(site, definition, form);
    if (variable)
        return !variable->by_reference && (form->base = argument_for(site, variable));
    if (!pointer->operands.count)
        return false;
    IrExpr *first = ir_operand(pointer, 0);
    if (pointer->kind == IR_CAST || (pointer->kind == IR_UNARY && pointer->op == IR_OP_GROUP))
        return target_of(site, first, form);
    if (pointer->kind == IR_ADDRESS)
        return ir_form_of_address(site, first, form, &bytes) && bytes == first->type->bytes;
    if (pointer->kind == IR_BASE && ir_plain_variable(first) && first->variable->base) {
        site.context = NULL;
        return target_of(site, first->variable->base, form);
    }
    return pointer->kind == IR_BINARY &&
           (pointer->op == IR_OP_ADD || pointer->op == IR_OP_SUBTRACT) &&
           target_of(site, first, form) && ir_form_of(site, ir_operand(pointer, 1), &steps) &&
           ir_add_to_form(
               form, &steps,
               number(pointer->type->element->bytes * (pointer->op == IR_OP_ADD ? 1 : -1)));
}

static bool address_in_view(IrFormSite site, IrExpr *element, IrForm *form)
{
    IrVariable *view = ir_operand(element, 0)->variable;
    if (!target_of(site, ir_base(view), form))
        return false;
    for (int axis = 0; axis < view->rank; axis++) {
        IrExpr *lower = view_bound(site, view, IR_LOWER, axis);
        IrExpr *stride = view_bound(site, view, IR_STRIDE, axis);
        if (!lower || !stride)
            return false;
        stride = times(stride, number(view->type->bytes));
        IrForm subscript;
        if (ir_form_of(site, ir_operand(element, axis + 1), &subscript)) {
            subscript.offset = minus(subscript.offset, lower);
            if (!ir_add_to_form(form, &subscript, stride))
                return false;
            continue;
        }
        IrExpr *extent = view_bound(site, view, IR_EXTENT, axis);
        if (!extent || is_literal(extent, 1) || !ir_reachable_extent(view, axis) ||
            !add_span(form, stride, extent))
            return false;
    }
    return true;
}

bool ir_form_of_address(IrFormSite site, IrExpr *place, IrForm *form, int64_t *bytes)
{
    const IrVariable *variable = ir_plain_variable(place);
    IrForm subscript;
    *bytes = place->type->bytes;
    if (variable) {
        IrExpr *argument = variable->by_reference ? argument_for(site, variable) : NULL;
        *form = (IrForm){.base = argument ? ir_address(argument) : NULL, .offset = number(0)};
        site.context = NULL;
        return argument || (variable->by_reference && variable->initial &&
                            ir_form_of_address(site, variable->initial, form, bytes));
    }
    if (!place->operands.count)
        return false;
    IrExpr *first = ir_operand(place, 0);
    if (place->kind == IR_MEMBER)
        return ir_form_of_address(site, first, form, bytes);
    if (place->kind == IR_DEREFERENCE)
        return target_of(site, first, form);
    if (place->kind == IR_ELEMENT)
        return ir_plain_variable(first) && first->variable->base &&
               address_in_view(site, place, form);
    if (place->kind != IR_SUBSCRIPT)
        return false;
    if (first->kind == IR_MEMBER && first->type->kind == IR_FIXED_ARRAY && first->type->count > 1)
        return ir_form_of_address(site, first, form, bytes);
    return target_of(site, first, form) && ir_form_of(site, ir_operand(place, 1), &subscript) &&
           ir_add_to_form(form, &subscript, number(place->type->bytes));
}
