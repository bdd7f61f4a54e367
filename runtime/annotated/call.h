// A launch from C, while its host code describes it.
#ifndef CUFC_ANNOTATED_CALL_H
#define CUFC_ANNOTATED_CALL_H

#include "core/stop.h"

#include <cufc/kernel.h>

// The header marks CUDA's specifiers for the translator, which does not read this code.
#undef __global__
#undef __device__
#undef __host__
#undef __shared__
#undef __constant__
#undef __managed__
#undef __launch_bounds__
#undef __forceinline__
#include <cufc/annotated.h>

// The bytes that one item of a copy clause names.
typedef struct cufc_copied_range {
    const char *name;
    int position;
    enum cufc_c_direction direction;
    uintptr_t base, start, end;
    long count;
    bool is_valid; // matters only if the loop has any trips
    struct cufc_copied_range *next;

    struct cufc_copied_range *leader; // of the ranges that share one buffer
    uintptr_t buffer_start, buffer_end;
    char *buffer;
    void *returned; // pinned memory, to which the launch itself sends the range
} cufc_copied_range;

typedef struct {
    const char *name; // set for a pointer that has to be checked
    size_t element_bytes;
    int64_t extent;
    const cufc_argument *base; // set for a place
    long offset;
} cufc_c_operand;

struct cufc_c_call {
    const char *site;
    bool is_loop;
    cufc_config config;
    cufc_copied_range *ranges;
    int count;
    cufc_c_operand *operands;
    cufc_argument arguments[];
};

// The first also gives the arguments their device addresses; the second waits for the launch.
void cufc_c_copy_in(struct cufc_c_call *call);
void cufc_c_copy_out(struct cufc_c_call *call);

#endif
