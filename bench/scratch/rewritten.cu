// Three jobs rewritten by hand, beyond placing their scratch: sweeps fused, an array split between
// registers and shared memory, and a matrix shared among lanes. Each variant is compared with the
// plain kernel of its job. Times are medians, in ms.
#include "../check.cuh"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define KERNEL(name) void name(const double *__restrict__ in, double *__restrict__ x, int items)
#define ITEM                                                                                       \
    int i = blockIdx.x * blockDim.x + threadIdx.x;                                                 \
    if (i >= items)                                                                                \
        return;                                                                                    \
    in += i, x += i

// ---- column: twelve arrays of N levels in six sweeps, as in schemes.cuf ----
constexpr int N = 137;
#define T(k) in[(k)*items]
#define Q(k) in[((k) + N) * items]
#define DP(k) in[((k) + 2 * N) * items]

__global__ KERNEL(column_plain)
{
    ITEM;
    double t[N], q[N], dp[N], excess[N], opacity[N], rain[N], down[N], up[N], heat[N], mixing[N],
        upper[N], rhs[N];
    for (int k = 0; k < N; k++) {
        t[k] = T(k), q[k] = Q(k), dp[k] = DP(k);
        excess[k] = fmax(q[k] - 0.5 * t[k] * t[k], 0.);
        opacity[k] = 0.1 * dp[k] * q[k];
    }
    rain[0] = down[0] = 0;
    for (int k = 1; k < N; k++) {
        rain[k] = 0.9 * rain[k - 1] + excess[k] * dp[k];
        down[k] = down[k - 1] + opacity[k] * (t[k] - down[k - 1]);
    }
    up[N - 1] = t[N - 1];
    for (int k = N - 2; k >= 0; k--)
        up[k] = up[k + 1] + opacity[k] * (t[k] - up[k + 1]);
    for (int k = 0; k < N; k++) {
        heat[k] = opacity[k] * (up[k] + down[k] - 2 * t[k]) + excess[k];
        mixing[k] = 0.1 + 0.01 * rain[k];
    }
    upper[0] = 0, rhs[0] = t[0] + heat[0];
    for (int k = 1; k < N; k++) {
        double pivot = 1 / (1 + mixing[k] + mixing[k - 1] * (1 - upper[k - 1]));
        upper[k] = mixing[k] * pivot;
        rhs[k] = (t[k] + heat[k] + mixing[k - 1] * rhs[k - 1]) * pivot;
    }
    double last = 0;
    for (int k = N - 1; k >= 0; k--) {
        last = rhs[k] + upper[k] * last;
        x[k * items] = last - 0.1 * Q(k);
    }
}

// Copies of inputs and cheap values are computed again, the forward sweeps are one loop, and arrays
// that only carry a level to the next are scalars. Two arrays remain: `rhs` reuses the room of
// `up`.
template <int UNROLL, class A, class B>
__device__ void column_sweeps(const double *__restrict__ in, double *__restrict__ x, int items,
                              A up_then_rhs, B upper)
{
    double up = T(N - 1);
    up_then_rhs[N - 1] = up;
#pragma unroll UNROLL
    for (int k = N - 2; k >= 0; k--)
        up_then_rhs[k] = up = up + 0.1 * DP(k) * Q(k) * (T(k) - up);
    double rain = 0, down = 0, mixed = 0, above = 0, rhs = 0;
#pragma unroll UNROLL
    for (int k = 0; k < N; k++) {
        double t = T(k), q = Q(k), dp = DP(k);
        double excess = fmax(q - 0.5 * t * t, 0.), opacity = 0.1 * dp * q;
        if (k)
            rain = 0.9 * rain + excess * dp, down = down + opacity * (t - down);
        double heat = opacity * (up_then_rhs[k] + down - 2 * t) + excess,
               mixing = 0.1 + 0.01 * rain;
        double pivot = k ? 1 / (1 + mixing + mixed * (1 - above)) : 1;
        upper[k] = above = k ? mixing * pivot : 0;
        up_then_rhs[k] = rhs = (t + heat + mixed * rhs) * pivot;
        mixed = mixing;
    }
    double last = 0;
#pragma unroll UNROLL
    for (int k = N - 1; k >= 0; k--) {
        last = up_then_rhs[k] + upper[k] * last;
        x[k * items] = last - 0.1 * Q(k);
    }
}

__global__ KERNEL(column_fused)
{
    ITEM;
    double a[N], b[N];
    column_sweeps<4>(in, x, items, a, b);
}

template <int BLOCK> struct InShared {
    double *base;
    __device__ double &operator[](int k) const { return base[k * BLOCK]; }
};

template <int BLOCK, int UNROLL> __global__ __launch_bounds__(BLOCK) KERNEL(column_fused_shared)
{
    extern __shared__ double tile[];
    ITEM;
    double b[N];
    column_sweeps<UNROLL>(in, x, items, InShared<BLOCK>{tile + threadIdx.x}, b);
}

// ---- thomas: two arrays of N, each split between registers, shared memory and local memory ----
__global__ KERNEL(thomas_plain)
{
    ITEM;
    double c[N], d[N], cp = 0, dp = 0;
    for (int k = 0; k < N; k++) {
        double a = T(k), m = 1 / (4 + Q(k) - a * cp);
        c[k] = cp = DP(k) * m;
        d[k] = dp = (in[(k + 3 * N) * items] - a * dp) * m;
    }
    x[(N - 1) * items] = dp;
    for (int k = N - 2; k >= 0; k--)
        x[k * items] = dp = d[k] - c[k] * dp;
}

// Levels below LOCAL are in local memory, the next SHARED in shared memory, the rest in registers.
// Inputs are prefetched AHEAD levels early, since so few threads run.
template <int BLOCK, int BLOCKS, int LOCAL, int SHARED, int AHEAD>
__global__ __launch_bounds__(BLOCK, BLOCKS) KERNEL(thomas_split)
{
    extern __shared__ double tile[];
    ITEM;
    constexpr int FIRST = LOCAL + SHARED, HELD = N - FIRST;
    InShared<BLOCK> s{tile + threadIdx.x};
    double local[2 * LOCAL + 1], held[2 * HELD], cp = 0, dp = 0;
    auto ahead = [&](int k) {
        if (k < N)
            for (int a = 0; a < 4; a++)
                asm volatile("prefetch.global.L2 [%0];" ::"l"(in + (k + a * N) * items));
    };
    auto level = [&](int k) {
        ahead(k + AHEAD);
        double a = T(k), m = __drcp_rn(4 + Q(k) - a * cp);
        cp = DP(k) * m, dp = (in[(k + 3 * N) * items] - a * dp) * m;
    };
    for (int k = 0; k < AHEAD; k++)
        ahead(k);
#pragma unroll 4
    for (int k = 0; k < LOCAL; k++)
        level(k), local[2 * k] = cp, local[2 * k + 1] = dp;
#pragma unroll 4
    for (int k = 0; k < SHARED; k++)
        level(LOCAL + k), s[2 * k] = cp, s[2 * k + 1] = dp;
#pragma unroll
    for (int k = 0; k < HELD; k++)
        level(FIRST + k), held[2 * k] = cp, held[2 * k + 1] = dp;
    dp = 0;
#pragma unroll
    for (int k = HELD - 1; k >= 0; k--)
        x[(FIRST + k) * items] = dp = held[2 * k + 1] - held[2 * k] * dp;
#pragma unroll 4
    for (int k = SHARED - 1; k >= 0; k--)
        x[(LOCAL + k) * items] = dp = s[2 * k + 1] - s[2 * k] * dp;
#pragma unroll 8
    for (int k = LOCAL - 1; k >= 0; k--)
        x[k * items] = dp = local[2 * k + 1] - local[2 * k] * dp;
}

// ---- dense: a 16 x 17 elimination ----
constexpr int M = 16;

__global__ KERNEL(dense_plain)
{
    ITEM;
    double w[M + 1][M];
#pragma unroll
    for (int c = 0; c <= M; c++)
#pragma unroll
        for (int r = 0; r < M; r++)
            w[c][r] = in[(c * M + r) * items] + (r == c ? 2 * M : 0);
#pragma unroll
    for (int p = 0; p < M; p++) {
        double inverse = 1 / w[p][p];
#pragma unroll
        for (int r = p + 1; r < M; r++) {
            double f = w[p][r] * inverse;
#pragma unroll
            for (int c = p + 1; c <= M; c++)
                w[c][r] -= f * w[c][p];
        }
    }
#pragma unroll
    for (int r = M - 1; r >= 0; r--) {
        double s = w[M][r];
#pragma unroll
        for (int c = r + 1; c < M; c++)
            s -= w[c][r] * w[M][c];
        x[r * items] = w[M][r] = s / w[r][r];
    }
}

// LANES threads share an item: each holds every LANES-th row in registers and reads the pivot row
// by shuffle. Every element gets the same operations in the same order as in the plain kernel.
template <int LANES> __global__ __launch_bounds__(128) KERNEL(dense_lanes)
{
    constexpr int ROWS = M / LANES, WIDTH = 32 / LANES;
    int thread = blockIdx.x * blockDim.x + threadIdx.x, slot = thread % WIDTH;
    int lane = thread % 32 / WIDTH, i = thread / 32 * WIDTH + slot; // items is a multiple of 32
    in += i, x += i;
    auto from = [&](double v, int row) { return __shfl_sync(~0u, v, row % LANES * WIDTH + slot); };
    double w[M + 1][ROWS], solved[M];
#pragma unroll
    for (int c = 0; c <= M; c++)
#pragma unroll
        for (int j = 0; j < ROWS; j++)
            w[c][j] = in[(c * M + j * LANES + lane) * items] + (j * LANES + lane == c ? 2 * M : 0);
#pragma unroll
    for (int p = 0; p < M; p++) {
        double inverse = 1 / from(w[p][p / LANES], p), f[ROWS];
#pragma unroll
        for (int j = p / LANES; j < ROWS; j++)
            f[j] = w[p][j] * inverse;
#pragma unroll
        for (int c = p + 1; c <= M; c++) {
            double pivot = from(w[c][p / LANES], p);
#pragma unroll
            for (int j = p / LANES; j < ROWS; j++)
                if (j * LANES + lane > p)
                    w[c][j] -= f[j] * pivot;
        }
    }
#pragma unroll
    for (int r = M - 1; r >= 0; r--) {
        double s = w[M][r / LANES];
#pragma unroll
        for (int c = r + 1; c < M; c++)
            s -= w[c][r / LANES] * solved[c];
        solved[r] = from(s, r) / from(w[r][r / LANES], r);
        if (lane == r % LANES)
            x[r * items] = solved[r];
    }
}

// ---- Timing ----
__global__ void fill(double *a, size_t count)
{
    size_t e = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    if (e < count)
        a[e] = 1 + (e * 2654435761u % 1000003) / 1000003.;
}

struct Job {
    const char *name;
    int items, outputs;
    double *in, *x;
    std::vector<double> want;
    Job(const char *name, int items, int inputs, int outputs)
        : name(name), items(items), outputs(outputs)
    {
        size_t count = (size_t)items * inputs;
        CHECK(cudaMalloc(&in, 8 * count));
        CHECK(cudaMalloc(&x, 8ul * items * outputs));
        fill<<<(count + 255) / 256, 256>>>(in, count);
        printf("%-7s %-44s %7.3f\n", name, "floor", 8. * items * (inputs + outputs) / 3e9);
    }
    ~Job() { cudaFree(in), cudaFree(x); }
    void time(const char *how, KERNEL((*run)), int block = 128, int shared = 0, int lanes = 1)
    {
        CHECK(cudaFuncSetAttribute(run, cudaFuncAttributeMaxDynamicSharedMemorySize, shared));
        CHECK(cudaMemset(x, 0xff, 8ul * items * outputs));
        cudaEvent_t start, stop;
        CHECK(cudaEventCreate(&start));
        CHECK(cudaEventCreate(&stop));
        float ms[11];
        for (float &t : ms) {
            CHECK(cudaEventRecord(start));
            run<<<(items * lanes + block - 1) / block, block, shared>>>(in, x, items);
            CHECK(cudaGetLastError());
            CHECK(cudaEventRecord(stop));
            CHECK(cudaEventSynchronize(stop));
            CHECK(cudaEventElapsedTime(&t, start, stop));
        }
        std::vector<double> got((size_t)items * outputs);
        CHECK(cudaMemcpy(got.data(), x, 8 * got.size(), cudaMemcpyDeviceToHost));
        if (want.empty())
            want = got;
        bool right = true;
        for (size_t e = 0; e < got.size(); e++)
            right &= fabs(got[e] - want[e]) < 1e-10;
        std::sort(ms, ms + 11);
        printf("%-7s %-44s %7.3f%s\n", name, how, ms[5], right ? "" : "  WRONG");
    }
};

int main()
{
    {
        Job job("column", 1 << 18, 3 * N, N);
        job.time("plain: twelve local arrays", column_plain);
        job.time("fused: two local arrays", column_fused);
        job.time("fused: one shared, one local, unroll 8", column_fused_shared<64, 8>, 64,
                 64 * N * 8);
        job.time("fused: one shared, one local, unroll 17", column_fused_shared<64, 17>, 64,
                 64 * N * 8);
    }
    {
        Job job("thomas", 1 << 19, 4 * N, N);
        job.time("plain: two local arrays", thomas_plain);
        job.time("split 0/92/45, 128 threads", thomas_split<64, 2, 0, 92, 12>, 64, 64 * 92 * 16);
        job.time("split 19/72/46, 192 threads", thomas_split<64, 3, 19, 72, 8>, 64, 64 * 72 * 16);
        job.time("split 37/54/46, 256 threads", thomas_split<64, 4, 37, 54, 6>, 64, 64 * 54 * 16);
        job.time("split 73/36/28, 384 threads", thomas_split<128, 3, 73, 36, 4>, 128,
                 128 * 36 * 16);
        job.time("split 93/26/18, 512 threads", thomas_split<128, 4, 93, 26, 3>, 128,
                 128 * 26 * 16);
    }
    {
        Job job("dense", 1 << 19, M * (M + 1), M);
        job.time("plain: unrolled, spilling", dense_plain);
        job.time("4 lanes an item", dense_lanes<4>, 128, 0, 4);
        job.time("8 lanes an item", dense_lanes<8>, 128, 0, 8);
    }
}
