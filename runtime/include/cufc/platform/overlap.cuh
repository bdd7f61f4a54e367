// Lets a kernel follow closely on the one before it in its stream: see launch/overlap.c.
#ifndef CUFC_OVERLAP_CUH
#define CUFC_OVERLAP_CUH

#include "cufc/platform/platform.cuh"

namespace cufc
{

// Waits until the kernel before has finished, and is always true. A kernel must return if it is
// false: only a branch keeps loads through the read-only cache behind the wait, and a volatile
// statement would make nvcc give up that cache for the whole kernel.
template <bool LetsNextStart> CUFC_INLINE bool has_its_turn()
{
    long long clock = 0;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    // Letting the next kernel start halves the rate at which the card runs short blocks.
    constexpr unsigned most_blocks = 1024;
    if constexpr (LetsNextStart)
        asm("{ .reg .pred few; setp.le.u32 few, %1, %2; griddepcontrol.wait;"
            "@few griddepcontrol.launch_dependents; mov.u64 %0, %%clock64; }"
            : "=l"(clock)
            : "r"(gridDim.x * gridDim.y * gridDim.z), "n"(most_blocks));
    else
        asm("griddepcontrol.wait; mov.u64 %0, %%clock64;" : "=l"(clock));
#endif
    return clock != -1;
}

// blockIdx, counted from the far end of the grid if the launch runs backwards.
CUFC_INLINE uint3 block_index(bool runs_backwards)
{
    if (CUFC_ON_GPU && runs_backwards)
        return {gridDim.x - 1 - blockIdx.x, gridDim.y - 1 - blockIdx.y, gridDim.z - 1 - blockIdx.z};
    return {blockIdx.x, blockIdx.y, blockIdx.z};
}

} // namespace cufc

// Hides blockIdx from the rest of a user's kernel. Blocks that are formed afresh run forwards.
#if CUFC_ON_GPU && !defined(CUFC_SPECIAL_LANES)
#define CUFC_NUMBER_BLOCKS(runs_backwards) const uint3 blockIdx = cufc::block_index(runs_backwards)
#else
#define CUFC_NUMBER_BLOCKS(runs_backwards)
#endif

#endif
