// What differs between the back ends, under one set of names. Generated code and the other device
// headers are written in CUDA C++ plus these names, for nvcc, NVRTC and the host's C++ compiler.
//
//   CUFC_ON_GPU                        1 or 0
//   CUFC_INLINE                        a device function that is always inlined
//   CUFC_ANYWHERE                      likewise, but a launch plan may call it on the host too
//   CUFC_KERNEL k(CUFC_ARGUMENTS(T) a) a kernel; its only parameter is a struct
//   CUFC_ENTRY(k, T, needs_fibers)     what cudaLaunchKernelExC takes for it; needs_fibers says
//                                      that its threads may wait for each other
//   cufc::dynamic_shared()             the launch's dynamic shared memory, aligned to 16 bytes
//   cufc::trap()                       fails the launch
//   cufc::load_volatile(place), cufc::store_volatile(place, value)
//                                      volatile accesses that keep a warp's threads in step
//   cufc::Divergence                   a variable whose scope a warp's lanes leave together
//   cufc::launch_number()              differs between launches that are near in time
//   cufc::worker()                     on the CPU, a number that no other live block has; or -1
//
// A file that neither calls nor defines an external device procedure should define CUFC_CLOSED_UNIT
// first: on the CPU, threadIdx and its relatives can then live in registers.
#ifndef CUFC_PLATFORM_CUH
#define CUFC_PLATFORM_CUH

#ifdef __CUDACC__

#define CUFC_ON_GPU 1
#define CUFC_INLINE __device__ __forceinline__
#define CUFC_ANYWHERE __host__ CUFC_INLINE
#define CUFC_KERNEL __global__ void
#define CUFC_ENTRY(kernel, Type, needs_fibers) ((const void *)(kernel))

// Starts a kernel's arguments. If a struct of 128 bytes or more, such as a loop's closure, begins
// with a copy of their first member, nvcc 12.0 and 13.0 read all the rest of it from them too.
#define CUFC_UNREAD_MEMBER char cufc_unread;

#ifndef __CUDACC_RTC__
#include <stdio.h>
#else // NVRTC lacks the host compiler's infinity and NaN
#if __CUDACC_VER_MAJOR__ >= 13
#define CUFC_REAL_OF_BITS(bits) __builtin_bit_cast(double, bits)
#else
#define CUFC_REAL_OF_BITS(bits) __longlong_as_double(bits)
#endif
#define __builtin_huge_val() CUFC_REAL_OF_BITS(0x7ff0000000000000LL)
#define __builtin_huge_valf() float(__builtin_huge_val())
#define __builtin_nan(payload) CUFC_REAL_OF_BITS(0x7ff8000000000000LL)
#define __builtin_nanf(payload) float(__builtin_nan(payload))
#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#include "cufc/platform/before_volta.cuh"
#define CUFC_ARGUMENTS(Type) const Type
#else
#define CUFC_ARGUMENTS(Type) const __grid_constant__ Type
#endif

namespace cufc
{

CUFC_INLINE char *dynamic_shared()
{
    extern __shared__ __align__(16) char cufc_dynamic_shared_bytes[];
    return cufc_dynamic_shared_bytes;
}

CUFC_INLINE unsigned long long launch_number()
{
    unsigned long long number;
    asm("mov.u64 %0, %%gridid;" : "=l"(number));
    return number;
}

[[noreturn]] CUFC_INLINE void trap()
{
    __trap();
    __builtin_unreachable();
}

// Only the CPU back end has to pass control to the block's other threads.
CUFC_INLINE void yield() {}

// Only the CPU back end needs to know where a warp operation stands in the source.
struct Site {
};

struct Divergence {
};

using Lanes = unsigned;

CUFC_INLINE Lanes active_lanes(Site)
{
    return __activemask();
}

} // namespace cufc

#else
#include "cufc/platform/cpu.cuh"
#endif

namespace cufc
{

template <class T> CUFC_INLINE T load_volatile(const volatile T &place)
{
    yield();
    return place;
}

template <class T, class Value> CUFC_INLINE void store_volatile(volatile T &place, Value value)
{
    yield();
    place = value;
}

CUFC_INLINE unsigned thread_rank()
{
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

} // namespace cufc

#endif
