// Where the bytes of an MPI datatype lie.
#ifndef CUFC_MPI_LAYOUT_H
#define CUFC_MPI_LAYOUT_H

#include <cuda_runtime.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t bytes, extent; // of one element
    int64_t first, reach;  // its lowest byte, and how far the highest is from that
} cufc_mpi_shape;

// A datatype with holes travels packed, as `packed_type`: a kernel gathers it unit by unit.
typedef struct {
    int packed_type;
    int64_t unit_bytes, unit_count, extent;
    int64_t *offsets; // of each unit in an element, in device memory
} cufc_mpi_layout;

cufc_mpi_shape cufc_mpi_shape_of(int type);

static inline bool cufc_mpi_has_holes(cufc_mpi_shape shape)
{
    return shape.bytes != shape.reach || shape.bytes != shape.extent;
}

#ifdef __cplusplus
extern "C" {
#endif

// The result outlives the datatype until it is dropped.
const cufc_mpi_layout *cufc_mpi_take_layout(const char *site, int type, cufc_mpi_shape shape);
void cufc_mpi_drop_layout(const cufc_mpi_layout *layout);

// Moves the first `bytes` of packed data to or from the elements that start at `spread`.
cudaError_t cufc_mpi_launch_gather(const cufc_mpi_layout *layout, char *packed, char *spread,
                                   int64_t bytes, bool scatters, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
