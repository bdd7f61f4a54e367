// The directives that a host thread is inside. Translated code opens a region for every
// directive, applies its clauses one at a time, and closes it.
#ifndef CUFC_OFFLOAD_DIRECTIVES_REGION_H
#define CUFC_OFFLOAD_DIRECTIVES_REGION_H

#include "offload/present/table.h"

#include <cuda_runtime.h>
#include <cufc/launch.h>
#include <cufc/offload.h>

// The user's spelling of a variable, as Fortran passes it.
typedef struct {
    const char *text;
    int length;
} cufc_acc_name;

// Something to undo when a region ends.
typedef enum {
    CUFC_ACC_REFERENCE,  // a structured one, to `entry`
    CUFC_ACC_MAPPING,    // of OpenMP's `target data`, whose reference `exit data` may take away
    CUFC_ACC_ATTACHMENT, // of the holder at `host`
    CUFC_ACC_PACKED,     // `device` has the elements of an array, side by side
    CUFC_ACC_SECTION,    // of `array`, which therefore means that copy; nothing is undone
    CUFC_ACC_ABSENT,     // `argument` awaits a copy, which it may have to share with others
    CUFC_ACC_ALIASED,    // `device` is that copy, laid out as on the host
    CUFC_ACC_BORROWED,   // the host variable stands for the device's, and `saved` has its own value
} cufc_acc_duty_kind;

typedef struct cufc_acc_duty {
    cufc_acc_duty_kind kind;
    cufc_section host;
    int actions; // CUFC_ACC_OUT copies the data back
    cufc_acc_entry *entry;
    char *device;
    const void *array;
    void *allocation; // to release
    void *returned;   // pinned memory, to which the data is already on its way
    cufc_argument *argument;
    cufc_acc_name name;
    struct cufc_acc_duty *earlier;
    char saved[];
} cufc_acc_duty;

typedef struct cufc_acc_region {
    bool is_active; // its `if` clause holds, and its device is a GPU
    bool is_compute, is_async, is_openmp, is_fortran;
    bool shares_memory;      // it has been given managed memory
    bool routines_only_read; // the variables of `declare`
    int gpu, outer_gpu;
    uint64_t serial; // never 0, and no other region's
    cudaStream_t stream, outer_default_stream;
    cufc_acc_duty *duties;
    struct cufc_acc_region *outer;
    char site[];
} cufc_acc_region;

cufc_acc_region *cufc_acc_current(void);

// Device copies. A compute region's own, and those that end in a queue, hold up no other queue.
void *cufc_acc_allocate(const char *site, size_t bytes);
void cufc_acc_deallocate(void *device);

// Takes the table's lock, and makes the current region's device the current one until the release.
// Returns false, having done neither, unless there is an active region.
bool cufc_acc_acquire(void);
void cufc_acc_release(void);

cufc_acc_duty *cufc_acc_add_duty(cufc_acc_duty_kind kind, const cufc_section *host);

// Sections of one array may have separate copies. This is the one that the nearest clause names, or
// null if none does, or if one directive names several.
cufc_acc_entry *cufc_acc_named_section(const void *array);

// Copies a section of an entry in the direction CUFC_ACC_IN or CUFC_ACC_OUT, on the region's queue.
void cufc_acc_transfer(cufc_acc_entry *entry, const cufc_section *host, int direction);

// Whether kernels can use the address as it is: it is managed memory, or already the device's.
bool cufc_acc_reachable(const void *address);
// For a pointer that the compute region takes as it is, and may follow.
void cufc_acc_note_unmapped(const void *address);

// Adds a reference from the current region. At its end, the data is copied back as `actions` say,
// and goes, unless something else refers to it.
void cufc_acc_refer(cufc_acc_entry *entry, const cufc_section *host, int actions);

// The current region may change the entry. With unified memory, the host must then see that.
void cufc_acc_note_write(cufc_acc_entry *entry);

// Gives up a dynamic reference as OpenMP does: once for a directive, however many of its clauses
// name parts of the data.
void cufc_acc_unmap(cufc_acc_entry *entry, const cufc_section *host, int actions);

// Whether the current region's clauses must take it as present, and so copy nothing.
bool cufc_acc_is_mapped(const cufc_acc_entry *entry);

// As cufc_offload_data, for a section of any shape.
void cufc_acc_apply(enum cufc_offload_verb verb, const char *name, const cufc_section *data,
                    int actions, const void *base);

__attribute__((noreturn)) void cufc_acc_fail(cufc_acc_name name, const char *problem);

#endif
