// The kernel that packs and unpacks datatypes with holes.
#define CUFC_CLOSED_UNIT
#include "copy/kernels.h"
#include "mpi/layout.h"

#include <cufc/platform.cuh>

namespace
{

constexpr int THREADS = 256;

struct Arguments {
    cufc_mpi_layout layout;
    char *packed, *spread;
    int64_t bytes, step; // a thread moves `step` bytes: a unit, or one where units are misaligned
    bool scatters;
};

CUFC_KERNEL gather(CUFC_ARGUMENTS(Arguments) a)
{
    int64_t at = (int64_t(blockIdx.x) * THREADS + threadIdx.x) * a.step;
    if (at >= a.bytes)
        return;
    int64_t unit = at / a.layout.unit_bytes;
    char *spread = a.spread + unit / a.layout.unit_count * a.layout.extent +
                   a.layout.offsets[unit % a.layout.unit_count] + at % a.layout.unit_bytes;
    char *to = a.scatters ? spread : a.packed + at;
    const char *from = a.scatters ? a.packed + at : spread;
    cufc_store_integer(to, a.step, cufc_load_integer(from, a.step));
}

} // namespace

cudaError_t cufc_mpi_launch_gather(const cufc_mpi_layout *layout, char *packed, char *spread,
                                   int64_t bytes, bool scatters, cudaStream_t stream)
{
    uint64_t bits = layout->unit_bytes | bytes | uintptr_t(spread);
    Arguments a = {*layout, packed, spread, bytes, int64_t(bits & -bits), scatters};
    int64_t blocks = (bytes / a.step + THREADS - 1) / THREADS;
    return cufc_launch_own(CUFC_ENTRY(gather, Arguments, false), blocks, THREADS, &a, stream);
}
