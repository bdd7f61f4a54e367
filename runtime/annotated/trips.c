// Counts the trips of a C loop as its own comparison would, without overflow.
#include "annotated/call.h"

#include <limits.h>
#include <math.h>

typedef unsigned long Count;

static Count magnitude(long value)
{
    return value < 0 ? 0 - (Count)value : (Count)value;
}

static int order_of(struct cufc_c_loop loop)
{
    if (loop.tested == loop.limit)
        return 0;
    bool is_less =
        loop.unsigned_bits ? (Count)loop.tested < (Count)loop.limit : loop.tested < loop.limit;
    return is_less ? -1 : 1;
}

static bool starts(struct cufc_c_loop loop)
{
    int order = order_of(loop);
    if (order == 0)
        return loop.relation == CUFC_C_LESS_EQUAL || loop.relation == CUFC_C_GREATER_EQUAL;
    bool wants_less = loop.relation == CUFC_C_LESS || loop.relation == CUFC_C_LESS_EQUAL;
    return loop.relation == CUFC_C_NOT_EQUAL || wants_less == (order < 0);
}

// Of a loop that starts; 0 if it never ends.
static Count trips_of(struct cufc_c_loop loop)
{
    bool rises = loop.step > 0, is_below = order_of(loop) < 0;
    Count stride = magnitude(loop.step), up = (Count)loop.limit - (Count)loop.tested;
    Count distance = (rises ? up : 0 - up) & (loop.unsigned_bits == 32 ? UINT_MAX : ULONG_MAX);
    if (stride == 0)
        return 0;
    if (loop.relation == CUFC_C_NOT_EQUAL)
        return distance % stride == 0 && (loop.unsigned_bits || rises == is_below)
                   ? distance / stride
                   : 0;
    bool has_upper_limit = loop.relation == CUFC_C_LESS || loop.relation == CUFC_C_LESS_EQUAL;
    bool is_strict = loop.relation == CUFC_C_LESS || loop.relation == CUFC_C_GREATER;
    if (rises == has_upper_limit)
        return (distance - is_strict) / stride + 1;
    // `for (unsigned i = n - 1; i < n; i--)` ends when the variable wraps round.
    return has_upper_limit && loop.unsigned_bits ? (Count)loop.tested / stride + 1 : 0;
}

long cufc_c_count(struct cufc_c_call *call, int level, struct cufc_c_loop loop)
{
    if (!starts(loop)) { // what stands before this loop may still have to run
        const bool falls = loop.step < 0 && !loop.is_numbered;
        for (; level >= 0; level--)
            call->config.loops[level] =
                falls ? (cufc_loop_bounds){0, 1, -1} : (cufc_loop_bounds){1, 0, 1};
        return 0;
    }
    Count trips = trips_of(loop);
    long distance = 0, last = 0;
    if (trips == 0 || trips > LONG_MAX || __builtin_mul_overflow(trips - 1, loop.step, &distance) ||
        __builtin_add_overflow(loop.variable, distance, &last))
        cufc_stop(call->site, "a loop from %ld in steps of %ld never reaches its limit of %ld",
                  loop.tested, loop.step, loop.limit);
    call->config.loops[level] = loop.is_numbered
                                    ? (cufc_loop_bounds){0, (long)trips - 1, 1}
                                    : (cufc_loop_bounds){loop.variable, last, loop.step};
    return (long)trips;
}

long cufc_c_real_limit(double limit, enum cufc_c_relation relation)
{
    bool has_upper_limit = relation == CUFC_C_LESS || relation == CUFC_C_LESS_EQUAL;
    if (isnan(limit))
        return has_upper_limit ? LONG_MIN : LONG_MAX;
    double whole =
        relation == CUFC_C_LESS || relation == CUFC_C_GREATER_EQUAL ? ceil(limit) : floor(limit);
    return whole >= 0x1p63 ? LONG_MAX : whole < -0x1p63 ? LONG_MIN : (long)whole;
}
