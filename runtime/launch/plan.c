// Makes and remembers plans, so that a launch with sizes seen before decides nothing.
#include "launch/launch.h"

#include "core/stop.h"
#include "profile/profile.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PLANS = 64, MOST_VERSIONS_FOR_LOOPS = 4, SHAPE_WORDS = 6, MOST_SPILLED_BYTES = 512 };

static bool is_too_narrow(const cufc_launch *launch)
{
    const cufc_source *source = launch->kernel->source;
    return launch->wide_index && source && source->index_bytes < sizeof(int64_t);
}

// The user's block may be legal and yet too large for the registers that the compiler chose.
static bool has_too_many_registers(const cufc_launch *launch)
{
    return cufc_volume(launch->block) > launch->loaded->general.most_threads &&
           launch->kernel->source && !(launch->kernel->traits & CUFC_KERNEL_BOUNDED);
}

bool cufc_needs_plan(const cufc_launch *launch)
{
    return launch->kernel->array_count || is_too_narrow(launch) || has_too_many_registers(launch) ||
           cufc_short_loops(launch);
}

static size_t signature_words(const cufc_kernel *kernel)
{
    return SHAPE_WORDS + (size_t)kernel->key_count + 2 * (size_t)kernel->array_count;
}

static void sign(const cufc_launch *launch, int64_t *word)
{
    *word++ = (int64_t)launch->block.z << 40 | (int64_t)launch->block.y << 20 | launch->block.x;
    *word++ = cufc_has_room_for_lanes(launch) + 2 * (launch->grid.y > 1);
    *word++ = launch->user_shared;
    *word++ = is_too_narrow(launch);
    *word++ = launch->loaded->is_short_of_memory;
    *word++ = launch->kernel->array_count ? cufc_size_of_grid(launch) : CUFC_GRID_FULL;
    const uint64_t short_loops = cufc_short_loops(launch);
    for (int k = 0; k < launch->kernel->key_count; k++)
        *word++ = cufc_key_value(launch, k, short_loops);
    for (int k = 0; k < launch->kernel->array_count; k++) {
        *word++ = launch->request->needs[k].fewest;
        *word++ = launch->request->needs[k].most;
    }
}

// The kernel as it was built, unless this launch needs something of it that was left out.
static cufc_code *general_code(const cufc_launch *launch, const cufc_choice *choices)
{
    const cufc_kernel *kernel = launch->kernel;
    bool is_narrow = kernel->source && kernel->source->index_bytes < sizeof(int64_t);
    bool lacks = is_too_narrow(launch);
    for (int k = 0; CUFC_HAS_GPU && is_narrow && k < kernel->array_count; k++)
        lacks |= cufc_may_spill(launch, choices, k) &&
                 !(kernel->arrays[k].traits & (CUFC_ARRAY_UNFORESEEN | CUFC_ARRAY_RECURSIVE));
    cufc_code *code =
        lacks || has_too_many_registers(launch) || (is_narrow && cufc_has_vast_scratch(launch))
            ? cufc_special_code(launch, NULL, (cufc_lanes){0})
            : NULL;
    if (!code && lacks)
        cufc_stop(kernel->site,
                  "'%s' has arrays too large for the kernel as it was built, and NVRTC could not "
                  "compile it again; build it with -Mlarge_arrays",
                  kernel->name);
    return code ? code : &launch->loaded->general;
}

// A temporary for a copy that this launch does not need is empty, and an array of constant size is
// compiled in already. A team's arrays stay in the pool. None of these is worth a compilation.
static bool has_sizes_to_compile(const cufc_launch *launch)
{
    for (int k = 0; k < launch->kernel->array_count; k++) {
        const cufc_scratch_array *array = &launch->kernel->arrays[k];
        if (array->traits & CUFC_ARRAY_TEAM_SHARE)
            continue;
        bool is_constant = !array->placement && (array->traits & CUFC_ARRAY_COMPILED_IN);
        if (launch->request->needs[k].most > 0 && !is_constant)
            return true;
    }
    return false;
}

// The kernel in smaller blocks, if those are better. Otherwise null, and nothing changes.
static cufc_code *regrouped_code(const cufc_launch *launch, cufc_choice *choices, cufc_lanes *lanes)
{
    cufc_choice trial[launch->kernel->array_count];
    memcpy(trial, choices, sizeof trial);
    const cufc_lanes chosen = cufc_choose_lanes(launch, trial);
    cufc_code *code = chosen.count ? cufc_special_code(launch, trial, chosen) : NULL;
    if (!code)
        return NULL;
    // The model cannot foresee what the compiler takes for itself.
    int64_t spilled = code->local_bytes - launch->loaded->general.local_bytes;
    for (int k = 0; k < launch->kernel->array_count; k++)
        if (trial[k].on_chip || (trial[k].placement != CUFC_PLACE_SHARED && !trial[k].unrolled))
            spilled -=
                (trial[k].capacity - trial[k].on_chip) * launch->kernel->arrays[k].element_bytes;
    const int64_t shared =
        code->static_shared +
        chosen.items * cufc_lay_out(launch->kernel, trial, CUFC_PLACE_SHARED, chosen.items, NULL);
    if (spilled > MOST_SPILLED_BYTES || shared > launch->card->shared_per_block)
        return NULL;
    memcpy(choices, trial, sizeof trial);
    *lanes = chosen;
    return code;
}

static cufc_code *choose(const cufc_launch *launch, cufc_choice *choices, cufc_lanes *lanes)
{
    cufc_code *code = NULL;
    if (launch->kernel->array_count && cufc_may_specialise(launch)) {
        cufc_choose_placements(launch, true, choices);
        code = regrouped_code(launch, choices, lanes);
        if (!code && (has_sizes_to_compile(launch) || cufc_short_loops(launch)))
            code = cufc_special_code(launch, choices, *lanes);
    }
    if (!code && !launch->kernel->array_count && cufc_short_loops(launch) &&
        launch->loaded->versions < MOST_VERSIONS_FOR_LOOPS)
        code = cufc_special_code(launch, choices, *lanes);
    if (launch->kernel->array_count && !code)
        cufc_choose_placements(launch, false, choices);
    return code ? code : general_code(launch, choices);
}

bool cufc_trace_removals(const char *const *lines)
{
    for (; *lines; lines++)
        cufc_trace("%s", *lines);
    return true;
}

static void trace_choices(const cufc_launch *launch, const cufc_plan *plan,
                          const cufc_choice *choices)
{
    static const char *const NAMES[] = {
        [CUFC_PLACE_FIXED] = "fixed", [CUFC_PLACE_SHARED] = "shared", [CUFC_PLACE_POOL] = "pool"};
    for (int k = 0; k < launch->kernel->array_count; k++) {
        const cufc_scratch_array *array = &launch->kernel->arrays[k];
        cufc_trace("%s: '%s' (%" PRId64 " elements, %" PRId64 " bytes a thread) is %s scratch: %s",
                   array->site, array->name, choices[k].capacity,
                   choices[k].capacity * array->element_bytes, NAMES[choices[k].placement],
                   choices[k].reason);
        if (choices[k].on_chip)
            cufc_trace("%s: '%s' is split: its first %" PRId64
                       " elements are there, and the rest in local memory",
                       array->site, array->name, choices[k].on_chip);
        if (cufc_is_profiling)
            cufc_profile_scratch(launch->kernel->site, launch->kernel->name, array->name,
                                 NAMES[choices[k].placement]);
    }
    if (plan->lanes.count == 1)
        cufc_trace("%s: %s runs in blocks of %d items, and its sweeps load ahead",
                   launch->kernel->site, launch->kernel->name, plan->lanes.items);
    if (plan->lanes.count > 1)
        cufc_trace("%s: %d lanes share each item of %s, in blocks of %d items",
                   launch->kernel->site, plan->lanes.count, launch->kernel->name,
                   plan->lanes.items);
    if (CUFC_HAS_GPU)
        cufc_trace("%s: %s runs its %s kernel: %d registers, %" PRId64
                   " local bytes, %d blocks a processor",
                   launch->kernel->site, launch->kernel->name,
                   plan->code->choices ? "specialised" : "general", plan->code->registers,
                   plan->code->local_bytes, plan->resident_blocks);
}

static void place_arrays(const cufc_launch *launch, const cufc_choice *choices, cufc_plan *plan)
{
    const cufc_kernel *kernel = launch->kernel;
    plan->places = cufc_zeroed((size_t)kernel->array_count, sizeof *plan->places);
    const int width = plan->lanes.count ? plan->lanes.items : CUFC_LANES;
    cufc_lay_out(kernel, choices, CUFC_PLACE_FIXED, width, plan->places);
    plan->pool_thread_bytes = cufc_lay_out(kernel, choices, CUFC_PLACE_POOL, width, plan->places);
    plan->shared_thread_bytes =
        cufc_lay_out(kernel, choices, CUFC_PLACE_SHARED, width, plan->places);
    plan->shared_start = cufc_round_up(launch->user_shared, 16);
    plan->shared_bytes = launch->user_shared;
    if (plan->lanes.count)
        plan->shared_bytes = plan->shared_thread_bytes * width;
    else if (plan->shared_thread_bytes)
        plan->shared_bytes =
            plan->shared_start +
            plan->shared_thread_bytes * cufc_round_up(cufc_volume(launch->block), CUFC_LANES);
}

void cufc_reserve_shared(const cufc_launch *launch, cufc_code *code, int64_t bytes)
{
    if (bytes <= code->shared_limit || bytes + code->static_shared > launch->card->shared_per_block)
        return;
    cufc_check(
        cudaFuncSetAttribute(code->entry, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)bytes),
        launch->kernel->site, "reserving shared memory");
    code->shared_limit = bytes;
}

static void prepare_code(const cufc_launch *launch, cufc_plan *plan)
{
    cufc_code *code = plan->code;
    const char *site = launch->kernel->site;
    int threads =
        plan->lanes.count ? plan->lanes.count * plan->lanes.items : (int)cufc_volume(launch->block);
    cufc_reserve_shared(launch, code, plan->shared_bytes);
    cufc_check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&plan->resident_blocks, code->entry,
                                                             threads, (size_t)plan->shared_bytes),
               site, "finding the kernel's occupancy");
    plan->resident_blocks = (int)cufc_greatest(plan->resident_blocks, 1);
}

static cufc_plan *make_plan(const cufc_launch *launch)
{
    cufc_choice choices[launch->kernel->array_count + 1];
    cufc_plan *plan = cufc_zeroed(1, sizeof *plan);
    plan->signature = cufc_zeroed(signature_words(launch->kernel), sizeof(int64_t));
    sign(launch, plan->signature);
    plan->code = choose(launch, choices, &plan->lanes);
    for (int k = 0; k < launch->kernel->array_count; k++)
        plan->may_spill |= !CUFC_HAS_GPU || cufc_may_spill(launch, choices, k);
    place_arrays(launch, choices, plan);
    prepare_code(launch, plan);
    if ((cufc_tracing() || cufc_is_profiling) && launch->kernel->array_count)
        trace_choices(launch, plan, choices);
    return plan;
}

void cufc_free_plans(cufc_plan *plans)
{
    while (plans) {
        cufc_plan *next = plans->next;
        free(plans->signature);
        free(plans->places);
        free(plans);
        plans = next;
    }
}

// Unlinks and returns the plan with this signature. Failing that, it drops the oldest of too many.
static cufc_plan *take_plan(cufc_plan **link, const int64_t *signature, size_t bytes)
{
    for (int age = 0; *link && age < MOST_PLANS; link = &(*link)->next, age++)
        if (memcmp((*link)->signature, signature, bytes) == 0) {
            cufc_plan *found = *link;
            *link = found->next;
            return found;
        }
    cufc_free_plans(*link);
    *link = NULL;
    return NULL;
}

const cufc_plan *cufc_find_plan(const cufc_launch *launch)
{
    int64_t signature[signature_words(launch->kernel)];
    sign(launch, signature);
    cufc_plan *plan = take_plan(&launch->loaded->plans, signature, sizeof signature);
    if (!plan)
        plan = make_plan(launch);
    plan->next = launch->loaded->plans;
    launch->loaded->plans = plan;
    return plan;
}
