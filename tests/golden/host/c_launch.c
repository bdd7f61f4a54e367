// A kernel becomes a stub, and chevrons a call of it.
__global__ void fill(float *a, float x)
{
    a[threadIdx.x] = x;
}

void start(float *a)
{
    fill<<<1, 64>>>(a, 2);
}
