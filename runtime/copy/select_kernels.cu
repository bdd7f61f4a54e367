// Numbers the flags that are set, as cufc/selection.h describes.
#define CUFC_CLOSED_UNIT
#include "copy/kernels.h"

#include <cufc/platform/platform.cuh>
#include <cufc/selection.h>

namespace
{

constexpr int THREADS = CUFC_ON_GPU ? CUFC_WORDS_IN_GROUP : 1;

struct Arguments {
    cufc_selection selection;
    int64_t words, groups;
};

// Returns the sum of `own` over the block's earlier threads and rounds, and adds this round's to
// `total`.
CUFC_INLINE int64_t sum_before(int64_t own, int64_t &total)
{
    int64_t through = own, all = own;
#if CUFC_ON_GPU
    __shared__ int64_t of_warp[THREADS / 32];
    for (unsigned distance = 1; distance < 32; distance *= 2) {
        int64_t other = __shfl_up_sync(~0U, through, distance);
        through += threadIdx.x % 32 >= distance ? other : 0;
    }
    __syncthreads();
    if (threadIdx.x % 32 == 31)
        of_warp[threadIdx.x / 32] = through;
    __syncthreads();
    all = 0;
    for (unsigned warp = 0; warp < THREADS / 32; warp++) {
        through += warp < threadIdx.x / 32 ? of_warp[warp] : 0;
        all += of_warp[warp];
    }
#endif
    total += all;
    return total - all + through - own;
}

CUFC_INLINE unsigned gather_flags(const cufc_selection &s, int64_t word)
{
    const int64_t first = word * CUFC_FLAGS_IN_WORD;
    unsigned bits = 0;
    if (first + CUFC_FLAGS_IN_WORD > s.count) {
        for (int k = 0; first + k < s.count; k++)
            bits |= unsigned(s.flags[first + k]) << k;
        return bits;
    }
    const uint64_t *eights = reinterpret_cast<const uint64_t *>(s.flags + first);
    for (int k = 0; k < CUFC_FLAGS_IN_WORD / 8; k++) // the product gathers each byte's lowest bit
        bits |= unsigned(eights[k] * 0x0102040810204080ULL >> 56) << 8 * k;
    return bits;
}

// Leaves the group's own count as its start.
CUFC_KERNEL number_words(CUFC_ARGUMENTS(Arguments) a)
{
    int64_t total = 0;
    for (int k = threadIdx.x; k < CUFC_WORDS_IN_GROUP; k += THREADS) {
        const int64_t word = int64_t(blockIdx.x) * CUFC_WORDS_IN_GROUP + k;
        const unsigned bits = gather_flags(a.selection, word);
        const int64_t before = sum_before(__popc(bits), total);
        if (word < a.words)
            a.selection.words[word] = before << 32 | bits;
    }
    if (threadIdx.x == 0)
        a.selection.starts[blockIdx.x] = total;
}

CUFC_KERNEL number_groups(CUFC_ARGUMENTS(Arguments) a)
{
    int64_t total = 0;
    for (int64_t group = threadIdx.x; group - threadIdx.x < a.groups; group += THREADS) {
        const int64_t before = sum_before(group < a.groups ? a.selection.starts[group] : 0, total);
        if (group < a.groups)
            a.selection.starts[group] = before;
    }
    if (threadIdx.x == 0 && a.selection.total)
        *a.selection.total = total;
}

} // namespace

cudaError_t cufc_launch_selection(cufc_selection selection, cudaStream_t stream)
{
    const int64_t words = selection.count / CUFC_FLAGS_IN_WORD + 1;
    Arguments a = {selection, words,
                   selection.count / CUFC_FLAGS_IN_WORD / CUFC_WORDS_IN_GROUP + 1};
    cudaError_t status =
        cufc_launch_own(CUFC_ENTRY(number_words, Arguments, false), a.groups, THREADS, &a, stream);
    if (status != cudaSuccess)
        return status;
    return cufc_launch_own(CUFC_ENTRY(number_groups, Arguments, false), 1, THREADS, &a, stream);
}
