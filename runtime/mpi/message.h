// The staged buffers of one MPI call, which a request may keep alive.
#ifndef CUFC_MPI_MESSAGE_H
#define CUFC_MPI_MESSAGE_H

#include "mpi/buffer.h"

enum { CUFC_MPI_MOST_BUFFERS = 2 };

typedef struct {
    cufc_mpi_buffer buffers[CUFC_MPI_MOST_BUFFERS];
    int buffer_count;
    bool may_be_short; // a receive, whose status tells how much came
} cufc_mpi_message;

void cufc_mpi_load_message(const cufc_mpi_message *message);
void cufc_mpi_store_message(const cufc_mpi_message *message, const int *status);
void cufc_mpi_close_message(cufc_mpi_message *message);

// Takes the message over until its request completes, or, if that is persistent, is freed.
void cufc_mpi_track(const cufc_mpi_message *message, int request, bool is_persistent);

#endif
