// Interval arithmetic, with which a launcher bounds the integers that a kernel will compute.
#ifndef CUFC_RANGE_HPP
#define CUFC_RANGE_HPP

#include <math.h>
#include <stdint.h>

namespace cufc
{

// The values that an integer may take. An unassigned variable has none, and lowest > highest.
struct range {
    // Ends are held at this limit, which stands for "unbounded".
    static constexpr int64_t limit = INT64_C(1) << 61;
    int64_t lowest, highest;

    static int64_t held(__int128 end)
    {
        return end > limit ? limit : end < -limit ? -limit : int64_t(end);
    }

    range() : lowest(limit), highest(-limit) {}
    range(int64_t exactly) : lowest(held(exactly)), highest(lowest) {}
    range(__int128 from, __int128 to) : lowest(held(from)), highest(held(to)) {}
    static range unknown() { return {-limit, limit}; }

    bool is_bounded() const { return -limit < lowest && lowest <= highest && highest < limit; }
    range or_unknown() const { return lowest <= highest ? *this : unknown(); }
};

inline int64_t lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

inline int64_t greater(int64_t a, int64_t b)
{
    return a < b ? b : a;
}

inline range either(range a, range b)
{
    return {lesser(a.lowest, b.lowest), greater(a.highest, b.highest)};
}

inline range least(range a, range b)
{
    a = a.or_unknown(), b = b.or_unknown();
    return {lesser(a.lowest, b.lowest), lesser(a.highest, b.highest)};
}

inline range greatest(range a, range b)
{
    a = a.or_unknown(), b = b.or_unknown();
    return {greater(a.lowest, b.lowest), greater(a.highest, b.highest)};
}

inline range operator-(range a)
{
    return {-a.highest, -a.lowest};
}

inline range operator+(range a, range b)
{
    a = a.or_unknown(), b = b.or_unknown();
    const int64_t limit = range::limit;
    return {lesser(a.lowest, b.lowest) == -limit ? -limit : a.lowest + b.lowest,
            greater(a.highest, b.highest) == limit ? limit : a.highest + b.highest};
}

inline range operator-(range a, range b)
{
    return a + -b;
}

template <class Operation> range over_corners(range a, range b, Operation operation)
{
    range result;
    for (int corner = 0; corner < 4; corner++) {
        __int128 value =
            operation(corner & 1 ? a.lowest : a.highest, corner & 2 ? b.lowest : b.highest);
        result = either(result, range(value, value));
    }
    return result;
}

inline range operator*(range a, range b)
{
    return over_corners(a.or_unknown(), b.or_unknown(),
                        [](__int128 x, __int128 y) { return x * y; });
}

inline range operator/(range a, range b)
{
    a = a.or_unknown(), b = b.or_unknown();
    if (!a.is_bounded() || (b.lowest <= 0 && b.highest >= 0))
        return either(either(a, 0), b.lowest < 0 ? -a : a);
    return over_corners(a, b, [](int64_t x, int64_t y) { return x / y; });
}

inline range operator%(range a, range b)
{
    a = a.or_unknown(), b = b.or_unknown();
    if (a.is_bounded() && a.lowest == a.highest && b.lowest == b.highest && b.lowest != 0)
        return a.lowest % b.lowest;
    range largest = greatest(b, -b) - 1;
    return {greater(lesser(a.lowest, 0), -largest.highest),
            lesser(greater(a.highest, 0), largest.highest)};
}

inline range magnitude(range a)
{
    return greatest(greatest(a, -a), 0);
}

inline range raised(range base, range exponent)
{
    if (!exponent.is_bounded() || exponent.lowest < 0 || exponent.highest > 64)
        return range::unknown();
    range result, power = 1;
    for (int k = 0; k <= exponent.highest; k++, power = power * base)
        if (k >= exponent.lowest)
            result = either(result, power);
    return result;
}

// Fortran's modulo.
inline range wrapped(range a, range b)
{
    if (a.is_bounded() && a.lowest == a.highest && b.lowest == b.highest)
        return (a % b + b) % b;
    return b.lowest > 0 ? either(b - 1, 0) : either(b, 0);
}

inline range shifted_left(range a, range bits)
{
    return a * raised(2, bits);
}

inline range shifted_right(range a, range bits)
{
    return a.lowest >= 0 ? a / raised(2, bits) : range::unknown();
}

// Fortran's ishft.
inline range shifted(range a, range bits)
{
    return bits.lowest >= 0    ? shifted_left(a, bits)
           : bits.highest <= 0 ? shifted_right(a, -bits)
                               : range::unknown();
}

inline double real_of(range a)
{
    return a.is_bounded() && a.lowest == a.highest ? double(a.lowest) : NAN;
}

inline range truncated(double value)
{
    return ::fabs(value) < double(range::limit) ? range(int64_t(value)) : range::unknown();
}

// The value of a loop's variable inside the loop.
inline range iterating(range first, range last, range step)
{
    first = first.or_unknown(), last = last.or_unknown();
    if (step.lowest > 0 && step.is_bounded())
        return {first.lowest, greater(first.lowest, last.highest)};
    if (step.highest < 0 && step.is_bounded())
        return {lesser(first.highest, last.lowest), first.highest};
    return either(first, last);
}

// Its value afterwards, which is seldom a size.
inline range after_loop()
{
    return range::unknown();
}

// The mean of the fewest and the most iterations, which suits triangular nests.
inline double trips(range first, range last, range step)
{
    range count = greatest((last - first + step) / step, 0);
    return 0.5 * double(count.lowest) + 0.5 * double(count.highest);
}

} // namespace cufc

#endif
