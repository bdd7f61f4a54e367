// The parts of C's library and of GCC's built-in functions that CUDA lacks, for annotated C.
// Everything is a template, so that files that do not use it hardly pay for it.
#ifndef CUFC_C_LIBRARY_CUH
#define CUFC_C_LIBRARY_CUH

#include "cufc/language/builtins.cuh"
#include "cufc/language/complex.cuh"

namespace cufc::c
{

using Size = unsigned long long;

// clang-format off
template <class T> CUFC_INLINE int is_nan(T x) { return x != x; }
template <class T> CUFC_INLINE int is_finite(T x) { return isfinite(x) != 0; }
template <class T> CUFC_INLINE int is_infinite(T x) { return !isinf(x) ? 0 : x < 0 ? -1 : 1; }
template <class T> CUFC_INLINE int has_sign(T x) { return signbit(x) != 0; }
template <class T> CUFC_INLINE int is_greater(T x, T y) { return x > y; }
template <class T> CUFC_INLINE int is_greater_equal(T x, T y) { return x >= y; }
template <class T> CUFC_INLINE int is_less(T x, T y) { return x < y; }
template <class T> CUFC_INLINE int is_less_equal(T x, T y) { return x <= y; }
template <class T> CUFC_INLINE int is_less_greater(T x, T y) { return x < y || x > y; }
template <class T> CUFC_INLINE int is_unordered(T x, T y) { return x != x || y != y; }
template <class T> CUFC_INLINE T magnitude(T x) { return x < 0 ? -x : x; }

template <class T> CUFC_INLINE int popcount(T x) { return sizeof x == 4 ? __popc(x) : __popcll(x); }
template <class T> CUFC_INLINE int parity(T x) { return popcount(x) & 1; }
template <class T> CUFC_INLINE int clz(T x) { return sizeof x == 4 ? __clz(x) : __clzll(x); }
template <class T> CUFC_INLINE int ffs(T x) { return sizeof x == 4 ? __ffs(x) : __ffsll(x); }
template <class T> CUFC_INLINE int ctz(T x) { return c::ffs(x) - 1; }

// Characters, as in the "C" locale.
template <class T> CUFC_INLINE int isupper(T k) { return k >= 'A' && k <= 'Z'; }
template <class T> CUFC_INLINE int islower(T k) { return k >= 'a' && k <= 'z'; }
template <class T> CUFC_INLINE int isdigit(T k) { return k >= '0' && k <= '9'; }
template <class T> CUFC_INLINE int toupper(T k) { return c::islower(k) ? k - 'a' + 'A' : k; }
template <class T> CUFC_INLINE int tolower(T k) { return c::isupper(k) ? k - 'A' + 'a' : k; }
template <class T> CUFC_INLINE int isalpha(T k) { return c::islower(c::tolower(k)); }
template <class T> CUFC_INLINE int isalnum(T k) { return c::isalpha(k) || c::isdigit(k); }
template <class T> CUFC_INLINE int isxdigit(T k) { return c::isalnum(k) && c::tolower(k) <= 'f'; }
template <class T> CUFC_INLINE int isblank(T k) { return k == ' ' || k == '\t'; }
template <class T> CUFC_INLINE int isspace(T k) { return k == ' ' || (k >= '\t' && k <= '\r'); }
template <class T> CUFC_INLINE int isprint(T k) { return k >= ' ' && k <= '~'; }
template <class T> CUFC_INLINE int isgraph(T k) { return c::isprint(k) && k != ' '; }
template <class T> CUFC_INLINE int ispunct(T k) { return c::isgraph(k) && !c::isalnum(k); }
template <class T> CUFC_INLINE int iscntrl(T k) { return (k >= 0 && k < ' ') || k == 127; }
// clang-format on

template <class T> CUFC_INLINE int is_normal(T x)
{
    constexpr int least_exponent = sizeof x == 4 ? -126 : sizeof x == 8 ? -1022 : -16382;
    return is_finite(x) && magnitude(x) >= scale(T(1), least_exponent);
}

template <class T>
CUFC_INLINE int classify(int nan, int infinite, int normal, int subnormal, int zero, T x)
{
    return x != x ? nan : is_infinite(x) ? infinite : is_normal(x) ? normal : x ? subnormal : zero;
}

template <class T> CUFC_INLINE complex<T> project(complex<T> z)
{
    if (!is_infinite(z.re) && !is_infinite(z.im))
        return z;
    return {magnitude(is_infinite(z.re) ? z.re : z.im), has_sign(z.im) ? -T(0) : T(0)};
}

template <class T> CUFC_INLINE T swap_bytes(T x)
{
    T swapped = 0;
    for (unsigned i = 0; i < sizeof x; i++, x >>= 8)
        swapped = swapped << 8 | (x & 0xff);
    return swapped;
}

template <class Byte = unsigned char>
CUFC_INLINE void *memmove(void *to, const void *from, Size bytes)
{
    for (Size i = 0; i < bytes; i++) {
        const Size at = to < from ? i : bytes - 1 - i;
        ((Byte *)to)[at] = ((const Byte *)from)[at];
    }
    return to;
}

template <class Byte = unsigned char>
CUFC_INLINE int compare(const void *left, const void *right, Size bytes, bool is_string)
{
    const Byte *a = (const Byte *)left, *b = (const Byte *)right;
    for (Size i = 0; i < bytes; i++)
        if (a[i] != b[i] || (is_string && !a[i]))
            return a[i] - b[i];
    return 0;
}

template <int = 0> CUFC_INLINE int memcmp(const void *left, const void *right, Size bytes)
{
    return compare(left, right, bytes, false);
}

template <int = 0> CUFC_INLINE int strncmp(const void *left, const void *right, Size bytes)
{
    return compare(left, right, bytes, true);
}

template <int = 0> CUFC_INLINE int strcmp(const void *left, const void *right)
{
    return compare(left, right, ~Size(0), true);
}

template <class Char> CUFC_INLINE Size strlen(const Char *text)
{
    Size length = 0;
    while (text[length])
        length++;
    return length;
}

template <class Char> CUFC_INLINE void *strchr(const Char *text, int wanted)
{
    while (*text && *text != Char(wanted))
        text++;
    return *text == Char(wanted) ? (void *)text : nullptr;
}

template <class Char> CUFC_INLINE void *strncpy(void *to, const Char *from, Size bytes)
{
    for (Size i = 0; i < bytes; i++)
        ((Char *)to)[i] = *from ? *from++ : 0;
    return to;
}

template <class Char> CUFC_INLINE void *strcpy(void *to, const Char *from)
{
    return c::strncpy(to, from, c::strlen(from) + 1);
}

// Takes a format of any character type.
template <class... Values> CUFC_INLINE int print(const void *format, Values... values)
{
    return printf((const char *)format, values..., 0);
}

template <int = 0> CUFC_INLINE int print_line(const void *text)
{
    printf("%s\n", (const char *)text);
    return 0;
}

template <int = 0> CUFC_INLINE int print_character(int character)
{
    printf("%c", character);
    return (unsigned char)character;
}

enum { RELAXED = 0, SEQUENTIAL = 5 };

// Surrounds an atomic operation with the fences that its memory order asks for.
struct Ordering {
    const bool is_ordered;
    CUFC_INLINE explicit Ordering(int order) : is_ordered(order != RELAXED) { fence(); }
    CUFC_INLINE ~Ordering() { fence(); }
    CUFC_INLINE void fence() const
    {
        if (is_ordered)
            __threadfence();
    }
};

} // namespace cufc::c

// Stores `value` if the place holds the bits of `*expected`; otherwise updates `*expected`.
// An object of under four bytes is exchanged as part of the word that holds it.
template <class T> CUFC_INLINE bool cufc_atomic_replace(volatile T *place, T *expected, T value)
{
    using Word = typename cufc::AtomicWord<sizeof(T)>::Type;
    const unsigned offset = (cufc::c::Size)place % sizeof(Word);
    Word *word = (Word *)((char *)place - offset), wanted = 0, bits = 0;
    memcpy(&wanted, expected, sizeof value);
    memcpy(&bits, &value, sizeof value);
    if (cufc::is_own(place)) {
        Word held = 0;
        memcpy(&held, (const void *)place, sizeof value);
        memcpy(expected, &held, sizeof value);
        if (held == wanted)
            memcpy((void *)place, &value, sizeof value);
        return held == wanted;
    }
    const Word mask = ~Word(0) >> 8 * (sizeof(Word) - sizeof(T)) << 8 * offset;
    for (Word rest = 0;;) {
        const Word seen = atomicCAS(word, rest | wanted << 8 * offset, rest | bits << 8 * offset);
        const Word own = (seen & mask) >> 8 * offset;
        if (own != wanted || (seen & ~mask) == rest) {
            memcpy(expected, &own, sizeof value);
            return own == wanted;
        }
        rest = seen & ~mask;
    }
}

#define CUFC_C_UPDATE(name, op)                                                                    \
    template <class T>                                                                             \
    CUFC_INLINE T cufc_atomic_fetch_##name(volatile T *place, T value,                             \
                                           int order = cufc::c::SEQUENTIAL)                        \
    {                                                                                              \
        const cufc::c::Ordering ordering(order);                                                   \
        if constexpr (sizeof(T) >= 4) {                                                            \
            return cufc_atomic_##name(place, value);                                               \
        } else {                                                                                   \
            T old = *place;                                                                        \
            while (!cufc_atomic_replace(place, &old, T(old op value))) {                           \
            }                                                                                      \
            return old;                                                                            \
        }                                                                                          \
    }                                                                                              \
    template <class T>                                                                             \
    CUFC_INLINE T cufc_atomic_##name##_fetch(volatile T *place, T value,                           \
                                             int order = cufc::c::SEQUENTIAL)                      \
    {                                                                                              \
        return T(cufc_atomic_fetch_##name(place, value, order) op value);                          \
    }
CUFC_C_UPDATE(add, +)
CUFC_C_UPDATE(sub, -)
CUFC_C_UPDATE(and, &)
CUFC_C_UPDATE(or, |)
CUFC_C_UPDATE(xor, ^)
#undef CUFC_C_UPDATE

template <class T> CUFC_INLINE T cufc_fence_load(const volatile T *place, int order)
{
    const cufc::c::Ordering ordering(order);
    return cufc::load_volatile(*place);
}

template <class T> CUFC_INLINE void cufc_fence_load(const volatile T *place, T *result, int order)
{
    *result = cufc_fence_load(place, order);
}

template <class T> CUFC_INLINE void cufc_fence_store(volatile T *place, const T *value, int order)
{
    const cufc::c::Ordering ordering(order);
    cufc::store_volatile(*place, *value);
}

template <class T> CUFC_INLINE void cufc_fence_release(volatile T *lock)
{
    const T open = 0;
    cufc_fence_store(lock, &open, cufc::c::SEQUENTIAL);
}

template <int = 0> CUFC_INLINE void cufc_fence_ordered(int order)
{
    if (order != cufc::c::RELAXED)
        __threadfence();
}

template <class T>
CUFC_INLINE T cufc_atomic_exchange(volatile T *place, T value, int order = cufc::c::SEQUENTIAL)
{
    const cufc::c::Ordering ordering(order);
    T old = *place;
    while (!cufc_atomic_replace(place, &old, value)) {
    }
    return old;
}

template <class T>
CUFC_INLINE void cufc_atomic_exchange(volatile T *place, const T *value, T *old, int order)
{
    *old = cufc_atomic_exchange(place, *value, order);
}

template <class Flag = unsigned char>
CUFC_INLINE bool cufc_atomic_exchange_flag(volatile void *flag, int order)
{
    return cufc_atomic_exchange((volatile Flag *)flag, Flag(1), order);
}

template <class Flag = unsigned char> CUFC_INLINE void cufc_fence_clear(volatile void *flag, int)
{
    cufc_fence_release((volatile Flag *)flag);
}

template <class T>
CUFC_INLINE bool cufc_atomic_cas_update(volatile T *place, T *expected, T value, bool, int order,
                                        int)
{
    const cufc::c::Ordering ordering(order);
    return cufc_atomic_replace(place, expected, value);
}

template <class T>
CUFC_INLINE bool cufc_atomic_cas_indirect(volatile T *place, T *expected, const T *value,
                                          bool is_weak, int order, int failure_order)
{
    return cufc_atomic_cas_update(place, expected, *value, is_weak, order, failure_order);
}

template <class T> CUFC_INLINE bool cufc_atomic_cas_success(volatile T *place, T expected, T value)
{
    return cufc_atomic_cas_update(place, &expected, value, false, cufc::c::SEQUENTIAL, 0);
}

template <class T> CUFC_INLINE T cufc_atomic_cas_value(volatile T *place, T expected, T value)
{
    cufc_atomic_cas_update(place, &expected, value, false, cufc::c::SEQUENTIAL, 0);
    return expected;
}

template <class T>
CUFC_INLINE T cufc_warp_shfl_from_zero(int mask, T value, int lane, int width = 32)
{
    return __shfl_sync(mask, value, lane, width);
}

#endif
