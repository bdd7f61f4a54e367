// Finds the kernels whose blocks neither wait for anything outside them nor show when they ran.
#include "ir/launching.h"

// A larger kernel is bound by its registers, and should not spend any on its block's position.
enum { LARGEST_TURNED_NODES = 4000 };

bool ir_lets_next_start(const IrFunction *kernel)
{
    return !(kernel->facts->effects &
             ~(unsigned)(IR_EFFECT_BARRIER | IR_EFFECT_WARP | IR_EFFECT_WIDE_ACTUAL));
}

// Stops and cooperative groups go by the hardware's own number for a block.
static bool shows_block(const IrFunction *function, bool counts_index)
{
    VEC_EACH (statement, function->facts->statements)
        if ((*statement)->kind == IR_STOP)
            return true;
    VEC_EACH (expr, function->facts->expressions)
        if ((counts_index && (*expr)->kind == IR_BLOCK_INDEX) ||
            ((*expr)->kind == IR_LIBRARY_CALL && g_str_has_prefix((*expr)->text, "cufc_this_")))
            return true;
    return false;
}

bool ir_may_run_backwards(const IrFunction *kernel)
{
    const IrFunctionFacts *facts = kernel->facts;
    if (kernel->kind == IR_FOREIGN_KERNEL || !ir_lets_next_start(kernel) || kernel->explicit_grid ||
        kernel->is_cooperative || kernel->cluster[0] || facts->reductions.count ||
        facts->scratch.count || facts->expressions.count > LARGEST_TURNED_NODES ||
        shows_block(kernel, kernel->kind == IR_LOOP))
        return false;
    VEC_EACH (callee, facts->reachable)
        if (shows_block(*callee, true))
            return false;
    return true;
}
