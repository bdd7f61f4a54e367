#!/bin/bash
# -Minfo and CUFC_TRACE say what became of each array or what prevented it, and a flag keeps them all.
cat >column.c <<'END'
#include <cuda_runtime.h>
#include <string.h>
#ifndef RESTRICT
#define RESTRICT restrict
#endif
__device__ static void item(int n, const double *in, double *out)
{
    double copy[n], below[n], above[n];
    memset(above, 0, sizeof above);
    for (int k = 0; k < n; k++)
        copy[k] = in[k];
    below[0] = 0;
    for (int k = 1; k < n; k++)
        below[k] = below[k - 1] + copy[k];
    for (int k = n - 2; k >= 0; k--)
        above[k] = above[k + 1] + copy[k] * below[k];
    for (int k = 0; k < n; k++)
        out[k] = above[k];
}
__global__ void column(int n, const double *RESTRICT in, double *RESTRICT out)
{
    item(n, in, out);
}
int main(void)
{
    double *x;
    cudaMallocManaged((void **)&x, 8 * sizeof *x, cudaMemAttachGlobal);
    memcpy(x, (double[]){1, 2, 3, 4}, 4 * sizeof *x);
    column<<<1, 1>>>(4, x, x + 4);
    cudaDeviceSynchronize();
    return !(x[4] == 19 && x[5] == 19 && x[6] == 15 && x[7] == 0);
}
END
"$CUFC" --backend=cpu -Minfo -o column column.c 2>info
CUFC_TRACE=1 ./column 2>trace
for log in info trace; do
    grep -q "column.c:8:.*'copy' is removed: its elements are computed where they are read" $log
    grep -q "column.c:8:.*'above' is removed: one loop keeps 2 levels" $log
    grep -q "column.c:8:.*'below' stays: the sweeps at lines 13 and 15 go opposite ways" $log
done
"$CUFC" --backend=cpu -Minfo -DRESTRICT= --emit=generated column.c 2>info
grep -q "'copy' stays" info # `out` may now be `in`
"$CUFC" --backend=cpu -Minfo --keep-arrays --emit=generated column.c 2>info
[[ $(grep -c "becomes .* scratch" info) == 3 ]]
