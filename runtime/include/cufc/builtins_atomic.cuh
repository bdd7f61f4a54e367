// CUDA Fortran's atomic functions, which take more types than CUDA C's.
#ifndef CUFC_BUILTINS_ATOMIC_CUH
#define CUFC_BUILTINS_ATOMIC_CUH

#include "platform.cuh"

namespace cufc
{

template <int bytes> struct AtomicWord {
    using Type = unsigned;
};

template <> struct AtomicWord<8> {
    using Type = unsigned long long;
};

// A value of type T, seen as the unsigned integer that CUDA's atomics take.
template <class T> struct AtomicBits {
    using Word = typename AtomicWord<sizeof(T)>::Type;

    static CUFC_INLINE Word *at(volatile T *place) { return (Word *)place; }

    static CUFC_INLINE Word of(T value)
    {
        Word word;
        memcpy(&word, &value, sizeof word);
        return word;
    }

    static CUFC_INLINE T value(Word word)
    {
        T value;
        memcpy(&value, &word, sizeof value);
        return value;
    }
};

template <class T> CUFC_INLINE T atomic_add(volatile T *place, T value)
{
    return atomicAdd(const_cast<T *>(place), value);
}

CUFC_INLINE long long atomic_add(volatile long long *place, long long value)
{
    return atomicAdd((unsigned long long *)place, (unsigned long long)value);
}

// Each part is added atomically, but not the pair.
template <template <class> class Complex, class T>
CUFC_INLINE Complex<T> atomic_add(volatile Complex<T> *place, Complex<T> value)
{
    return {atomic_add(&place->re, value.re), atomic_add(&place->im, value.im)};
}

// Like max and min, this prefers a number to a NaN.
template <bool largest, class T> CUFC_INLINE T atomic_extreme(volatile T *place, T value)
{
    if constexpr (T(0.5) == 0) {
        return largest ? atomicMax(const_cast<T *>(place), value)
                       : atomicMin(const_cast<T *>(place), value);
    } else {
        using Bits = AtomicBits<T>;
        for (T old = load_volatile(*place);;) {
            if (value != value || (largest ? old >= value : old <= value))
                return old;
            const auto seen = atomicCAS(Bits::at(place), Bits::of(old), Bits::of(value));
            if (seen == Bits::of(old))
                return old;
            old = Bits::value(seen);
        }
    }
}

} // namespace cufc

#define CUFC_ATOMIC(name, result)                                                                  \
    template <class T, class Value>                                                                \
    CUFC_INLINE T cufc_atomic_##name(volatile T *place, Value operand)                             \
    {                                                                                              \
        using Bits [[maybe_unused]] = cufc::AtomicBits<T>;                                         \
        const T value = T(operand);                                                                \
        return result;                                                                             \
    }

#define CUFC_ATOMIC_ON_BITS(name, function)                                                        \
    CUFC_ATOMIC(name, Bits::value(function(Bits::at(place), Bits::of(value))))

CUFC_ATOMIC(add, cufc::atomic_add(place, value))
CUFC_ATOMIC(sub, cufc::atomic_add(place, -value))
CUFC_ATOMIC(max, cufc::atomic_extreme<true>(place, value))
CUFC_ATOMIC(min, cufc::atomic_extreme<false>(place, value))
CUFC_ATOMIC_ON_BITS(exch, atomicExch)
CUFC_ATOMIC_ON_BITS(and, atomicAnd)
CUFC_ATOMIC_ON_BITS(or, atomicOr)
CUFC_ATOMIC_ON_BITS(xor, atomicXor)
CUFC_ATOMIC_ON_BITS(inc, atomicInc)
CUFC_ATOMIC_ON_BITS(dec, atomicDec)
#undef CUFC_ATOMIC_ON_BITS
#undef CUFC_ATOMIC

template <class T> CUFC_INLINE T cufc_atomic_cas(volatile T *place, T expected, T value)
{
    using Bits = cufc::AtomicBits<T>;
    return Bits::value(atomicCAS(Bits::at(place), Bits::of(expected), Bits::of(value)));
}

#endif
