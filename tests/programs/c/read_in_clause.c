// A loop's scalar is a result if the host reads it only in a clause of its own OpenMP.
// flags: -fopenmp
#include <omp.h>
#include <stdio.h>

int main(void)
{
    int threads = 1, counted = 0, squares[40];
#pragma cuf kernel do copyout(squares)
    for (int i = 0; i < 40; i++) {
        threads = i / 13;
        squares[i] = threads * threads;
    }
#pragma omp parallel num_threads(threads)
#pragma omp single
    counted = omp_get_num_threads();
    puts(counted == 3 && squares[39] == 9 ? "PASSED" : "FAILED");
}
