// Small things that all generated code and the other headers use.
#ifndef CUFC_BASICS_CUH
#define CUFC_BASICS_CUH

#include "cufc/platform/platform.cuh"

namespace cufc
{

// 32-bit offsets save a GPU instructions and registers. A launch whose arrays need more is
// compiled again at run time. For the CPU, see offsets.cuh.
#if defined(CUFC_WIDE_INDEX) || !CUFC_ON_GPU
using index = long long;
#else
using index = int;
#endif

template <class T> CUFC_ANYWHERE T min(T a, T b)
{
    return b < a ? b : a;
}

template <class T> CUFC_ANYWHERE T max(T a, T b)
{
    return a < b ? b : a;
}

#if CUFC_ON_GPU
#define CUFC_REAL_EXTREME(name, T, function, order)                                                \
    template <> CUFC_ANYWHERE T name<T>(T a, T b)                                                  \
    {                                                                                              \
        return ::function(a, b);                                                                   \
    }
#else // the C library's fmin and fmax are calls, which would stop a loop from being vectorised
#define CUFC_REAL_EXTREME(name, T, function, order)                                                \
    template <> CUFC_ANYWHERE T name<T>(T a, T b)                                                  \
    {                                                                                              \
        return b order a || a != a ? b : a;                                                        \
    }
#endif
CUFC_REAL_EXTREME(min, float, fminf, <)
CUFC_REAL_EXTREME(min, double, fmin, <)
CUFC_REAL_EXTREME(max, float, fmaxf, >)
CUFC_REAL_EXTREME(max, double, fmax, >)

// The value as an array would hold it: a product that gave it is not fused with a later addition.
template <class T> CUFC_INLINE T rounded(T value)
{
#if CUFC_ON_GPU
    if constexpr (sizeof(T) == 4)
        return __fadd_rn(value, -0.0F);
    else
        return __dadd_rn(value, -0.0);
#else
#ifdef __FP_FAST_FMA
    asm("" : "+g"(value));
#endif
    return value;
#endif
}

constexpr unsigned lanes = CUFC_ON_GPU ? 32 : 1;

CUFC_INLINE unsigned threads_per_block()
{
    return blockDim.x * blockDim.y * blockDim.z;
}

CUFC_INLINE unsigned block_in_grid()
{
    return blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
}

CUFC_INLINE unsigned blocks_per_grid()
{
    return gridDim.x * gridDim.y * gridDim.z;
}

template <int... K> struct sequence {
};
template <int N, int... K> struct count_up : count_up<N - 1, N - 1, K...> {
};
template <int... K> struct count_up<0, K...> {
    using type = sequence<K...>;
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
    CUFC_ANYWHERE distance(First first, Last last, Step by)
        : left(by < 0 ? (long long)first - last : (long long)last - first), step(by)
    {
    }

    CUFC_ANYWHERE bool remains() const { return left >= 0; }

    template <class T> CUFC_ANYWHERE void advance(T &variable)
    {
        using Unsigned = unsigned_for<T>;
        left -= step < 0 ? -(long long)step : step;
        variable = T(Unsigned(variable) + Unsigned(step));
    }
};

} // namespace cufc

#endif
