// The twins of mappings.cuf.
#include "by_hand.cuh"

// out[line] = the root of the sum of f(line, i), with `Lanes` adjacent threads for each line.
template <int Lanes, class F> __global__ void short_norms(double *out, int lines, int length, F f)
{
    int thread = blockIdx.x * BLOCK + threadIdx.x, line = thread / Lanes;
    double s = 0;
    if (line < lines)
#pragma unroll 4
        for (int i = thread % Lanes; i < length; i += Lanes)
            s += f(line, i);
    for (int apart = Lanes / 2; apart; apart /= 2)
        s += __shfl_down_sync(~0u, s, apart, Lanes);
    if (line < lines && thread % Lanes == 0)
        out[line] = sqrt(s);
}

static void column_norms(int n, int m)
{
    double *a = make<double>(n * m, 1), *norms = make<double>(m);
    auto square = LAMBDA(int j, int i)
    {
        return a[i + n * j] * a[i + n * j];
    };
    if (n < 100) {
        TIME(digest(norms, m),
             short_norms<4><<<blocks(4 * m, BLOCK), BLOCK>>>(norms, m, n, square));
        return;
    }
    if (n < 100000)
        TIME(digest(norms, m),
             short_norms<32><<<blocks(32 * m, BLOCK), BLOCK>>>(norms, m, n, square));
    if (m > 100)
        return;
    int pieces = n < 100000 ? 10 : 125, each = n / pieces;
    double *sums = make<double>(m * pieces);
    TIME(digest(norms, m),
         line_sums<<<m * pieces, BLOCK>>>(
             sums, each, LAMBDA(int p, int i) { return a[i + each * p] * a[i + each * p]; });
         short_norms<32><<<blocks(32 * m, BLOCK), BLOCK>>>(
             norms, m, pieces, LAMBDA(int j, int p) { return sums[p + pieces * j]; }));
}

// A block adds 8 interleaved shares of some columns, for 32 rows.
__global__ void row_sums_kernel(double *sums, const double *__restrict__ a, int n, int m)
{
    __shared__ double shares[8][32];
    int i = blockIdx.x * 32 + threadIdx.x;
    double s = 0;
    if (i < n)
#pragma unroll 8
        for (int j = blockIdx.y * 8 + threadIdx.y; j < m; j += 8 * gridDim.y)
            s += a[i + n * j];
    shares[threadIdx.y][threadIdx.x] = s;
    __syncthreads();
    if (threadIdx.y > 0 || i >= n)
        return;
    for (int k = 1; k < 8; k++)
        s += shares[k][threadIdx.x];
    if (gridDim.y > 1)
        atomicAdd(&sums[i], s);
    else
        sums[i] = s;
}

static void row_sums(int n)
{
    double *a = make<double>(n * n, 1), *sums = make<double>(n);
    TIME(digest(sums, n), row_sums_kernel<<<blocks(n, 32), dim3(32, 8)>>>(sums, a, n, n));
    TIME(digest(sums, n), cudaMemsetAsync(sums, 0, n * sizeof *sums);
         row_sums_kernel<<<dim3(blocks(n, 32), 8), dim3(32, 8)>>>(sums, a, n, n));
}

// The grid's size is a multiple of three, so each thread keeps to one row.
__global__ void few_rows_kernel(double *sums, const double *__restrict__ a, int all)
{
    __shared__ double shares[192];
    double s = 0;
#pragma unroll 4
    for (int e = blockIdx.x * 192 + threadIdx.x; e < all; e += 192 * gridDim.x)
        s += a[e];
    for (int half = 96; half >= 3; half /= 2) {
        shares[threadIdx.x] = s;
        __syncthreads();
        s += threadIdx.x < half ? shares[threadIdx.x + half] : 0;
        __syncthreads();
    }
    if (threadIdx.x < 3)
        atomicAdd(&sums[threadIdx.x], s);
}

static void few_rows(int n)
{
    double *a = make<double>(3 * n, 1), *sums = make<double>(3);
    TIME(digest(sums, 3), cudaMemsetAsync(sums, 0, 3 * sizeof *sums);
         few_rows_kernel<<<std::min(blocks(n, 256), FULL_GRID), 192>>>(sums, a, 3 * n));
}

static void wrong_order(int n)
{
    double *b = make<double>(n * n, 1), *scale = make<double>(n, 2);
    time_map(
        make<double>(n * n), n * n, LAMBDA(unsigned e) { return b[e] * scale[e % n]; });
}

static void permute(int n)
{
    float *a = make<float>(n * n * n), *b = make<float>(n * n * n, 1);
    TIME(digest(a, n * n * n), transpose(a, b, n * n, n));
}

// A warp takes 32 lines through shared memory, 16 elements at a time.
__global__ void thomas_kernel(const double *__restrict__ diagonal, const double *__restrict__ right,
                              double *__restrict__ upper, double *__restrict__ x, int n)
{
    __shared__ double one[32][17], two[32][17];
    int lane = threadIdx.x, row = lane / 16, cell = lane % 16;
    int corner = (blockIdx.x * 32 + row) * n + cell;
    double u = 0, carried = 0;
    for (int i = 0; i < n; i += 16) {
#pragma unroll
        for (int l = 0; l < 32; l += 2)
            one[l + row][cell] = diagonal[corner + l * n + i],
                    two[l + row][cell] = right[corner + l * n + i];
        __syncwarp();
#pragma unroll
        for (int e = 0; e < 16; e++) {
            double pivot = 1 / (2 + one[lane][e] + u);
            one[lane][e] = u = -pivot;
            two[lane][e] = carried = (two[lane][e] + carried) * pivot;
        }
        __syncwarp();
#pragma unroll
        for (int l = 0; l < 32; l += 2)
            upper[corner + l * n + i] = one[l + row][cell],
                                   x[corner + l * n + i] = two[l + row][cell];
    }
    carried = 0;
    for (int i = n - 16; i >= 0; i -= 16) {
#pragma unroll
        for (int l = 0; l < 32; l += 2)
            one[l + row][cell] = upper[corner + l * n + i],
                    two[l + row][cell] = x[corner + l * n + i];
        __syncwarp();
#pragma unroll
        for (int e = 15; e >= 0; e--)
            two[lane][e] = carried = two[lane][e] - one[lane][e] * carried;
        __syncwarp();
#pragma unroll
        for (int l = 0; l < 32; l += 2)
            x[corner + l * n + i] = two[l + row][cell];
    }
}

static void thomas_i(int n)
{
    int all = n * n * n;
    double *diagonal = make<double>(all, 1), *right = make<double>(all, 2),
           *upper = make<double>(all), *x = make<double>(all);
    TIME(digest(x, all), thomas_kernel<<<n * n / 32, 32>>>(diagonal, right, upper, x, n));
}

// A warp scans a line, which adds in another order than the loop's.
__global__ void running_sums_kernel(double *__restrict__ a, const double *__restrict__ b, int n)
{
    int lane = threadIdx.x % 32, first = (blockIdx.x * 4 + threadIdx.x / 32) * n;
    double before = 0;
#pragma unroll 4
    for (int i = first + lane; i < first + n; i += 32) {
        double s = b[i];
        for (int apart = 1; apart < 32; apart *= 2) {
            double other = __shfl_up_sync(~0u, s, apart);
            s += lane >= apart ? other : 0;
        }
        a[i] = before + s;
        before += __shfl_sync(~0u, s, 31);
    }
}

static void running_sums(int n)
{
    double *a = make<double>(n * n), *b = make<double>(n * n, 1);
    TIME(digest(a, n * n), running_sums_kernel<<<n / 4, 128>>>(a, b, n));
}

__global__ void weighted_kernel(double *bins, const double *__restrict__ x,
                                const double *__restrict__ w, int n)
{
    __shared__ double local[8][100];
    for (int k = threadIdx.x; k < 800; k += BLOCK)
        local[k / 100][k % 100] = 0;
    __syncthreads();
    for (int i = blockIdx.x * BLOCK + threadIdx.x; i < n; i += gridDim.x * BLOCK)
        atomicAdd(&local[threadIdx.x % 8][int((x[i] - 0.5) * 100)], w[i]);
    __syncthreads();
    double s = 0;
    for (int k = 0; k < 8 && threadIdx.x < 100; k++)
        s += local[k][threadIdx.x];
    if (threadIdx.x < 100)
        atomicAdd(&bins[threadIdx.x], s);
}

static void weighted_histogram(int n)
{
    double *x = make<double>(n, 1), *w = make<double>(n, 2), *bins = make<double>(100);
    TIME(digest(bins, 100), cudaMemsetAsync(bins, 0, 100 * sizeof *bins);
         weighted_kernel<<<std::min(blocks(n, BLOCK), FULL_GRID), BLOCK>>>(bins, x, w, n));
}

template <int Depth>
__global__ void stencil_kernel(float *__restrict__ a, const float *__restrict__ b, int n)
{
    int i = blockIdx.x * 128 + threadIdx.x, j = blockIdx.y * Depth, side = n + 2;
#pragma unroll
    for (int u = 0; u < Depth; u++) {
        const float *low = b + i + side * (j + u), *mid = b + i + side * (j + u + 1),
                    *high = b + i + side * (j + u + 2);
        a[i + n * (j + u)] = mid[1] + 0.5f * (mid[0] + mid[2] + low[1] + high[1]) +
                             0.25f * (low[0] + low[2] + high[0] + high[2]);
    }
}

static void stencil_9(int n)
{
    float *a = make<float>(n * n), *b = make<float>((n + 2) * (n + 2), 1);
    TIME(digest(a, n * n), stencil_kernel<1><<<dim3(n / 128, n), 128>>>(a, b, n));
    TIME(digest(a, n * n), stencil_kernel<8><<<dim3(n / 128, n / 8), 128>>>(a, b, n));
}

// Tiles of both matrices in shared memory, and Each x Each results for a thread.
template <int Each>
__global__ void multiply_kernel(double *c, const double *a, const double *b, int n)
{
    __shared__ double left[16][16 * Each], right[16 * Each][17];
    int x = threadIdx.x, y = threadIdx.y, i = blockIdx.x * 16 * Each + x,
        j = blockIdx.y * 16 * Each + y;
    double s[Each][Each] = {};
    for (int k = 0; k < n; k += 16) {
        for (int e = 0; e < Each; e++)
            left[y][x + 16 * e] = a[i + 16 * e + n * (k + y)],
                             right[y + 16 * e][x] = b[k + x + n * (j + 16 * e)];
        __syncthreads();
#pragma unroll
        for (int u = 0; u < 16; u++)
#pragma unroll
            for (int e = 0; e < Each * Each; e++)
                s[e / Each][e % Each] +=
                    left[u][x + 16 * (e % Each)] * right[y + 16 * (e / Each)][u];
        __syncthreads();
    }
#pragma unroll
    for (int e = 0; e < Each * Each; e++)
        c[i + 16 * (e % Each) + n * (j + 16 * (e / Each))] = s[e / Each][e % Each];
}

static void multiply(int n)
{
    double *a = make<double>(n * n, 1), *b = make<double>(n * n, 2), *c = make<double>(n * n);
    TIME(digest(c, n * n), multiply_kernel<1><<<dim3(n / 16, n / 16), dim3(16, 16)>>>(c, a, b, n));
    TIME(digest(c, n * n), multiply_kernel<4><<<dim3(n / 64, n / 64), dim3(16, 16)>>>(c, a, b, n));
}

// A warp searches a column.
__global__ void peaks_kernel(int *at, const double *__restrict__ a, int n)
{
    int j = blockIdx.x * 4 + threadIdx.x / 32, k = 0;
    double best = 0;
#pragma unroll 8
    for (int i = threadIdx.x % 32; i < n; i += 32)
        if (a[i + n * j] > best)
            best = a[i + n * j], k = i + 1;
    for (int apart = 16; apart; apart /= 2) {
        double other = __shfl_xor_sync(~0u, best, apart);
        int place = __shfl_xor_sync(~0u, k, apart);
        if (other > best || (other == best && place < k))
            best = other, k = place;
    }
    at[j] = k;
}

static void peaks(int n)
{
    double *a = make<double>(n * n, 1);
    int *at = make<int>(n);
    TIME(digest(at, n), peaks_kernel<<<n / 4, 128>>>(at, a, n));
}

static void normalise(int n)
{
    int pieces = n < 100000 ? 1 : 64, length = n / pieces;
    double *a = make<double>(16 * n, 1), *b = make<double>(16 * n),
           *sums = make<double>(16 * pieces), *means = make<double>(16);
    TIME(digest(b, 16 * n), line_sums<<<16 * pieces, BLOCK>>>(
                                sums, length, LAMBDA(int p, int i) { return a[i + length * p]; });
         if (pieces > 1) line_sums<<<16, BLOCK>>>(
             means, pieces, LAMBDA(int j, int p) { return sums[p + pieces * j]; });
         map<4>(
             b, 16 * n,
             LAMBDA(unsigned e) { return a[e] / ((pieces > 1 ? means : sums)[e / n] / n); }));
}

static void by_latitude(int n)
{
    double *a = make<double>(n * n), *b = make<double>(n * n, 1), *latitude = make<double>(n, 2),
           *factor = make<double>(n);
    TIME(digest(a, n * n),
         map<1>(
             a, n * n, LAMBDA(unsigned e) { return b[e] * pow(cos(latitude[e / n]), 1.3); }));
    TIME(digest(a, n * n), map<1>(
                               factor, n, LAMBDA(int j) { return pow(cos(latitude[j]), 1.3); });
         map<4>(
             a, n * n, LAMBDA(unsigned e) { return b[e] * factor[e / n]; }));
}

struct weights {
    float w[7][7];
};

// The radius is a constant, the weights are an argument, and each row is loaded once.
template <int Depth>
__global__ void window_kernel(float *__restrict__ a, const float *__restrict__ b, int n,
                              weights given)
{
    int i = blockIdx.x * 128 + threadIdx.x, j = blockIdx.y * Depth;
    float s[Depth] = {};
#pragma unroll
    for (int row = 0; row < Depth + 6; row++)
#pragma unroll
        for (int di = 0; di < 7; di++) {
            float value = b[i + di + (n + 6) * (j + row)];
#pragma unroll
            for (int u = 0; u < Depth; u++)
                if (row >= u && row < u + 7)
                    s[u] += given.w[row - u][di] * value;
        }
#pragma unroll
    for (int u = 0; u < Depth; u++)
        a[i + n * (j + u)] = s[u];
}

static void window(int n)
{
    float *a = make<float>(n * n), *b = make<float>((n + 6) * (n + 6), 1);
    weights given;
    fill(given.w, 49, R4, 2);
    TIME(digest(a, n * n), window_kernel<1><<<dim3(n / 128, n), 128>>>(a, b, n, given));
    TIME(digest(a, n * n), window_kernel<8><<<dim3(n / 128, n / 8), 128>>>(a, b, n, given));
}

struct taps {
    float w[33];
};

// A thread computes four adjacent points from nine wide loads.
static void filter(int n)
{
    float *a = make<float>(n), *b = make<float>(n + 32, 1);
    taps given;
    fill(given.w, 33, R4, 2);
    TIME(digest(a, n), map<1>((float4 *)a, n / 4, LAMBDA(int quad) {
             __align__(16) float values[36], s[4] = {};
             for (int k = 0; k < 9; k++)
                 ((float4 *)values)[k] = ((const float4 *)b)[quad + k];
             _Pragma("unroll") for (int e = 0; e < 4 * 33; e++) s[e % 4] +=
                 given.w[e / 4] * values[e % 4 + e / 4];
             return float4{s[0], s[1], s[2], s[3]};
         }));
}

__global__ void sweep_j_kernel(double *__restrict__ a, const double *__restrict__ b, int n)
{
    int line = blockIdx.x * 128 + threadIdx.x;
    sweep_line(a, b, line % n + line / n * n * n, n, n);
}

static void sweep_j(int n)
{
    double *a = make<double>(n * n * n), *b = make<double>(n * n * n, 1);
    TIME(digest(a, n * n * n), sweep_j_kernel<<<n * n / 128, 128>>>(a, b, n));
}

static void plane_sums(int n)
{
    int length = n * n / 4;
    double *a = make<double>(n * n * n, 1), *quarters = make<double>(4 * n),
           *sums = make<double>(n);
    TIME(digest(sums, n), line_sums<<<n, BLOCK>>>(
                              sums, n * n, LAMBDA(int k, int e) { return a[e + n * n * k]; }));
    TIME(digest(sums, n), line_sums<<<4 * n, BLOCK>>>(
                              quarters, length, LAMBDA(int p, int e) { return a[e + length * p]; });
         line_sums<<<n, BLOCK>>>(
             sums, 4, LAMBDA(int k, int p) { return quarters[p + 4 * k]; }));
}

int main()
{
    run("loop_column_norms", 200, 4000, [](int n) { column_norms(n, n); });
    run("loop_few_columns", 10000, 2000000, [](int n) { column_norms(n, 8); });
    run("loop_short_columns", 1000, 1000000, [](int n) { column_norms(16, n); });
    run("loop_row_sums", 200, 4000, row_sums);
    run("loop_few_rows", 10000, 5000000, few_rows);
    run("loop_wrong_order", 100, 4000, wrong_order);
    run("loop_permute", 32, 320, permute);
    run("loop_thomas_i", 32, 224, thomas_i);
    run("loop_running_sums", 128, 4000, running_sums);
    run("loop_weighted_histogram", 10000, 16000000, weighted_histogram);
    run("loop_stencil_9", 128, 5120, stencil_9);
    run("loop_multiply", 64, 1024, multiply);
    run("loop_peaks", 200, 4000, peaks);
    run("loop_normalise", 2000, 1000000, normalise);
    run("loop_by_latitude", 100, 4000, by_latitude);
    run("loop_window", 128, 4096, window);
    run("loop_filter", 10000, 16000000, filter);
    run("loop_sweep_j", 32, 256, sweep_j);
    run("loop_plane_sums", 32, 256, plane_sums);
}
