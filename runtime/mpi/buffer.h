// One device buffer of an MPI call, and its stand-in in pinned memory.
#ifndef CUFC_MPI_BUFFER_H
#define CUFC_MPI_BUFFER_H

#include "core/section.h"
#include "mpi/layout.h"

// Consecutive elements of the datatype, counted from the buffer's address.
typedef struct {
    int64_t first, count;
} cufc_mpi_piece;

typedef struct {
    const char *site;
    char *device;
    bool is_read, is_written;
    cufc_mpi_piece *pieces; // owned
    int piece_count;
    cufc_mpi_shape shape;
    const cufc_mpi_layout *layout; // owned, if the data travels packed
    char *pinned, *stand_in;       // the block, and the address to give the library
    // Where `device` is a packed copy, which the buffer then holds: the strided section behind it.
    bool has_actual, refreshes_copy;
    cufc_section actual;
} cufc_mpi_buffer;

// Gives a buffer that has its pieces and shape a stand-in.
void cufc_mpi_open(cufc_mpi_buffer *buffer);
// Copies to the stand-in, if the library will read it.
void cufc_mpi_load(const cufc_mpi_buffer *buffer);
// Copies back, if the library has written: at most `bytes` of each piece.
void cufc_mpi_store(const cufc_mpi_buffer *buffer, int64_t bytes);
void cufc_mpi_close(cufc_mpi_buffer *buffer);

#endif
