// An inner loop that reduces into one element, as in `y(i) = y(i) + a(i, j)*x(j)`, gets a scalar
// for it. The operations and their order stay the same, but the loop is then an ordinary reduction,
// which a team can divide.
#include "ir/passes/mapping/mapping.h"

static IrExpr *in_scalar(IrRewriter *rewriter, IrExpr *expr)
{
    IrExpr **exchange = rewriter->context;
    return ir_same_expression(expr, exchange[0]) ? exchange[1] : NULL;
}

// The element, if the loop reaches it by one expression and in no other way.
static IrExpr *sole_element(const IrEffects *effects, const IrAccessGroup *group)
{
    IrExpr *place = group->writes.count && group->root ? group->writes.items[0]->place : NULL;
    if (!place || !ir_has_fixed_base(effects, place) || group->root->storage != IR_INPUT ||
        !ir_infer_reduction(group))
        return NULL;
    for (int k = 1; k < place->operands.count; k++)
        if (!ir_is_invariant(effects, ir_operand(place, k)))
            return NULL;
    VEC_EACH (access, effects->all)
        if (ir_may_alias(group->writes.items[0], *access) &&
            (!(*access)->place || !ir_same_expression((*access)->place, place) ||
             (*access)->flow.how & IR_IN_CALLEE))
            return NULL;
    return place;
}

// Whether the first trip updates it.
static bool is_sure(const IrEffects *effects, const IrAccess *write)
{
    const IrContext *outer = write->context->outer;
    while (outer && outer->statement->kind == IR_BLOCK)
        outer = outer->outer;
    return !outer && !effects->has_jumps;
}

// The statement that assigns the element just before the list ends, or NULL.
static IrStmt *final_store(IrStmtList list, const IrExpr *place)
{
    while (list.count && VEC_LAST(list)->kind == IR_DECLARE && !VEC_LAST(list)->variable->initial &&
           !VEC_LAST(list)->variable->rank)
        list.count--;
    const IrExpr *last =
        list.count && VEC_LAST(list)->kind == IR_EVALUATE ? VEC_LAST(list)->value : NULL;
    return last && last->kind == IR_ASSIGN && !last->op &&
                   ir_same_expression(ir_operand(last, 0), place)
               ? VEC_LAST(list)
               : NULL;
}

// Appends the statement, which is the loop or a block round it, with what must come before and
// after.
static bool promote(IrStmt *statement, IrStmt *loop, IrStmtList *out)
{
    const IrEffects *effects = ir_loop_effects(loop),
                    *whole = ir_effects((IrStmtList){&statement, 1, 0});
    IrExpr *has_trips = ir_has_trips(loop);
    IrStmtList after = {0};
    const bool is_plain = !effects->kinds && !effects->escapes.count && has_trips &&
                          ir_is_invariant(whole, has_trips);
    for (int k = 0; is_plain && k < effects->groups.count; k++) {
        const IrAccessGroup *group = effects->groups.items[k];
        IrExpr *place = sole_element(effects, group);
        if (!place || !sole_element(whole, ir_accesses_to(whole, group->root)))
            continue;
        IrStmt *store = final_store(*out, place);
        const IrAccess root = ir_locate(place);
        if (store &&
            ir_count_uses(ir_operand(store->value, 0), ir_operand(place, 0)->variable) != 1)
            store = NULL;
        if (!store && !is_sure(effects, group->writes.items[0]))
            continue;
        const char *name = ir_plain_variable(ir_operand(place, 0))
                               ? ir_operand(place, 0)->variable->name
                               : root.root->name;
        IrExpr *scalar = ir_append_local(out, loop->at, name, place->type, NULL);
        IrExpr *start =
            store ? ir_operand(store->value, 1) : choose(has_trips, place, zero_of(place->type));
        if (store)
            *store = *ir_block(store->at, (IrStmtList){0});
        ir_append_evaluate(out, loop->at, ir_assign(scalar, start));
        ir_append_evaluate(
            store || is_literal(has_trips, 1) ? &after : ir_append_if(&after, loop->at, has_trips),
            loop->at, ir_assign(place, scalar));
        ir_rewrite_statements(&(IrRewriter){.replace = in_scalar,
                                            .context = (IrExpr *[]){place, scalar},
                                            .sees_places = true},
                              loop->body);
    }
    VEC_PUSH(*out, statement);
    ir_append_all(out, after);
    return after.count;
}

static bool promote_within(IrStmtList *list)
{
    IrStmtList out = {0};
    bool has_changed = false;
    VEC_EACH (statement, *list) {
        IrStmt *loop = ir_only_loop((IrStmtList){statement, 1, 0});
        if (loop && ir_weight((IrStmtList){&loop, 1, 0}) == IR_UNBOUNDED)
            has_changed |= promote(*statement, loop, &out);
        else
            VEC_PUSH(out, *statement);
        has_changed |= promote_within(loop ? &loop->body : &(*statement)->body);
        has_changed |= promote_within(&(*statement)->otherwise);
    }
    *list = out;
    return has_changed;
}

static bool promote_in_kernel(IrFunction *loop, const IrUnit *unit)
{
    (void)unit;
    return !loop->explicit_grid && promote_within(&loop->body);
}

void ir_promote_accumulators(IrUnit *unit)
{
    ir_change_loops(unit, promote_in_kernel);
}
