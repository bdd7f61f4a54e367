// Includes the file named by ROUTINES once for each precision, with these macros defined:
//
//   T, R          the element type and its real type
//   IS_COMPLEX    0 or 1
//   DATA_TYPE     its cudaDataType
//   UPPER(a, b)   a, the precision's letter, and b, pasted together
//   LOWER(a, b)   the same with the letter in lower case
//   EITHER(a, b)  a for real types and b for complex ones
#define PASTE_NOW(a, b, c) a##b##c
#define PASTE(a, b, c) PASTE_NOW(a, b, c)
#define LAPACK(name) HOST_BLAS(void, PASTE(LOWER(, ), name, _))
#define DATA_TYPE \
    _Generic((T)0, float: CUDA_R_32F, double: CUDA_R_64F, cufc_c4: CUDA_C_32F, cufc_c8: CUDA_C_64F)
#define CONJUGATE(x)                                                                               \
    _Generic((x), cufc_c4 : conjf, cufc_c8 : conj, float : crealf, double : creal)(x)

#define T float
#define R float
#define IS_COMPLEX 0
#define UPPER(a, b) PASTE(a, S, b)
#define LOWER(a, b) PASTE(a, s, b)
#include "libraries/one_precision.inc"

#define T double
#define R double
#define IS_COMPLEX 0
#define UPPER(a, b) PASTE(a, D, b)
#define LOWER(a, b) PASTE(a, d, b)
#include "libraries/one_precision.inc"

#define T cufc_c4
#define R float
#define IS_COMPLEX 1
#define UPPER(a, b) PASTE(a, C, b)
#define LOWER(a, b) PASTE(a, c, b)
#include "libraries/one_precision.inc"

#define T cufc_c8
#define R double
#define IS_COMPLEX 1
#define UPPER(a, b) PASTE(a, Z, b)
#define LOWER(a, b) PASTE(a, z, b)
#include "libraries/one_precision.inc"
