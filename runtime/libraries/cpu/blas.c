// Lets the host's BLAS at device memory, and turns its complaints into statuses.
#include "libraries/cpu/blas.h"

#include "core/stop.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local int depth;
static _Thread_local bool rejected;

const char *cufc_cpu_letter(const char *letters, int choice)
{
    return (size_t)choice < strlen(letters) ? letters + choice : "?";
}

// OpenBLAS's own threads cannot pass the guard.
static void stop_openblas_threads(void)
{
    void (*set_threads)(int) = (void (*)(int))dlsym(RTLD_DEFAULT, "openblas_set_num_threads");
    if (set_threads)
        set_threads(1);
}

void cufc_cpu_enter_blas(void)
{
    cufc_cpu_stop_if_capturing("cuBLAS, cuSOLVER or cuSPARSE");
    cufc_cpu_open_device_memory();
    if (depth++ > 0)
        return;
    rejected = false;
    if (cufc_cpu_guarded())
        stop_openblas_threads();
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
