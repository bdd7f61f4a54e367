// The procedures of the cooperative_groups module. A group is two integers: its size, and the
// caller's rank in it, from 1.
#ifndef CUFC_BUILTINS_GROUPS_CUH
#define CUFC_BUILTINS_GROUPS_CUH

#include "cufc/platform/platform.cuh"

namespace cufc
{

CUFC_INLINE unsigned volume(uint3 size)
{
    return size.x * size.y * size.z;
}
CUFC_INLINE unsigned rank_in(uint3 size, uint3 at)
{
    return at.x + size.x * (at.y + size.y * at.z);
}

CUFC_INLINE void set_group(void *group, unsigned size, unsigned rank)
{
    const unsigned members[] = {size, rank + 1};
    memcpy(group, members, sizeof members);
}

CUFC_INLINE void set_dim3(void *result, uint3 value, unsigned base)
{
    const unsigned members[] = {value.x + base, value.y + base, value.z + base};
    memcpy(result, members, sizeof members);
}

#if !CUFC_ON_GPU

CUFC_INLINE void grid_barrier()
{
    barrier(CUFC_CPU_GRID);
}
CUFC_INLINE void cluster_barrier()
{
    barrier(CUFC_CPU_CLUSTER);
}
CUFC_INLINE uint3 cluster_size()
{
    return cufc_cpu_block.cluster_size;
}

CUFC_INLINE long long cluster_address(const void *shared, unsigned rank)
{
    return (long long)cufc_cpu_cluster_address(shared, rank);
}

#else

// The driver gives a cooperative launch a workspace, whose address is in two special registers.
// Its second word counts arrivals, below a top bit that changes whenever all blocks have arrived.
CUFC_INLINE void grid_barrier()
{
    constexpr unsigned phase = 1u << 31;
    __syncthreads();
    if (thread_rank() == 0) {
        unsigned high, low;
        asm("mov.u32 %0, %%envreg1; mov.u32 %1, %%envreg2;" : "=r"(high), "=r"(low));
        if ((high | low) == 0)
            trap();
        unsigned *word = (unsigned *)((unsigned long long)high << 32 | low) + 1;
        __threadfence();
        const unsigned before = atomicAdd(word, 1);
        if ((before & ~phase) + 1 == volume(gridDim))
            atomicExch(word, ~before & phase);
        while ((load_volatile(*word) & phase) == (before & phase)) {
        }
        __threadfence();
    }
    __syncthreads();
}

#if __CUDA_ARCH__ >= 900

CUFC_INLINE void cluster_barrier()
{
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

CUFC_INLINE uint3 cluster_size()
{
    uint3 size;
    asm("mov.u32 %0, %%cluster_nctaid.x; mov.u32 %1, %%cluster_nctaid.y; mov.u32 %2, "
        "%%cluster_nctaid.z;"
        : "=r"(size.x), "=r"(size.y), "=r"(size.z));
    return size;
}

CUFC_INLINE long long cluster_address(const void *shared, unsigned rank)
{
    long long address;
    asm volatile("mapa.u64 %0, %1, %2;" : "=l"(address) : "l"(shared), "r"(rank) : "memory");
    return address;
}

#else

// Older cards refuse to launch clusters of more than one block.
CUFC_INLINE void cluster_barrier()
{
    __syncthreads();
}
CUFC_INLINE uint3 cluster_size()
{
    return {1, 1, 1};
}
CUFC_INLINE long long cluster_address(const void *shared, unsigned)
{
    return (long long)shared;
}

#endif
#endif

CUFC_INLINE uint3 cluster_position()
{
    const uint3 size = cluster_size();
    return {blockIdx.x % size.x, blockIdx.y % size.y, blockIdx.z % size.z};
}

} // namespace cufc

CUFC_INLINE void cufc_this_block(void *group)
{
    cufc::set_group(group, cufc::volume(blockDim), cufc::thread_rank());
}

CUFC_INLINE void cufc_this_warp(void *group)
{
    cufc::set_group(group, 32, cufc::thread_rank() % 32);
}

CUFC_INLINE void cufc_this_grid(void *group)
{
    const unsigned threads = cufc::volume(blockDim);
    cufc::set_group(group, threads * cufc::volume(gridDim),
                    threads * cufc::rank_in(gridDim, blockIdx) + cufc::thread_rank());
}

// The members of a cluster are blocks.
CUFC_INLINE void cufc_this_cluster(void *group)
{
    const uint3 size = cufc::cluster_size();
    cufc::set_group(group, cufc::volume(size), cufc::rank_in(size, cufc::cluster_position()));
}

CUFC_INLINE void cufc_this_cluster_size(void *result)
{
    cufc::set_dim3(result, cufc::cluster_size(), 0);
}
CUFC_INLINE void cufc_this_cluster_position(void *result)
{
    cufc::set_dim3(result, cufc::cluster_position(), 1);
}

CUFC_INLINE void cufc_barrier_group(const void *)
{
    __syncthreads();
}
CUFC_INLINE void cufc_warp_group_sync(const void *)
{
    __syncwarp();
}
CUFC_INLINE void cufc_grid_sync(const void *)
{
    cufc::grid_barrier();
}
CUFC_INLINE void cufc_cluster_sync(const void *)
{
    cufc::cluster_barrier();
}

CUFC_INLINE long long cufc_cluster_map_shared_rank(const volatile void *shared, int rank)
{
    return cufc::cluster_address(const_cast<const void *>(shared), rank - 1);
}

#endif
