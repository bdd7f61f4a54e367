// Finds the arrays that a loop only updates, atomically and by one operator, without looking at the
// outcome: histograms, and reductions into arrays. Each block gathers those updates in a copy of
// its own (runtime/include/cufc/loops/copies.cuh), so the array gets the same updates, grouped in
// another way. Where every iteration updates the same few elements, each thread's copy is in
// registers.
#include "ir/passes/mapping/updates.h"

#include "base/arena.h"
#include "base/text.h"

enum { MOST_COPIES = 8 };

// Lists the inputs through which the array may be reached too. False if there are other ways.
static bool list_others(const IrEffects *effects, const IrAccessGroup *group,
                        IrVariableList *others)
{
    VEC_EACH (other, effects->groups) {
        bool may_alias = false;
        VEC_EACH (access, (*other)->all) {
            const bool own = *other != group && ir_may_alias(group->all.items[0], *access);
            const IrVariable *root = (*other)->root;
            if (own && (!root || (*access)->is_indirect || root->storage != IR_INPUT ||
                        root->source.part != IR_PART_ADDRESS))
                return false;
            may_alias |= own;
        }
        if (may_alias)
            VEC_PUSH(*others, (*other)->root);
    }
    return true;
}

// From the first element to the last, by the view that the kernel has of them.
static IrExpr *span_of(const IrFunction *loop, const IrVariable *input)
{
    if (input->by_reference)
        return number(1);
    VEC_EACH (each, loop->facts->variables) {
        const IrVariable *view = *each;
        if (!view->rank || ir_plain_variable(view->base) != input)
            continue;
        IrExpr *span = number(1), *following = number(1);
        for (const IrDimension *axis = view->dimensions; axis < view->dimensions + view->rank;
             axis++) {
            IrExpr *extent = ir_for_launcher(axis->extent);
            IrExpr *stride = axis->stride ? ir_for_launcher(axis->stride) : following;
            if (!extent || !stride)
                return NULL;
            extent = ir_cast(long_type(), extent);
            span = plus(span, times(minus(extent, number(1)), stride));
            following = times(extent, stride);
        }
        return at_least_zero(span);
    }
    return NULL;
}

// `total` is the update's position among the copy's totals, or -1.
static void redirect_update(IrStmt *statement, const IrBlockCopy *copy, int total)
{
    const char *updater =
        total < 0 ? copy->updater : text_format("%s.template add<%d>", copy->updater, total);
    const IrUpdate update = ir_atomic_update(statement);
    *statement = (IrStmt){IR_EVALUATE, statement->at,
                          .value = ir_library_call(updater, ir_scalar_type(IR_VOID, 0),
                                                   IR_LIST(update.address, update.term))};
}

// Iterations that update their own elements never meet, and would only pay for the copy.
static bool is_contended(const IrFunction *loop, const IrAccessGroup *group)
{
    VEC_EACH (access, group->all) {
        const IrExpr *element = (*access)->path ? (*access)->path->part : NULL;
        int followed = 0;
        VEC_EACH (mapped, loop->mapped) {
            bool is_followed = false;
            for (int k = 1; element && k < element->operands.count; k++)
                is_followed |= ir_plain_variable(ir_operand(element, k)) == mapped->variable;
            followed += is_followed;
        }
        if (followed < loop->mapped.count)
            return true;
    }
    return false;
}

static bool copy_for_blocks(IrFunction *loop, const IrUnit *unit)
{
    (void)unit;
    const unsigned harmless =
        IR_EFFECT_ATOMIC | IR_EFFECT_BARRIER | IR_EFFECT_OUTPUT | IR_EFFECT_WIDE_ACTUAL;
    if (!(loop->facts->effects & IR_EFFECT_ATOMIC) || loop->facts->effects & ~harmless ||
        loop->explicit_grid)
        return false;
    ir_find_own_liveness(loop);
    const IrEffects *effects = ir_iteration_effects(loop);
    IrMapping *mapping = ir_mapping_of(loop);
    VEC_EACH (each, effects->groups) {
        const IrAccessGroup *group = *each;
        IrVariable *input = group->root;
        const ReductionKind operation = ir_common_operation(effects, group);
        if (!operation || mapping->copies.count == MOST_COPIES)
            continue;
        const IrType *element = input->by_reference ? input->type : input->type->element;
        IrVariableList others = {0};
        if (!is_contended(loop, group) || !list_others(effects, group, &others))
            continue;
        const IrExprList totals = ir_fixed_addresses(effects, group);
        VEC_PUSH(mapping->copies, (IrBlockCopy){input, element, span_of(loop, input), operation,
                                                text_format("cufc_atomic_accumulate_in_copy_%d",
                                                            mapping->copies.count),
                                                totals});
        VEC_EACH (other, others)
            VEC_PUSH(mapping->others, *other);
        info_at(loop->at,
                totals.count
                    ? "each thread gathers its updates of %s in registers"
                    : "each block gathers its updates of %s in a copy, if the array is small",
                ir_access_text(group->all.items[0]));
        VEC_EACH (access, group->all)
            redirect_update((*access)->context->statement, &VEC_LAST(mapping->copies),
                            ir_position_of(totals, ir_address_updated(effects, *access)));
    }
    mapping->has_inner_loops = ir_weight(loop->body) == IR_UNBOUNDED;
    return mapping->copies.count;
}

void ir_copy_for_blocks(IrUnit *unit)
{
    ir_change_loops(unit, copy_for_blocks);
}
