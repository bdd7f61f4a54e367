// One device buffer of an MPI call, and the stand-in that the library gets in its place.
#ifndef CUFC_MPI_BUFFER_H
#define CUFC_MPI_BUFFER_H

#include "memory/memory.h"
#include "mpi/layout.h"

// Consecutive elements of one datatype.
typedef struct {
    cufc_mpi_type type; // owned
    int64_t count;
    int64_t offset, staged_offset; // in bytes, from the buffer's address and from the stand-in's
} cufc_mpi_piece;

typedef struct {
    const char *site;
    char *address;
    bool is_read, is_written;
    bool keeps_holes;       // the stand-in has the layout of the data, and is not packed
    cufc_mpi_piece *pieces; // owned
    int piece_count;
    cufc_space space;       // of the stand-in
    char *block, *stand_in; // its memory, and the address to give the library
    // A strided section: `address` lies in its packed copy, which starts at `packed`. The compiler
    // frees that after the call, and makes none if the binding takes descriptors.
    bool has_origin;
    cufc_section origin;
    char *packed;
} cufc_mpi_buffer;

// The distance between the piece's elements in the stand-in.
int64_t cufc_mpi_staged_extent(const cufc_mpi_buffer *buffer, const cufc_mpi_piece *piece);

// Gives a buffer that has its pieces a stand-in.
void cufc_mpi_open(cufc_mpi_buffer *buffer);
// Copies to the stand-in, if the library will read it.
void cufc_mpi_load(const cufc_mpi_buffer *buffer);
// Copies back, if the library has written: at most `bytes` of each piece.
void cufc_mpi_store(const cufc_mpi_buffer *buffer, int64_t bytes);
void cufc_mpi_close(cufc_mpi_buffer *buffer);

#endif
