// Gives a host statement back to the host if one thread of the device would have to run its loops,
// which takes longer than copying the arrays.
#include "ir/passes/regions/regions.h"

enum { FEW_ITERATIONS = 64 };

static bool has_long_loop(IrStmtList list)
{
    VEC_EACH (each, list)
        if ((ir_is_loop(*each) && !ir_has_few_trips((IrStmtList){each, 1, 0}, FEW_ITERATIONS)) ||
            has_long_loop((*each)->body) || has_long_loop((*each)->otherwise))
            return true;
    return false;
}

void ir_give_back(IrFunction *function)
{
    if (!function->region->is_implicit || function->region->needs_device)
        return;
    bool has_serial = false;
    IrStmtList all = {0};
    ir_flatten_statements(function->body, &all);
    VEC_EACH (each, all) {
        if ((*each)->kind != IR_LAUNCH)
            continue;
        has_serial |= !(*each)->launch->levels.count && has_long_loop((*each)->body);
    }
    if (!has_serial)
        return;
    info_at(function->at,
            "the statement stays on the host, since its elements depend on each other");
    function->region->stays_on_host = true;
    function->body = (IrStmtList){0};
}
