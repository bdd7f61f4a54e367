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

static const cufc_mpi_library open_mpi = {
    .status_length = 6, .byte_type = 1, .no_process = -2, .self = 1};
static const cufc_mpi_library mpich = {
    .status_length = 5, .byte_type = 0x4c00010d, .no_process = -1, .self = 0x44000001};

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
    library = dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world") ? open_mpi : mpich;
    library.takes_device_data = takes_device_data();
#define FIND(name) library.name = (__typeof__(library.name))required("pmpi_" #name "_")
    FIND(comm_size);
    FIND(comm_rank);
    FIND(comm_test_inter);
    FIND(get_count);
    FIND(type_size_x);
    FIND(type_get_extent);
    FIND(type_get_true_extent);
    FIND(type_contiguous);
    FIND(type_commit);
    FIND(type_free);
    FIND(pack);
    FIND(unpack);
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
