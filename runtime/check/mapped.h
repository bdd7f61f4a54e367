// The check of mapped data, which has one copy on the host and one on the device. Call these only
// if cufc_is_checking. Each names the data by an address in the device's copy.
#ifndef CUFC_CHECK_MAPPED_H
#define CUFC_CHECK_MAPPED_H

#include "check/shadow.h"
#include "check/switches.h"

#include <cuda_runtime_api.h>

// ---- For whoever keeps the two copies ----

// For contiguous memory, which stays in place until it is unmapped. `site` may be null.
void cufc_check_mapping(const char *site, void *host, void *device, size_t bytes);
void cufc_check_unmapping(const void *device);

// A launch may be given `address` for this data, though it can lie outside: only a section is
// there.
void cufc_check_address(const void *device, const void *address);

// A region begins or ends its launches.
void cufc_check_launching(bool is_launching);

// After a copy between the two has been started.
void cufc_check_transfer(const void *device, size_t bytes);

// Anything may have written the device's copy.
void cufc_check_unseen_writes(const void *device);

// A region takes the device's value of a scalar, to give to its launches. If it also `assigns` it,
// only a reduction is known to read it.
void cufc_check_scalar(const char *site, const void *device, size_t bytes, bool assigns);
// The host's variable, which stood in for the device's during a region, has its own value again.
void cufc_check_scalar_restored(const char *site, const void *device, size_t bytes, bool assigned);
// An asynchronous region assigns a scalar that is not on the device.
void cufc_check_queued_scalar(const void *host, size_t bytes);
void cufc_check_end_of_region(const char *site, cudaStream_t stream);

// ---- For the checks of accesses ----

void cufc_make_valid(const void *start, size_t bytes);

static inline cufc_finding cufc_device_finding(const cufc_cell *invalid)
{
    return invalid->roles & CUFC_WAS_NEVER_SENT ? CUFC_DEVICE_COPY_IS_UNSET
                                                : CUFC_DEVICE_COPY_IS_STALE;
}

// Whether a word of the host's that is marked as stale still holds the value that it had then.
// Libraries write unseen.
bool cufc_is_still_stale(uintptr_t word);

#endif
