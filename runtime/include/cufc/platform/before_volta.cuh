// What Maxwell and Pascal cards lack, made from what they have.
#ifndef CUFC_PLATFORM_BEFORE_VOLTA_CUH
#define CUFC_PLATFORM_BEFORE_VOLTA_CUH

CUFC_INLINE void __nanosleep(unsigned) {}

template <class T> CUFC_INLINE unsigned __match_any_sync(unsigned mask, T value)
{
    unsigned long long bits = 0;
    memcpy(&bits, &value, sizeof value);
    unsigned alike = 0;
    for (int lane = 0; lane < 32; lane++)
        if (mask >> lane & 1)
            alike |= unsigned(__shfl_sync(mask, bits, lane) == bits) << lane;
    return alike;
}

template <class T> CUFC_INLINE unsigned __match_all_sync(unsigned mask, T value, int *all)
{
    *all = __match_any_sync(mask, value) == __ballot_sync(mask, 1);
    return *all ? mask : 0;
}

#if __CUDA_ARCH__ < 600
CUFC_INLINE double atomicAdd(double *place, double value)
{
    unsigned long long *word = (unsigned long long *)place, seen = *word, old;
    do {
        old = seen;
        seen = atomicCAS(word, old, __double_as_longlong(__longlong_as_double(old) + value));
    } while (seen != old);
    return __longlong_as_double(old);
}
#endif

#endif
