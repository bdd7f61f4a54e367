// Fails a launch with a message: for `stop`, subscripts out of bounds and shared saved locals.
#ifndef CUFC_STOP_CUH
#define CUFC_STOP_CUH

#include "cufc/platform/basics.cuh"

namespace cufc
{

// Lets one thread speak for a failing launch. The others wait until it has printed and trapped.
CUFC_INLINE void await_turn_to_fail()
{
#if CUFC_ON_GPU
    static int speaker;
    while (atomicExch(&speaker, 1) != 0)
        __nanosleep(1000);
#endif
}

template <class... Value>
__device__ __noinline__ void stop(const char *site, const char *format, Value... values)
{
    await_turn_to_fail();
    printf("%s: in block (%u,%u,%u), thread (%u,%u,%u), counting from 1:\n", site, blockIdx.x + 1,
           blockIdx.y + 1, blockIdx.z + 1, threadIdx.x + 1, threadIdx.y + 1, threadIdx.z + 1);
    printf(format, values...);
    trap();
}

// A saved local that lies 16 bytes into `storage`, after the number of the last thread to use it.
CUFC_INLINE signed char *claim_saved(signed char *storage, const char *site, const char *name)
{
    using word = unsigned long long;
    constexpr int thread_bits = 40;
    word thread = word(block_in_grid()) * 1024 + thread_rank() + 1;
    word mine = launch_number() << thread_bits | thread % (1ULL << thread_bits);
#if CUFC_ON_GPU
    word last = *(volatile word *)storage == mine ? mine : atomicExch((word *)storage, mine);
#else
    word last = __atomic_exchange_n((word *)storage, mine, __ATOMIC_RELAXED);
#endif
    if (last && last != mine && last >> thread_bits == mine >> thread_bits)
        stop(
            site,
            "error: a second thread of the launch uses '%s', which is saved between calls; to give "
            "each its own, assign it before its first use\n",
            name);
    return storage + 16;
}

// A subscript under -fcheck=bounds. The last dimension of an assumed size has no upper bound.
template <class View, class Subscript>
CUFC_INLINE Subscript checked(Subscript subscript, const View &view, int k, bool has_upper_bound,
                              const char *name, const char *site)
{
    long long value = subscript, lower = view.lower(k), upper = lower + view.extent(k) - 1;
    if (value < lower)
        stop(site, "index %lld of dimension %d of array '%s' is below its lower bound of %lld\n",
             value, k + 1, name, lower);
    if (has_upper_bound && value > upper)
        stop(site, "index %lld of dimension %d of array '%s' is above its upper bound of %lld\n",
             value, k + 1, name, upper);
    return subscript;
}

} // namespace cufc

#endif
