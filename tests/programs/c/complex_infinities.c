// Complex products and quotients keep the infinities and zeros that the host's do.
#include <complex.h>
#include <math.h>
#include <stdio.h>

static int class_of(double complex z)
{
    return isinf(creal(z)) || isinf(cimag(z)) ? 0 : z != z ? 1 : z == 0 ? 2 : 3;
}

int main(void)
{
    enum { N = 6 };
    double complex z[N] = {0, CMPLX(2, -3), CMPLX(INFINITY, INFINITY), CMPLX(NAN, -INFINITY),
                           CMPLX(NAN, NAN), CMPLX(0, 1)};
    double complex products[N][N], quotients[N][N];
#pragma cuf kernel do(2) copyin(z) copyout(products, quotients)
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            products[i][j] = z[i] * z[j];
            quotients[i][j] = z[i];
            quotients[i][j] /= z[j];
        }
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            if (class_of(products[i][j]) != class_of(z[i] * z[j]) ||
                class_of(quotients[i][j]) != class_of(z[i] / z[j]))
                return printf("%d with %d\n", i, j);
    puts("PASSED");
}
