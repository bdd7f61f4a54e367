// Routines that older programs call and cuSPARSE has withdrawn, written with their successors.
// Like the originals, they find their own workspace, and so wait for the device.
#include "core/stop.h"
#include "libraries/api.h"

#include <stdlib.h>
#include <string.h>

#include "libraries/cusparse_prototypes.inc"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters): the old arguments that no successor needs

enum { PLAIN = CUSPARSE_OPERATION_NON_TRANSPOSE, DEFAULT_ALGORITHM = 0 };

// What one call has made for itself. After a step fails, the later ones are passed over.
typedef struct {
    void *handle;
    int status, type;
    size_t bytes;
    void *buffer, *sparse, *input, *output;
} Call;

#define STEP(call, step) ((call)->status = (call)->status ? (call)->status : (step))

typedef struct {
    int rows, columns, count;
    void *description, *values;
    int *offsets, *indices;
} Csr;

// The matrix of the last analysis.
typedef struct {
    Csr matrix;
    size_t element_size;
} Analysis;

static void *workspace(Call *call)
{
    cufc_check(cudaMalloc(&call->buffer, call->bytes + 1), NULL, "allocating cuSPARSE's workspace");
    return call->buffer;
}

static void copy(void *to, const void *from, size_t bytes)
{
    cufc_check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), NULL, "a copy for cuSPARSE");
}

static int finish(Call *call)
{
    cudaFree(call->buffer);
    if (call->sparse)
        cusparseDestroySpMat(call->sparse);
    if (call->input)
        cusparseDestroyDnMat(call->input);
    if (call->output)
        cusparseDestroyDnMat(call->output);
    return call->status;
}

static void describe_sparse(Call *call, Csr a)
{
    int base = cusparseGetMatIndexBase(a.description), end = 0;
    if (a.count < 0) { // the caller was not told
        cudaDeviceSynchronize();
        copy(&end, a.offsets + a.rows, sizeof end);
        a.count = end - base;
    }
    STEP(call,
         cusparseCreateCsr(&call->sparse, a.rows, a.columns, a.count, a.offsets, a.indices,
                           a.values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, base, call->type));
}

static void describe_dense(Call *call, void **descr, int rows, int columns, void *values, int ld)
{
    STEP(call,
         cusparseCreateDnMat(descr, rows, columns, ld, values, call->type, CUSPARSE_ORDER_COL));
}

static int multiply(Call *call, int op, Csr a, int columns, void *alpha, void *B, int ldb,
                    void *beta, void *C, int ldc)
{
    int type = cusparseGetMatType(a.description);
    if (type == CUSPARSE_MATRIX_TYPE_SYMMETRIC || type == CUSPARSE_MATRIX_TYPE_HERMITIAN)
        cufc_stop(NULL, "csrmv and csrmm need both triangles of a symmetric matrix, described as "
                        "CUSPARSE_MATRIX_TYPE_GENERAL");
    describe_sparse(call, a);
    describe_dense(call, &call->input, op == PLAIN ? a.columns : a.rows, columns, B, ldb);
    describe_dense(call, &call->output, op == PLAIN ? a.rows : a.columns, columns, C, ldc);
#define OPERANDS                                                                                   \
    call->handle, op, PLAIN, alpha, call->sparse, call->input, beta, call->output, call->type,     \
        DEFAULT_ALGORITHM
    STEP(call, cusparseSpMM_bufferSize(OPERANDS, &call->bytes));
    STEP(call, cusparseSpMM(OPERANDS, workspace(call)));
#undef OPERANDS
    return finish(call);
}

// The old analysis looked only at the pattern, and values could change after it. The new one takes
// the values, so each solve makes its own.
static int solve(Call *call, int op, Csr a, void *alpha, void *x, void *y)
{
    int fill = cusparseGetMatFillMode(a.description), unit = cusparseGetMatDiagType(a.description);
    void *plan = NULL;
    describe_sparse(call, a);
    STEP(call,
         cusparseSpMatSetAttribute(call->sparse, CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof fill));
    STEP(call,
         cusparseSpMatSetAttribute(call->sparse, CUSPARSE_SPMAT_DIAG_TYPE, &unit, sizeof unit));
    describe_dense(call, &call->input, a.rows, 1, x, a.rows);
    describe_dense(call, &call->output, a.rows, 1, y, a.rows);
    STEP(call, cusparseSpSM_createDescr(&plan));
#define OPERANDS                                                                                   \
    call->handle, op, PLAIN, alpha, call->sparse, call->input, call->output, call->type,           \
        DEFAULT_ALGORITHM, plan
    STEP(call, cusparseSpSM_bufferSize(OPERANDS, &call->bytes));
    STEP(call, cusparseSpSM_analysis(OPERANDS, workspace(call)));
    STEP(call, cusparseSpSM_solve(OPERANDS));
#undef OPERANDS
    finish(call);
    if (plan)
        cusparseSpSM_destroyDescr(plan);
    return call->status;
}

static int to_dense(Call *call, Csr a, void *A, int lda)
{
    describe_sparse(call, a);
    describe_dense(call, &call->output, a.rows, a.columns, A, lda);
#define OPERANDS call->handle, call->sparse, call->output, DEFAULT_ALGORITHM
    STEP(call, cusparseSparseToDense_bufferSize(OPERANDS, &call->bytes));
    STEP(call, cusparseSparseToDense(OPERANDS, workspace(call)));
#undef OPERANDS
    return finish(call);
}

static int from_dense(Call *call, Csr a, void *A, int lda)
{
    describe_sparse(call, (Csr){a.rows, a.columns, 0, a.description, .offsets = a.offsets});
    describe_dense(call, &call->input, a.rows, a.columns, A, lda);
#define OPERANDS call->handle, call->input, call->sparse, DEFAULT_ALGORITHM
    STEP(call, cusparseDenseToSparse_bufferSize(OPERANDS, &call->bytes));
    STEP(call, cusparseDenseToSparse_analysis(OPERANDS, workspace(call)));
    STEP(call, cusparseCsrSetPointers(call->sparse, a.offsets, a.indices, a.values));
    STEP(call, cusparseDenseToSparse_convert(OPERANDS, call->buffer));
#undef OPERANDS
    return finish(call);
}

int cusparseCreateCsrsv2Info(void **info)
{
    *info = calloc(1, sizeof(Analysis));
    return *info ? CUSPARSE_STATUS_SUCCESS : CUSPARSE_STATUS_ALLOC_FAILED;
}

int cusparseDestroyCsrsv2Info(void *info)
{
    free(info);
    return CUSPARSE_STATUS_SUCCESS;
}

int cusparseCreateSolveAnalysisInfo(void **info)
{
    return cusparseCreateCsrsv2Info(info);
}

int cusparseDestroySolveAnalysisInfo(void *info)
{
    return cusparseDestroyCsrsv2Info(info);
}

static void *on_host(const void *array, size_t count, size_t size)
{
    void *copied = malloc(count * size + 1);
    if (!copied)
        cufc_stop(NULL, "out of memory for a copy of a sparse matrix");
    copy(copied, array, count * size);
    return copied;
}

// The first row, in the matrix's own numbering, whose diagonal entry is missing or zero; or -1.
static int first_zero_pivot(Csr a, size_t size)
{
    static const cufc_c8 zero;
    int base = cusparseGetMatIndexBase(a.description), row = 0;
    cudaDeviceSynchronize();
    int *offsets = on_host(a.offsets, (size_t)a.rows + 1, sizeof(int));
    int *indices = on_host(a.indices, (size_t)a.count, sizeof(int));
    char *values = on_host(a.values, (size_t)a.count, size);
    for (; row < a.rows; row++) {
        int at = offsets[row] - base, end = offsets[row + 1] - base;
        while (at < end && indices[at] != row + base)
            at++;
        if (at == end || memcmp(values + at * size, &zero, size) == 0)
            break;
    }
    free(offsets);
    free(indices);
    free(values);
    return row < a.rows ? row + base : -1;
}

int cusparseXcsrsv2_zeroPivot(void *handle, void *info, int *position)
{
    const Analysis *last = info;
    void *description = last->matrix.description;
    bool matters = description && cusparseGetMatDiagType(description) != CUSPARSE_DIAG_TYPE_UNIT;
    int row = matters ? first_zero_pivot(last->matrix, last->element_size) : -1;
    copy(position, &row, sizeof row);
    return row < 0 ? CUSPARSE_STATUS_SUCCESS : CUSPARSE_STATUS_ZERO_PIVOT;
}

#define ROUTINES "libraries/glue/cusparse_withdrawn.inc"
#include "libraries/precisions.inc"
// NOLINTEND(misc-unused-parameters)
