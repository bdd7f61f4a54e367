// What the hand-written twins share. A twin may time several versions; the fastest counts.
#include "harness.h"

#include <algorithm>
#include <cub/block/block_reduce.cuh>
#include <cublas_v2.h>
#include <type_traits>
#include <vector>

#define LAMBDA [=] __device__
#define TIME(checksum, ...)                                                                        \
    do {                                                                                           \
        while (again()) {                                                                          \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        result(checksum);                                                                          \
    } while (0)

constexpr int BLOCK = 256, FULL_GRID = 132 * 8;

inline int blocks(int n, int each)
{
    return (n + each - 1) / each;
}

template <class T>
constexpr int type_of = std::is_same_v<T, double>  ? R8
                        : std::is_same_v<T, float> ? R4
                        : std::is_same_v<T, int>   ? I4
                                                   : I2;
template <class T> double digest(const T *array, int count)
{
    return digest(array, count, type_of<T>);
}

// Device arrays, which last until the end of the row.
inline std::vector<void *> arrays;

template <class T> T *make(int count)
{
    T *array;
    cudaMalloc(&array, count * sizeof(T));
    cudaMemset(array, 0, count * sizeof(T));
    arrays.push_back(array);
    return array;
}

template <class T> T *make(int count, int seed)
{
    T *array = make<T>(count);
    fill(array, count, type_of<T>, seed);
    return array;
}

inline void run(const char *name, int small, int large, void twin(int))
{
    if (int n = row(name, small, large))
        twin(n);
    for (; !arrays.empty(); arrays.pop_back())
        cudaFree(arrays.back());
}

template <class F> __global__ void each_kernel(int n, F f)
{
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n)
        f(i);
}

template <class F> void each(int n, F f, cudaStream_t stream = 0)
{
    each_kernel<<<blocks(n, BLOCK), BLOCK, 0, stream>>>(n, f);
}

// out[i] = f(i), with Work elements for each thread.
template <int Work, class T, class F> __global__ void map_kernel(T *out, int n, F f)
{
    int first = blockIdx.x * BLOCK * Work + threadIdx.x;
    if (first + (Work - 1) * BLOCK < n) {
        T value[Work];
#pragma unroll
        for (int w = 0; w < Work; w++)
            value[w] = f(first + w * BLOCK);
#pragma unroll
        for (int w = 0; w < Work; w++)
            out[first + w * BLOCK] = value[w];
    } else if (Work > 1) {
#pragma unroll 1
        for (int i = first; i < n; i += BLOCK)
            out[i] = f(i);
    }
}

template <int Work, class T, class F> void map(T *out, int n, F f)
{
    map_kernel<Work><<<blocks(n, BLOCK * Work), BLOCK>>>(out, n, f);
}

template <class T, class F> void time_map(T *out, int n, F f)
{
    TIME(digest(out, n), map<1>(out, n, f));
    TIME(digest(out, n), map<4>(out, n, f));
}

struct plus {
    template <class T> __device__ T operator()(T a, T b) const { return a + b; }
};
struct larger {
    __device__ double operator()(double a, double b) const { return fmax(a, b); }
};

// One launch: the last block to finish combines the partial results, and writes to pinned memory.
template <class T, class Op, class F>
__global__ void reduce_kernel(int n, T identity, Op op, F f, T *partial, unsigned *done, T *answer)
{
    using block_reduce = cub::BlockReduce<T, BLOCK>;
    __shared__ typename block_reduce::TempStorage storage;
    __shared__ bool is_last;
    T value = identity;
    int i = blockIdx.x * BLOCK + threadIdx.x, step = gridDim.x * BLOCK;
    for (; i + 3 * step < n; i += 4 * step)
        value = op(value, op(op(f(i), f(i + step)), op(f(i + 2 * step), f(i + 3 * step))));
    for (; i < n; i += step)
        value = op(value, f(i));
    value = block_reduce(storage).Reduce(value, op);
    if (gridDim.x > 1) {
        if (threadIdx.x == 0) {
            partial[blockIdx.x] = value;
            __threadfence();
            is_last = atomicInc(done, gridDim.x - 1) == gridDim.x - 1;
            __threadfence();
        }
        __syncthreads();
        if (!is_last)
            return;
        value = identity;
        for (int b = threadIdx.x; b < gridDim.x; b += BLOCK)
            value = op(value, partial[b]);
        value = block_reduce(storage).Reduce(value, op);
    }
    if (threadIdx.x == 0)
        *answer = value;
}

struct reduction_space {
    void *partial, *answer;
    unsigned *done;
    reduction_space()
    {
        cudaMalloc(&partial, 64 * FULL_GRID), cudaMalloc(&done, 4), cudaMemset(done, 0, 4);
        cudaMallocHost(&answer, 64);
    }
    static reduction_space &get()
    {
        static reduction_space space;
        return space;
    }
};

template <class T, class Op, class F> T reduce(int n, T identity, Op op, F f)
{
    static int resident = 0;
    if (!resident)
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, reduce_kernel<T, Op, F>, BLOCK, 0);
    reduction_space &space = reduction_space::get();
    reduce_kernel<<<std::min(blocks(n, 4 * BLOCK), FULL_GRID / 8 * resident), BLOCK>>>(
        n, identity, op, f, (T *)space.partial, space.done, (T *)space.answer);
    cudaStreamSynchronize(0);
    return *(T *)space.answer;
}

// out(j, i) = in(i, j), where `in` has the given rows and columns.
template <class T> __global__ void transpose_kernel(T *out, const T *in, int rows, int columns)
{
    __shared__ T tile[32][33];
    int x = threadIdx.x, i = blockIdx.x * 32, j = blockIdx.y * 32;
#pragma unroll
    for (int pass = 0, y = threadIdx.y; pass < 4; pass++, y += 8)
        if (i + x < rows && j + y < columns)
            tile[y][x] = in[i + x + rows * (j + y)];
    __syncthreads();
#pragma unroll
    for (int pass = 0, y = threadIdx.y; pass < 4; pass++, y += 8)
        if (j + x < columns && i + y < rows)
            out[j + x + columns * (i + y)] = tile[x][y];
}

template <class T> void transpose(T *out, const T *in, int rows, int columns)
{
    transpose_kernel<<<dim3(blocks(rows, 32), blocks(columns, 32)), dim3(32, 8)>>>(out, in, rows,
                                                                                   columns);
}

// out[line] = the sum of f(line, i) over i < length, with a block for each line.
template <class F> __global__ void line_sums(double *out, int length, F f)
{
    __shared__ cub::BlockReduce<double, BLOCK>::TempStorage storage;
    double s = 0;
#pragma unroll 4
    for (int i = threadIdx.x; i < length; i += BLOCK)
        s += f(blockIdx.x, i);
    s = cub::BlockReduce<double, BLOCK>(storage).Sum(s);
    if (threadIdx.x == 0)
        out[blockIdx.x] = s;
}

// a = half the element before + b, along a line whose length is a multiple of 16.
__device__ inline void sweep_line(double *a, const double *b, int first, int stride, int length)
{
    double carried = 0, next[16];
    for (int k = 0; k < length; k += 16) {
#pragma unroll
        for (int u = 0; u < 16; u++)
            next[u] = b[first + stride * (k + u)];
#pragma unroll
        for (int u = 0; u < 16; u++)
            a[first + stride * (k + u)] = carried = 0.5 * carried + next[u];
    }
}

inline cublasHandle_t blas()
{
    static cublasHandle_t handle;
    if (!handle)
        cublasCreate(&handle);
    return handle;
}

inline const double one = 1, zero = 0;

inline double *from_pool(int n, cudaStream_t stream = 0)
{
    static cudaMemPool_t pool;
    if (!pool) {
        uint64_t keep = UINT64_MAX;
        cudaDeviceGetDefaultMemPool(&pool, 0);
        cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep);
    }
    double *array;
    cudaMallocAsync(&array, n * sizeof *array, stream);
    return array;
}
