// Stands in for a batch's kernel with the loops' own, in an order that the GPU might take. Under
// CUFC_CPU_REVERSE that is as unlike the source's as can be: each stage's passes go from last to
// first, and each pass is cut into pieces that do so too.
#include "launch/batches/batches.h"

#include <stdlib.h>

enum { PIECES = 3 }; // along each axis

static void launch_piece(const cufc_pass *pass, int piece, int cuts, cudaStream_t stream)
{
    for (const cufc_held_loop *loop = pass->first; loop; loop = loop->next) {
        cufc_config config = cufc_config_of(loop, stream);
        for (int axis = 0, rest = piece; axis < loop->code->depth; axis++, rest /= cuts) {
            const int64_t extent = pass->ends[axis] - pass->starts[axis];
            const int64_t shift = pass->starts[axis] - loop->starts[axis];
            const int64_t from = shift + extent * (rest % cuts) / cuts;
            const int64_t past = shift + extent * (rest % cuts + 1) / cuts;
            cufc_loop_bounds *bounds = &config.loops[axis];
            bounds->last =
                bounds->first + (cufc_least(past, loop->counts[axis]) - 1) * bounds->step;
            bounds->first += cufc_greatest(from, 0) * bounds->step;
        }
        loop->code->launch_alone(&config, loop->arguments);
    }
}

void cufc_launch_passes(cufc_pass *const *passes, int count, cudaStream_t stream)
{
    const bool reverses = getenv("CUFC_CPU_REVERSE");
    for (int first = 0, past = 0; first < count; first = past) {
        while (past < count && passes[past]->stage == passes[first]->stage)
            past++;
        for (int k = first; k < past; k++) {
            const cufc_pass *pass = passes[reverses ? first + past - 1 - k : k];
            const int cuts = reverses && pass->first->next ? PIECES : 1;
            int pieces = 1;
            for (int axis = 0; axis < pass->first->code->depth; axis++)
                pieces *= cuts;
            while (pieces--)
                launch_piece(pass, pieces, cuts, stream);
        }
    }
}
