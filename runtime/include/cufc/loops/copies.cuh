// A block's copy of an array that a loop only updates, as a histogram is. Updates go to shared
// memory, and the block merges what it has gathered into the array when it ends.
#ifndef CUFC_COPIES_CUH
#define CUFC_COPIES_CUH

#include "cufc/loops/teams.cuh"

namespace cufc
{

template <bool Value> struct ownership {
    static constexpr bool value = Value;
};

// Runs `body`, telling it whether each thread has replicas of its own. Knowing that while it is
// compiled leaves no branch between the loads of several iterations.
template <bool IsNative, class Body>
CUFC_INLINE void with_copies(const cufc_mapping_plan &plan, Body body)
{
    if constexpr (!CUFC_MAPS_AS_GPU)
        body(ownership<true>());
    else if constexpr (IsNative)
        body(ownership<false>());
    else if (plan.replicas >= threads_per_block())
        body(ownership<true>());
    else
        body(ownership<false>());
}

template <class Reduction, class Ownership> struct block_copy {
    using T = typename Reduction::type;
    T *array, *cells;
    unsigned count, replicas;

    CUFC_INLINE static void wait()
    {
        if constexpr (CUFC_MAPS_AS_GPU)
            __syncthreads();
    }

    CUFC_INLINE block_copy(T *first, const cufc_mapping_plan &plan, const cufc_copy_place &place)
        : array(first), cells((T *)(dynamic_shared() + place.start)), count(place.cells),
          replicas(CUFC_MAPS_AS_GPU ? plan.replicas : 1)
    {
        for (unsigned k = thread_rank(); k < count * replicas; k += threads_per_block())
            cells[k] = Reduction::identity();
        wait();
    }

    CUFC_INLINE void operator()(T *place, T value) const
    {
        const unsigned long long offset = place - array;
        if (__builtin_expect(offset >= count, 0)) {
            accumulate(Reduction{}, place, value);
            return;
        }
        T *cell = cells + unsigned(offset) * replicas + (thread_rank() & (replicas - 1));
        if constexpr (Ownership::value)
            *cell = Reduction::combine(*cell, value);
        else
            accumulate(Reduction{}, cell, value);
    }

    // A cell that nothing has changed may lie outside what the loop could reach, and is left alone.
    CUFC_INLINE void merge() const
    {
        wait();
        for (unsigned half = replicas / 2; half > 0; half /= 2) {
            const int shift = __ffs(int(half)) - 1;
            for (unsigned k = thread_rank(); k < count * half; k += threads_per_block()) {
                T *cell = cells + (k >> shift) * replicas + (k & (half - 1));
                *cell = Reduction::combine(*cell, cell[half]);
            }
            wait();
        }
        for (unsigned k = thread_rank(); k < count; k += threads_per_block())
            if (!(cells[k * replicas] == Reduction::identity()))
                accumulate(Reduction{}, array + k, cells[k * replicas]);
    }
};

// The same for a loop that updates `Count` fixed elements, whose totals each thread keeps itself.
// It goes unused if the launch finds that the array has another name, where it `MayHaveOne`.
template <class Reduction, int Count, bool MayHaveOne> struct thread_copy {
    using T = typename Reduction::type;
    T totals[Count];
    bool is_used;

    CUFC_INLINE explicit thread_copy(const cufc_copy_place &place)
        : is_used(!MayHaveOne || place.cells)
    {
#pragma unroll
        for (T &total : totals)
            total = Reduction::identity();
    }

    template <int Total> CUFC_INLINE void add(T *place, T value)
    {
        totals[Total] = Reduction::combine(totals[Total], value);
        if (__builtin_expect(!is_used, 0))
            accumulate(Reduction{}, place, value);
    }

    // Each total goes to `place_of` its position, by a thread of its own.
    template <class Place> CUFC_INLINE void merge(Place place_of) const
    {
#if CUFC_MAPS_AS_GPU
        __shared__ T of_warp[warp_lanes][Count];
        __syncthreads();
#pragma unroll
        for (int k = 0; k < Count; k++) {
            const T total = over_warp<Reduction>(totals[k]);
            if (thread_rank() % warp_lanes == 0)
                of_warp[thread_rank() / warp_lanes][k] = total;
        }
        __syncthreads();
#else
        const T *const of_warp[] = {totals};
#endif
        for (unsigned k = thread_rank(); is_used && k < Count; k += threads_per_block()) {
            T total = of_warp[0][k];
            for (unsigned warp = 1; warp * warp_lanes < threads_per_block(); warp++)
                total = Reduction::combine(total, of_warp[warp][k]);
            if (!(total == Reduction::identity()))
                accumulate(Reduction{}, place_of(k), total);
        }
    }
};

template <int Count> CUFC_INLINE void send_back(const cufc_return (&returns)[Count])
{
    for (const cufc_return &array : returns)
        for (unsigned k = CUFC_MAPS_AS_GPU ? thread_rank() : 0; k < array.words;
             k += CUFC_MAPS_AS_GPU ? threads_per_block() : 1)
            ((unsigned *)array.to)[k] = ((const volatile unsigned *)array.from)[k];
}

// Whether there is anything to send back, and all other blocks have made their updates.
template <int Count>
CUFC_INLINE bool is_last_with_returns(const cufc_loop_plan &plan,
                                      const cufc_return (&returns)[Count])
{
    unsigned words = 0;
    for (const cufc_return &array : returns)
        words |= array.words;
    if (CUFC_MAPS_AS_GPU && words)
        __syncthreads();
    return words && finishes_last(plan);
}

} // namespace cufc

#endif
