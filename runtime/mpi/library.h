// What staging must know about the MPI library in this process: Open MPI, or one with MPICH's ABI.
#ifndef CUFC_MPI_LIBRARY_H
#define CUFC_MPI_LIBRARY_H

#include <stdbool.h>
#include <stdint.h>

enum { CUFC_MPI_LONGEST_STATUS = 6 };

// The constructors of datatypes, in the order in which both libraries number them.
typedef enum {
    CUFC_MPI_NAMED,
    CUFC_MPI_DUP,
    CUFC_MPI_CONTIGUOUS,
    CUFC_MPI_VECTOR,
    CUFC_MPI_HVECTOR_INTEGER,
    CUFC_MPI_HVECTOR,
    CUFC_MPI_INDEXED,
    CUFC_MPI_HINDEXED_INTEGER,
    CUFC_MPI_HINDEXED,
    CUFC_MPI_INDEXED_BLOCK,
    CUFC_MPI_STRUCT_INTEGER,
    CUFC_MPI_STRUCT,
    CUFC_MPI_SUBARRAY,
    CUFC_MPI_DARRAY,
    CUFC_MPI_F90_REAL,
    CUFC_MPI_F90_COMPLEX,
    CUFC_MPI_F90_INTEGER,
    CUFC_MPI_RESIZED,
    CUFC_MPI_HINDEXED_BLOCK,
} cufc_mpi_combiner;

// Fortran's routines, by their profiling names. Each takes ierror last.
#define CUFC_MPI_ROUTINES(X)                                                                       \
    X(comm_size, const int *comm, int *size)                                                       \
    X(comm_remote_size, const int *comm, int *size)                                                \
    X(comm_rank, const int *comm, int *rank)                                                       \
    X(comm_test_inter, const int *comm, int *is_inter)                                             \
    X(comm_create_keyval, void (*copy)(), void (*remove)(), int *key, const intptr_t *state)       \
    X(comm_set_attr, const int *comm, const int *key, const intptr_t *value)                       \
    X(topo_test, const int *comm, int *topology)                                                   \
    X(cartdim_get, const int *comm, int *dimensions)                                               \
    X(graph_neighbors_count, const int *comm, const int *rank, int *count)                         \
    X(dist_graph_neighbors_count, const int *comm, int *sources, int *targets, int *is_weighted)   \
    X(get_elements_x, const int *status, const int *type, int64_t *count)                          \
    X(test_cancelled, const int *status, int *is_cancelled)                                        \
    X(test, int *request, int *is_done, int *status)                                               \
    X(request_get_status, const int *request, int *is_done, int *status)                           \
    X(request_free, int *request)                                                                  \
    X(type_size_x, const int *type, int64_t *bytes)                                                \
    X(type_get_extent, const int *type, intptr_t *lower, intptr_t *extent)                         \
    X(type_get_true_extent, const int *type, intptr_t *lower, intptr_t *extent)                    \
    X(type_get_envelope, const int *type, int *integers, int *addresses, int *types,               \
      int *combiner)                                                                               \
    X(type_get_contents, const int *type, const int *integer_count, const int *address_count,      \
      const int *type_count, int *integers, intptr_t *addresses, int *types)                       \
    X(type_contiguous, const int *count, const int *old_type, int *type)                           \
    X(type_create_struct, const int *count, const int *lengths, const intptr_t *offsets,           \
      const int *old_types, int *type)                                                             \
    X(type_create_resized, const int *old_type, const intptr_t *lower, const intptr_t *extent,     \
      int *type)                                                                                   \
    X(type_commit, int *type)                                                                      \
    X(type_free, int *type)                                                                        \
    X(type_create_keyval, void (*copy)(), void (*remove)(), int *key, const intptr_t *state)       \
    X(type_get_attr, const int *type, const int *key, intptr_t *value, int *is_set)                \
    X(type_set_attr, const int *type, const int *key, const intptr_t *value)

typedef struct {
    bool takes_device_data;
    bool computes_on_host; // all the same, outside the usual blocking reductions
    bool packs_slowly;     // with a copy for each block of a datatype
    int status_length, error_field, byte_type, self, null_request, no_process, root;
    int error_in_status, error_pending, cartesian, graph;
    int first_combiner, c_order, block_distribution, no_distribution;
#define CUFC_MPI_MEMBER(name, ...) void (*name)(__VA_ARGS__, int *error);
    CUFC_MPI_ROUTINES(CUFC_MPI_MEMBER)
    // C's routines, or null. Only these can read a datatype that MPICH made from large counts.
    int (*get_large_envelope)(int type, int64_t *integers, int64_t *addresses, int64_t *counts,
                              int64_t *types, int *combiner);
    int (*get_large_contents)(int type, int64_t integer_count, int64_t address_count,
                              int64_t count_count, int64_t type_count, int *integers,
                              intptr_t *addresses, int64_t *counts, int *types);
    // Open MPI's alone: after an error, its Fortran bindings update neither handles nor statuses.
    void *(*live_request)(int request);
} cufc_mpi_library;

const cufc_mpi_library *cufc_mpi(void);

// Calls a routine of the table. The library's own handler deals with an error.
#define CUFC_MPI(name, ...) cufc_mpi()->name(__VA_ARGS__, &(int){0})

// The callback that keeps an attribute from the copies of its object.
void cufc_mpi_copy_no_attribute(const int *object, const int *key, const intptr_t *state,
                                const intptr_t *value, intptr_t *copy, int *is_copied, int *error);

bool cufc_mpi_is_in_place(const void *buffer);
bool cufc_mpi_is_bottom(const void *buffer);
bool cufc_mpi_is_status_ignore(const void *status);

#endif
