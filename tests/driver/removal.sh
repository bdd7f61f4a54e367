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

# Subscripts that data chooses, an `exit`, a stencil's window and components keep no array.
cat >forms.cuf <<'END'
module forms
  type state
    real, device, allocatable :: t(:, :), q(:, :)
  end type
contains
  attributes(global) subroutine step(s, n)
    type(state) :: s
    integer, value :: n
    real :: u(-1:n + 2), smooth(n), flux(n)
    integer :: i, k, donor
    i = threadIdx%x
    do k = 1, n
      u(k) = s%t(i, k)
    end do
    u(-1:0) = 0
    u(n + 1:) = 0
    do k = 1, n
      smooth(k) = sum(u(k - 2:k + 2))
    end do
    do k = 1, n
      donor = k
      if (s%q(i, k) < 0 .and. k < n) donor = k + 1
      flux(k) = s%q(i, k)*smooth(donor)
    end do
    do k = 1, n
      if (flux(k) > 9) exit
      s%t(i, k) = flux(k)
    end do
  end subroutine
end module
END
"$CUFC" --backend=cpu -Minfo --emit=generated forms.cuf 2>info
[[ $(grep -c "is removed" info) == 3 && $(grep -c "becomes .* scratch" info) == 0 ]]
