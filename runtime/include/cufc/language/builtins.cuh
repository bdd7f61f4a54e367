// The procedures of the cudadevice and wmma modules that differ from CUDA C's. Lanes count from 1.
#ifndef CUFC_BUILTINS_CUH
#define CUFC_BUILTINS_CUH

#include "cufc/language/builtins_atomic.cuh"
#include "cufc/language/builtins_groups.cuh"
#include "cufc/language/builtins_random.cuh"
#include "cufc/platform/platform.cuh"

CUFC_INLINE void cufc_barrier_block()
{
    __syncthreads();
}
CUFC_INLINE int cufc_barrier_and(int vote)
{
    return __syncthreads_and(vote) != 0;
}
CUFC_INLINE int cufc_barrier_or(int vote)
{
    return __syncthreads_or(vote) != 0;
}
CUFC_INLINE int cufc_barrier_count(int vote)
{
    return __syncthreads_count(vote);
}

CUFC_INLINE void cufc_fence_block()
{
    __threadfence_block();
}
CUFC_INLINE void cufc_fence_device()
{
    __threadfence();
}
CUFC_INLINE void cufc_fence_system()
{
    __threadfence_system();
}
CUFC_INLINE void cufc_fence_sleep(int nanoseconds)
{
    __nanosleep(nanoseconds);
}

CUFC_INLINE void cufc_warp_sync(int mask = -1)
{
    __syncwarp(mask);
}
CUFC_INLINE int cufc_warp_ballot_sync(cufc::Lanes mask, int vote)
{
    return __ballot_sync(mask, vote);
}
CUFC_INLINE int cufc_warp_all_sync(cufc::Lanes mask, int vote)
{
    return __all_sync(mask, vote) != 0;
}
CUFC_INLINE int cufc_warp_any_sync(cufc::Lanes mask, int vote)
{
    return __any_sync(mask, vote) != 0;
}

// Operations without a mask involve the lanes that reach them together.
CUFC_INLINE int cufc_warp_active(cufc::Site site = {})
{
    return cufc_warp_ballot_sync(cufc::active_lanes(site), 1);
}

#define CUFC_VOTE(name)                                                                            \
    CUFC_INLINE int cufc_warp_##name(int vote, cufc::Site site = {})                               \
    {                                                                                              \
        return cufc_warp_##name##_sync(cufc::active_lanes(site), vote);                            \
    }

CUFC_VOTE(ballot)
CUFC_VOTE(all)
CUFC_VOTE(any)
#undef CUFC_VOTE

template <class T> CUFC_INLINE int cufc_warp_match_any(int mask, T value)
{
    return __match_any_sync(mask, value);
}

template <class T> CUFC_INLINE int cufc_warp_match_all(int mask, T value, int *all)
{
    return __match_all_sync(mask, value, all);
}

#define CUFC_SHUFFLE(name, base)                                                                   \
    template <class T>                                                                             \
    CUFC_INLINE T cufc_warp_##name##_sync(cufc::Lanes mask, T value, int lane, int width = 32)     \
    {                                                                                              \
        return __##name##_sync(mask, value, lane - (base), width);                                 \
    }                                                                                              \
    template <template <class> class Complex, class T>                                             \
    CUFC_INLINE Complex<T> cufc_warp_##name##_sync(cufc::Lanes mask, Complex<T> value, int lane,   \
                                                   int width = 32)                                 \
    {                                                                                              \
        return {cufc_warp_##name##_sync(mask, value.re, lane, width),                              \
                cufc_warp_##name##_sync(mask, value.im, lane, width)};                             \
    }                                                                                              \
    template <class T>                                                                             \
    CUFC_INLINE T cufc_warp_##name(T value, int lane, int width = 32, cufc::Site site = {})        \
    {                                                                                              \
        return cufc_warp_##name##_sync(cufc::active_lanes(site), value, lane, width);              \
    }

CUFC_SHUFFLE(shfl, 1)
CUFC_SHUFFLE(shfl_up, 0)
CUFC_SHUFFLE(shfl_down, 0)
CUFC_SHUFFLE(shfl_xor, 0)
#undef CUFC_SHUFFLE

// A complex number is loaded and stored as its two parts.
#define CUFC_LOAD(name)                                                                            \
    template <class T> CUFC_INLINE T cufc_##name(const volatile T *place)                          \
    {                                                                                              \
        return __##name(const_cast<const T *>(place));                                             \
    }                                                                                              \
    template <template <class> class Complex, class T>                                             \
    CUFC_INLINE Complex<T> cufc_##name(const volatile Complex<T> *place)                           \
    {                                                                                              \
        return {cufc_##name(&place->re), cufc_##name(&place->im)};                                 \
    }

#define CUFC_STORE(name)                                                                           \
    template <class T> CUFC_INLINE void cufc_##name(volatile T *place, T value)                    \
    {                                                                                              \
        __##name(const_cast<T *>(place), value);                                                   \
    }                                                                                              \
    template <template <class> class Complex, class T>                                             \
    CUFC_INLINE void cufc_##name(volatile Complex<T> *place, Complex<T> value)                     \
    {                                                                                              \
        cufc_##name(&place->re, value.re);                                                         \
        cufc_##name(&place->im, value.im);                                                         \
    }

CUFC_LOAD(ldg)
CUFC_LOAD(ldca)
CUFC_LOAD(ldcg)
CUFC_LOAD(ldcs)
CUFC_LOAD(ldlu)
CUFC_LOAD(ldcv)
CUFC_STORE(stwb)
CUFC_STORE(stcg)
CUFC_STORE(stcs)
CUFC_STORE(stwt)
#undef CUFC_LOAD
#undef CUFC_STORE

CUFC_INLINE int cufc_on_device()
{
    return 1;
}

template <class T> CUFC_INLINE int cufc_signbit(T x)
{
    return signbit(x) != 0;
}

CUFC_INLINE void cufc_device_address(void *result, const volatile void *variable)
{
    memcpy(result, &variable, sizeof variable);
}

#if __CUDA_ARCH__ >= 800

template <class T> CUFC_INLINE void cufc_pipeline_copy(T *to, const T *from)
{
    if (__isShared(to) && __isGlobal(from))
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(
                         (unsigned)__cvta_generic_to_shared(to)),
                     "l"(from), "n"(sizeof(T))
                     : "memory");
    else
        *to = *from;
}

CUFC_INLINE void cufc_pipeline_commit()
{
    asm volatile("cp.async.commit_group;" ::: "memory");
}

// The instruction takes a constant, and waiting for more copies than asked does no harm.
template <int most = 8> CUFC_INLINE void cufc_pipeline_wait(int pending)
{
    if (most == 0 || pending >= most)
        asm volatile("cp.async.wait_group %0;" ::"n"(most) : "memory");
    else if constexpr (most > 0)
        cufc_pipeline_wait<most - 1>(pending);
}

#else

// Without the hardware, a copy is complete at once.
template <class T> CUFC_INLINE void cufc_pipeline_copy(T *to, const T *from)
{
    *to = *from;
}
CUFC_INLINE void cufc_pipeline_commit() {}
CUFC_INLINE void cufc_pipeline_wait(int) {}

#endif

// Grids that a kernel launches have finished when the launch returns, whatever their stream.
CUFC_INLINE int cufc_child_status(long long = 0)
{
    return 0;
}
CUFC_INLINE int cufc_child_stream(long long *stream, int)
{
    *stream = 0;
    return 0;
}

CUFC_INLINE int cufc_clock()
{
    return (int)clock64();
}
CUFC_INLINE void cufc_gpu_time(long long *cycles)
{
    *cycles = clock64();
}

CUFC_INLINE long long cufc_global_timer()
{
#if CUFC_ON_GPU
    long long nanoseconds;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    return nanoseconds;
#else
    return cufc_cpu_nanoseconds();
#endif
}

#endif
