// CUDA Fortran's atomic functions, which take more types than CUDA C's.
#ifndef CUFC_BUILTINS_ATOMIC_CUH
#define CUFC_BUILTINS_ATOMIC_CUH

#include "cufc/platform/platform.cuh"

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

// A GPU has no atomic instructions for a thread's own variables, and needs none.
template <class T> CUFC_INLINE bool is_own([[maybe_unused]] const volatile T *place)
{
#ifdef __CUDA_ARCH__
    return __isLocal((const void *)place);
#else
    return false;
#endif
}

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
template <bool largest, class T> CUFC_INLINE bool stays_extreme(T old, T value)
{
    return value != value || (largest ? old >= value : old <= value);
}

template <bool largest, class T> CUFC_INLINE T atomic_extreme(volatile T *place, T value)
{
    if constexpr (T(0.5) == 0) {
        return largest ? atomicMax(const_cast<T *>(place), value)
                       : atomicMin(const_cast<T *>(place), value);
    } else {
        using Bits = AtomicBits<T>;
        for (T old = load_volatile(*place);;) {
            if (stays_extreme<largest>(old, value))
                return old;
            const auto seen = atomicCAS(Bits::at(place), Bits::of(old), Bits::of(value));
            if (seen == Bits::of(old))
                return old;
            old = Bits::value(seen);
        }
    }
}

} // namespace cufc

// `updated` is what the operation makes of `old` and `value`.
#define CUFC_ATOMIC(name, updated, result)                                                         \
    template <class T, class Value>                                                                \
    CUFC_INLINE T cufc_atomic_##name(volatile T *place, Value operand)                             \
    {                                                                                              \
        using Bits [[maybe_unused]] = cufc::AtomicBits<T>;                                         \
        const T value = T(operand);                                                                \
        if (cufc::is_own(place)) {                                                                 \
            const T old = *const_cast<T *>(place);                                                 \
            *const_cast<T *>(place) = T(updated);                                                  \
            return old;                                                                            \
        }                                                                                          \
        return result;                                                                             \
    }

#define CUFC_ATOMIC_ON_BITS(name, updated, function)                                               \
    CUFC_ATOMIC(name, updated, Bits::value(function(Bits::at(place), Bits::of(value))))

CUFC_ATOMIC(add, old + value, cufc::atomic_add(place, value))
CUFC_ATOMIC(sub, old - value, cufc::atomic_add(place, -value))
CUFC_ATOMIC(max, cufc::stays_extreme<true>(old, value) ? old : value,
            cufc::atomic_extreme<true>(place, value))
CUFC_ATOMIC(min, cufc::stays_extreme<false>(old, value) ? old : value,
            cufc::atomic_extreme<false>(place, value))
CUFC_ATOMIC_ON_BITS(exch, value, atomicExch)
CUFC_ATOMIC_ON_BITS(and, (old & value), atomicAnd)
CUFC_ATOMIC_ON_BITS(or, old | value, atomicOr)
CUFC_ATOMIC_ON_BITS(xor, old ^ value, atomicXor)
CUFC_ATOMIC_ON_BITS(inc, Bits::of(old) >= Bits::of(value) ? 0 : Bits::of(old) + 1, atomicInc)
CUFC_ATOMIC_ON_BITS(dec, Bits::of(old) - 1 >= Bits::of(value) ? value : Bits::of(old) - 1,
                    atomicDec)
#undef CUFC_ATOMIC_ON_BITS
#undef CUFC_ATOMIC

template <class T> CUFC_INLINE T cufc_atomic_cas(volatile T *place, T expected, T value)
{
    using Bits = cufc::AtomicBits<T>;
    if (cufc::is_own(place)) {
        const T old = *const_cast<T *>(place);
        if (Bits::of(old) == Bits::of(expected))
            *const_cast<T *>(place) = value;
        return old;
    }
    return Bits::value(atomicCAS(Bits::at(place), Bits::of(expected), Bits::of(value)));
}

#endif
