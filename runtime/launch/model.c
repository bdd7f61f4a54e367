// Estimates what an item costs in the program's own blocks, and in smaller ones that keep its
// arrays in shared memory, with one lane or several. It goes by the work that the launcher has
// counted and by the card. Times are in cycles of one processor; the rates come from bench/scratch
// on an H100.
#include "launch/launch.h"

#include "core/stop.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SHARED_KEPT_PER_BLOCK = 1280, // by CUDA, and for values that the first lane hands over
    MOST_BLOCKS = 16,             // on a processor
    MOST_THREADS = 768,           // likewise, so that each has 80 registers
    MOST_LANES = 64,
    FIRST_ARCHITECTURE = 70, // whose barriers let the threads of a warp go their own ways
    REGISTER_BYTES = 1100,   // of unrolled arrays, of which the live part seldom spills
    SMALL_ARRAY_BYTES = 128, // that stay in registers beside a pipeline
    PIPELINE_REGISTERS = 56, // that early loads take at least
    QUICK_TO_UNROLL = 2000,  // operations, which NVRTC compiles in under a second
    REUSE_OF_MATRICES = 6,   // accesses to each element
};

// Of a processor, in a cycle.
static const double MEMORY_BYTES = 12.9, SHARED_ACCESSES = 14, OPERATIONS = 64;
// What one thread waits for an operation: in a loop, in a chain of unrolled ones, and in a matrix.
static const double LOOP_CYCLES = 6.3, CHAIN_CYCLES = 8, MATRIX_CYCLES = 2.5;
// Likewise in blocks of one warp: in a sweep, in one over split arrays, and in short inner loops.
static const double PIPELINE_CYCLES = 5.2, SPLIT_CYCLES = 6.8, BUSY_CYCLES = 10;
static const double BARRIER_CYCLES = 100, WAIT_CYCLES = 500, START_CYCLES = 3000;
static const double CYCLES_FOR_A_BYTE = 10; // that a thread loads without a pipeline
// The share of the accesses to local memory that miss the caches, and the most that a spilled
// element makes.
static const double LOCAL_MISSES = 0.69, MOST_SPILLS = 8;
static const double SAVED_BY_STRIPS = 0.8; // of the accesses that their trips have in common
static const double WORTHWHILE_GAIN = 1.1, GAIN_BESIDE_SLOW_COMPILING = 0.95, DOUBT_OF_LANES = 1.08;
static const double FAR_FROM_FLOOR = 2.2, BYTES_FOR_A_SPILL = 4;

static double larger(double a, double b)
{
    return a < b ? b : a;
}

static double lesser(double a, double b)
{
    return a < b ? a : b;
}

// Two limits that overlap imperfectly.
static double overlapped(double a, double b)
{
    const double most = larger(a, b), ratio = most > 0 ? lesser(a, b) / most : 0;
    return most * (1 + 0.4 * ratio * ratio * ratio);
}

static double total(const double *by)
{
    return by[CUFC_BY_EACH_LANE] + by[CUFC_BY_FIRST_LANE] + by[CUFC_DIVIDED];
}

// The bytes of an item's arrays, by where they are.
typedef struct {
    double all, shared, unrolled, in_memory;
    double reuse; // the accesses to each element
    bool has_busy;
} Bytes;

static Bytes bytes_of(const cufc_launch *launch, const cufc_choice *choices)
{
    Bytes bytes = {.all = 1};
    double elements = 1;
    for (int k = 0; k < launch->kernel->array_count; k++) {
        const cufc_choice *choice = &choices[k];
        const double each = (double)launch->kernel->arrays[k].element_bytes,
                     own = (double)choice->capacity * each,
                     left_out = choice->on_chip ? own - (double)choice->on_chip * each : 0;
        elements += (double)choice->capacity;
        bytes.all += own;
        bytes.has_busy |= launch->kernel->arrays[k].traits & CUFC_ARRAY_BUSY;
        bytes.in_memory += left_out;
        *(choice->placement == CUFC_PLACE_SHARED ? &bytes.shared
          : choice->unrolled                     ? &bytes.unrolled
                                                 : &bytes.in_memory) += own - left_out;
    }
    bytes.reuse = total(launch->request->work->accesses) / elements;
    return bytes;
}

static double scratch_traffic(Bytes bytes)
{
    const double misses = bytes.reuse * LOCAL_MISSES;
    return bytes.in_memory * misses +
           larger(bytes.unrolled - REGISTER_BYTES, 0) * lesser(misses, MOST_SPILLS);
}

// How many items a processor has in all, if that is fewer than it could hold.
static double items_at_hand(const cufc_launch *launch, double room)
{
    static const double SHARES[] = {
        [CUFC_GRID_TINY] = 1.0 / 32, [CUFC_GRID_SPARSE] = 1.0 / 6, [CUFC_GRID_FULL] = 1};
    return lesser(SHARES[cufc_size_of_grid(launch)] * launch->card->threads_per_processor, room);
}

// With the `code` for these choices, its spills are known. It may be null.
static double cycles_as_launched(const cufc_launch *launch, const cufc_choice *choices,
                                 const cufc_code *code)
{
    const cufc_work *work = launch->request->work;
    const cufc_card *card = launch->card;
    const Bytes bytes = bytes_of(launch, choices);
    const int64_t block = cufc_volume(launch->block);
    const int64_t shared =
        block * cufc_lay_out(launch->kernel, choices, CUFC_PLACE_SHARED, CUFC_LANES, NULL);
    const int64_t blocks = card->shared_per_processor / (shared + SHARED_KEPT_PER_BLOCK);
    const double threads =
        lesser((double)(cufc_greatest(blocks, 1) * block),
               card->registers_per_processor / lesser(48 + bytes.unrolled / 4, 256));
    const double wait = bytes.unrolled < bytes.all / 3    ? LOOP_CYCLES
                        : bytes.reuse < REUSE_OF_MATRICES ? CHAIN_CYCLES
                                                          : MATRIX_CYCLES;
    const double traffic =
        code ? (double)code->local_bytes * BYTES_FOR_A_SPILL : scratch_traffic(bytes);
    const double busiest =
        larger((work->bytes + traffic) / MEMORY_BYTES,
               total(work->accesses) * bytes.shared / bytes.all / SHARED_ACCESSES);
    const double latency = total(work->operations) * wait + work->bytes * CYCLES_FOR_A_BYTE;
    return overlapped(busiest, latency / items_at_hand(launch, threads));
}

// The cycles that the first lane of an item takes, were it alone on its processor.
static double latency_of(const cufc_work *work, int lanes, Bytes bytes)
{
    const double turns = (double)cufc_ceiling_ratio((int64_t)work->width, lanes);
    const double left = lanes > 1 ? 1 - turns / larger(work->width, 1) : 0; // to the others
    const double divided = work->operations[CUFC_DIVIDED];
    const double own =
        lanes > 1 ? larger(divided * (1 - left),
                           work->span + 0.25 * divided / lesser(lanes, larger(work->width, 8)))
                  : divided;
    const double wait = lanes > 1             ? LOOP_CYCLES
                        : bytes.has_busy      ? BUSY_CYCLES
                        : bytes.in_memory > 0 ? SPLIT_CYCLES
                                              : PIPELINE_CYCLES;
    return START_CYCLES + (total(work->operations) - divided + own) * wait +
           (total(work->waits) - work->waits[CUFC_DIVIDED] * left) * WAIT_CYCLES +
           (lanes > 1) * work->barriers * BARRIER_CYCLES;
}

// A warp that holds several lanes of fewer items wastes part of each instruction, and a processor
// with few blocks often finds them all waiting for memory.
static double cycles_regrouped(const cufc_launch *launch, cufc_lanes lanes, Bytes bytes)
{
    const cufc_work *work = launch->request->work;
    const double *operations = work->operations, *accesses = work->accesses;
    const double spread = (double)CUFC_WARP / lanes.items;
    const double issued = operations[CUFC_DIVIDED] * larger(1, spread / lanes.count) +
                          operations[CUFC_BY_FIRST_LANE] * spread +
                          operations[CUFC_BY_EACH_LANE] * larger(spread, lanes.count);
    const double shared = larger(1, 0.35 * spread) * bytes.shared / bytes.all *
                          (total(accesses) - SAVED_BY_STRIPS * work->reused +
                           (lanes.count - 1) * accesses[CUFC_BY_EACH_LANE]);
    const double traffic = work->bytes * larger(1, spread / 8) + scratch_traffic(bytes);
    const double latency = latency_of(work, lanes.count, bytes);
    const double busiest =
        larger(larger(issued / OPERATIONS, shared / SHARED_ACCESSES), traffic / MEMORY_BYTES);
    return overlapped(busiest, latency / items_at_hand(launch, lanes.blocks * lanes.items)) *
           (lanes.count > 1 ? 1 + 0.2 / lanes.blocks + 0.04 * larger(spread - 2, 0) : 1);
}

bool cufc_has_room_for_lanes(const cufc_launch *launch)
{
    return launch->grid.x * cufc_volume(launch->block) <= INT32_MAX;
}

// ---- The search ----

typedef struct {
    const cufc_launch *launch;
    double cycles; // to beat
    cufc_lanes lanes;
    cufc_choice *choices;
    cufc_lanes wanted; // by a test; zeros for any
} Search;

// Later candidates have more lanes or blocks, and must gain something by them.
static void consider(Search *search, cufc_lanes lanes, const cufc_choice *choices)
{
    const cufc_lanes wanted = search->wanted;
    if (!lanes.blocks || (wanted.count && lanes.count != wanted.count) ||
        (wanted.items && lanes.items != wanted.items) ||
        (wanted.blocks && lanes.blocks != wanted.blocks))
        return;
    const double cycles =
        cycles_regrouped(search->launch, lanes, bytes_of(search->launch, choices)) *
        (lanes.count > 1 ? DOUBT_OF_LANES : 1);
    if (cycles >= search->cycles)
        return;
    search->cycles = 0.985 * cycles;
    search->lanes = lanes;
    memcpy(search->choices, choices, sizeof *choices * (size_t)search->launch->kernel->array_count);
}

// How many blocks of so many items a processor's shared memory holds.
static int blocks_that_fit(const cufc_launch *launch, const cufc_choice *choices, int items)
{
    const int64_t bytes =
        SHARED_KEPT_PER_BLOCK +
        items * cufc_lay_out(launch->kernel, choices, CUFC_PLACE_SHARED, items, NULL);
    return bytes > launch->card->shared_per_block
               ? 0
               : (int)cufc_least(MOST_BLOCKS, launch->card->shared_per_processor / bytes);
}

static void try_lanes(Search *search, const cufc_choice *given)
{
    const cufc_launch *launch = search->launch;
    cufc_choice choices[launch->kernel->array_count];
    for (int k = 0; k < launch->kernel->array_count; k++)
        choices[k] = (cufc_choice){CUFC_PLACE_SHARED, false, given[k].capacity,
                                   .reason = "several lanes work on it there"};
    const bool unrolls = launch->request->work->operations[CUFC_BY_FIRST_LANE] <= QUICK_TO_UNROLL;
    for (int items = CUFC_WARP; items >= 1; items /= 2) {
        const int blocks = blocks_that_fit(launch, choices, items);
        for (int count = 2; count <= MOST_LANES && items < 2 * cufc_volume(launch->block);
             count++) {
            const int64_t threads = cufc_round_up((int64_t)count * items, CUFC_WARP);
            consider(search,
                     (cufc_lanes){count, items, (int)cufc_least(blocks, MOST_THREADS / threads),
                                  unrolls},
                     choices);
        }
    }
}

// Keeps so many parts in `PARTS` of the arrays in shared memory. An array that cannot be split goes
// to one memory or the other as a whole, and a busy one stays.
enum { PARTS = 64 };

static void keep_on_chip(const cufc_launch *launch, const cufc_choice *given, int parts,
                         cufc_choice *choices)
{
    int64_t spare = 0; // bytes times parts
    for (int k = 0; k < launch->kernel->array_count; k++) {
        const cufc_scratch_array *array = &launch->kernel->arrays[k];
        const int64_t capacity = given[k].capacity, bytes = capacity * array->element_bytes;
        const int64_t share = capacity * parts / PARTS;
        choices[k] = (cufc_choice){CUFC_PLACE_SHARED, false, capacity,
                                   .reason = "smaller blocks make room for it"};
        if (given[k].unrolled && bytes <= SMALL_ARRAY_BYTES && !(array->traits & CUFC_ARRAY_BUSY))
            choices[k] = given[k];
        else if (array->traits & CUFC_ARRAY_BUSY)
            continue;
        else if (array->traits & CUFC_ARRAY_SPLITTABLE && share)
            choices[k].on_chip = share < capacity ? share : 0;
        else if ((spare += bytes * parts) >= bytes * PARTS)
            spare -= bytes * PARTS;
        else if (given[k].placement != CUFC_PLACE_POOL)
            choices[k] =
                (cufc_choice){CUFC_PLACE_FIXED, false, capacity,
                              .reason = "as a local array, it leaves room for more threads"};
    }
}

// For each number of blocks, as much as fits stays on the chip. A pool is too large to split.
static void try_one_lane(Search *search, const cufc_choice *given)
{
    const cufc_launch *launch = search->launch;
    cufc_choice choices[launch->kernel->array_count];
    keep_on_chip(launch, given, PARTS, choices);
    if (bytes_of(launch, choices).shared == 0) // smaller blocks would make room for nothing
        return;
    const int registers = launch->loaded->general.registers + PIPELINE_REGISTERS;
    const int most_blocks = launch->card->registers_per_processor / (CUFC_WARP * registers);
    int fewest_parts = 1, blocks = 0;
    for (int k = 0; k < launch->kernel->array_count; k++)
        fewest_parts = given[k].placement == CUFC_PLACE_POOL ? PARTS : fewest_parts;
    if (registers > 255)
        return;
    for (int parts = PARTS; parts >= fewest_parts && blocks < most_blocks; parts--) {
        keep_on_chip(launch, given, parts, choices);
        const int fitting =
            (int)cufc_least(blocks_that_fit(launch, choices, CUFC_WARP), most_blocks);
        if (fitting > blocks)
            consider(search, (cufc_lanes){1, CUFC_WARP, .blocks = fitting}, choices);
        blocks = (int)cufc_greatest(blocks, fitting);
    }
}

// Small arrays of constant size cost little where they are, while early loads would take the
// registers of a kernel that is seldom about them.
static bool are_small_and_constant(const cufc_launch *launch, Bytes bytes)
{
    for (int k = 0; k < launch->kernel->array_count; k++)
        if (!(launch->kernel->arrays[k].traits & CUFC_ARRAY_COMPILED_IN))
            return false;
    return bytes.all <= REGISTER_BYTES;
}

cufc_lanes cufc_choose_lanes(const cufc_launch *launch, cufc_choice *choices)
{
    const cufc_kernel *kernel = launch->kernel;
    Search search = {launch, .choices = choices};
    cufc_choice given[kernel->array_count];
    if (!(kernel->traits & CUFC_KERNEL_MAY_REGROUP) || !cufc_has_room_for_lanes(launch) ||
        launch->card->architecture < FIRST_ARCHITECTURE || cufc_has_vast_scratch(launch))
        return search.lanes;
    for (int k = 0; k < kernel->array_count; k++)
        if (launch->request->needs[k].most > choices[k].capacity)
            return search.lanes;
    memcpy(given, choices, sizeof given);

    const char *test = getenv("CUFC_TEST_LANES");
    if (test)
        sscanf(test, "%d %d %d", &search.wanted.count, &search.wanted.items, &search.wanted.blocks);
    const bool forces_lanes = kernel->traits & CUFC_KERNEL_FORCES_LANES;
    const cufc_work *work = launch->request->work;
    const Bytes bytes = bytes_of(launch, given);
    const bool compiles_slowly = bytes.unrolled > SMALL_ARRAY_BYTES &&
                                 bytes.reuse < REUSE_OF_MATRICES &&
                                 total(work->operations) > QUICK_TO_UNROLL;
    double as_launched = cycles_as_launched(launch, given, NULL);
    search.cycles =
        test || forces_lanes
            ? 1e300
            : as_launched / (compiles_slowly ? GAIN_BESIDE_SLOW_COMPILING : WORTHWHILE_GAIN);
    if (!forces_lanes && (test || !are_small_and_constant(launch, bytes)))
        try_one_lane(&search, given);
    if (kernel->traits & CUFC_KERNEL_ALLOWS_LANES)
        try_lanes(&search, given);
    if (!search.lanes.count)
        return search.lanes;

    // Only the compiler knows how much of an unrolled matrix is live: half, if it is symmetric.
    // That is worth asking where lanes would be slow themselves.
    const double cycles = cycles_regrouped(launch, search.lanes, bytes_of(launch, choices));
    const bool is_in_doubt = !test && !forces_lanes && bytes.unrolled > REGISTER_BYTES &&
                             !bytes.in_memory && bytes.reuse >= REUSE_OF_MATRICES &&
                             cycles > FAR_FROM_FLOOR * work->bytes / MEMORY_BYTES;
    const cufc_code *unrolled =
        is_in_doubt ? cufc_special_code(launch, given, (cufc_lanes){0}) : NULL;
    as_launched = cycles_as_launched(launch, given, unrolled);
    cufc_trace("%s: an item of %s should take %.0f cycles in smaller blocks, and %.0f as launched",
               kernel->site, kernel->name, cycles, as_launched);
    if (!unrolled || cycles < as_launched)
        return search.lanes;
    memcpy(choices, given, sizeof given);
    return (cufc_lanes){0};
}
