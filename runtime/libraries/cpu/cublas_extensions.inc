// The body of cublas_extensions.c, for one precision.

int LOWER(cublasI, amin_v2)(void *handle, int n, T *x, int incx, int *res)
{
    ENTER_BLAS(handle);
    R least = 0;
    *res = 0;
    for (int i = 0; i < n && incx > 0; i++) {
        T element = AT(x, incx, 0, i);
        R size = (R)(fabs(creal(element)) + fabs(cimag(element)));
        if (i == 0 || size < least) {
            least = size;
            *res = i + 1;
        }
    }
    return cufc_cpu_leave_blas();
}

// Unlike BLAS's, this one leaves its result in a third matrix.
int UPPER(cublas, trmm_v2)(void *handle, int side, int uplo, int trans, int diag, int m, int n,
                           T *alpha, T *A, int lda, T *B, int ldb, T *C, int ldc)
{
    if (m < 0 || ldb < m || ldc < m)
        return CUBLAS_STATUS_INVALID_VALUE;
    ENTER_BLAS(handle);
    for (int j = 0; j < n && C != B; j++)
        memmove(&AT(C, ldc, 0, j), &AT(B, ldb, 0, j), (size_t)m * sizeof(T));
    LAPACK(trmm)
    (cufc_cpu_letter(CUFC_LETTERS_side, side), cufc_cpu_letter(CUFC_LETTERS_uplo, uplo),
     cufc_cpu_letter(CUFC_LETTERS_op, trans), cufc_cpu_letter(CUFC_LETTERS_diag, diag), &m, &n,
     alpha, A, &lda, C, &ldc, LETTER, LETTER, LETTER, LETTER);
    return cufc_cpu_leave_blas();
}

// A matrix whose factor is zero is not read.
static T LOWER(term_, )(T factor, int op, const T *matrix, int rows, int i, int j)
{
    if (factor == 0)
        return 0;
    T element = op == CUBLAS_OP_N ? AT(matrix, rows, i, j) : AT(matrix, rows, j, i);
    return factor * (op == CUBLAS_OP_C ? CONJUGATE(element) : element);
}

int UPPER(cublas, geam)(void *handle, int transa, int transb, int m, int n, T *alpha, T *A, int lda,
                        T *beta, T *B, int ldb, T *C, int ldc)
{
    if (m < 0 || n < 0 || ldc < m || (A == C && transa != CUBLAS_OP_N) ||
        (B == C && transb != CUBLAS_OP_N))
        return CUBLAS_STATUS_INVALID_VALUE;
    ENTER_BLAS(handle);
    for (int j = 0; j < n; j++)
        for (int i = 0; i < m; i++)
            AT(C, ldc, i, j) = LOWER(term_, )(*alpha, transa, A, lda, i, j) +
                               LOWER(term_, )(*beta, transb, B, ldb, i, j);
    return cufc_cpu_leave_blas();
}

int UPPER(cublas, dgmm)(void *handle, int mode, int m, int n, T *A, int lda, T *x, int incx, T *C,
                        int ldc)
{
    if (m < 0 || n < 0 || lda < m || ldc < m)
        return CUBLAS_STATUS_INVALID_VALUE;
    ENTER_BLAS(handle);
    bool left = mode == CUBLAS_SIDE_LEFT;
    int first = incx < 0 ? (left ? m : n) - 1 : 0;
    for (int j = 0; j < n; j++)
        for (int i = 0; i < m; i++)
            AT(C, ldc, i, j) = AT(A, lda, i, j) * AT(x, incx, 0, (left ? i : j) - first);
    return cufc_cpu_leave_blas();
}

int UPPER(cublas, gemmBatched)(void *handle, int transa, int transb, int m, int n, int k, T *alpha,
                               void **A, int lda, void **B, int ldb, T *beta, void **C, int ldc,
                               int count)
{
    ENTER_BLAS(handle);
    for (int i = 0; i < count; i++)
        UPPER(cublas, gemm_v2)
    (handle, transa, transb, m, n, k, alpha, A[i], lda, B[i], ldb, beta, C[i], ldc);
    return cufc_cpu_leave_blas();
}

int UPPER(cublas, gemmStridedBatched)(void *handle, int transa, int transb, int m, int n, int k,
                                      T *alpha, T *A, int lda, int64_t strideA, T *B, int ldb,
                                      int64_t strideB, T *beta, T *C, int ldc, int64_t strideC,
                                      int count)
{
    ENTER_BLAS(handle);
    for (int i = 0; i < count; i++)
        UPPER(cublas, gemm_v2)
    (handle, transa, transb, m, n, k, alpha, A + i * strideA, lda, B + i * strideB, ldb, beta,
     C + i * strideC, ldc);
    return cufc_cpu_leave_blas();
}

int UPPER(cublas, gemvBatched)(void *handle, int trans, int m, int n, T *alpha, void **A, int lda,
                               void **x, int incx, T *beta, void **y, int incy, int count)
{
    ENTER_BLAS(handle);
    for (int i = 0; i < count; i++)
        UPPER(cublas, gemv_v2)(handle, trans, m, n, alpha, A[i], lda, x[i], incx, beta, y[i], incy);
    return cufc_cpu_leave_blas();
}

int UPPER(cublas, gemvStridedBatched)(void *handle, int trans, int m, int n, T *alpha, T *A,
                                      int lda, int64_t strideA, T *x, int incx, int64_t stridex,
                                      T *beta, T *y, int incy, int64_t stridey, int count)
{
    ENTER_BLAS(handle);
    for (int i = 0; i < count; i++)
        UPPER(cublas, gemv_v2)
        (handle, trans, m, n, alpha, A + i * strideA, lda, x + i * stridex, incx, beta,
         y + i * stridey, incy);
    return cufc_cpu_leave_blas();
}

int UPPER(cublas, trsmBatched)(void *handle, int side, int uplo, int trans, int diag, int m, int n,
                               T *alpha, void **A, int lda, void **B, int ldb, int count)
{
    ENTER_BLAS(handle);
    for (int i = 0; i < count; i++)
        UPPER(cublas, trsm_v2)(handle, side, uplo, trans, diag, m, n, alpha, A[i], lda, B[i], ldb);
    return cufc_cpu_leave_blas();
}

int UPPER(cublas, getrfBatched)(void *handle, int n, void **A, int lda, int *pivots, int *info,
                                int count)
{
    ENTER_BLAS(handle);
    for (int i = 0; i < count; i++)
        UPPER(cusolverDn, getrf)
    (handle, n, n, A[i], lda, NULL, pivots ? &AT(pivots, n, 0, i) : NULL, &info[i]);
    return cufc_cpu_leave_blas();
}

int UPPER(cublas, getrsBatched)(void *handle, int trans, int n, int nrhs, void **A, int lda,
                                int *pivots, void **B, int ldb, void *info, int count)
{
    ENTER_BLAS(handle);
    *(int *)info = 0;
    for (int i = 0; i < count; i++)
        UPPER(cusolverDn, getrs)
    (handle, trans, n, nrhs, A[i], lda, pivots ? &AT(pivots, n, 0, i) : NULL, B[i], ldb, info);
    return cufc_cpu_leave_blas();
}

int UPPER(cublas, getriBatched)(void *handle, int n, void **A, int lda, int *pivots, void **C,
                                int ldc, int *info, int count)
{
    if (n < 0 || lda < n || ldc < n)
        return CUBLAS_STATUS_INVALID_VALUE;
    ENTER_BLAS(handle);
    for (int k = 0; k < count; k++) {
        T *factors = A[k], *inverse = C[k];
        info[k] = 0;
        for (int j = n - 1; j >= 0; j--) {
            for (int i = 0; i < n; i++)
                AT(inverse, ldc, i, j) = (T)(i == j);
            if (AT(factors, lda, j, j) == 0)
                info[k] = j + 1;
        }
        if (info[k] == 0)
            UPPER(cusolverDn, getrs)
        (handle, CUBLAS_OP_N, n, n, factors, lda, pivots ? &AT(pivots, n, 0, k) : NULL, inverse,
         ldc, &info[k]);
    }
    return cufc_cpu_leave_blas();
}

int UPPER(cublas, matinvBatched)(void *handle, int n, void **A, int lda, void **inverses, int ldc,
                                 int *info, int count)
{
    ENTER_BLAS(handle);
    void *factors = cufc_cpu_workspace((int64_t)lda * n, sizeof(T));
    int *pivots = cufc_cpu_workspace(n, sizeof(int));
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < n; j++)
            memcpy(&AT((T *)factors, lda, 0, j), &AT((T *)A[i], lda, 0, j), (size_t)n * sizeof(T));
        UPPER(cublas, getrfBatched)(handle, n, &factors, lda, pivots, &info[i], 1);
        UPPER(cublas, getriBatched)(handle, n, &factors, lda, pivots, &inverses[i], ldc, &info[i], 1);
    }
    free(pivots);
    free(factors);
    return cufc_cpu_leave_blas();
}

int UPPER(cublas, geqrfBatched)(void *handle, int m, int n, void **A, int lda, void **tau,
                                int *info, int count)
{
    ENTER_BLAS(handle);
    *info = 0;
    for (int i = 0; i < count; i++)
        UPPER(cusolverDn, geqrf)(handle, m, n, A[i], lda, tau[i], NULL, 0, info);
    return cufc_cpu_leave_blas();
}

int UPPER(cublas, tpttr)(void *handle, int uplo, int n, T *packed, T *A, int lda)
{
    ENTER_BLAS(handle);
    EACH_IN_TRIANGLE (i, j, uplo, n)
        AT(A, lda, i, j) = *packed++;
    return cufc_cpu_leave_blas();
}

int UPPER(cublas, trttp)(void *handle, int uplo, int n, T *A, int lda, T *packed)
{
    ENTER_BLAS(handle);
    EACH_IN_TRIANGLE (i, j, uplo, n)
        *packed++ = AT(A, lda, i, j);
    return cufc_cpu_leave_blas();
}

// One triangle of a product in which one factor is transposed by `op`.
static int LOWER(half_product_, )(void *handle, int uplo, int trans, int op, int n, int k, T *alpha,
                                  T *A, int lda, T *B, int ldb, const T *beta, T *C, int ldc)
{
    ENTER_BLAS(handle);
    T *whole = cufc_cpu_workspace((int64_t)n * n, sizeof(T)), zero = 0;
    bool plain = trans == CUBLAS_OP_N;
    UPPER(cublas, gemm_v2)(handle, plain ? CUBLAS_OP_N : op, plain ? op : CUBLAS_OP_N, n, n, k, alpha,
                           A, lda, B, ldb, &zero, whole, n);
    EACH_IN_TRIANGLE (i, j, uplo, n)
        AT(C, ldc, i, j) = AT(whole, n, i, j) + LOWER(term_, )(*beta, CUBLAS_OP_N, C, ldc, i, j);
    free(whole);
    return cufc_cpu_leave_blas();
}

int UPPER(cublas, syrkx)(void *handle, int uplo, int trans, int n, int k, T *alpha, T *A, int lda,
                         T *B, int ldb, T *beta, T *C, int ldc)
{
    return LOWER(half_product_, )(handle, uplo, trans, CUBLAS_OP_T, n, k, alpha, A, lda, B, ldb,
                                  beta, C, ldc);
}

#if IS_COMPLEX
int UPPER(cublas, herkx)(void *handle, int uplo, int trans, int n, int k, T *alpha, T *A, int lda,
                         T *B, int ldb, R *beta, T *C, int ldc)
{
    ENTER_BLAS(handle);
    LOWER(half_product_, )(handle, uplo, trans, CUBLAS_OP_C, n, k, alpha, A, lda, B, ldb,
                           &(T){*beta}, C, ldc);
    for (int i = 0; i < n; i++)
        AT(C, ldc, i, i) = (R)AT(C, ldc, i, i);
    return cufc_cpu_leave_blas();
}
#endif
