// cuBLAS on the host's BLAS: handles, copies, and the routines that BLAS has.
#include "libraries/cpu/blas.h"

#include <stdlib.h>

#include "libraries/cublas_cpu.inc"

int cublasCreate_v2(void **handle)
{
    *handle = calloc(1, sizeof(cufc_cpu_handle));
    return *handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED;
}

int cublasDestroy_v2(void *handle)
{
    int status = handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
    free(handle);
    return status;
}

int cublasGetVersion_v2(void *handle, int *version)
{
    (void)handle;
    *version = 10 * CUDART_VERSION;
    return CUBLAS_STATUS_SUCCESS;
}

// The settings are kept, but none changes a result here.
#define SETTING(Name, Type, member)                                                                \
    int cublasSet##Name(void *handle, Type value)                                                  \
    {                                                                                              \
        ENTER_BLAS(handle);                                                                        \
        ((cufc_cpu_handle *)handle)->member = value;                                               \
        return cufc_cpu_leave_blas();                                                              \
    }                                                                                              \
    int cublasGet##Name(void *handle, __typeof__(Type) *value)                                     \
    {                                                                                              \
        ENTER_BLAS(handle);                                                                        \
        *value = ((cufc_cpu_handle *)handle)->member;                                              \
        return cufc_cpu_leave_blas();                                                              \
    }

SETTING(Stream_v2, cudaStream_t, stream)
SETTING(PointerMode_v2, int, pointer_mode)
SETTING(AtomicsMode, int, atomics_mode)
SETTING(MathMode, int, math_mode)

static int copy_matrix(int rows, int columns, int size, const void *from, int from_rows, void *to,
                       int to_rows, cudaStream_t stream)
{
    if (rows < 0 || columns < 0 || size <= 0 || from_rows < rows || to_rows < rows)
        return CUBLAS_STATUS_INVALID_VALUE;
    size_t bytes = (size_t)size;
    cudaError_t error = cudaMemcpy2DAsync(to, to_rows * bytes, from, from_rows * bytes,
                                          rows * bytes, (size_t)columns, cudaMemcpyDefault, stream);
    return error == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_MAPPING_ERROR;
}

#define COPIES(Verb)                                                                               \
    int cublas##Verb##MatrixAsync(int rows, int cols, int size, void *A, int lda, void *B,         \
                                  int ldb, cudaStream_t stream)                                    \
    {                                                                                              \
        return copy_matrix(rows, cols, size, A, lda, B, ldb, stream);                              \
    }                                                                                              \
    int cublas##Verb##Matrix(int rows, int cols, int size, void *A, int lda, void *B, int ldb)     \
    {                                                                                              \
        return copy_matrix(rows, cols, size, A, lda, B, ldb, NULL);                                \
    }                                                                                              \
    int cublas##Verb##VectorAsync(int n, int size, void *x, int incx, void *y, int incy,           \
                                  cudaStream_t stream)                                             \
    {                                                                                              \
        return copy_matrix(1, n, size, x, incx, y, incy, stream);                                  \
    }                                                                                              \
    int cublas##Verb##Vector(int n, int size, void *x, int incx, void *y, int incy)                \
    {                                                                                              \
        return copy_matrix(1, n, size, x, incx, y, incy, NULL);                                    \
    }

COPIES(Set)
COPIES(Get)

// The rest of the classic C interface, for programs that declare it themselves.

int cublasInit(void)
{
    return cufc_cublas_start();
}

int cublasShutdown(void)
{
    return cufc_cublas_shut_down();
}

int cublasSetKernelStream(cudaStream_t stream)
{
    return cublasSetStream_v2(cufc_cublas_handle(), stream);
}

// A classic routine that fails stops the program, so no error is ever pending.
int cublasGetError(void)
{
    return CUBLAS_STATUS_SUCCESS;
}
