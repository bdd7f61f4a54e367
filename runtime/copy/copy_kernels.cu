// Kernels that move, fill and convert strided device data.
#define CUFC_CLOSED_UNIT
#include "copy/kernels.h"

#include <cufc/platform/platform.cuh>

#include <string.h>

namespace
{

constexpr int THREADS = 256;
constexpr int EACH = 4; // loads in flight for each thread, where there are threads to spare
constexpr int64_t ENOUGH_TO_FILL_A_CARD = 1 << 20;

template <size_t BYTES> struct alignas(BYTES) Unit {
    char bytes[BYTES];
};

struct Arguments {
    cufc_walk walk;
    int each;
    cufc_element to, from;
    Unit<CUFC_WIDEST_UNIT> value;
};

// Calls visit(k, left, right) on this thread's k-th pair.
template <class Visit> CUFC_INLINE void visit_pairs(const Arguments &a, Visit visit)
{
    for (int k = 0; k < EACH; k++) {
        int64_t position = (int64_t(blockIdx.x) * a.each + k) * THREADS + threadIdx.x;
        int64_t left, right;
        if (k < a.each && position < a.walk.count) {
            cufc_locate(&a.walk, position, &left, &right);
            visit(k, a.walk.left + left, a.walk.right + right);
        }
    }
}

template <class T> CUFC_KERNEL move(CUFC_ARGUMENTS(Arguments) a)
{
    T *places[EACH] = {};
    T values[EACH];
    visit_pairs(a, [&](int k, char *to, const char *from) {
        places[k] = reinterpret_cast<T *>(to);
        values[k] = *reinterpret_cast<const T *>(from);
    });
    for (int k = 0; k < EACH; k++)
        if (places[k])
            *places[k] = values[k];
}

// A small copy of at most two dimensions, such as a face, is over so soon that the general
// kernel's longer code and arguments would show.
struct Rows {
    char *to;
    const char *from;
    unsigned count, width;
    int64_t to_strides[2], from_strides[2];
};

template <class T> CUFC_KERNEL move_rows(CUFC_ARGUMENTS(Rows) a)
{
    unsigned position = blockIdx.x * THREADS + threadIdx.x;
    if (position >= a.count)
        return;
    unsigned column = position % a.width, row = position / a.width;
    *reinterpret_cast<T *>(a.to + column * a.to_strides[0] + row * a.to_strides[1]) =
        *reinterpret_cast<const T *>(a.from + column * a.from_strides[0] + row * a.from_strides[1]);
}

template <class T> CUFC_KERNEL fill(CUFC_ARGUMENTS(Arguments) a)
{
    T value = *reinterpret_cast<const T *>(&a.value);
    visit_pairs(a, [&](int, char *to, const char *) { *reinterpret_cast<T *>(to) = value; });
}

CUFC_KERNEL convert(CUFC_ARGUMENTS(Arguments) a)
{
    visit_pairs(a, [&](int, char *to, const char *from) {
        cufc_store_number(to, a.to, cufc_load_number(from, a.from));
    });
}

// Whole arrays mostly change between the two kinds of real.
struct Line {
    void *to;
    const void *from;
    int64_t count;
};

template <class To, class From> CUFC_KERNEL convert_line(CUFC_ARGUMENTS(Line) a)
{
    const int64_t first = int64_t(blockIdx.x) * EACH * THREADS + threadIdx.x;
    From values[EACH] = {};
    for (int k = 0; k < EACH; k++)
        if (first + k * THREADS < a.count)
            values[k] = static_cast<const From *>(a.from)[first + k * THREADS];
    for (int k = 0; k < EACH; k++)
        if (first + k * THREADS < a.count)
            static_cast<To *>(a.to)[first + k * THREADS] = To(values[k]);
}

CUFC_KERNEL merge_marked(CUFC_ARGUMENTS(cufc_merge) a)
{
    const int64_t position = int64_t(blockIdx.x) * THREADS + threadIdx.x;
    if (position < a.count && a.marks[position])
        a.to[position] = a.from[position];
}

struct Kernels {
    const void *move, *move_rows, *fill;
};

template <size_t BYTES = CUFC_WIDEST_UNIT> Kernels kernels_for(size_t unit)
{
    if constexpr (BYTES > 1)
        if (unit < BYTES)
            return kernels_for<BYTES / 2>(unit);
    return {CUFC_ENTRY(move<Unit<BYTES>>, Arguments, false),
            CUFC_ENTRY(move_rows<Unit<BYTES>>, Rows, false),
            CUFC_ENTRY(fill<Unit<BYTES>>, Arguments, false)};
}

cudaError_t run(const void *entry, Arguments a, cudaStream_t stream)
{
    a.each = a.walk.count >= ENOUGH_TO_FILL_A_CARD ? EACH : 1;
    int64_t per_block = a.each * THREADS;
    return cufc_launch_own(entry, (a.walk.count + per_block - 1) / per_block, THREADS, &a, stream);
}

// The widest access that keeps every address aligned.
size_t widest_unit(const cufc_walk &walk, size_t run_bytes)
{
    uint64_t bits = CUFC_WIDEST_UNIT | run_bytes | uintptr_t(walk.left) | uintptr_t(walk.right);
    for (int d = 0; d < walk.rank; d++)
        bits |= walk.dimensions[d].left | walk.dimensions[d].right;
    return bits & -bits;
}

void split_runs(cufc_walk &walk, size_t run_bytes, size_t unit, int64_t right_stride)
{
    if (run_bytes == unit)
        return;
    memmove(walk.dimensions + 1, walk.dimensions, walk.rank++ * sizeof *walk.dimensions);
    walk.dimensions[0] = {int64_t(run_bytes / unit), int64_t(unit), right_stride};
    walk.count *= walk.dimensions[0].extent;
}

} // namespace

cudaError_t cufc_launch_move(cufc_walk walk, size_t element_bytes, cudaStream_t stream)
{
    size_t run_bytes = cufc_walk_in_runs(&walk, element_bytes);
    size_t unit = widest_unit(walk, run_bytes);
    split_runs(walk, run_bytes, unit, unit);
    if (walk.rank == 0 || walk.rank > 2 || walk.count >= ENOUGH_TO_FILL_A_CARD)
        return run(kernels_for(unit).move, {walk, 1, {}, {}, {}}, stream);
    const auto *d = walk.dimensions;
    Rows rows = {walk.left,
                 walk.right,
                 unsigned(walk.count),
                 unsigned(d[0].extent),
                 {d[0].left, d[1].left},
                 {d[0].right, d[1].right}};
    int64_t blocks = (walk.count + THREADS - 1) / THREADS;
    return cufc_launch_own(kernels_for(unit).move_rows, blocks, THREADS, &rows, stream);
}

cudaError_t cufc_launch_convert(cufc_walk walk, cufc_element to, cufc_element from,
                                cudaStream_t stream)
{
    if (to.type != from.type || cufc_is_integral(to) || walk.rank != 1 ||
        walk.dimensions[0].left != int64_t(to.bytes) ||
        walk.dimensions[0].right != int64_t(from.bytes))
        return run(CUFC_ENTRY(convert, Arguments, false), {walk, 1, to, from, {}}, stream);
    constexpr auto narrow = convert_line<float, double>, widen = convert_line<double, float>;
    Line line = {walk.left, walk.right, to.type == CUFC_COMPLEX ? 2 * walk.count : walk.count};
    return cufc_launch_own(to.bytes < from.bytes ? CUFC_ENTRY(narrow, Line, false)
                                                 : CUFC_ENTRY(widen, Line, false),
                           (line.count - 1) / (EACH * THREADS) + 1, THREADS, &line, stream);
}

cudaError_t cufc_launch_merge(cufc_merge merge, cudaStream_t stream)
{
    return cufc_launch_own(CUFC_ENTRY(merge_marked, cufc_merge, false), merge.count / THREADS + 1,
                           THREADS, &merge, stream);
}

cudaError_t cufc_launch_fill(cufc_walk walk, size_t element_bytes, cudaStream_t stream)
{
    Arguments a = {walk, 1, {}, {}, {}};
    for (size_t at = 0; at < sizeof a.value; at += element_bytes)
        memcpy(a.value.bytes + at, walk.right, element_bytes);
    a.walk.right = nullptr;
    if (walk.rank > 0 && walk.dimensions[0].left == int64_t(element_bytes))
        a.walk.dimensions[0].right = element_bytes; // the repeated value is as good as a run
    size_t run_bytes = cufc_walk_in_runs(&a.walk, element_bytes);
    size_t unit = widest_unit(a.walk, run_bytes);
    if (unit >= element_bytes) {
        split_runs(a.walk, run_bytes, unit, 0);
        return run(kernels_for(unit).fill, a, stream);
    }
    // The element is aligned to less than its size: each of its pieces gets a pass.
    cudaError_t status = cudaSuccess;
    for (size_t at = 0; at < element_bytes && status == cudaSuccess; at += unit) {
        cufc_walk piece = walk;
        piece.left += at;
        piece.right += at;
        status = cufc_launch_fill(piece, unit, stream);
    }
    return status;
}
