// Array views, which let generated code write a(i, j) with the user's own bounds.
#ifndef CUFC_ARRAY_CUH
#define CUFC_ARRAY_CUH

#include "cufc/platform/basics.cuh"

namespace cufc
{

template <class Index> struct dimension {
    Index lower, extent, stride;
    bool follows_on;

    template <class L, class E>
    CUFC_ANYWHERE dimension(L first, E count)
        : lower(Index(first)), extent(Index(count)), stride(1), follows_on(true)
    {
    }

    template <class L, class E, class S>
    CUFC_ANYWHERE dimension(L first, E count, S step)
        : lower(Index(first)), extent(Index(count)), stride(Index(step)), follows_on(false)
    {
    }
};

// A view has no loops, so that its bounds are known constants before the user's loops are unrolled.
template <class T, int Rank, class Index = index, class = typename count_up<Rank>::type>
struct array;

template <class T, int Rank, class Index, int... K> struct array<T, Rank, Index, sequence<K...>> {
    T *base;
    Index lowers[Rank], extents[Rank], strides[Rank];

    CUFC_ANYWHERE array(T *first, const dimension<Index> (&shape)[Rank])
        : base(first), lowers{shape[K].lower...}, extents{shape[K].extent...}
    {
        Index following = 1;
        ((strides[K] = shape[K].follows_on ? following : shape[K].stride,
          following = K + 1 < Rank ? strides[K] * extents[K] : 0),
         ...);
    }

    CUFC_ANYWHERE void spread(Index factor) { ((strides[K] *= factor), ...); }

    CUFC_ANYWHERE Index lower(int k) const { return lowers[k]; }
    CUFC_ANYWHERE Index extent(int k) const { return extents[k] < 0 ? 0 : extents[k]; }
    CUFC_ANYWHERE Index stride(int k) const { return strides[k]; }

    CUFC_ANYWHERE long long size() const { return ((long long)extent(K) * ...); }

    // A 64-bit subscript of a vector keeps its width, since the vector's size may be unknown.
    template <class Subscript> CUFC_ANYWHERE T &operator()(Subscript subscript) const
    {
        if constexpr (sizeof(Subscript) > sizeof(Index))
            return base[((long long)subscript - lowers[0]) * strides[0]];
        else
            return base[(Index(subscript) - lowers[0]) * strides[0]];
    }

    template <class... Subscript> CUFC_ANYWHERE T &operator()(Subscript... subscripts) const
    {
        return base[offset_of(subscripts...)];
    }

    template <class... Subscript> CUFC_ANYWHERE Index offset_of(Subscript... subscripts) const
    {
        return (... + ((Index(subscripts) - lowers[K]) * strides[K]));
    }
};

// Places the automatic shared arrays of a kernel one after another.
struct shared_cursor {
    unsigned used = 0;

    template <class T, int Rank, class Index> CUFC_INLINE void place(array<T, Rank, Index> &view)
    {
        unsigned start = (used + alignof(T) - 1) / alignof(T) * alignof(T);
        view.base = (T *)(dynamic_shared() + start);
        used = start + unsigned(view.size() * sizeof(T));
    }
};

} // namespace cufc

#endif
