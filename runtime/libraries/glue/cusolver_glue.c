// The routines of cuSOLVER that take complex arrays, as Fortran calls them.
#include "libraries/api.h"

#include "libraries/cusolver_prototypes.inc"

#include "libraries/cusolver_glue.inc"
