// Assignment between sections in any memory.
#ifndef CUFC_COPY_COPY_H
#define CUFC_COPY_COPY_H

#include "core/section.h"

#include <cuda_runtime.h>

// to = from, as Fortran defines it, after the earlier work of the default stream. Only a copy
// within one device's own memory, or a fill of it, may be unfinished on return.
void cufc_copy(const char *site, const cufc_section *to, const cufc_section *from);
void cufc_copy_bytes(const char *site, void *to, const void *from, size_t bytes);
void cufc_copy_on_stream(const char *site, const cufc_section *to, const cufc_section *from,
                         cudaStream_t stream);

// Whether `other` is a scalar or has the array's shape.
bool cufc_conforms(const cufc_section *array, const cufc_section *other);
// Stops the program unless `from` conforms.
void cufc_check_shapes(const char *site, const cufc_section *to, const cufc_section *from);
// Programs written for nvfortran assign between arrays whose last dimensions differ in length. This
// shortens the longer, with a warning.
void cufc_fit_to_shorter(const char *site, cufc_section *to, cufc_section *from);

#endif
