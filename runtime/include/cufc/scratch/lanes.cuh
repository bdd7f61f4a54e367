// Lets several threads, the lanes, share the item that the program gave to one. With one lane, as
// in every kernel that was not compiled for its launch, all of this folds away.
//
// A block then has CUFC_SPECIAL_ITEMS neighbouring items, which vary fastest among its threads. So
// their accesses coalesce as before, and all threads of a warp take the same trips of a loop. Each
// of the program's blocks becomes several, and CUDA's built-in variables keep the program's values.
#ifndef CUFC_LANES_CUH
#define CUFC_LANES_CUH

#include "cufc/platform/platform.cuh"

#if !CUFC_ON_GPU && defined(CUFC_FORCED_LANES)
#include <ucontext.h>
#endif

namespace cufc::item
{

#ifdef CUFC_SPECIAL_LANES

constexpr int lanes = CUFC_SPECIAL_LANES, per_block = CUFC_SPECIAL_ITEMS;
constexpr unsigned block[] = {CUFC_SPECIAL_BLOCK}, threads = block[0] * block[1] * block[2],
                   parts = (threads + per_block - 1) / per_block;

CUFC_INLINE int lane()
{
    __builtin_assume(threadIdx.x < lanes * per_block);
    return int(threadIdx.x / per_block);
}

CUFC_INLINE unsigned slot()
{
    return threadIdx.x % per_block;
}

CUFC_INLINE unsigned rank()
{
    return blockIdx.x % parts * per_block + slot();
}

CUFC_INLINE bool exists()
{
    return threads % per_block == 0 || rank() < threads;
}

// Some items may be on their way out, so this is the barrier that only a part of a warp need reach.
// Those that have ended do not count.
CUFC_INLINE void barrier()
{
    if constexpr (lanes > 1)
        __barrier_sync(0);
}

CUFC_INLINE uint3 thread_index()
{
    const unsigned row = block[0] == threads ? 0 : rank() / block[0];
    return {rank() - row * block[0], row % block[1], row / block[1]};
}

CUFC_INLINE uint3 block_index()
{
    return {blockIdx.x / parts, blockIdx.y, blockIdx.z};
}

CUFC_INLINE uint3 block_size()
{
    return {block[0], block[1], block[2]};
}

CUFC_INLINE uint3 grid_size()
{
    return {gridDim.x / parts, gridDim.y, gridDim.z};
}

#define threadIdx ::cufc::item::thread_index()
#define blockIdx ::cufc::item::block_index()
#define blockDim ::cufc::item::block_size()
#define gridDim ::cufc::item::grid_size()

#elif !CUFC_ON_GPU && defined(CUFC_FORCED_LANES)

// For tests. Each lane runs as far as the next barrier before another starts, and the order turns
// round from one item to the next, so that a missing barrier shows.
constexpr int lanes = 3, per_block = 1;
static thread_local int running_lane;
static thread_local ucontext_t scheduler, contexts[lanes];

inline int lane()
{
    return running_lane;
}

inline void barrier()
{
    swapcontext(&contexts[running_lane], &scheduler);
}

template <class Body> void in_turns(Body body)
{
    enum { STACK_BYTES = 1 << 20 };
    static thread_local char *stacks = new char[lanes * STACK_BYTES];
    static thread_local Body *current;
    static thread_local int ended, items;
    current = &body, ended = 0, items++;
    for (int k = 0; k < lanes; k++) {
        getcontext(&contexts[k]);
        contexts[k].uc_stack = {stacks + k * STACK_BYTES, 0, STACK_BYTES};
        contexts[k].uc_link = &scheduler;
        makecontext(
            &contexts[k], [] { (*current)(), ended++; }, 0);
    }
    while (!ended)
        for (int k = 0; k < lanes; k++)
            swapcontext(&scheduler, &contexts[running_lane = items % 2 ? k : lanes - 1 - k]);
    if (ended < lanes)
        trap();
}

#else

constexpr int lanes = 1, per_block = 1;

CUFC_INLINE int lane()
{
    return 0;
}

CUFC_INLINE void barrier() {}

#endif

#ifdef CUFC_SPECIAL_LANES
constexpr bool is_regrouped = true;
#else
constexpr bool is_regrouped = false;

CUFC_INLINE unsigned slot()
{
    return 0;
}

CUFC_INLINE bool exists()
{
    return true;
}
#endif

#if CUFC_ON_GPU || !defined(CUFC_FORCED_LANES)
template <class Body> CUFC_INLINE void in_turns(Body body)
{
    body();
}
#endif

// Of the trips that start with the first lane's, finds this lane's, and says whether there is one.
template <class T, class Last> CUFC_INLINE bool takes_trip(T &index, T first, Last last, int step)
{
    index = first + lane() * step;
    return lanes == 1 || (step > 0 ? index <= last : index >= last);
}

template <int Site, class T> CUFC_INLINE T &mailbox()
{
    alignas(16) static __shared__ char boxes[per_block * sizeof(T)];
    return ((T *)boxes)[slot()];
}

// Gives every lane the first one's values. It is a barrier too.
template <int Site, class T, class... Rest> CUFC_INLINE void hand_over(T &value, Rest &...rest)
{
    if constexpr (lanes > 1) {
        if (lane() == 0)
            mailbox<Site, T>() = value;
        if constexpr (sizeof...(Rest) > 0)
            hand_over<Site + 1>(rest...);
        else
            barrier();
        value = mailbox<Site, T>();
    }
}

} // namespace cufc::item

// A lane may not assume that only it writes an array.
#if CUFC_SPECIAL_LANES > 1 || defined(CUFC_FORCED_LANES)
#define CUFC_RESTRICT_IN_ONE_LANE
#else
#define CUFC_RESTRICT_IN_ONE_LANE __restrict__
#endif

#endif
