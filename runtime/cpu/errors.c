// Error state and error texts.
#include "cpu/errors.h"

#include "cpu/device.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static _Thread_local cudaError_t last_error;
static _Atomic cudaError_t sticky_errors[CUFC_CPU_MAX_DEVICES];

cudaError_t cufc_cpu_report(cudaError_t error)
{
    if (error != cudaSuccess)
        last_error = error;
    return error;
}

cudaError_t cufc_cpu_status(void)
{
    return cufc_cpu_report(sticky_errors[cufc_cpu_current_device()]);
}

void cufc_cpu_set_sticky_error(cudaError_t error)
{
    sticky_errors[cufc_cpu_current_device()] = error;
}

void cufc_cpu_stop(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("cufc: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(1);
}

cudaError_t cudaPeekAtLastError(void)
{
    cufc_cpu_status();
    return last_error;
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t error = cudaPeekAtLastError();
    last_error = cudaSuccess;
    return error;
}

static const char unknown_error[] = "unrecognized error code";

const char *cudaGetErrorName(cudaError_t error)
{
#define NAME(name, number, text)                                                                   \
    case name:                                                                                     \
        return #name;
    switch (error) {
        CUFC_CPU_ERRORS(NAME)
    }
    return unknown_error;
}

const char *cudaGetErrorString(cudaError_t error)
{
#define TEXT(name, number, text)                                                                   \
    case name:                                                                                     \
        return text;
    switch (error) {
        CUFC_CPU_ERRORS(TEXT)
    }
    return unknown_error;
}
