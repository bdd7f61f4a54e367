// What the checks find. Each finding is printed once, and makes the program end with status 1.
#ifndef CUFC_CHECK_FINDINGS_H
#define CUFC_CHECK_FINDINGS_H

#include "check/callers.h"

#include <stdint.h>

// Stands for an access in the user's source: the variable's name and the line, as far as they are
// known. 0 stands for none. What a label is made from must last.
typedef uint16_t cufc_label;

cufc_label cufc_label_at_site(const char *name, const char *site);
cufc_label cufc_label_at_return(void *return_address);
cufc_label cufc_label_of_caller(cufc_caller *caller);

typedef enum {
    CUFC_HOST_READS_EARLY,
    CUFC_HOST_WRITES_EARLY,
    CUFC_STREAM_READS_EARLY,
    CUFC_STREAM_WRITES_EARLY,
    CUFC_SHARED_RACE,
    CUFC_ITERATIONS_COLLIDE,
    CUFC_SCRATCH_IS_UNSET,
    CUFC_DEVICE_COPY_IS_UNSET,
    CUFC_DEVICE_COPY_IS_STALE,
    CUFC_HOST_COPY_IS_STALE,
} cufc_finding;

// `access` is at fault, because of what `cause` did to the memory at `address`.
void cufc_report(cufc_finding finding, const void *address, cufc_label access, cufc_label cause);

#endif
