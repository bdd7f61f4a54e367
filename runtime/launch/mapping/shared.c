// Gives a loop's blocks the shared memory for their tiles, or for their copies of updated arrays.
#include "launch/mapping/mapping.h"

#include "memory/memory.h"

enum {
    SMALL_COPIES = 16 * 1024, // cost no block its place on a processor, nor much time to merge
    REPLICATED_COPIES = 24 * 1024,
    LARGEST_COPIES = 64 * 1024,
    OWN_COPIES = 40 * 1024,
    BLOCKS_FOR_PROCESSOR = 3, // with the largest
    CELLS_FOR_UPDATE = 4,     // that a CPU clears and merges in the time of one atomic update
};

int64_t cufc_tile_bytes(const cufc_launch *launch)
{
    const cufc_mapping *mapping = launch->request->mapping;
    return mapping && (mapping->trips < 0 || mapping->trips >= CUFC_FEWEST_STAGED_TRIPS)
               ? mapping->tile_bytes
               : 0;
}

bool cufc_may_share_allocation(const void *one, const void *other)
{
    const void *lower = (uintptr_t)one < (uintptr_t)other ? one : other;
    const uintptr_t gap = (uintptr_t)one + (uintptr_t)other - 2 * (uintptr_t)lower;
    // A pointer to `a[-1]`, or to a section that starts past 0, may lie in the allocation before.
    cufc_block block;
    const bool may_be_biased =
        lower && cufc_find_block(lower, &block) &&
        (size_t)((const char *)lower - block.address) > block.bytes - block.bytes / 16;
    return may_be_biased || (lower && gap < (uint64_t)cufc_reach(lower));
}

// A block's updates reach the array late, so nothing else in the loop may read it.
static int64_t cells_to_copy(const cufc_mapping *mapping, const cufc_updated_array *array)
{
    if (!array->address || (array->elements >= 0 && !mapping->other_count))
        return array->address ? array->elements : 0;
    for (int k = 0; k < mapping->other_count; k++)
        if (cufc_may_share_allocation(array->address, mapping->others[k]))
            return 0;
    return array->elements >= 0 ? array->elements
                                : cufc_reach(array->address) / array->element_bytes;
}

static void place_copies(cufc_launch *launch, int64_t iterations)
{
    const cufc_mapping *mapping = launch->request->mapping;
    const bool has_threads = cufc_maps_as_gpu(launch->kernel);
    const int64_t blocks = has_threads ? (int64_t)launch->card->processors * BLOCKS_FOR_PROCESSOR
                                       : cufc_volume(launch->grid);
    const int64_t room =
        launch->kernel->array_count
            ? SMALL_COPIES
            : cufc_least(LARGEST_COPIES, launch->card->shared_per_block - 8 * 1024);
    int64_t bytes = 0;
    bool is_native = true;
    for (int k = 0; k < mapping->updated_count; k++) {
        const cufc_updated_array *array = &mapping->updated[k];
        int64_t cells = cufc_greatest(cells_to_copy(mapping, array), 0);
        if (!array->element_bytes) {
            mapping->copies[k] = (cufc_copy_place){0, (unsigned)cells};
            continue;
        }
        const bool pays = mapping->has_inner_loops ||
                          (has_threads ? cells <= SMALL_COPIES / array->element_bytes ||
                                             iterations / blocks >= cells
                                       : iterations / blocks >= cells / CELLS_FOR_UPDATE);
        if (!pays || cells > (room - bytes) / array->element_bytes)
            cells = 0;
        mapping->copies[k] = (cufc_copy_place){(unsigned)bytes, (unsigned)cells};
        bytes += cufc_round_up(cells * array->element_bytes, 16);
        is_native &= !cells || array->is_native;
    }
    // With a replica for each thread there are no atomics; with one for each lane, few collisions.
    int64_t replicas = cufc_power_of_two_from(cufc_volume(launch->block));
    if (replicas > 1 && (is_native || bytes * replicas > cufc_least(room, OWN_COPIES))) {
        const int64_t spare = is_native ? SMALL_COPIES / 2 : cufc_least(room, REPLICATED_COPIES);
        replicas = cufc_least(cufc_least(replicas, CUFC_WARP),
                              cufc_power_of_two_within(cufc_greatest(spare / (bytes + !bytes), 1)));
    }
    for (int k = 0; k < mapping->updated_count; k++)
        mapping->copies[k].start *= (unsigned)replicas;
    mapping->plan->replicas = (unsigned)replicas;
    launch->user_shared = bytes * replicas;
}

void cufc_share_memory(cufc_launch *launch, int64_t iterations)
{
    const cufc_mapping *mapping = launch->request->mapping;
    if (mapping->updated_count)
        place_copies(launch, iterations);
    if (mapping->tile_bytes) {
        launch->user_shared =
            cufc_tile_bytes(launch) * cufc_round_up(cufc_volume(launch->block), CUFC_WARP);
        mapping->plan->stages = launch->user_shared > 0;
    }
}
