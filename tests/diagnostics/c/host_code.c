// Host code that uses what only the device has, and a nest that is mapped only in part.
__device__ int counter;
__device__ int only_there(void) { return 1; }

#pragma cuf device
static int lane(void) { return threadIdx.x; }

int refused(int n, int *a)
{
#pragma cuf kernel do(2)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++)
            a[i * n + j] = lane() + only_there();
    return counter + only_there();
}
