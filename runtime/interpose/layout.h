// Where a derived type has its allocatable and pointer components. A layout is a series of types,
// the object's first. See object_layout() in the translator.
#ifndef CUFC_INTERPOSE_LAYOUT_H
#define CUFC_INTERPOSE_LAYOUT_H

#include <stdint.h>

enum {
    CUFC_FORM_STORED,
    CUFC_FORM_ALLOCATABLE,
    CUFC_FORM_CLASS,
    CUFC_FORM_UNLIMITED,
    CUFC_FORM_POINTER, // only for a deep copy to the device
};

typedef struct {
    int64_t offset, form;
    int64_t shape; // the number of elements if it is stored in the object, or else the rank
    int64_t space;
    int64_t type;  // where its type starts in the layout, or -1 if that has nothing to walk
    int64_t bytes; // of an element, or -1 if that varies
} cufc_layout_part;

typedef struct {
    int64_t bytes, count;
    cufc_layout_part parts[];
} cufc_layout_type;

#endif
