// CUDA C++'s keywords, built-in variables and kernel entry points, for the host's C++ compiler.
#ifndef CUFC_PLATFORM_CPU_CUH
#define CUFC_PLATFORM_CPU_CUH

#include <cufc_cpu.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#define __host__
#define __device__
#define __global__
#define __constant__
#define __managed__
#define __grid_constant__
#define __launch_bounds__(...)
#define __cluster_dims__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __forceinline__ inline __attribute__((always_inline))
#define __noinline__ __attribute__((noinline))
// A host thread runs one block at a time.
#define __shared__ thread_local

#define CUFC_ON_GPU 0
#define CUFC_INLINE __forceinline__
#define CUFC_ANYWHERE CUFC_INLINE
#define CUFC_KERNEL __forceinline__ void
#define CUFC_ARGUMENTS(Type) const Type &
#define CUFC_UNREAD_MEMBER
#define CUFC_ENTRY(kernel, Type, needs_fibers)                                                     \
    ((const void *)&cufc::Entry<Type, kernel, needs_fibers>::value)

#ifdef CUFC_CLOSED_UNIT
// No pointer can refer to these, so the optimiser sees through them.
[[maybe_unused]] static __thread uint3 threadIdx, blockIdx, blockDim, gridDim;
#else
extern __thread uint3 threadIdx __asm__("cufc_cpu_thread_index");
extern __thread uint3 blockIdx __asm__("cufc_cpu_block_index");
extern __thread uint3 blockDim __asm__("cufc_cpu_block_size");
extern __thread uint3 gridDim __asm__("cufc_cpu_grid_size");
#endif
constexpr int warpSize = 32;

namespace cufc
{

CUFC_INLINE char *dynamic_shared()
{
    return cufc_cpu_block.dynamic_shared;
}
CUFC_INLINE int worker()
{
    return cufc_cpu_block.worker;
}
CUFC_INLINE unsigned long long launch_number()
{
    return cufc_cpu_block.launch_number;
}
[[noreturn]] CUFC_INLINE void trap()
{
    cufc_cpu_trap();
}

// In place of CUFC_ENTRY's `needs_fibers`: the kernel's body has its own loops over threads.
constexpr int by_block = 2;

CUFC_INLINE void enter_thread(int x, int y, int z)
{
    threadIdx.x = x, threadIdx.y = y, threadIdx.z = z;
}

// The thread of a row in which a value that grows by one from `start` equals `goal`; or some number
// well outside the row, on the right side of it.
CUFC_INLINE int meeting_thread(long long start, long long goal)
{
    constexpr long long outside = 2048;
    long long thread;
    if (__builtin_sub_overflow(goal, start, &thread))
        return int(goal < 0 ? -outside : outside);
    return int(thread < -outside ? -outside : thread > outside ? outside : thread);
}

namespace
{

template <class Arguments, void (*kernel)(const Arguments &), int needs_fibers> struct Entry {
    static CUFC_INLINE void run_block(const Arguments &arguments, uint3 size)
    {
        if constexpr (needs_fibers == by_block)
            kernel(arguments);
        else
            for (unsigned z = 0; z < size.z; z++)
                for (unsigned y = 0; y < size.y; y++)
                    for (int x = 0; x < (int)size.x; x++) {
                        enter_thread(x, y, z);
                        kernel(arguments);
                    }
    }

    static void run_blocks(const cufc_cpu_call *call, uint3 block, uint64_t count)
    {
        // Unlike the original, a copy cannot be changed by the kernel's stores.
        const Arguments arguments = *static_cast<const Arguments *>(call->arguments);
        const uint3 size = blockDim = call->block, grid = gridDim = call->grid;
        for (; count > 0; count--) {
            blockIdx = block;
            run_block(arguments, size);
            if (++block.x == grid.x && (block.x = 0, ++block.y == grid.y))
                block.y = 0, block.z++;
        }
    }

    static void run_thread(const cufc_cpu_call *call, uint3 block, uint3 thread)
    {
        threadIdx = thread, blockIdx = block, blockDim = call->block, gridDim = call->grid;
        cufc_cpu_block.depth = 0;
        kernel(*static_cast<const Arguments *>(call->arguments));
    }

    static char *shared_anchor()
    {
        __shared__ char anchor;
        return &anchor;
    }

    static constexpr cufc_cpu_entry describe()
    {
        if constexpr (needs_fibers == true)
            return {nullptr, run_thread, shared_anchor, sizeof(Arguments)};
        else
            return {run_blocks, nullptr, shared_anchor, sizeof(Arguments)};
    }

    static const cufc_cpu_entry value;
};

template <class Arguments, void (*kernel)(const Arguments &), int needs_fibers>
const cufc_cpu_entry Entry<Arguments, kernel, needs_fibers>::value = describe();

} // namespace
} // namespace cufc

#include "cufc/platform/cpu_math.cuh"
#include "cufc/platform/cpu_threads.cuh"

#endif
