// Warp operations. One with a mask completes when the lanes that it names have arrived or ended.
// One without completes when the warp can get no further.
#include "cpu/kernels/warps.h"

#define EACH_LANE(lane, set)                                                                       \
    for (unsigned rest_ = (set), (lane); rest_ && ((lane) = __builtin_ctz(rest_), true);           \
         rest_ &= rest_ - 1)

static unsigned lanes_with_value(const cufc_cpu_fiber *lanes, unsigned group, uint64_t value)
{
    unsigned found = 0;
    EACH_LANE (lane, group)
        found |= (unsigned)(lanes[lane].value == value) << lane;
    return found;
}

static void complete(cufc_cpu_fiber *lanes, unsigned group)
{
    unsigned ballot = group & ~lanes_with_value(lanes, group, 0);
    EACH_LANE (lane, group) {
        cufc_cpu_fiber *fiber = &lanes[lane];
        switch ((cufc_cpu_warp_operation)fiber->operation) {
        case CUFC_CPU_SHUFFLE:
            fiber->result =
                group >> fiber->operand & 1 ? lanes[fiber->operand].value : fiber->value;
            break;
        case CUFC_CPU_BALLOT:
            fiber->result = ballot;
            break;
        case CUFC_CPU_MATCH:
            fiber->result = lanes_with_value(lanes, group, fiber->value);
            break;
        }
        fiber->state = FIBER_READY;
    }
}

static bool complete_masked(cufc_cpu_fiber *lanes, unsigned waiting, unsigned live)
{
    bool any = false;
    while (waiting) {
        unsigned mask = lanes[__builtin_ctz(waiting)].partners.mask, group = 0;
        EACH_LANE (lane, waiting)
            group |= (unsigned)(lanes[lane].partners.mask == mask) << lane;
        waiting &= ~group;
        if ((mask & live & ~group) == 0) {
            complete(lanes, group);
            any = true;
        }
    }
    return any;
}

// The lanes that are deepest in branches and loops go first, so that they catch up with the others:
// that is how a GPU reconverges.
static unsigned furthest_behind(const cufc_cpu_fiber *lanes, unsigned waiting)
{
    cufc_cpu_lanes last = {.depth = -1};
    unsigned group = 0;
    EACH_LANE (lane, waiting) {
        cufc_cpu_lanes at = lanes[lane].partners;
        if (at.depth > last.depth || (at.depth == last.depth && at.line < last.line)) {
            last = at;
            group = 0;
        }
        group |= (unsigned)(at.depth == last.depth && at.line == last.line) << lane;
    }
    return group;
}

bool cufc_cpu_complete_warp_operations(cufc_cpu_fiber *lanes, int count, bool patient)
{
    unsigned in_state[FIBER_STATES] = {0}, unmasked = 0;
    for (int lane = 0; lane < count; lane++)
        in_state[lanes[lane].state] |= 1U << lane;
    unsigned waiting = in_state[FIBER_IN_WARP_OPERATION], polling = in_state[FIBER_POLLING];
    EACH_LANE (lane, waiting)
        unmasked |= (unsigned)(lanes[lane].partners.line != 0) << lane;

    if (complete_masked(lanes, waiting & ~unmasked, waiting | polling | in_state[FIBER_AT_BARRIER]))
        return true;
    if (!unmasked || (polling && patient))
        return false;
    complete(lanes, furthest_behind(lanes, unmasked));
    return true;
}
