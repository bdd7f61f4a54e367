// Starts directive loops: chooses the block, the grid and the work per thread from the bounds.
#include "launch/mapping/mapping.h"

#include "core/stop.h"

#include <stdlib.h>
#include <string.h>

enum {
    HEAVY_BLOCK = 128,    // smaller blocks waste less of a processor when registers are scarce
    HEAVY_REGISTERS = 48, // per thread
    MOST_BLOCK_DEPTH = 64,
    MOST_GRID_ROWS = 65535,
    TILED_BLOCK = 32,
    TILES_BYTES = 48 * 1024,
};

static uint64_t trip_count(const cufc_kernel *kernel, const cufc_loop_bounds *loop)
{
    if (loop->step == 0)
        cufc_stop(kernel->site, "the step of a loop is zero");
    if (loop->step > 0 ? loop->last < loop->first : loop->last > loop->first)
        return 0;
    uint64_t first = (uint64_t)loop->first, last = (uint64_t)loop->last,
             step = (uint64_t)loop->step;
    if (step == 1)
        return last - first + 1;
    return (loop->step > 0 ? (last - first) / step : (first - last) / -step) + 1;
}

// Fills in the axes and returns the number of iterations.
static int64_t count_iterations(const cufc_kernel *kernel, const cufc_launch_request *request)
{
    int64_t total = 1;
    bool overflows = false;
    for (int level = 0; level < kernel->depth; level++) {
        const cufc_loop_bounds *loop = &request->config->loops[level];
        request->axes[level] = (cufc_axis){loop->first, loop->step, trip_count(kernel, loop)};
        if (request->axes[level].count == 0)
            return 0;
        overflows |= __builtin_mul_overflow(total, request->axes[level].count, &total);
    }
    if (overflows)
        cufc_stop(kernel->site, "the loop has more than 2^63 iterations");
    return total;
}

// An extent of a grid or a block, which is never zero.
static unsigned at_most(int64_t count, unsigned limit)
{
    unsigned extent = count < limit ? (unsigned)count : limit;
    return extent ? extent : 1;
}

static int64_t count_on(const cufc_launch *launch, int axis)
{
    return axis < launch->kernel->depth ? (int64_t)launch->request->axes[axis].count : 1;
}

static int work_axis(const cufc_launch *launch)
{
    return (int)cufc_least(launch->kernel->depth, 3) - 1;
}

static inline int64_t threads_on(const cufc_launch *launch, int axis)
{
    return cufc_ceiling_ratio(count_on(launch, axis),
                              axis == work_axis(launch) ? launch->request->loop->work : 1);
}

static bool block_is_free(const cufc_config *config)
{
    return config->block[0] == CUFC_STAR && config->block[1] <= 1 && config->block[2] <= 1;
}

// What the block has on axes that no loop takes. Where the grid is free, the last loop gets it, so
// that one loop under <<<*, (16, 16)>>> has whole warps.
static unsigned spare_threads(const cufc_launch *launch)
{
    int64_t spare = 1;
    for (int axis = launch->kernel->depth; axis < 3; axis++)
        spare *= cufc_greatest(launch->request->config->block[axis], 1);
    return launch->kernel->traits & CUFC_KERNEL_EXPLICIT_GRID ? 1 : at_most(spare, CUFC_LOOP_BLOCK);
}

static cufc_order order_of(const cufc_launch *launch)
{
    return launch->request->mapping ? launch->request->mapping->order : CUFC_ORDER_BOXES;
}

// Several iterations for each thread pay only while the card stays full and rows stay long.
static unsigned choose_work(const cufc_launch *launch, int64_t iterations)
{
    const cufc_config *config = launch->request->config;
    int work = launch->kernel->work;
    int64_t resident = (int64_t)launch->card->processors * launch->card->threads_per_processor;
    bool fits_block = launch->kernel->depth > 1 || block_is_free(config) ||
                      (int64_t)config->block[0] * spare_threads(launch) == CUFC_LOOP_BLOCK;
    bool has_rows = count_on(launch, 0) >= CUFC_WARP && count_on(launch, work_axis(launch)) >= work;
    bool pays = (iterations >= resident * (work > 1 ? 2 : 1) || !CUFC_HAS_GPU) &&
                (has_rows || order_of(launch) != CUFC_ORDER_BOXES);
    return fits_block && pays ? (unsigned)work : 1;
}

// A short inner loop gets exactly its own width, so that warps run on into the next row; a nest
// gets blocks of several rows, which share their neighbours through the cache.
static dim3 free_block(const cufc_launch *launch)
{
    const cufc_kernel *kernel = launch->kernel;
    bool is_heavy = kernel->array_count || launch->loaded->general.registers > HEAVY_REGISTERS;
    unsigned threads = is_heavy && launch->request->loop->work == 1 ? HEAVY_BLOCK : CUFC_LOOP_BLOCK;
    if (cufc_tile_bytes(launch))
        threads = TILED_BLOCK;
    if (kernel->depth == 1)
        return (dim3){threads, 1, 1};
    unsigned x = at_most(count_on(launch, 0), kernel->depth == 2 ? threads / 2 : threads / 4);
    unsigned y = at_most(threads_on(launch, 1), threads / x);
    unsigned z = kernel->depth == 2
                     ? 1
                     : at_most(threads_on(launch, 2), at_most(threads / (x * y), MOST_BLOCK_DEPTH));
    unsigned wider = threads / (y * z) / CUFC_WARP * CUFC_WARP;
    return (dim3){at_most(count_on(launch, 0), x > wider ? x : wider), y, z};
}

static unsigned given_size(const cufc_launch *launch, const int32_t *sizes, int axis,
                           int64_t for_star)
{
    if (axis >= launch->kernel->depth)
        return 1;
    if (sizes[axis] < 1 && sizes[axis] != CUFC_STAR)
        cufc_stop(launch->kernel->site, "the loop's grid or block has an extent of %d",
                  sizes[axis]);
    return (unsigned)(sizes[axis] == CUFC_STAR ? for_star : sizes[axis]);
}

// Any block runs every iteration, so one that is too large for the kernel is simply halved.
static dim3 given_block(const cufc_launch *launch)
{
    const int32_t *sizes = launch->request->config->block;
    dim3 block = {given_size(launch, sizes, 0, CUFC_WARP), given_size(launch, sizes, 1, 1),
                  given_size(launch, sizes, 2, 1)};
    unsigned *last = launch->kernel->depth == 1 ? &block.x : &block.y;
    *last = at_most((int64_t)*last * spare_threads(launch), INT32_MAX);
    block.z = at_most(block.z, MOST_BLOCK_DEPTH);
    int64_t most = launch->loaded->general.most_threads;
    if (cufc_tile_bytes(launch))
        most = cufc_least(most, TILES_BYTES / cufc_tile_bytes(launch) / CUFC_WARP * CUFC_WARP);
    while ((double)block.x * block.y * block.z > (double)most) {
        unsigned *largest = block.z > 1 ? &block.z : block.y > 1 ? &block.y : &block.x;
        *largest = (*largest + 1) / 2;
    }
    return block;
}

static void cut_into_tiles(cufc_launch *launch)
{
    cufc_loop_plan *plan = launch->request->loop;
    const unsigned block[] = {launch->block.x, launch->block.y, launch->block.z};
    for (int axis = 0; axis < 3; axis++)
        plan->tiles[axis] = cufc_ceiling_ratio(threads_on(launch, axis), block[axis]);
    plan->third_axis_tiles = plan->tiles[2];
    for (int axis = 3; axis < launch->kernel->depth; axis++)
        plan->tiles[2] *= count_on(launch, axis);
    plan->tile_count = plan->tiles[0] * plan->tiles[1] * plan->tiles[2];
    launch->wide_index |= plan->tile_count >= CUFC_NARROW_LIMIT;
    for (int axis = 0; axis < launch->kernel->depth; axis++)
        launch->wide_index |= count_on(launch, axis) >= CUFC_NARROW_LIMIT;
}

static dim3 grid_from(const cufc_launch *launch, const unsigned *origin)
{
    const unsigned long long *tiles = launch->request->loop->tiles;
    return (dim3){at_most((int64_t)tiles[0] - origin[0], INT32_MAX),
                  at_most((int64_t)tiles[1] - origin[1], MOST_GRID_ROWS),
                  at_most((int64_t)tiles[2] - origin[2], MOST_GRID_ROWS)};
}

static dim3 given_grid(const cufc_launch *launch)
{
    const int32_t *sizes = launch->request->config->grid;
    dim3 whole = launch->grid;
    return (dim3){at_most(given_size(launch, sizes, 0, whole.x), whole.x),
                  at_most(given_size(launch, sizes, 1, whole.y), whole.y),
                  at_most(given_size(launch, sizes, 2, whole.z), whole.z)};
}

static void share_among_cores(cufc_launch *launch, int64_t iterations)
{
    launch->request->loop->tile_count = iterations;
    launch->block = (dim3){1, 1, 1};
    launch->grid = (dim3){1, 1, 1};
#ifdef CUFC_BACKEND_CPU
    launch->grid.x = (unsigned)cufc_cpu_count_shares(iterations, launch->kernel->work > 1,
                                                     launch->kernel->reduction_count > 0);
#endif
}

static void shape(cufc_launch *launch, int64_t iterations)
{
    cufc_loop_plan *plan = launch->request->loop;
    memset(plan->origin, 0, sizeof plan->origin);
    plan->work = 1;
    plan->backwards = false;
    bool has_given_grid = launch->kernel->traits & CUFC_KERNEL_EXPLICIT_GRID;
    if (!cufc_maps_as_gpu(launch->kernel) && !has_given_grid) {
        share_among_cores(launch, iterations);
        return;
    }
    if (cufc_put_in_blocks(launch, iterations)) {
        launch->grid = grid_from(launch, plan->origin);
        return;
    }
    plan->work = choose_work(launch, iterations);
    if (order_of(launch) == CUFC_ORDER_BOXES) {
        launch->block =
            block_is_free(launch->request->config) ? free_block(launch) : given_block(launch);
        cut_into_tiles(launch);
    } else {
        cufc_put_in_order(launch, iterations);
    }
    launch->grid = grid_from(launch, plan->origin);
    if (has_given_grid)
        launch->grid = given_grid(launch);
}

// Whether each block has results of its own to combine, so that few blocks are best.
static bool combines_blocks(const cufc_launch *launch)
{
    const cufc_mapping *mapping = launch->request->mapping;
    return launch->kernel->reduction_count || (mapping && mapping->updated_count);
}

static bool has_parts(const cufc_launch *launch)
{
    return order_of(launch) == CUFC_ORDER_TEAMS && launch->grid.y > 1;
}

static bool chooses_grid(const cufc_kernel *kernel)
{
    return cufc_maps_as_gpu(kernel) && !(kernel->traits & CUFC_KERNEL_EXPLICIT_GRID);
}

static void start_all_tiles(cufc_launch *launch, const cufc_plan *plan, cufc_workspace *workspace)
{
    const unsigned long long *tiles = launch->request->loop->tiles;
    unsigned *origin = launch->request->loop->origin;
    for (origin[2] = 0; origin[2] < tiles[2]; origin[2] += launch->grid.z)
        for (origin[1] = 0; origin[1] < tiles[1]; origin[1] += launch->grid.y)
            for (origin[0] = 0; origin[0] < tiles[0]; origin[0] += launch->grid.x) {
                launch->grid = grid_from(launch, origin);
                cufc_check(cufc_start(launch, plan, workspace), launch->kernel->site,
                           "the loop's launch");
            }
}

static void start_once(cufc_launch *launch, const cufc_plan *plan, cufc_workspace *workspace)
{
    const cufc_kernel *kernel = launch->kernel;
    if (chooses_grid(kernel) && !has_parts(launch)) {
        // Every block gets about as many tiles, so that no short last round leaves the card idle.
        int64_t tiles = (int64_t)launch->request->loop->tile_count;
        int64_t rounds =
            cufc_ceiling_ratio(tiles, (int64_t)plan->resident_blocks * launch->card->processors);
        launch->grid = (dim3){(unsigned)cufc_ceiling_ratio(tiles, rounds), 1, 1};
    }
    if (kernel->reduction_count)
        cufc_provide_reduction_space(launch, workspace);
    cufc_check(cufc_start(launch, plan, workspace), kernel->site, "the loop's launch");
}

static void fetch_results(const cufc_launch *launch, const cufc_workspace *workspace)
{
    bool has_waited = false;
    for (int64_t k = 0; k < launch->kernel->reduction_count; k++) {
        const cufc_target *target = &launch->request->targets[k];
        if (!target->address)
            continue;
        if (!has_waited)
            cufc_check(cudaStreamSynchronize(launch->stream), launch->kernel->site, "the loop");
        has_waited = true;
        memcpy(target->address, workspace->results.memory + k * CUFC_PARTIAL_BYTES, target->bytes);
    }
}

void cufc_launch_loop(cufc_kernel *kernel, const cufc_launch_request *request)
{
    int64_t iterations = count_iterations(kernel, request);
    if (iterations == 0)
        return;
    cufc_launch launch;
    cufc_begin_launch(&launch, kernel, request);
    shape(&launch, iterations);
    if (request->mapping)
        cufc_share_memory(&launch, iterations);
    bool has_plan = combines_blocks(&launch) || cufc_needs_plan(&launch);
    const bool has_returns = cufc_arrange_returns(&launch, combines_blocks(&launch));
    cufc_workspace *workspace =
        kernel->reduction_count || kernel->array_count || has_parts(&launch) || has_returns
            ? cufc_open_workspace(&launch)
            : NULL;
    if (has_returns)
        request->loop->finished = cufc_zeroed_flags(&launch, workspace);
    if (has_parts(&launch) && !launch.clustered_rows)
        cufc_provide_for_parts(&launch, workspace);
    if (has_plan)
        pthread_mutex_lock(&launch.loaded->lock);
    const cufc_plan *plan = has_plan ? cufc_find_plan(&launch) : NULL;
    if (chooses_grid(kernel) && !combines_blocks(&launch))
        start_all_tiles(&launch, plan, workspace);
    else
        start_once(&launch, plan, workspace);
    if (has_plan)
        pthread_mutex_unlock(&launch.loaded->lock);
    if (workspace) {
        fetch_results(&launch, workspace);
        cufc_close_workspace(workspace);
    }
}
