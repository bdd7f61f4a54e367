// Fortran's numeric, bit and character intrinsics, where no C operator does the job. The
// translator converts the arguments, so each function works in one type.
#ifndef CUFC_FORTRAN_CUH
#define CUFC_FORTRAN_CUH

#include "cufc/language/array.cuh"
#include "cufc/language/complex.cuh"
#include "cufc/language/descriptor.cuh"
#include "cufc/language/print.cuh"

namespace cufc
{

// clang-format off
template <int Bytes> struct unsigned_of_size;
template <> struct unsigned_of_size<1> { using type = unsigned char; };
template <> struct unsigned_of_size<2> { using type = unsigned short; };
template <> struct unsigned_of_size<4> { using type = unsigned; };
template <> struct unsigned_of_size<8> { using type = unsigned long long; };

template <typename T> struct real_model;
template <> struct real_model<float> { static constexpr int digits = 24, min_exponent = -125; };
template <> struct real_model<double> { static constexpr int digits = 53, min_exponent = -1021; };
// clang-format on

template <typename T> using bits_of = typename unsigned_of_size<sizeof(T)>::type;
template <typename T> constexpr int bit_size = 8 * int(sizeof(T));

struct axis_bounds {
    long long first, count;
    CUFC_INLINE long long lower(int) const { return first; }
    CUFC_INLINE long long extent(int) const { return count; }
};

// A subscript of an array that has no view, under -fcheck=bounds. An assumed size is negative.
template <typename T>
CUFC_INLINE long long checked_between(T subscript, long long first, long long count, int dimension,
                                      const char *name, const char *site)
{
    return checked(subscript, axis_bounds{first, count}, dimension, count >= 0, name, site);
}

// ---- Numbers ----

template <typename T> CUFC_ANYWHERE T integer_abs(T x)
{
    return x < 0 ? T(-x) : x;
}

template <typename T> CUFC_ANYWHERE T integer_sign(T size, T side)
{
    return (size < 0) == (side < 0) ? size : T(-size);
}

template <typename T> CUFC_ANYWHERE T integer_modulo(T x, T period)
{
    T rest = T(x % period);
    return rest != 0 && (rest < 0) != (period < 0) ? T(rest + period) : rest;
}

template <typename T> CUFC_ANYWHERE T modulo(T x, T period)
{
    T rest = mod(x, period);
    if (rest == 0)
        return sign(T(0), period);
    return (rest < 0) != (period < 0) ? rest + period : rest;
}

template <typename T> CUFC_ANYWHERE T positive_difference(T x, T y)
{
    return x > y ? T(x - y) : T(0);
}

template <typename T> CUFC_ANYWHERE T square(T x)
{
    return T(x * x);
}

template <typename T, typename Count> CUFC_ANYWHERE T repeated_product(T x, Count count)
{
    T product = count & 1 ? x : T(1);
    while (count >>= 1) {
        x = T(x * x);
        if (count & 1)
            product = T(product * x);
    }
    return product;
}

// A real or complex number to an integer power.
template <typename T, typename Power> CUFC_ANYWHERE T power(T x, Power n)
{
    T product = repeated_product(x, n < 0 ? bits_of<Power>(0 - bits_of<Power>(n)) : n);
    return n < 0 ? T(1) / product : product;
}

// The power `halves`/2, where that is odd.
template <typename T> CUFC_ANYWHERE T half_power(T x, int halves)
{
    T product = repeated_product(x, integer_abs(halves) / 2) * sqrt(x);
    return halves < 0 ? T(1) / product : product;
}

// On a GPU this takes far less work than a general power.
template <typename T> CUFC_ANYWHERE T power_of_ten(T x)
{
#ifdef __CUDA_ARCH__
    return sizeof(T) == 4 ? T(::exp10f(float(x))) : T(::exp10(double(x)));
#else
    return pow(T(10), x);
#endif
}

template <typename T> CUFC_ANYWHERE T integer_power(T x, T n)
{
    if (x == 1 || x == -1)
        return n & 1 ? x : T(1);
    if (x == 2 || n < 0)
        return n < 0 || n >= bit_size<T> ? T(0) : T(bits_of<T>(1) << n);
    return T(repeated_product<decltype(bits_of<T>() + 0u)>(x, n));
}

template <typename T> CUFC_INLINE T degrees(T radians)
{
    return radians * T(57.295779513082320877);
}

// Exact at multiples of 90 degrees: `quarter_turns` is added to the angle after it is reduced.
template <typename T> CUFC_INLINE T sine_of_degrees(T angle, int quarter_turns)
{
    T turn = mod(angle, T(360)), nearest = rint(turn / 90);
    T rest = (turn - 90 * nearest) * T(0.017453292519943295769);
    int quadrant = int(nearest) + quarter_turns;
    T value = quadrant & 1 ? cos(rest) : sin(rest);
    return quadrant & 2 ? T(0) - value : value;
}

// clang-format off
template <typename T> CUFC_INLINE T sind(T x) { return sine_of_degrees(x, 0); }
template <typename T> CUFC_INLINE T cosd(T x) { return sine_of_degrees(x, 1); }
template <typename T> CUFC_INLINE T tand(T x) { return sind(x) / cosd(x); }
template <typename T> CUFC_INLINE T asind(T x) { return degrees(asin(x)); }
template <typename T> CUFC_INLINE T acosd(T x) { return degrees(acos(x)); }
template <typename T> CUFC_INLINE T atand(T x) { return degrees(atan(x)); }
template <typename T> CUFC_INLINE T atan2d(T y, T x) { return degrees(atan2(y, x)); }
template <typename T> CUFC_INLINE T cotan(T x) { return T(1) / tan(x); }
// clang-format on

// ---- The model of real numbers ----

template <typename T> CUFC_INLINE int exponent(T x)
{
    int power = 0;
    split_exponent(x, &power);
    return is_finite(x) ? power : 0x7fffffff;
}

template <typename T> CUFC_INLINE T fraction(T x)
{
    int power = 0;
    return is_finite(x) ? split_exponent(x, &power) : x - x;
}

template <typename T> CUFC_INLINE T set_exponent(T x, int power)
{
    return scale(fraction(x), power);
}

template <typename T> CUFC_INLINE T spacing(T x)
{
    if (!is_finite(x))
        return x - x;
    int least = real_model<T>::min_exponent - 1, power = exponent(x) - real_model<T>::digits;
    return scale(T(1), x == 0 || power < least ? least : power);
}

template <typename T> CUFC_INLINE T rrspacing(T x)
{
    return scale(abs(fraction(x)), real_model<T>::digits);
}

template <typename T, typename Side> CUFC_INLINE T nearest(T x, Side side)
{
    T infinity = scale(T(1), 4096);
    return next_after(x, side < 0 ? -infinity : infinity);
}

template <typename T> CUFC_INLINE bool is_normal(T x)
{
    return x == 0 || (is_finite(x) && exponent(x) >= real_model<T>::min_exponent);
}

// ---- Bits ----
// Unlike C's shifts, these accept a count equal to the width.

template <typename T> CUFC_INLINE T shiftl(T x, int count)
{
    return count >= bit_size<T> ? T(0) : T(bits_of<T>(x) << count);
}

template <typename T> CUFC_INLINE T shiftr(T x, int count)
{
    return count >= bit_size<T> ? T(0) : T(bits_of<T>(x) >> count);
}

template <typename T> CUFC_INLINE T shifta(T x, int count)
{
    return T(x >> (count >= bit_size<T> ? bit_size<T> - 1 : count));
}

template <typename T> CUFC_INLINE T ishft(T x, int count)
{
    return count < 0 ? shiftr(x, -count) : shiftl(x, count);
}

template <typename T> CUFC_INLINE T low_bits(int count)
{
    return T(~shiftl(T(-1), count));
}

// The mask functions take a value of the result's type, for its width.
template <typename T> CUFC_INLINE T maskr(T count)
{
    return low_bits<T>(int(count));
}

template <typename T> CUFC_INLINE T maskl(T count)
{
    return shiftl(T(-1), bit_size<T> - int(count));
}

template <typename T> CUFC_INLINE T ibits(T x, int position, int length)
{
    return T(shiftr(x, position) & low_bits<T>(length));
}

template <typename T> CUFC_INLINE T merge_bits(T chosen, T other, T mask)
{
    return T((chosen & mask) | (other & ~mask));
}

template <typename T> CUFC_INLINE T ishftc(T x, int count, int width = bit_size<T>)
{
    int left = count < 0 ? count + width : count;
    T mask = low_bits<T>(width), field = T(x & mask);
    return merge_bits(T(shiftl(field, left) | shiftr(field, width - left)), x, mask);
}

template <typename T> CUFC_INLINE T dshiftl(T high, T low, int count)
{
    return T(shiftl(high, count) | shiftr(low, bit_size<T> - count));
}

template <typename T> CUFC_INLINE T dshiftr(T high, T low, int count)
{
    return dshiftl(high, low, bit_size<T> - count);
}

template <typename T> CUFC_INLINE T mvbits(T from, int start, int length, T to, int position)
{
    return merge_bits(shiftl(ibits(from, start, length), position), to,
                      shiftl(low_bits<T>(length), position));
}

// clang-format off
template <typename T> CUFC_INLINE bool btest(T x, int bit) { return bits_of<T>(x) >> bit & 1; }
template <typename T> CUFC_INLINE T ibset(T x, int bit) { return T(x | bits_of<T>(1) << bit); }
template <typename T> CUFC_INLINE T ibclr(T x, int bit) { return T(x & ~(bits_of<T>(1) << bit)); }
// clang-format on

template <typename T> CUFC_INLINE int popcnt(T x)
{
#if CUFC_ON_GPU
    return sizeof(T) == 8 ? __popcll(x) : __popc(unsigned(bits_of<T>(x)));
#else
    return __builtin_popcountll(bits_of<T>(x));
#endif
}

template <typename T> CUFC_INLINE int leadz(T x)
{
#if CUFC_ON_GPU
    return sizeof(T) == 8 ? __clzll(x) : __clz(int(bits_of<T>(x))) - (32 - bit_size<T>);
#else
    return x == 0 ? bit_size<T> : __builtin_clzll(bits_of<T>(x)) - (64 - bit_size<T>);
#endif
}

template <typename T> CUFC_INLINE int trailz(T x)
{
    return popcnt(T(~x & (bits_of<T>(x) - 1)));
}

template <typename T> CUFC_INLINE int poppar(T x)
{
    return popcnt(x) & 1;
}

// The work of TRANSFER, which the compilers turn into moves between registers.
CUFC_INLINE void copy_bytes(void *target, const void *source, long long count)
{
#if CUFC_ON_GPU
    memcpy(target, source, count);
#else
    __builtin_memcpy(target, source, count);
#endif
}

// ---- Characters ----
// A string is an address and a length.

CUFC_INLINE int character_at(const void *text, int length, int offset)
{
    return offset < length ? static_cast<const unsigned char *>(text)[offset] : ' ';
}

// Pads with blanks or truncates; the two may overlap.
CUFC_INLINE void copy_string(void *target, int room, const void *source, int length)
{
    bool backwards = target > source;
    for (int k = 0; k < room; k++) {
        int offset = backwards ? room - 1 - k : k;
        static_cast<char *>(target)[offset] = char(character_at(source, length, offset));
    }
}

CUFC_INLINE int compare_strings(const void *left, int left_length, const void *right,
                                int right_length)
{
    for (int k = 0; k < left_length || k < right_length; k++) {
        int order = character_at(left, left_length, k) - character_at(right, right_length, k);
        if (order != 0)
            return order;
    }
    return 0;
}

CUFC_INLINE int len_trim(const void *text, int length)
{
    while (length > 0 && character_at(text, length, length - 1) == ' ')
        length--;
    return length;
}

CUFC_INLINE int leading_blanks(const void *text, int length)
{
    int count = 0;
    while (count < length && character_at(text, length, count) == ' ')
        count++;
    return count;
}

CUFC_INLINE int index_of(const void *text, int length, const void *part, int part_length, bool back)
{
    for (int k = 0; k <= length - part_length; k++) {
        int offset = back ? length - part_length - k : k;
        const char *here = static_cast<const char *>(text) + offset;
        if (compare_strings(here, part_length, part, part_length) == 0)
            return offset + 1;
    }
    return 0;
}

CUFC_INLINE int find_member(const void *text, int length, const void *set, int set_length,
                            bool back, bool inside)
{
    for (int k = 0; k < length; k++) {
        int offset = back ? length - 1 - k : k;
        const char *here = static_cast<const char *>(text) + offset;
        if ((index_of(set, set_length, here, 1, false) != 0) == inside)
            return offset + 1;
    }
    return 0;
}

CUFC_INLINE int scan(const void *text, int length, const void *set, int set_length, bool back)
{
    return find_member(text, length, set, set_length, back, true);
}

CUFC_INLINE int verify(const void *text, int length, const void *set, int set_length, bool back)
{
    return find_member(text, length, set, set_length, back, false);
}

// ---- Random numbers ----

// SplitMix64 over a counter that all threads share. Each compiled copy of a kernel has a counter of
// its own, whose address sets its sequence apart.
CUFC_INLINE unsigned long long random_bits()
{
    static unsigned long long drawn;
    unsigned long long bits = atomicAdd(&drawn, 1ull) * 0x9e3779b97f4a7c15ull;
    bits += (unsigned long long)&drawn;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ull;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebull;
    return bits ^ bits >> 31;
}

template <typename T> CUFC_INLINE void random_number(T *harvest)
{
    constexpr int digits = real_model<T>::digits;
    *harvest = T(random_bits() >> (64 - digits)) * (T(1) / T(1ull << digits));
}

} // namespace cufc

#endif
