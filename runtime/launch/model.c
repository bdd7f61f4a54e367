// Estimates what an item costs with one thread and with several lanes, from the work that the
// launcher has counted and from the card. Times are in cycles of one processor.
#include "launch/launch.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    SHARED_KEPT_PER_BLOCK = 2048, // by CUDA, and for values that the first lane hands over
    MOST_BLOCKS = 16,             // on a processor
    MOST_THREADS = 1024,          // likewise, so that each has 64 registers
    MOST_LANES = 64,
    FIRST_ARCHITECTURE = 70, // whose barriers let the threads of a warp go their own ways
};

static const double BYTES_PER_CYCLE = 12.9, SHARED_PER_CYCLE = 16, OPERATIONS_PER_CYCLE = 64;
static const double OPERATION_CYCLES = 10, MEETING_CYCLES = 60, MEMORY_CYCLES = 2000;
static const double SPILLED_BYTES_PER_ACCESS = 4, WORTHWHILE_GAIN = 1.25;

static double larger(double a, double b)
{
    return a < b ? b : a;
}

// Two limits that overlap imperfectly.
static double overlapped(double a, double b)
{
    return a + b > 0 ? (a * a + a * b / 2 + b * b) / (a + b) + larger(a, b) / 8 : 0;
}

static double total(const double *by)
{
    return by[CUFC_BY_EACH_LANE] + by[CUFC_BY_FIRST_LANE] + by[CUFC_DIVIDED];
}

static double cycles_in_one_thread(const cufc_launch *launch, const cufc_choice *choices)
{
    const cufc_work *work = launch->request->work;
    double bytes = 1, in_shared = 0, in_memory = 0;
    for (int k = 0; k < launch->kernel->array_count; k++) {
        double own = (double)(choices[k].capacity * launch->kernel->arrays[k].element_bytes);
        bytes += own;
        if (choices[k].placement == CUFC_PLACE_SHARED)
            in_shared += own;
        else if (!choices[k].unrolled)
            in_memory += own;
    }
    const double in_registers = bytes - in_shared - in_memory, register_room = 764;
    in_memory += in_registers > register_room ? in_registers : 0;
    double accesses = total(work->accesses);
    double traffic = work->bytes + accesses * in_memory / bytes * SPILLED_BYTES_PER_ACCESS;
    double threads = launch->card->shared_per_processor / larger(in_shared, 256);
    return overlapped(
        larger(traffic / BYTES_PER_CYCLE, accesses * in_shared / bytes / SHARED_PER_CYCLE),
        total(work->operations) * OPERATION_CYCLES / threads);
}

static double cycles_in_lanes(const cufc_launch *launch, cufc_lanes lanes)
{
    const cufc_work *work = launch->request->work;
    const double *operations = work->operations, *accesses = work->accesses;
    const double spread = (double)CUFC_WARP / lanes.items; // lanes in a warp
    const double turns = (double)cufc_ceiling_ratio((int64_t)work->width, lanes.count);
    double issued = operations[CUFC_DIVIDED] + spread * operations[CUFC_BY_FIRST_LANE] +
                    lanes.count * operations[CUFC_BY_EACH_LANE];
    double shared = accesses[CUFC_DIVIDED] + larger(1, spread / 2) * accesses[CUFC_BY_FIRST_LANE] +
                    lanes.count * accesses[CUFC_BY_EACH_LANE];
    shared *= larger(1, spread / 2);
    double path = operations[CUFC_BY_EACH_LANE] + operations[CUFC_BY_FIRST_LANE] +
                  larger(work->span, operations[CUFC_DIVIDED] * turns / larger(work->width, 1));
    double latency = path * OPERATION_CYCLES + work->meetings * MEETING_CYCLES + MEMORY_CYCLES;
    double busiest = larger(larger(issued / OPERATIONS_PER_CYCLE, shared / SHARED_PER_CYCLE),
                            work->bytes / BYTES_PER_CYCLE * larger(1, 4.0 / lanes.items));
    return overlapped(busiest, latency / (lanes.blocks * lanes.items));
}

bool cufc_has_room_for_lanes(const cufc_launch *launch)
{
    return launch->grid.x * cufc_volume(launch->block) <= INT32_MAX;
}

cufc_lanes cufc_choose_lanes(const cufc_launch *launch, cufc_choice *choices)
{
    const cufc_kernel *kernel = launch->kernel;
    const cufc_card *card = launch->card;
    cufc_lanes best = {0}, given = {0};
    if (!(kernel->traits & CUFC_KERNEL_ALLOWS_LANES) || !cufc_has_room_for_lanes(launch) ||
        card->architecture < FIRST_ARCHITECTURE)
        return best;
    cufc_choice common[kernel->array_count];
    for (int k = 0; k < kernel->array_count; k++) {
        if (launch->request->needs[k].most > choices[k].capacity)
            return best;
        common[k] = (cufc_choice){CUFC_PLACE_SHARED, false, choices[k].capacity,
                                  "several lanes work on it there"};
    }
    const char *test = getenv("CUFC_TEST_LANES");
    if (test)
        sscanf(test, "%d %d", &given.count, &given.items);
    const double alone = cycles_in_one_thread(launch, choices);
    double least =
        given.count || kernel->traits & CUFC_KERNEL_FORCES_LANES ? 1e300 : alone / WORTHWHILE_GAIN;
    for (int items = CUFC_WARP; items >= 1; items /= 2) {
        int64_t bytes = items * cufc_lay_out(kernel, common, CUFC_PLACE_SHARED, items, NULL) +
                        SHARED_KEPT_PER_BLOCK;
        if (bytes > card->shared_per_block || items >= 2 * cufc_volume(launch->block))
            continue;
        for (int count = 2; count <= MOST_LANES; count++) {
            int threads = (int)cufc_round_up(count * items, CUFC_WARP);
            cufc_lanes lanes = {count, items,
                                (int)cufc_least(cufc_least(MOST_BLOCKS, MOST_THREADS / threads),
                                                card->shared_per_processor / bytes)};
            if (!lanes.blocks || (test && (count != given.count || items != given.items)))
                continue;
            double cycles = cycles_in_lanes(launch, lanes);
            if (cycles < 0.98 * least)
                least = cycles, best = lanes;
        }
    }
    for (int k = 0; best.count && k < kernel->array_count; k++)
        choices[k] = common[k];
    return best;
}
