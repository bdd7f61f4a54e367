// C's long double, which is x86's extended format: a sign, 15 bits of exponent and a significand of
// 64 bits, in 16 bytes. A GPU computes with it in software, and rounds as the host does, to the
// nearest. Only the payload of a NaN may differ.
#ifndef CUFC_LONG_DOUBLE_CUH
#define CUFC_LONG_DOUBLE_CUH

#include "cufc/platform/basics.cuh"

#if CUFC_ON_GPU || defined(CUFC_SOFTWARE_LONG_DOUBLE)

namespace cufc::extended
{

#define CUFC_OUT_OF_LINE inline __host__ __device__ __noinline__

using Word = unsigned long long;
using Wide = unsigned __int128;

constexpr Word leading_bit = 1ULL << 63;
constexpr int sign_bit = 0x8000, special = 0x7fff; // in the head, which is the sign and exponent
constexpr int bias = 16383 + 63;                   // of the significand's last bit

template <bool IsClass> struct unless_class {
};
template <> struct unless_class<false> {
    using type = int;
};

struct alignas(16) number {
    Word significand;
    unsigned short head;

    number() = default;
    CUFC_ANYWHERE constexpr number(Word bits, int first) : significand(bits), head(first) {}
    template <class T, typename unless_class<__is_class(T)>::type = 0> CUFC_ANYWHERE number(T x);
    template <class T, typename unless_class<__is_class(T)>::type = 0>
    CUFC_ANYWHERE explicit operator T() const;
    CUFC_ANYWHERE explicit operator bool() const { return significand != 0; }

    // Templates, so that the type stays trivially copyable.
    template <class = void>
    CUFC_ANYWHERE number(const volatile number &x) : significand(x.significand), head(x.head)
    {
    }
    template <class = void> CUFC_ANYWHERE void operator=(number x) volatile
    {
        significand = x.significand;
        head = x.head;
    }

    // A finite number is `significand` times two to this power.
    CUFC_ANYWHERE int exponent() const { return max(head & special, 1) - bias; }
    CUFC_ANYWHERE int sign() const { return head & sign_bit; }
};

// clang-format off
CUFC_ANYWHERE bool signbit(number x) { return x.sign(); }
CUFC_ANYWHERE bool isfinite(number x) { return (x.head & special) != special; }
CUFC_ANYWHERE bool isinf(number x) { return !isfinite(x) && x.significand == leading_bit; }
CUFC_ANYWHERE bool isnan(number x) { return !isfinite(x) && !isinf(x); }
CUFC_ANYWHERE number infinity(int sign) { return {leading_bit, sign | special}; }
CUFC_ANYWHERE number not_a_number() { return {3ULL << 62, sign_bit | special}; }
// clang-format on

// ---- Rounding ----

CUFC_ANYWHERE int width_of(Wide bits)
{
    int width = bits != 0;
    for (int step = 64; step; step /= 2)
        if (bits >> step) {
            bits >>= step;
            width += step;
        }
    return width;
}

// To the nearest, and from a tie to the even.
CUFC_ANYWHERE Wide without_last(int count, Wide bits)
{
    if (count <= 0)
        return bits << -count;
    if (count > 128)
        return 0;
    const Wide halves = bits >> (count - 1);
    const bool is_past_half = halves << (count - 1) != bits;
    return halves / 2 + (halves & 1 && (is_past_half || halves & 2));
}

// The nearest to `bits` times two to the power.
CUFC_OUT_OF_LINE number nearest(int sign, Wide bits, int exponent)
{
    if (!bits)
        return {0, sign};
    int last = max(exponent + width_of(bits) - 64, 1 - bias);
    bits = without_last(last - exponent, bits);
    if (bits >> 64) {
        bits /= 2;
        last++;
    }
    if (last + bias >= special)
        return infinity(sign);
    return {Word(bits), sign | (bits >= leading_bit ? last + bias : 0)};
}

// The magnitude of a finite number, with so many digits, none of them below two to the `least`.
CUFC_OUT_OF_LINE double narrowed(number x, int digits, int least)
{
    const int last = max(x.exponent() + width_of(x.significand) - digits, least);
    return ::ldexp(double(Word(without_last(last - x.exponent(), x.significand))), last);
}

CUFC_OUT_OF_LINE number widened(double x)
{
    Word bits;
    memcpy(&bits, &x, sizeof bits);
    const int sign = bits >> 63 ? sign_bit : 0, biased = int(bits >> 52 & 0x7ff);
    const Word fraction = bits << 12 >> 1;
    if (!biased)
        return nearest(sign, fraction, -1022 - 63);
    return {leading_bit | fraction, sign | (biased == 0x7ff ? special : biased - 1023 + 16383)};
}

// The magnitude of a number below 2^64, without its fraction.
CUFC_ANYWHERE Word whole_part(number x)
{
    return x.exponent() <= -64 ? 0 : x.significand >> max(-x.exponent(), 0);
}

template <class T, typename unless_class<__is_class(T)>::type> CUFC_ANYWHERE number::number(T x)
{
    if constexpr (T(0.5) > T(0) && T(0.5) < T(1))
        *this = widened(x);
    else
        *this = x > T(0) || !x ? nearest(0, Word(x), 0) : nearest(sign_bit, -Word(x), 0);
}

template <class T, typename unless_class<__is_class(T)>::type>
CUFC_ANYWHERE number::operator T() const
{
    if constexpr (T(0.5) == T(0)) {
        return T(sign() ? -whole_part(*this) : whole_part(*this));
    } else {
        const T magnitude = T(isnan(*this)     ? __builtin_nan("")
                              : isinf(*this)   ? __builtin_huge_val()
                              : sizeof(T) == 4 ? narrowed(*this, 24, -149)
                                               : narrowed(*this, 53, -1074));
        return sign() ? -magnitude : magnitude;
    }
}

// ---- Arithmetic ----

CUFC_ANYWHERE number operator-(number x)
{
    return {x.significand, x.head ^ sign_bit};
}

// Rises with the magnitude.
CUFC_ANYWHERE Wide rank_of(number x)
{
    return Wide(x.head & special) << 64 | x.significand;
}

CUFC_OUT_OF_LINE number operator+(number x, number y)
{
    const number large = rank_of(x) < rank_of(y) ? y : x, small = rank_of(x) < rank_of(y) ? x : y;
    if (!isfinite(large))
        return isinf(large) && isinf(small) && x.head != y.head ? not_a_number() : large;
    // Of the bits that fall off the end, it only matters whether any is set.
    constexpr int room = 62;
    const int apart = min(large.exponent() - small.exponent(), 127);
    const Wide whole = Wide(small.significand) << room, part = whole >> apart;
    const Wide first = Wide(large.significand) << room, second = part | (part << apart != whole);
    const Wide sum = x.sign() == y.sign() ? first + second : first - second;
    return nearest(sum ? large.sign() : x.sign() & y.sign(), sum, large.exponent() - room);
}

CUFC_OUT_OF_LINE number operator*(number x, number y)
{
    const int sign = x.sign() ^ y.sign();
    if (!isfinite(x) || !isfinite(y))
        return isnan(x) || isnan(y) || !x || !y ? not_a_number() : infinity(sign);
    return nearest(sign, Wide(x.significand) * y.significand, x.exponent() + y.exponent());
}

// A finite magnitude other than zero, with its leading bit set even if it is subnormal.
struct normalised {
    Word bits;
    int exponent;

    CUFC_ANYWHERE explicit normalised(number x)
    {
        const int zeros = 64 - width_of(x.significand);
        bits = x.significand << zeros;
        exponent = x.exponent() - zeros;
    }
};

CUFC_OUT_OF_LINE number operator/(number x, number y)
{
    const int sign = x.sign() ^ y.sign();
    if (isnan(x) || isnan(y) || (isinf(x) && isinf(y)) || (!x && !y))
        return not_a_number();
    if (isinf(x) || !y)
        return infinity(sign);
    if (isinf(y) || !x)
        return {0, sign};
    const normalised a(x), b(y);
    const Wide dividend = Wide(a.bits) << 64, quotient = dividend / b.bits;
    const Wide twice_rest = 2 * (dividend - quotient * b.bits);
    const int further = 2 * (twice_rest >= b.bits) + (twice_rest && twice_rest != b.bits);
    return nearest(sign, 4 * quotient + further, a.exponent - b.exponent - 66);
}

CUFC_ANYWHERE bool operator==(number x, number y)
{
    return !isnan(x) && x.significand == y.significand && (x.head == y.head || !x);
}

CUFC_ANYWHERE bool operator<(number x, number y)
{
    if (isnan(x) || isnan(y) || x == y)
        return false;
    return x.sign() != y.sign() ? signbit(x) : (rank_of(x) < rank_of(y)) != signbit(x);
}

// clang-format off
CUFC_ANYWHERE number operator-(number x, number y) { return x + -y; }
CUFC_ANYWHERE bool operator!=(number x, number y) { return !(x == y); }
CUFC_ANYWHERE bool operator>(number x, number y) { return y < x; }
CUFC_ANYWHERE bool operator<=(number x, number y) { return x < y || x == y; }
CUFC_ANYWHERE bool operator>=(number x, number y) { return y <= x; }
CUFC_ANYWHERE number &operator+=(number &x, number y) { return x = x + y; }
CUFC_ANYWHERE number &operator-=(number &x, number y) { return x = x - y; }
CUFC_ANYWHERE number &operator*=(number &x, number y) { return x = x * y; }
CUFC_ANYWHERE number &operator/=(number &x, number y) { return x = x / y; }
// clang-format on

// ---- The functions of <math.h> whose results are exact or correctly rounded ----

CUFC_OUT_OF_LINE number sqrtl(number x)
{
    if (!x || signbit(x) || !isfinite(x))
        return x && signbit(x) ? not_a_number() : x;
    const normalised a(x);
    const int shift = 64 - (a.exponent & 1);
    const Wide square = Wide(a.bits) << shift;
    Word root = 0;
    for (Word bit = leading_bit; bit; bit /= 2)
        root |= Wide(root | bit) * (root | bit) <= square ? bit : 0;
    return nearest(0, Wide(root) + (square - Wide(root) * root > root), (a.exponent - shift) / 2);
}

CUFC_OUT_OF_LINE number fmodl(number x, number y)
{
    if (!isfinite(x) || isnan(y) || !y)
        return not_a_number();
    if (rank_of(x) < rank_of(y))
        return x;
    const normalised a(x), b(y);
    Wide rest = a.bits % b.bits;
    for (int left = a.exponent - b.exponent; left > 0; left -= 64)
        rest = (rest << min(left, 64)) % b.bits;
    return nearest(x.sign(), rest, b.exponent);
}

// clang-format off
CUFC_ANYWHERE number fabsl(number x) { return {x.significand, x.head & special}; }
CUFC_ANYWHERE number copysignl(number x, number y) { return signbit(y) ? -fabsl(x) : fabsl(x); }
CUFC_ANYWHERE number truncl(number x) { return x.exponent() >= 0 ? x : nearest(x.sign(), whole_part(x), 0); }
CUFC_ANYWHERE number floorl(number x) { return truncl(x) > x ? truncl(x) - 1 : truncl(x); }
CUFC_ANYWHERE number ceill(number x) { return -floorl(-x); }
// clang-format on

CUFC_ANYWHERE number roundl(number x)
{
    const number whole = truncl(x);
    return fabsl(x - whole) >= 0.5 ? whole + copysignl(1, x) : whole;
}

CUFC_ANYWHERE number rintl(number x)
{
    return x.exponent() >= 0 ? x : nearest(x.sign(), without_last(-x.exponent(), x.significand), 0);
}

CUFC_ANYWHERE number ldexpl(number x, int power)
{
    power = max(min(power, 4 * bias), -4 * bias);
    return isfinite(x) ? nearest(x.sign(), x.significand, x.exponent() + power) : x;
}

#undef CUFC_OUT_OF_LINE

} // namespace cufc::extended

namespace cufc
{

using long_double = extended::number;

// A constant, from its bits.
CUFC_ANYWHERE constexpr long_double long_double_of(unsigned long long significand, int head)
{
    return {significand, head};
}

#else

namespace cufc
{

using long_double = long double;

CUFC_ANYWHERE long_double long_double_of(unsigned long long significand, int head)
{
    const unsigned long long words[] = {significand, (unsigned long long)head};
    long_double value;
    memcpy(&value, words, sizeof value);
    return value;
}

#endif

// clang-format off
CUFC_ANYWHERE long_double abs(long_double x) { return fabsl(x); }
CUFC_ANYWHERE long_double sqrt(long_double x) { return sqrtl(x); }
CUFC_ANYWHERE long_double aint(long_double x) { return truncl(x); }
CUFC_ANYWHERE long_double anint(long_double x) { return roundl(x); }
CUFC_ANYWHERE long_double rint(long_double x) { return rintl(x); }
CUFC_ANYWHERE long_double floor(long_double x) { return floorl(x); }
CUFC_ANYWHERE long_double ceiling(long_double x) { return ceill(x); }
CUFC_ANYWHERE long_double mod(long_double x, long_double y) { return fmodl(x, y); }
CUFC_ANYWHERE long_double sign(long_double x, long_double y) { return copysignl(x, y); }
CUFC_ANYWHERE long_double scale(long_double x, int power) { return ldexpl(x, power); }
CUFC_ANYWHERE long_double rounded(long_double x) { return x; }
template <> CUFC_ANYWHERE long_double min(long_double x, long_double y) { return y < x || x != x ? y : x; }
template <> CUFC_ANYWHERE long_double max(long_double x, long_double y) { return y > x || x != x ? y : x; }
// clang-format on

} // namespace cufc

#endif
