#include <stdio.h>

#pragma acc routine vector
void scale(int n, double *x, double factor);
#pragma acc routine vector
int add_total(int n, double *x, double *total);

int main(void)
{
    double a[3][70];
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < 70; i++)
            a[j][i] = j + 1;
#pragma acc parallel loop gang
    for (int j = 0; j < 3; j++) {
        double total = -1;
        scale(70, a[j], 2);
        int count = add_total(70, a[j], &total);
#pragma acc loop vector
        for (int i = 0; i < count; i++)
            a[j][i] -= total;
    }
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < 70; i++)
            if (a[j][i] != 2 * (j + 1))
                return 1;
    puts("PASSED");
}
