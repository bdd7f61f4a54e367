// Writes the addresses that a loop accesses as sums that its plan can evaluate on the host: a base,
// a multiple of each mapped index, and spans for inner loops and for subscripts that are not known.
// Conditions are ignored, so a footprint may be larger than what the loop touches, but no smaller.
#include "ir/analysis/sums.h"
#include "ir/passes/launches/launches.h"

#include "base/arena.h"
#include "base/text.h"

// The first three are as in runtime/launch/batches/batches.h.
enum { MOST_AXES = 4, MOST_SPANS = 4, MOST_ACCESSES = 48, DEEPEST = 24 };

// An integer, or with a base an address in bytes. Its parts are 64-bit expressions of the plan.
typedef struct {
    IrExpr *base, *offset;
    IrExpr *multiples[MOST_AXES]; // NULL for none
    struct {
        IrExpr *stride, *count;
    } spans[MOST_SPANS];
    int span_count;
} Form;

// Where an expression of the kernel stands.
typedef struct {
    const IrStmt *launch;
    const IrFunction *kernel;
    const IrEffects *effects;
    const IrContext *context;
    int depth;
} Site;

static bool form_of(Site site, IrExpr *expr, Form *form);

// ---- Forms ----

static bool is_fixed(const Form *form)
{
    for (int axis = 0; axis < MOST_AXES; axis++)
        if (form->multiples[axis] && !is_literal(form->multiples[axis], 0))
            return false;
    return !form->span_count;
}

static bool add_span(Form *form, IrExpr *stride, IrExpr *count)
{
    if (form->span_count == MOST_SPANS)
        return false;
    form->spans[form->span_count].stride = stride;
    form->spans[form->span_count++].count = count;
    return true;
}

static bool add_multiple(Form *form, const Form *part, IrExpr *factor)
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
static IrExpr *argument_for(Site site, const IrVariable *variable)
{
    if (!variable || variable->storage != IR_INPUT ||
        (!variable->by_reference &&
         (variable->facts->assignments || variable->facts->changed_unseen)))
        return NULL;
    for (int k = 0; k < site.kernel->parameters.count; k++)
        if (site.kernel->parameters.items[k] == variable)
            return ir_operand(site.launch->value, k);
    return NULL;
}

// The value of a local that is assigned in one place, to which the site moves; else NULL.
static IrExpr *definition_at(Site *site, const IrExpr *expr)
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
static IrExpr *fixed_value(Site site, IrExpr *expr)
{
    Form form;
    return expr && form_of(site, expr, &form) && is_fixed(&form) ? form.offset : NULL;
}

// A view's bounds mean what they did at its declaration, so no loop's index is known for them.
static IrExpr *view_bound(Site site, const IrVariable *view, IrExprKind kind, int axis)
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
static IrExpr *evaluated(Site site, IrExpr *expr)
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

static IrExpr *trips_of(Site site, const IrStmt *loop, Form *first, IrExpr **step)
{
    Form length;
    *step = loop->step ? fixed_value(site, loop->step) : number(1);
    if (!*step || !ir_constant(*step, NULL) || is_literal(*step, 0) ||
        !form_of(site, loop->first, first) || !form_of(site, loop->last, &length) ||
        !add_multiple(&length, first, number(-1)) || !is_fixed(&length))
        return NULL;
    return at_least_zero(trip_count(number(0), length.offset, *step));
}

static bool form_of_index(Site site, const IrVariable *variable, Form *form)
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
        IrExpr *trips = trips_of(site, loop, form, &step);
        return trips && add_span(form, step, trips);
    }
    return false;
}

// Arithmetic that may wrap round is taken apart only where it has all 64 bits.
static bool form_of(Site site, IrExpr *expr, Form *form)
{
    const IrType *type = expr->type;
    *form = (Form){.offset = number(0)};
    if ((!ir_is_integer(type) && type->kind != IR_BOOL) || ++site.depth > DEEPEST)
        return false;
    int64_t known = 0;
    IrExpr *definition = definition_at(&site, expr);
    if (definition)
        return form_of(site, definition, form);
    if (ir_constant(expr, &known)) {
        form->offset = number(known);
        return true;
    }
    if (expr->kind == IR_VARIABLE && expr->variable->storage == IR_LOCAL)
        return form_of_index(site, expr->variable, form);
    const bool is_exact = type->kind == IR_INDEX || type->bytes >= (type->kind == IR_INT ? 4 : 8);
    const IrOperator op = expr->kind == IR_UNARY || expr->kind == IR_BINARY ? expr->op : IR_OP_NONE;
    Form left, right;
    if (is_exact && (expr->kind == IR_CAST || op == IR_OP_GROUP || op == IR_OP_NEGATE) &&
        form_of(site, ir_operand(expr, 0), &left))
        return add_multiple(form, &left, number(op == IR_OP_NEGATE ? -1 : 1));
    if (is_exact && (op == IR_OP_ADD || op == IR_OP_SUBTRACT || op == IR_OP_MULTIPLY)) {
        if (!form_of(site, ir_operand(expr, 0), &left) ||
            !form_of(site, ir_operand(expr, 1), &right))
            return false;
        if (op != IR_OP_MULTIPLY)
            return add_multiple(form, &left, number(1)) &&
                   add_multiple(form, &right, number(op == IR_OP_ADD ? 1 : -1));
        return is_fixed(&left) ? add_multiple(form, &right, left.offset)
                               : is_fixed(&right) && add_multiple(form, &left, right.offset);
    }
    IrExpr *value = is_exact && expr->kind == IR_CAST ? NULL : evaluated(site, expr);
    form->offset = value ? ir_cast(long_type(), value) : form->offset;
    return value;
}

// ---- Addresses ----

static bool address_of(Site site, IrExpr *place, Form *form, int64_t *bytes);

static bool target_of(Site site, IrExpr *pointer, Form *form)
{
    const IrVariable *variable = ir_plain_variable(pointer);
    IrExpr *definition = definition_at(&site, pointer);
    int64_t bytes = 0;
    Form steps;
    *form = (Form){.offset = number(0)};
    if (pointer->type->kind == IR_FIXED_ARRAY)
        return address_of(site, pointer, form, &bytes) && bytes == pointer->type->bytes;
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
        return address_of(site, first, form, &bytes) && bytes == first->type->bytes;
    if (pointer->kind == IR_BASE && ir_plain_variable(first) && first->variable->base) {
        site.context = NULL;
        return target_of(site, first->variable->base, form);
    }
    return pointer->kind == IR_BINARY &&
           (pointer->op == IR_OP_ADD || pointer->op == IR_OP_SUBTRACT) &&
           target_of(site, first, form) && form_of(site, ir_operand(pointer, 1), &steps) &&
           add_multiple(
               form, &steps,
               number(pointer->type->element->bytes * (pointer->op == IR_OP_ADD ? 1 : -1)));
}

// Old programs declare an extent of 1 where they mean any, so that bounds no subscript.
static bool address_in_view(Site site, IrExpr *element, Form *form)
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
        Form subscript;
        if (form_of(site, ir_operand(element, axis + 1), &subscript)) {
            subscript.offset = minus(subscript.offset, lower);
            if (!add_multiple(form, &subscript, stride))
                return false;
            continue;
        }
        IrExpr *extent = view_bound(site, view, IR_EXTENT, axis);
        if (!extent || is_literal(extent, 1) || !add_span(form, stride, extent))
            return false;
    }
    return true;
}

// A member stands for all of its structure, so `bytes` may be more than the place's own.
static bool address_of(Site site, IrExpr *place, Form *form, int64_t *bytes)
{
    const IrVariable *variable = ir_plain_variable(place);
    Form subscript;
    *bytes = place->type->bytes;
    if (variable) {
        IrExpr *argument = variable->by_reference ? argument_for(site, variable) : NULL;
        *form = (Form){.base = argument ? ir_address(argument) : NULL, .offset = number(0)};
        site.context = NULL;
        return argument || (variable->by_reference && variable->initial &&
                            address_of(site, variable->initial, form, bytes));
    }
    if (!place->operands.count)
        return false;
    IrExpr *first = ir_operand(place, 0);
    if (place->kind == IR_MEMBER)
        return address_of(site, first, form, bytes);
    if (place->kind == IR_DEREFERENCE)
        return target_of(site, first, form);
    if (place->kind == IR_ELEMENT)
        return ir_plain_variable(first) && first->variable->base &&
               address_in_view(site, place, form);
    if (place->kind != IR_SUBSCRIPT)
        return false;
    if (first->kind == IR_MEMBER && first->type->kind == IR_FIXED_ARRAY && first->type->count > 1)
        return address_of(site, first, form, bytes);
    return target_of(site, first, form) && form_of(site, ir_operand(place, 1), &subscript) &&
           add_multiple(form, &subscript, number(place->type->bytes));
}

// ---- The description ----

static bool is_threads_own(const IrAccess *access)
{
    const IrVariable *root = access->root;
    return root && !access->is_indirect && !access->pointer &&
           (root->storage == IR_TABLE || (ir_is_scalar(root) && !root->by_reference));
}

// Only the launcher can tell whether offsets of 32 bits reach all of such a view.
static bool goes_through_view(const IrExpr *place)
{
    for (; place->operands.count; place = ir_operand(place, 0))
        if (ir_plain_variable(ir_operand(place, 0)) && ir_operand(place, 0)->variable->rank)
            return true;
    return false;
}

// The call that describes one access, or NULL.
static IrExpr *describe_access(Site site, const IrAccess *access)
{
    const int depth = site.kernel->mapped.count;
    Form form;
    int64_t bytes = 0;
    if (!access->place)
        return NULL;
    const bool is_hidden = access->is_indirect && access->flow.how & IR_IN_CALLEE;
    if (is_hidden || !address_of(site, access->place, &form, &bytes)) {
        if (!access->is_indirect && goes_through_view(access->place))
            return NULL;
        form = (Form){.base = ir_integer(ir_pointer_type(byte_type()), 0), .offset = number(0)};
        bytes = 0;
    }
    IrExprList arguments = IR_LIST(truth(access->flow.how & IR_WRITES), form.base, number(bytes),
                                   number(depth), form.offset);
    for (int axis = 0; axis < depth; axis++)
        VEC_PUSH(arguments, form.multiples[axis] ? form.multiples[axis] : number(0));
    for (int k = 0; k < form.span_count; k++) {
        VEC_PUSH(arguments, form.spans[k].stride);
        VEC_PUSH(arguments, form.spans[k].count);
    }
    return ir_library_call("cufc::touches", ir_scalar_type(IR_VOID, 0), arguments);
}

// Adds how often one iteration may run the statement. Fails if the host cannot tell.
static bool add_repeats(Site site, IrExpr **total)
{
    IrExpr *product = number(1), *step = NULL;
    for (; site.context; site.context = site.context->outer) {
        Form first;
        if (site.context->statement->kind != IR_DO)
            continue;
        IrExpr *trips = trips_of(site, site.context->statement, &first, &step);
        if (!trips)
            return false;
        product = times(product, trips);
    }
    *total = plus(*total, product);
    return true;
}

static bool same_call(const IrExpr *one, const IrExpr *other)
{
    bool is_same = one->operands.count == other->operands.count;
    for (int k = 0; is_same && k < one->operands.count; k++)
        is_same = ir_same_expression(ir_operand(one, k), ir_operand(other, k));
    return is_same;
}

IrStmt *ir_describe_footprint(const IrStmt *launch)
{
    const IrFunction *kernel = launch->value->function;
    IrStmtList whole = {0}, calls = {0}, out = {0};
    ir_append_all(&whole, kernel->prologue);
    ir_append_all(&whole, kernel->body);
    Site site = {launch, kernel, ir_effects(whole), NULL, 0};
    IrExpr *cost = number(0);
    VEC_EACH (each, site.effects->all) {
        const IrAccess *access = *each;
        const IrStmt *statement = access->context->statement;
        site.context = access->context;
        if (is_threads_own(access)) {
            if (statement->kind == IR_DO && access->root == statement->variable &&
                !add_repeats(site, &cost))
                return NULL;
            continue;
        }
        IrExpr *call = describe_access(site, access);
        if (!call)
            return NULL;
        bool is_new = true;
        VEC_EACH (earlier, calls)
            is_new &= !same_call((*earlier)->value, call);
        if (is_new && (calls.count == MOST_ACCESSES || !add_repeats(site, &cost)))
            return NULL;
        if (is_new)
            ir_append_evaluate(&calls, launch->at, call);
    }
    *ir_append_if(&out, launch->at,
                  ir_library_call("cufc_open_footprint", ir_bool_type(), IR_LIST(cost))) = calls;
    return out.items[0];
}
