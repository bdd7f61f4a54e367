// The three jobs of schemes.cuf in CUDA C, placed by hand. Prints median times in ms.
#include "placements.cuh"

// For jobs whose loops gain nothing from a hand-written unrolled form.
template <class Job> struct Exact {
    template <int n>
    __device__ static void unrolled(const double *__restrict__ in, double *__restrict__ x,
                                    size_t items, size_t i)
    {
        double w[Job::scratch(n)];
        Job::item(in, x, items, i, n, w);
    }
};

// WENO interpolation from n stencils of n points, at n neighbouring faces. The pragmas act only
// where n is a constant.
struct Weno : Exact<Weno> {
    static constexpr const char *name = "weno";
    static constexpr int largest = 8;
    __host__ __device__ static constexpr int scratch(int n) { return 6 * n; }
    static size_t inputs(int n) { return 3 * (size_t)n - 2; }
    static double value(int, int, double r) { return r; }
#pragma nv_exec_check_disable
    template <class W>
    __host__ __device__ static void item(const double *__restrict__ in, double *__restrict__ x,
                                         size_t items, size_t i, int n, W w)
    {
        const int q = 3 * n, alpha = 4 * n, d = 5 * n;
#pragma unroll
        for (int k = 0; k < 3 * n - 2; k++)
            w[k] = in[i + k * items];
#pragma unroll
        for (int face = 0; face < n; face++) {
            double ideal = 2 * n - 1;
#pragma unroll
            for (int k = 0; k < n; k++) {
#pragma unroll
                for (int j = 0; j < n; j++)
                    w[d + j] = w[face + k + j];
                double value = w[d], factor = 1, rough = 1e-6;
#pragma unroll
                for (int l = 1; l < n; l++) {
#pragma unroll
                    for (int j = 0; j < n - l; j++) {
                        w[d + j] = w[d + j + 1] - w[d + j];
                        rough += w[d + j] * w[d + j];
                    }
                    factor = factor * (n - k - l + 0.5) / l;
                    value += factor * w[d];
                }
                w[q + k] = value;
                w[alpha + k] = ideal / (rough * rough);
                ideal = ideal * (2 * (n - k) - 2) * (2 * (n - k) - 3) / ((2 * k + 2) * (2 * k + 3));
            }
            double above = 0, below = 0;
#pragma unroll
            for (int k = 0; k < n; k++)
                above += w[alpha + k] * w[q + k], below += w[alpha + k];
            x[i + face * items] = above / below;
        }
    }
};

// Insertion sort of n values, whose subscripts depend on the data.
struct Sort : Exact<Sort> {
    static constexpr const char *name = "sort";
    static constexpr int largest = 256;
    __host__ __device__ static constexpr int scratch(int n) { return n; }
    static size_t inputs(int n) { return n; }
    static double value(int, int, double r) { return r; }
#pragma nv_exec_check_disable
    template <class W>
    __host__ __device__ static void item(const double *__restrict__ in, double *__restrict__ x,
                                         size_t items, size_t i, int n, W w)
    {
        for (int k = 0; k < n; k++) {
            double next = in[i + k * items];
            int slot = k;
            for (; slot > 0 && w[slot - 1] > next; slot--)
                w[slot] = w[slot - 1];
            w[slot] = next;
        }
        for (int k = 0; k < n; k++)
            x[i + k * items] = w[k];
    }
};

// A column scheme of sweeps up and down through a dozen work arrays.
struct Column : Exact<Column> {
    static constexpr const char *name = "column";
    static constexpr int largest = 200;
    __host__ __device__ static constexpr int scratch(int n) { return 12 * n; }
    static size_t inputs(int n) { return 3 * (size_t)n; }
    static double value(int, int, double r) { return 1 + r; }
#pragma nv_exec_check_disable
    template <class W>
    __host__ __device__ static void item(const double *__restrict__ in, double *__restrict__ x,
                                         size_t items, size_t i, int n, W w)
    {
        const int t = 0, q = n, dp = 2 * n, excess = 3 * n, opacity = 4 * n, rain = 5 * n,
                  down = 6 * n, up = 7 * n, heat = 8 * n, mixing = 9 * n, upper = 10 * n,
                  rhs = 11 * n;
        for (int k = 0; k < n; k++) {
            w[t + k] = in[i + k * items], w[q + k] = in[i + (n + k) * items],
                  w[dp + k] = in[i + (2 * n + k) * items];
            w[excess + k] = fmax(w[q + k] - 0.5 * w[t + k] * w[t + k], 0.0);
            w[opacity + k] = 0.1 * w[dp + k] * w[q + k];
        }
        w[rain] = w[down] = 0;
        for (int k = 1; k < n; k++) {
            w[rain + k] = 0.9 * w[rain + k - 1] + w[excess + k] * w[dp + k];
            w[down + k] = w[down + k - 1] + w[opacity + k] * (w[t + k] - w[down + k - 1]);
        }
        w[up + n - 1] = w[t + n - 1];
        for (int k = n - 2; k >= 0; k--)
            w[up + k] = w[up + k + 1] + w[opacity + k] * (w[t + k] - w[up + k + 1]);
        for (int k = 0; k < n; k++) {
            w[heat + k] = w[opacity + k] * (w[up + k] + w[down + k] - 2 * w[t + k]) + w[excess + k];
            w[mixing + k] = 0.1 + 0.01 * w[rain + k];
        }
        w[upper] = 0, w[rhs] = w[t] + w[heat];
        for (int k = 1; k < n; k++) {
            double pivot = 1 / (1 + w[mixing + k] + w[mixing + k - 1] * (1 - w[upper + k - 1]));
            w[upper + k] = w[mixing + k] * pivot;
            w[rhs + k] = (w[t + k] + w[heat + k] + w[mixing + k - 1] * w[rhs + k - 1]) * pivot;
        }
        double last = 0;
        for (int k = n - 1; k >= 0; k--) {
            last = w[rhs + k] + w[upper + k] * last;
            x[i + k * items] = last - 0.1 * w[q + k];
        }
    }
};

int main(int argc, char **)
{
    begin(argc);
    compare<Weno, 3>(1 << 23);
    compare<Weno, 5>(1 << 22);
    compare<Sort, 16>(1 << 22);
    compare<Sort, 64>(1 << 19);
    compare<Sort, 200>(1 << 17);
    compare<Column, 137>(1 << 18);
}
