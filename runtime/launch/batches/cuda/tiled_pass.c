// Launches a pass of tiles, if that should be faster than its loops one by one.
#include "launch/batches/batches.h"

#include "memory/memory.h"

#include <cufc/tiled_pass.h>
#include <string.h>

enum {
    FEWEST_POINTS = 1 << 19, // below which the cache keeps whole arrays from one launch to the next
    MOST_SPILLED_BYTES = 24,
    MOST_GRID_ROWS = 65535,
    FIRST_ARCHITECTURE = 90, // the kernel is empty in code for an older one
};

typedef struct {
    unsigned block[CUFC_TILE_AXES], tile[CUFC_TILE_AXES], grid[CUFC_TILE_AXES];
    double use; // the points of the pass, for each thread
} Shape;

// The one that leaves the fewest threads to halos and ragged edges.
static Shape choose_shape(const cufc_pass *pass)
{
    static const unsigned BLOCKS[][2] = {{64, 8}, {64, 12}, {96, 8}, {48, 16}, {32, 16}};
    Shape best = {0};
    for (size_t k = 0; k < sizeof BLOCKS / sizeof *BLOCKS; k++) {
        Shape shape = {{BLOCKS[k][0], BLOCKS[k][1], 1}, .use = (double)cufc_points_of(pass)};
        for (int axis = 0; axis < CUFC_TILE_AXES; axis++) {
            int64_t halo = 0;
            for (const cufc_held_loop *loop = pass->first; loop; loop = loop->next)
                halo = cufc_greatest(halo, loop->halo[axis]);
            shape.tile[axis] = shape.block[axis] - (unsigned)halo;
            shape.grid[axis] = (unsigned)cufc_ceiling_ratio(pass->ends[axis] - pass->starts[axis],
                                                            shape.tile[axis]);
            shape.use /= (double)shape.grid[axis] * shape.block[axis];
        }
        if (shape.use > 1.04 * best.use && shape.grid[1] <= MOST_GRID_ROWS &&
            shape.grid[2] <= MOST_GRID_ROWS)
            best = shape; // the earlier ones are a little faster
    }
    return best;
}

// Whether it goes through a whole array, rather than a row or a column of coefficients.
static bool is_streamed(const cufc_access *access)
{
    return !access->is_unknown && access->strides[0] > 0 && access->strides[1] > 0;
}

// Whether an earlier access, in the loops from `first` on, is to the same array.
static bool comes_again(const cufc_held_loop *first, const cufc_access *access, bool of_same_kind)
{
    for (;; first = first->next)
        for (const cufc_access *a = first->accesses; a < first->accesses + first->access_count; a++)
            if (a == access || (a->low < access->high && access->low < a->high &&
                                (!of_same_kind || a->writes == access->writes)))
                return a != access;
}

// The part of the loops' traffic that is reads of what the pass has already read or written.
static double saving_of(const cufc_pass *pass)
{
    int apart = 0, saved = 0;
    for (const cufc_held_loop *loop = pass->first; loop; loop = loop->next)
        for (const cufc_access *a = loop->accesses; a < loop->accesses + loop->access_count; a++)
            if (is_streamed(a) && !comes_again(loop, a, true)) {
                apart++;
                saved += !a->writes && comes_again(pass->first, a, false);
            }
    return apart ? (double)saved / apart : 0;
}

// The later loops would each wait for memory in turn, so their inputs are fetched at the start.
static void list_inputs(const cufc_pass *pass, cufc_tiled_pass *record)
{
    for (const cufc_held_loop *loop = pass->first->next; loop; loop = loop->next)
        for (const cufc_access *a = loop->accesses; a < loop->accesses + loop->access_count; a++) {
            if (a->writes || !is_streamed(a) || comes_again(pass->first, a, false) ||
                (a->span_count && a->spans[0].count > 2 * CUFC_WIDEST_HALO) ||
                record->input_count == CUFC_TILE_INPUTS)
                continue;
            // An access under a condition may seem to run past its array.
            cufc_block block;
            // NOLINTNEXTLINE(performance-no-int-to-ptr): footprints hold addresses as numbers
            if (!cufc_find_block((void *)((a->low + a->high) / 2), &block))
                continue;
            const int64_t start = (int64_t)block.address;
            cufc_tile_input *input = &record->inputs[record->input_count++];
            *input = (cufc_tile_input){a->origin,
                                       cufc_greatest(a->low, start),
                                       cufc_least(a->high, start + (int64_t)block.bytes),
                                       {0}};
            for (int axis = 0; axis < CUFC_TILE_AXES; axis++) {
                input->strides[axis] = a->strides[axis];
                input->origin += (pass->starts[axis] - loop->starts[axis] + loop->halo[axis] / 2) *
                                 a->strides[axis];
            }
        }
}

bool cufc_launch_tiles(const cufc_pass *pass, cudaStream_t stream, bool insists)
{
    const Shape shape = choose_shape(pass);
    const bool pays =
        cufc_points_of(pass) >= FEWEST_POINTS && saving_of(pass) > 0.1 + (1 - shape.use) / 3;
    if (!shape.grid[0] || !(pays || insists))
        return false;
    union {
        cufc_tiled_pass pass;
        _Alignas(CUFC_BATCH_ALIGNMENT) char bytes[CUFC_TILE_BYTES];
    } table = {.pass.tile = {shape.tile[0], shape.tile[1]}};
    const cufc_config config = {.stream = stream};
    void *parameters[] = {&table};
    const cufc_launch_request request = {
        .config = &config, .parameters = parameters, .backwards = &table.pass.backwards};
    cufc_launch launch;
    cufc_begin_launch(&launch, pass->first->code->tiles, &request);
    const cufc_code *code = &launch.loaded->general;
    if (code->architecture < FIRST_ARCHITECTURE ||
        (code->local_bytes > MOST_SPILLED_BYTES && !insists))
        return false;
    list_inputs(pass, &table.pass);
    for (const cufc_held_loop *loop = pass->first; loop; loop = loop->next) {
        cufc_tiled_loop record = {
            .reach = {shape.tile[0] + loop->halo[0], shape.tile[1] + loop->halo[1]}};
        for (int axis = 0; axis < CUFC_TILE_AXES; axis++)
            record.axes[axis] = cufc_axis_in_pass(loop, axis);
        char *place = table.bytes + loop->code->tile_place;
        memcpy(place, &record, sizeof record);
        memcpy(place + sizeof record, loop->arguments, loop->code->argument_bytes);
        table.pass.loops |= 1U << loop->code->tile_number;
    }
    launch.grid = (dim3){shape.grid[0], shape.grid[1], shape.grid[2]};
    launch.block = (dim3){shape.block[0], shape.block[1], 1};
    cufc_start_batch(&launch, pass->first);
    return true;
}
