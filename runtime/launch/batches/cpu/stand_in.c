// Stands in for a batch's kernel with the loops' own, in an order that the GPU might take. Under
// CUFC_CPU_REVERSE that is as unlike the source's as can be: each stage's passes go from last to
// first, and each pass is cut into pieces that do so too.
#include "launch/batches/batches.h"

#include "cpu/kernels/launch.h"

#include <stdlib.h>

enum { PIECES = 3 }; // along each axis

// A kernel's part is a grid of single threads, less its first blocks.
static void launch_part(const cufc_held_loop *loop, const int64_t *from, const int64_t *past,
                        cudaStream_t stream)
{
    cufc_config config = cufc_config_of(loop, stream);
    unsigned first[CUFC_AXES] = {0};
    for (int axis = 0; axis < loop->code->depth; axis++) {
        const int64_t low = cufc_greatest(from[axis] - loop->starts[axis], 0);
        const int64_t high = cufc_least(past[axis] - loop->starts[axis], loop->counts[axis]) - 1;
        cufc_loop_bounds *bounds = &config.loops[axis];
        if (high < low)
            return;
        bounds->last = bounds->first + high * bounds->step;
        bounds->first += low * bounds->step;
        if (loop->is_kernel) {
            first[axis] = (unsigned)bounds->first;
            config.grid[axis] = (int32_t)bounds->last + 1;
            config.block[axis] = 1;
        }
    }
    cufc_cpu_first_block = (uint3){first[0], first[1], first[2]};
    loop->code->launch_alone(&config, loop->arguments);
    cufc_cpu_first_block = (uint3){0, 0, 0};
}

static void launch_in_pieces(const cufc_pass *pass, cudaStream_t stream)
{
    int64_t cuts[CUFC_AXES], pieces = 1;
    for (int axis = 0; axis < CUFC_AXES; axis++)
        pieces *= cuts[axis] = cufc_least(pass->ends[axis] - pass->starts[axis], PIECES);
    while (pieces--)
        for (const cufc_held_loop *loop = pass->first; loop; loop = loop->next) {
            int64_t from[CUFC_AXES], past[CUFC_AXES], rest = pieces;
            for (int axis = 0; axis < CUFC_AXES; rest /= cuts[axis++]) {
                const int64_t extent = pass->ends[axis] - pass->starts[axis],
                              cut = rest % cuts[axis];
                from[axis] = pass->starts[axis] + extent * cut / cuts[axis];
                past[axis] =
                    pass->starts[axis] + extent * (cut + 1) / cuts[axis] + loop->halo[axis];
            }
            launch_part(loop, from, past, stream);
        }
}

static bool reverses(void)
{
    return getenv("CUFC_CPU_REVERSE");
}

static void launch_pass(const cufc_pass *pass, cudaStream_t stream)
{
    if (reverses() && pass->first->next)
        launch_in_pieces(pass, stream);
    else
        for (const cufc_held_loop *loop = pass->first; loop; loop = loop->next)
            cufc_launch_alone(loop, stream);
}

void cufc_launch_passes(cufc_pass *const *passes, int count, cudaStream_t stream)
{
    for (int first = 0, past = 0; first < count; first = past) {
        while (past < count && passes[past]->stage == passes[first]->stage)
            past++;
        for (int k = first; k < past; k++)
            launch_pass(passes[reverses() ? first + past - 1 - k : k], stream);
    }
}

bool cufc_launch_tiles(const cufc_pass *pass, cudaStream_t stream, bool insists)
{
    (void)insists;
    launch_pass(pass, stream);
    return true;
}
