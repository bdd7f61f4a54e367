// Tests whether two held loops meet in memory. It works on addresses, so it makes no difference by
// which names, shapes or types they reach it. What it cannot rule out is a conflict.
#include "launch/batches/batches.h"

#include <stdlib.h>

enum { MOST_TERMS = 2 * (CUFC_AXES + CUFC_MOST_SPANS), MOST_TRIALS = 32 };

// Asks for whole numbers x, each from 0 to its term's `most`, that put the sum of stride * x
// between `low` and `high`. Strides are positive, distinct and in falling order.
typedef struct {
    struct {
        int64_t stride, most;
    } terms[MOST_TERMS];
    int count;
    int64_t low, high;
} Equation;

static void add_term(Equation *equation, int64_t stride, int64_t least, int64_t most)
{
    const int64_t smallest = stride * (stride < 0 ? most : least), size = labs(stride);
    equation->low -= smallest;
    equation->high -= smallest;
    if (!size || least == most)
        return;
    int place = 0;
    while (place < equation->count && equation->terms[place].stride > size)
        place++;
    if (place == equation->count || equation->terms[place].stride != size) {
        for (int k = equation->count++; k > place; k--)
            equation->terms[k] = equation->terms[k - 1];
        equation->terms[place].stride = size;
        equation->terms[place].most = 0;
    }
    equation->terms[place].most += most - least;
}

// Tries each value of the largest term that leaves the others within reach. With the strides of an
// array, there are one or two.
static bool search(const Equation *equation, int term, int64_t low, int64_t high, int *trials)
{
    if (term == equation->count || high < 0)
        return low <= 0 && high >= 0;
    int64_t reach = 0;
    for (int k = term + 1; k < equation->count; k++)
        reach += equation->terms[k].stride * equation->terms[k].most;
    const int64_t stride = equation->terms[term].stride;
    const int64_t last = cufc_least(high / stride, equation->terms[term].most);
    for (int64_t x = low > reach ? cufc_ceiling_ratio(low - reach, stride) : 0; x <= last; x++)
        if (++*trials > MOST_TRIALS ||
            search(equation, term + 1, low - stride * x, high - stride * x, trials))
            return true;
    return false;
}

static bool may_be_solved(const Equation *equation)
{
    int trials = 0;
    return search(equation, 0, equation->low, equation->high, &trials);
}

// That `one` and `other` overlap, where their origins are `distance` apart. The caller adds what
// the iterations contribute to one's address less the other's.
static void begin_equation(Equation *equation, const cufc_access *one, const cufc_access *other,
                           int64_t distance)
{
    equation->count = 0;
    equation->low = 1 - one->bytes - distance;
    equation->high = other->bytes - 1 - distance;
    for (int k = 0; k < one->span_count; k++)
        add_term(equation, one->spans[k].stride, 0, one->spans[k].count - 1);
    for (int k = 0; k < other->span_count; k++)
        add_term(equation, -other->spans[k].stride, 0, other->spans[k].count - 1);
}

static bool meet_anywhere(cufc_side one, cufc_side other)
{
    if (one.access->origin == other.access->origin)
        return true;
    Equation equation;
    begin_equation(&equation, one.access, other.access, one.access->origin - other.access->origin);
    for (int axis = 0; axis < CUFC_AXES; axis++) {
        add_term(&equation, one.access->strides[axis], 0, one.loop->counts[axis] - 1);
        add_term(&equation, -other.access->strides[axis], 0, other.loop->counts[axis] - 1);
    }
    return may_be_solved(&equation);
}

// With equal strides, the addresses differ by a multiple of the step between the two points, so it
// is enough to try those steps that are not zero. Where each stride spans all the smaller ones
// (`is_nested`), no two points have the same address.
static bool meet_across_points(cufc_side one, cufc_side other)
{
    const int64_t *strides = one.access->strides;
    const int depth = one.loop->code->depth;
    int64_t distance = one.access->origin - other.access->origin;
    int64_t least[CUFC_AXES] = {0}, most[CUFC_AXES] = {0}; // of one's point less the other's
    int64_t reach = cufc_greatest(one.access->bytes, other.access->bytes);
    bool is_nested = !one.access->span_count && !other.access->span_count;
    for (int axis = 0; axis < depth; axis++) {
        if (strides[axis] != other.access->strides[axis])
            return meet_anywhere(one, other);
        const int64_t shift = one.loop->starts[axis] - other.loop->starts[axis];
        distance -= strides[axis] * shift;
        least[axis] = shift - (other.loop->counts[axis] - 1);
        most[axis] = shift + one.loop->counts[axis] - 1;
        is_nested &= labs(strides[axis]) >= reach;
        reach += labs(strides[axis]) * cufc_greatest(-least[axis], most[axis]);
    }
    if (is_nested && !distance) // the usual case: the same element at each point
        return false;
    // The points differ upwards or downwards along some axis.
    for (int trial = 0; trial < 2 * depth; trial++) {
        const int apart = trial / 2;
        const int64_t from = trial % 2 ? cufc_greatest(least[apart], 1) : least[apart];
        const int64_t to = trial % 2 ? most[apart] : cufc_least(most[apart], -1);
        if (from > to)
            continue;
        Equation equation;
        begin_equation(&equation, one.access, other.access, distance);
        for (int axis = 0; axis < depth; axis++)
            add_term(&equation, strides[axis], axis == apart ? from : least[axis],
                     axis == apart ? to : most[axis]);
        if (may_be_solved(&equation))
            return true;
    }
    return false;
}

static inline bool may_conflict(cufc_side one, cufc_side other, bool (*meet)(cufc_side, cufc_side))
{
    const cufc_access *a = one.access, *b = other.access;
    return (a->writes || b->writes) && a->low < b->high && b->low < a->high &&
           (a->is_unknown || b->is_unknown || meet(one, other));
}

static inline bool any_meet(const cufc_held_loop *one, const cufc_held_loop *other,
                            bool (*meet)(cufc_side, cufc_side))
{
    if ((one->written_low >= other->high || other->low >= one->written_high) &&
        (other->written_low >= one->high || one->low >= other->written_high))
        return false;
    for (const cufc_access *a = one->accesses; a < one->accesses + one->access_count; a++)
        for (const cufc_access *b = other->accesses; b < other->accesses + other->access_count; b++)
            if (may_conflict((cufc_side){one, a}, (cufc_side){other, b}, meet))
                return true;
    return false;
}

bool cufc_accesses_conflict(cufc_side one, cufc_side other)
{
    return may_conflict(one, other, meet_anywhere);
}

bool cufc_loops_conflict(const cufc_held_loop *one, const cufc_held_loop *other)
{
    return any_meet(one, other, meet_anywhere);
}

bool cufc_points_conflict(const cufc_held_loop *one, const cufc_held_loop *other)
{
    return any_meet(one, other, meet_across_points);
}
