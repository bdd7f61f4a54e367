// Teams, whose lanes share one iteration of a loop, and reductions into memory.
//
// A team is the threads of a block that differ only in threadIdx.y: a power of two of them within a
// warp, or else the whole block. They are adjacent where they run along memory; where the
// iterations do, blockDim.x teams lie abreast. A team that divides one long loop may have a part in
// each of gridDim.y blocks. Any other that large is a cluster of those blocks, which wait for one
// another. On the CPU a team is one thread.
#ifndef CUFC_TEAMS_CUH
#define CUFC_TEAMS_CUH

#include "cufc/language/builtins_atomic.cuh"
#include "cufc/language/builtins_groups.cuh"
#include "cufc/loops/reductions.cuh"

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

// A kernel that is compiled for one launch knows the shape of its teams.
#ifdef CUFC_SPECIAL_TEAM
CUFC_INLINE unsigned team_size()
{
    return CUFC_SPECIAL_TEAM;
}
constexpr bool may_have_parts = CUFC_SPECIAL_PARTS;
#else
CUFC_INLINE unsigned team_size()
{
    return CUFC_MAPS_AS_GPU ? blockDim.y : 1;
}
constexpr bool may_have_parts = CUFC_MAPS_AS_GPU;
#endif

CUFC_INLINE unsigned clustered_parts()
{
    return may_have_parts ? cluster_size().y : 1;
}

// Parts that are no cluster each count their own lanes, since any of them may finish the iteration.
CUFC_INLINE int team_lane()
{
    return team_size() > 1
               ? int(threadIdx.y + (clustered_parts() > 1 ? blockIdx.y * team_size() : 0))
               : 0;
}

// A loop is divided into this many shares, of which this lane's is the one that starts at
// first_turn().
CUFC_INLINE int turn_spacing()
{
    return int(team_size() * (may_have_parts ? gridDim.y : 1));
}

CUFC_INLINE int first_turn()
{
    return int((team_size() > 1 ? threadIdx.y : 0) +
               (may_have_parts ? blockIdx.y * team_size() : 0));
}

template <class T> CUFC_INLINE T turns_among(T trips)
{
    const T left = trips - first_turn();
    return left > 0 ? ((left - 1) >> (__ffs(turn_spacing()) - 1)) + 1 : 0;
}

// The lanes that can combine their values and then all go on, as parts that are no cluster cannot.
CUFC_INLINE int lanes_that_meet()
{
    return turn_spacing() == int(team_size() * clustered_parts()) ? turn_spacing() : 0;
}

CUFC_INLINE bool is_within(long long subscript, long long lower, long long extent)
{
    return subscript >= lower && subscript - lower < extent;
}

// How many elements, spaced as these two, can be read without a fault if the first can.
template <class T> CUFC_INLINE int trips_within_page(const T *first, const T *next)
{
    constexpr int page = 4096;
#if CUFC_ON_GPU
    if (!__isGlobal((const void *)first))
        return 1;
#endif
    const long long step = (const volatile char *)next - (const volatile char *)first;
    const int offset = int((unsigned long long)first % page);
    const int room = step > 0 ? max<int>(page - offset - int(sizeof(T)), 0) : offset;
    return step ? room / int(min<long long>(step > 0 ? step : -step, page)) + 1 : page;
}

// Each lane has `count` elements at `share`, interleaved with those of the rest of its warp.
template <class T, class Count> CUFC_INLINE T *team_start(T *share, Count count)
{
    const int in_warp = int(thread_rank() % lanes);
    T *start = share - in_warp + (in_warp - team_lane()) * count;
#if CUFC_ON_GPU
    __builtin_assume(__isGlobal(start)); // the pool or the heap; atomics need not ask
#endif
    return start;
}

template <class T> CUFC_INLINE void accumulate(reduce_sum<T>, T *place, T value)
{
    atomic_add(place, value);
}

// Of 32-bit integers, shared memory too has an instruction for each of these.
#define CUFC_ACCUMULATE(reduction, function)                                                       \
    CUFC_INLINE void accumulate(reduction<int>, int *place, int value)                             \
    {                                                                                              \
        function(place, value);                                                                    \
    }
CUFC_ACCUMULATE(reduce_max, atomicMax)
CUFC_ACCUMULATE(reduce_min, atomicMin)
CUFC_ACCUMULATE(reduce_bit_and, atomicAnd)
CUFC_ACCUMULATE(reduce_bit_or, atomicOr)
CUFC_ACCUMULATE(reduce_bit_xor, atomicXor)
#undef CUFC_ACCUMULATE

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

#if CUFC_MAPS_AS_GPU

constexpr int most_team_warps = 32;

// Of a team within a warp, or of one warp of a larger team.
CUFC_INLINE unsigned team_mask()
{
    const unsigned span = blockDim.x * team_size();
    const unsigned abreast = blockDim.x == 1    ? ~0U
                             : blockDim.x == 2  ? 0x55555555U
                             : blockDim.x == 4  ? 0x11111111U
                             : blockDim.x == 8  ? 0x01010101U
                             : blockDim.x == 16 ? 0x00010001U
                                                : 1U;
    return (span >= warp_lanes ? abreast : abreast & ((1U << span) - 1))
           << ((threadIdx.z * span + threadIdx.x) % warp_lanes);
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

template <class Reduction, class T>
CUFC_INLINE T with_partner(unsigned mask, T value, unsigned apart)
{
    return Reduction::combine(
        value, by_words(value, [=](int word) { return __shfl_xor_sync(mask, word, int(apart)); }));
}

// Every one of `width` lanes of a whole warp, which are `spacing` apart, gets the same bits.
template <class Reduction, class T>
CUFC_INLINE T over_lanes(unsigned width, T value, unsigned spacing = 1)
{
#pragma unroll
    for (unsigned distance = warp_lanes / 2; distance > 0; distance /= 2)
        if (distance < width)
            value = with_partner<Reduction>(~0U, value, distance * spacing);
    return value;
}

// A mask that is not constant costs a comparison of all lanes' masks at each use. The teams of a
// warp are nearly always at the same place, and then they need none.
CUFC_INLINE bool warp_is_together()
{
    return CUFC_ON_GPU && __activemask() == ~0U;
}

template <class Reduction, class T> CUFC_INLINE T over_team_in_warp(T value)
{
    if (team_size() == 1)
        return value;
    if (warp_is_together())
        return over_lanes<Reduction>(team_size(), value, blockDim.x);
#pragma unroll 1
    for (unsigned apart = min<unsigned>(blockDim.x * team_size(), warp_lanes) / 2;
         apart >= blockDim.x; apart /= 2)
        value = with_partner<Reduction>(team_mask(), value, apart);
    return value;
}

// Lets all the warps of a team see what the first lane of each has.
template <int Warps, class T> CUFC_INLINE const T *of_each_warp(T value)
{
    __align__(16) __shared__ char bytes[Warps * sizeof(T)];
    __syncthreads();
    if (threadIdx.y % warp_lanes == 0 && threadIdx.y < Warps * warp_lanes)
        ((T *)bytes)[threadIdx.y / warp_lanes] = value;
    __syncthreads();
    return (const T *)bytes;
}

// Combines in order the values of a cluster's first `parts` blocks, each of which has one value.
template <class T, class Combine>
CUFC_INLINE T over_cluster(T value, unsigned parts, Combine combine)
{
    __align__(16) __shared__ char bytes[sizeof(T)];
    if (threadIdx.y == 0)
        *(T *)bytes = value;
    cluster_barrier();
    value = *(const T *)cluster_address(bytes, 0);
#pragma unroll 1
    for (unsigned part = 1; part < parts; part++)
        value = combine(value, *(const T *)cluster_address(bytes, part));
    cluster_barrier();
    return value;
}

#endif

} // namespace cufc

CUFC_INLINE void cufc_barrier_team()
{
#if CUFC_MAPS_AS_GPU
    if (cufc::team_size() > cufc::warp_lanes)
        cufc::clustered_parts() > 1 ? cufc::cluster_barrier() : __syncthreads();
    else if (cufc::team_size() > 1)
        cufc::warp_is_together() ? __syncwarp() : __syncwarp(cufc::team_mask());
#endif
}

// The first lane's value.
template <class T> CUFC_INLINE T cufc_barrier_team_first(T value)
{
#if CUFC_MAPS_AS_GPU
    if (cufc::team_size() > cufc::warp_lanes)
        return cufc::clustered_parts() > 1
                   ? cufc::over_cluster(value, 1, [](T first, T) { return first; })
                   : *cufc::of_each_warp<1>(value);
    const unsigned mask = cufc::team_mask();
    if (cufc::team_size() > 1)
        return cufc::by_words(
            value, [=](int word) { return __shfl_sync(mask, word, __ffs(int(mask)) - 1); });
#endif
    return value;
}

// The first lane's memory, which it does not free until all lanes have left the loan's scope.
struct cufc_team_loan {
    void *start;
    CUFC_INLINE ~cufc_team_loan() { cufc_barrier_team(); }
};

CUFC_INLINE cufc_team_loan cufc_barrier_team_lend(void *own)
{
    return {cufc_barrier_team_first(own)};
}

template <template <class> class Reduction, class T> CUFC_INLINE T cufc_barrier_team_total(T value)
{
#if CUFC_MAPS_AS_GPU
    value = cufc::over_team_in_warp<Reduction<T>>(value);
    if (cufc::team_size() <= cufc::warp_lanes)
        return value;
    const T *partials = cufc::of_each_warp<cufc::most_team_warps>(value);
    const unsigned warps = cufc::team_size() / cufc::warp_lanes;
    value = cufc::over_lanes<Reduction<T>>(warps, partials[threadIdx.y & (warps - 1)]);
    if (cufc::clustered_parts() > 1)
        value = cufc::over_cluster(value, cufc::clustered_parts(), [](T left, T right) {
            return Reduction<T>::combine(left, right);
        });
#endif
    return value;
}

// Gathers the totals of a team's parts, in a tree of fixed shape. At each step the last part of a
// group to arrive combines the group's and goes on. Returns true to the one that is left with the
// whole totals, which runs the rest of the iteration.
template <template <class> class... Reduction, class... T>
CUFC_INLINE bool cufc_barrier_team_gather(const cufc_mapping_plan &plan, T *...totals)
{
#if CUFC_MAPS_AS_GPU
    const unsigned teams = gridDim.x * blockDim.z * blockDim.x;
    const unsigned team = (blockIdx.x * blockDim.z + threadIdx.z) * blockDim.x + threadIdx.x;
    unsigned *arrivals = plan.arrivals;
    [[maybe_unused]] unsigned first_cell = 0;
    for (unsigned parts = gridDim.y, part = blockIdx.y; cufc::may_have_parts && parts > 1;) {
        const unsigned members = cufc::min(parts, cufc::team_size() * CUFC_VALUES_FOR_LANE);
        const unsigned group = part / members;
        [[maybe_unused]] unsigned cell = first_cell + part * teams + team;
        bool is_last = false;
        cufc_barrier_team();
        if (threadIdx.y == 0) {
            ((cufc::cell<T>(plan.totals, cell) = *totals, cell += parts * teams), ...);
            __threadfence();
            is_last = atomicInc(&arrivals[group * teams + team], members - 1) == members - 1;
            __threadfence();
        }
        if (!cufc_barrier_team_first(is_last))
            return false;
        cufc_barrier_team();
        [[maybe_unused]] const auto of_group = [&](auto reduction) {
            auto total = reduction.identity();
#pragma unroll
            for (unsigned k = 0; k < CUFC_VALUES_FOR_LANE; k++) {
                const unsigned member = threadIdx.y + k * cufc::team_size();
                if (member < members)
                    total = reduction.combine(
                        total,
                        cufc::cell<decltype(total)>(
                            plan.totals, first_cell + (group * members + member) * teams + team));
            }
            first_cell += parts * teams;
            return total;
        };
        ((*totals = cufc_barrier_team_total<Reduction>(of_group(Reduction<T>()))), ...);
        parts /= members;
        part = group;
        arrivals += parts * teams;
    }
#endif
    return true;
}

// A warp whose threads all add to one element combines their values first.
template <template <class> class Reduction, class T>
CUFC_INLINE void cufc_atomic_accumulate(T *place, T value)
{
#if CUFC_ON_GPU
    const unsigned long long address = (unsigned long long)place;
    if (cufc::warp_is_together() && __all_sync(~0U, __shfl_sync(~0U, address, 0) == address)) {
        value = cufc::over_lanes<Reduction<T>>(cufc::warp_lanes, value);
        if (cufc::thread_rank() % cufc::lanes != 0)
            return;
    }
#endif
    cufc::accumulate(Reduction<T>{}, place, value);
}

#endif
