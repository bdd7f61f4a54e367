// Chooses the kernels whose items may be moved into other blocks, and among those the ones that may
// have lanes. Each gets its procedures inlined, so that its arrays and its work are in one place.
#include "ir/passes/lanes/lanes.h"

#include "base/text.h"
#include "ir/mapping.h"
#include "ir/passes/arrays/arrays.h"

enum {
    THREAD_BYTES = 768,       // of arrays, that one thread's registers hold
    LARGEST_ITEM = 64 * 1024, // bytes, of which too few fit on a processor
};

typedef struct {
    int64_t constant_bytes;
    bool has_large, has_scratch; // whose size is known only at the launch
    bool is_placed;              // by a directive
    bool has_shared;             // variables of the user's
    const char *outside;         // a procedure that has scratch of its own
} Arrays;

static Arrays arrays_of(const IrFunction *kernel)
{
    Arrays found = {0};
    for (int k = -1; k < kernel->facts->reachable.count; k++) {
        const IrFunction *function = k < 0 ? kernel : kernel->facts->reachable.items[k];
        VEC_EACH (each, function->facts->variables) {
            const IrVariable *array = *each;
            found.has_shared |= array->storage >= IR_SHARED && array->storage < IR_TABLE;
            if (!ir_is_local_array(array) || ir_lanes_have_copies(array))
                continue;
            found.is_placed |= array->placement;
            if (ir_is_plain_local(array)) {
                const int64_t bytes = ir_constant_size(array) * array->type->bytes;
                found.constant_bytes += bytes;
                found.has_large |= bytes > THREAD_BYTES / 3;
            } else {
                found.has_scratch = true;
            }
            if (k >= 0 && !ir_is_plain_local(array))
                found.outside = function->name;
        }
    }
    return found;
}

// NULL if the threads of a block owe one another nothing, so that they can be grouped afresh.
static const char *obstacle_to_regrouping(const IrFunction *kernel, Arrays arrays)
{
    const unsigned harmless = IR_EFFECT_WIDE_ACTUAL | IR_EFFECT_ATOMIC | IR_EFFECT_OUTPUT;
    if (kernel->facts->effects & (IR_EFFECT_HEAP | IR_EFFECT_RECURSION | IR_EFFECT_EXTERNAL))
        return "it allocates, recurses or calls another file";
    if (kernel->facts->reductions.count)
        return "it has a reduction";
    if (kernel->symbol)
        return "CUDA C may launch it";
    if (arrays.is_placed)
        return "a directive places its arrays";
    bool cooperates = kernel->facts->effects & ~harmless || arrays.has_shared ||
                      kernel->is_cooperative || kernel->cluster[0] ||
                      (kernel->kind == IR_LOOP && ir_needs_own_launch(kernel));
    return cooperates ? "its threads work together already" : NULL;
}

static IrFault try_lanes(const IrUnit *unit, IrFunction *kernel, bool is_forced)
{
    VEC_EACH (expr, kernel->facts->expressions) {
        const IrFunction *callee = (*expr)->kind == IR_CALL ? (*expr)->function : NULL;
        if (callee && (arrays_of(callee).has_scratch || arrays_of(callee).outside))
            return (IrFault){callee->at, text_format("'%s' cannot be inlined", callee->name)};
    }
    return ir_share_item(kernel, is_forced,
                         kernel->kind == IR_LOOP && (kernel->explicit_grid || unit->is_for_cpu));
}

// Inlining may have done away with the pointers that needed an array's elements side by side.
static void interleave_plain_arrays(const IrTrial *trial)
{
    VEC_EACH (array, trial->function->facts->variables)
        (*array)->needs_adjacent &= !ir_is_plain_array(trial, *array);
}

// Even with one lane, smaller blocks may let arrays into shared memory, those of constant size too.
// The launcher counts the work only of procedures that declare scratch, so the others are inlined.
static void prepare_for_one_lane(IrFunction *kernel, bool moves_constant_arrays)
{
    const IrTrial trial = ir_begin_trial(kernel, true);
    VEC_EACH (array, trial.function->facts->variables)
        if (moves_constant_arrays && ir_is_local_array(*array) && !ir_lanes_have_copies(*array) &&
            ir_is_plain_local(*array))
            (*array)->is_movable =
                ir_constant_size(*array) * (*array)->type->bytes > THREAD_BYTES / 3;
    interleave_plain_arrays(&trial);
    ir_adopt(kernel, &trial);
}

void ir_plan_lanes(IrUnit *unit)
{
    const int forced = ir_forced(unit, "lanes");
    unit->forces_pipelines = ir_forced(unit, "pipeline") > 0 && forced <= 0;
    if (unit->keeps_arrays || unit->placement || forced < 0 ||
        (unit->is_for_cpu && !unit->maps_as_gpu && !forced && !unit->forces_pipelines))
        return;
    IrFunctionList kernels = {0};
    VEC(Arrays) found = {0};
    VEC_EACH (each, unit->functions) {
        IrFunction *kernel = *each;
        if (kernel->kind != IR_KERNEL && kernel->kind != IR_LOOP)
            continue;
        const Arrays arrays = arrays_of(kernel);
        // Many tiny arrays are no worse than as many scalars.
        if ((!arrays.has_scratch && (arrays.constant_bytes <= (forced ? 0 : THREAD_BYTES) ||
                                     !(forced || arrays.has_large))) ||
            arrays.constant_bytes > LARGEST_ITEM)
            continue;
        const char *obstacle = obstacle_to_regrouping(kernel, arrays);
        if (obstacle) {
            info_at(kernel->at, "one thread keeps each item of '%s': %s", kernel->name, obstacle);
            continue;
        }
        VEC_PUSH(kernels, kernel);
        VEC_PUSH(found, arrays);
    }
    for (int k = 0; k < kernels.count; k++) {
        IrFunction *kernel = kernels.items[k];
        const IrTrial trial = ir_begin_trial(kernel, true);
        const IrFault failure = try_lanes(unit, trial.function, forced);
        if (failure.text) {
            info_at(failure.at, "one thread keeps each item of '%s': %s", kernel->name,
                    failure.text);
            prepare_for_one_lane(kernel, found.items[k].constant_bytes > THREAD_BYTES);
        } else {
            info_at(kernel->at, "several lanes may share each item of '%s', chosen at launch",
                    kernel->name);
            interleave_plain_arrays(&trial);
            ir_adopt(kernel, &trial);
            kernel->allows_lanes = true;
            unit->forces_lanes = forced;
        }
        kernel->may_regroup = true;
        arena_release_passing();
    }
    if (kernels.count)
        ir_find_usage(unit);
}
