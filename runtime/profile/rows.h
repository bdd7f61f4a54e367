// The profile's totals for each line of source, and the two forms in which it is written.
#ifndef CUFC_PROFILE_ROWS_H
#define CUFC_PROFILE_ROWS_H

#include "check/callers.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <uthash.h>

typedef enum {
    CUFC_TO_DEVICE,
    CUFC_TO_HOST,
    CUFC_ON_ONE_SIDE, // a copy or fill that does not cross the bus
    CUFC_RUN,
    CUFC_COMPILE,
    CUFC_WORK_KINDS
} cufc_work_kind;

// The work of one kind that one line does with one kernel or array.
typedef struct cufc_row {
    struct cufc_row_key {
        const char *site, *name; // interned; `name` may be empty
        cufc_caller *caller;     // where `site` is only a label
        int64_t kind;
    } key;
    int64_t count, bytes, most_threads;
    double seconds;
    const char *scratch; // " a:fixed b:pool", or null
    UT_hash_handle hh;
} cufc_row;

// The row's "file:line", or its label.
const char *cufc_row_site(const cufc_row *row);

// Prints a line for each site, slowest first, and then the hints.
void cufc_print_profile(cufc_row *rows, double run_seconds, FILE *out);

// Chrome's trace events, which Perfetto reads. Null if the file cannot be made.
FILE *cufc_open_timeline(const char *path);
// A span on a stream of a device, or with a negative `device` on the host. Times are in seconds.
void cufc_write_event(FILE *timeline, const cufc_row *row, int device, uintptr_t stream,
                      double start, double seconds, int64_t bytes);
// False if anything could not be written.
bool cufc_close_timeline(FILE *timeline);

#endif
