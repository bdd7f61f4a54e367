// The kernel that moves the bytes of a datatype, and none of its holes.
#define CUFC_CLOSED_UNIT
#include "copy/kernels.h"
#include "mpi/layout.h"

#include <cufc/platform/platform.cuh>

namespace
{

constexpr int THREADS = 256;

struct Arguments {
    cufc_mpi_move move;
    cufc_mpi_shape shape;
    const cufc_mpi_run *runs;
    int64_t run_count, unit; // a thread moves one unit
};

CUFC_KERNEL gather(CUFC_ARGUMENTS(Arguments) a)
{
    int64_t at = (int64_t(blockIdx.x) * THREADS + threadIdx.x) * a.unit;
    if (at >= a.move.bytes)
        return;
    int64_t element = at / a.shape.bytes, within = at % a.shape.bytes;
    const cufc_mpi_run *run = a.runs;
    for (int64_t left = a.run_count; left > 1; left -= left / 2)
        if (run[left / 2].packed <= within)
            run += left / 2;
    if (run->is_on_host)
        return;
    within -= run->packed;
    int64_t offset = element * a.shape.extent + run->offset + within / run->bytes * run->stride +
                     within % run->bytes;
    char *spread = a.move.spread + offset, *copy = a.move.copy + (a.move.is_packed ? at : offset);
    cufc_store_integer(a.move.scatters ? spread : copy, a.unit,
                       cufc_load_integer(a.move.scatters ? copy : spread, a.unit));
}

} // namespace

cudaError_t cufc_mpi_launch_gather(cufc_mpi_move move, cufc_mpi_shape shape,
                                   const cufc_mpi_run *runs, int64_t run_count, int64_t unit,
                                   cudaStream_t stream)
{
    Arguments a = {move, shape, runs, run_count, unit};
    int64_t blocks = (move.bytes / unit + THREADS - 1) / THREADS;
    return cufc_launch_own(CUFC_ENTRY(gather, Arguments, false), blocks, THREADS, &a, stream);
}
