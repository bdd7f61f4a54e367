// The routines of cuSPARSE that take scalars or complex arrays, as Fortran calls them.
#include "libraries/api.h"

#include "libraries/cusparse_prototypes.inc"

#ifdef CUFC_BACKEND_CUDA
static size_t vector_alignment(void *vector)
{
    int64_t length = 0;
    void *values = NULL;
    int type = 0;
    cusparseDnVecGet(vector, &length, &values, &type);
    return cufc_complex_bytes(type);
}
#endif

#include "libraries/cusparse_glue.inc"
