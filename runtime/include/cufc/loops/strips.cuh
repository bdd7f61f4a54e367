// Runs the trips of an independent loop in strips, each of which stores only at its end. So the
// loads of a strip overlap, and are made once where its trips have them in common.
#ifndef CUFC_STRIPS_CUH
#define CUFC_STRIPS_CUH

#include "cufc/platform/special.cuh"
#include "cufc/scratch/lanes.cuh"

// The runtime says how many values a thread has room to hold.
#ifndef CUFC_STRIP
#ifdef CUFC_FORCED_LANES
#define CUFC_STRIP 4
#else
#define CUFC_STRIP 0
#endif
#endif

// An array in registers needs the plain loop, unrolled.
#define CUFC_MINES_STRIPS(arrays) (CUFC_STRIP > 0 && !CUFC_UNROLLS(arrays))
#define CUFC_IN_PLACE __attribute__((always_inline))

namespace cufc
{

// Where the count is a constant of the launch, tests on it fold away. The lanes may deal such
// trips out.
enum class trips { varying, fixed, divided };

template <class T> T value_in(T &place);

template <int Size, int Step, class Index, class Exists, class Place, class Trip>
CUFC_INLINE void run_strip(Index first, Exists exists, Place &place, Trip &trip)
{
    decltype(value_in(place(first))) held[Size];
#pragma unroll
    for (int k = 0; k < Size; k++)
        if (exists(k))
            trip(first + k * Step, held[k]);
#pragma unroll
    for (int k = 0; k < Size; k++)
        if (exists(k))
            place(first + k * Step) = held[k];
}

// Whole strips, then at most one of each smaller power of two.
template <int Size, int Step, bool Repeats, class Index, class Place, class Trip>
CUFC_INLINE void run_halving(Index first, Index last, Place &place, Trip &trip)
{
#pragma unroll 1
    while (Step > 0 ? first + (Size - 1) * Step <= last : first + (Size - 1) * Step >= last) {
        run_strip<Size, Step>(
            first, [](int) { return true; }, place, trip);
        first += Size * Step;
        if (!Repeats)
            break;
    }
    if constexpr (Size > 1)
        run_halving<Size / 2, Step, false>(first, last, place, trip);
}

// `trip` runs the body for one index, with a variable that stands for its `place`.
template <class Index, int Step, trips Trips, class Place, class Trip>
CUFC_INLINE void in_strips(Index first, Index last, Place place, Trip trip)
{
    constexpr int fixed_size = Trips == trips::divided ? 4 : CUFC_STRIP;
    constexpr int step = Trips == trips::divided ? Step * item::lanes : Step;
    if constexpr (Trips == trips::varying) {
        run_halving<4, Step, true>(first, last, place, trip);
    } else {
        const int own = Trips == trips::divided ? item::lane() * Step : 0;
        const auto is_within = [=](Index k) { return Step > 0 ? k <= last : k >= last; };
        for (Index turn = first; is_within(turn); turn += fixed_size * step)
            run_strip<fixed_size, step>(
                turn + own,
                [=](int k) {
                    return is_within(turn + k * step) && is_within(turn + k * step + own);
                },
                place, trip);
    }
}

} // namespace cufc

#endif
