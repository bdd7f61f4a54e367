// Writes the host's part of an annotated C file.
#ifndef CUFC_CODEGEN_HOST_C_PATCH_H
#define CUFC_CODEGEN_HOST_C_PATCH_H

#include "lower/c/lower.h"

// The preprocessed text, with device code replaced by calls to the runtime (cufc/annotated.h).
// Every other token stays on its own line of its own file.
const char *c_patch_host(const CLowered *lowered);

#endif
