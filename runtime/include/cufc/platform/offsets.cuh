// The width of offsets on the CPU back end. A GPU's kernel has 32-bit offsets, and is compiled
// again at run time for a launch that needs more. Under the guard the CPU makes the same choice, so
// that tests meet the same faults. It has no compiler at run time, so the generated file is read a
// second time here.
//
//   CUFC_CHOOSE_OFFSETS   opens a generated file's namespace
//   CUFC_WIDE_ENTRY(...)  as CUFC_ENTRY, for the kernel with 64-bit offsets; null if there is none
//   CUFC_HOST_SIDE        whether the launchers are compiled
#ifndef CUFC_OFFSETS_CUH
#define CUFC_OFFSETS_CUH

#define CUFC_CHOOSE_OFFSETS

#if CUFC_ON_GPU || defined(CUFC_WIDE_INDEX) || !defined(CUFC_CLOSED_UNIT)
#define CUFC_WIDE_ENTRY(kernel, Type, needs_fibers) nullptr
#else
#define CUFC_WIDE_ENTRY(kernel, Type, needs_fibers)                                                \
    CUFC_ENTRY(::cufc_wide::kernel, ::cufc_wide::Type, needs_fibers)

#define CUFC_HOST_SIDE 0
namespace cufc_wide
{
#include __BASE_FILE__
}
#undef CUFC_HOST_SIDE

#undef CUFC_CHOOSE_OFFSETS
#define CUFC_CHOOSE_OFFSETS                                                                        \
    namespace cufc                                                                                 \
    {                                                                                              \
    using namespace ::cufc;                                                                        \
    using index = int;                                                                             \
    template <class T, int Rank, class Index = int> using array = ::cufc::array<T, Rank, Index>;   \
    }
#endif

#ifdef __CUDACC_RTC__
#define CUFC_HOST_SIDE 0
#else
#define CUFC_HOST_SIDE 1
#endif

#endif
