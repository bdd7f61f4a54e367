// Writes the addresses that a loop accesses as sums that its plan can evaluate on the host: a base,
// a multiple of each mapped index, and spans for inner loops and for subscripts that are not known.
// A footprint may be larger than what the loop touches, but no smaller. Conditions are ignored, but
// for those with which a kernel keeps its threads within bounds.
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
    IrExprList arguments;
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
            return site.arguments.items[k];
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

// The lowest and the highest offset of a form whose spans all have a stride of 1.
static bool find_ends(const Form *form, IrExpr **low, IrExpr **high)
{
    *low = *high = form->offset;
    for (int k = 0; k < form->span_count; k++) {
        if (!is_literal(form->spans[k].stride, 1))
            return false;
        *high = plus(*high, minus(form->spans[k].count, number(1)));
    }
    return true;
}

static bool have_same_multiples(const Form *one, const Form *other)
{
    for (int axis = 0; axis < MOST_AXES; axis++)
        if (!ir_same_expression(one->multiples[axis] ? one->multiples[axis] : number(0),
                                other->multiples[axis] ? other->multiples[axis] : number(0)))
            return false;
    return true;
}

// A local that is assigned in a few places, as the index of an upwind neighbour is, lies somewhere
// between the least and the greatest of those values.
static bool form_of_choice(Site site, const IrVariable *variable, Form *form)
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
        Form choice;
        site.context = (*write)->context;
        if (!value || !form_of(site, value, &choice) || !find_ends(&choice, &low, &high) ||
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
        return form_of_index(site, expr->variable, form) ||
               form_of_choice(site, expr->variable, form);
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

// ---- Accesses ----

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

// ---- Repeating an iteration ----

static IrEffects *effects_of_iteration(const IrFunction *loop)
{
    IrStmtList whole = {0};
    ir_append_all(&whole, loop->prologue);
    ir_append_all(&whole, loop->body);
    return ir_effects(whole);
}

static bool is_among(IrStmtList list, const IrStmt *statement)
{
    VEC_EACH (each, list)
        if (*each == statement)
            return true;
    return false;
}

// The part of `construct` that leads to the context's statement, or NULL.
static const IrStmtList *branch_to(const IrStmt *construct, const IrContext *context)
{
    for (; context->outer; context = context->outer)
        if (context->outer->statement == construct)
            return is_among(construct->body, context->statement) ? &construct->body
                                                                 : &construct->otherwise;
    return NULL;
}

static bool exclude_each_other(const IrAccess *one, const IrAccess *other)
{
    for (const IrContext *round = one->context->outer; round; round = round->outer) {
        const IrStmtList *branch = branch_to(round->statement, other->context);
        if (branch)
            return round->statement->kind == IR_IF &&
                   branch != branch_to(round->statement, one->context);
    }
    return false;
}

// Each element may have only one value in the course of an iteration.
bool ir_is_repeatable(const IrFunction *loop)
{
    const IrEffects *effects = effects_of_iteration(loop);
    IrStmtList statements = {0};
    ir_flatten_statements(loop->body, &statements);
    VEC_EACH (statement, statements)
        if ((*statement)->kind == IR_GOTO)
            return false;
    VEC_EACH (group, effects->groups)
        VEC_EACH (write, (*group)->writes) {
            if (is_threads_own(*write))
                continue;
            if (!ir_assigned_value(*write))
                return false;
            for (const IrContext *round = (*write)->context; round; round = round->outer)
                if (ir_is_loop(round->statement))
                    return false;
            for (const IrAccess **earlier = (*group)->writes.items; earlier < write; earlier++)
                if (!exclude_each_other(*earlier, *write))
                    return false;
        }
    return true;
}

bool ir_has_stencil(const IrFunction *kernel)
{
    const IrEffects *effects = effects_of_iteration(kernel);
    VEC_EACH (group, effects->groups)
        VEC_EACH (access, (*group)->all) {
            const IrExpr *first = (*group)->all.items[0]->place, *place = (*access)->place;
            if (!(*group)->writes.count && !is_threads_own(*access) && first && place &&
                !ir_same_expression(first, place))
                return true;
        }
    return false;
}

// Whether the iteration is sure to have just stored what it reads here.
static bool follows_own_store(Site site, const IrAccess *read)
{
    Form form;
    int64_t bytes = 0;
    if (!read->root || !read->place || (read->flow.how & ~IR_IN_PART) != IR_READS ||
        !address_of(site, read->place, &form, &bytes) || form.span_count)
        return false;
    const IrAccessGroup *group = ir_accesses_to(site.effects, read->root);
    for (const IrAccess **earlier = group->all.items; *earlier != read; earlier++) {
        const IrContext *store = (*earlier)->context, *round = store->outer;
        if (ir_assigned_value(*earlier) && store->statement != read->context->statement &&
            ir_same_expression((*earlier)->place, read->place) &&
            (!round ||
             (round->statement->kind != IR_SWITCH &&
              branch_to(round->statement, store) == branch_to(round->statement, read->context))))
            return true;
    }
    return false;
}

// ---- The threads of a grid that have work ----

// On each index, for one access or for all; NULL for none.
typedef struct {
    IrExpr *least[MOST_AXES], *greatest[MOST_AXES];
} Limits;

static void tighten(IrExpr **limit, IrOperator op, IrExpr *value)
{
    *limit = !*limit || ir_same_expression(*limit, value) ? value : combine(op, *limit, value);
}

// Notes that `left` + `margin` <= `right`.
static void limit_by_order(Site site, IrExpr *left, IrExpr *right, int margin, Limits *limits)
{
    Form excess, other;
    if ((left->type->kind != IR_INT && left->type->kind != IR_INDEX) ||
        !form_of(site, left, &excess) || !form_of(site, right, &other) ||
        !add_multiple(&excess, &other, number(-1)))
        return;
    IrExpr *offset = plus(excess.offset, number(margin));
    for (int axis = 0; axis < MOST_AXES; axis++) {
        Form rest = excess;
        rest.multiples[axis] = NULL;
        if (!excess.multiples[axis] || !is_fixed(&rest))
            continue;
        if (is_literal(excess.multiples[axis], 1))
            tighten(&limits->greatest[axis], IR_OP_MIN, minus(number(0), offset));
        else if (is_literal(excess.multiples[axis], -1))
            tighten(&limits->least[axis], IR_OP_MAX, offset);
    }
}

// Notes that the condition is true, or else that it is false.
static void limit_by(Site site, IrExpr *condition, bool holds, Limits *limits)
{
    const IrOperator op =
        condition->kind == IR_UNARY || condition->kind == IR_BINARY ? condition->op : IR_OP_NONE;
    IrExpr *left = op ? ir_operand(condition, 0) : NULL;
    IrExpr *right = condition->kind == IR_BINARY ? ir_operand(condition, 1) : NULL;
    if (op == IR_OP_GROUP || op == IR_OP_NOT) {
        limit_by(site, left, holds == (op == IR_OP_GROUP), limits);
    } else if (op == (holds ? IR_OP_AND : IR_OP_OR)) {
        limit_by(site, left, holds, limits);
        limit_by(site, right, holds, limits);
    } else if (op >= IR_OP_LESS && op <= IR_OP_GREATER_EQUAL) {
        const bool rises = holds == (op == IR_OP_LESS || op == IR_OP_LESS_EQUAL);
        const bool is_strict = holds == (op == IR_OP_LESS || op == IR_OP_GREATER);
        limit_by_order(site, rises ? left : right, rises ? right : left, is_strict, limits);
    }
}

// By the conditions round the access, and the tests before it on which the kernel returns.
static Limits limits_of(Site site, const IrAccess *access)
{
    Limits limits = {0};
    const IrContext *inner = access->context;
    for (; inner->outer; inner = inner->outer) {
        IrStmt *construct = inner->outer->statement;
        site.context = inner->outer;
        if (construct->kind == IR_IF)
            limit_by(site, construct->value, is_among(construct->body, inner->statement), &limits);
    }
    site.context = NULL;
    for (IrStmt **test = site.kernel->body.items; *test != inner->statement; test++)
        if ((*test)->kind == IR_IF && (*test)->body.count &&
            VEC_LAST((*test)->body)->kind == IR_RETURN)
            limit_by(site, (*test)->value, false, &limits);
    return limits;
}

// The widest of one limit over all accesses; NULL if one of them has none.
static IrExpr *widest(IrExprList limits, IrOperator op)
{
    IrExpr *found = NULL;
    VEC_EACH (limit, limits) {
        if (!*limit)
            return NULL;
        bool is_new = true;
        for (IrExpr **earlier = limits.items; earlier < limit; earlier++)
            is_new &= !ir_same_expression(*earlier, *limit);
        if (is_new)
            tighten(&found, op, *limit);
    }
    return found;
}

static void append_limits(Site site, IrStmtList *calls)
{
    IrExprList lows[MOST_AXES] = {0}, highs[MOST_AXES] = {0};
    VEC_EACH (access, site.effects->all) {
        if (is_threads_own(*access))
            continue;
        const Limits limits = limits_of(site, *access);
        for (int axis = 0; axis < MOST_AXES; axis++) {
            VEC_PUSH_PASSING(lows[axis], limits.least[axis]);
            VEC_PUSH_PASSING(highs[axis], limits.greatest[axis]);
        }
    }
    for (int axis = 0; axis < site.kernel->mapped.count; axis++) {
        IrExpr *low = widest(lows[axis], IR_OP_MIN), *high = widest(highs[axis], IR_OP_MAX);
        ir_append_evaluate(calls, site.kernel->at,
                           ir_library_call("cufc_limit_threads", ir_scalar_type(IR_VOID, 0),
                                           IR_LIST(number(axis), low ? low : number(0),
                                                   high ? high : number(INT32_MAX))));
    }
}

// ---- Whole footprints ----

static IrStmt *describe(Site site, Location at)
{
    IrStmtList calls = {0}, out = {0};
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
        if (follows_own_store(site, access))
            continue;
        IrExpr *call = describe_access(site, access);
        if (!call)
            return NULL;
        bool is_new = true;
        VEC_EACH (earlier, calls)
            is_new &= !same_call((*earlier)->value, call);
        if (is_new && (calls.count == MOST_ACCESSES || !add_repeats(site, &cost)))
            return NULL;
        if (is_new)
            ir_append_evaluate(&calls, at, call);
    }
    *ir_append_if(&out, at, ir_library_call("cufc_open_footprint", ir_bool_type(), IR_LIST(cost))) =
        calls;
    return out.items[0];
}

IrStmt *ir_describe_footprint(const IrFunction *loop, IrExprList arguments, Location at)
{
    return describe((Site){arguments, loop, effects_of_iteration(loop), NULL, 0}, at);
}

IrStmt *ir_describe_grid_footprint(const IrFunction *loop)
{
    Site site = {.kernel = loop, .effects = effects_of_iteration(loop)};
    VEC_EACH (input, loop->parameters)
        VEC_PUSH(site.arguments, ir_use(*input));
    IrStmt *footprint = describe(site, loop->at);
    if (footprint)
        append_limits(site, &footprint->body);
    return footprint;
}
