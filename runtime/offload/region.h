// The OpenACC directives that a host thread is inside. Translated code opens one for every
// directive, applies its clauses one at a time, and closes it.
#ifndef CUFC_OFFLOAD_REGION_H
#define CUFC_OFFLOAD_REGION_H

#include "offload/table.h"

#include <cuda_runtime.h>

// Something to undo when a region ends.
typedef enum {
    CUFC_ACC_REFERENCE, // to `entry`
    CUFC_ACC_PACKED,    // `device` has the elements of a strided array, side by side
    CUFC_ACC_BORROWED,  // the host variable stands for the device's, and `saved` has its own value
} cufc_acc_duty_kind;

typedef struct cufc_acc_duty {
    cufc_acc_duty_kind kind;
    cufc_section host;
    bool copies_back;
    cufc_acc_entry *entry;
    char *device;
    struct cufc_acc_duty *earlier;
    char saved[];
} cufc_acc_duty;

typedef struct cufc_acc_region {
    bool is_active; // its `if` clause holds
    bool is_compute, is_async;
    bool routines_only_read; // the variables of `declare`
    cudaStream_t stream, outer_default_stream;
    cufc_acc_duty *duties;
    struct cufc_acc_region *outer;
    char site[];
} cufc_acc_region;

// The user's spelling of a variable, as Fortran passes it.
typedef struct {
    const char *text;
    int length;
} cufc_acc_name;

cufc_acc_region *cufc_acc_current(void);

cufc_acc_duty *cufc_acc_add_duty(cufc_acc_duty_kind kind, const cufc_section *host);

// Copies a section of an entry in the direction CUFC_ACC_IN or CUFC_ACC_OUT, on the region's queue.
void cufc_acc_transfer(cufc_acc_entry *entry, const cufc_section *host, int direction);

// Whether kernels can use the address as it is: it is managed memory, or already the device's.
bool cufc_acc_reachable(const void *address);

// Adds a reference from the current region, and copies the data in if the entry is the region's.
void cufc_acc_refer(cufc_acc_entry *entry, const cufc_section *host, int actions);

bool cufc_acc_is_referenced(const cufc_acc_entry *entry);

__attribute__((noreturn)) void cufc_acc_fail(cufc_acc_name name, const char *problem);

#endif
