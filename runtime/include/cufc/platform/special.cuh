// A generated file is compiled once as the general kernels, and again at run time with the
// CUFC_SPECIAL_ macros and CUFC_DEFAULT_BOUNDS, which describe one launch of one kernel.
#ifndef CUFC_SPECIAL_CUH
#define CUFC_SPECIAL_CUH

#include "cufc/plan.h"
#include "cufc/platform/basics.cuh"

#ifdef CUFC_SPECIAL_KERNEL
#define CUFC_COMPILES(kernel) ((kernel) == CUFC_SPECIAL_KERNEL)
#define CUFC_UNROLLS(arrays) (((arrays)&CUFC_SPECIAL_UNROLLED) != 0)
#else
#define CUFC_COMPILES(kernel) 1
#define CUFC_UNROLLS(arrays) 0
#define CUFC_DEFAULT_BOUNDS
#endif

// Whether some inner loops have constant bounds, none of which is greater than this.
#ifdef CUFC_SPECIAL_GREATEST_BOUND
#define CUFC_HAS_BOUNDS_UP_TO(most) (CUFC_SPECIAL_GREATEST_BOUND <= (most))
#else
#define CUFC_HAS_BOUNDS_UP_TO(most) 0
#endif

// For a graph that changes the arguments in device memory as it runs.
#ifdef CUFC_SPECIAL_REFERENCE
#undef CUFC_ARGUMENTS
#define CUFC_ARGUMENTS(Type) const Type &__restrict__
#endif

#if CUFC_ON_GPU
#ifdef CUFC_SPECIAL_LANES
#define CUFC_BOUNDS(...) CUFC_DEFAULT_BOUNDS
#else
#define CUFC_BOUNDS(...) __launch_bounds__(__VA_ARGS__)
#endif
// Only inlining puts the arguments in the constant bank, and scratch in registers.
#define CUFC_PROCEDURE CUFC_INLINE
#else
#define CUFC_BOUNDS(...)
#define CUFC_PROCEDURE inline
#endif

namespace cufc
{

struct key_choice {
    bool is_known;
    long long value;
};

struct array_choice {
    cufc_placement placement;   // CUFC_PLACE_AUTO leaves it to the launch
    long long capacity;         // of a fixed array
    bool may_spill;             // to the heap, when it outgrows its place
    unsigned start, lane_bytes; // as in its cufc_scratch_place, where lanes share it
    int on_chip;                // of a split array, the elements in shared memory; or 0
};

#ifdef CUFC_SPECIAL_KERNEL
constexpr key_choice special_keys[] = {CUFC_SPECIAL_KEYS};
constexpr array_choice special_arrays[] = {CUFC_SPECIAL_ARRAYS};
template <int Key> constexpr key_choice key_of = special_keys[Key];
template <int Array> constexpr array_choice choice_of = special_arrays[Array];
constexpr bool may_use_pool = CUFC_SPECIAL_POOL, is_special = true;
#else
template <int Key> constexpr key_choice key_of = {false, 0};
template <int Array> constexpr array_choice choice_of = {CUFC_PLACE_AUTO, 0, sizeof(index) == 8};
constexpr bool may_use_pool = true, is_special = false;
#endif

// A value that scratch extents depend on: a constant, in a kernel compiled for this launch.
template <int Key, class T> CUFC_INLINE T known(T value)
{
    constexpr bool is_known = key_of<Key>.is_known;
    constexpr long long constant = key_of<Key>.value;
    return is_known ? T(constant) : value;
}

} // namespace cufc

#endif
