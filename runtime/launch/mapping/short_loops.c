// Tells which keys bound loops that are short in one launch, so that a kernel compiled for them
// can unroll those loops.
#include "launch/launch.h"

#include "core/streams.h"

enum {
    LONGEST = 40,
    LONGEST_BESIDE_SCRATCH = 8,  // whose arrays need the registers
    FEWEST_THREADS = 128 * 1024, // a smaller launch takes too little time to repay a compilation
};

uint64_t cufc_short_loops(const cufc_launch *launch)
{
    const cufc_kernel *kernel = launch->kernel;
    const int64_t longest = kernel->array_count ? LONGEST_BESIDE_SCRATCH : LONGEST;
    uint64_t all = 0, long_ones = 0;
    for (int k = 0; k < kernel->key_count; k++) {
        const int64_t value = launch->request->keys[k];
        all |= kernel->keys[k].loops;
        if (value == CUFC_KEY_VARIES || value < -longest || value > longest)
            long_ones |= kernel->keys[k].loops;
    }
    const bool repays =
        all != long_ones &&
        (kernel->array_count ||
         (double)cufc_volume(launch->grid) * (double)cufc_volume(launch->block) >= FEWEST_THREADS);
    // A graph must follow changes to constant data, which the keys may come from.
    const bool may_change =
        repays && launch->request->constant_count && cufc_is_being_captured(launch->stream);
    return repays && !may_change && cufc_may_specialise(launch) ? all & ~long_ones : 0;
}

int64_t cufc_key_value(const cufc_launch *launch, int position, uint64_t short_loops)
{
    const cufc_key *key = &launch->kernel->keys[position];
    return key->only_bounds_loops && !(key->loops & short_loops) ? CUFC_KEY_VARIES
                                                                 : launch->request->keys[position];
}
