// Prepares for recursion of any depth. When a thread's stack fills, its deepest frames are set
// aside in the heap until the call returns (runtime/include/cufc/scratch/recursion.cuh). So a
// variable that such a frame lends to its callees must not lie in the frame.
#include "ir/facts.h"

static int64_t bytes_in_frame(const IrVariable *variable)
{
    bool is_local = variable->storage == IR_LOCAL || variable->storage == IR_PARAMETER;
    if (!is_local || variable->by_reference || variable->base || variable->facts->scratch)
        return 0;
    return MAX(ir_constant_size(variable), 1) * variable->type->bytes;
}

void ir_find_lent_variables(IrUnit *unit)
{
    VEC_EACH (function, unit->facts->functions) {
        IrFunctionFacts *facts = (*function)->facts;
        VEC_EACH (variable, facts->variables) {
            int64_t bytes = bytes_in_frame(*variable);
            facts->frame_bytes += ir_is_launched(*function) ? 0 : bytes;
            if (facts->is_in_recursion && bytes && (*variable)->type->kind != IR_NAMED)
                (*variable)->facts->is_lent =
                    (*variable)->facts->marks.own & (IR_MARK_LENT | IR_MARK_ESCAPES);
        }
    }
    VEC_EACH (function, unit->facts->functions) {
        IrFunctionFacts *facts = (*function)->facts;
        facts->stack_bytes = facts->is_recursive ? 0 : facts->frame_bytes;
        VEC_EACH (callee, facts->reachable)
            facts->stack_bytes += (*callee)->facts->frame_bytes;
    }
}
