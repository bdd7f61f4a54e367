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
    bool has_wide_counts;
} cufc_mpi_binding;

typedef struct {
    cufc_mpi_binding is;
    void *arguments[CUFC_MPI_MOST_ARGUMENTS];
} cufc_mpi_call;

// Whether the signature has any of these letters.
static inline bool cufc_mpi_has(const cufc_mpi_call *call, const char *letters)
{
    return strpbrk(call->is.signature, letters) != NULL;
}

// The place of the first argument that has one of these letters, or null.
static inline void **cufc_mpi_slot(cufc_mpi_call *call, const char *letters)
{
    const char *found = strpbrk(call->is.signature, letters);
    return found ? &call->arguments[found - call->is.signature] : NULL;
}

static inline int *cufc_mpi_argument(cufc_mpi_call *call, const char *letters)
{
    void **slot = cufc_mpi_slot(call, letters);
    return slot ? *slot : NULL;
}

// Calls the library, and returns its error code.
int cufc_mpi_forward(const cufc_mpi_call *call);

// The handlers, each of which forwards its call.
void cufc_mpi_communicate(cufc_mpi_call *call);
void cufc_mpi_complete(cufc_mpi_call *call);
void cufc_mpi_start(cufc_mpi_call *call);
void cufc_mpi_free_request(cufc_mpi_call *call);
void cufc_mpi_synchronise(cufc_mpi_call *call);
void cufc_mpi_end_split(cufc_mpi_call *call);

#endif
