// Lays scratch arrays out in a thread's share of one memory. Arrays that are never live together
// overlap, but only if their elements have one size: the threads of a warp may be in different
// procedures, and each must keep to its own column of the interleaved rows.
#include "launch/launch.h"

enum { ALIGNMENT = 16 };

// Arrays of one group share a region; a stacked array has a group to itself.
static int64_t group_of(const cufc_kernel *kernel, int position)
{
    const cufc_scratch_array *array = &kernel->arrays[position];
    if (array->traits & CUFC_ARRAY_RECURSIVE)
        return -1 - position;
    return CUFC_LANES == 1 || (array->traits & CUFC_ARRAY_ADJACENT) ? 0 : array->element_bytes;
}

static int64_t bytes_of(const cufc_kernel *kernel, const cufc_choice *choices, int position)
{
    int64_t group = group_of(kernel, position);
    const cufc_choice *choice = &choices[position];
    int64_t bytes = (choice->on_chip ? choice->on_chip : choice->capacity) *
                    kernel->arrays[position].element_bytes;
    return group > 0 ? bytes
                     : cufc_round_up(bytes, ALIGNMENT) + (group < 0 ? CUFC_STACK_HEADER_BYTES : 0);
}

// Sets `starts` for the members of the group of the array at `first`, and returns its bytes.
static int64_t stack_group(const cufc_kernel *kernel, const cufc_choice *choices, int first,
                           int64_t *starts)
{
    int64_t total = 0;
    for (int position = 0; position < kernel->array_count; position++) {
        starts[position] = -1;
        if (choices[position].placement != choices[first].placement ||
            group_of(kernel, position) != group_of(kernel, first))
            continue;
        starts[position] = 0;
        for (const int *outer = kernel->arrays[position].enclosing; *outer >= 0; outer++)
            if (starts[*outer] >= 0)
                starts[position] = cufc_greatest(
                    starts[position], starts[*outer] + bytes_of(kernel, choices, *outer));
        total = cufc_greatest(total, starts[position] + bytes_of(kernel, choices, position));
    }
    return total;
}

static bool leads_group(const cufc_kernel *kernel, const cufc_choice *choices, int position)
{
    for (int earlier = 0; earlier < position; earlier++)
        if (choices[earlier].placement == choices[position].placement &&
            group_of(kernel, earlier) == group_of(kernel, position))
            return false;
    return true;
}

int64_t cufc_lay_out(const cufc_kernel *kernel, const cufc_choice *choices, cufc_placement memory,
                     int width, cufc_scratch_place *places)
{
    int64_t used = 0, starts[kernel->array_count + 1];
    for (int first = 0; first < kernel->array_count; first++) {
        if (choices[first].placement != memory || !leads_group(kernel, choices, first))
            continue;
        int64_t bytes = stack_group(kernel, choices, first, starts),
                group = group_of(kernel, first);
        if (!group && memory == CUFC_PLACE_SHARED && width > 1 && bytes)
            bytes |= ALIGNMENT; // or all threads might start in one bank
        for (int position = first; places && position < kernel->array_count; position++)
            if (starts[position] >= 0)
                places[position] = (cufc_scratch_place){
                    .start = width * used + starts[position] * (group > 0 ? width : 1),
                    .lane_bytes = group > 0 ? group : bytes,
                    .capacity = choices[position].capacity,
                    .placement = memory,
                    .position = position,
                };
        used += cufc_round_up(bytes, cufc_ceiling_ratio(ALIGNMENT, width));
    }
    return used;
}
