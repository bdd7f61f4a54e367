// What the kernels of array statements use to find extremes and to pack elements in parallel.
#ifndef CUFC_ARRAYS_CUH
#define CUFC_ARRAYS_CUH

#include "cufc/platform/basics.cuh"
#include "cufc/selection.h"

namespace cufc
{

// The merit of a number is an integer that is greater the nearer the number is to the extreme
// sought. That of a NaN is below all others, and lowest of all is that of no element.
constexpr long long no_merit = -0x7fffffffffffffffLL - 1;

template <class To, class From> CUFC_ANYWHERE To with_same_bits(From from)
{
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

// Puts the bits of a real in the order of its value, or back.
CUFC_ANYWHERE long long in_order(long long bits)
{
    return bits < 0 ? no_merit - bits : bits;
}

template <class T> CUFC_INLINE long long merit_of(T x, bool seeks_greatest)
{
    if constexpr (T(0.5) == T(0))
        return seeks_greatest ? x : ~(long long)x;
    else if constexpr (sizeof(T) == sizeof(double))
        return x != x ? no_merit + 1 : in_order(with_same_bits<long long>(seeks_greatest ? x : -x));
    else
        return x != x ? no_merit + 1
                      : in_order((long long)((unsigned long long)with_same_bits<unsigned>(
                                                 seeks_greatest ? x : -x)
                                             << 32));
}

// The real that has a merit. `huge` is the greatest finite one.
template <class T> CUFC_ANYWHERE T with_merit(long long merit, bool seeks_greatest, T huge)
{
    if (merit == no_merit)
        return seeks_greatest ? -huge : huge;
    if (merit == no_merit + 1)
        return T(with_same_bits<double>(0x7ff8000000000000LL));
    const long long bits = in_order(seeks_greatest ? merit : -merit);
    if constexpr (sizeof(T) == sizeof(double))
        return with_same_bits<T>(bits);
    else
        return with_same_bits<T>(int(bits >> 32));
}

// The position, from 1, of element `offset` among those that a mask selects; 0 if it is not one.
// `word` and `start` are what cufc_select() has stored for it.
CUFC_INLINE long long place_in_selection(long long word, long long start, long long offset)
{
    const unsigned bit = 1U << offset % CUFC_FLAGS_IN_WORD, bits = unsigned(word);
    return bits & bit ? start + (word >> 32) + __popc(bits & (bit - 1)) + 1 : 0;
}

} // namespace cufc

#endif
