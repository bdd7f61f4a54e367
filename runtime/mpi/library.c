// Finds the MPI library's routines and special addresses by name, once it is first needed.
#include "mpi/library.h"

#include "core/stop.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// A special argument is the address of a symbol, or is held in one.
typedef struct {
    const char *name;
    bool holds_it;
    const void *symbol;
} marker;

static marker in_place[] = {{"mpi_fortran_in_place_", false, NULL},
                            {"MPIR_F_MPI_IN_PLACE", true, NULL},
                            {"MPIR_F08_MPI_IN_PLACE", false, NULL},
                            {0}};
static marker bottom[] = {{"mpi_fortran_bottom_", false, NULL},
                          {"MPIR_F_MPI_BOTTOM", true, NULL},
                          {"MPIR_F08_MPI_BOTTOM", false, NULL},
                          {0}};
static marker status_ignore[] = {{"MPI_F_STATUS_IGNORE", true, NULL},
                                 {"MPI_F_STATUSES_IGNORE", true, NULL},
                                 {"MPIR_F08_MPI_STATUS_IGNORE_OBJ", false, NULL},
                                 {"MPIR_F08_MPI_STATUSES_IGNORE_OBJ", false, NULL},
                                 {0}};

// From each library's mpif.h.
static const cufc_mpi_library open_mpi = {
    .status_length = 6,
    .error_field = 2,
    .byte_type = 1,
    .self = 1,
    .null_request = 0,
    .no_process = -2,
    .root = -4,
    .error_in_status = 18,
    .error_pending = 19,
    .cartesian = 1,
    .graph = 2,
    .first_combiner = 0,
    .c_order = 0,
    .block_distribution = 0,
    .no_distribution = 2,
};
static const cufc_mpi_library mpich = {
    .status_length = 5,
    .error_field = 4,
    .byte_type = 0x4c00010d,
    .self = 0x44000001,
    .null_request = 0x2c000000,
    .no_process = -1,
    .root = -3,
    .error_in_status = 17,
    .error_pending = 18,
    .cartesian = 2,
    .graph = 1,
    .first_combiner = 1,
    .c_order = 56,
    .block_distribution = 121,
    .no_distribution = 123,
};

static cufc_mpi_library library;

static bool is_set(const char *variable, const char *value)
{
    const char *found = getenv(variable);
    return found && strcmp(found, value) == 0;
}

static bool takes_device_data(void)
{
    if (getenv("CUFC_MPI_STAGING"))
        return is_set("CUFC_MPI_STAGING", "0");
#ifdef CUFC_BACKEND_CPU
    return false;
#else
    int (*query)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
    return (query && query()) || is_set("MPICH_GPU_SUPPORT_ENABLED", "1") ||
           is_set("MV2_USE_CUDA", "1");
#endif
}

static void *required(const char *name)
{
    void *symbol = dlsym(RTLD_DEFAULT, name);
    if (!symbol)
        cufc_stop(NULL, "device data cannot be staged, because the MPI library lacks %s", name);
    return symbol;
}

static void find_markers(marker *markers)
{
    for (marker *each = markers; each->name; each++)
        each->symbol = dlsym(RTLD_DEFAULT, each->name);
}

static void find_library(void)
{
    bool is_open_mpi = dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world") != NULL;
    library = is_open_mpi ? open_mpi : mpich;
    library.takes_device_data = takes_device_data();
    library.packs_slowly = is_open_mpi;
    library.computes_on_host = is_open_mpi && !getenv("CUFC_MPI_STAGING");
#define SET(member, symbol) library.member = (__typeof__(library.member))(symbol)
#define FIND(name, ...) SET(name, required("pmpi_" #name "_"));
    CUFC_MPI_ROUTINES(FIND)
    if (is_open_mpi) {
        SET(live_request, required("PMPI_Request_f2c"));
    } else {
        SET(get_large_envelope, dlsym(RTLD_DEFAULT, "PMPI_Type_get_envelope_c"));
        SET(get_large_contents, dlsym(RTLD_DEFAULT, "PMPI_Type_get_contents_c"));
    }
    find_markers(in_place);
    find_markers(bottom);
    find_markers(status_ignore);
}

const cufc_mpi_library *cufc_mpi(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_library);
    return &library;
}

void cufc_mpi_copy_no_attribute(const int *object, const int *key, const intptr_t *state,
                                const intptr_t *value, intptr_t *copy, int *is_copied, int *error)
{
    (void)object, (void)key, (void)state, (void)value, (void)copy;
    *is_copied = *error = 0;
}

static bool is_marked(const marker *markers, const void *address)
{
    cufc_mpi();
    for (const marker *each = markers; each->name; each++)
        if (each->symbol && address == (each->holds_it ? *(void **)each->symbol : each->symbol))
            return true;
    return false;
}

bool cufc_mpi_is_in_place(const void *buffer)
{
    return is_marked(in_place, buffer);
}

bool cufc_mpi_is_bottom(const void *buffer)
{
    return is_marked(bottom, buffer);
}

bool cufc_mpi_is_status_ignore(const void *status)
{
    return is_marked(status_ignore, status);
}
