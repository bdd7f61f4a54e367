// A region's small array of totals should come back as a scalar reduction does. So where a region
// ends with a launch that updates arrays, the block that finishes last can copy them to pinned
// memory. The runtime says at each launch which of them the host is waiting for.
#include "ir/passes/mapping/mapping.h"

enum { MOST_RETURNS = 8 };

// The kernel of the launch with which the statements end, or NULL.
static IrFunction *final_kernel(IrStmtList list)
{
    const IrStmt *last = list.count ? VEC_LAST(list) : NULL;
    if (last && last->kind == IR_BLOCK)
        return final_kernel(last->body);
    return last && last->kind == IR_LAUNCH ? last->value->function : NULL;
}

void ir_find_returns(IrUnit *unit)
{
    VEC_EACH (plan, unit->plans) {
        // In Fortran, only OpenACC and OpenMP copy arrays out.
        IrFunction *kernel = final_kernel((*plan)->body);
        if (!kernel || (!unit->is_from_c && (*plan)->region->kind < IR_REGION_KERNELS) ||
            kernel->kind != IR_LOOP || !(kernel->facts->effects & IR_EFFECT_ATOMIC) ||
            !ir_needs_own_launch(kernel))
            continue;
        IrMapping *mapping = ir_mapping_of(kernel);
        const IrEffects *effects = ir_effects(kernel->body);
        VEC_EACH (group, effects->groups) {
            IrVariable *input = (*group)->root;
            if (input && input->storage == IR_INPUT && input->source.part == IR_PART_ADDRESS &&
                (*group)->writes.count && (*group)->writes.items[0]->flow.how & IR_ATOMICALLY &&
                mapping->returned.count < MOST_RETURNS)
                VEC_PUSH(mapping->returned, input);
        }
    }
}
