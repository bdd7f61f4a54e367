// What is known of an MPI datatype, and the moving of its bytes.
#ifndef CUFC_MPI_LAYOUT_H
#define CUFC_MPI_LAYOUT_H

#include "mpi/datatype.h"

#include <cuda_runtime.h>

typedef struct cufc_mpi_layout cufc_mpi_layout;

typedef struct {
    cufc_mpi_shape shape;
    // Both are zero where the elements are plain bytes in the order of a message. Otherwise a
    // kernel moves them, and they may travel packed, as `packed_type`.
    cufc_mpi_layout *layout;
    int packed_type;
} cufc_mpi_type;

// Some elements of a datatype and their copy, which is packed or has the same layout.
typedef struct {
    char *spread, *copy;
    int64_t bytes; // of data, from the start; the last element may be incomplete
    bool is_packed, scatters;
} cufc_mpi_move;

#ifdef __cplusplus
extern "C" {
#endif

// The result outlives the handle until it is dropped. `holds_addresses` goes with MPI_BOTTOM.
cufc_mpi_type cufc_mpi_take_type(const char *site, int handle, bool holds_addresses);
void cufc_mpi_drop_type(const cufc_mpi_type *type);

// The address of some byte of an element at `spread`: one on the device, if it has any there.
const char *cufc_mpi_sample(const cufc_mpi_type *type, const char *spread);

// For a type with a layout. The work is finished on return.
void cufc_mpi_move_elements(const char *site, const cufc_mpi_type *type, cufc_mpi_move move);

// The device's part of that. `runs` is in its memory, and `unit` divides every size and address.
cudaError_t cufc_mpi_launch_gather(cufc_mpi_move move, cufc_mpi_shape shape,
                                   const cufc_mpi_run *runs, int64_t run_count, int64_t unit,
                                   cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
