// Hands a large product of matrices to cuBLAS, which is loaded when the first one is met.
#include "core/events.h"
#include "core/stop.h"
#include "core/streams.h"
#include "memory/memory.h"

#include <cufc/product.h>

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

// Below this many multiplications, the region's own kernel has finished before cuBLAS has started.
enum { FEWEST_PRODUCTS = 1 << 22, MOST_DEVICES = 64 };

typedef int gemm_routine(void *handle, int turns_a, int turns_b, int64_t m, int64_t n, int64_t k,
                         const void *alpha, const void *a, int64_t lda, const void *b, int64_t ldb,
                         const void *beta, void *c, int64_t ldc);

static struct {
    int (*create)(void **handle);
    int (*destroy)(void *handle);
    int (*set_stream)(void *handle, cudaStream_t stream);
    gemm_routine *gemm[2][2]; // by whether they are complex, and double
} blas;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *handles[MOST_DEVICES];

static void load_blas(void)
{
    char name[32];
    snprintf(name, sizeof name, "libcublas.so.%d", CUDART_VERSION / 1000);
    void *library = dlopen(name, RTLD_LAZY);
    if (!library) {
        cufc_trace("%s was not found, so matmul runs as a plain loop", name);
        return;
    }
    *(void **)&blas.create = dlsym(library, "cublasCreate_v2");
    *(void **)&blas.destroy = dlsym(library, "cublasDestroy_v2");
    *(void **)&blas.set_stream = dlsym(library, "cublasSetStream_v2");
    for (int kind = 0; kind < 4; kind++) {
        snprintf(name, sizeof name, "cublas%cgemm_v2_64", "SDCZ"[kind]);
        *(void **)&blas.gemm[kind / 2][kind % 2] = dlsym(library, name);
    }
}

static void forget_handle(void)
{
    void **handle = &handles[cufc_current_device(NULL) % MOST_DEVICES];
    if (*handle)
        blas.destroy(*handle);
    *handle = NULL;
}

CUFC_OBSERVE(CUFC_DEVICE_RESETS, forget_handle);

// The leading dimension of a matrix whose columns, or else whose rows, are contiguous; 0 for
// another.
static int64_t leading(cufc_matrix matrix, int64_t rows, int64_t columns, int *is_turned)
{
    *is_turned = matrix.down != 1;
    if (*is_turned)
        return matrix.across == 1 && matrix.down >= columns ? matrix.down : 0;
    return matrix.across >= rows ? matrix.across : 0;
}

bool cufc_multiply(const cufc_config *config, const char *site, const cufc_product *product)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static const float single_one[2] = {1, 0};
    static const double double_one[2] = {1, 0}, zero[2];
    const int64_t m = product->rows, n = product->columns, k = product->terms;
    int turns_a = 0, turns_b = 0, turns_c = 0;
    const int64_t lda = leading(product->left, m, k, &turns_a),
                  ldb = leading(product->right, k, n, &turns_b),
                  ldc = leading(product->result, m, n, &turns_c);
    // Fortran aligns a complex number like its parts, and cuBLAS loads it whole.
    const uintptr_t addresses = (uintptr_t)product->left.first | (uintptr_t)product->right.first |
                                (uintptr_t)product->result.first;
    if (product->is_complex && addresses % (product->is_double ? sizeof zero : sizeof single_one))
        return false;
    if (m < 1 || n < 1 || (double)m * (double)n * (double)k < FEWEST_PRODUCTS || !lda || !ldb ||
        !ldc || turns_c || cufc_is_being_captured(config->stream))
        return false;
    pthread_once(&once, load_blas);
    gemm_routine *gemm = blas.gemm[product->is_complex][product->is_double];
    if (!gemm)
        return false;
    cufc_send_held();
    cufc_order_after_wait(config->stream);
    pthread_mutex_lock(&lock);
    void **handle = &handles[cufc_current_device(site) % MOST_DEVICES];
    const bool is_started =
        (*handle || blas.create(handle) == 0) && blas.set_stream(*handle, config->stream) == 0 &&
        gemm(*handle, turns_a, turns_b, m, n, k,
             product->is_double ? (const void *)double_one : single_one, product->left.first, lda,
             product->right.first, ldb, zero, product->result.first, ldc) == 0;
    pthread_mutex_unlock(&lock);
    if (is_started)
        cufc_trace("%s: matmul of %lld x %lld by %lld x %lld, by cuBLAS", site, (long long)m,
                   (long long)k, (long long)k, (long long)n);
    return is_started;
}
