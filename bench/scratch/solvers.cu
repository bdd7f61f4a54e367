// The two solvers of solvers.cuf in CUDA C, placed by hand. Prints median times in ms.
#include "placements.cuh"

// One tridiagonal solve a column; a, b, c, d and x are (items, n). Scratch: 2n.
struct Thomas {
    static constexpr const char *name = "thomas";
    static constexpr int largest = 2048;
    __host__ __device__ static constexpr int scratch(int n) { return 2 * n; }
    static size_t inputs(int n) { return 4 * (size_t)n; }
    static double value(int k, int n, double r) { return k / n == 1 ? 4 + r : r; }
#pragma nv_exec_check_disable
    template <class W>
    __host__ __device__ static void item(const double *__restrict__ in, double *__restrict__ x,
                                         size_t items, size_t i, int n, W w)
    {
        const double *a = in + i, *b = a + items * n, *c = b + items * n, *d = c + items * n;
        double cp = c[0] / b[0], dp = d[0] / b[0];
        w[0] = cp;
        w[n] = dp;
        for (int k = 1; k < n; k++) {
            double ak = a[k * items], m = 1 / (b[k * items] - ak * cp);
            w[k] = cp = c[k * items] * m;
            w[n + k] = dp = (d[k * items] - ak * dp) * m;
        }
        x[i + (n - 1) * items] = dp;
        for (int k = n - 2; k >= 0; k--)
            x[i + k * items] = dp = w[n + k] - w[k] * dp;
    }
    template <int n>
    __device__ static void unrolled(const double *__restrict__ in, double *__restrict__ x,
                                    size_t items, size_t i)
    {
        double w[scratch(n)];
        const double *a = in + i, *b = a + items * n, *c = b + items * n, *d = c + items * n;
        double cp = c[0] / b[0], dp = d[0] / b[0];
        w[0] = cp;
        w[n] = dp;
#pragma unroll
        for (int k = 1; k < n; k++) {
            double ak = a[k * items], m = 1 / (b[k * items] - ak * cp);
            w[k] = cp = c[k * items] * m;
            w[n + k] = dp = (d[k * items] - ak * dp) * m;
        }
        x[i + (n - 1) * items] = dp;
#pragma unroll
        for (int k = n - 2; k >= 0; k--)
            x[i + k * items] = dp = w[n + k] - w[k] * dp;
    }
};

// One dense n x n solve a cell, without pivoting; input is (items, n, n+1). Scratch: n(n+1).
struct Dense {
    static constexpr const char *name = "dense";
    static constexpr int largest = 32;
    __host__ __device__ static constexpr int scratch(int n) { return n * (n + 1); }
    static size_t inputs(int n) { return (size_t)n * (n + 1); }
    static double value(int k, int n, double r) { return k % n == k / n ? n + r : r; }
#pragma nv_exec_check_disable
    template <class W>
    __host__ __device__ static void item(const double *__restrict__ in, double *__restrict__ x,
                                         size_t items, size_t i, int n, W w)
    {
        for (int k = 0; k < n * (n + 1); k++)
            w[k] = in[i + k * items];
        for (int p = 0; p < n; p++) {
            double inverse = 1 / w[p + p * n];
            for (int r = p + 1; r < n; r++) {
                double f = w[r + p * n] * inverse;
                for (int c = p + 1; c <= n; c++)
                    w[r + c * n] -= f * w[p + c * n];
            }
        }
        for (int r = n - 1; r >= 0; r--) {
            double s = w[r + n * n];
            for (int c = r + 1; c < n; c++)
                s -= w[r + c * n] * w[c + n * n];
            x[i + r * items] = w[r + n * n] = s / w[r + r * n];
        }
    }
    template <int n>
    __device__ static void unrolled(const double *__restrict__ in, double *__restrict__ x,
                                    size_t items, size_t i)
    {
        double w[scratch(n)];
#pragma unroll
        for (int k = 0; k < n * (n + 1); k++)
            w[k] = in[i + k * items];
#pragma unroll
        for (int p = 0; p < n; p++) {
            double inverse = 1 / w[p + p * n];
#pragma unroll
            for (int r = p + 1; r < n; r++) {
                double f = w[r + p * n] * inverse;
#pragma unroll
                for (int c = p + 1; c <= n; c++)
                    w[r + c * n] -= f * w[p + c * n];
            }
        }
#pragma unroll
        for (int r = n - 1; r >= 0; r--) {
            double s = w[r + n * n];
#pragma unroll
            for (int c = r + 1; c < n; c++)
                s -= w[r + c * n] * w[c + n * n];
            x[i + r * items] = w[r + n * n] = s / w[r + r * n];
        }
    }
};

int main(int argc, char **)
{
    begin(argc);
    compare<Thomas, 8>(1 << 22);
    compare<Thomas, 32>(1 << 20);
    compare<Thomas, 64>(1 << 20);
    compare<Thomas, 137>(1 << 19);
    compare<Thomas, 1024>(1 << 16);
    compare<Dense, 3>(1 << 22);
    compare<Dense, 5>(1 << 22);
    compare<Dense, 8>(1 << 21);
    compare<Dense, 16>(1 << 19);
}
