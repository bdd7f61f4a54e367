// Page-locks the host arrays that queued copies keep moving, so that the device reaches them
// directly. Locking costs as much as several copies, so an array must earn it.
#ifndef CUFC_COPY_PINNING_H
#define CUFC_COPY_PINNING_H

#include "core/section.h"

// Notes that a copy of `moved` bytes of an array is about to be queued. The array must keep its
// memory until cufc_unpin(), which Fortran's deallocation of it calls.
void cufc_offer_for_pinning(char *array, size_t bytes, size_t moved);

// Forgets the array that holds the address, if any, after its queued copies.
void cufc_unpin(const void *address);

// Makes that array pageable for good, since the program gives it to CUDA itself.
void cufc_leave_pageable(const void *address);
// Likewise if the section starts in it and ends outside, since CUDA refuses such a copy.
void cufc_prepare_pinned_copy(const cufc_section *host);

// From now on, the device is not to read that array directly.
void cufc_stage_reads(const void *address);

typedef enum { CUFC_PAGEABLE, CUFC_PINNED_FOR_WRITES, CUFC_PINNED_BOTH_WAYS } cufc_pinning;

// Whether the runtime has locked the address without the program's knowledge.
cufc_pinning cufc_pinning_of(const void *address);

#endif
