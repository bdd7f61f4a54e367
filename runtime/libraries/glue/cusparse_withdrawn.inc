// The routines of cusparse_withdrawn.c that come in each precision.
// NOLINTBEGIN(misc-unused-parameters): the old arguments that no successor needs

#define SPARSE(name) UPPER(cusparse, name)
#define NEW_CALL (&(Call){handle, .type = DATA_TYPE})

// The body of a routine whose successor takes the same arguments, and a buffer.
#define WITH_BUFFER(successor, query, ...)                                                         \
    Call *call = NEW_CALL;                                                                         \
    STEP(call, query(handle, __VA_ARGS__, &call->bytes));                                          \
    STEP(call, successor(handle, __VA_ARGS__, workspace(call)));                                   \
    return finish(call)

int SPARSE(gtsv)(void *handle, int m, int n, T *dl, T *d, T *du, T *B, int ldb)
{
    WITH_BUFFER(SPARSE(gtsv2), SPARSE(gtsv2_bufferSizeExt), m, n, dl, d, du, B, ldb);
}

int SPARSE(gtsv_nopivot)(void *handle, int m, int n, T *dl, T *d, T *du, T *B, int ldb)
{
    WITH_BUFFER(SPARSE(gtsv2_nopivot), SPARSE(gtsv2_nopivot_bufferSizeExt), m, n, dl, d, du, B, ldb);
}

int SPARSE(gtsvStridedBatch)(void *handle, int m, T *dl, T *d, T *du, T *x, int count, int stride)
{
    WITH_BUFFER(SPARSE(gtsv2StridedBatch), SPARSE(gtsv2StridedBatch_bufferSizeExt), m, dl, d, du, x,
                count, stride);
}

int SPARSE(csr2csc)(void *handle, int m, int n, int count, T *values, int *offsets, int *columns,
                    T *new_values, int *rows, int *new_offsets, int action, int base)
{
    WITH_BUFFER(cusparseCsr2cscEx2, cusparseCsr2cscEx2_bufferSize, m, n, count, values, offsets,
                columns, new_values, new_offsets, rows, DATA_TYPE, action, base,
                CUSPARSE_CSR2CSC_ALG1);
}

int SPARSE(csrmm)(void *handle, int op, int m, int n, int k, int count, T *alpha, void *description,
                  T *values, int *offsets, int *columns, T *B, int ldb, T *beta, T *C, int ldc)
{
    Csr a = {m, k, count, description, values, offsets, columns};
    return multiply(NEW_CALL, op, a, n, alpha, B, ldb, beta, C, ldc);
}

int SPARSE(csrmv)(void *handle, int op, int m, int n, int count, T *alpha, void *description,
                  T *values, int *offsets, int *columns, T *x, T *beta, T *y)
{
    Csr a = {m, n, count, description, values, offsets, columns};
    return multiply(NEW_CALL, op, a, 1, alpha, x, op == PLAIN ? n : m, beta, y, op == PLAIN ? m : n);
}

int SPARSE(csr2dense)(void *handle, int m, int n, void *description, T *values, int *offsets,
                      int *columns, T *A, int lda)
{
    return to_dense(NEW_CALL, (Csr){m, n, -1, description, values, offsets, columns}, A, lda);
}

int SPARSE(dense2csr)(void *handle, int m, int n, void *description, T *A, int lda, int *counts,
                      T *values, int *offsets, int *columns)
{
    return from_dense(NEW_CALL, (Csr){m, n, 0, description, values, offsets, columns}, A, lda);
}

int SPARSE(csrsv_analysis)(void *handle, int op, int m, int count, void *description, T *values,
                           int *offsets, int *columns, void *info)
{
    *(Analysis *)info = (Analysis){{m, m, count, description, values, offsets, columns}, sizeof(T)};
    return CUSPARSE_STATUS_SUCCESS;
}

int SPARSE(csrsv_solve)(void *handle, int op, int m, T *alpha, void *description, T *values,
                        int *offsets, int *columns, void *info, T *x, T *y)
{
    Csr a = {m, m, ((Analysis *)info)->matrix.count, description, values, offsets, columns};
    return solve(NEW_CALL, op, a, alpha, x, y);
}

int SPARSE(csrsv2_bufferSize)(void *handle, int op, int m, int count, void *description, T *values,
                              int *offsets, int *columns, void *info, int *bytes)
{
    *bytes = 1;
    return CUSPARSE_STATUS_SUCCESS;
}

int SPARSE(csrsv2_analysis)(void *handle, int op, int m, int count, void *description, T *values,
                            int *offsets, int *columns, void *info, int policy, void *buffer)
{
    return SPARSE(csrsv_analysis)(handle, op, m, count, description, values, offsets, columns, info);
}

int SPARSE(csrsv2_solve)(void *handle, int op, int m, int count, T *alpha, void *description,
                         T *values, int *offsets, int *columns, void *info, T *x, T *y, int policy,
                         void *buffer)
{
    SPARSE(csrsv_analysis)(handle, op, m, count, description, values, offsets, columns, info);
    return SPARSE(csrsv_solve)(handle, op, m, alpha, description, values, offsets, columns, info, x, y);
}

int SPARSE(csrilu0)(void *handle, int op, int m, void *description, T *values, int *offsets,
                    int *columns, void *info)
{
    Call *call = NEW_CALL;
    void *factors = NULL;
    int bytes = 0, count = ((Analysis *)info)->matrix.count;
    STEP(call, op == PLAIN ? cusparseCreateCsrilu02Info(&factors) : CUSPARSE_STATUS_NOT_SUPPORTED);
#define OPERANDS handle, m, count, description, values, offsets, columns, factors
    STEP(call, SPARSE(csrilu02_bufferSize)(OPERANDS, &bytes));
    call->bytes = (size_t)bytes;
    STEP(call, SPARSE(csrilu02_analysis)(OPERANDS, CUSPARSE_SOLVE_POLICY_USE_LEVEL, workspace(call)));
    STEP(call, SPARSE(csrilu02)(OPERANDS, CUSPARSE_SOLVE_POLICY_USE_LEVEL, call->buffer));
#undef OPERANDS
    finish(call);
    if (factors)
        cusparseDestroyCsrilu02Info(factors);
    return call->status;
}
// NOLINTEND(misc-unused-parameters)
