// The types of the generated prototypes, and cuBLAS's routines with what its classic names need.
#ifndef CUFC_LIBRARIES_API_H
#define CUFC_LIBRARIES_API_H

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

#ifndef CUFC_BACKEND_CPU
#include <library_types.h>
#endif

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
    size_t bytes; // 0 for a real or an integer whose type another argument gives
    bool is_complex, is_changed;
    void *on_device;  // where it came from, if it has been fetched
    void *misaligned; // likewise: the libraries need a complex number aligned to its whole size
    _Alignas(16) char copy[5 * sizeof(double)];
} cufc_scalar;

// Returns the pointer mode that suits all the scalars, fetching those on the device if others are
// on the host. `chosen` is the program's own mode. The second stores what was fetched and changed.
int cufc_begin_scalars(cufc_scalar *scalars, int count, int chosen, cudaStream_t stream);
void cufc_end_scalars(const cufc_scalar *scalars, int count, cudaStream_t stream);

// The size of a complex cudaDataType, and 0 for any other.
static inline size_t cufc_complex_bytes(int type)
{
    return type == CUDA_C_64F ? sizeof(cufc_c8) : type == CUDA_C_32F ? sizeof(cufc_c4) : 0;
}

// A device array that the library needs aligned further than Fortran promises.
typedef struct {
    void **argument;
    const char *name;
    size_t alignment; // or 0
    bool is_kept;     // the library goes on using it after the call
    char *home;       // where it came from, if it has been copied
    char *before;     // what the copy held at first, on the host
    size_t bytes;
} cufc_array;

// Exchanges each misaligned array for a copy. The second stores what the routine changed.
void cufc_begin_arrays(const char *routine, cufc_array *arrays, int count);
void cufc_end_arrays(const char *routine, const cufc_array *arrays, int count);

#endif
