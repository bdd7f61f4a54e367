// The list of passes over the kernel IR.
#include "ir/passes/passes.h"

#include "base/arena.h"
#include "ir/facts.h"

void ir_run_passes(IrUnit *unit, const IrPassOptions *options)
{
    ir_find_usage(unit);
    ir_find_scratch(unit, options);
    VEC_EACH (function, unit->functions)
        if ((*function)->kind == IR_LOOP) {
            ir_classify_scalars(*function);
            ir_order_loops(*function);
            ir_shape_loop(*function);
        }
    ir_find_keys(unit);
    ir_find_unrolling(unit);
    ir_find_reuse(unit);
    ir_finish_survey(unit);
    arena_release_passing();
}

bool ir_needs_device_link(const IrUnit *unit)
{
    VEC_EACH (function, unit->facts->functions)
        if ((*function)->kind == IR_EXTERNAL ||
            ((*function)->kind == IR_PROCEDURE && (*function)->symbol))
            return true;
    return false;
}
