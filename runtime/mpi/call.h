// A Fortran MPI call on its way to the library. Every argument of the Fortran bindings is a
// pointer and every handle an integer, so the runtime needs no MPI header.
#ifndef CUFC_MPI_CALL_H
#define CUFC_MPI_CALL_H

#include <stdbool.h>
#include <string.h>

enum { CUFC_MPI_MOST_ARGUMENTS = 14 };

typedef void cufc_mpi_routine(void *, void *, void *, void *, void *, void *, void *, void *,
                              void *, void *, void *, void *, void *, void *);

typedef struct {
    const char *name, *signature; // as in calls.def
    cufc_mpi_routine *routine;
    bool has_descriptors; // as its buffers, in MPICH's mpi_f08
    bool has_wide_counts; // likewise
    void *arguments[CUFC_MPI_MOST_ARGUMENTS];
} cufc_mpi_call;

// The place of the argument with this letter, or null.
static inline void **cufc_mpi_slot(cufc_mpi_call *call, char letter)
{
    const char *found = strchr(call->signature, letter);
    return found ? &call->arguments[found - call->signature] : NULL;
}

static inline int *cufc_mpi_argument(cufc_mpi_call *call, char letter)
{
    void **slot = cufc_mpi_slot(call, letter);
    return slot ? *slot : NULL;
}

// Calls the library. False if that reported an error.
bool cufc_mpi_forward(const cufc_mpi_call *call);

// The handlers, each of which forwards its call.
void cufc_mpi_communicate(cufc_mpi_call *call);
void cufc_mpi_complete(cufc_mpi_call *call);
void cufc_mpi_start(cufc_mpi_call *call);
void cufc_mpi_free_request(cufc_mpi_call *call);
void cufc_mpi_free_type(cufc_mpi_call *call);

#endif
