// Writes the calls with which the host describes what a loop accesses. Conditions are ignored, so a
// footprint may be larger than what the loop touches, but no smaller.
#include "ir/passes/launches/forms.h"
#include "ir/passes/launches/launches.h"

#include "base/arena.h"

enum { MOST_ACCESSES = 48 }; // as in runtime/launch/batches/batches.h

// Only the launcher can tell whether offsets of 32 bits reach all of such a view.
static bool goes_through_view(const IrExpr *place)
{
    for (; place->operands.count; place = ir_operand(place, 0))
        if (ir_plain_variable(ir_operand(place, 0)) && ir_operand(place, 0)->variable->rank)
            return true;
    return false;
}

// The call that describes one access, or NULL.
static IrExpr *describe_access(IrFormSite site, const IrAccess *access)
{
    const int depth = site.kernel->mapped.count;
    IrForm form;
    int64_t bytes = 0;
    if (!access->place)
        return NULL;
    const bool is_hidden = access->is_indirect && access->flow.how & IR_IN_CALLEE;
    if (is_hidden || !ir_form_of_address(site, access->place, &form, &bytes)) {
        if (!access->is_indirect && goes_through_view(access->place))
            return NULL;
        form = (IrForm){.base = ir_integer(ir_pointer_type(byte_type()), 0), .offset = number(0)};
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
static bool add_repeats(IrFormSite site, IrExpr **total)
{
    IrExpr *product = number(1), *step = NULL;
    for (; site.context; site.context = site.context->outer) {
        IrForm first;
        if (site.context->statement->kind != IR_DO)
            continue;
        IrExpr *trips = ir_form_of_trips(site, site.context->statement, &first, &step);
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

// Whether the iteration is sure to have just stored what it reads here.
static bool follows_own_store(IrFormSite site, const IrAccess *read)
{
    IrForm form;
    int64_t bytes = 0;
    if (!read->root || read->pointer || !read->place ||
        (read->flow.how & ~IR_IN_PART) != IR_READS ||
        !ir_form_of_address(site, read->place, &form, &bytes) || form.span_count)
        return false;
    const IrAccessGroup *group = ir_accesses_to(site.effects, read->root);
    for (const IrAccess **earlier = group->all.items; *earlier != read; earlier++) {
        const IrContext *store = (*earlier)->context, *round = store->outer;
        if (ir_assigned_value(*earlier) && store->statement != read->context->statement &&
            ir_same_expression((*earlier)->place, read->place) &&
            (!round || (round->statement->kind != IR_SWITCH &&
                        ir_branch_to(round->statement, store) ==
                            ir_branch_to(round->statement, read->context))))
            return true;
    }
    return false;
}

static IrStmt *describe(IrFormSite site, Location at)
{
    IrStmtList calls = {0}, out = {0};
    IrExpr *cost = number(0);
    VEC_EACH (each, site.effects->all) {
        const IrAccess *access = *each;
        const IrStmt *statement = access->context->statement;
        site.context = access->context;
        if (ir_is_threads_own(access)) {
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
    return describe((IrFormSite){arguments, loop, ir_effects_with_prologue(loop), NULL, 0}, at);
}

IrStmt *ir_describe_grid_footprint(const IrFunction *loop)
{
    IrFormSite site = {.kernel = loop, .effects = ir_effects_with_prologue(loop)};
    VEC_EACH (input, loop->parameters)
        VEC_PUSH(site.arguments, ir_use(*input));
    IrStmt *footprint = describe(site, loop->at);
    if (footprint)
        ir_append_thread_limits(site, &footprint->body);
    return footprint;
}
