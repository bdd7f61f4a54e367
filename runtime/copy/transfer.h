// The routes that a copy can take. Sections conform and are not empty; their elements are either
// of one type and size, or numbers.
#ifndef CUFC_COPY_TRANSFER_H
#define CUFC_COPY_TRANSFER_H

#include "copy/kernels.h"

typedef struct {
    const char *site;
    cudaStream_t stream;
    const char *method; // how it went, for the trace
    bool host_is_pageable;
} cufc_transfer;

static inline bool cufc_converts(const cufc_section *to, const cufc_section *from)
{
    return to->element.type <= CUFC_COMPLEX &&
           (to->element.type != from->element.type || to->element.bytes != from->element.bytes);
}

// False only if they share no byte.
bool cufc_may_overlap(const cufc_section *to, const cufc_section *from);

void cufc_copy_in_host(const char *site, const cufc_section *to, const cufc_section *from);

// These two leave their work on the stream, where they can.
void cufc_copy_in_device(cufc_transfer *transfer, const cufc_section *to, const cufc_section *from);
void cufc_fill(cufc_transfer *transfer, const cufc_section *to, const cufc_section *host_value);

// Between host and device, in either direction. The host's side is finished with on return.
void cufc_copy_across(cufc_transfer *transfer, const cufc_section *to, const cufc_section *from,
                      bool to_device);

// Whether pageable data of this size crosses faster through the runtime's own pinned buffers.
bool cufc_stages_pageable(size_t bytes);

void cufc_finish(const cufc_transfer *transfer);

#endif
