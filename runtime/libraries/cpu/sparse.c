// Products, solves, factorisations and conversions of sparse and banded matrices.
#include "libraries/cpu/sparse.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

typedef cufc_c8 Number;

typedef struct {
    int64_t row, column; // from 0
    Number value;
} Entry;

typedef struct {
    Entry *items;
    int64_t count, rows, columns;
} Entries;

#define EACH_ENTRY(entry, list)                                                                    \
    for (Entry * (entry) = (list).items; (entry) < (list).items + (list).count; (entry)++)

static Number load(cufc_typed array, int64_t at)
{
    switch (array.type) {
    case CUDA_R_32F:
        return ((float *)array.data)[at];
    case CUDA_R_64F:
        return ((double *)array.data)[at];
    case CUDA_C_32F:
        return ((cufc_c4 *)array.data)[at];
    case CUDA_C_64F:
        return ((cufc_c8 *)array.data)[at];
    default:
        return ((int *)array.data)[at];
    }
}

static void store(cufc_typed array, int64_t at, Number value)
{
    if (array.type == CUDA_R_32F)
        ((float *)array.data)[at] = (float)value;
    else if (array.type == CUDA_R_64F)
        ((double *)array.data)[at] = (double)value;
    else if (array.type == CUDA_C_32F)
        ((cufc_c4 *)array.data)[at] = (cufc_c4)value;
    else if (array.type == CUDA_C_64F)
        ((cufc_c8 *)array.data)[at] = value;
    else
        ((int *)array.data)[at] = (int)value;
}

static int64_t load_index(cufc_typed array, int64_t at)
{
    return array.type == CUSPARSE_INDEX_64I ? ((int64_t *)array.data)[at] : ((int *)array.data)[at];
}

static void store_index(cufc_typed array, int64_t at, int64_t index)
{
    if (array.data && array.type == CUSPARSE_INDEX_64I)
        ((int64_t *)array.data)[at] = index;
    else if (array.data)
        ((int *)array.data)[at] = (int)index;
}

static Number scalar(void *address, int type)
{
    return load((cufc_typed){address, type}, 0);
}

// ---- Dense matrices ----

static int64_t place(const cufc_dense *a, int64_t row, int64_t column)
{
    return row * a->row_step + column * a->column_step;
}

static Number element(const cufc_dense *a, int op, int64_t row, int64_t column)
{
    bool plain = op == CUSPARSE_OPERATION_NON_TRANSPOSE;
    Number value = load(a->values, plain ? place(a, row, column) : place(a, column, row));
    return op == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE ? conj(value) : value;
}

static bool has_shape(const cufc_dense *a, int op, int64_t rows, int64_t columns)
{
    return op == CUSPARSE_OPERATION_NON_TRANSPOSE ? a->rows == rows && a->columns == columns
                                                  : a->rows == columns && a->columns == rows;
}

// ---- Lists of entries ----

static Entries make_entries(int64_t room, int64_t rows, int64_t columns)
{
    return (Entries){cufc_cpu_workspace(room, sizeof(Entry)), 0, rows, columns};
}

static void transpose(Entries *list)
{
    EACH_ENTRY (entry, *list)
        *entry = (Entry){entry->column, entry->row, entry->value};
    *list = (Entries){list->items, list->count, list->columns, list->rows};
}

// The entries of op(a), in the order of its arrays.
static Entries unpack(const cufc_sparse *a, int op)
{
    bool by_columns = a->format == CUSPARSE_FORMAT_CSC;
    Entries list = by_columns ? make_entries(a->count, a->columns, a->rows)
                              : make_entries(a->count, a->rows, a->columns);
    for (int64_t at = 0, row = 0; at < a->count; at++) {
        if (a->format == CUSPARSE_FORMAT_COO)
            row = load_index(a->major, at) - a->base;
        else
            while (row + 1 < list.rows && load_index(a->major, row + 1) - a->base <= at)
                row++;
        Number value = a->values.data ? load(a->values, at) : 0;
        list.items[list.count++] =
            (Entry){row, a->minor.data ? load_index(a->minor, at) - a->base : 0,
                    op == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE ? conj(value) : value};
    }
    if (by_columns == (op == CUSPARSE_OPERATION_NON_TRANSPOSE))
        transpose(&list);
    return list;
}

static int compare_entries(const void *left, const void *right)
{
    const Entry *a = left, *b = right;
    int64_t order = a->row != b->row ? a->row - b->row : a->column - b->column;
    return (order > 0) - (order < 0);
}

static void sort(Entries list)
{
    qsort(list.items, (size_t)list.count, sizeof(Entry), compare_entries);
}

// Sorts the list, and returns where each row starts in it, and where the last one ends.
static int64_t *row_starts(Entries list)
{
    sort(list);
    int64_t *starts = cufc_cpu_workspace(list.rows + 1, sizeof *starts);
    EACH_ENTRY (entry, list)
        starts[entry->row + 1]++;
    for (int64_t row = 0; row < list.rows; row++)
        starts[row + 1] += starts[row];
    return starts;
}

// Frees the list. Without `fill`, only the offsets of a compressed format are stored.
static int pack(Entries list, const cufc_sparse *c, bool fill)
{
    if (c->format == CUSPARSE_FORMAT_CSC)
        transpose(&list);
    int64_t *starts = row_starts(list);
    for (int64_t row = 0; c->format != CUSPARSE_FORMAT_COO && row <= list.rows; row++)
        store_index(c->major, row, starts[row] + c->base);
    for (int64_t at = 0; fill && at < list.count; at++) {
        if (c->format == CUSPARSE_FORMAT_COO)
            store_index(c->major, at, list.items[at].row + c->base);
        store_index(c->minor, at, list.items[at].column + c->base);
        if (c->values.data)
            store(c->values, at, list.items[at].value);
    }
    free(starts);
    free(list.items);
    return CUSPARSE_STATUS_SUCCESS;
}

static int discard(Entries list, bool was_valid)
{
    free(list.items);
    return was_valid ? CUSPARSE_STATUS_SUCCESS : CUSPARSE_STATUS_INVALID_VALUE;
}

// ---- Algebra ----

int cufc_sparse_multiply(int op_a, int op_b, void *alpha, const cufc_sparse *a, const cufc_dense *b,
                         void *beta, const cufc_dense *c)
{
    Entries list = unpack(a, op_a);
    if (list.rows != c->rows || !has_shape(b, op_b, list.columns, c->columns))
        return discard(list, false);
    Number of_product = scalar(alpha, c->values.type), of_old = scalar(beta, c->values.type);
    Number *sums = cufc_cpu_workspace(c->rows, sizeof *sums);
    for (int64_t j = 0; j < c->columns; j++) {
        memset(sums, 0, (size_t)c->rows * sizeof *sums);
        EACH_ENTRY (entry, list)
            sums[entry->row] += entry->value * element(b, op_b, entry->column, j);
        for (int64_t i = 0; i < c->rows; i++) {
            Number old = of_old == 0 ? 0 : of_old * load(c->values, place(c, i, j));
            store(c->values, place(c, i, j), of_product * sums[i] + old);
        }
    }
    free(sums);
    return discard(list, true);
}

// Finds x(row) from the rows before it, or after it in an upper triangle.
static void substitute(Entries row, int64_t i, Number *x, bool lower, bool unit)
{
    Number pivot = 0;
    EACH_ENTRY (entry, row)
        if (entry->column == i)
            pivot = entry->value;
        else if ((entry->column < i) == lower)
            x[i] -= entry->value * x[entry->column];
    x[i] /= unit ? 1 : pivot;
}

int cufc_sparse_solve(int op_a, int op_b, void *alpha, const cufc_sparse *a, const cufc_dense *b,
                      const cufc_dense *c)
{
    Entries list = unpack(a, op_a);
    int64_t n = c->rows;
    if (list.rows != n || list.columns != n || !has_shape(b, op_b, n, c->columns))
        return discard(list, false);
    bool lower =
        (a->fill_mode == CUSPARSE_FILL_MODE_LOWER) == (op_a == CUSPARSE_OPERATION_NON_TRANSPOSE);
    int64_t *starts = row_starts(list);
    Number *x = cufc_cpu_workspace(n, sizeof *x);
    for (int64_t j = 0; j < c->columns; j++) {
        for (int64_t step = 0; step < n; step++) {
            int64_t i = lower ? step : n - 1 - step;
            Entries row = {.items = list.items + starts[i], .count = starts[i + 1] - starts[i]};
            x[i] = scalar(alpha, c->values.type) * element(b, op_b, i, j);
            substitute(row, i, x, lower, a->diagonal == CUSPARSE_DIAG_TYPE_UNIT);
            store(c->values, place(c, i, j), x[i]);
        }
    }
    free(x);
    free(starts);
    return discard(list, true);
}

static void add_repeats(Entries *list)
{
    sort(*list);
    int64_t kept = 0;
    EACH_ENTRY (entry, *list)
        if (kept && compare_entries(entry, &list->items[kept - 1]) == 0)
            list->items[kept - 1].value += entry->value;
        else
            list->items[kept++] = *entry;
    list->count = kept;
}

int cufc_sparse_product(void *alpha, const cufc_sparse *a, const cufc_sparse *b, cufc_sparse *c,
                        bool fill)
{
    if (a->columns != b->rows || a->rows != c->rows || b->columns != c->columns)
        return CUSPARSE_STATUS_INVALID_VALUE;
    Entries left = unpack(a, CUSPARSE_OPERATION_NON_TRANSPOSE);
    Entries right = unpack(b, CUSPARSE_OPERATION_NON_TRANSPOSE);
    int64_t *starts = row_starts(right), terms = 0;
    EACH_ENTRY (entry, left)
        terms += starts[entry->column + 1] - starts[entry->column];
    Entries list = make_entries(terms, c->rows, c->columns);
    Number factor = scalar(alpha, c->values.type);
    EACH_ENTRY (entry, left)
        for (int64_t at = starts[entry->column]; at < starts[entry->column + 1]; at++)
            list.items[list.count++] = (Entry){entry->row, right.items[at].column,
                                               factor * entry->value * right.items[at].value};
    free(starts);
    free(left.items);
    free(right.items);
    add_repeats(&list);
    c->count = list.count;
    return fill ? pack(list, c, true) : discard(list, true);
}

// ---- Conversions ----

int cufc_sparse_count(const cufc_dense *a, int *counts)
{
    int total = 0;
    for (int64_t i = 0; i < a->rows; i++) {
        int before = total;
        for (int64_t j = 0; j < a->columns; j++)
            total += load(a->values, place(a, i, j)) != 0;
        if (counts)
            counts[i] = total - before;
    }
    return total;
}

int cufc_sparse_from_dense(const cufc_dense *a, cufc_sparse *c, bool fill)
{
    if (a->rows != c->rows || a->columns != c->columns)
        return CUSPARSE_STATUS_INVALID_VALUE;
    Entries list = make_entries(cufc_sparse_count(a, NULL), a->rows, a->columns);
    for (int64_t i = 0; i < a->rows; i++)
        for (int64_t j = 0; j < a->columns; j++)
            if (load(a->values, place(a, i, j)) != 0)
                list.items[list.count++] = (Entry){i, j, load(a->values, place(a, i, j))};
    c->count = list.count;
    return pack(list, c, fill);
}

int cufc_sparse_to_dense(const cufc_sparse *a, const cufc_dense *c, bool clear)
{
    if (a->rows != c->rows || a->columns != c->columns)
        return CUSPARSE_STATUS_INVALID_VALUE;
    for (int64_t j = 0; clear && j < c->columns; j++)
        for (int64_t i = 0; i < c->rows; i++)
            store(c->values, place(c, i, j), 0);
    Entries list = unpack(a, CUSPARSE_OPERATION_NON_TRANSPOSE);
    EACH_ENTRY (entry, list)
        store(c->values, place(c, entry->row, entry->column), entry->value);
    return discard(list, true);
}

int cufc_sparse_gather(const cufc_dense *a, const cufc_sparse *c)
{
    for (int64_t at = 0; at < c->count; at++)
        store(c->values, at, load(a->values, load_index(c->major, at) - c->base));
    return CUSPARSE_STATUS_SUCCESS;
}

int cufc_sparse_convert(const cufc_sparse *a, const cufc_sparse *c)
{
    return pack(unpack(a, CUSPARSE_OPERATION_NON_TRANSPOSE), c, true);
}

// ---- Incomplete factorisations ----

static int64_t start_of(const cufc_sparse *a, int64_t row)
{
    return load_index(a->major, row) - a->base;
}

static int64_t column_at(const cufc_sparse *a, int64_t at)
{
    return load_index(a->minor, at) - a->base;
}

// The position of an entry in CSR's arrays, or -1.
static int64_t find(const cufc_sparse *a, int64_t row, int64_t column)
{
    for (int64_t at = start_of(a, row); at < start_of(a, row + 1); at++)
        if (column_at(a, at) == column)
            return at;
    return -1;
}

static Number value_of(const cufc_sparse *a, int64_t row, int64_t column)
{
    int64_t at = find(a, row, column);
    return at < 0 ? 0 : load(a->values, at);
}

int cufc_sparse_missing_pivot(const cufc_sparse *a)
{
    for (int row = 0; row < a->rows; row++)
        if (find(a, row, row) < 0)
            return row;
    return -1;
}

// The entry at `at`, less the terms that the finished part of the factors gives it.
static Number reduced(const cufc_sparse *a, int64_t row, int64_t at, bool cholesky)
{
    int64_t column = column_at(a, at);
    Number value = load(a->values, at);
    for (int64_t left = start_of(a, row); column_at(a, left) < MIN(row, column); left++) {
        int64_t k = column_at(a, left);
        value -= load(a->values, left) *
                 (cholesky ? conj(value_of(a, column, k)) : value_of(a, k, column));
    }
    return value;
}

int cufc_sparse_factorise(const cufc_sparse *a, bool cholesky)
{
    for (int row = 0; row < a->rows; row++) {
        for (int64_t at = start_of(a, row); at < start_of(a, row + 1); at++) {
            int64_t column = column_at(a, at);
            if (cholesky && column > row)
                break;
            Number value = reduced(a, row, at, cholesky);
            if (column < row)
                value /= value_of(a, column, column);
            else if (cholesky)
                value = sqrt(fmax(creal(value), 0));
            store(a->values, at, value);
        }
        if (value_of(a, row, row) == 0)
            return row;
    }
    return -1;
}

// ---- Banded systems ----

// Lays out one matrix as LAPACK wants it, below the rows that pivoting fills.
static void load_band(Number *band, const cufc_banded *problem, int system)
{
    int half = problem->half_width, height = 3 * half + 1;
    memset(band, 0, (size_t)height * (size_t)problem->size * sizeof *band);
    for (int offset = -half; offset <= half; offset++) {
        cufc_typed diagonal = {problem->diagonals[offset + half], problem->type};
        for (int i = MAX(0, -offset); i < problem->size - MAX(0, offset); i++)
            band[(int64_t)(i + offset) * height + 2 * half - offset] =
                load(diagonal, i * problem->step + system * problem->matrix_step);
    }
}

int cufc_banded_solve(const cufc_banded *problem)
{
    int n = problem->size, half = problem->half_width, height = 3 * half + 1, one = 1, info = 0;
    if (n < 1 || problem->systems < 0)
        return CUSPARSE_STATUS_INVALID_VALUE;
    Number *band = cufc_cpu_workspace((int64_t)n * (height + 1), sizeof *band);
    Number *x = band + (int64_t)n * height;
    int *pivots = cufc_cpu_workspace(n, sizeof *pivots);
    cufc_typed given = {problem->x, problem->type};
    for (int system = 0; system < problem->systems; system++) {
        load_band(band, problem, system);
        for (int i = 0; i < n; i++)
            x[i] = load(given, i * problem->step + system * problem->x_step);
        HOST_BLAS(void, zgbsv_)(&n, &half, &half, &one, band, &height, pivots, x, &n, &info);
        for (int i = 0; i < n; i++)
            store(given, i * problem->step + system * problem->x_step, info ? NAN : x[i]);
    }
    free(pivots);
    free(band);
    return CUSPARSE_STATUS_SUCCESS;
}
