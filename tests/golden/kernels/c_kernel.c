// A kernel in C, with a struct, a device function, shared memory and an atomic.
struct range {
    float low, high;
};

__device__ static int inside(struct range r, float x)
{
    return r.low <= x && x < r.high;
}

__global__ void tally(const float *restrict x, struct range r, int *count)
{
    __shared__ float copy[64];
    copy[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    atomicAdd(count, inside(r, copy[63 - threadIdx.x]));
}
