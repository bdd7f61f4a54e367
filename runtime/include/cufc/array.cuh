// Array views, which let generated code write a(i, j) with the user's own bounds.
#ifndef CUFC_ARRAY_CUH
#define CUFC_ARRAY_CUH

#include "cufc/platform.cuh"

namespace cufc
{

// 32-bit offsets save a GPU instructions and registers. A launch whose arrays need more is
// compiled again at run time.
#if defined(CUFC_WIDE_INDEX) || !CUFC_ON_GPU
using index = long long;
#else
using index = int;
#endif

template <class T> CUFC_INLINE T min(T a, T b)
{
    return b < a ? b : a;
}

template <class T> CUFC_INLINE T max(T a, T b)
{
    return a < b ? b : a;
}

#if CUFC_ON_GPU
#define CUFC_REAL_EXTREME(name, T, function, order)                                                \
    template <> CUFC_INLINE T name<T>(T a, T b)                                                    \
    {                                                                                              \
        return ::function(a, b);                                                                   \
    }
#else // the C library's fmin and fmax are calls, which would stop a loop from being vectorised
#define CUFC_REAL_EXTREME(name, T, function, order)                                                \
    template <> CUFC_INLINE T name<T>(T a, T b)                                                    \
    {                                                                                              \
        return b order a || a != a ? b : a;                                                        \
    }
#endif
CUFC_REAL_EXTREME(min, float, fminf, <)
CUFC_REAL_EXTREME(min, double, fmin, <)
CUFC_REAL_EXTREME(max, float, fmaxf, >)
CUFC_REAL_EXTREME(max, double, fmax, >)

template <class Index> struct dimension {
    Index lower, extent, stride;
    bool follows_on;

    template <class L, class E>
    CUFC_INLINE dimension(L first, E count)
        : lower(Index(first)), extent(Index(count)), stride(1), follows_on(true)
    {
    }

    template <class L, class E, class S>
    CUFC_INLINE dimension(L first, E count, S step)
        : lower(Index(first)), extent(Index(count)), stride(Index(step)), follows_on(false)
    {
    }
};

template <int... K> struct sequence {
};
template <int N, int... K> struct count_up : count_up<N - 1, N - 1, K...> {
};
template <int... K> struct count_up<0, K...> {
    using type = sequence<K...>;
};

// A view has no loops, so that its bounds are known constants before the user's loops are unrolled.
template <class T, int Rank, class Index = index, class = typename count_up<Rank>::type>
struct array;

template <class T, int Rank, class Index, int... K> struct array<T, Rank, Index, sequence<K...>> {
    T *base;
    Index lowers[Rank], extents[Rank], strides[Rank];

    CUFC_INLINE array(T *first, const dimension<Index> (&shape)[Rank])
        : base(first), lowers{shape[K].lower...}, extents{shape[K].extent...}
    {
        Index following = 1;
        ((strides[K] = shape[K].follows_on ? following : shape[K].stride,
          following = K + 1 < Rank ? strides[K] * extents[K] : 0),
         ...);
    }

    CUFC_INLINE void spread(Index factor) { ((strides[K] *= factor), ...); }

    CUFC_INLINE Index lower(int k) const { return lowers[k]; }
    CUFC_INLINE Index extent(int k) const { return extents[k] < 0 ? 0 : extents[k]; }
    CUFC_INLINE Index stride(int k) const { return strides[k]; }

    CUFC_INLINE long long size() const { return ((long long)extent(K) * ...); }

    // A 64-bit subscript of a vector keeps its width, since the vector's size may be unknown.
    template <class Subscript> CUFC_INLINE T &operator()(Subscript subscript) const
    {
        if constexpr (sizeof(Subscript) > sizeof(Index))
            return base[((long long)subscript - lowers[0]) * strides[0]];
        else
            return base[(Index(subscript) - lowers[0]) * strides[0]];
    }

    template <class... Subscript> CUFC_INLINE T &operator()(Subscript... subscripts) const
    {
        return base[(... + ((Index(subscripts) - lowers[K]) * strides[K]))];
    }
};

template <class T> using same = T;

template <bool IsWide> struct unsigned_of_width {
    using type = unsigned;
};
template <> struct unsigned_of_width<true> {
    using type = unsigned long long;
};
template <class T> using unsigned_for = typename unsigned_of_width<(sizeof(T) > 4)>::type;

// The IR has no const: what is read-only is simply never assigned.
template <class T> CUFC_INLINE T &unconst(const T &object)
{
    return const_cast<T &>(object);
}

// What is left of a counted loop whose step is not a constant.
template <class Step> struct distance {
    long long left;
    Step step;

    template <class First, class Last>
    CUFC_INLINE distance(First first, Last last, Step by)
        : left(by < 0 ? (long long)first - last : (long long)last - first), step(by)
    {
    }

    CUFC_INLINE bool remains() const { return left >= 0; }

    template <class T> CUFC_INLINE void advance(T &variable)
    {
        using Unsigned = unsigned_for<T>;
        left -= step < 0 ? -(long long)step : step;
        variable = T(Unsigned(variable) + Unsigned(step));
    }
};

// Places the automatic shared arrays of a kernel one after another.
struct shared_cursor {
    unsigned used = 0;

    template <class T, int Rank, class Index> CUFC_INLINE void place(array<T, Rank, Index> &view)
    {
        unsigned start = (used + alignof(T) - 1) / alignof(T) * alignof(T);
        view.base = (T *)(dynamic_shared() + start);
        used = start + unsigned(view.size() * sizeof(T));
    }
};

// Lets one thread speak for a failing launch. The others wait until it has printed and trapped.
CUFC_INLINE void await_turn_to_fail()
{
#if CUFC_ON_GPU
    static int speaker;
    while (atomicExch(&speaker, 1) != 0)
        __nanosleep(1000);
#endif
}

template <class... Value>
__device__ __noinline__ void stop(const char *site, const char *format, Value... values)
{
    await_turn_to_fail();
    printf("%s: in block (%u,%u,%u), thread (%u,%u,%u), counting from 1:\n", site, blockIdx.x + 1,
           blockIdx.y + 1, blockIdx.z + 1, threadIdx.x + 1, threadIdx.y + 1, threadIdx.z + 1);
    printf(format, values...);
    trap();
}

// A subscript under -fcheck=bounds. The last dimension of an assumed size has no upper bound.
template <class View, class Subscript>
CUFC_INLINE Subscript checked(Subscript subscript, const View &view, int k, bool has_upper_bound,
                              const char *name, const char *site)
{
    long long value = subscript, lower = view.lower(k), upper = lower + view.extent(k) - 1;
    if (value < lower)
        stop(site, "index %lld of dimension %d of array '%s' is below its lower bound of %lld\n",
             value, k + 1, name, lower);
    if (has_upper_bound && value > upper)
        stop(site, "index %lld of dimension %d of array '%s' is above its upper bound of %lld\n",
             value, k + 1, name, upper);
    return subscript;
}

} // namespace cufc

#endif
