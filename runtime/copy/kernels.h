// The runtime's own kernels, and the walk over two arrays of one shape that they share.
#ifndef CUFC_COPY_KERNELS_H
#define CUFC_COPY_KERNELS_H

#include "core/number.h"

#include <cuda_runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

// Pairs the elements of `left` and `right` in array order. Dimensions of extent 1 are gone, and
// neighbours that both arrays cross evenly are one.
typedef struct {
    char *left, *right;
    int rank;
    int64_t count;
    struct {
        int64_t extent, left, right; // strides in bytes
    } dimensions[CUFC_MAX_RANK + 1];
} cufc_walk;

// A scalar `right` is paired with every element.
cufc_walk cufc_walk_of(const cufc_section *left, const cufc_section *right);
// Folds a first dimension that is contiguous on both sides into the element; returns its new size.
size_t cufc_walk_in_runs(cufc_walk *walk, size_t element_bytes);

// The offsets of the pair at a 0-based position.
CUFC_EVERYWHERE void cufc_locate(const cufc_walk *walk, int64_t position, int64_t *left,
                                 int64_t *right)
{
    *left = *right = 0;
    for (int d = 0; d < walk->rank; d++) {
        int64_t extent = walk->dimensions[d].extent;
        int64_t rest = d + 1 == walk->rank        ? 0
                       : walk->count <= INT32_MAX ? (uint32_t)position / (uint32_t)extent
                                                  : position / extent;
        *left += (position - rest * extent) * walk->dimensions[d].left;
        *right += (position - rest * extent) * walk->dimensions[d].right;
        position = rest;
    }
}

cudaError_t cufc_launch_own(const void *entry, int64_t blocks, int threads, void *arguments,
                            cudaStream_t stream);

// Each of these is asynchronous, and stores on the left.
cudaError_t cufc_launch_move(cufc_walk walk, size_t element_bytes, cudaStream_t stream);
cudaError_t cufc_launch_convert(cufc_walk walk, cufc_element to, cufc_element from,
                                cudaStream_t stream);
// `walk.right` is a value in host memory, whose size is a power of two up to CUFC_WIDEST_UNIT.
enum { CUFC_WIDEST_UNIT = 16 };
cudaError_t cufc_launch_fill(cufc_walk walk, size_t element_bytes, cudaStream_t stream);

// Stores the bytes whose marks are not 0.
typedef struct {
    char *to;
    const char *from, *marks;
    int64_t count;
} cufc_merge;

cudaError_t cufc_launch_merge(cufc_merge merge, cudaStream_t stream);

// Bytes of 0 or 1, and what cufc/selection.h makes of them. `total` is pinned, or null.
typedef struct {
    const char *flags;
    int64_t count;
    int64_t *words, *starts, *total;
} cufc_selection;

cudaError_t cufc_launch_selection(cufc_selection selection, cudaStream_t stream);

// As in cufc_values.
typedef enum { CUFC_SUM, CUFC_PRODUCT, CUFC_DOT, CUFC_MAXIMUM, CUFC_MINIMUM } cufc_operation;

enum { CUFC_PARTIALS_BYTES = 1 << 16 };

typedef struct {
    cufc_operation operation;
    cufc_walk walk; // the right is the mask, or a dot product's second factor
    cufc_element element;
    size_t mask_bytes; // 0 without a mask
    void *partials;    // pinned
} cufc_reduction;

// Waits for the result, whose order of operations depends on the count alone. `position` is that
// of the first extreme element, or -1.
cudaError_t cufc_run_reduction(const cufc_reduction *reduction, cudaStream_t stream,
                               cufc_number *value, int64_t *position);

#ifdef __cplusplus
}
#endif

#endif
