// cuSOLVER's dense routines on the host's LAPACK. They allocate their own workspace, so they ask
// the program for one element.
#include "host/stop.h"
#include "libraries/cpu/blas.h"

#include <complex.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// The workspace arguments go unused.
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

#include "libraries/cusolver_cpu.inc"

#define UPLO(choice) cufc_cpu_letter(CUFC_LETTERS_uplo, choice)
#define OP(choice) cufc_cpu_letter(CUFC_LETTERS_op, choice)
#define SIDE(choice) cufc_cpu_letter(CUFC_LETTERS_side, choice)
#define JOB(choice) cufc_cpu_letter("NV", choice)

static int leave(void)
{
    return cufc_cpu_leave_blas() == CUBLAS_STATUS_SUCCESS ? CUSOLVER_STATUS_SUCCESS
                                                          : CUSOLVER_STATUS_INVALID_VALUE;
}

// Twice as much as asked for, because OpenBLAS reads past the end. Untouched pages cost nothing.
static void *workspace(int elements, size_t size)
{
    void *memory = calloc((size_t)MAX(elements, 1), 2 * size);
    if (!memory)
        cufc_stop(NULL, "out of memory for LAPACK's workspace");
    return memory;
}

// Makes the call twice: to learn how long `own` and `length` should be, and to do the work.
#define WITH_WORKSPACE(call)                                                                       \
    do {                                                                                           \
        T best = 0, *own = &best;                                                                  \
        int length = -1;                                                                           \
        call;                                                                                      \
        if (*info != 0)                                                                            \
            break;                                                                                 \
        length = (int)(creal(best) * 1.001) + 1; /* a float may have rounded it down */            \
        own = workspace(length, sizeof(T));                                                        \
        call;                                                                                      \
        free(own);                                                                                 \
    } while (0)

#define ROUTINES "libraries/cpu/cusolver.inc"
#include "libraries/cpu/precisions.inc"

static int create(void **handle)
{
    *handle = calloc(1, sizeof(cufc_cpu_handle));
    return *handle ? CUSOLVER_STATUS_SUCCESS : CUSOLVER_STATUS_ALLOC_FAILED;
}

static int check(const void *handle)
{
    return handle ? CUSOLVER_STATUS_SUCCESS : CUSOLVER_STATUS_NOT_INITIALIZED;
}

#define OBJECT(Name)                                                                               \
    int cusolverDnCreate##Name(void **object)                                                      \
    {                                                                                              \
        return create(object);                                                                     \
    }                                                                                              \
    int cusolverDnDestroy##Name(void *object)                                                      \
    {                                                                                              \
        int status = check(object);                                                                \
        free(object);                                                                              \
        return status;                                                                             \
    }

OBJECT()
OBJECT(Params)
OBJECT(SyevjInfo)

int cusolverDnSetStream(void *handle, cudaStream_t stream)
{
    ENTER_BLAS(handle);
    ((cufc_cpu_handle *)handle)->stream = stream;
    return leave();
}

int cusolverDnGetStream(void *handle, cudaStream_t *stream)
{
    ENTER_BLAS(handle);
    *stream = ((cufc_cpu_handle *)handle)->stream;
    return leave();
}

// The Jacobi solvers are direct ones here, which meet any tolerance.
int cusolverDnXsyevjSetTolerance(void *info, double tolerance)
{
    return check(info);
}

int cusolverDnXsyevjSetMaxSweeps(void *info, int max_sweeps)
{
    return check(info);
}

// Calls the routine for a cudaDataType. LAPACK's sizes have 32 bits.
#define BY_TYPE(type, largest, real_name, complex_name, ...)                                       \
    ((largest) > INT_MAX    ? CUSOLVER_STATUS_NOT_SUPPORTED                                        \
     : (type) == CUDA_R_32F ? cusolverDnS##real_name(__VA_ARGS__)                                  \
     : (type) == CUDA_R_64F ? cusolverDnD##real_name(__VA_ARGS__)                                  \
     : (type) == CUDA_C_32F ? cusolverDnC##complex_name(__VA_ARGS__)                               \
     : (type) == CUDA_C_64F ? cusolverDnZ##complex_name(__VA_ARGS__)                               \
                            : CUSOLVER_STATUS_INVALID_VALUE)

int cusolverDnXpotrf(void *handle, void *params, int uplo, int64_t n, int type, void *A,
                     int64_t lda, int compute_type, void *on_device, int64_t device_bytes,
                     void *on_host, int64_t host_bytes, int *info)
{
    return BY_TYPE(type, MAX(n, lda), potrf, potrf, handle, uplo, (int)n, A, (int)lda, NULL, 0,
                   info);
}

int cusolverDnXpotrs(void *handle, void *params, int uplo, int64_t n, int64_t nrhs, int type,
                     void *A, int64_t lda, int type_of_b, void *B, int64_t ldb, int *info)
{
    if (type_of_b != type)
        return CUSOLVER_STATUS_INVALID_VALUE;
    return BY_TYPE(type, n | nrhs | lda | ldb, potrs, potrs, handle, uplo, (int)n, (int)nrhs, A,
                   (int)lda, B, (int)ldb, info);
}

int cusolverDnXgetrf(void *handle, void *params, int64_t m, int64_t n, int type, void *A,
                     int64_t lda, int64_t *pivots, int compute_type, void *on_device,
                     int64_t device_bytes, void *on_host, int64_t host_bytes, int *info)
{
    ENTER_BLAS(handle);
    int *narrow = workspace((int)MIN(m, n), sizeof(int));
    int status = BY_TYPE(type, m | n | lda, getrf, getrf, handle, (int)m, (int)n, A, (int)lda, NULL,
                         pivots ? narrow : NULL, info);
    for (int i = 0; status == CUSOLVER_STATUS_SUCCESS && pivots && i < MIN(m, n); i++)
        pivots[i] = narrow[i];
    free(narrow);
    leave();
    return status;
}

int cusolverDnXgetrs(void *handle, void *params, int trans, int64_t n, int64_t nrhs, int type,
                     void *A, int64_t lda, int64_t *pivots, int type_of_b, void *B, int64_t ldb,
                     int *info)
{
    if (type_of_b != type)
        return CUSOLVER_STATUS_INVALID_VALUE;
    ENTER_BLAS(handle);
    int *narrow = workspace((int)n, sizeof(int));
    for (int i = 0; pivots && i < (int)n; i++)
        narrow[i] = (int)pivots[i];
    int status = BY_TYPE(type, n | nrhs | lda | ldb, getrs, getrs, handle, trans, (int)n, (int)nrhs,
                         A, (int)lda, pivots ? narrow : NULL, B, (int)ldb, info);
    free(narrow);
    leave();
    return status;
}

int cusolverDnXsyevd(void *handle, void *params, int jobz, int uplo, int64_t n, int type, void *A,
                     int64_t lda, int type_of_w, void *W, int compute_type, void *on_device,
                     int64_t device_bytes, void *on_host, int64_t host_bytes, int *info)
{
    return BY_TYPE(type, MAX(n, lda), syevd, heevd, handle, jobz, uplo, (int)n, A, (int)lda, W,
                   NULL, 0, info);
}
// NOLINTEND(misc-unused-parameters)
