// Contiguous device copies of strided actual arguments.
#ifndef CUFC_INTERPOSE_PACK_H
#define CUFC_INTERPOSE_PACK_H

#include "core/section.h"

// An unfinished MPI receive outlives its call. This is asked before each copy back, and returns
// true if it will do that later.
typedef bool cufc_unpack_hook(void *packed, const cufc_section *actual);
extern cufc_unpack_hook *_Atomic cufc_defer_unpack;

#endif
