// The types of the generated prototypes, and cuBLAS's routines with what its classic names need.
#ifndef CUFC_LIBRARIES_API_H
#define CUFC_LIBRARIES_API_H

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

typedef float _Complex cufc_c4;
typedef double _Complex cufc_c8;

#include "libraries/cublas_prototypes.inc"

// BLAS's letters, in the order of cuBLAS's enumerations.
#define CUFC_LETTERS_op "NTC"
#define CUFC_LETTERS_uplo "LU"
#define CUFC_LETTERS_side "LR"
#define CUFC_LETTERS_diag "NU"

// The position of a letter of either case, or -1.
int cufc_cublas_choice(const char *letters, char letter);

// The handle that the classic names use on the current device.
void *cufc_cublas_handle(void);
int cufc_cublas_start(void);
int cufc_cublas_shut_down(void);

// The classic names return no status, so a failure stops the program.
void cufc_cublas_check(int status, const char *routine);

// An argument that the library reads or writes on the host or the device, by its pointer mode.
typedef struct {
    void **argument;
    size_t bytes; // 0 where another argument gives the type
    bool is_changed;
    void *on_device;  // where it came from, if it has been fetched
    void *misaligned; // likewise: the libraries load a double complex as 16 aligned bytes
    _Alignas(16) char copy[5 * sizeof(double)];
} cufc_scalar;

// Returns the pointer mode that suits all the scalars, fetching those on the device if others are
// on the host. `chosen` is the program's own mode. The second stores what was fetched and changed.
int cufc_begin_scalars(cufc_scalar *scalars, int count, int chosen, cudaStream_t stream);
void cufc_end_scalars(const cufc_scalar *scalars, int count, cudaStream_t stream);

#endif
