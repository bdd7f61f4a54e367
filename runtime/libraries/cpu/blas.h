// Calling the host's BLAS and LAPACK on device memory.
#ifndef CUFC_LIBRARIES_CPU_BLAS_H
#define CUFC_LIBRARIES_CPU_BLAS_H

#include "libraries/api.h"

#include <stdbool.h>

#include "libraries/cusolver_prototypes.inc"

// Fortran's hidden argument: the length of a one-letter string.
#define LETTER ((size_t)1)

// A routine of the host's BLAS or LAPACK. The linker would prefer a procedure of the program's own
// that has the same name, so it is looked up in the library.
#define HOST_BLAS(Result, symbol) HOST_BLAS_NAMED(Result, symbol)
#define HOST_BLAS_NAMED(Result, symbol) ((Result(*)(const void *, ...))cufc_cpu_find_blas(#symbol))
void *cufc_cpu_find_blas(const char *symbol);

// The letter for a value of an enumeration, or one that BLAS rejects.
const char *cufc_cpu_letter(const char *letters, int choice);

// Calls to BLAS and LAPACK go between these, which nest. The second returns a cuBLAS status:
// whether the library rejected an argument.
void cufc_cpu_enter_blas(void);
int cufc_cpu_leave_blas(void);

// Makes that status say so.
void cufc_cpu_reject_argument(void);

// All the libraries have 1 for NOT_INITIALIZED.
#define ENTER_BLAS(handle)                                                                         \
    do {                                                                                           \
        if (!(handle))                                                                             \
            return CUBLAS_STATUS_NOT_INITIALIZED;                                                  \
        cufc_cpu_enter_blas();                                                                     \
    } while (0)

// Zeroed memory for the caller to free. Stops the program if there is none.
void *cufc_cpu_workspace(int64_t elements, size_t size);

// Calls the routine whose name has the letter of a cudaDataType after `prefix`.
#define CALL_BY_TYPE(prefix, type, otherwise, real_name, complex_name, ...)                        \
    ((type) == CUDA_R_32F   ? prefix##S##real_name(__VA_ARGS__)                                    \
     : (type) == CUDA_R_64F ? prefix##D##real_name(__VA_ARGS__)                                    \
     : (type) == CUDA_C_32F ? prefix##C##complex_name(__VA_ARGS__)                                 \
     : (type) == CUDA_C_64F ? prefix##Z##complex_name(__VA_ARGS__)                                 \
                            : (otherwise))

// What a handle of any library holds.
typedef struct {
    cudaStream_t stream;
    int pointer_mode, atomics_mode, math_mode;
} cufc_cpu_handle;

#endif
