// How a launcher offers a loop or a kernel to the runtime, to be launched together with others.
#ifndef CUFC_HOLD_H
#define CUFC_HOLD_H

#include "cufc/kernel.h"

#ifdef __cplusplus
extern "C" {
#endif

// A loop that its batch's kernel can run too.
typedef struct {
    const cufc_kernel *kernel; // its own
    cufc_kernel *batch;
    int number; // in the batch
    int depth;
    size_t argument_bytes;
    void (*launch_alone)(const cufc_config *config, void *arguments);
    bool has_run;
    bool is_repeatable; // an iteration stores to each place once at most
    cufc_kernel *tiles; // the batch's kernel for passes of tiles, if this loop has a place in it
    int tile_number, tile_place; // its bit, and its offset among that kernel's arguments
} cufc_holdable;

// Starts to describe the next loop, one iteration of which makes about `cost` accesses. False if it
// cannot be held, and needs no description.
bool cufc_open_footprint(int64_t cost);

// The loop accesses `bytes` bytes at `base` plus the sum of terms[0] and, for each of its `depth`
// indices, the next term times that index. Each pair of terms after those is a stride and a count
// of further places. No bytes stand for memory that is unknown.
void cufc_add_to_footprint(bool writes, const void *base, int64_t bytes, int depth,
                           const int64_t *terms, int count);

// Takes the loop over, with a copy of its arguments; or returns false, and the caller launches it.
// Null arguments only drop the description.
bool cufc_hold_loop(cufc_holdable *loop, const cufc_config *config, void *arguments);

// A kernel counts as a loop over the threads of its grid, each index starting at 0. The first of
// these says which of them access anything.
void cufc_limit_threads(int axis, int64_t first, int64_t last);
bool cufc_hold_kernel(cufc_holdable *kernel, const cufc_config *config, void *arguments);

#ifdef __cplusplus
}

namespace cufc
{

template <class... Term>
void touches(bool writes, const volatile void *base, int64_t bytes, int depth, Term... terms)
{
    const int64_t all[] = {int64_t(terms)...};
    cufc_add_to_footprint(writes, (const void *)base, bytes, depth, all, sizeof...(terms));
}

// A batch's kernel is never compiled again for wider offsets.
template <class... Value> bool are_narrow(Value... values)
{
    return ((values == int(values)) && ...);
}

} // namespace cufc
#endif

#endif
