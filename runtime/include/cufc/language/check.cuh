// The calls that --check puts into launchers, and into device code for the CPU.
#ifndef CUFC_CHECK_CUH
#define CUFC_CHECK_CUH

#include "cufc/check.h"
#include "cufc/kernel.h"
#include "cufc/platform/platform.cuh"

namespace cufc
{

// Lasts until its launcher has started the kernel. A graph's recording runs nothing.
class watched_launch
{
    const char *site;
    bool is_on = cufc_is_checking;

  public:
    watched_launch(const cufc_kernel &kernel, const cufc_config *config) : site(kernel.site)
    {
        cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
        if (is_on && config->stream)
            cudaStreamIsCapturing(cudaStream_t(config->stream), &status);
        is_on &= status == cudaStreamCaptureStatusNone;
    }

    void uses(const volatile void *address, const char *name, cufc_use use) const
    {
        if (is_on && address)
            cufc_check_argument(site, name, (const void *)address, use);
    }

    void reduces(const void *scalar, const char *name) const
    {
        if (is_on)
            cufc_check_reduction(site, name, scalar);
    }

    ~watched_launch()
    {
        if (is_on)
            cufc_check_results();
    }
};

#if !CUFC_ON_GPU

inline void watch_thread(bool streams, bool shared_memory, bool values, bool iterations)
{
    if (cufc_is_checking)
        cufc_check_thread({streams, shared_memory, values, iterations}, thread_rank());
}

inline void watch_iteration()
{
    if (cufc_is_checking)
        cufc_check_iteration();
}

struct watched_loop {
    watched_loop()
    {
        if (cufc_is_checking)
            cufc_check_nesting(1);
    }

    ~watched_loop()
    {
        if (cufc_is_checking)
            cufc_check_nesting(-1);
    }
};

// Not inlined, since a kernel has thousands of them.
template <cufc_access_kind Access, class T>
__noinline__ T &watch(T &place, const char *name, const char *site)
{
    if (cufc_is_checking)
        cufc_check_access((const void *)&place, sizeof place, Access, thread_rank(), name, site);
    return place;
}

template <cufc_access_kind Access, class T>
T *watch_target(T *target, const char *name, const char *site)
{
    return &watch<Access>(*target, name, site);
}

template <class T>
__noinline__ T &watch_store(T &place, Operand<T> value, const char *name, const char *site)
{
    if (!cufc_is_checking)
        return place = value;
    cufc_check_store((void *)&place, &value, sizeof place, thread_rank(), name, site);
    return place;
}

template <class T> T *watch_lending(T *start, long long bytes)
{
    if (cufc_is_checking)
        cufc_check_lending((const void *)start, bytes);
    return start;
}

template <class T> void watch_shared(const T *start, long long count)
{
    if (cufc_is_checking)
        cufc_check_shared((const void *)start, count * sizeof(T));
}

struct watched_scratch {
    const void *start;
    size_t bytes;

    template <class T>
    watched_scratch(const T *first, long long count, const char *name, const char *site)
        : start((const void *)first), bytes(cufc_is_checking ? count * sizeof(T) : 0)
    {
        if (bytes)
            cufc_check_scratch_begins(start, bytes, name, site);
    }

    watched_scratch(const watched_scratch &) = delete;

    ~watched_scratch()
    {
        if (bytes)
            cufc_check_scratch_ends(start, bytes);
    }
};

#endif

} // namespace cufc

#endif
