// The routines of cuBLAS that BLAS lacks. Those that factorise go through cuSOLVER's stand-in.
#include "libraries/cpu/blas.h"

#include <complex.h>
#include <math.h>
#include <string.h>

#define AT(matrix, rows, i, j) (matrix)[(i) + (ptrdiff_t)(j) * (rows)]

#define ROUTINES "libraries/cpu/cublas_extensions.inc"
#include "libraries/cpu/precisions.inc"
