// The routines of cuFFT that take complex arrays, as Fortran calls them.
#include "libraries/api.h"

#include "libraries/cufft_prototypes.inc"

#include "libraries/cufft_glue.inc"
