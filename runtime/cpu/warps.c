// Warp operations. One with a mask completes when the lanes that it names have arrived or ended.
// One without learns its mask from CUFC_CPU_ACTIVE.
#include "cpu/warps.h"

#include <limits.h>

#define EACH_LANE(lane, set)                                                                       \
    for (unsigned rest_ = (set), (lane); rest_ && ((lane) = __builtin_ctz(rest_), true);           \
         rest_ &= rest_ - 1)

static unsigned lanes_with_value(const cufc_cpu_fiber *lanes, unsigned group, uint64_t value)
{
    unsigned found = 0;
    EACH_LANE(lane, group)
    found |= (unsigned)(lanes[lane].value == value) << lane;
    return found;
}

static void complete(cufc_cpu_fiber *lanes, unsigned group)
{
    unsigned ballot = group & ~lanes_with_value(lanes, group, 0);
    EACH_LANE(lane, group)
    {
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
        case CUFC_CPU_ACTIVE:
            fiber->result = group;
            break;
        }
        fiber->state = FIBER_READY;
    }
}

static bool complete_masked(cufc_cpu_fiber *lanes, unsigned waiting, unsigned live)
{
    bool any = false;
    while (waiting) {
        unsigned mask = lanes[__builtin_ctz(waiting)].mask, group = 0;
        EACH_LANE(lane, waiting)
        group |= (unsigned)(lanes[lane].mask == mask) << lane;
        waiting &= ~group;
        if ((mask & live & ~group) == 0) {
            complete(lanes, group);
            any = true;
        }
    }
    return any;
}

// The lanes that are earliest in the source go first, so that they can catch up with the others:
// that is how a GPU reconverges after a branch or a loop.
static unsigned earliest(const cufc_cpu_fiber *lanes, unsigned waiting)
{
    unsigned group = 0;
    int line = INT_MAX;
    EACH_LANE(lane, waiting)
    {
        if (lanes[lane].operand < line) {
            line = lanes[lane].operand;
            group = 0;
        }
        group |= (unsigned)(lanes[lane].operand == line) << lane;
    }
    return group;
}

bool cufc_cpu_complete_warp_operations(cufc_cpu_fiber *lanes, int count, bool patient)
{
    unsigned in_state[FIBER_STATES] = {0}, unmasked = 0;
    for (int lane = 0; lane < count; lane++)
        in_state[lanes[lane].state] |= 1U << lane;
    unsigned waiting = in_state[FIBER_IN_WARP_OPERATION], polling = in_state[FIBER_POLLING];
    EACH_LANE(lane, waiting)
    unmasked |= (unsigned)(lanes[lane].operation == CUFC_CPU_ACTIVE) << lane;

    if (complete_masked(lanes, waiting & ~unmasked, waiting | polling | in_state[FIBER_AT_BARRIER]))
        return true;
    if (!unmasked || (polling && patient))
        return false;
    complete(lanes, earliest(lanes, unmasked));
    return true;
}
