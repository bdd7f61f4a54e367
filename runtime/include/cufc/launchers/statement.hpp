// What the launch plans of array statements ask of the runtime.
#ifndef CUFC_STATEMENT_HPP
#define CUFC_STATEMENT_HPP

#include <stddef.h>

// Each takes, for each dimension, the extent of an assignment's target and that of its source.
extern "C" void *cufc_reallocated(void *memory, size_t element_bytes, int rank,
                                  const long long *extents);
extern "C" long long cufc_fitted(int rank, const long long *extents);
extern "C" long long cufc_select(const void *flags, void *words, void *starts, long long count,
                                 bool counts);

namespace cufc::plan
{

// Memory for an allocatable target: its own if that has the source's shape.
template <class T, class... Extent> T *reallocated(T *memory, Extent... given)
{
    const long long extents[] = {given...};
    return (T *)cufc_reallocated(memory, sizeof(T), sizeof...(given) / 2, extents);
}

// The last extent that both sides have. Any other difference stops the program.
template <class... Extent> long long fitted(Extent... given)
{
    const long long extents[] = {given...};
    return cufc_fitted(sizeof...(given) / 2, extents);
}

// Numbers the flags that are 1, as cufc/selection.h describes. If it `counts`, it waits and returns
// how many there are.
inline long long select(const void *flags, void *words, void *starts, long long count, bool counts)
{
    return cufc_select(flags, words, starts, count, counts);
}

} // namespace cufc::plan

#endif
