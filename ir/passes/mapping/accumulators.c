// An inner loop that reduces into one element, as in `y(i) = y(i) + a(i, j)*x(j)`, gets a scalar
// for it. The operations and their order stay the same, but the loop is then an ordinary reduction,
// which a team can divide. So do atomic updates of one element, which then gets their total.
//
// A loop that counts into many elements, as a histogram of each column does, is marked as reducing
// into that array. Its updates become atomic if a team divides it.
#include "ir/passes/mapping/updates.h"

#include "ir/analysis/sums.h"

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

static bool has_other_name(const IrEffects *effects, const IrAccessGroup *group)
{
    VEC_EACH (other, effects->groups)
        VEC_EACH (access, (*other)->all)
            if (*other != group && ir_may_alias(group->all.items[0], *access))
                return true;
    return false;
}

// Whether the loop only updates integers of an array, which its data pick. Any order gives the
// same.
static bool counts_into(const IrEffects *effects, const IrAccessGroup *group)
{
    const IrExpr *place = group->writes.count ? group->writes.items[0]->place : NULL;
    if (!place || !group->root || group->root->storage != IR_INPUT ||
        !ir_has_fixed_base(effects, place) || !ir_is_integer(place->type) ||
        !ir_infer_reduction(group) || has_other_name(effects, group))
        return false;
    for (int k = 1; k < place->operands.count; k++) {
        IrExprList parts = {0};
        IrExpr *subscript = ir_operand(place, k), *defined = ir_definition_of(effects, subscript);
        ir_flatten_expression(defined ? defined : subscript, &parts);
        VEC_EACH (part, parts)
            if (((*part)->kind == IR_ELEMENT || (*part)->kind == IR_SUBSCRIPT) &&
                !ir_is_invariant(effects, *part))
                return true;
    }
    return false;
}

// The address, if it is the same for all the group's updates. In a loop whose trips are
// independent, no other name for it can see the difference.
static IrExpr *sole_address(const IrStmt *loop, const IrEffects *effects,
                            const IrAccessGroup *group)
{
    IrExpr *address = ir_common_address(effects, group);
    const bool is_unseen =
        ir_claims(loop)->order == IR_ORDER_INDEPENDENT || !has_other_name(effects, group);
    return address && is_unseen && ir_is_fixed_address(effects, address) ? address : NULL;
}

// An element that gets no update may not exist, and is left alone.
static void gather_updates(IrStmt *loop, const IrEffects *effects, IrStmtList *before,
                           IrStmtList *after)
{
    VEC_EACH (each, effects->groups) {
        const IrAccessGroup *group = *each;
        const IrOperator op = ir_gathering_operator(effects, group);
        IrExpr *address = op ? sole_address(loop, effects, group) : NULL;
        if (!address)
            continue;
        const ReductionKind operation = ir_common_operation(effects, group);
        const IrType *type = address->type->element;
        IrExpr *none = ir_reducing("cufc::identity_like", operation, type, IR_LIST(zero_of(type)));
        IrExpr *total = ir_append_local(before, loop->at, "total", type, none);
        VEC_EACH (access, group->all) {
            IrStmt *update = (*access)->context->statement;
            IrExpr *sum = ir_binary(op, total, ir_atomic_update(update).term);
            *update = (IrStmt){IR_EVALUATE, update->at, .value = ir_assign(total, sum)};
        }
        ir_append_evaluate(ir_append_if(after, loop->at, ir_binary(IR_OP_NOT_EQUAL, total, none)),
                           loop->at,
                           ir_reducing("cufc_atomic_accumulate", operation,
                                       ir_scalar_type(IR_VOID, 0), IR_LIST(address, total)));
    }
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
        if (!place && counts_into(effects, group))
            ir_claim_reduction(loop, group->root, ir_infer_reduction(group));
        if (!place || !sole_element(whole, ir_accesses_to(whole, group->root)))
            continue;
        IrStmt *store = final_store(*out, place);
        const IrAccess root = ir_locate(place);
        if (store &&
            ir_count_uses(ir_operand(store->value, 0), ir_operand(place, 0)->variable) != 1)
            store = NULL;
        if (!store && (effects->has_jumps || !ir_is_outermost(group->writes.items[0])))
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
        ir_rewrite_statements(&(IrRewriter){.replace = ir_exchanged,
                                            .context = (IrExpr *[]){place, scalar},
                                            .sees_places = true},
                              loop->body);
    }
    if (effects->kinds == IR_EFFECT_ATOMIC && !effects->escapes.count && statement == loop)
        gather_updates(loop, effects, out, &after);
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
    if (loop->facts->effects & IR_EFFECT_ATOMIC)
        ir_find_own_liveness(loop);
    return !loop->explicit_grid && promote_within(&loop->body);
}

void ir_promote_accumulators(IrUnit *unit)
{
    ir_change_loops(unit, promote_in_kernel);
}
