// The program of kernel.cuf in C. Any C compiler makes a serial program of it.
#include <stdio.h>
#include <stdlib.h>

static void mix(int columns, int levels, int steps, double (*t)[columns])
{
#pragma cuf kernel do copy(t [0:levels])
    for (int i = 0; i < columns; i++) {
        double flux[levels - 1];
        for (int step = 0; step < steps; step++) {
            for (int k = 0; k < levels - 1; k++)
                flux[k] = (t[k][i] - t[k + 1][i]) / 4;
            for (int k = 0; k < levels - 1; k++) {
                t[k][i] -= flux[k];
                t[k + 1][i] += flux[k];
            }
        }
    }
}

int main(void)
{
    const int columns = 10000, levels = 64;
    double(*t)[columns] = malloc(levels * sizeof *t), heat = 0;
    if (!t)
        return 1;
    for (int k = 0; k < levels; k++)
        for (int i = 0; i < columns; i++)
            t[k][i] = k < 4 ? 300 : 250;
    mix(columns, levels, 20, t);
    for (int k = 0; k < levels; k++)
        for (int i = 0; i < columns; i++)
            heat += t[k][i];
    printf("mean%8.3f, ground%8.3f\n", heat / columns / levels, t[0][0]);
    free(t);
}
