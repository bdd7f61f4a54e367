// Reductions of directive loops. Each block combines its threads' values, and the last block to
// finish combines the blocks', always in the same order, so that every run gives the same bits.
#ifndef CUFC_REDUCTIONS_CUH
#define CUFC_REDUCTIONS_CUH

#include "cufc/loops/loops.cuh"

namespace cufc
{

template <class T> CUFC_INLINE T highest_value()
{
    if constexpr (__is_class(T) || T(0.5) != T(0))
        return T(__builtin_huge_val());
    else
        return T(~0ULL >> (64 - 8 * sizeof(T) + (T(-1) < T(0))));
}

template <class T> CUFC_INLINE T lowest_value()
{
    if constexpr (__is_class(T) || T(0.5) != T(0))
        return -highest_value<T>();
    else
        return T(~highest_value<T>());
}

#define CUFC_REDUCTION(name, start, combined)                                                      \
    template <class T> struct name {                                                               \
        using type = T;                                                                            \
        CUFC_INLINE static T identity() { return T(start); }                                       \
        CUFC_INLINE static T combine(T a, T b) { return T(combined); }                             \
    }

CUFC_REDUCTION(reduce_sum, 0, a + b);
CUFC_REDUCTION(reduce_product, 1, (a) * (b));
CUFC_REDUCTION(reduce_max, lowest_value<T>(), max<T>(a, b));
CUFC_REDUCTION(reduce_min, highest_value<T>(), min<T>(a, b));
CUFC_REDUCTION(reduce_bit_and, -1, (a) & (b));
CUFC_REDUCTION(reduce_bit_or, 0, a | b);
CUFC_REDUCTION(reduce_bit_xor, 0, a ^ b);
CUFC_REDUCTION(reduce_and, 1, (a) && (b));
CUFC_REDUCTION(reduce_or, 0, a || b);
CUFC_REDUCTION(reduce_eqv, 1, !a == !b);
CUFC_REDUCTION(reduce_neqv, 0, !a != !b);
// What a scalar has been assigned, with the place in the serial order of the iteration that did it.
CUFC_REDUCTION(reduce_latest, , a.order < b.order ? b : a);
// The element that maxloc or minloc finds. Only that of no element has a precedence of zero.
// A branch here would keep a loop's next loads from starting.
template <class T> CUFC_INLINE T better_of(T a, T b)
{
    const bool wins_tie = (a.merit == b.merit) & (a.precedence < b.precedence);
    const bool wins = (b.precedence != 0) & (!a.precedence | (a.merit < b.merit) | wins_tie);
    return {wins ? b.merit : a.merit, wins ? b.precedence : a.precedence};
}
CUFC_REDUCTION(reduce_best, , better_of(a, b));

// The leaves of a scalar that one iteration has assigned, and those that it has read before that.
struct tracker {
    unsigned long long assigned, missed;
};

template <class T> CUFC_INLINE T &cell(char *cells, unsigned long long position)
{
    return *(T *)(cells + position * CUFC_PARTIAL_BYTES);
}

template <class T>
CUFC_INLINE T &partial(const cufc_loop_plan &plan, int first_cell, unsigned block)
{
    constexpr unsigned cells = (sizeof(T) + CUFC_PARTIAL_BYTES - 1) / CUFC_PARTIAL_BYTES;
    return cell<T>(plan.partials,
                   (unsigned long long)first_cell * blocks_per_grid() + block * cells);
}

#if CUFC_MAPS_AS_GPU

template <class T> CUFC_INLINE T shuffled_down(unsigned mask, T value, int distance)
{
    int words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof(T));
#pragma unroll
    for (int &word : words)
        word = __shfl_down_sync(mask, word, distance);
    memcpy(&value, words, sizeof(T));
    return value;
}

// The result is the first lane's. The last warp of a block may be incomplete.
template <class Reduction, class T> CUFC_INLINE T over_warp(T value)
{
    unsigned thread = thread_rank(), lane = thread % 32;
    unsigned width = min(32U, threads_per_block() - (thread - lane));
#pragma unroll
    for (unsigned distance = 16; distance > 0; distance /= 2) {
        T other = shuffled_down(~0U >> (32 - width), value, distance);
        if (lane + distance < width)
            value = Reduction::combine(value, other);
    }
    return value;
}

// The result is thread 0's.
template <class Reduction, class T> CUFC_INLINE T over_block(T value)
{
    __shared__ T of_warp[32];
    unsigned thread = thread_rank(), lane = thread % 32, threads = threads_per_block();
    value = over_warp<Reduction>(value);
    __syncthreads();
    if (lane == 0)
        of_warp[thread / 32] = value;
    __syncthreads();
    if (thread == 0) {
#pragma unroll 8
        for (unsigned warp = 1; warp * 32 < threads; warp++)
            value = Reduction::combine(value, of_warp[warp]);
    }
    return value;
}

template <class Reduction, class T>
CUFC_INLINE void reduce_block(const cufc_loop_plan &plan, int reduction, T value)
{
    value = over_block<Reduction>(value);
    if (thread_rank() == 0)
        partial<T>(plan, reduction, block_in_grid()) = value;
}

CUFC_INLINE bool finishes_last(const cufc_loop_plan &plan)
{
    bool is_last = false;
    if (thread_rank() == 0) {
        __threadfence();
        is_last = atomicInc(plan.finished, blocks_per_grid() - 1) == blocks_per_grid() - 1;
        __threadfence();
    }
    return __syncthreads_or(is_last);
}

template <class Reduction, class T>
CUFC_INLINE void reduce_grid(const cufc_loop_plan &plan, int reduction, const T &earlier, T &target)
{
    T value = Reduction::identity();
#pragma unroll 4
    for (unsigned block = thread_rank(); block < blocks_per_grid(); block += threads_per_block())
        value = Reduction::combine(value, partial<T>(plan, reduction, block));
    value = over_block<Reduction>(value);
    if (thread_rank() == 0)
        target = Reduction::combine(earlier, value);
}

#else // the threads of a block run one after another

template <class Reduction, class T>
CUFC_INLINE void reduce_block(const cufc_loop_plan &plan, int reduction, T value)
{
    T &total = partial<T>(plan, reduction, block_in_grid());
    total = thread_rank() == 0 ? value : Reduction::combine(total, value);
}

CUFC_INLINE bool finishes_last(const cufc_loop_plan &plan)
{
    if (thread_rank() + 1 != threads_per_block() ||
        __atomic_add_fetch(plan.finished, 1, __ATOMIC_ACQ_REL) != blocks_per_grid())
        return false;
    *plan.finished = 0;
    return true;
}

template <class Reduction, class T>
CUFC_INLINE void reduce_grid(const cufc_loop_plan &plan, int reduction, const T &earlier, T &target)
{
    T value = earlier;
    for (unsigned block = 0; block < blocks_per_grid(); block++)
        value = Reduction::combine(value, partial<T>(plan, reduction, block));
    target = value;
}

#endif

} // namespace cufc

// Passes `value` on, once it has been evaluated.
template <class T>
CUFC_INLINE T &&cufc_noted(cufc::tracker *tracker, unsigned long long read,
                           unsigned long long written, T &&value)
{
    tracker->missed |= read & ~tracker->assigned;
    tracker->assigned |= written;
    return static_cast<T &&>(value);
}

#endif
