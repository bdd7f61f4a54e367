// The twins of the rows of arrays.cuf.
#include "by_hand.cuh"

#include <cub/device/device_select.cuh>

struct operands {
    unsigned n, count;
    double *a, *b, *c, *x, *y;

    explicit operands(int side)
        : n(side), count(n * n), a(make<double>(count)), b(make<double>(count, 1)),
          c(make<double>(count, 2)), x(make<double>(n, 3)), y(make<double>(n))
    {
    }
};

// ---- Element by element

static void stencil(int n)
{
    operands o(n);
    TIME(digest(o.a, o.count), each(
                                   o.count, LAMBDA(unsigned e) {
                                       if (e % n - 1 < o.n - 2 && e / n - 1 < o.n - 2)
                                           o.a[e] =
                                               o.b[e - 1] + o.b[e + 1] + o.b[e - n] + o.b[e + n];
                                   }));
}

static void overlap(int n)
{
    operands o(n);
    while (again()) {
        map<2>(
            o.c, o.count, LAMBDA(unsigned e) { return e % n ? 0 * o.a[e - 1] + o.b[e] : o.a[e]; });
        map<2>(
            o.a, o.count, LAMBDA(int e) { return o.c[e]; });
    }
    result(digest(o.a, o.count));
}

static void elsewhere(int n)
{
    operands o(n);
    time_map(
        o.a, o.count, LAMBDA(int e) {
            double b = o.b[e], c = o.c[e];
            return b > 1 ? b - c : c > 1 ? b * c : 0;
        });
}

static void forall(int n)
{
    operands o(n);
    time_map(
        o.a, o.count,
        LAMBDA(unsigned e) { return e % n == e / n ? o.a[e] : o.b[e] * o.x[e % n] * o.x[e / n]; });
}

static int *permutation(int n)
{
    int *order = make<int>(n);
    each(
        n, LAMBDA(int i) { order[i] = 37 * i % n; });
    return order;
}

static void gather(int n)
{
    operands o(n);
    int *order = permutation(n);
    time_map(
        o.a, o.count, LAMBDA(unsigned e) {
            unsigned i = e % n, j = e / n;
            return o.b[order[i] + n * j] + o.c[i + n * order[j]];
        });
}

static void scatter(int n)
{
    operands o(n);
    int *order = permutation(n);
    TIME(digest(o.a, o.count), each(
                                   o.count / 2, LAMBDA(unsigned pair) {
                                       unsigned e = 2 * pair;
                                       *(double2 *)(o.a + e % n + n * order[e / n]) =
                                           *(double2 *)(o.b + e);
                                   }));
}

static void elemental(int n)
{
    operands o(n);
    time_map(
        o.a, o.count, LAMBDA(int e) {
            double b = o.b[e], c = o.c[e];
            return (b - 1) * (c - 1) > 0 ? 2 * b * c / (b + c) : 0;
        });
}

static void host_operand(int n)
{
    operands o(n);
    std::vector<double> host(o.count);
    fill(host.data(), o.count, R8, 2);
    while (again()) {
        cudaMemcpy(o.c, host.data(), o.count * sizeof *o.c, cudaMemcpyHostToDevice);
        map<2>(
            o.a, o.count, LAMBDA(int e) { return 2 * o.b[e] + o.c[e]; });
    }
    result(digest(o.a, o.count));
}

// ---- Reductions

static void total(int n)
{
    operands o(n);
    double found;
    TIME(found, found = reduce(
                    o.count, 0.0, plus(), LAMBDA(int e) { return o.b[e]; }));
}

static void norm(int n)
{
    operands o(n);
    double found;
    TIME(sqrt(found), found = reduce(
                          o.count, 0.0, plus(), LAMBDA(int e) {
                              double difference = o.b[e] - o.c[e];
                              return difference * difference;
                          }));
}

static void any(int n)
{
    operands o(n);
    int found;
    TIME(found ? 1 : 2,
         found = reduce(
             o.count, 0, plus(), LAMBDA(int e) { return int(o.b[e] > o.c[e] + 1); }));
}

struct candidate {
    double value;
    int place;
    __device__ candidate operator+(const candidate &other) const
    {
        return value > other.value || (value == other.value && place < other.place) ? *this : other;
    }
};

static void location(int n)
{
    operands o(n);
    candidate found;
    TIME(found.place + 1, found = reduce(
                              o.count, candidate{}, plus(), LAMBDA(int e) {
                                  return candidate{o.b[e] * o.c[e], e};
                              }));
}

static void normalise(int n)
{
    operands o(n);
    while (again()) {
        double largest = reduce(
            o.count, 0.0, larger(), LAMBDA(int e) { return o.b[e]; });
        map<2>(
            o.a, o.count, LAMBDA(int e) { return o.b[e] / largest; });
    }
    result(digest(o.a, o.count));
}

// A block takes 32 rows, and each of its 32 warps a share of the columns.
__global__ void row_sums(operands o)
{
    __shared__ double sums[32][33];
    unsigned i = blockIdx.x * 32 + threadIdx.x;
    double s = 0;
#pragma unroll 4
    for (unsigned j = threadIdx.y; i < o.n && j < o.n; j += 32)
        s += o.b[i + o.n * j] * o.c[i + o.n * j];
    sums[threadIdx.y][threadIdx.x] = s;
    __syncthreads();
    for (int warp = 1; threadIdx.y == 0 && warp < 32; warp++)
        s += sums[warp][threadIdx.x];
    if (threadIdx.y == 0 && i < o.n)
        o.y[i] = s;
}

static void sum_rows(int n)
{
    operands o(n);
    TIME(digest(o.y, n), row_sums<<<blocks(n, 32), dim3(32, 32)>>>(o));
}

template <class T, class Op, class F, class Store>
__global__ void reduce_columns(int n, Op op, F f, Store store)
{
    __shared__ typename cub::BlockReduce<T, BLOCK>::TempStorage storage;
    T value{};
#pragma unroll 4
    for (int i = threadIdx.x; i < n; i += BLOCK)
        value = op(value, f(i + n * blockIdx.x, i));
    value = cub::BlockReduce<T, BLOCK>(storage).Reduce(value, op);
    if (threadIdx.x == 0)
        store(blockIdx.x, value);
}

static void masked_dim(int n)
{
    operands o(n);
    auto element = LAMBDA(int e, int)
    {
        double b = o.b[e];
        return o.c[e] > 1 ? b : 0;
    };
    auto store = LAMBDA(int j, double value)
    {
        o.y[j] = value;
    };
    TIME(digest(o.y, n), reduce_columns<double><<<n, BLOCK>>>(n, larger(), element, store));
}

static void location_dim(int n)
{
    operands o(n);
    auto element = LAMBDA(int e, int i)
    {
        return candidate{o.b[e] * o.c[e], i};
    };
    auto store = LAMBDA(int j, candidate found)
    {
        o.y[j] = found.place + 1;
    };
    TIME(digest(o.y, n), reduce_columns<candidate><<<n, BLOCK>>>(n, plus(), element, store));
}

static void short_dim(int n)
{
    operands o(n);
    time_map(
        o.a, o.count / 4, LAMBDA(int point) {
            double2 p = ((double2 *)o.b)[2 * point], q = ((double2 *)o.b)[2 * point + 1];
            return sqrt(p.x * p.x + p.y * p.y + q.x * q.x + q.y * q.y);
        });
}

static void long_dim(int n)
{
    operands o(n);
    const int pieces = n / 4;
    while (again()) {
        line_sums<<<n, BLOCK>>>(
            o.x, n, LAMBDA(int j, int i) { return o.b[i + n * j]; });
        line_sums<<<4, BLOCK>>>(
            o.y, pieces, LAMBDA(int j, int i) { return o.x[i + pieces * j]; });
    }
    result(digest(o.y, n));
}

static void fetch_dim(int n)
{
    operands o(n);
    std::vector<double> host(n);
    const double scale = 1.0 / n;
    while (again()) {
        line_sums<<<n, BLOCK>>>(
            o.y, n, LAMBDA(int j, int i) { return o.b[i + n * j] * scale; });
        cudaMemcpy(host.data(), o.y, n * sizeof *o.y, cudaMemcpyDeviceToHost);
    }
    result(digest(host.data(), n));
}

// ---- Transformations

static void shifts(int n)
{
    operands o(n);
    time_map(
        o.a, o.count, LAMBDA(unsigned e) {
            return o.b[(e + 1) % n ? e + 1 : e + 1 - n] - (e < n ? 0 : o.b[e - n]);
        });
}

static void spread(int n)
{
    operands o(n);
    time_map(
        o.a, o.count, LAMBDA(unsigned e) { return o.b[e] - o.x[e % n]; });
}

static void reshape(int n)
{
    operands o(n);
    time_map(
        o.a, o.count, LAMBDA(int e) { return o.b[e] + o.c[e]; });
}

struct above_one {
    __device__ bool operator()(double value) const { return value > 1; }
};

static void pack(int n)
{
    operands o(n);
    int *count;
    cudaMallocHost(&count, sizeof *count);
    size_t room = o.count * sizeof *o.c;
    TIME(digest(o.a, *count), cub::DeviceSelect::If(o.c, room, o.b, o.a, count, n * n, above_one());
         cudaStreamSynchronize(0));
    cudaFreeHost(count);
}

static void matvec(int n)
{
    operands o(n);
    TIME(digest(o.y, n),
         cublasDgemv(blas(), CUBLAS_OP_N, n, n, &one, o.b, n, o.x, 1, &zero, o.y, 1));
}

static void matmul_update(int n)
{
    operands o(n);
    const double two = 2;
    while (again()) {
        map<2>(
            o.a, o.count, LAMBDA(int e) { return o.c[e]; });
        cublasDgemm(blas(), CUBLAS_OP_T, CUBLAS_OP_N, n, n, n, &two, o.b, n, o.c, n, &one, o.a, n);
    }
    result(digest(o.a, o.count));
}

// ---- Elements

static void diagonal(int n)
{
    operands o(n);
    std::vector<double> host(n);
    double found;
    TIME(found, cudaMemcpy2D(host.data(), 8, o.b, 8 * (n + 1), 8, n, cudaMemcpyDeviceToHost);
         found = 0; for (double value
                         : host) found += value);
}

static void search(int n)
{
    operands o(n);
    std::vector<double> b(o.count), c(o.count);
    double found;
    while (again()) {
        cudaMemcpy(b.data(), o.b, o.count * sizeof *o.b, cudaMemcpyDeviceToHost);
        cudaMemcpy(c.data(), o.c, o.count * sizeof *o.c, cudaMemcpyDeviceToHost);
        found = 0;
        for (unsigned e = 0; e < o.count; e++)
            if (b[e] > 1)
                found += c[e];
    }
    result(found);
}

static void set_elements(int n)
{
    operands o(n);
    std::vector<double> host(n);
    while (again()) {
        for (int i = 0; i < n; i++)
            host[i] = 0.5 * (i + 1);
        cudaMemcpy(o.y, host.data(), n * sizeof *o.y, cudaMemcpyHostToDevice);
    }
    result(digest(o.y, n));
}

static void work_in_stream(int n)
{
    operands o(n);
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    while (again())
        for (int m = n / 4; m <= n; m += n / 4) {
            double *work = from_pool(n * m, stream);
            each(
                n * m, LAMBDA(int e) { work[e] = o.b[e] * o.c[e]; }, stream);
            each(
                n * m, LAMBDA(unsigned e) { o.a[e] = work[e % n + n * (m - 1 - e / n)]; }, stream);
            cudaFreeAsync(work, stream);
        }
    result(digest(o.a, n));
}

int main()
{
    run("host_stencil", 100, 4000, stencil);
    run("host_overlap", 100, 4000, overlap);
    run("host_elsewhere", 100, 4000, elsewhere);
    run("host_forall", 100, 4000, forall);
    run("host_gather", 100, 4000, gather);
    run("host_scatter", 100, 4000, scatter);
    run("host_elemental", 100, 4000, elemental);
    run("host_operand", 100, 2000, host_operand);
    run("host_sum", 100, 4000, total);
    run("host_norm2", 100, 4000, norm);
    run("host_any", 100, 4000, any);
    run("host_maxloc", 100, 4000, location);
    run("host_normalise", 100, 4000, normalise);
    run("host_sum_rows", 100, 4000, sum_rows);
    run("host_masked_dim", 100, 4000, masked_dim);
    run("host_maxloc_dim", 100, 4000, location_dim);
    run("host_short_dim", 100, 4000, short_dim);
    run("host_long_dim", 100, 4000, long_dim);
    run("host_fetch_dim", 100, 4000, fetch_dim);
    run("host_cshift", 100, 4000, shifts);
    run("host_spread", 100, 4000, spread);
    run("host_reshape", 100, 4000, reshape);
    run("host_pack", 100, 4000, pack);
    run("host_diagonal", 10, 1000, diagonal);
    run("host_search", 10, 300, search);
    run("host_set_elements", 10, 1000, set_elements);
    run("work_in_stream", 100, 4000, work_in_stream);
    run("host_matvec", 100, 4000, matvec);
    run("host_matmul_update", 100, 1000, matmul_update);
}
