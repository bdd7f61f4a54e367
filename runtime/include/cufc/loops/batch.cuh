// Runs the loops of a batch table, or of a pass of tiles. One loop may read what another has
// stored, so none of them reads through the read-only cache.
#ifndef CUFC_BATCH_CUH
#define CUFC_BATCH_CUH

#include "cufc/batch.h"
#include "cufc/platform/overlap.cuh"
#include "cufc/tiled_pass.h"

#ifndef __CUDACC_RTC__
#include "cufc/hold.h"
#endif

// The run-time compiler has no use for a batch's kernel, and the CPU back end has none.
#if CUFC_ON_GPU && !defined(__CUDACC_RTC__)
#define CUFC_COMPILES_BATCHES 1
#define CUFC_BATCH_KERNEL CUFC_KERNEL __launch_bounds__(CUFC_BATCH_BLOCK, CUFC_BATCH_BLOCKS_EACH)
#if __CUDA_ARCH__ >= 900
#define CUFC_TILES_EACH 2
#else
#define CUFC_TILES_EACH 1
#endif
// 40 registers for each thread. With fewer most loops spill, and with more they wait for memory.
#define CUFC_TILES_KERNEL CUFC_KERNEL __launch_bounds__(768, CUFC_TILES_EACH)
#define CUFC_BATCH_ENTRY(kernel) ((const void *)(kernel))
#else
#define CUFC_COMPILES_BATCHES 0
#define CUFC_BATCH_ENTRY(kernel) nullptr
#endif

namespace cufc
{

template <class Arguments> struct tiled_loop {
    cufc_tiled_loop record;
    Arguments arguments;
};

} // namespace cufc

#if CUFC_COMPILES_BATCHES
namespace cufc
{

// One loop, as one thread sees it.
struct batched_loop {
    const cufc_loop_record &record;
    const unsigned (&point)[CUFC_BATCH_AXES];
    int points;

    template <class Arguments, int Depth> CUFC_INLINE const Arguments &arguments() const
    {
        return *(const Arguments *)((const cufc_axis_record *)(&record + 1) + Depth);
    }

    // Gives `body` the loop's indices, innermost first, at each of the thread's points within it.
    template <int Depth, class Body> CUFC_INLINE void each_point(Body body) const
    {
        const cufc_axis_record *axes = (const cufc_axis_record *)(&record + 1);
        int indices[Depth];
#pragma unroll
        for (int k = 1; k < Depth; k++) {
            const unsigned position = point[k] - axes[k].start;
            if (position >= axes[k].count)
                return;
            indices[k] = int(axes[k].first + position * axes[k].step);
        }
        const cufc_axis_record row = axes[0];
        unsigned position = point[0] - row.start;
#pragma unroll 1
        for (int left = points; left > 0; left--, position += 32) {
            indices[0] = int(row.first + position * row.step);
            if (position < row.count)
                body(indices);
        }
    }
};

// These cost less than fences do. Code for a card without them never runs a batch.
CUFC_INLINE void await_blocks(const unsigned *finished, unsigned awaited)
{
#if __CUDA_ARCH__ >= 700
    unsigned count;
    do
        asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];"
                     : "=r"(count)
                     : "l"(finished)
                     : "memory");
    while (count < awaited);
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(count) : "l"(finished) : "memory");
#endif
}

CUFC_INLINE void count_block(unsigned *finished)
{
#if __CUDA_ARCH__ >= 700
    asm volatile("red.release.gpu.global.inc.u32 [%0], %1;" ::"l"(finished), "r"(gridDim.x - 1)
                 : "memory");
#endif
}

// A launch of several stages has no more blocks than the card can hold, so none waits for ever.
template <class Dispatch> CUFC_INLINE void run_batch(const cufc_batch_table &table, Dispatch run)
{
    const unsigned block = table.backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
    int found = 0;
    for (int past = table.pass_count; past - found > 1;) {
        const int middle = (found + past) / 2;
        (table.first_blocks[middle] <= block ? found : past) = middle;
    }
    const cufc_pass_record &pass = *(const cufc_pass_record *)&table.records[table.places[found]];
    unsigned rest = (block - table.first_blocks[found]) * CUFC_BATCH_BLOCK + threadIdx.x;
    unsigned point[CUFC_BATCH_AXES] = {};
#pragma unroll
    for (int k = 0; k < CUFC_BATCH_AXES; k++) {
        point[k] = rest;
        if (rest < pass.extents[k]) {
            rest = 0;
            break;
        }
        rest /= pass.extents[k];
        point[k] -= rest * pass.extents[k];
    }
    point[0] += point[0] / 32 * 32 * (pass.points - 1);

    if (!has_its_turn<true>())
        return;
    if (pass.awaited_blocks) {
        if (threadIdx.x == 0)
            await_blocks(table.finished, pass.awaited_blocks);
        __syncthreads();
    }
    if (rest == 0) {
        const char *next = (const char *)(&pass + 1);
#pragma unroll 1
        for (int left = pass.loop_count; left > 0; left--) {
            const cufc_loop_record &record = *(const cufc_loop_record *)next;
            run(batched_loop{record, point, pass.points});
            next += record.bytes;
        }
    }
    if (table.finished) {
        __syncthreads();
        if (threadIdx.x == 0)
            count_block(table.finished);
    }
}

// One thread's part in a pass of tiles.
struct tile {
    const cufc_tiled_pass &pass;
    uint3 corner;

    // Each warp starts one array on its way to the cache, a row for each lane.
    CUFC_INLINE void prefetch() const
    {
#if __CUDA_ARCH__ >= 900
        const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x, row = thread % 32;
        if (thread / 32 >= pass.input_count || row >= pass.tile[1])
            return;
        const cufc_tile_input &input = pass.inputs[thread / 32];
        const long long start =
            (input.origin + corner.x * input.strides[0] + (corner.y + row) * input.strides[1] +
             corner.z * input.strides[2]) &
            ~15LL;
        const int bytes = (pass.tile[0] * int(input.strides[0]) + 31) & ~15;
        if (start >= input.low && start + bytes <= input.high)
            asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(start), "r"(bytes));
#endif
    }

    // Gives `body` the loop's arguments and indices, if the loop runs at this thread's point.
    template <int Number, int Depth, class Arguments, class Body>
    CUFC_INLINE void run(const tiled_loop<Arguments> &loop, Body body) const
    {
        if (!(pass.loops >> Number & 1))
            return;
        if (pass.loops & ((1U << Number) - 1))
            __syncthreads();
        const unsigned point[] = {corner.x + threadIdx.x, corner.y + threadIdx.y, corner.z};
        bool is_within = threadIdx.x < loop.record.reach[0] && threadIdx.y < loop.record.reach[1];
        int indices[Depth];
#pragma unroll
        for (int k = 0; k < Depth; k++) {
            const cufc_axis_record &axis = loop.record.axes[k];
            is_within &= point[k] - axis.start < axis.count;
            indices[k] = int(axis.first + (point[k] - axis.start));
        }
        if (is_within)
            body(loop.arguments, indices);
    }
};

// Only the cards that can prefetch whole rows get such passes.
template <class Loops> CUFC_INLINE void run_tile(const cufc_tiled_pass &pass, Loops run)
{
#if __CUDA_ARCH__ >= 900
    const uint3 block = block_index(pass.backwards);
    const tile own = {pass, {block.x * pass.tile[0], block.y * pass.tile[1], block.z}};
    own.prefetch();
    if (has_its_turn<true>())
        run(own);
#endif
}

} // namespace cufc
#endif

#endif
