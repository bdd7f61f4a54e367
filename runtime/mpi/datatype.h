// Reads where the bytes of an MPI datatype lie from the constructors that made it.
#ifndef CUFC_MPI_DATATYPE_H
#define CUFC_MPI_DATATYPE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t bytes, extent; // of one element
    int64_t first, reach;  // its lowest byte, and how far the highest is from that
} cufc_mpi_shape;

// `count` blocks of `bytes` each, `stride` apart.
typedef struct {
    int64_t offset, bytes, count, stride;
    int64_t packed; // the bytes in the runs before it
    bool is_on_host;
} cufc_mpi_run;

// One element, in the order in which a message holds it.
typedef struct {
    cufc_mpi_run *items; // for the caller to free
    int64_t count, capacity;
} cufc_mpi_runs;

cufc_mpi_shape cufc_mpi_shape_of(int type);
bool cufc_mpi_is_predefined(int type);

// Also makes `packed_type`, which has the same basic types in the same order, with no room between
// them. The caller commits and frees it, unless it is predefined.
cufc_mpi_runs cufc_mpi_decode(const char *site, int type, int *packed_type);

// Joins the run to the last one if it continues that.
void cufc_mpi_add_run(cufc_mpi_runs *runs, cufc_mpi_run run);

#endif
