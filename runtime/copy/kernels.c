// The host's part of the runtime's own kernels: planning their walks, and starting them.
#include "copy/kernels.h"

#include "core/held.h"

#include <string.h>

static bool extends_last(const cufc_walk *walk, int64_t left, int64_t right)
{
    if (walk->rank == 0)
        return false;
    int last = walk->rank - 1;
    return left == walk->dimensions[last].left * walk->dimensions[last].extent &&
           right == walk->dimensions[last].right * walk->dimensions[last].extent;
}

cufc_walk cufc_walk_of(const cufc_section *left, const cufc_section *right)
{
    cufc_walk walk = {.left = left->base, .right = right->base, .count = cufc_count(left)};
    for (int d = 0; d < left->rank; d++) {
        int64_t right_stride = right->rank ? right->stride[d] : 0;
        if (left->extent[d] == 1)
            continue;
        if (extends_last(&walk, left->stride[d], right_stride)) {
            walk.dimensions[walk.rank - 1].extent *= left->extent[d];
            continue;
        }
        walk.dimensions[walk.rank].extent = left->extent[d];
        walk.dimensions[walk.rank].left = left->stride[d];
        walk.dimensions[walk.rank++].right = right_stride;
    }
    return walk;
}

size_t cufc_walk_in_runs(cufc_walk *walk, size_t element_bytes)
{
    if (walk->rank == 0 || walk->dimensions[0].left != (int64_t)element_bytes ||
        walk->dimensions[0].right != (int64_t)element_bytes)
        return element_bytes;
    int64_t extent = walk->dimensions[0].extent;
    walk->count /= extent;
    walk->rank--;
    memmove(walk->dimensions, walk->dimensions + 1, (size_t)walk->rank * sizeof *walk->dimensions);
    return element_bytes * (size_t)extent;
}

cudaError_t cufc_launch_own(const void *entry, int64_t blocks, int threads, void *arguments,
                            cudaStream_t stream)
{
    cudaLaunchConfig_t config = {.gridDim = {(unsigned)blocks, 1, 1},
                                 .blockDim = {(unsigned)threads, 1, 1},
                                 .stream = stream};
    cufc_catch_up();
    return cudaLaunchKernelExC(&config, entry, &arguments);
}
