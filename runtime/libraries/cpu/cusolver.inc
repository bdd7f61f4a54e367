// The routines of cusolver.c, for one precision.
// NOLINTBEGIN(misc-unused-parameters): the workspace arguments

#define SOLVER(name) UPPER(cusolverDn, name)
#define UNITARY(ending) PASTE(EITHER(or, un), ending, )
#define EIGEN(ending) PASTE(EITHER(sy, he), ending, )

int SOLVER(potrf)(void *handle, int uplo, int n, T *A, int lda, T *work, int lwork, int *info)
{
    ENTER_BLAS(handle);
    LAPACK(potrf)(UPLO(uplo), &n, A, &lda, info, LETTER);
    return leave();
}

int SOLVER(potri)(void *handle, int uplo, int n, T *A, int lda, T *work, int lwork, int *info)
{
    ENTER_BLAS(handle);
    LAPACK(potri)(UPLO(uplo), &n, A, &lda, info, LETTER);
    return leave();
}

int SOLVER(potrs)(void *handle, int uplo, int n, int nrhs, T *A, int lda, T *B, int ldb, int *info)
{
    ENTER_BLAS(handle);
    LAPACK(potrs)(UPLO(uplo), &n, &nrhs, A, &lda, B, &ldb, info, LETTER);
    return leave();
}

int SOLVER(potrfBatched)(void *handle, int uplo, int n, void **A, int lda, int *info, int count)
{
    ENTER_BLAS(handle);
    for (int i = 0; i < count; i++)
        SOLVER(potrf)(handle, uplo, n, A[i], lda, NULL, 0, &info[i]);
    return leave();
}

int SOLVER(potrsBatched)(void *handle, int uplo, int n, int nrhs, void **A, int lda, void **B,
                         int ldb, int *info, int count)
{
    ENTER_BLAS(handle);
    for (int i = 0; i < count; i++)
        SOLVER(potrs)(handle, uplo, n, nrhs, A[i], lda, B[i], ldb, info);
    return leave();
}

// LAPACK always pivots. Returns the position of the first zero on the diagonal, or 0.
static int LOWER(eliminate_, )(int m, int n, T *A, ptrdiff_t lda)
{
    for (int k = 0; k < MIN(m, n); k++) {
        T *pivot = &A[k * lda];
        if (pivot[k] == 0)
            return k + 1;
        for (int i = k + 1; i < m; i++)
            pivot[i] /= pivot[k];
        for (T *column = pivot + lda; column < A + n * lda; column += lda)
            for (int i = k + 1; i < m; i++)
                column[i] -= pivot[i] * column[k];
    }
    return 0;
}

int SOLVER(getrf)(void *handle, int m, int n, T *A, int lda, T *work, int *pivots, int *info)
{
    ENTER_BLAS(handle);
    if (pivots)
        LAPACK(getrf)(&m, &n, A, &lda, pivots, info);
    else if (lda < m)
        cufc_cpu_reject_argument();
    else
        *info = LOWER(eliminate_, )(m, n, A, lda);
    return leave();
}

int SOLVER(getrs)(void *handle, int trans, int n, int nrhs, T *A, int lda, int *pivots, T *B,
                  int ldb, int *info)
{
    ENTER_BLAS(handle);
    int *in_order = cufc_cpu_workspace(n, sizeof(int));
    for (int i = 0; i < n; i++)
        in_order[i] = i + 1;
    LAPACK(getrs)(OP(trans), &n, &nrhs, A, &lda, pivots ? pivots : in_order, B, &ldb, info, LETTER);
    free(in_order);
    return leave();
}

int SOLVER(geqrf)(void *handle, int m, int n, T *A, int lda, T *tau, T *work, int lwork, int *info)
{
    ENTER_BLAS(handle);
    WITH_WORKSPACE(LAPACK(geqrf)(&m, &n, A, &lda, tau, own, &length, info));
    return leave();
}

int SOLVER(UNITARY(gqr))(void *handle, int m, int n, int k, T *A, int lda, T *tau, T *work, int lwork,
                       int *info)
{
    ENTER_BLAS(handle);
    WITH_WORKSPACE(LAPACK(UNITARY(gqr))(&m, &n, &k, A, &lda, tau, own, &length, info));
    return leave();
}

int SOLVER(UNITARY(mqr))(void *handle, int side, int trans, int m, int n, int k, T *A, int lda, T *tau,
                    T *C, int ldc, T *work, int lwork, int *info)
{
    ENTER_BLAS(handle);
    WITH_WORKSPACE(LAPACK(UNITARY(mqr))(SIDE(side), OP(trans), &m, &n, &k, A, &lda, tau, C, &ldc, own,
                                   &length, info, LETTER, LETTER));
    return leave();
}

// cuSOLVER has this one only in the form that takes a type.
static int SOLVER(trtri)(void *handle, int uplo, int diag, int n, T *A, int lda, int *info)
{
    ENTER_BLAS(handle);
    LAPACK(trtri)(UPLO(uplo), DIAG(diag), &n, A, &lda, info, LETTER, LETTER);
    return leave();
}

int SOLVER(lauum)(void *handle, int uplo, int n, T *A, int lda, T *work, int lwork, int *info)
{
    ENTER_BLAS(handle);
    LAPACK(lauum)(UPLO(uplo), &n, A, &lda, info, LETTER);
    return leave();
}

int SOLVER(laswp)(void *handle, int n, T *A, int lda, int first, int last, int *pivots, int step)
{
    ENTER_BLAS(handle);
    LAPACK(laswp)(&n, A, &lda, &first, &last, pivots, &step);
    return leave();
}

int SOLVER(sytrf)(void *handle, int uplo, int n, T *A, int lda, int *pivots, T *work, int lwork,
                  int *info)
{
    ENTER_BLAS(handle);
    WITH_WORKSPACE(LAPACK(sytrf)(UPLO(uplo), &n, A, &lda, pivots, own, &length, info, LETTER));
    return leave();
}

int SOLVER(gebrd)(void *handle, int m, int n, T *A, int lda, R *D, R *E, T *tauq, T *taup, T *work,
                  int lwork, int *info)
{
    ENTER_BLAS(handle);
    WITH_WORKSPACE(LAPACK(gebrd)(&m, &n, A, &lda, D, E, tauq, taup, own, &length, info));
    return leave();
}

int SOLVER(UNITARY(gbr))(void *handle, int side, int m, int n, int k, T *A, int lda, T *tau,
                         T *work, int lwork, int *info)
{
    ENTER_BLAS(handle);
    WITH_WORKSPACE(LAPACK(UNITARY(gbr))(cufc_cpu_letter("QP", side), &m, &n, &k, A, &lda, tau, own,
                                        &length, info, LETTER));
    return leave();
}

int SOLVER(EIGEN(trd))(void *handle, int uplo, int n, T *A, int lda, R *d, R *e, T *tau, T *work,
                       int lwork, int *info)
{
    ENTER_BLAS(handle);
    WITH_WORKSPACE(
        LAPACK(EIGEN(trd))(UPLO(uplo), &n, A, &lda, d, e, tau, own, &length, info, LETTER));
    return leave();
}

int SOLVER(UNITARY(gtr))(void *handle, int uplo, int n, T *A, int lda, T *tau, T *work, int lwork,
                         int *info)
{
    ENTER_BLAS(handle);
    WITH_WORKSPACE(LAPACK(UNITARY(gtr))(UPLO(uplo), &n, A, &lda, tau, own, &length, info, LETTER));
    return leave();
}

int SOLVER(UNITARY(mtr))(void *handle, int side, int uplo, int trans, int m, int n, T *A, int lda,
                         T *tau, T *C, int ldc, T *work, int lwork, int *info)
{
    ENTER_BLAS(handle);
    WITH_WORKSPACE(LAPACK(UNITARY(mtr))(SIDE(side), UPLO(uplo), OP(trans), &m, &n, A, &lda, tau, C,
                                        &ldc, own, &length, info, LETTER, LETTER, LETTER));
    return leave();
}

// Only the complex routines take a real workspace.
#if IS_COMPLEX
#define AND_REAL(...) , __VA_ARGS__
#else
#define AND_REAL(...)
#endif

static int LOWER(singular_, )(void *handle, char jobu, char jobvt, int m, int n, T *A, int lda,
                              R *S, T *U, int ldu, T *VT, int ldvt, int *info)
{
    ENTER_BLAS(handle);
    R *reals = cufc_cpu_workspace(5 * n, sizeof(R));
    WITH_WORKSPACE(LAPACK(gesvd)(&jobu, &jobvt, &m, &n, A, &lda, S, U, &ldu, VT, &ldvt, own,
                                 &length AND_REAL(reals), info, LETTER, LETTER));
    free(reals);
    return leave();
}

int SOLVER(gesvd)(void *handle, char jobu, char jobvt, int m, int n, T *A, int lda, R *S, T *U,
                  int ldu, T *VT, int ldvt, T *work, int lwork, R *rwork, int *info)
{
    if (m < n) // cuSOLVER's restriction
        return CUSOLVER_STATUS_INVALID_VALUE;
    return LOWER(singular_, )(handle, jobu, jobvt, m, n, A, lda, S, U, ldu, VT, ldvt, info);
}

// Unlike gesvd, this gives V itself.
int SOLVER(gesvdj)(void *handle, int jobz, int economical, int m, int n, T *A, int lda, R *S, T *U,
                   int ldu, T *V, int ldv, T *work, int lwork, int *info, void *params)
{
    char job = jobz == CUSOLVER_EIG_MODE_NOVECTOR ? 'N' : economical ? 'S' : 'A';
    ENTER_BLAS(handle);
    T *VT = cufc_cpu_workspace((int64_t)n * n, sizeof(T));
    int status = LOWER(singular_, )(handle, job, job, m, n, A, lda, S, U, ldu, VT, n, info);
    for (ptrdiff_t j = 0; job != 'N' && j < (economical ? MIN(m, n) : n); j++)
        for (ptrdiff_t i = 0; i < n; i++)
            V[i + j * ldv] = CONJUGATE(VT[j + i * n]);
    free(VT);
    leave();
    return status;
}

int SOLVER(gesvdjBatched)(void *handle, int jobz, int m, int n, T *A, int lda, R *S, T *U, int ldu,
                          T *V, int ldv, T *work, int lwork, int *info, void *params, int count)
{
    ENTER_BLAS(handle);
    for (ptrdiff_t i = 0; i < count; i++)
        SOLVER(gesvdj)(handle, jobz, 0, m, n, A + i * lda * n, lda, S + i * MIN(m, n),
                       U + i * ldu * m, ldu, V + i * ldv * n, ldv, NULL, 0, &info[i], params);
    return leave();
}

// Solves the standard problem if B is null, and otherwise the generalised one.
static int LOWER(eigen_, )(void *handle, int type, int jobz, int uplo, int n, T *A, int lda, T *B,
                           int ldb, R *W, int *info)
{
    if ((int64_t)n * n > INT_MAX / 3)
        return CUSOLVER_STATUS_NOT_SUPPORTED;
    ENTER_BLAS(handle);
    int real_count = IS_COMPLEX * (1 + 5 * n + 2 * n * n), integer_count = 3 + 5 * n;
    R *reals = cufc_cpu_workspace(real_count, sizeof(R));
    int *integers = cufc_cpu_workspace(integer_count, sizeof(int));
#define WORKSPACES own, &length AND_REAL(reals, &real_count), integers, &integer_count
    if (B)
        WITH_WORKSPACE(LAPACK(EIGEN(gvd))(&type, JOB(jobz), UPLO(uplo), &n, A, &lda, B, &ldb, W,
                                          WORKSPACES, info, LETTER, LETTER));
    else
        WITH_WORKSPACE(LAPACK(EIGEN(evd))(JOB(jobz), UPLO(uplo), &n, A, &lda, W, WORKSPACES, info,
                                          LETTER, LETTER));
    free(reals);
    free(integers);
    return leave();
}

int SOLVER(EIGEN(evd))(void *handle, int jobz, int uplo, int n, T *A, int lda, R *W, T *work,
                       int lwork, int *info)
{
    return LOWER(eigen_, )(handle, 1, jobz, uplo, n, A, lda, NULL, 0, W, info);
}

int SOLVER(EIGEN(evj))(void *handle, int jobz, int uplo, int n, T *A, int lda, R *W, T *work,
                       int lwork, int *info, void *params)
{
    return LOWER(eigen_, )(handle, 1, jobz, uplo, n, A, lda, NULL, 0, W, info);
}

int SOLVER(EIGEN(evjBatched))(void *handle, int jobz, int uplo, int n, T *A, int lda, R *W, T *work,
                              int lwork, int *info, void *params, int count)
{
    ENTER_BLAS(handle);
    for (ptrdiff_t i = 0; i < count; i++)
        LOWER(eigen_, )(handle, 1, jobz, uplo, n, A + i * lda * n, lda, NULL, 0, W + i * n, &info[i]);
    return leave();
}

int SOLVER(EIGEN(gvd))(void *handle, int type, int jobz, int uplo, int n, T *A, int lda, T *B,
                       int ldb, R *W, T *work, int lwork, int *info)
{
    return LOWER(eigen_, )(handle, type, jobz, uplo, n, A, lda, B, ldb, W, info);
}

int SOLVER(EIGEN(gvj))(void *handle, int type, int jobz, int uplo, int n, T *A, int lda, T *B,
                       int ldb, R *W, T *work, int lwork, int *info, void *params)
{
    return LOWER(eigen_, )(handle, type, jobz, uplo, n, A, lda, B, ldb, W, info);
}

// Finds all eigenpairs, and moves the wanted ones to the front.
int SOLVER(EIGEN(gvdx))(void *handle, int type, int jobz, int range, int uplo, int n, T *A, int lda,
                        T *B, int ldb, R vl, R vu, int il, int iu, int *found, R *W, T *work,
                        int lwork, int *info)
{
    if (range == CUSOLVER_EIG_RANGE_I && (il < 1 || iu > n || iu < MIN(il, n)))
        return CUSOLVER_STATUS_INVALID_VALUE;
    ENTER_BLAS(handle);
    int status = LOWER(eigen_, )(handle, type, jobz, uplo, n, A, lda, B, ldb, W, info);
    *found = 0;
    for (int i = 0; i < n && status == CUSOLVER_STATUS_SUCCESS && *info == 0; i++) {
        if (range == CUSOLVER_EIG_RANGE_I
                ? i + 1 < il || i + 1 > iu
                : range == CUSOLVER_EIG_RANGE_V && (W[i] <= vl || W[i] > vu))
            continue;
        memmove(A + (ptrdiff_t)*found * lda, A + (ptrdiff_t)i * lda, (size_t)n * sizeof(T));
        W[(*found)++] = W[i];
    }
    leave();
    return status;
}

int SOLVER(EIGEN(evdx))(void *handle, int jobz, int range, int uplo, int n, T *A, int lda, R vl,
                        R vu, int il, int iu, int *found, R *W, T *work, int lwork, int *info)
{
    return SOLVER(EIGEN(gvdx))(handle, 1, jobz, range, uplo, n, A, lda, NULL, 0, vl, vu, il, iu,
                               found, W, work, lwork, info);
}

#undef AND_REAL
// NOLINTEND(misc-unused-parameters)
