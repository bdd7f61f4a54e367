// cuBLAS's classic Fortran names, such as cublasDgemm and dgemm on device arrays. They share a
// handle, which cublasGetHandle reveals so that a program can choose its stream. The forms with a
// handle pass through here too, for their pointer mode.
#include "core/events.h"
#include "core/stop.h"
#include "libraries/api.h"

#include <ctype.h>
#include <pthread.h>
#include <string.h>

enum { MAX_DEVICES = 64 };

static void *handles[MAX_DEVICES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void **current_handle(void)
{
    int device = 0;
    cufc_check(cudaGetDevice(&device), NULL, "starting cuBLAS");
    if (device >= MAX_DEVICES)
        cufc_stop(NULL, "cuBLAS's classic names work on the first %d devices only", MAX_DEVICES);
    return &handles[device];
}

int cufc_cublas_start(void)
{
    void **handle = current_handle();
    pthread_mutex_lock(&lock);
    int status = *handle ? CUBLAS_STATUS_SUCCESS : cublasCreate_v2(handle);
    pthread_mutex_unlock(&lock);
    return status;
}

int cufc_cublas_shut_down(void)
{
    void **handle = current_handle();
    pthread_mutex_lock(&lock);
    int status = *handle ? cublasDestroy_v2(*handle) : CUBLAS_STATUS_SUCCESS;
    *handle = NULL;
    pthread_mutex_unlock(&lock);
    return status;
}

static void forget_handle(void)
{
    cufc_cublas_shut_down();
}

CUFC_OBSERVE(CUFC_DEVICE_RESETS, forget_handle);

void *cufc_cublas_handle(void)
{
    cufc_cublas_check(cufc_cublas_start(), "cublasInit");
    return *current_handle();
}

void cufc_cublas_check(int status, const char *routine)
{
    if (status == CUBLAS_STATUS_INVALID_VALUE)
        cufc_stop(NULL, "an argument of %s is invalid", routine);
    if (status != CUBLAS_STATUS_SUCCESS)
        cufc_stop(NULL, "%s failed with cuBLAS status %d", routine, status);
}

int cufc_cublas_choice(const char *letters, char letter)
{
    const char *found = letter ? strchr(letters, toupper((unsigned char)letter)) : NULL;
    return found ? (int)(found - letters) : -1;
}

#include "libraries/cublas_glue.inc"
// The classic names call those.
#include "libraries/cublas_classic.inc"
