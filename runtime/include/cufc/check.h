// What code that is built with --check tells the runtime.
#ifndef CUFC_CHECK_H
#define CUFC_CHECK_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

extern bool cufc_is_checking; // CUFC_CHECK; none of the rest may be called without it

// ---- Launchers ----

typedef struct {
    bool is_read, is_written;
    bool has_parts; // its elements are structures or pointers
} cufc_use;

// Before the launch, for each address that it is given and each host scalar that it reduces into.
void cufc_check_argument(const char *site, const char *name, const void *address, cufc_use use);
void cufc_check_reduction(const char *site, const char *name, const void *scalar);
// After the launch.
void cufc_check_results(void);

// ---- Kernels, on the CPU back end ----

// What is checked in a kernel. Fences, locks and `volatile` order threads in ways that go unseen.
typedef struct {
    bool streams, shared_memory;
    bool values; // that are not set, or are stale
    bool iterations;
} cufc_watches;

// A thread of this rank in its block begins the kernel, or another iteration.
void cufc_check_thread(cufc_watches watches, unsigned rank);
void cufc_check_iteration(void);
// Within an iteration, a loop whose own are independent begins (1) or ends (-1).
void cufc_check_nesting(int change);

typedef enum {
    CUFC_ACCESS_READS,
    CUFC_ACCESS_MOVES, // reads what may well be undefined: a structure, or a temporary's source
    CUFC_ACCESS_ADDS,  // atomically
    CUFC_ACCESS_SWAPS, // any other atomic operation, beside which threads may well read
    CUFC_ACCESS_CHANGES,
    CUFC_ACCESS_REWRITES, // stores the value that is there
} cufc_access_kind;

// By the thread of this rank, to what the source calls `name` at `site`.
void cufc_check_access(const void *start, size_t bytes, cufc_access_kind access, unsigned rank,
                       const char *name, const char *site);
// Makes the store too.
void cufc_check_store(void *start, const void *value, size_t bytes, unsigned rank, const char *name,
                      const char *site);

void cufc_check_shared(const void *start, size_t bytes);
// Scratch with an empty name is set already, or is the compiler's own.
void cufc_check_scratch_begins(const void *start, size_t bytes, const char *name, const char *site);
void cufc_check_scratch_ends(const void *start, size_t bytes);
// A routine of the device header may write there: if `bytes` is 0, to the end of the array.
void cufc_check_lending(const void *start, size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
