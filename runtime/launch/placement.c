// Chooses where each scratch array goes. The choice depends only on the kernel, its sizes, the
// launch shape and the card. The thresholds come from bench/scratch on an H100.
#include "launch/launch.h"

#include "core/stop.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_RESERVE_BYTES = 8 * 1024,
    LARGEST_GUESS_BYTES = 1024 * 1024, // for an extent that is only known to lie in an interval
    LARGEST_CAPACITY = INT32_MAX / 32, // so that interleaved offsets fit 32 bits
    LARGEST_SLOT_FRACTION = 8,         // of the card, for one array of each thread in a block
    LARGEST_SLOT_WHEN_SHORT = 16 << 20,
    LARGEST_LOCAL_BYTES = 500 * 1024, // CUDA's limit on a thread's stack
    SMALL_LOCAL_BYTES = 1024,         // within the stack that every thread has anyway
    SHARED_KEPT_BY_CUDA = 1024,       // for each block
    MOST_REGISTERS = 255,
    WORKING_REGISTERS = 64,        // left for everything other than scratch
    UNROLLED_SIZE_BUDGET = 16000,  // for one array
    UNROLLED_TOTAL_BUDGET = 64000, // for all, counting a loop for each array that it indexes
    REUSE_WORTH_SPILLING = 6,      // accesses to each element
    LARGEST_SPILLING_BYTES = 4096,
    THREADS_TO_HIDE_MEMORY = 384, // on one processor, when all scratch is on the chip
    THREADS_WHEN_BUSY = 128,      // when, besides, the time goes on scratch itself
    THREADS_BESIDE_LOCAL = 1024,  // when some scratch is in device memory
};

typedef struct {
    const cufc_launch *launch;
    const cufc_kernel *kernel;
    const cufc_scratch_need *needs;
    cufc_choice *choices;
} Chooser;

static int64_t reserve_bytes(void)
{
    const char *text = getenv("CUFC_SCRATCH_RESERVE");
    if (!text || !*text)
        return DEFAULT_RESERVE_BYTES;
    char *end = NULL;
    long long bytes = strtoll(text, &end, 10);
    if (*end || bytes < 1)
        cufc_stop(NULL, "CUFC_SCRATCH_RESERVE is '%s'; it must be a positive number of bytes",
                  text);
    return bytes;
}

static int64_t resident_threads(const cufc_card *card)
{
    return (int64_t)card->processors * card->threads_per_processor;
}

cufc_grid_size cufc_size_of_grid(const cufc_launch *launch)
{
    double threads = (double)cufc_volume(launch->grid) * (double)cufc_volume(launch->block);
    double share = threads / (double)resident_threads(launch->card);
    return share < 1.0 / 16 ? CUFC_GRID_TINY : share < 1.0 / 3 ? CUFC_GRID_SPARSE : CUFC_GRID_FULL;
}

// The pool gives every thread of a block the room that the neediest may want. The heap does not.
static bool is_too_large_for_pool(const Chooser *chooser, int position)
{
    const cufc_launch *launch = chooser->launch;
    int64_t elements = chooser->needs[position].fewest;
    int64_t threads = cufc_round_up(cufc_volume(launch->block), CUFC_LANES);
    int64_t slot = launch->loaded->is_short_of_memory
                       ? LARGEST_SLOT_WHEN_SHORT
                       : launch->card->memory_bytes / LARGEST_SLOT_FRACTION;
    return elements > LARGEST_CAPACITY ||
           elements * chooser->kernel->arrays[position].element_bytes > slot / threads;
}

static bool uses_reserve(const Chooser *chooser, int position)
{
    const cufc_scratch_array *array = &chooser->kernel->arrays[position];
    return (array->traits & CUFC_ARRAY_RECURSIVE) ||
           (!array->max_elements && (chooser->needs[position].most == INT64_MAX ||
                                     is_too_large_for_pool(chooser, position)));
}

static int64_t capacity_of(const Chooser *chooser, int position, int64_t reserve)
{
    const cufc_scratch_array *array = &chooser->kernel->arrays[position];
    const cufc_scratch_need *need = &chooser->needs[position];
    int64_t element_bytes = cufc_greatest(array->element_bytes, 1), capacity = need->most;
    if (uses_reserve(chooser, position))
        capacity = cufc_greatest(reserve / element_bytes,
                                 is_too_large_for_pool(chooser, position) ? 0 : need->fewest);
    else if (array->max_elements)
        capacity = cufc_least(capacity, array->max_elements);
    else if (need->fewest < need->most)
        capacity = cufc_least(
            capacity, cufc_greatest(need->fewest,
                                    cufc_greatest(reserve, LARGEST_GUESS_BYTES) / element_bytes));
    if ((array->traits & CUFC_ARRAY_ALWAYS) && array->max_elements && need->fewest > capacity)
        cufc_stop_for_overflow(array, need->fewest, capacity);
    return cufc_least(capacity, LARGEST_CAPACITY);
}

bool cufc_may_spill(const cufc_launch *launch, const cufc_choice *choices, int position)
{
    return !launch->kernel->arrays[position].max_elements &&
           launch->request->needs[position].most > choices[position].capacity;
}

bool cufc_has_vast_scratch(const cufc_launch *launch)
{
    for (int position = 0; position < launch->kernel->array_count; position++)
        if (launch->request->needs[position].may_be_vast &&
            !launch->kernel->arrays[position].max_elements)
            return true;
    return false;
}

static int64_t bytes_of(const Chooser *chooser, int position)
{
    return chooser->choices[position].capacity * chooser->kernel->arrays[position].element_bytes;
}

static int64_t bytes_in(const Chooser *chooser, cufc_placement memory)
{
    return cufc_lay_out(chooser->kernel, chooser->choices, memory, CUFC_LANES, NULL);
}

// The shared memory that each thread may have if `threads` are to share a processor.
static int64_t shared_allowance(const cufc_launch *launch, int64_t threads)
{
    int64_t block = cufc_round_up(cufc_volume(launch->block), CUFC_LANES),
            blocks = cufc_ceiling_ratio(threads, block);
    int64_t share = cufc_least(launch->card->shared_per_processor / blocks - SHARED_KEPT_BY_CUDA,
                               launch->card->shared_per_block);
    return (share - launch->loaded->general.static_shared -
            cufc_round_up(launch->user_shared, 16)) /
           block;
}

static int largest_in(const Chooser *chooser, cufc_placement memory)
{
    int largest = -1;
    for (int position = 0; position < chooser->kernel->array_count; position++)
        if (chooser->choices[position].placement == memory &&
            (largest < 0 || bytes_of(chooser, position) > bytes_of(chooser, largest)))
            largest = position;
    return largest;
}

static void check_forced(const Chooser *chooser, cufc_placement memory, int64_t allowance)
{
    int64_t bytes = bytes_in(chooser, memory);
    if (bytes <= allowance || bytes == 0)
        return;
    int largest = largest_in(chooser, memory);
    const cufc_scratch_array *array = &chooser->kernel->arrays[largest];
    cufc_stop(
        array->site,
        "'%s' (%" PRId64 " elements) does not fit in %s scratch: each thread of '%s' needs %" PRId64
        " bytes there and can have %" PRId64 "; place it in the pool, or leave the choice to cufc",
        array->name, chooser->choices[largest].capacity,
        memory == CUFC_PLACE_SHARED ? "shared" : "fixed", chooser->kernel->name, bytes,
        cufc_greatest(allowance, 0));
}

// Arrays of unknown size that are forced into shared memory get as much reserve as fits there.
static void fit_forced_shared(const Chooser *chooser, int64_t reserve)
{
    int64_t allowance = shared_allowance(chooser->launch, 1);
    while (bytes_in(chooser, CUFC_PLACE_SHARED) > allowance && (reserve /= 2) >= 16)
        for (int position = 0; position < chooser->kernel->array_count; position++)
            if (chooser->choices[position].placement == CUFC_PLACE_SHARED)
                chooser->choices[position].capacity = capacity_of(chooser, position, reserve);
    check_forced(chooser, CUFC_PLACE_SHARED, allowance);
}

static void take_requests(const Chooser *chooser, bool is_special)
{
    int64_t reserve = reserve_bytes();
    for (int position = 0; position < chooser->kernel->array_count; position++) {
        const cufc_scratch_array *array = &chooser->kernel->arrays[position];
        cufc_choice choice = {.placement = array->placement,
                              .capacity = capacity_of(chooser, position, reserve),
                              .reason = "as asked"};
        if (array->traits & CUFC_ARRAY_RECURSIVE)
            choice.reason = "recursion stacks it in the reserve";
        if (array->placement == CUFC_PLACE_FIXED && !is_special &&
            !(array->traits & CUFC_ARRAY_COMPILED_IN))
            choice = (cufc_choice){CUFC_PLACE_POOL, false, choice.capacity,
                                   .reason = "the general kernel has no bound for it"};
        if (array->placement == CUFC_PLACE_AUTO && uses_reserve(chooser, position))
            choice = (cufc_choice){CUFC_PLACE_POOL, false, choice.capacity,
                                   .reason = "its size is unknown or vast, so it has the reserve"};
        if (array->placement == CUFC_PLACE_AUTO && (array->traits & CUFC_ARRAY_COMPILED_IN))
            choice = (cufc_choice){CUFC_PLACE_FIXED, false, choice.capacity,
                                   .reason = "its size is constant"};
        chooser->choices[position] = choice;
    }
    fit_forced_shared(chooser, reserve);
    check_forced(chooser, CUFC_PLACE_FIXED, LARGEST_LOCAL_BYTES);
}

static double reuse_of(const Chooser *chooser, int position)
{
    return chooser->needs[position].accesses /
           (double)cufc_greatest(chooser->choices[position].capacity, 1);
}

// The arrays in the order in which they deserve fast memory: the most used, then the smallest.
static void rank_arrays(const Chooser *chooser, int *order)
{
    for (int next = 0; next < chooser->kernel->array_count; next++) {
        int slot = next;
        for (; slot > 0; slot--) {
            int other = order[slot - 1];
            double gain = reuse_of(chooser, next) - reuse_of(chooser, other);
            if (gain < 0 || (gain == 0 && bytes_of(chooser, next) >= bytes_of(chooser, other)))
                break;
            order[slot] = other;
        }
        order[slot] = next;
    }
}

// Unrolling pays beyond the registers when elements are used so often that spills are the lesser
// cost.
static bool is_worth_spilling(const Chooser *chooser)
{
    double accesses = 0, elements = 0, bytes = 0;
    for (int position = 0; position < chooser->kernel->array_count; position++) {
        accesses += chooser->needs[position].accesses;
        elements += (double)chooser->choices[position].capacity;
        bytes += (double)bytes_of(chooser, position);
    }
    return accesses >= REUSE_WORTH_SPILLING * elements && bytes <= LARGEST_SPILLING_BYTES;
}

// What the unrolled arrays would take with one more. Those that are never live together count once.
static int64_t register_bytes_with(const Chooser *chooser, int added)
{
    cufc_choice trial[chooser->kernel->array_count];
    for (int k = 0; k < chooser->kernel->array_count; k++) {
        trial[k] = chooser->choices[k];
        trial[k].placement = trial[k].unrolled || k == added ? CUFC_PLACE_FIXED : CUFC_PLACE_AUTO;
    }
    return cufc_lay_out(chooser->kernel, trial, CUFC_PLACE_FIXED, CUFC_LANES, NULL);
}

static void fill_registers(const Chooser *chooser, const int *order)
{
    const cufc_launch *launch = chooser->launch;
    int64_t registers = cufc_least(MOST_REGISTERS, launch->card->registers_per_processor /
                                                       cufc_volume(launch->block));
    if (cufc_register_limit(launch->kernel))
        registers = cufc_least(registers, cufc_register_limit(launch->kernel));
    int64_t room = 4 * (registers - cufc_least(WORKING_REGISTERS, registers / 2));
    int64_t limit = is_worth_spilling(chooser) ? LARGEST_SPILLING_BYTES : room;
    double unrolled_size = 0;
    for (int rank = 0; rank < chooser->kernel->array_count; rank++) {
        int position = order[rank];
        cufc_choice *choice = &chooser->choices[position];
        const int64_t used = register_bytes_with(chooser, position);
        if ((choice->placement != CUFC_PLACE_AUTO && choice->placement != CUFC_PLACE_FIXED) ||
            !(chooser->kernel->arrays[position].traits & CUFC_ARRAY_UNROLLABLE) ||
            uses_reserve(chooser, position) ||
            chooser->needs[position].unrolled_size > UNROLLED_SIZE_BUDGET ||
            unrolled_size + chooser->needs[position].unrolled_size > UNROLLED_TOTAL_BUDGET ||
            used > limit)
            continue;
        unrolled_size += chooser->needs[position].unrolled_size;
        *choice =
            (cufc_choice){CUFC_PLACE_FIXED, true, choice->capacity,
                          .reason = used <= room ? "unrolled, it fits in registers"
                                                 : "unrolled, its busiest part stays in registers"};
    }
}

// Moves undecided arrays to `memory` while its bytes stay within `allowance`; says whether all did.
static bool fill(const Chooser *chooser, const int *order, cufc_placement memory, int64_t allowance,
                 const char *reason)
{
    bool all_fit = true;
    for (int rank = 0; rank < chooser->kernel->array_count; rank++) {
        cufc_choice *choice = &chooser->choices[order[rank]];
        if (choice->placement != CUFC_PLACE_AUTO)
            continue;
        *choice = (cufc_choice){memory, false, choice->capacity, .reason = reason};
        if (bytes_in(chooser, memory) > allowance) {
            choice->placement = CUFC_PLACE_AUTO;
            all_fit = false;
        }
    }
    return all_fit;
}

static bool has_busy_array_left(const Chooser *chooser)
{
    for (int position = 0; position < chooser->kernel->array_count; position++)
        if (chooser->choices[position].placement == CUFC_PLACE_AUTO &&
            (chooser->kernel->arrays[position].traits & CUFC_ARRAY_BUSY))
            return true;
    return false;
}

// Low occupancy is a fair price only if it keeps all scratch out of device memory.
static void fill_shared(const Chooser *chooser, const int *order)
{
    static const char REASON[] = "it fits there with enough threads left to hide memory latency";
    size_t bytes = sizeof(cufc_choice) * (size_t)chooser->kernel->array_count;
    cufc_choice before[chooser->kernel->array_count];
    memcpy(before, chooser->choices, bytes);
    int64_t threads = has_busy_array_left(chooser) ? THREADS_WHEN_BUSY : THREADS_TO_HIDE_MEMORY;
    if (fill(chooser, order, CUFC_PLACE_SHARED, shared_allowance(chooser->launch, threads), REASON))
        return;
    memcpy(chooser->choices, before, bytes);
    fill(chooser, order, CUFC_PLACE_SHARED, shared_allowance(chooser->launch, THREADS_BESIDE_LOCAL),
         REASON);
}

// The card reserves local memory for every thread that it can hold, whatever the grid.
static int64_t local_allowance(const cufc_launch *launch)
{
    if (cufc_size_of_grid(launch) == CUFC_GRID_TINY || launch->loaded->is_short_of_memory)
        return SMALL_LOCAL_BYTES;
    return launch->card->memory_bytes / 6 / resident_threads(launch->card);
}

void cufc_choose_placements(const cufc_launch *launch, bool is_special, cufc_choice *choices)
{
    const Chooser chooser = {launch, launch->kernel, launch->request->needs, choices};
    int order[launch->kernel->array_count];
    take_requests(&chooser, is_special);
    rank_arrays(&chooser, order);
    if (is_special)
        fill_registers(&chooser, order);
    if (CUFC_HAS_GPU && !(launch->kernel->traits & CUFC_KERNEL_COOPERATIVE))
        fill_shared(&chooser, order);
    if (is_special)
        fill(&chooser, order, CUFC_PLACE_FIXED, local_allowance(launch),
             "too large for the chip, it is a local array of its exact size");
    fill(&chooser, order, CUFC_PLACE_POOL, INT64_MAX,
         CUFC_HAS_GPU ? "it is too large for anywhere else" : "the CPU has no faster memory");
}
