// sum, product, dot_product and the extrema of device arrays. Each block reduces one stretch of the
// array to a partial result in pinned memory, and the host folds those in order.
#define CUFC_CLOSED_UNIT
#include "copy/kernels.h"

#include <cufc/platform/platform.cuh>

#include <type_traits>

namespace
{

constexpr int THREADS = CUFC_ON_GPU ? 256 : 1;
constexpr int64_t MOST_BLOCKS = 1024, SHORTEST_STRETCH = 2048;

template <class T> struct Complex {
    T re, im;
};
using WideComplex = Complex<double>;

// Sums run in the widest kind. Integers wrap, as they do in the narrow one.
template <class T> using Wide = std::conditional_t<std::is_integral_v<T>, uint64_t, double>;

template <class T> CUFC_EVERYWHERE Wide<T> widen(T x)
{
    return static_cast<Wide<T>>(x);
}

template <class T> CUFC_EVERYWHERE WideComplex widen(Complex<T> x)
{
    return {x.re, x.im};
}

template <class T> CUFC_EVERYWHERE T conjugate(T x)
{
    if constexpr (std::is_same_v<T, WideComplex>)
        x.im = -x.im;
    return x;
}

CUFC_EVERYWHERE WideComplex operator+(WideComplex a, WideComplex b)
{
    return {a.re + b.re, a.im + b.im};
}

CUFC_EVERYWHERE WideComplex operator*(WideComplex a, WideComplex b)
{
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <class T> cufc_number number_of(T x)
{
    if constexpr (std::is_same_v<T, WideComplex>)
        return {false, 0, x.re, x.im};
    else if constexpr (std::is_integral_v<T>)
        return {true, static_cast<int64_t>(x), 0, 0};
    else
        return {false, 0, x, 0};
}

// The two kinds of partial result. Each starts, takes in an element, and joins another.
template <class T> struct Total {
    decltype(widen(T())) value;

    __host__ __device__ static Total start(cufc_operation operation)
    {
        Total total = {};
        if constexpr (std::is_arithmetic_v<T>)
            total.value = operation == CUFC_PRODUCT;
        else
            total.value.re = operation == CUFC_PRODUCT;
        return total;
    }

    __host__ __device__ static Total of(cufc_operation operation, T x, const char *other, int64_t)
    {
        if (operation == CUFC_DOT)
            return {conjugate(widen(x)) * widen(*reinterpret_cast<const T *>(other))};
        return {widen(x)};
    }

    __host__ __device__ void join(cufc_operation operation, Total other)
    {
        value = operation == CUFC_PRODUCT ? value * other.value : value + other.value;
    }

    int64_t found_at() const { return -1; }
};

template <class T> struct Extreme {
    T value;
    int64_t position;

    __host__ __device__ static Extreme start(cufc_operation) { return {0, -1}; }

    __host__ __device__ static Extreme of(cufc_operation, T x, const char *, int64_t position)
    {
        return {x, position};
    }

    // Any number beats a NaN, and the first of equals wins.
    __host__ __device__ bool beats(cufc_operation operation, Extreme other) const
    {
        if (position < 0 || other.position < 0)
            return position >= 0;
        if (value < other.value || value > other.value)
            return (value > other.value) == (operation == CUFC_MAXIMUM);
        bool is_number = value == value, other_is_number = other.value == other.value;
        return is_number == other_is_number ? position < other.position : is_number;
    }

    __host__ __device__ void join(cufc_operation operation, Extreme other)
    {
        if (other.beats(operation, *this))
            *this = other;
    }

    int64_t found_at() const { return position; }
};

struct Arguments {
    cufc_reduction reduction;
    int64_t stretch;
};

template <class T, class Partial>
CUFC_INLINE Partial reduce_thread(const cufc_reduction &r, int64_t position, int64_t end)
{
    constexpr int BATCH = 4;
    Partial partial = Partial::start(r.operation);
    if (r.walk.rank == 1 && r.mask_bytes == 0) {
        int64_t left = r.walk.dimensions[0].left, right = r.walk.dimensions[0].right;
        for (; position + (BATCH - 1) * THREADS < end; position += BATCH * THREADS) {
            Partial batch[BATCH];
            for (int k = 0; k < BATCH; k++) {
                int64_t at = position + k * THREADS;
                T x = *reinterpret_cast<const T *>(r.walk.left + at * left);
                batch[k] = Partial::of(r.operation, x, r.walk.right + at * right, at);
            }
            for (int k = 0; k < BATCH; k++)
                partial.join(r.operation, batch[k]);
        }
    }
    for (; position < end; position += THREADS) {
        int64_t left, right;
        cufc_locate(&r.walk, position, &left, &right);
        T x = *reinterpret_cast<const T *>(r.walk.left + left);
        if (r.mask_bytes == 0 || cufc_load_integer(r.walk.right + right, r.mask_bytes))
            partial.join(r.operation, Partial::of(r.operation, x, r.walk.right + right, position));
    }
    return partial;
}

template <class T, class Partial> CUFC_KERNEL reduce(CUFC_ARGUMENTS(Arguments) a)
{
    const cufc_reduction &r = a.reduction;
    int64_t first = blockIdx.x * a.stretch;
    int64_t end = first + a.stretch < r.walk.count ? first + a.stretch : r.walk.count;
    Partial partial = reduce_thread<T, Partial>(r, first + threadIdx.x, end);
    if constexpr (THREADS > 1) {
        __shared__ Partial partials[THREADS];
        for (unsigned half = THREADS / 2; half > 0; half /= 2) {
            if (threadIdx.x >= half && threadIdx.x < 2 * half)
                partials[threadIdx.x] = partial;
            __syncthreads();
            if (threadIdx.x < half)
                partial.join(r.operation, partials[threadIdx.x + half]);
        }
    }
    if (threadIdx.x == 0)
        static_cast<Partial *>(r.partials)[blockIdx.x] = partial;
}

template <class T, class Partial>
cudaError_t run(const cufc_reduction &r, cudaStream_t stream, cufc_number *value, int64_t *position)
{
    static_assert(MOST_BLOCKS * sizeof(Partial) <= CUFC_PARTIALS_BYTES);
    Arguments a = {r, (r.walk.count / (MOST_BLOCKS * SHORTEST_STRETCH) + 1) * SHORTEST_STRETCH};
    int64_t blocks = (r.walk.count + a.stretch - 1) / a.stretch;
    constexpr auto kernel = reduce<T, Partial>;
    cudaError_t status = cudaSuccess;
    if (blocks > 0)
        status = cufc_launch_own(CUFC_ENTRY(kernel, Arguments, false), blocks, THREADS, &a, stream);
    if (status == cudaSuccess)
        status = cudaStreamSynchronize(stream);
    Partial result = Partial::start(r.operation);
    for (int64_t i = 0; i < blocks; i++)
        result.join(r.operation, static_cast<const Partial *>(r.partials)[i]);
    *value = number_of(result.value);
    *position = result.found_at();
    return status;
}

using Runner = decltype(&run<float, Total<float>>);

template <class T> Runner runner_for(cufc_operation operation)
{
    if constexpr (std::is_arithmetic_v<T>)
        if (operation == CUFC_MAXIMUM || operation == CUFC_MINIMUM)
            return run<T, Extreme<T>>;
    return run<T, Total<T>>;
}

Runner runner_for(cufc_element element, cufc_operation operation)
{
    bool single = cufc_part_bytes(element) == 4;
    if (element.type == CUFC_COMPLEX)
        return single ? runner_for<Complex<float>>(operation) : runner_for<WideComplex>(operation);
    if (element.type == CUFC_REAL)
        return single ? runner_for<float>(operation) : runner_for<double>(operation);
    if (element.bytes >= 4)
        return single ? runner_for<int32_t>(operation) : runner_for<int64_t>(operation);
    return element.bytes == 1 ? runner_for<int8_t>(operation) : runner_for<int16_t>(operation);
}

} // namespace

cudaError_t cufc_run_reduction(const cufc_reduction *reduction, cudaStream_t stream,
                               cufc_number *value, int64_t *position)
{
    Runner runner = runner_for(reduction->element, reduction->operation);
    return runner(*reduction, stream, value, position);
}
