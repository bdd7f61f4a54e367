// Tiles, through which a warp moves the lines that its threads sweep.
//
// Where each thread walks along memory, neighbouring threads are a whole line apart. So they fetch
// a piece of each other's lines together, into a row of shared memory for each thread, and store
// the results in the same way. Any adjacent lanes can do that which reach the sweep together and
// have as many trips.
#ifndef CUFC_TILES_CUH
#define CUFC_TILES_CUH

#include "cufc/loops.cuh"
#include "cufc/prefetch.cuh"

namespace cufc
{

struct adjacent_lanes {
    unsigned mask;
    int first, count, rank;
};

CUFC_INLINE bool stages(const cufc_mapping_plan &plan, long long trips)
{
    return plan.stages && trips >= CUFC_FEWEST_STAGED_TRIPS && trips < 1 << 30;
}

// Whether two runs of elements, each given by its ends, have no byte in common.
template <class A, class B>
CUFC_INLINE bool are_apart(const A &one, const A &one_end, const B &other, const B &other_end)
{
    using address = unsigned long long;
    return max(address(&one), address(&one_end)) + sizeof(A) <=
               min(address(&other), address(&other_end)) ||
           max(address(&other), address(&other_end)) + sizeof(B) <=
               min(address(&one), address(&one_end));
}

// The thread's row of `width` cells, in the tile that starts `start` of its `all` bytes in.
template <class T> CUFC_INLINE T *tile_row(T, int start, int all, int width)
{
    const int thread = int(thread_rank());
    return (T *)(dynamic_shared() + (thread / warp_lanes * all + start) * warp_lanes) +
           thread % warp_lanes * width;
}

template <class T> CUFC_INLINE void start_copy(T *cell, const T *element)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) == alignof(T) &&
                  (sizeof(T) == 4 || sizeof(T) == 8 || sizeof(T) == 16)) {
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2;"
                     :
                     : "r"(unsigned(__cvta_generic_to_shared(cell))), "l"(element), "n"(sizeof(T)));
        return;
    }
#endif
    *cell = *element;
}

// Calls `move` with a cell and its element, for this thread's share of the lanes' pieces.
template <class T, class Step, class Move>
CUFC_INLINE void for_each_cell(const adjacent_lanes &lanes, T *row, int width, int length, T *first,
                               Step step, int count, Move move)
{
#pragma unroll
    for (int turn = 0; turn < 64; turn++) {
        if (turn == length)
            break;
        const unsigned place = unsigned(lanes.rank + turn * lanes.count);
        const int owner = int(place / unsigned(length)), cell = int(place % unsigned(length));
        T *line = (T *)__shfl_sync(lanes.mask, (unsigned long long)first, lanes.first + owner);
#if CUFC_ON_GPU
        __builtin_assume(__isGlobal(line));
#endif
        if (cell < count)
            move(row + (owner - lanes.rank) * width + cell, line + cell * step);
    }
}

} // namespace cufc

CUFC_INLINE cufc::adjacent_lanes cufc_warp_meet_sync(int trips)
{
    const int lane = int(cufc::thread_rank() % cufc::warp_lanes);
    const unsigned present = __activemask();
    const bool follows =
        __shfl_sync(present, trips, lane - (lane > 0 && present >> (lane - 1) & 1)) == trips &&
        lane > 0 && present >> (lane - 1) & 1;
    const unsigned starts = ~__ballot_sync(present, follows), up_to_here = ~0U >> (31 - lane);
    const int first = 31 - __clz(int(starts & up_to_here));
    const int end = starts & ~up_to_here ? __ffs(int(starts & ~up_to_here)) - 1 : 32;
    return {~0U >> (32 - (end - first)) << first, first, end - first, lane - first};
}

// Waits for the tiles' loads, and orders what the lanes do before and after.
CUFC_INLINE void cufc_warp_tiles_sync(const cufc::adjacent_lanes &lanes)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" : : : "memory");
#endif
    __syncwarp(lanes.mask);
}

// Starts to bring `count` elements, at most `length`, to the cells of each thread from `row` on.
// `ahead` is how many elements further on the sweep will ask next.
template <class T, class Step>
CUFC_INLINE void cufc_warp_load_sync(const cufc::adjacent_lanes &lanes, T *row, int width,
                                     int length, const T &first, Step step, int count, int ahead)
{
    cufc::for_each_cell(lanes, row, width, length, const_cast<T *>(&first), step, count,
                        [](T *cell, T *element) { cufc::start_copy(cell, element); });
    if (ahead)
        cufc::prefetch(&first + ahead * step, &first + (ahead + length - 1) * step);
}

template <class T, class Step>
CUFC_INLINE void cufc_warp_store_sync(const cufc::adjacent_lanes &lanes, T *row, int width,
                                      int length, T *first, Step step, int count)
{
    cufc::for_each_cell(lanes, row, width, length, first, step, count,
                        [](T *cell, T *element) { *element = *cell; });
}

#endif
