// The twin of every row, in CUDA C++. Sizes are run-time values here too, except for the 3 x 3
// matrices.
#include "by_hand.cuh"

// ---- statements.cuf

static void expression(int n)
{
    double *a = make<double>(n), *b = make<double>(n, 1), *c = make<double>(n, 2);
    time_map(
        a, n, LAMBDA(int i) { return 2 * b[i] + c[i]; });
}

static void masked(int n)
{
    double *a = make<double>(n, 0), *b = make<double>(n, 1);
    TIME(digest(a, n), each(
                           n, LAMBDA(int i) {
                               if (b[i] > 1)
                                   a[i] = b[i];
                           }));
    time_map(
        a, n, LAMBDA(int i) {
            double x = a[i], y = b[i];
            return y > 1 ? y : x;
        });
}

static void sum_dim(int n)
{
    double *a = make<double>(n * n, 1), *s = make<double>(n);
    TIME(digest(s, n), line_sums<<<n, BLOCK>>>(
                           s, n, LAMBDA(int j, int i) { return a[i + n * j]; }));
}

static void largest_change(int n)
{
    double *a = make<double>(n, 1), *b = make<double>(n, 2), change;
    TIME(change, change = reduce(
                     n, 0.0, larger(), LAMBDA(int i) { return fabs(a[i] - b[i]); }));
}

static void counting(int n)
{
    double *a = make<double>(n, 1);
    int found;
    TIME(found, found = reduce(
                    n, 0, plus(), LAMBDA(int i) { return int(a[i] > 1); }));
}

static void transposing(int n)
{
    double *a = make<double>(n * n), *b = make<double>(n * n, 1);
    TIME(digest(a, n * n), transpose(a, b, n, n));
}

static void multiplying(int n)
{
    double *a = make<double>(n * n, 1), *b = make<double>(n * n, 2), *c = make<double>(n * n);
    TIME(digest(c, n * n),
         cublasDgemm(blas(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, b, n, &zero, c, n));
}

static void converting(int n)
{
    double *b = make<double>(n, 1);
    time_map(
        make<float>(n), n, LAMBDA(int i) { return float(b[i]); });
}

static void reading_elements(int n)
{
    double *a = make<double>(n, 1), total;
    std::vector<double> host(n);
    TIME(total, cudaMemcpy(host.data(), a, n * sizeof *a, cudaMemcpyDeviceToHost); total = 0;
         for (int i = 0; i < n; i++) total += (i + 1) * host[i]);
}

static void stepping(int n)
{
    double *a = make<double>(n), *b = make<double>(n, 1);
    while (again()) {
        double *p = from_pool(n), *q = from_pool(n), *r = from_pool(n);
        each(
            n, LAMBDA(int i) {
                double x = b[i];
                p[i] = x + 1, q[i] = 2 * x, r[i] = x * x;
            });
        map<1>(
            a, n, LAMBDA(int i) { return p[i] * q[i] + r[n - 1 - i]; });
        cudaFreeAsync(p, 0), cudaFreeAsync(q, 0), cudaFreeAsync(r, 0);
    }
    result(digest(a, n));
}

// ---- loops.cuf

static void dot(int n)
{
    double *a = make<double>(n, 1), *b = make<double>(n, 2), s;
    TIME(s, s = reduce(
                n, 0.0, plus(), LAMBDA(int i) { return a[i] * b[i]; }));
}

struct moments {
    double sum, squares, low, high;
    int above;
    __device__ moments operator+(const moments &m) const
    {
        return {sum + m.sum, squares + m.squares, fmin(low, m.low), fmax(high, m.high),
                above + m.above};
    }
};

static void statistics(int n)
{
    double *a = make<double>(n * n * n, 1);
    moments m;
    TIME((m.sum + 2 * m.squares + 3 * m.above) * m.low * m.high,
         m = reduce(
             n * n * n, moments{0, 0, 9, 0, 0}, plus(), LAMBDA(int i) {
                 double x = a[i];
                 return moments{x, x * x, x, x, x > 1};
             }));
}

template <class T, class Wide> void triad(int n)
{
    T *a = make<T>(n), *b = make<T>(n, 1), *c = make<T>(n, 2);
    TIME(digest(a, n), map<1>((Wide *)a, n / 4, LAMBDA(int i) {
             Wide x = ((Wide *)b)[i], y = ((Wide *)c)[i];
             return Wide{x.x + 3 * y.x, x.y + 3 * y.y, x.z + 3 * y.z, x.w + 3 * y.w};
         }));
}

static void nest_4(int n)
{
    int cells = n * n * n;
    unsigned variables = 5;
    double *b = make<double>(5 * cells, 1), *volume = make<double>(cells, 2);
    time_map(
        make<double>(5 * cells), 5 * cells,
        LAMBDA(unsigned i) { return b[i] * volume[i / variables]; });
}

static void nest_5(int n)
{
    unsigned points = 125, element = 5 * points;
    double *b = make<double>(element * n, 1), *weight = make<double>(points, 2),
           *jacobian = make<double>(n, 3);
    time_map(
        make<double>(element * n), element * n,
        LAMBDA(unsigned i) { return b[i] * weight[i % points] * jacobian[i / element]; });
}

__global__ void sweep_k_kernel(double *a, const double *b, int plane, int levels)
{
    sweep_line(a, b, blockIdx.x * blockDim.x + threadIdx.x, plane, levels);
}

static void sweep_k(int n)
{
    double *a = make<double>(n * n * n), *b = make<double>(n * n * n, 1);
    TIME(digest(a, n * n * n), sweep_k_kernel<<<n * n / 128, 128>>>(a, b, n * n, n));
}

// A warp takes 32 lines through shared memory, 32 elements at a time, and keeps the serial order.
__global__ void sweep_i_kernel(double *__restrict__ a, const double *__restrict__ b, int n)
{
    __shared__ double tile[32][33];
    int lane = threadIdx.x;
    double carried = 0;
    for (int i = 0; i < n; i += 32) {
        int corner = blockIdx.x * 32 * n + i + lane;
#pragma unroll
        for (int line = 0; line < 32; line++)
            tile[line][lane] = b[corner + line * n];
        __syncwarp();
#pragma unroll
        for (int u = 0; u < 32; u++)
            tile[lane][u] = carried = 0.5 * carried + tile[lane][u];
        __syncwarp();
#pragma unroll
        for (int line = 0; line < 32; line++)
            a[corner + line * n] = tile[line][lane];
    }
}

static void sweep_i(int n)
{
    double *a = make<double>(n * n * n), *b = make<double>(n * n * n, 1);
    TIME(digest(a, n * n * n), sweep_i_kernel<<<n * n / 32, 32>>>(a, b, n));
}

// A thread computes Depth points along k, and shares their loads. `at(di, dj, dk)` reads a
// neighbour.
template <int Depth, class Stencil, class T>
__global__ void stencil_kernel(T *__restrict__ a, const T *__restrict__ b, int n, Stencil stencil)
{
    constexpr int halo = Stencil::halo;
    int i = blockIdx.x * 32 + threadIdx.x, j = blockIdx.y * 8 + threadIdx.y, k = blockIdx.z * Depth;
    int side = n + 2 * halo;
    b += i + halo + side * (j + halo + side * (k + halo));
#pragma unroll
    for (int u = 0; u < Depth; u++)
        a[i + n * (j + n * (k + u))] = stencil(
            [&](int di, int dj, int dk) { return b[side * (dj + side * (dk + u)) + (long)di]; });
}

template <class T, class Stencil> void time_stencil(int n, Stencil stencil)
{
    int side = n + 2 * Stencil::halo;
    T *a = make<T>(n * n * n), *b = make<T>(side * side * side, 1);
    TIME(digest(a, n * n * n),
         stencil_kernel<1><<<dim3(n / 32, n / 8, n), dim3(32, 8)>>>(a, b, n, stencil));
    TIME(digest(a, n * n * n),
         stencil_kernel<4><<<dim3(n / 32, n / 8, n / 4), dim3(32, 8)>>>(a, b, n, stencil));
    TIME(digest(a, n * n * n),
         stencil_kernel<16><<<dim3(n / 32, n / 8, n / 16), dim3(32, 8)>>>(a, b, n, stencil));
}

struct box {
    static constexpr int halo = 1;
    double w[27];
    template <class At> __device__ double operator()(At at) const
    {
        double s = 0;
#pragma unroll
        for (int p = 0; p < 27; p++)
            s += w[p] * at(p % 3 - 1, p / 3 % 3 - 1, p / 9 - 1);
        return s;
    }
};

struct star {
    static constexpr int halo = 4;
    template <class At> __device__ float operator()(At at) const
    {
        auto ring = [&](int r) {
            return at(-r, 0, 0) + at(r, 0, 0) + at(0, -r, 0) + at(0, r, 0) + at(0, 0, -r) +
                   at(0, 0, r);
        };
        return -8.5f * at(0, 0, 0) + 1.6f * ring(1) - 0.2f * ring(2) + 0.025f * ring(3) -
               0.002f * ring(4);
    }
};

static void stencil_27(int n)
{
    box weights;
    fill(weights.w, 27, R8, 2);
    time_stencil<double>(n, weights);
}

static void stencil_25(int n)
{
    time_stencil<float>(n, star());
}

static void gather_scatter(int n)
{
    double *a = make<double>(n), *b = make<double>(n, 1);
    int *from = make<int>(n), *to = make<int>(n);
    each(
        n, LAMBDA(int i) {
            from[i] = (i & ~4095) + 37 * (i & 4095) % 4096,
            to[i] = (i & ~4095) + 5 * (i & 4095) % 4096;
        });
    TIME(digest(a, n), each(
                           n, LAMBDA(int i) { a[to[i]] = b[from[i]]; }));
}

__global__ void histogram_kernel(int *bins, const double *__restrict__ x, int n)
{
    __shared__ int local[BLOCK];
    local[threadIdx.x] = 0;
    __syncthreads();
#pragma unroll 4
    for (int i = blockIdx.x * BLOCK + threadIdx.x; i < n; i += gridDim.x * BLOCK)
        atomicAdd(&local[int((x[i] - 0.5) * 256)], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
}

static void histogram(int n)
{
    double *x = make<double>(n, 1);
    int *bins = make<int>(256);
    TIME(digest(bins, 256), cudaMemsetAsync(bins, 0, 256 * sizeof *bins);
         histogram_kernel<<<std::min(blocks(n, 4 * BLOCK), FULL_GRID), BLOCK>>>(bins, x, n));
}

static void complex_arithmetic(int n)
{
    double *a = make<double>(2 * n);
    double2 *b = (double2 *)make<double>(2 * n, 1), *c = (double2 *)make<double>(2 * n, 2);
    TIME(digest(a, 2 * n), map<1>((double2 *)a, n, LAMBDA(int i) {
             double2 x = b[i], y = c[i];
             double norm = y.x * y.x + y.y * y.y, scale = 1 / norm, sine, cosine;
             sincos(norm, &sine, &cosine);
             return double2{x.x * cosine - x.y * sine + (x.x * y.x - x.y * y.y) * scale,
                            x.x * sine + x.y * cosine - (x.y * y.x + x.x * y.y) * scale};
         }));
}

static void powers(int n)
{
    double *in = make<double>(n, 1);
    int p = 5;
    time_map(
        make<double>(n), n, LAMBDA(int i) {
            double x = in[i], power = 1, square = x, cube = x * x * x, root = sqrt(x);
            for (int left = p; left; left >>= 1, square *= square)
                if (left & 1)
                    power *= square;
            return power + 1 / (cube * cube) + x * x + cube + root + x * root;
        });
}

static void exp_log(int n)
{
    double *a = make<double>(n), *t = make<double>(n, 1);
    TIME(digest(a, n), map<1>(
                           a, n, LAMBDA(int i) {
                               double inverse = 1 / t[i], logarithm = log(t[i]),
                                      s = exp10(1 - inverse);
                               for (int r = 1; r <= 8; r++)
                                   s += exp(0.1 * r * logarithm - r * inverse);
                               return s;
                           }));
}

struct patches {
    double *u[16], *v[16];
};

__global__ void patch_kernel(const __grid_constant__ patches p, int n)
{
    int i = blockIdx.x * 128 + threadIdx.x, j = 2 * (blockIdx.y * 2 + threadIdx.y), side = n + 2;
    if (i >= n || j >= n)
        return;
    const double *u = p.u[blockIdx.z] + i + 1 + side * (j + 1);
    double lower = u[-1] + u[1] + u[-side] + u[side],
           upper = u[side - 1] + u[side + 1] + u[0] + u[2 * side];
    p.v[blockIdx.z][i + n * j] = lower, p.v[blockIdx.z][i + n * (j + 1)] = upper;
}

static void components(int n)
{
    patches p;
    for (int b = 0; b < 16; b++)
        p.u[b] = make<double>((n + 2) * (n + 2), b + 1), p.v[b] = make<double>(n * n);
    while (again())
        patch_kernel<<<dim3(blocks(n, 128), blocks(n, 4), 16), dim3(128, 2)>>>(p, n);
    double total = 0;
    for (int b = 0; b < 16; b++)
        total += (b + 1) * digest(p.v[b], n * n);
    result(total);
}

static void private_array(int n)
{
    int species = 9;
    double *a = make<double>(n * species), *y = make<double>(n * species, 1);
    TIME(digest(a, n * species),
         each(
             n, LAMBDA(int i) {
                 double x[20], total = 0;
                 _Pragma("unroll") for (int s = 0; s < 20; s++) x[s] =
                     s < species ? y[i + n * s] : 0;
                 _Pragma("unroll") for (int s = 0; s < 20; s++) total += x[s] *= s + 1;
                 _Pragma("unroll") for (int s = 0; s < 20; s++) if (s < species) a[i + n * s] =
                     x[s] * total;
             }));
}

static void time_step(int n)
{
    int side = n + 2;
    double *fields = make<double>(25 * side * side, 1);
    while (again())
        for (double *u = fields; u < fields + 25 * side * side; u += side * side) {
            each(
                n, LAMBDA(int i) { u[side * (i + 1)] = u[n + side * (i + 1)]; });
            each(
                n, LAMBDA(int i) { u[n + 1 + side * (i + 1)] = u[1 + side * (i + 1)]; });
            each(
                side, LAMBDA(int i) { u[i] = u[i + side * n]; });
            each(
                side, LAMBDA(int i) { u[i + side * (n + 1)] = u[i + side]; });
        }
    result(digest(fields, 25 * side * side));
}

__global__ void divergence_kernel(double *div, const double *rho, const double *u, const double *v,
                                  const double *w, int n)
{
    int i = blockIdx.x * 32 + threadIdx.x, j = blockIdx.y * 8 + threadIdx.y, k = blockIdx.z;
    if (i >= n || j >= n)
        return;
    int side = n + 1, plane = side * side, e = i + 1 + side * (j + 1) + plane * (k + 1);
    div[i + n * (j + n * k)] = rho[e] * (u[e] + v[e] + w[e]) - rho[e - 1] * u[e - 1] -
                               rho[e - side] * v[e - side] - rho[e - plane] * w[e - plane];
}

static void divergence(int n)
{
    int count = (n + 1) * (n + 1) * (n + 1);
    double *div = make<double>(n * n * n), *rho = make<double>(count, 1),
           *u = make<double>(count, 2), *v = make<double>(count, 3), *w = make<double>(count, 4);
    TIME(digest(div, n * n * n),
         divergence_kernel<<<dim3(blocks(n, 32), blocks(n, 8), n), dim3(32, 8)>>>(div, rho, u, v, w,
                                                                                  n));
}

__global__ void rotate_kernel(double *__restrict__ t, const double *__restrict__ r,
                              const double *__restrict__ s, int n)
{
    int e = blockIdx.x * blockDim.x + threadIdx.x;
    if (e >= n)
        return;
    t += 9 * e, r += 9 * e, s += 9 * e;
    double rs[9];
#pragma unroll
    for (int p = 0; p < 9; p++)
        rs[p] = r[p % 3] * s[p / 3 * 3] + r[p % 3 + 3] * s[p / 3 * 3 + 1] +
                r[p % 3 + 6] * s[p / 3 * 3 + 2];
#pragma unroll
    for (int p = 0; p < 9; p++)
        t[p] = rs[p % 3] * r[p / 3] + rs[p % 3 + 3] * r[p / 3 + 3] + rs[p % 3 + 6] * r[p / 3 + 6];
}

static void small_matmul(int n)
{
    double *t = make<double>(9 * n), *r = make<double>(9 * n, 1), *s = make<double>(9 * n, 2);
    TIME(digest(t, 9 * n), rotate_kernel<<<blocks(n, 128), 128>>>(t, r, s, n));
}

// ---- regions.f90

template <cublasOperation_t Operation> void dense(int n)
{
    double *a = make<double>(n * n, 1), *x = make<double>(n, 2), *y = make<double>(n);
    TIME(digest(y, n), line_sums<<<n, BLOCK>>>(
                           y, n, LAMBDA(int i, int j) {
                               return a[Operation == CUBLAS_OP_N ? i + n * j : j + n * i] * x[j];
                           }));
    TIME(digest(y, n), cublasDgemv(blas(), Operation, n, n, &one, a, n, x, 1, &zero, y, 1));
}

template <int Team>
__global__ void sparse_kernel(double *y, const int *first, const int *column, const double *a,
                              const double *x, int n)
{
    int thread = blockIdx.x * BLOCK + threadIdx.x, i = thread / Team;
    double s = 0;
    if (i < n)
        for (int j = first[i] + thread % Team, end = first[i + 1]; j < end; j += Team)
            s += a[j] * x[column[j]];
    for (int apart = Team / 2; apart; apart /= 2)
        s += __shfl_down_sync(~0u, s, apart, Team);
    if (i < n && thread % Team == 0)
        y[i] = s;
}

static int *uploaded(const std::vector<int> &host)
{
    int *array = make<int>(host.size());
    cudaMemcpy(array, host.data(), host.size() * sizeof(int), cudaMemcpyHostToDevice);
    return array;
}

static void sparse(int n)
{
    std::vector<int> firsts{0}, columns;
    for (int i = 1; i <= n; i++) {
        for (int j = 0; j < 5 + 7 * i % 31; j++)
            columns.push_back((i + 3 * j) % n);
        firsts.push_back(columns.size());
    }
    int *first = uploaded(firsts), *column = uploaded(columns);
    double *a = make<double>(columns.size(), 1), *x = make<double>(n, 2), *y = make<double>(n);
    TIME(digest(y, n),
         sparse_kernel<4><<<blocks(4 * n, BLOCK), BLOCK>>>(y, first, column, a, x, n));
    TIME(digest(y, n),
         sparse_kernel<8><<<blocks(8 * n, BLOCK), BLOCK>>>(y, first, column, a, x, n));
}

struct force {
    double x, y, z;
    __device__ force operator+(const force &f) const { return {x + f.x, y + f.y, z + f.z}; }
};

static void array_reduction(int n)
{
    double *f = make<double>(3 * n, 1);
    force total;
    TIME(total.x + 2 * total.y + 3 * total.z, total = reduce(
                                                  n, force{}, plus(), LAMBDA(int i) {
                                                      return force{f[i], f[i + n], f[i + 2 * n]};
                                                  }));
}

// The statements stay separate launches, as they are in the Fortran.
static void relax(double *v, const double *u, unsigned n)
{
    map<2>(
        v, n * n, LAMBDA(unsigned e) {
            const double *centre = u + e + 2 * (e / n) + n + 3;
            return 0.25 * (centre[-1] + centre[1] + *(centre - (n + 2)) + centre[n + 2]);
        });
}

static void array_syntax(int n)
{
    double *u = make<double>((n + 2) * (n + 2), 1), *v = make<double>(n * n),
           *w = make<double>(n * n), change;
    while (again()) {
        relax(v, u, n);
        map<2>(
            w, n * n, LAMBDA(unsigned e) { return v[e] - u[e + 2 * (e / n) + n + 3]; });
        change = reduce(
            n * n, 0.0, larger(), LAMBDA(int e) { return fabs(w[e]); });
    }
    result(change * digest(w, n * n));
}

static void tiny_regions(int n)
{
    double *a = make<double>(n), *b = make<double>(n, 1), *c = make<double>(n, 2),
           *d = make<double>(n, 3), *e = make<double>(n, 4), *f = make<double>(n, 5);
    while (again()) {
        for (int r = 1; r <= 20; r++)
            map<1>(
                a, n, LAMBDA(int i) { return b[i] * c[i] + d[i] * e[i] + r * f[i]; });
        cudaStreamSynchronize(0);
    }
    result(digest(a, n));
}

// The host arrays are pageable, as the Fortran's and the C's are.
static void copies(int n)
{
    std::vector<double> host_a(n), host_b(n), host_c(n);
    double *a = make<double>(n), *b = make<double>(n), *c = make<double>(n);
    fill(host_b.data(), n, R8, 1), fill(host_c.data(), n, R8, 2);
    while (again()) {
        cudaMemcpy(b, host_b.data(), n * sizeof *b, cudaMemcpyHostToDevice);
        cudaMemcpy(c, host_c.data(), n * sizeof *c, cudaMemcpyHostToDevice);
        map<1>(
            a, n, LAMBDA(int i) { return 2 * b[i] + c[i]; });
        cudaMemcpy(host_a.data(), a, n * sizeof *a, cudaMemcpyDeviceToHost);
    }
    result(digest(host_a.data(), n));
}

// Here they are pinned, since nothing overlaps otherwise.
static void pipeline(int n)
{
    double *a = make<double>(8 * n), *b = make<double>(8 * n), *host_a, *host_b;
    cudaMallocHost(&host_a, 8 * n * sizeof *a), cudaMallocHost(&host_b, 8 * n * sizeof *b);
    fill(host_b, 8 * n, R8, 1);
    cudaStream_t queues[3];
    for (cudaStream_t &queue : queues)
        cudaStreamCreate(&queue);
    while (again()) {
        for (int piece = 0; piece < 8; piece++) {
            int first = piece * n;
            cudaStream_t queue = queues[piece % 3];
            cudaMemcpyAsync(b + first, host_b + first, n * sizeof *b, cudaMemcpyHostToDevice,
                            queue);
            each(
                n, LAMBDA(int i) { a[first + i] = sqrt(b[first + i]); }, queue);
            cudaMemcpyAsync(host_a + first, a + first, n * sizeof *a, cudaMemcpyDeviceToHost,
                            queue);
        }
        cudaDeviceSynchronize();
    }
    result(digest(host_a, 8 * n));
    for (cudaStream_t queue : queues)
        cudaStreamDestroy(queue);
    cudaFreeHost(host_a), cudaFreeHost(host_b);
}

// ---- concurrent.f90

static void jacobi(int n)
{
    double *u = make<double>((n + 2) * (n + 2), 1), *v = make<double>(n * n), change;
    while (again()) {
        relax(v, u, n);
        change = reduce(
            n * n, 0.0, larger(),
            LAMBDA(unsigned e) { return fabs(v[e] - u[e + 2 * (e / n) + n + 3]); });
    }
    result(change * digest(v, n * n));
}

static void automatic(int n)
{
    double *a = make<double>(n), *b = make<double>(n, 1);
    while (again()) {
        double *flux = from_pool(n);
        map<2>(
            flux, n, LAMBDA(int i) { return b[i] * b[i]; });
        map<2>(
            a, n, LAMBDA(int i) { return flux[i] - flux[max(i - 1, 0)]; });
        cudaFreeAsync(flux, 0);
        cudaStreamSynchronize(0);
    }
    result(digest(a, n));
}

int main()
{
    run("host_expression", 10000, 16000000, expression);
    run("host_where", 10000, 16000000, masked);
    run("host_sum_dim", 100, 4000, sum_dim);
    run("host_maxval_abs", 10000, 16000000, largest_change);
    run("host_count", 10000, 16000000, counting);
    run("host_transpose", 100, 4000, transposing);
    run("host_convert", 10000, 16000000, converting);
    run("host_elements", 10, 1000, reading_elements);
    run("loop_dot", 1000, 16000000, dot);
    run("loop_5_reductions", 30, 250, statistics);
    run("loop_triad_r4", 10000, 32000000, triad<float, float4>);
    run("loop_triad_i4", 10000, 32000000, triad<int, int4>);
    run("loop_nest_4", 20, 150, nest_4);
    run("loop_nest_5", 50, 25000, nest_5);
    run("loop_sweep_k", 32, 256, sweep_k);
    run("loop_sweep_i", 32, 256, sweep_i);
    run("loop_transpose", 100, 4000, transposing);
    run("loop_stencil_27", 32, 256, stencil_27);
    run("loop_stencil_25", 32, 320, stencil_25);
    run("loop_gather_scatter", 1 << 13, 1 << 24, gather_scatter);
    run("loop_histogram", 10000, 16000000, histogram);
    run("loop_complex", 10000, 8000000, complex_arithmetic);
    run("loop_powers", 10000, 16000000, powers);
    run("loop_exp_log", 10000, 16000000, exp_log);
    run("loop_components", 30, 1000, components);
    run("loop_private_array", 10000, 2000000, private_array);
    run("step_100_loops", 64, 1000, time_step);
    run("kernel_assumed_shape", 32, 256, divergence);
    run("kernel_module_arrays", 32, 256, divergence);
    run("kernel_matmul_3x3", 10000, 2000000, small_matmul);
    run("acc_csr_matvec", 5000, 1000000, sparse);
    run("acc_array_reduction", 10000, 5000000, array_reduction);
    run("acc_array_syntax", 100, 4000, array_syntax);
    run("acc_20_regions", 1000, 1000000, tiny_regions);
    run("acc_20_async", 1000, 1000000, tiny_regions);
    run("acc_implicit_copies", 10000, 16000000, copies);
    run("c_copy_clauses", 10000, 16000000, copies);
    run("stdpar_jacobi", 100, 4000, jacobi);
    // Pools, streams and cuBLAS come last, so that they cannot slow the launches above.
    run("stdpar_automatic", 10000, 16000000, automatic);
    run("work_allocate", 10000, 30000000, stepping);
    run("work_automatic", 10000, 30000000, stepping);
    run("acc_pipeline", 10000, 2000000, pipeline);
    run("acc_dense_matvec", 200, 4000, dense<CUBLAS_OP_N>);
    run("c_matvec", 200, 4000, dense<CUBLAS_OP_T>);
    run("host_matmul", 100, 1000, multiplying);
}
