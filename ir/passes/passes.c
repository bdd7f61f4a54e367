// The list of passes over the kernel IR.
#include "ir/passes/passes.h"

#include "base/text.h"
#include "ir/launching.h"
#include "ir/passes/arrays/arrays.h"
#include "ir/passes/lanes/lanes.h"
#include "ir/passes/mapping/mapping.h"
#include "ir/passes/regions/regions.h"

#include <stdio.h>

// A pass works on the whole unit, on each function, on each region, or on each of their kernels.
static const struct {
    const char *name;
    void (*on_unit)(IrUnit *unit);
    void (*on_function)(IrFunction *function);
    void (*on_region)(IrFunction *region);
    void (*on_loop)(IrFunction *loop);
    bool moves_accesses; // so --check, which judges those that the user wrote, leaves it out
} PASSES[] = {
    {.name = "lower"}, // the IR as it arrives
    {"usage", .on_unit = ir_find_usage},
    {"routines", .on_unit = ir_inline_routines},
    {"gangs", .on_function = ir_resolve_gangs},
    {"joins", .on_region = ir_join_reductions},
    {"forward", .on_region = ir_forward_loads},
    {"privates", .on_region = ir_settle_privates},
    {"liveness", .on_unit = ir_find_liveness},
    {"in-place", .on_region = ir_allow_in_place},
    {"parallelise", .on_region = ir_parallelise},
    {"give-back", .on_region = ir_give_back},
    {"libraries", .on_region = ir_offer_to_libraries},
    {"interchange", .on_region = ir_interchange},
    {"relax", .on_region = ir_relax_order},
    {"split", .on_unit = ir_split_regions},
    {"apart", .on_unit = ir_version_for_pointers, .moves_accesses = true},
    {"margins", .on_unit = ir_find_margins, .moves_accesses = true},
    {"batches", .on_unit = ir_form_batches},
    {"loop-order", .on_loop = ir_order_loops},
    {"rows", .on_unit = ir_check_rows, .moves_accesses = true},
    {"accumulators", .on_unit = ir_promote_accumulators, .moves_accesses = true},
    {"searches", .on_unit = ir_reduce_searches, .moves_accesses = true},
    {"blocks", .on_unit = ir_plan_blocks, .moves_accesses = true},
    {"teams", .on_unit = ir_form_teams},
    {"copies", .on_unit = ir_copy_for_blocks, .moves_accesses = true},
    {"hoist", .on_unit = ir_hoist_invariants, .moves_accesses = true},
    {"tiles", .on_unit = ir_tile_sweeps, .moves_accesses = true},
    {"barriers", .on_unit = ir_inline_barriers, .moves_accesses = true},
    {"arrays", .on_unit = ir_remove_arrays, .moves_accesses = true},
    {"lanes", .on_unit = ir_plan_lanes, .moves_accesses = true},
    {"load-ahead", .on_unit = ir_load_ahead, .moves_accesses = true},
    {"loop-shape", .on_loop = ir_shape_loop},
    {"jam", .on_unit = ir_jam_points, .moves_accesses = true},
    {"returns", .on_unit = ir_find_returns, .moves_accesses = true},
    {"scratch", .on_unit = ir_find_scratch},
    {"keys", .on_unit = ir_find_keys},
    {"short-loops", .on_unit = ir_find_short_loops},
    {"unrolling", .on_unit = ir_find_unrolling},
    {"reuse", .on_unit = ir_find_reuse},
    {"pipeline", .on_function = ir_find_pipelines, .moves_accesses = true},
    {"strips", .on_function = ir_find_strips, .moves_accesses = true},
    {"survey", .on_unit = ir_build_surveys},
    {"recursion", .on_unit = ir_find_lent_variables},
    {"limits", .on_function = ir_check_limits},
    {"prefetch", .on_function = ir_find_prefetches},
    {"pace", .on_unit = ir_pace_warps},
    {"lockstep", .on_function = ir_find_lockstep},
    {"thread-loops", .on_unit = ir_form_thread_loops, .moves_accesses = true},
    {"watch", .on_unit = ir_watch_accesses},
};

StringList ir_pass_names(void)
{
    StringList names = {0};
    for (size_t k = 0; k < G_N_ELEMENTS(PASSES); k++)
        VEC_PUSH(names, PASSES[k].name);
    return names;
}

static void run_pass(size_t k, IrUnit *unit)
{
    if (PASSES[k].on_unit)
        PASSES[k].on_unit(unit);
    if (!unit->facts || PASSES[k].on_unit)
        return;
    VEC_EACH (function, unit->facts->functions) {
        IrFunctionKind kind = (*function)->kind;
        if (PASSES[k].on_function)
            PASSES[k].on_function(*function);
        else if (PASSES[k].on_region && kind == IR_REGION)
            PASSES[k].on_region(*function);
        else if (PASSES[k].on_loop && kind == IR_LOOP)
            PASSES[k].on_loop(*function);
        arena_release_passing();
    }
}

void ir_run_passes(IrUnit *unit, const IrPassOptions *options)
{
    unit->placement = options->placement;
    for (size_t k = 0; k < G_N_ELEMENTS(PASSES); k++) {
        if (!text_equal(PASSES[k].name, options->left_out) &&
            !(PASSES[k].moves_accesses && unit->is_checked))
            run_pass(k, unit);
        if (text_equal(PASSES[k].name, options->dump_after))
            fputs(ir_dump(unit), stdout);
        if (options->verify && !error_count())
            ir_verify(unit, PASSES[k].name);
        arena_release_passing();
    }
}

bool ir_needs_device_link(const IrUnit *unit)
{
    VEC_EACH (function, unit->facts->functions)
        if ((*function)->kind == IR_EXTERNAL ||
            ((*function)->kind == IR_PROCEDURE && (*function)->symbol))
            return true;
    return false;
}
