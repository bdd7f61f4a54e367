// A launch's configuration, from Fortran's descriptors.
#ifndef CUFC_LAUNCH_ARGUMENTS_H
#define CUFC_LAUNCH_ARGUMENTS_H

#include "core/section.h"

#ifdef __cplusplus
extern "C" {
#endif

// Only a directive loop has `bounds`. The last two may be absent.
void cufc_configure(cufc_config *config, const cufc_descriptor *grid, const cufc_descriptor *block,
                    const cufc_descriptor *bounds, const cufc_descriptor *shared_bytes,
                    const cufc_descriptor *stream);

#ifdef __cplusplus
}
#endif

#endif
