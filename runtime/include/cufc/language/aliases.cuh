// Tests, at run time, of whether pointers lead to the same memory.
#ifndef CUFC_ALIASES_CUH
#define CUFC_ALIASES_CUH

#include "cufc/platform/basics.cuh"

#ifndef __CUDACC_RTC__
#include "cufc/kernel.h"
#endif

namespace cufc
{

// Whether two runs of elements, each given by its ends, have no byte in common.
template <class A, class B>
CUFC_INLINE bool are_apart(const A &one, const A &one_end, const B &other, const B &other_end)
{
    using address = unsigned long long;
    return max(address(&one), address(&one_end)) + sizeof(A) <=
               min(address(&other), address(&other_end)) ||
           max(address(&other), address(&other_end)) + sizeof(B) <=
               min(address(&one), address(&one_end));
}

CUFC_INLINE bool usually(bool holds)
{
    return __builtin_expect(holds, true);
}

// Whether each of the first `written` addresses has its allocation to itself, but for those that
// equal it if that is allowed. Only the host can tell.
template <bool MayBeEqual, class... T>
CUFC_ANYWHERE bool lie_apart([[maybe_unused]] int written, [[maybe_unused]] const T *...given)
{
#ifdef __CUDA_ARCH__
    return false;
#else
    const void *const addresses[] = {given...};
    for (int one = 0; one < written; one++)
        for (int other = one + 1; other < int(sizeof...(T)); other++)
            if (!(MayBeEqual && addresses[one] == addresses[other]) &&
                cufc_may_share_allocation(addresses[one], addresses[other]))
                return false;
    return true;
#endif
}

} // namespace cufc

#endif
