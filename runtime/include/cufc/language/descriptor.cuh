// gfortran's array descriptor, as device code meets it in allocatable and pointer components and
// keeps it for pointer variables.
#ifndef CUFC_DESCRIPTOR_CUH
#define CUFC_DESCRIPTOR_CUH

#include "cufc/descriptor.h"

namespace cufc
{

template <typename T, int Rank> struct descriptor {
    T *data; // the first element, or null
    CUFC_DESCRIPTOR_MEMBERS(Rank);

    CUFC_INLINE long long lower(int dimension) const { return dimensions[dimension].lower; }

    CUFC_INLINE long long extent(int dimension) const
    {
        long long count = dimensions[dimension].upper - dimensions[dimension].lower + 1;
        return count < 0 ? 0 : count;
    }

    template <typename... Index> CUFC_INLINE long long position(Index... subscripts) const
    {
        long long sum = offset;
        int dimension = 0;
        ((sum += subscripts * dimensions[dimension++].stride), ...);
        return sum;
    }

    template <typename... Index> CUFC_INLINE T &operator()(Index... subscripts) const
    {
        return data[position(subscripts...)];
    }
};

template <typename T, int Rank>
CUFC_INLINE long long lower_of(const descriptor<T, Rank> &array, int dimension)
{
    return array.lower(dimension);
}

template <typename T, int Rank>
CUFC_INLINE long long extent_of(const descriptor<T, Rank> &array, int dimension)
{
    return array.extent(dimension);
}

template <typename T, int Rank>
CUFC_INLINE long long stride_of(const descriptor<T, Rank> &array, int dimension)
{
    return array.dimensions[dimension].stride;
}

// A pointer that the host set may step through one component of an array of structures.
template <typename T, int Rank>
CUFC_INLINE long long target_stride_of(const descriptor<T, Rank> &pointer, int dimension)
{
    return pointer.dimensions[dimension].stride * pointer.span / (long long)sizeof(T);
}

template <typename T, int Rank, typename... Index>
CUFC_INLINE T *target_element(const descriptor<T, Rank> &pointer, Index... subscripts)
{
    return (T *)((char *)pointer.data + pointer.position(subscripts...) * pointer.span);
}

// Pointer assignment. `parts` gives a lower bound, an extent and a stride for each dimension.
template <typename T, int Rank, typename... Part>
CUFC_INLINE void point_at(descriptor<T, Rank> *pointer, int type_code, const volatile void *first,
                          Part... parts)
{
    const long long part[] = {(long long)parts...};
    *pointer = {(T *)first, 0, sizeof(T), 0, Rank, (signed char)type_code, 0, sizeof(T), {}};
    for (int k = 0; k < Rank; k++) {
        long long lower = part[3 * k], stride = part[3 * k + 2];
        pointer->dimensions[k] = {stride, lower, lower + part[3 * k + 1] - 1};
        pointer->offset -= lower * stride;
    }
}

} // namespace cufc

#endif
