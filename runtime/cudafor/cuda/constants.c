// Fails the build if one of cudafor's constants differs from the toolkit's.
#include <driver_types.h>
#include <library_types.h>

#define CONSTANT(name, value) _Static_assert((int)(name) == (value), #name " has changed");
#include "cudafor/cudafor_constants.inc"
