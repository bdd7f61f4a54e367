// Finds the arrays that a loop only updates, atomically and by one operator, without looking at the
// outcome: histograms, and reductions into arrays. Each block gathers those updates in a copy of
// its own (runtime/include/cufc/copies.cuh), so the array gets the same updates, grouped in another
// way.
#include "ir/passes/mapping/mapping.h"

#include "base/arena.h"
#include "base/text.h"

#include <string.h>

enum { MOST_COPIES = 8 }; // as CUFC_MOST_COPIES

static ReductionKind operation_of(const IrExpr *call)
{
    static const struct {
        const char *name;
        ReductionKind operation;
    } ATOMICS[] = {
        {"cufc_atomic_add", REDUCE_SUM},     {"cufc_atomic_sub", REDUCE_SUM},
        {"cufc_atomic_max", REDUCE_MAX},     {"cufc_atomic_min", REDUCE_MIN},
        {"cufc_atomic_and", REDUCE_BIT_AND}, {"cufc_atomic_or", REDUCE_BIT_OR},
        {"cufc_atomic_xor", REDUCE_BIT_XOR},
    };
    if (call->kind != IR_LIBRARY_CALL || call->operands.count != 2)
        return REDUCE_NONE;
    for (size_t k = 0; k < G_N_ELEMENTS(ATOMICS); k++)
        if (text_equal(call->text, ATOMICS[k].name))
            return ATOMICS[k].operation;
    for (ReductionKind operation = REDUCE_NONE + 1; operation < REDUCE_LATEST; operation++)
        if (text_equal(
                call->text,
                ir_reducing("cufc_atomic_accumulate", operation, call->type, call->operands)->text))
            return operation;
    return REDUCE_NONE;
}

// The call that is all that the statement does, apart from keeping a result that nothing reads.
static IrExpr *bare_call(const IrStmt *statement)
{
    IrExpr *value = statement->kind == IR_EVALUATE ? statement->value : NULL;
    const IrVariable *result = NULL;
    if (statement->kind == IR_DECLARE) {
        result = statement->variable;
        value = result->initial;
    } else if (value && value->kind == IR_ASSIGN && !value->op) {
        result = ir_plain_variable(ir_operand(value, 0));
        value = result ? ir_operand(value, 1) : NULL;
    }
    while (value && value->kind == IR_CAST && value->operands.count == 1)
        value = ir_operand(value, 0);
    const bool is_seen = result && (result->storage != IR_LOCAL || result->by_reference ||
                                    result->rank || result->facts->changed_unseen);
    if (!value || is_seen || value->kind != IR_LIBRARY_CALL)
        return NULL;
    return value;
}

// Whether anything may read what the statement keeps of its call.
static bool keeps_result(const IrStmt *statement, const IrEffects *effects)
{
    if (statement->kind == IR_DECLARE)
        return ir_accesses_to(effects, statement->variable)->all.count > 1;
    return statement->value->kind == IR_ASSIGN &&
           ir_is_live_after(statement, ir_operand(statement->value, 0)->variable);
}

// The one operator of all accesses to the group, or REDUCE_NONE.
static ReductionKind common_operation(const IrEffects *effects, const IrAccessGroup *group,
                                      const IrType *element)
{
    ReductionKind common = REDUCE_NONE;
    const IrStmt *previous = NULL;
    VEC_EACH (access, group->all) {
        const IrStmt *statement = (*access)->context->statement;
        const IrExpr *call = bare_call(statement);
        const ReductionKind own = call ? operation_of(call) : REDUCE_NONE;
        if (!own || (common && own != common) || statement == previous || (*access)->is_indirect ||
            ((*access)->flow.how & (IR_ATOMICALLY | IR_IN_CALLEE)) != IR_ATOMICALLY ||
            keeps_result(statement, effects) ||
            ir_locate_target(ir_operand(call, 0)).root != group->root ||
            !ir_same_type(ir_operand(call, 0)->type->element, element))
            return REDUCE_NONE;
        common = own;
        previous = statement;
    }
    return common;
}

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

static void redirect_update(IrStmt *statement, const IrBlockCopy *copy)
{
    const IrExpr *call = bare_call(statement);
    IrExpr *term = ir_cast(copy->element, ir_operand(call, 1));
    if (text_equal(call->text, "cufc_atomic_sub"))
        term = ir_unary(IR_OP_NEGATE, term);
    *statement = (IrStmt){IR_EVALUATE, statement->at,
                          .value = ir_library_call(copy->updater, ir_scalar_type(IR_VOID, 0),
                                                   IR_LIST(ir_operand(call, 0), term))};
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
        if (!input || input->storage != IR_INPUT || input->source.part != IR_PART_ADDRESS ||
            mapping->copies.count == MOST_COPIES)
            continue;
        const IrType *element = input->by_reference ? input->type : input->type->element;
        if (element->kind < IR_INT || element->kind > IR_COMPLEX)
            continue;
        IrVariableList others = {0};
        const ReductionKind operation = common_operation(effects, group, element);
        if (!operation || !is_contended(loop, group) || !list_others(effects, group, &others))
            continue;
        VEC_PUSH(mapping->copies, (IrBlockCopy){input, element, span_of(loop, input), operation,
                                                text_format("cufc_atomic_accumulate_in_copy_%d",
                                                            mapping->copies.count)});
        VEC_EACH (other, others)
            VEC_PUSH(mapping->others, *other);
        info_at(loop->at, "each block gathers its updates of %s in a copy, if the array is small",
                ir_access_text(group->all.items[0]));
        VEC_EACH (access, group->all)
            redirect_update((*access)->context->statement, &VEC_LAST(mapping->copies));
    }
    mapping->has_inner_loops = ir_weight(loop->body) == IR_UNBOUNDED;
    return mapping->copies.count;
}

void ir_copy_for_blocks(IrUnit *unit)
{
    ir_change_loops(unit, copy_for_blocks);
}
