// CUDA C++'s barriers, warp operations, fences and atomics, for the host's C++ compiler.
#ifndef CUFC_PLATFORM_CPU_THREADS_CUH
#define CUFC_PLATFORM_CPU_THREADS_CUH

namespace cufc
{

// Restores what other threads of the block set while this one waits.
struct Suspension {
    const uint3 thread = threadIdx;
    const int depth = cufc_cpu_block.depth;
    CUFC_INLINE Suspension() {}
    CUFC_INLINE ~Suspension() { threadIdx = thread, cufc_cpu_block.depth = depth; }
};

CUFC_INLINE void yield()
{
    if (cufc_cpu_block.has_fibers) {
        const Suspension suspension;
        cufc_cpu_resume(cufc_cpu_yield());
    }
}

CUFC_INLINE int barrier(cufc_cpu_scope scope, int vote = 0)
{
    const Suspension suspension;
    return cufc_cpu_resume(cufc_cpu_barrier(scope, vote));
}

// A mask, or the active lanes, which the operation that uses them will find.
struct Lanes : cufc_cpu_lanes {
    CUFC_INLINE Lanes(unsigned mask, int line = 0)
        : cufc_cpu_lanes{mask, line, cufc_cpu_block.depth}
    {
    }
};

template <class T>
CUFC_INLINE uint64_t warp(cufc_cpu_warp_operation operation, Lanes mask, T value, int operand = 0)
{
    static_assert(sizeof(T) <= sizeof(uint64_t), "a warp exchanges at most eight bytes");
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof value);
    const Suspension suspension;
    return cufc_cpu_resume(cufc_cpu_warp(operation, mask, bits, operand));
}

struct Site {
    int line;
    CUFC_INLINE Site(int line = __builtin_LINE()) : line(line) {}
};

CUFC_INLINE Lanes active_lanes(Site site)
{
    return {0, site.line};
}

struct Divergence {
    CUFC_INLINE Divergence() { cufc_cpu_block.depth++; }
    CUFC_INLINE ~Divergence()
    {
        cufc_cpu_block.depth--;
        warp(CUFC_CPU_BALLOT, active_lanes(Site(-1)), 0);
    }
};

CUFC_INLINE unsigned thread_rank();
CUFC_INLINE int lane()
{
    return thread_rank() % warpSize;
}

template <class T> CUFC_INLINE T shuffle(Lanes mask, T value, int source)
{
    const uint64_t bits = warp(CUFC_CPU_SHUFFLE, mask, value, source);
    memcpy(&value, &bits, sizeof value);
    return value;
}

template <class T> struct Identity {
    using Type = T;
};

// An operand that is converted to the type of the atomic variable.
template <class T> using Operand = typename Identity<T>::Type;

template <class T, class Update> CUFC_INLINE T atomic_update(T *place, Update update)
{
    T old, next;
    __atomic_load(place, &old, __ATOMIC_RELAXED);
    do
        next = update(old);
    while (
        !__atomic_compare_exchange(place, &old, &next, true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));
    // An update that changes nothing is how a thread polls for another's work.
    if (next == old)
        yield();
    return old;
}

} // namespace cufc

CUFC_INLINE void __syncthreads()
{
    cufc::barrier(CUFC_CPU_BLOCK);
}
CUFC_INLINE int __syncthreads_count(int vote)
{
    return cufc::barrier(CUFC_CPU_BLOCK, vote);
}
CUFC_INLINE int __syncthreads_and(int vote)
{
    return __syncthreads_count(!vote) == 0;
}
CUFC_INLINE int __syncthreads_or(int vote)
{
    return __syncthreads_count(vote) != 0;
}

CUFC_INLINE void __threadfence()
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    cufc::yield();
}

CUFC_INLINE void __threadfence_block()
{
    __threadfence();
}
CUFC_INLINE void __threadfence_system()
{
    __threadfence();
}
CUFC_INLINE void __nanosleep(unsigned)
{
    cufc::yield();
}
CUFC_INLINE long long clock64()
{
    return cufc_cpu_nanoseconds();
}
[[noreturn]] CUFC_INLINE void __trap()
{
    cufc::trap();
}

CUFC_INLINE unsigned __activemask(cufc::Site site = {})
{
    return cufc::warp(CUFC_CPU_BALLOT, cufc::active_lanes(site), 1);
}
CUFC_INLINE unsigned __ballot_sync(cufc::Lanes mask, int vote)
{
    return cufc::warp(CUFC_CPU_BALLOT, mask, vote);
}
CUFC_INLINE int __all_sync(cufc::Lanes mask, int vote)
{
    return __ballot_sync(mask, !vote) == 0;
}
CUFC_INLINE int __any_sync(cufc::Lanes mask, int vote)
{
    return __ballot_sync(mask, vote) != 0;
}
CUFC_INLINE void __syncwarp(unsigned mask = ~0u)
{
    __ballot_sync(mask, 0);
}

template <class T> CUFC_INLINE unsigned __match_any_sync(unsigned mask, T value)
{
    return cufc::warp(CUFC_CPU_MATCH, mask, value);
}

template <class T> CUFC_INLINE unsigned __match_all_sync(unsigned mask, T value, int *all)
{
    *all = __match_any_sync(mask, value) == __ballot_sync(mask, 1);
    return *all ? mask : 0;
}

template <class T>
CUFC_INLINE T __shfl_sync(cufc::Lanes mask, T value, int source, int width = warpSize)
{
    return cufc::shuffle(mask, value, (cufc::lane() & -width) | (source & (width - 1)));
}

template <class T>
CUFC_INLINE T __shfl_up_sync(cufc::Lanes mask, T value, unsigned distance, int width = warpSize)
{
    const int lane = cufc::lane(), source = lane - (int)(distance % warpSize);
    return cufc::shuffle(mask, value, source >= (lane & -width) ? source : lane);
}

template <class T>
CUFC_INLINE T __shfl_down_sync(cufc::Lanes mask, T value, unsigned distance, int width = warpSize)
{
    const int lane = cufc::lane(), source = lane + (int)(distance % warpSize);
    return cufc::shuffle(mask, value, source < (lane & -width) + width ? source : lane);
}

template <class T>
CUFC_INLINE T __shfl_xor_sync(cufc::Lanes mask, T value, int flip, int width = warpSize)
{
    const int lane = cufc::lane(), source = lane ^ (flip & (warpSize - 1));
    return cufc::shuffle(mask, value, source < (lane & -width) + width ? source : lane);
}

#define CUFC_ATOMIC(name, next)                                                                    \
    template <class T> CUFC_INLINE T name(T *place, cufc::Operand<T> value)                        \
    {                                                                                              \
        return cufc::atomic_update(place, [=]([[maybe_unused]] T old) -> T { return next; });      \
    }

CUFC_ATOMIC(atomicAdd, old + value)
CUFC_ATOMIC(atomicSub, old - value)
CUFC_ATOMIC(atomicExch, value)
CUFC_ATOMIC(atomicMin, value < old ? value : old)
CUFC_ATOMIC(atomicMax, value > old ? value : old)
CUFC_ATOMIC(atomicAnd, (old & value))
CUFC_ATOMIC(atomicOr, old | value)
CUFC_ATOMIC(atomicXor, old ^ value)
CUFC_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
CUFC_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
#undef CUFC_ATOMIC

template <class T>
CUFC_INLINE T atomicCAS(T *place, cufc::Operand<T> expected, cufc::Operand<T> value)
{
    return cufc::atomic_update(place, [=](T old) { return old == expected ? value : old; });
}

// Cache hints mean nothing here.
#define CUFC_LOAD(name)                                                                            \
    template <class T> CUFC_INLINE T name(const T *place)                                          \
    {                                                                                              \
        return *place;                                                                             \
    }
#define CUFC_STORE(name)                                                                           \
    template <class T> CUFC_INLINE void name(T *place, cufc::Operand<T> value)                     \
    {                                                                                              \
        *place = value;                                                                            \
    }

CUFC_LOAD(__ldg)
CUFC_LOAD(__ldca)
CUFC_LOAD(__ldcg)
CUFC_LOAD(__ldcs)
CUFC_LOAD(__ldlu)
CUFC_STORE(__stwb)
CUFC_STORE(__stcg)
CUFC_STORE(__stcs)
CUFC_STORE(__stwt)
#undef CUFC_LOAD
#undef CUFC_STORE

template <class T> CUFC_INLINE T __ldcv(const T *place)
{
    cufc::yield();
    return *static_cast<const volatile T *>(place);
}

#endif
