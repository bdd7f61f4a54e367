// Lets the host's BLAS at device memory, and turns its complaints into statuses.
#include "libraries/cpu/blas.h"

#include "core/stop.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local int depth;
static _Thread_local bool rejected;

const char *cufc_cpu_letter(const char *letters, int choice)
{
    return (size_t)choice < strlen(letters) ? letters + choice : "?";
}

static void *lapack; // and the BLAS that it needs

static void load_lapack(void)
{
    lapack = dlopen("liblapack.so.3", RTLD_LAZY);
    if (!lapack)
        cufc_stop(NULL, "the CPU back end needs LAPACK for CUDA's libraries: %s", dlerror());
    // OpenBLAS's own threads cannot pass the guard.
    void (*set_threads)(int) = (void (*)(int))dlsym(lapack, "openblas_set_num_threads");
    if (set_threads && cufc_cpu_guarded())
        set_threads(1);
}

void *cufc_cpu_find_blas(const char *symbol)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_lapack);
    void *routine = dlsym(lapack, symbol);
    if (!routine)
        cufc_stop(NULL, "the host's BLAS and LAPACK lack %s", symbol);
    return routine;
}

void cufc_cpu_enter_blas(void)
{
    cufc_cpu_begin_library_call("cuBLAS, cuSOLVER or cuSPARSE");
    cufc_cpu_open_device_memory();
    if (depth++ == 0)
        rejected = false;
}

int cufc_cpu_leave_blas(void)
{
    depth--;
    cufc_cpu_close_device_memory();
    return rejected ? CUBLAS_STATUS_INVALID_VALUE : CUBLAS_STATUS_SUCCESS;
}

void cufc_cpu_reject_argument(void)
{
    rejected = true;
}

// Twice as much as asked for, because OpenBLAS reads past the end. Untouched pages cost nothing.
void *cufc_cpu_workspace(int64_t elements, size_t size)
{
    void *memory = calloc(elements > 0 ? (size_t)elements : 1, 2 * size);
    if (!memory)
        cufc_stop(NULL, "out of memory for a library's workspace");
    return memory;
}

// BLAS and LAPACK report a bad argument here. The program's own calls keep the usual treatment.
__attribute__((weak)) void xerbla_(const char *routine, const int *argument, size_t length)
{
    void (*usual)(const char *, const int *, size_t) =
        (void (*)(const char *, const int *, size_t))dlsym(RTLD_NEXT, "xerbla_");
    if (depth == 0 && usual)
        usual(routine, argument, length);
    else
        fprintf(stderr, "cufc: argument %d of %.*s is invalid\n", *argument,
                (int)strnlen(routine, length), routine);
    rejected = true;
}
