// Loops over pointers that may be equal, and over the rows of an `int **`, give the serial results
// whether those lie apart, coincide or overlap.
// flags: -acc
// mapping: gpu
#include <cuda_runtime.h>
#include <stdio.h>
#include <string.h>

enum { ROWS = 6, COLUMNS = 70, ROOM = 2 * COLUMNS, ALL = ROWS * ROOM };

static void run(int on, int **to, int **from, int *sums, int rows, int columns)
{
#pragma acc parallel loop if (on)
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            to[i][j] = (3 * from[i][j] + from[i][0] * (to[i] != from[i]) + j) % 101;
#pragma acc parallel loop if (on)
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            to[i][j] = (to[i][j] + 2 * from[i][j]) % 101;
#pragma acc parallel loop if (on)
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            sums[i * ROOM] += from[i][j] % 3;
    int *x = from[0], *y = to[0];
#pragma acc kernels if (on)
    for (int j = 0; j < columns; j++) {
        y[j] = (2 * x[j] + y[j]) % 101;
        y[j] += x[j];
    }
}

int main(void)
{
    int *data, *other, **rows, kept[2][ALL];
    cudaMallocManaged((void **)&data, sizeof kept[0], cudaMemAttachGlobal);
    cudaMallocManaged((void **)&other, sizeof kept[0], cudaMemAttachGlobal);
    cudaMallocManaged((void **)&rows, 2 * ROWS * sizeof *rows, cudaMemAttachGlobal);
    int *const targets[] = {other, data, data + 1, data + COLUMNS};
    for (int k = 0; k < 4; k++)
        for (int on = 0; on < 2; on++) {
            for (int e = 0; e < ALL; e++)
                data[e] = other[e] = e * e % 37;
            for (int i = 0; i < ROWS; i++) {
                rows[i] = targets[k] + i * ROOM;
                rows[ROWS + i] = data + i * ROOM;
            }
            run(on, rows, rows + ROWS, targets[k] + 9, ROWS, COLUMNS);
            if (on && (memcmp(kept[0], data, sizeof kept[0]) != 0 ||
                       memcmp(kept[1], other, sizeof kept[0]) != 0))
                return printf("wrong: target %d\n", k);
            memcpy(kept[0], data, sizeof kept[0]);
            memcpy(kept[1], other, sizeof kept[0]);
        }
    puts("PASSED");
}
