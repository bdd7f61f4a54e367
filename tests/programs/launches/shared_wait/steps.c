#include <stdio.h>

enum { N = 100 };

static void advance(int *restrict x, int *restrict y)
{
#pragma acc parallel loop present(x [0:N], y [0:N])
    for (int i = 0; i < N; i++)
        y[i] = x[i] + 1;
#pragma acc parallel loop present(x [0:N], y [0:N])
    for (int i = 0; i < N; i++)
        x[i] = y[i] + 1;
}

int main(void)
{
    int x[N] = {0}, y[N];
#pragma acc data copy(x) create(y)
    for (int step = 1; step <= 6; step++) {
        advance(x, y);
        if (step == 3)
            printf("step %d\n", step);
    }
    printf("%d\n", x[N - 1]);
}
