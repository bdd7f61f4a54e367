// Tiles, through which a warp moves the lines that its threads sweep.
//
// Where each thread walks along memory, neighbouring threads are a whole line apart. So they fetch
// a piece of each other's lines together, into a row of shared memory for each thread, and store
// the results in the same way. Any adjacent lanes can do that which reach the sweep together and
// have as many trips.
#ifndef CUFC_TILES_CUH
#define CUFC_TILES_CUH

#include "cufc/loops/loops.cuh"
#include "cufc/loops/prefetch.cuh"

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

// One thread's part of a tile, which lies `start` into the `All` bytes that each thread has. Its
// cells follow the address of the line, which the other lanes read.
template <class T, int All> struct tile_row {
    static constexpr int header = sizeof(T) > sizeof(T *) ? sizeof(T) : sizeof(T *);
    char *start;

    CUFC_INLINE T *cells(int lanes_on = 0) const { return (T *)(start + lanes_on * All + header); }
    CUFC_INLINE T *line(int lanes_on) const
    {
        T *address = *(T **)(start + lanes_on * All);
#if CUFC_ON_GPU
        __builtin_assume(__isGlobal(address));
#endif
        return address;
    }
};

// `element` must be in global memory, of which a kernel's arguments count as a part.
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

CUFC_INLINE void finish_copies()
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" : : : "memory");
#endif
}

// Goes through this thread's share of the lanes' pieces, a few elements at a time: first `take`
// for each, and then `give`.
template <int Length, class T, int All, class Step, class Take, class Give>
CUFC_INLINE void for_each_cell(const adjacent_lanes &lanes, tile_row<T, All> row, int first_cell,
                               int done, Step step, int count, Take take, Give give)
{
    constexpr int at_a_time = 8, widest = Length < warp_lanes ? Length : warp_lanes;
    const auto move = [&](int rank, int members, int per_line, int lines) {
        for (int cell = rank % per_line; cell < count; cell += per_line)
            for (int owner = 0; owner < members; owner += at_a_time * lines) {
                T *elements[at_a_time], values[at_a_time];
                const int apart = owner + rank / per_line - rank;
#pragma unroll
                for (int k = 0; k < at_a_time; k++)
                    if (owner + k * lines < members) {
                        elements[k] = row.line(apart + k * lines) + (done + cell) * step;
                        values[k] = take(row.cells(apart + k * lines) + first_cell + cell);
                    }
#pragma unroll
                for (int k = 0; k < at_a_time; k++)
                    if (owner + k * lines < members)
                        give(elements[k], row.cells(apart + k * lines) + first_cell + cell,
                             values[k]);
            }
    };
    if (lanes.count == warp_lanes)
        move(lanes.rank, warp_lanes, widest, warp_lanes / widest);
    else
        move(lanes.rank, lanes.count, lanes.count, 1);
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

// Notes where the thread's line starts, and returns its cells.
template <int Length, int All, class T> CUFC_INLINE T *cufc_warp_tile_of(int start, const T &lowest)
{
    const cufc::tile_row<T, All> row = {cufc::dynamic_shared() + cufc::thread_rank() * All + start};
    *(const T **)row.start = &lowest;
    return row.cells();
}

template <int Length, int All, class T> CUFC_INLINE T *cufc_warp_tile_of(int start, T *lowest)
{
    return cufc_warp_tile_of<Length, All>(start, *lowest);
}

// By how many trips to shorten the first piece, so that the others fill whole sectors.
template <int Length, class T>
CUFC_INLINE int cufc_warp_lead_sync(const cufc::adjacent_lanes &lanes, const T &first, int step)
{
    const int own = int((unsigned long long)&first / sizeof(T) % Length);
    return __shfl_sync(lanes.mask, step > 0 ? own : Length - 1 - own, lanes.first);
}

// Waits for the tiles' loads, and orders what the lanes do before and after.
CUFC_INLINE void cufc_warp_tiles_sync(const cufc::adjacent_lanes &lanes)
{
    cufc::finish_copies();
    __syncwarp(lanes.mask);
}

// Starts to bring `count` elements of each line, from the one that is `done` past its lowest, to
// the cells from `first_cell` on. A later piece starts `ahead` elements further on.
template <int Length, int All, class T, class Step>
CUFC_INLINE void cufc_warp_load_sync(const cufc::adjacent_lanes &lanes, T *cells, int first_cell,
                                     int done, Step step, int count, int ahead)
{
    const cufc::tile_row<T, All> row = {(char *)cells - cufc::tile_row<T, All>::header};
    cufc::for_each_cell<Length>(
        lanes, row, first_cell, done, step, count, [](T *) { return T(); },
        [](T *element, T *cell, T) { cufc::start_copy(cell, element); });
    if (ahead && cufc::has_few_threads())
#pragma unroll
        for (int cell = 0; cell < Length; cell += 64 / sizeof(T))
            cufc::prefetch(row.line(0) + (done + ahead + cell) * step);
}

template <int Length, int All, class T, class Step>
CUFC_INLINE void cufc_warp_store_sync(const cufc::adjacent_lanes &lanes, T *cells, int first_cell,
                                      int done, Step step, int count)
{
    const cufc::tile_row<T, All> row = {(char *)cells - cufc::tile_row<T, All>::header};
    cufc::for_each_cell<Length>(
        lanes, row, first_cell, done, step, count, [](T *cell) { return *cell; },
        [](T *element, T *, T value) { *element = value; });
}

#endif
