// Puts into a region the bodies of the procedures that only make sense there: those whose parallel
// loops no gang loop calls, so that they become launches, and those that ask which team or thread
// runs them. What cannot be inlined runs on one thread, or is refused, with a message.
#include "ir/passes/arrays/arrays.h"
#include "ir/passes/regions/regions.h"

static bool any_reached(const IrFunction *function, bool (*holds)(const IrFunction *))
{
    VEC_EACH (callee, function->facts->reachable)
        if (holds(*callee))
            return true;
    return holds(function);
}

static bool has_loops(const IrFunction *function)
{
    return function->has_vector_loops;
}

static bool has_query(const IrFunction *function)
{
    return ir_find_query(function->body);
}

static bool shares_out_loops(const IrFunction *callee)
{
    return any_reached(callee, has_loops) && !any_reached(callee, has_query);
}

// A procedure's own `parallel` constructs have left no trace, so the answers could be another's.
static bool only_asks(const IrFunction *callee)
{
    return any_reached(callee, has_query) && !any_reached(callee, has_loops);
}

// Likewise, threads that can be told apart must not divide what each should run whole.
static bool counts_threads(const IrFunction *region)
{
    VEC_EACH (statement, region->facts->statements)
        if (ir_claims(*statement)->executors == IR_THREADS)
            return true;
    return any_reached(region, has_query);
}

void ir_inline_routines(IrUnit *unit)
{
    bool has_changed = false;
    VEC_EACH (each, unit->functions) {
        IrFunction *region = *each;
        if (region->kind != IR_REGION || !region->facts->reachable.count)
            continue;
        const IrRegionKind kind = region->region->kind;
        if ((kind == IR_REGION_PARALLEL || kind == IR_REGION_KERNELS) && !counts_threads(region))
            has_changed |= ir_inline_chosen_calls(region, (IrInlining){shares_out_loops, false});
        if (region->region->is_openmp)
            has_changed |= ir_inline_chosen_calls(region, (IrInlining){only_asks, true});
    }
    if (has_changed)
        ir_find_usage(unit);
}
