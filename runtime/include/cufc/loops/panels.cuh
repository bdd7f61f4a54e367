// Panels: the pieces of a product's factors that a block's threads share through shared memory.
//
// A panel has a row for each of the block's points on one side, with a cell for each trip of a
// piece. There are two of each, so that one fills while the other is read.
#ifndef CUFC_PANELS_CUH
#define CUFC_PANELS_CUH

#include "cufc/loops/tiles.cuh"

// For the body of a loop's kernel.
#define CUFC_SHARES_PANELS() cufc_args.cufc_mapping.stages
#define CUFC_PANEL_FIRST(side) cufc_points.frame.first[side]
#define CUFC_PANEL_EDGE(side) cufc_points.frame.edge[side]
#define CUFC_IS_INSIDE() cufc_points.frame.is_inside

namespace cufc
{

CUFC_INLINE int panel_thread(int side)
{
    return int(side ? threadIdx.z : threadIdx.x);
}

// In the panel that lies `Start` bytes into shared memory, for the piece after `done` trips. Rows
// are aligned so that one load serves several trips, and padded to fall on different banks.
template <int Start, class T> CUFC_INLINE T &panel_cell(T, int done, int slot, int trip)
{
    struct alignas(16) row {
        T cells[CUFC_PANEL_THREADS + 16 / sizeof(T)];
    };
    const int half = done & CUFC_PANEL_THREADS ? CUFC_PANEL_THREADS * CUFC_PANEL_POINTS : 0;
    return ((row *)(dynamic_shared() + Start))[half + slot].cells[trip];
}

template <class T> CUFC_INLINE void fill_cell(T &cell, const T &element)
{
    start_copy(&cell, &element);
}

} // namespace cufc

// Waits until the block has filled the panels that it began, and has read the others.
CUFC_INLINE void cufc_barrier_panels()
{
    cufc::finish_copies();
    __syncthreads();
}

#endif
