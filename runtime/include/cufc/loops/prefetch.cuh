// Hides the latency of memory where few threads run, by asking for later trips' elements early.
#ifndef CUFC_PREFETCH_CUH
#define CUFC_PREFETCH_CUH

#include "cufc/platform/basics.cuh"
#include "cufc/platform/special.cuh"

// The runtime says how many bytes a thread should load at a time. It holds twice as many.
#ifndef CUFC_BYTES_AHEAD
#ifdef CUFC_FORCED_PIPELINES
#define CUFC_BYTES_AHEAD 96
#else
#define CUFC_BYTES_AHEAD 0
#endif
#endif

// Lanes that share a loop hide one another's latency, unless the first runs it `alone`.
#define CUFC_PIPELINES(bytes, arrays, alone)                                                       \
    (2 * CUFC_BYTES_AHEAD >= (bytes) && !CUFC_UNROLLS(arrays) &&                                   \
     (CUFC_SPECIAL_LANES < 2 || (alone)))

namespace cufc
{

// A kernel compiled for its launch has been told. Any other looks whether its grid fills less than
// a third of the card, which is the runtime's CUFC_GRID_SPARSE.
CUFC_INLINE bool has_few_threads()
{
#ifdef CUFC_SPECIAL_FEW_THREADS
    return CUFC_SPECIAL_FEW_THREADS;
#elif CUFC_ON_GPU
    constexpr int threads_per_processor = 2048;
    unsigned processors;
    asm("mov.u32 %0, %%nsmid;" : "=r"(processors));
    float blocks = float(gridDim.x) * float(gridDim.y * gridDim.z);
    return blocks * float(threads_per_block()) < float(processors * (threads_per_processor / 3));
#else
    return false;
#endif
}

// Keeps a block's warps at the same instructions, so that they are fetched once.
CUFC_INLINE void keep_pace()
{
#if CUFC_ON_GPU
    __syncthreads();
#endif
}

// A prefetch never faults, whatever the address.
template <class... T> CUFC_INLINE void prefetch(const T *...addresses)
{
#if CUFC_ON_GPU
    const void *each[] = {addresses...};
#pragma unroll
    for (const void *address : each)
        asm volatile("prefetch.L2 [%0];" : : "l"(address));
#endif
}

// Called on each trip of a loop, runs `fetch` for the trips that have just come within reach.
template <bool OnFullCard = false, class T, class Fetch>
CUFC_INLINE void look_ahead(T now, long long first, long long last, int step, Fetch fetch)
{
    constexpr int prefetched_trips = 3;
    if (!OnFullCard && !has_few_threads())
        return;
#pragma unroll
    for (int trips = 1; trips <= prefetched_trips; trips++) {
        long long later = (long long)now + trips * step;
        if ((trips == prefetched_trips || now == first) &&
            (step > 0 ? later <= last : later >= last))
            fetch(T(later));
    }
}

// What a pipelined loop has loaded of one array, for the trips in hand and for the next.
template <class T, int Depth, int Count, bool IsScratch> struct early {
    static constexpr bool is_scratch = IsScratch;
    T now[Depth][Count], next[Depth][Count];

    CUFC_INLINE void advance()
    {
#pragma unroll
        for (int k = 0; k < Depth * Count; k++)
            now[k / Count][k % Count] = next[k / Count][k % Count];
    }
};

CUFC_INLINE constexpr int trips_at_a_time(int bytes, int most)
{
    const int trips = CUFC_BYTES_AHEAD / bytes < most ? CUFC_BYTES_AHEAD / bytes : most;
    return trips < 1 ? 1 : trips < 16 ? trips : 16;
}

// Starts the loads of the `Group`th group of trips from `now`: into registers, or else into L2.
template <int Depth, int Step, int Group, bool IntoRegisters, class T, class Load>
CUFC_INLINE void start_group(T now, T last, Load &load)
{
    const T left = (last - now) / Step;
#pragma unroll
    for (int trip = 0; trip < Depth; trip++)
        if (Group * Depth + trip <= left)
            load(T(now + (Group * Depth + trip) * Step), [&](auto &buffer, int k, auto &place) {
                if constexpr (IntoRegisters)
                    buffer.next[trip][k] = place;
                else if (!buffer.is_scratch)
                    prefetch(&place);
            });
}

template <int Depth, int Step, class T, class Load>
CUFC_INLINE void fill_pipeline(T first, T last, Load &load)
{
    if (Step > 0 ? first > last : first < last)
        return;
    start_group<Depth, Step, 0, true>(first, last, load);
    start_group<Depth, Step, 2, false>(first, last, load);
}

template <int Depth, int Step, class T, class Load, class... Early>
CUFC_INLINE void advance_pipeline(T now, T last, Load &load, Early &...buffers)
{
    (buffers.advance(), ...);
    start_group<Depth, Step, 1, true>(now, last, load);
    start_group<Depth, Step, 3, false>(now, last, load);
}

} // namespace cufc

#endif
