// Teams, whose lanes share one iteration of a loop, and reductions into memory.
//
// A team is one row of its block: a power of two of threads within a warp, or else the whole block.
// On the CPU it is one thread.
#ifndef CUFC_TEAMS_CUH
#define CUFC_TEAMS_CUH

#include "cufc/builtins_atomic.cuh"
#include "cufc/reductions.cuh"

namespace cufc
{

template <template <class> class Reduction, class T> CUFC_INLINE T identity_like(T)
{
    return Reduction<T>::identity();
}

template <template <class> class Reduction, class T> CUFC_INLINE T combined(T left, T right)
{
    return Reduction<T>::combine(left, right);
}

CUFC_INLINE int team_lane()
{
    return CUFC_ON_GPU ? int(threadIdx.x) : 0;
}

CUFC_INLINE int team_size()
{
    return CUFC_ON_GPU ? int(blockDim.x) : 1;
}

// Each lane has `count` elements at `share`, interleaved with those of the rest of its warp.
template <class T, class Count> CUFC_INLINE T *team_start(T *share, Count count)
{
    const int in_warp = int(thread_rank() % lanes);
    return share - in_warp + (in_warp - team_lane()) * count;
}

template <class T> CUFC_INLINE void accumulate(reduce_sum<T>, T *place, T value)
{
    atomic_add(place, value);
}

template <class Reduction, class T> CUFC_INLINE void accumulate(Reduction, T *place, T value)
{
    using Bits = AtomicBits<T>;
    for (auto old = Bits::of(load_volatile(*place));;) {
        const auto wanted = Bits::of(Reduction::combine(Bits::value(old), value));
        const auto seen = wanted == old ? old : atomicCAS(Bits::at(place), old, wanted);
        if (seen == old)
            return;
        old = seen;
    }
}

#if CUFC_ON_GPU

constexpr int most_team_warps = 8;

CUFC_INLINE unsigned team_mask()
{
    return blockDim.x >= lanes ? ~0U
                               : ((1U << blockDim.x) - 1) << (thread_rank() % lanes - threadIdx.x);
}

// Passes a value of any type through a shuffle of words.
template <class T, class Shuffle> CUFC_INLINE T by_words(T value, Shuffle shuffle)
{
    int words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof(T));
    for (int &word : words)
        word = shuffle(word);
    memcpy(&value, words, sizeof(T));
    return value;
}

// Every one of `width` neighbouring lanes gets the same bits.
template <class Reduction, class T> CUFC_INLINE T over_lanes(unsigned mask, unsigned width, T value)
{
#pragma unroll
    for (unsigned distance = lanes / 2; distance > 0; distance /= 2)
        if (distance < width)
            value = Reduction::combine(value, by_words(value, [=](int word) {
                                           return __shfl_xor_sync(mask, word, distance);
                                       }));
    return value;
}

// Lets all the warps of a team see what the first lane of each has.
template <int Warps, class T> CUFC_INLINE const T *of_each_warp(T value)
{
    __shared__ __align__(16) char bytes[Warps * sizeof(T)];
    __syncthreads();
    if (threadIdx.x % lanes == 0 && threadIdx.x < Warps * lanes)
        ((T *)bytes)[threadIdx.x / lanes] = value;
    __syncthreads();
    return (const T *)bytes;
}

#endif

} // namespace cufc

CUFC_INLINE void cufc_barrier_team()
{
#if CUFC_ON_GPU
    if (blockDim.x > cufc::lanes)
        __syncthreads();
    else
        __syncwarp(cufc::team_mask());
#endif
}

// The first lane's value.
template <class T> CUFC_INLINE T cufc_barrier_team_first(T value)
{
#if CUFC_ON_GPU
    if (blockDim.x > cufc::lanes)
        return *cufc::of_each_warp<1>(value);
    return cufc::by_words(
        value, [](int word) { return __shfl_sync(cufc::team_mask(), word, 0, blockDim.x); });
#else
    return value;
#endif
}

template <template <class> class Reduction, class T> CUFC_INLINE T cufc_barrier_team_total(T value)
{
#if CUFC_ON_GPU
    value = cufc::over_lanes<Reduction<T>>(cufc::team_mask(), blockDim.x, value);
    if (blockDim.x <= cufc::lanes)
        return value;
    const T *partials = cufc::of_each_warp<cufc::most_team_warps>(value);
    value = partials[0];
    for (unsigned warp = 1; warp < blockDim.x / cufc::lanes; warp++)
        value = Reduction<T>::combine(value, partials[warp]);
#endif
    return value;
}

// A warp whose threads all add to one element combines their values first.
template <template <class> class Reduction, class T>
CUFC_INLINE void cufc_atomic_accumulate(T *place, T value)
{
#if CUFC_ON_GPU
    const unsigned long long address = (unsigned long long)place;
    if (__activemask() == ~0U && __all_sync(~0U, __shfl_sync(~0U, address, 0) == address)) {
        value = cufc::over_lanes<Reduction<T>>(~0U, cufc::lanes, value);
        if (cufc::thread_rank() % cufc::lanes != 0)
            return;
    }
#endif
    cufc::accumulate(Reduction<T>{}, place, value);
}

#endif
