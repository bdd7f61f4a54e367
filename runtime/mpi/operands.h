// What a call's arguments say about each of its buffers.
#ifndef CUFC_MPI_OPERANDS_H
#define CUFC_MPI_OPERANDS_H

#include "mpi/message.h"

// One buffer argument and those that describe it, each as its place in the call, or null.
typedef struct {
    char role; // a letter of calls.def
    void **buffer, **counts, **displacements, **types, **peer;
    char *address;
} cufc_mpi_operand;

// This process's place in a collective.
typedef struct {
    int rank, size;
    int sources, targets; // how many peers it may receive from and send to
    bool is_inter;
} cufc_mpi_group;

typedef struct {
    cufc_mpi_call *call;
    cufc_mpi_operand operands[CUFC_MPI_MOST_BUFFERS];
    int operand_count;
    cufc_mpi_group group; // of size 0 until it is needed
    cufc_mpi_message message;
    int64_t integers[CUFC_MPI_MOST_ARGUMENTS]; // those that were given on the device
} cufc_mpi_staging;

// Fills in the operands, and points the call at host copies of any integers that are on the device.
void cufc_mpi_find_operands(cufc_mpi_staging *staging, cufc_mpi_call *call);

bool cufc_mpi_is_collective(const cufc_mpi_call *call);
// Whether this process's call uses the buffer at all, and whether it only sends from it.
bool cufc_mpi_takes_part(cufc_mpi_staging *staging, const cufc_mpi_operand *operand);
bool cufc_mpi_only_sends(cufc_mpi_staging *staging, const cufc_mpi_operand *operand);

// Whether some of the operand's data lies in device memory.
bool cufc_mpi_is_on_device(cufc_mpi_staging *staging, const cufc_mpi_operand *operand);

// Whether some of it has holes, or is out of order.
bool cufc_mpi_needs_packing(cufc_mpi_staging *staging, const cufc_mpi_operand *operand);

// Tells the checks that the library reads the host's data, if that is one run of bytes.
void cufc_mpi_check_reading(cufc_mpi_staging *staging, const cufc_mpi_operand *operand);

// Gives the buffer its pieces, none of them empty, and makes the call's datatypes and displacements
// describe the stand-in.
void cufc_mpi_find_pieces(cufc_mpi_staging *staging, const cufc_mpi_operand *operand,
                          cufc_mpi_buffer *buffer);

// An integer argument, or an item of a list, of the width that its letter has in this call.
int64_t cufc_mpi_number(const cufc_mpi_call *call, void *const *argument, int position);

#endif
