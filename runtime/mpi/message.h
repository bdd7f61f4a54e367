// What staging has made for one MPI call, which may have to outlive it.
#ifndef CUFC_MPI_MESSAGE_H
#define CUFC_MPI_MESSAGE_H

#include "mpi/buffer.h"
#include "mpi/call.h"

enum { CUFC_MPI_MOST_BUFFERS = 3 };

typedef struct {
    const char *site;
    cufc_mpi_buffer buffers[CUFC_MPI_MOST_BUFFERS];
    int buffer_count;
    bool may_be_short;                    // a receive, whose status tells how much came
    bool passes_device_data;              // in some buffer that is not staged
    void *lists[CUFC_MPI_MOST_ARGUMENTS]; // owned: arguments that stand in for the program's
    int list_count;
} cufc_mpi_message;

// Memory for a list of counts, displacements or types, which lasts as long as the message.
void *cufc_mpi_add_list(cufc_mpi_message *message, size_t bytes);

void cufc_mpi_load_message(const cufc_mpi_message *message);
void cufc_mpi_store_message(const cufc_mpi_message *message, const int *status);
void cufc_mpi_close_message(cufc_mpi_message *message);

// Takes over the message of a call that has returned unfinished, until its request, its window or
// its file says that it is done.
void cufc_mpi_track(const cufc_mpi_message *message, cufc_mpi_call *call);

#endif
