// The threads of a team share a row of a sparse matrix.
// mapping: gpu
#include <stdio.h>

enum { ROWS = 300, ENTRIES = ROWS * (ROWS - 1) / 2 };

int main(void)
{
    static int start[ROWS + 1], value[ENTRIES], product[ROWS];
    for (int row = 0; row < ROWS; row++)
        start[row + 1] = start[row] + row;
    for (int k = 0; k < ENTRIES; k++)
        value[k] = k % 5;
    long total = 0;
#pragma cuf kernel do copyin(start, value) copyout(product)
    for (int row = 0; row < ROWS; row++) {
        int sum = 0;
        for (int k = start[row]; k < start[row + 1]; k++)
            sum += value[k];
        product[row] = sum;
        total += sum;
    }
    int wrong = total != 2 * ENTRIES || product[4] != 10 || product[299] != 600;
    puts(wrong ? "FAILED" : "PASSED");
    return wrong;
}
