/* What OpenACC and OpenMP target directives in C call. A directive becomes cufc_offload_begin, one
   call for each variable, and cufc_offload_end. A site is the "file:line" of the directive, and a
   name is the user's spelling of the data, for messages. This suits every C standard. */
#ifndef CUFC_OFFLOAD_H
#define CUFC_OFFLOAD_H

#include "offload_actions.h"

enum cufc_offload_verb {
    CUFC_OFFLOAD_MAP, /* for the length of the region */
    CUFC_OFFLOAD_ENTER,
    CUFC_OFFLOAD_EXIT,  /* add CUFC_ACC_OPTIONAL */
    CUFC_OFFLOAD_UPDATE /* add that, or CUFC_ACC_PRESENT */
};

void cufc_offload_begin(const char *site, int kind, long queue, int condition, int device);
void cufc_offload_end(void);

/* Whether the innermost directive's condition holds, and its device is no host. If not, the calls
   below do nothing. */
int cufc_offload_is_active(void);

/* `base` is the pointer of which the bytes are a subarray, or null. */
void cufc_offload_data(enum cufc_offload_verb verb, const char *name, const void *start,
                       unsigned long bytes, int actions, const void *base);

/* Points the device's copy of the pointer at `holder`, if it has one, at the copy of its target.
   Attach after the data calls, for MAP or ENTER, and detach before them. */
void cufc_offload_attach(enum cufc_offload_verb verb, const void *holder);
void cufc_offload_detach(const void *holder, int actions);

/* The device's address for a pointer of unknown extent, or the pointer itself if its target has no
   copy. CUFC_ACC_PRESENT stops the program if the device cannot reach that, and CUFC_ACC_OUT says
   that the target may be written. Outside a compute region this is `use_device`, and outside any
   region it gives the pointer itself. */
void *cufc_offload_pointer(const char *name, const void *pointer, int actions);

/* Likewise for an array, which is copied for the length of the region if it has no copy. */
void *cufc_offload_array(const char *name, const void *start, unsigned long bytes, int actions);

/* Until the region ends, a scalar that is present stands for the device's copy. */
void cufc_offload_borrow(void *scalar, unsigned long bytes, int actions);

/* Gives the device's values of some bytes if they are present, or else the host's. */
void cufc_offload_read(void *value, const void *host, unsigned long bytes);

/* The device's address of declared data, for a routine; it needs no region. With CUFC_ACC_OPTIONAL
   the data is only linked, and a region copies it if it is absent. */
void *cufc_offload_export(const char *name, const void *start, unsigned long bytes, int actions);

/* Makes static data present on every device from now on. With CUFC_ACC_IN each copy starts with the
   present values. This needs no region and starts no GPU, so a constructor may call it. */
void cufc_offload_declare(const char *name, const void *start, unsigned long bytes, int actions);

/* OpenMP's `requires unified_shared_memory`. Its data directives then do nothing, and each target
   region copies in what it cannot reach, and back what it changes. A constructor may call this. */
void cufc_offload_unify_memory(void);

/* The queue `waiter`, or the host for CUFC_ACC_NO_QUEUE, waits for a device's queue. */
void cufc_offload_wait(const char *site, long queue, long waiter, int device);

#endif
