// Calling the host's BLAS and LAPACK on device memory.
#ifndef CUFC_LIBRARIES_CPU_BLAS_H
#define CUFC_LIBRARIES_CPU_BLAS_H

#include "libraries/api.h"

#include <stdbool.h>

#include "libraries/cusolver_prototypes.inc"

// Fortran's hidden argument: the length of a one-letter string.
#define LETTER ((size_t)1)

// The letter for a value of an enumeration, or one that BLAS rejects.
const char *cufc_cpu_letter(const char *letters, int choice);

// Calls to BLAS and LAPACK go between these, which nest. The second returns a cuBLAS status:
// whether the library rejected an argument.
void cufc_cpu_enter_blas(void);
int cufc_cpu_leave_blas(void);

// Makes that status say so.
void cufc_cpu_reject_argument(void);

// Both libraries have 1 for NOT_INITIALIZED.
#define ENTER_BLAS(handle)                                                                         \
    do {                                                                                           \
        if (!(handle))                                                                             \
            return CUBLAS_STATUS_NOT_INITIALIZED;                                                  \
        cufc_cpu_enter_blas();                                                                     \
    } while (0)

// What a handle of either library holds.
typedef struct {
    cudaStream_t stream;
    int pointer_mode, atomics_mode, math_mode;
} cufc_cpu_handle;

#endif
