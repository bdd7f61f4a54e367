// Walks objects breadth first, so that a long list needs no deep recursion.
#include "offload/present/components.h"

#include "interpose/layout.h"
#include "memory/pointers.h"
#include "offload/directives/region.h"
#include "offload/present/ranges.h"

#include <search.h>
#include <stdlib.h>

typedef struct {
    const int64_t *layout;
    cufc_acc_component *found;
    size_t count, capacity;
    void *seen; // the holders, since pointers may form cycles
} walk;

cufc_section cufc_acc_component_data(const cufc_acc_component *component)
{
    const cufc_descriptor *held = (const cufc_descriptor *)component->holder;
    cufc_section data = {held->base, {CUFC_DERIVED, component->bytes}, .rank = component->rank};
    if (component->rank)
        data.element.bytes = held->element_bytes;
    for (int d = 0; d < component->rank; d++) {
        data.extent[d] = cufc_extent(held, d);
        data.stride[d] = held->dimensions[d].stride *
                         (component->is_pointer ? held->span : (long)held->element_bytes);
    }
    return data;
}

static int compare_addresses(const void *left, const void *right)
{
    return (uintptr_t)left < (uintptr_t)right ? -1 : left != right;
}

static void visit_object(walk *state, int64_t start, char *object)
{
    const cufc_layout_type *type = (const cufc_layout_type *)&state->layout[start];
    for (const cufc_layout_part *part = type->parts; part < type->parts + type->count; part++) {
        char *holder = object + part->offset;
        for (int64_t i = 0; part->form == CUFC_FORM_STORED && part->type >= 0 && i < part->shape;
             i++)
            visit_object(state, part->type, holder + i * state->layout[part->type]);
        const bool is_pointer = part->form == CUFC_FORM_POINTER;
        if ((part->form != CUFC_FORM_ALLOCATABLE && !is_pointer) || !*(void **)holder ||
            (!part->shape && part->bytes <= 0) || tfind(holder, &state->seen, compare_addresses))
            continue;
        if (state->count == state->capacity) {
            state->capacity = 2 * state->capacity + 16;
            state->found = reallocarray(state->found, state->capacity, sizeof *state->found);
        }
        if (!state->found || !tsearch(holder, &state->seen, compare_addresses))
            cufc_stop(NULL, "out of host memory for the components of an object");
        cufc_acc_component *added = &state->found[state->count++];
        *added = (cufc_acc_component){holder, (int)part->shape, (size_t)part->bytes, part->type,
                                      is_pointer};
        const cufc_section data = cufc_acc_component_data(added);
        added->bytes = cufc_range_of(&data).bytes;
        state->count -= is_pointer && !cufc_may_exist(&data); // it is undefined
    }
}

static void visit_section(walk *state, int64_t type, cufc_section objects)
{
    if (type < 0 || !cufc_count(&objects) || cufc_acc_reachable(objects.base))
        return;
    for (int64_t i = 0, count = cufc_count(&objects); i < count; i++) {
        char *object = objects.base;
        for (int64_t d = 0, rest = i; d < objects.rank; rest /= objects.extent[d++])
            object += rest % objects.extent[d] * objects.stride[d];
        visit_object(state, type, object);
    }
}

static int larger_first(const void *left, const void *right)
{
    const cufc_acc_component *a = left, *b = right;
    return a->bytes > b->bytes ? -1 : a->bytes < b->bytes;
}

static void keep(void *holder)
{
    (void)holder;
}

cufc_acc_component *cufc_acc_components_of(const cufc_section *objects, const int64_t *layout,
                                           size_t *count)
{
    walk state = {.layout = layout};
    if (objects->element.bytes < (size_t)layout[0])
        cufc_stop(cufc_acc_current()->site,
                  "this object cannot be copied, since a compiler flag has changed its layout");
    visit_section(&state, 0, *objects);
    for (size_t i = 0; i < state.count; i++)
        visit_section(&state, state.found[i].type, cufc_acc_component_data(&state.found[i]));
    tdestroy(state.seen, keep);
    if (state.count)
        qsort(state.found, state.count, sizeof *state.found, larger_first);
    *count = state.count;
    return state.found;
}
