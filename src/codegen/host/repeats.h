// Specifications that say again what was already said, which nvfortran only warns of.
#ifndef CUFC_CODEGEN_HOST_REPEATS_H
#define CUFC_CODEGEN_HOST_REPEATS_H

#include "codegen/host/patcher.h"

// Takes them out of a unit's patched declarations, with a warning.
void forgive_repeats(Patcher *patcher, const Unit *unit);

#endif
