// Finds the allocatable and pointer components that objects reach, for clauses that move those too.
#ifndef CUFC_OFFLOAD_PRESENT_COMPONENTS_H
#define CUFC_OFFLOAD_PRESENT_COMPONENTS_H

#include "core/section.h"

typedef struct {
    char *holder; // of its address or descriptor
    int rank;
    size_t bytes; // of a scalar, or of all of an array
    int64_t type; // where that starts in the layout, or -1 if it has no such components itself
    bool is_pointer;
} cufc_acc_component;

// All that are allocated or associated, at any depth, for the caller to free. The largest come
// first, since others may point into them. `layout` is as in interpose/layout.h.
cufc_acc_component *cufc_acc_components_of(const cufc_section *objects, const int64_t *layout,
                                           size_t *count);

cufc_section cufc_acc_component_data(const cufc_acc_component *component);

#endif
