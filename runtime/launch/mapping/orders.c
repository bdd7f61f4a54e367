// Shapes the launches whose threads find their iteration from one number.
#include "launch/mapping/mapping.h"

enum {
    CROSSED_ROW = 8, // threads along the first axis: a whole sector even of 4-byte elements
    // Of launches whose threads take blocks of points.
    FEWEST_IN_BLOCKS = 1 << 18,
    SHORTEST_ROW = 16,
};

static cufc_divisor divisor(uint64_t value)
{
    const unsigned shift = value > 1 ? 64 - (unsigned)__builtin_clzll(value - 1) : 0;
    __extension__ const unsigned __int128 scale = (unsigned __int128)1 << (63 + shift);
    return (cufc_divisor){value, (uint64_t)((scale + value - 1) / value), shift};
}

// A warp takes a few neighbours on each of two axes, and a block gives the rest to the longer.
static dim3 crossed_block(const cufc_axis *axes)
{
    int64_t x = cufc_least((int64_t)axes[0].count, CROSSED_ROW);
    const int64_t y = cufc_least((int64_t)axes[1].count, CUFC_LOOP_BLOCK / x);
    x = cufc_least((int64_t)axes[0].count, cufc_greatest(x, CUFC_LOOP_BLOCK / y / x * x));
    return (dim3){(unsigned)x, (unsigned)y, 1};
}

void cufc_put_in_order(cufc_launch *launch, int64_t iterations)
{
    const cufc_launch_request *request = launch->request;
    const cufc_order order = request->mapping->order;
    cufc_loop_plan *plan = request->loop;
    int64_t parts = 1, each = plan->work;
    if (order == CUFC_ORDER_TEAMS) {
        parts = cufc_choose_teams(launch, iterations);
        each = (int64_t)launch->block.x * launch->block.z;
    } else if (order == CUFC_ORDER_CROSSED) {
        launch->block = crossed_block(request->axes);
    } else {
        launch->block = (dim3){CUFC_LOOP_BLOCK, 1, 1};
        each *= CUFC_LOOP_BLOCK;
    }
    int64_t units = 1;
    for (int axis = 0; axis < launch->kernel->depth; axis++) {
        int64_t count = (int64_t)request->axes[axis].count;
        launch->wide_index |= count >= CUFC_NARROW_LIMIT;
        if (order == CUFC_ORDER_CROSSED && axis < 2)
            count = cufc_ceiling_ratio(count, axis ? launch->block.y : launch->block.x);
        if (axis + 1 < launch->kernel->depth)
            request->mapping->divisors[axis] = divisor((uint64_t)(count > 0 ? count : 1));
        units *= count;
    }
    launch->wide_index |= units >= CUFC_NARROW_LIMIT;
    plan->tile_count = plan->tiles[0] = (uint64_t)cufc_ceiling_ratio(units, each > 0 ? each : 1);
    plan->tiles[1] = (uint64_t)parts;
    plan->tiles[2] = 1;
    plan->units = (uint64_t)units;
}

// A block that shares panels has a fixed shape, which a narrow launch would leave mostly empty.
static bool suits_panels(const cufc_mapping *mapping, int64_t rows)
{
    return mapping->panel_bytes &&
           (!CUFC_HAS_GPU || (2 * rows > CUFC_PANEL_THREADS &&
                              (mapping->trips < 0 || mapping->trips >= CUFC_FEWEST_STAGED_TRIPS)));
}

bool cufc_put_in_blocks(cufc_launch *launch, int64_t iterations)
{
    const cufc_mapping *mapping = launch->request->mapping;
    const cufc_axis *axes = launch->request->axes;
    const int64_t width = (int64_t)axes[0].count,
                  height = launch->kernel->depth > 1 ? (int64_t)axes[1].count : 1;
    if (!mapping || !mapping->across)
        return false;
    const int64_t down = launch->kernel->depth > 1 ? mapping->down : 1,
                  across = mapping->across * mapping->down / down;
    if (height < down ||
        (CUFC_HAS_GPU && (iterations < FEWEST_IN_BLOCKS || width < SHORTEST_ROW * across)))
        return false;
    const int64_t rows = cufc_ceiling_ratio(height, down);
    int64_t x = height == 1                  ? CUFC_BLOCKED_THREADS
                : width < CUFC_WARP * across ? SHORTEST_ROW
                                             : CUFC_WARP,
            z = cufc_least(CUFC_BLOCKED_THREADS / x, rows);
    if (suits_panels(mapping, rows)) {
        x = z = CUFC_PANEL_THREADS;
        launch->user_shared = mapping->panel_bytes;
        mapping->plan->stages = true;
    }
    cufc_loop_plan *plan = launch->request->loop;
    launch->block = (dim3){(unsigned)x, 1, (unsigned)z};
    launch->wide_index |= iterations >= CUFC_NARROW_LIMIT;
    plan->work = (unsigned)(across * down);
    plan->tiles[1] = plan->tiles[2] = 1;
    plan->tile_count = plan->tiles[0] =
        (uint64_t)(iterations / (width * height) * cufc_ceiling_ratio(rows, z) *
                   cufc_ceiling_ratio(width, x * across));
    return true;
}
