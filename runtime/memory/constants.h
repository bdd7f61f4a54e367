// Kernels take small constant data by value, so the host keeps a copy of it, the mirror.
#ifndef CUFC_MEMORY_CONSTANTS_H
#define CUFC_MEMORY_CONSTANTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// One variable on one device. It is never freed.
typedef struct cufc_constant cufc_constant;

cufc_constant *cufc_add_constant(const char *site, size_t bytes);
// Its storage on the current device has just been given this value; null after a reset.
void cufc_place_constant(cufc_constant *constant, char *storage, const void *value);
// The one whose storage holds an address, or null.
cufc_constant *cufc_find_constant(const void *address);

// The mirror. Where that may be out of date, this waits for the device and reads it again.
void *cufc_value_of_constant(const char *site, cufc_constant *constant);
// Whether a library or a graph may write to it.
bool cufc_may_change_unseen(const cufc_constant *constant);
// A number that differs from any earlier result if some constant may have changed since.
uint64_t cufc_constants_version(void);

// Whatever writes to device memory must tell one of these two, in case it is constant data.
// The first gives the place in the mirror that the writer must update likewise, or null.
char *cufc_constant_mirror(const void *address);
void cufc_constant_changed(const void *address);
// The address, if it is a constant's, goes to code that may write unseen (1) or comes back (-1).
void cufc_lend_constant(const void *address, int change);

// Between these nothing may wait for the device, and a change belongs to a graph. They nest.
void cufc_begin_capturing_constants(void);
void cufc_end_capturing_constants(void);
bool cufc_is_capturing_constants(void);
// Some graph has been launched.
void cufc_graph_may_change_constants(void);

#endif
